"""The other source of steps: a list that is given, gone through again and again."""

from rltui.agents.agent import Learner, Step
from rltui.compiled import inline
from rltui.primitives import signed
from rltui.run.journal import Drawn, Now
from rltui.run.sampling import Choose
from rltui.world.experience import GivenSteps


@inline
def given_step(choose: Choose, steps: GivenSteps, me: Learner, now: Now, forced: int) -> Drawn:
    number = now.step
    row = number % len(steps.state)
    step = Step(
        number,
        steps.state[row],
        steps.action[row],
        steps.reward[row],
        steps.next[row],
        steps.first[row],
        steps.ended[row],
        steps.cut[row] and number != steps.goes_on_after,
        steps.next_action[row],
    )
    return Drawn(step, steps.label[row], is_absorbed=False, is_routine=False)


@inline
def given_start(steps: GivenSteps, key: int, number: int) -> int:
    return signed(steps.state[number % len(steps.state)])
