"""The pieces that agents are made of: ways to choose an action, and the incremental update."""

from typing import Any

from rltui.agents.agent import UNDECIDED, Learner, Step, Update
from rltui.agents.luck import CHOOSING, VARIATES, draw, pick, uniform_index
from rltui.agents.schedule import Schedule, power_law, rate
from rltui.arrays import Floats, Records
from rltui.compiled import inline
from rltui.primitives import likely, signed

# Most worlds have four actions, so the functions that every step waits on spell that case out.


@inline
def follow_policy(me: Learner, state: int, number: int, first: bool) -> int:
    variate, _ = draw(me.key, CHOOSING, number)
    if likely(len(me.policy) == 0):
        return _any_action(me.choices[state], variate)
    return pick(me.policy[state], 0, me.choices[state], variate)


@inline
def epsilon_greedy(me: Learner, state: int, number: int, first: bool) -> int:
    variate, whether = draw(me.key, CHOOSING, number)
    epsilon = epsilon_in(me, state)
    if epsilon >= 1 or whether < epsilon * VARIATES:  # At 1, `whether` need not be worked out.
        return _any_action(me.choices[state], variate)
    return best_action(me.values, state, me.choices[state], variate)


@inline
def epsilon_in(me: Learner, state: int) -> float:
    """A decaying ε goes by the state's own visits, so that rare states are still explored."""
    return _rate_now(me.epsilon, me.visits[state] + 1, me.clock)


@inline
def step_size(me: Learner, n: int) -> float:
    """For an entry's nth update."""
    return _rate_now(me.alpha, n, me.clock)


@inline
def _rate_now(schedule: Schedule, n: int, clock: Any) -> float:
    if clock is None:
        return power_law(schedule, n)
    return rate(schedule, n, clock[0]["episode"] + 1)


@inline
def _any_action(choices: int, variate: int) -> int:
    if likely(choices == 4):  # The processor goes ahead without waiting to read `choices`.
        return uniform_index(4, variate)
    return uniform_index(choices, variate)


@inline
def best_value(values: Floats, state: int, choices: int) -> float:
    best: float = values[state, 0]
    if likely(choices == 4):
        return max(max(best, values[state, 1]), max(values[state, 2], values[state, 3]))
    for action in range(1, choices):
        best = max(best, values[state, action])
    return best


@inline
def best_action(values: Floats, state: int, choices: int, variate: int) -> int:
    """The action with the highest value. The variate breaks ties."""
    row, best = values[state], best_value(values, state, choices)
    if likely(choices == 4):
        a, b, c, d = row[0], row[1], row[2], row[3]
        # How many of the first one, two, three and four actions are best.
        first = signed(a == best)
        second = first + signed(b == best)
        third = second + signed(c == best)
        tie_count = third + signed(d == best)
        if likely(tie_count == 1):
            lower, upper = signed(b > a), 2 + signed(d > c)
            return upper if max(c, d) > max(a, b) else lower
        if likely(tie_count > 1):
            rank = uniform_index(tie_count, variate)
            return signed(first <= rank) + signed(second <= rank) + signed(third <= rank)
    tie_count = 0
    for action in range(choices):
        tie_count += signed(row[action] == best)
    rank = uniform_index(tie_count, variate)
    for action in range(choices):
        rank -= signed(row[action] == best)
        if rank < 0:
            return action
    return 0  # The values have diverged to NaN.


@inline
def record_update(counters: Records, state: int, column: int, alpha: float) -> int:
    """Record that an entry was updated with this step size. Returns its n."""
    counter = counters[state, column]
    counter["n"] += 1
    counter["alpha"] = alpha
    counter["sum"] += alpha
    counter["squares"] += alpha * alpha
    n: int = counter["n"]
    return n


@inline
def move_towards(me: Learner, state: int, column: int, reward: float, next_value: float) -> Update:
    """x ← x + α (reward + γ next_value − x)"""
    return move_to(me, state, column, reward + me.gamma * next_value, next_value)


@inline
def move_to(me: Learner, state: int, column: int, target: float, next_value: float) -> Update:
    """x ← x + α (target − x), with α set by this entry's own count."""
    alpha = step_size(me, me.counters[state, column]["n"] + 1)
    n = record_update(me.counters, state, column, alpha)
    old = me.values[state, column]
    new = me.values[state, column] = old + alpha * (target - old)
    return Update(n, alpha, old, next_value, target, new, UNDECIDED)


@inline
def best_next_value(me: Learner, step: Step) -> float:
    return 0.0 if step.ended else best_value(me.values, step.next, me.choices[step.next])


@inline
def expected_next_value(me: Learner, step: Step) -> float:
    """Σ π(a′|s′) Q(s′,a′), where π is ε-greedy."""
    if step.ended:
        return 0.0
    epsilon, choices, total = epsilon_in(me, step.next), me.choices[step.next], 0.0
    for action in range(choices):
        total += me.values[step.next, action]
    expected: float = (1 - epsilon) * best_next_value(me, step) + epsilon * total / choices
    return expected
