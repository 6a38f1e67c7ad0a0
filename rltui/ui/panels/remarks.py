"""The line under the first page, which says what the agent is up to."""

from rltui.session.frames import Frame
from rltui.session.learning import LearnFrame
from rltui.ui.panels.names import percent


def remarks_on(frame: LearnFrame, width: int) -> list[str]:
    run = frame.runs[0]
    if run.board.reference is None and not (run.board.hides_answer or run.notes) and run.step:
        wordings = ["Working out the exact answer…"]
    elif run.board.is_playing:
        wordings = [
            "● is playing what it has learned. p plays again, and esc goes back.",
            "Playing. p plays again, and esc goes back.",
        ]
    elif len(frame.runs) > 1:
        title = run.board.world.title + " (edited)" * frame.script.is_edited
        wordings = [f"{title}: two agents on the same luck. c goes back to one.", title]
    elif run.setup.given:
        wordings = [
            "● is the agent. It chooses nothing here: it learns from the given steps.",
            "● learns from the given steps.",
        ]
    elif run.step and not run.clock["rewarded"] and not run.options.initial:
        wordings = ["No reward seen yet, so there is nothing to learn from."]
    else:
        wordings = _behaviour(run)
    return [next((each for each in wordings if len(each) <= width), wordings[-1]), frame.caption]


def _behaviour(run: Frame) -> list[str]:
    """What it wants, and why it moves as it does. Longest first."""
    used, epsilon, noun = run.agent.options, run.options.epsilon, run.board.world.noun
    if "policy" in used:
        how = "moves at random" if run.options.policy == "random" else "follows a fixed policy"
        return [
            f"● is the agent. It {how}, to learn what each {noun} is worth.",
            f"● {how}, to learn what {noun}s are worth.",
        ]
    if run.agent.actor:
        return [
            "● is the agent. It picks actions by chance, and makes those that pay likelier.",
            "● makes the actions that pay likelier.",
        ]
    if "epsilon" not in used:
        return ["● is your agent. It chooses its own actions."]
    if not epsilon.is_constant:
        return [
            "● is the agent. It seeks the most reward, and explores less as it goes on.",
            "● seeks the most reward, and explores less and less.",
        ]
    if epsilon.a == 1:
        return [
            "● is the agent. It moves at random on purpose, to learn which way pays most.",
            "● moves at random on purpose, to learn which way pays most.",
        ]
    if epsilon.a == 0:
        return [
            "● is the agent. It always takes the action that seems to pay most.",
            "● always takes the action that seems to pay most.",
        ]
    share = percent(epsilon.a)
    return [
        f"● is the agent. It goes for the most reward, but {share} of its moves are random.",
        f"● goes for the most reward; {share} of its moves are random.",
    ]
