"""Update rules: the reference for each method, and the usual defects as modifications of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from rltui.check.marks import Mistake
from rltui.check.methods import EXPECTED_SARSA, SARSA, Method, Q
from rltui.check.updates import Row, Update, Visit

Bounds = tuple[float, float]  # The lowest and the highest permitted value.
_COMMON_GAMMAS = (0.9, 0.99, 0.95, 0.8, 0.5, 0.999, 0.995)


def _compute_return(visit: Visit, gamma: float) -> float:
    """Return the discounted sum of the rewards after the visit's own."""
    total = 0.0
    for transition in reversed(visit.episode[visit.step + 1 :]):
        total = transition.reward + gamma * total
    return total


def _compute_mean(row: Row) -> float:
    return sum(row) / len(row)


class Rule(NamedTuple):
    """Computes the error that the step size multiplies. For a correct rule it is target − old."""

    # The value that follows a step, from the next state's row and the next action.
    bound_next_value: Callable[[Row, int | None], Bounds]
    # If it is set, it gives that value instead, from the visit and γ.
    compute_next_value: Callable[[Visit, float], float] | None = None
    get_next_row: Callable[[Visit], Row] = lambda visit: visit.next_row
    is_terminal: Callable[[Visit], bool] = lambda visit: visit.transition.terminated
    transform_gamma: Callable[[float], float] = lambda gamma: gamma
    transform_reward: Callable[[float], float] = lambda reward: reward
    # From the reward, γ, the next value and the old value.
    compute_error: Callable[[float, float, float, float], float] = (
        lambda reward, gamma, value, old: reward + gamma * value - old
    )
    select_visits: Callable[[list[Visit]], list[Visit]] = lambda visits: visits

    def bound_errors(self, update: Update) -> list[Bounds]:
        """Return the bounds of the error for each visit that the rule learns from."""
        return [self.bound_error(each, update.old) for each in self.select_visits(update.visits)]

    def bound_error(self, visit: Visit, old: float) -> Bounds:
        gamma = self.transform_gamma(visit.gamma)
        reward = self.transform_reward(visit.transition.reward)
        if self.is_terminal(visit):
            low = high = 0.0
        elif self.compute_next_value:
            low = high = self.compute_next_value(visit, gamma)
        else:
            row = self.get_next_row(visit)
            low, high = self.bound_next_value(row, visit.transition.next_action)
        error = self.compute_error(reward, gamma, low, old)
        if low == high:
            return error, error
        other = self.compute_error(reward, gamma, high, old)
        return min(error, other), max(error, other)


class Defect(NamedTuple):
    mistake: Mistake
    cause: str
    overrides: dict[str, Any]  # Fields of `Rule`.


def build_reference_rules(method: Method, epsilon: float | None) -> list[Rule]:
    """Return the correct rules. An agent must follow one of them throughout."""
    if method.uses_returns:
        every_visit = Rule(_bound_max, _compute_return)
        return [every_visit._replace(select_visits=lambda visits: visits[:1]), every_visit]
    if method is SARSA:
        return [Rule(_bound_next_action_value)]
    if method is EXPECTED_SARSA:
        return [Rule(partial(_bound_expected_value, epsilon))]
    return [Rule(_bound_max)]


def list_defects(method: Method) -> list[Defect]:
    """Return the known defects. If several explain a trace, the first is reported."""
    defects = [*_list_error_defects(method)]
    defects += _list_return_defects(method) if method.uses_returns else _list_target_defects(method)
    return defects


def list_constant_gamma_defects() -> list[Defect]:
    gammas = dict.fromkeys([*_COMMON_GAMMAS, *(percent / 100 for percent in range(1, 100))])
    return [
        Defect(
            "discount",
            f"it uses γ = {constant:g}, and not the γ that it is given",
            {"transform_gamma": lambda gamma, constant=constant: constant},
        )
        for constant in gammas
    ]


def _bound_max(row: Row, next_action: int | None) -> Bounds:
    return (max(row),) * 2


def _bound_next_action_value(row: Row, next_action: int | None) -> Bounds:
    return (min(row), max(row)) if next_action is None else (row[next_action],) * 2


def _bound_expected_value(epsilon: float | None, row: Row, next_action: int | None) -> Bounds:
    if epsilon is None:
        return _compute_mean(row), max(row)
    return ((1 - epsilon) * max(row) + epsilon * _compute_mean(row),) * 2


