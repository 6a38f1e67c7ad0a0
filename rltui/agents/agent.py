"""What an agent is given, what it hands back, and how it describes itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rltui.agents.schedule import USUAL_STEP_SIZE, Schedule
from rltui.arrays import Floats, Ints, Records
from rltui.compiled import inline
from rltui.mdp.model import MDP

# For each entry of a table: its updates so far, the last step size, Σα and Σα².
COUNTER = np.dtype([("n", "i8"), ("alpha", "f8"), ("sum", "f8"), ("squares", "f8")])

UNDECIDED = -1


class Tuning(NamedTuple):
    """The options that only some agents read, each under its name in `Options`."""

    lambda_: float
    accumulates: bool
    planning: int
    n: int
    bonus: float
    is_epsilon_given: bool
    reward_scale: float  # Not an option. An actor divides its TD errors by it.


class Learner(NamedTuple):
    """All that an agent knows and is told. It holds no chances or rewards of the world."""

    values: Floats  # Q[state, action], or V[state, 0]
    counters: Records  # Shaped like `values`.
    visits: Ints  # Steps taken from each state.
    memory: Any  # The agent's own: a NamedTuple of arrays.
    choices: Ints  # How many actions each state offers.
    policy: Ints  # What a prediction agent follows, as thresholds. Empty for the random policy.
    gamma: float
    alpha: Schedule
    epsilon: Schedule
    tuning: Tuning
    clock: Any  # For a schedule by episode. Else None, and the compiler leaves that code out.
    key: int  # For `luck.draw`.


class Step(NamedTuple):
    number: int  # Steps before this one.
    state: int
    action: int
    reward: float
    next: int
    first: bool  # It began an episode.
    ended: bool  # It reached an end, after which nothing is worth anything.
    cut: bool  # The episode was cut off here, and `next` is worth what it always is.
    next_action: int  # The one that is taken next, if the steps are given. Else UNDECIDED.


class Update(NamedTuple):
    """What one step did to one entry. A number that does not apply is NaN."""

    n: int  # 0 when nothing was updated.
    alpha: float
    old: float
    next_value: float  # The estimate of what follows the step: target = reward + γ × next_value.
    target: float
    new: float
    next_action: int  # The a′ in the target, or UNDECIDED if it has none.


NO_UPDATE = Update(0, math.nan, math.nan, math.nan, math.nan, math.nan, UNDECIDED)


class Backup(NamedTuple):
    """An update of a state that was left some steps ago: target = earned + discount × rest."""

    state: int
    rewards: Floats  # Of those steps.
    earned: float  # Their discounted sum.
    discount: float
    rest: float
    alpha: float
    old: float
    new: float


class Actor(NamedTuple):
    """A policy that is learned for itself, and not read off action values."""

    preferences: Floats  # [state, action]
    chances: Floats  # Their softmax.
    before: Floats  # The chances in the last step's state, as they were before that step.


class Change(NamedTuple):
    """The world or the settings have been replaced during a run."""

    before: MDP
    after: MDP
    announced: bool  # By the user, as opposed to the world changing by itself.


class Goal(Enum):
    """What an agent's table converges to."""

    POLICY = "policy"  # V^π
    OPTIMAL = "optimal"  # Q*, or V* for a critic
    EPSILON_GREEDY = "epsilon-greedy"  # Q of the best ε-greedy policy


class Working(Enum):
    """What an agent's `Update` tells, and so how the screen can explain it."""

    TARGET = "target"  # It moved an entry towards a target.
    RETURN = "return"  # The same, for each state of an episode that is over.
    STEPS = "steps"  # The same, for a state left earlier: the first of its `backups`.
    COUNTS = "counts"  # It counted the step into its model.
    RESULT = "result"  # Only the entry before and after is known.


@inline
def _already_fresh(me: Learner) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Agent:
    label: str
    about: str
    goal: Goal
    target: str  # The right-hand side of "target = ", for the screen.
    choose: Callable[[Learner, int, int, bool], int]  # state, step number, first in its episode
    learn: Callable[[Learner, Step], Update]
    options: tuple[str, ...]  # The learning options that it uses, of those that not all agents do.
    default_alpha: Schedule = USUAL_STEP_SIZE
    rule: str = "{0} ← {0} + α (target − {0})"  # {0} is V or Q.
    second_rule: str = ""  # What else it does, in at most 26 characters.
    working: Working = Working.TARGET
    new_memory: Callable[[Learner, MDP], Any] = lambda learner, mdp: ()
    # Returns the memory to go on with.
    adapt: Callable[[Learner, Change], Any] = lambda learner, change: learner.memory
    # Brings `values` up to date, for an agent that keeps its table elsewhere.
    refresh: Callable[[Learner], None] = _already_fresh
    # The table to report, if a better one follows from what it knows. It may not change anything.
    conclude: Callable[[Learner], Floats] | None = None
    # Other states that the last step touched, each with a strength up to 1.
    touched: Callable[[Learner], dict[int, float]] | None = None
    # Its `counts.Model` of the world, if it keeps one.
    model: Callable[[Learner], Any] = lambda learner: None
    # The table that will learn from a step, by its number, and the one that values what follows.
    tables: Callable[[Learner, int], tuple[Floats, Floats]] = lambda me, number: (me.values,) * 2
    # The last step's updates, if its working is STEPS.
    backups: Callable[[Learner], list[Backup]] = lambda learner: []
    # For an agent whose table is a critic's V: the policy that it acts on.
    actor: Callable[[Learner], Actor] | None = None
    # A reason of its own why it may not converge, or nothing.
    caveat: Callable[[Tuning, Schedule], str] = lambda tuning, alpha: ""
    # A user's agent is plain Python, from these files, which the compiled loop calls.
    sources: tuple[Path, ...] = ()

    @property
    def predicts(self) -> bool:
        """Whether it learns V, for a given policy or for its actor's, as opposed to Q."""
        return self.goal is Goal.POLICY or self.actor is not None

    @property
    def equations(self) -> str:
        first = f"{self.rule.format(self.symbol)}, target = {self.target}"
        return f"{first}; {self.second_rule}" if self.second_rule else first

    @property
    def symbol(self) -> str:
        return "V" if self.predicts else "Q"