def _list_error_defects(method: Method) -> Iterator[Defect]:
    """Yield the defects in how the reward r, γ, the next value v and the old value q combine."""
    for cause, transform in {
        "it leaves out γ": lambda gamma: 1,
        "it applies γ twice": lambda gamma: gamma * gamma,
        "it uses 1 − γ in place of γ": lambda gamma: 1 - gamma,
    }.items():
        yield Defect("discount", cause, {"transform_gamma": transform})
    for cause, compute_error in {
        "γ multiplies the reward too": lambda r, gamma, v, q: gamma * (r + v) - q,
        "γ multiplies only the reward": lambda r, gamma, v, q: gamma * r + v - q,
        "γ multiplies the old value too": lambda r, gamma, v, q: r + gamma * (v - q),
        "γ multiplies only the old value": lambda r, gamma, v, q: r + v - gamma * q,
    }.items():
        overrides: dict[str, Any] = {"compute_error": compute_error}
        if method.uses_returns and cause == "γ multiplies the reward too":
            overrides["compute_next_value"] = lambda visit, gamma: (
                gamma * _compute_return(visit, gamma)
            )
        elif method.uses_returns and cause == "γ multiplies only the reward":
            overrides["compute_next_value"] = lambda visit, gamma: gamma * _compute_return(visit, 1)
        yield Defect("discount", cause, overrides)
    for cause, compute_error in {
        "its update has the wrong sign": lambda r, gamma, v, q: q - r - gamma * v,
        "it does not subtract the old value": lambda r, gamma, v, q: r + gamma * v,
        "it adds the old value, and should subtract it": lambda r, gamma, v, q: r + gamma * v + q,
        "the next value has the wrong sign": lambda r, gamma, v, q: r - gamma * v - q,
    }.items():
        yield Defect("other", cause, {"compute_error": compute_error})
    if not method.uses_returns:
        for cause, transform in {
            "the reward has the wrong sign": lambda reward: -reward,
            "it leaves out the reward": lambda reward: 0,
            "it uses the reward's absolute value": lambda reward: abs(reward),
            "it clips the reward to [−1, 1]": lambda reward: min(max(reward, -1), 1),
            "it truncates the reward to an integer": lambda reward: int(reward),
        }.items():
            yield Defect("other", cause, {"transform_reward": transform})


def _list_target_defects(method: Method) -> Iterator[Defect]:
    yield Defect("end", "it bootstraps past an end", {"is_terminal": lambda visit: False})
    yield Defect(
        "end",
        "it bootstraps past an end, and nowhere else",
        {"is_terminal": lambda visit: not visit.transition.terminated},
    )
    yield Defect(
        "other",
        "it takes a cut-off for an end",
        {"is_terminal": lambda visit: visit.transition.ends_episode},
    )
    for cause, get_row in {
        "the next state's value is not in its target": lambda visit: [0.0] * len(visit.next_row),
        "it uses the present state for the next": _get_current_row,
        "it uses the old value for the next": lambda visit: (
            [_get_action_value(_get_current_row(visit), visit)] * len(visit.next_row)
        ),
        "it takes the max over every state": lambda visit: (
            [_compute_table_max(visit)] * len(visit.next_row)
        ),
    }.items():
        yield Defect("next-state", cause, {"get_next_row": get_row})
    if method.predicts:
        return

    expected = {Q: "the max", SARSA: "the next action's value"}.get(method, "the expected value")
    reductions: dict[str, Callable[[Row], float]] = {
        "the max": max,
        "the mean": _compute_mean,
        "the min": min,
        "the sum": sum,
        "argmax, an action's number,": lambda row: row.index(max(row)),
        "the larger of 0 and the max": lambda row: max(0, *row),
        "the max of the non-zero values": lambda row: max(filter(None, row), default=0),
        "the max without the first action": lambda row: max(row[1:], default=0),
        "the max without the last action": lambda row: max(row[:-1], default=0),
    }
    for name, reduce in reductions.items():
        yield Defect(
            "max",
            f"it takes {name} in place of {expected}",
            {"bound_next_value": lambda row, action, reduce=reduce: (reduce(row),) * 2},
        )
    yield Defect(
        "max",
        f"it takes the same action's value in place of {expected}",
        {"compute_next_value": lambda visit, gamma: _get_action_value(visit.next_row, visit)},
    )
    yield Defect(
        "max",
        f"it takes the next action's value, as SARSA does, in place of {expected}",
        {"bound_next_value": _bound_next_action_value},
    )


def _list_return_defects(method: Method) -> Iterator[Defect]:
    yield Defect(
        "end",
        "it bootstraps past an end",
        {"is_terminal": lambda visit: False, "compute_next_value": _compute_bootstrapped_return},
    )
    yield Defect("other", "it leaves out the later rewards", {"is_terminal": lambda visit: True})
    yield Defect(
        "other",
        "it learns from the last visit, and not from the first",
        {"select_visits": lambda visits: visits[-1:]},
    )
    yield Defect(
        "other",
        "it sums the rewards before a step, and not those after it",
        {
            "is_terminal": lambda visit: False,
            "compute_next_value": lambda visit, gamma: _compute_return(
                visit._replace(episode=visit.episode[visit.step :: -1], step=0), gamma
            ),
        },
    )
    if not method.predicts:
        yield Defect(
            "other",
            "it finds first visits by state, and not by state and action",
            {"select_visits": _select_first_state_visit},
        )


def _get_current_row(visit: Visit) -> Row:
    return visit.table.get_row(visit.transition.state)


def _get_action_value(row: Row, visit: Visit) -> float:
    return row[visit.transition.action if len(row) > 1 else 0]


def _compute_table_max(visit: Visit) -> float:
    values = visit.table.initial.copy()
    for state, row in visit.table.changed_rows.items():
        values[state] = row
    return float(values.max())


def _compute_bootstrapped_return(visit: Visit, gamma: float) -> float:
    final_value = max(visit.table.get_row(visit.episode[-1].next_state))
    later_count = len(visit.episode) - visit.step - 1
    return _compute_return(visit, gamma) + gamma**later_count * final_value


def _select_first_state_visit(visits: Sequence[Visit]) -> list[Visit]:
    first = visits[0]
    earlier_states = {each.state for each in first.episode[: first.step]}
    return [] if first.transition.state in earlier_states else [first]
