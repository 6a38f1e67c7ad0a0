"""Sentences that show a student one wrong update, with their number and the expected one."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rltui.check.methods import SARSA, Method
from rltui.check.records import Entry, Transition
from rltui.check.rules import Rule
from rltui.check.updates import StrayChange, Update
from rltui.check.violations import Violation, measure_step_size

Lines = tuple[str, ...]
_MAX_CANDIDATES = 600  # The first traces are the short ones, with the simplest numbers.


def describe_defect(
    updates: Sequence[Update], actual: Rule, expected: Rule, method: Method
) -> Lines:
    """The agent follows the rule `actual`, which gives its α, and so the expected number."""
    distinct = [each for each in updates if _do_rules_differ(each, actual, expected)] or updates
    update = min(
        distinct[:_MAX_CANDIDATES],
        key=lambda each: (measure_step_size(each, actual) is None, _compute_complexity(each)),
    )
    alpha = measure_step_size(update, actual) or _find_constant_step_size(updates, actual)
    lines = [*_describe_inputs(update, expected, method)]
    if update.visits[-1].transition.terminated and not actual.is_terminal(update.visits[-1]):
        lines += _explain_terminal_value(update, method)
    return *lines, _describe_result(update, expected, method, alpha)


def describe_violation(
    violations: Sequence[Violation], updates: Sequence[Update], rule: Rule, method: Method
) -> Lines:
    alpha = _find_constant_step_size(updates, rule)

    def rank_violation(violation: Violation) -> tuple[bool, int]:
        update = violation.update
        low, high = rule.bound_errors(update)[0]
        has_number = alpha or violation.other or max(-low, high) < 1e-9 * update.magnitude
        return not has_number, _compute_complexity(update)

    kind, update, other = min(violations[:_MAX_CANDIDATES], key=rank_violation)
    lines = [*_describe_inputs(update, rule, method)]
    if other and (kind == "step-size" or not alpha):
        alpha = measure_step_size(other, rule)
    if other and alpha and kind == "step-size":
        call = _format_call(other.visits[0].transition, method)
        lines.append(f"After the same earlier steps, {call} used α = {alpha:.3g}.")
    return *lines, _describe_result(update, rule, method, alpha)


def describe_no_learning(updates: Sequence[Update], rule: Rule, method: Method) -> Lines:
    candidates = [each for each in updates if measure_step_size(each, rule) is not None]
    if not candidates:
        return ("No entry of self.table changed in any step.",)
    update = min(candidates[:_MAX_CANDIDATES], key=_compute_complexity)
    return *_describe_inputs(update, rule, method), _describe_result(update, rule, method, None)


def describe_divergence(update: Update, rule: Rule, method: Method, alpha: float) -> Lines:
    return (
        *_describe_inputs(update, rule, method),
        f"{_format_entry(update.entry, method)} became {update.new:.6g}. That is α = {alpha:.3g} "
        f"in its update number {update.number}, and α must fall below 2.",
    )


def describe_stray_change(stray: StrayChange, method: Method) -> Lines:
    transition = stray.transition
    expected = "be finite" if not math.isfinite(stray.new) else f"have stayed at {stray.old:.6g}"
    visited = _format_entry((transition.state, transition.action), method)
    return (
        f"The step: {_format_call(transition, method)}. It visits {visited}.",
        f"{_format_entry(stray.entry, method)} became {stray.new:.6g}. It should {expected}.",
    )


def _do_rules_differ(update: Update, actual: Rule, expected: Rule) -> bool:
    actual_errors, expected_errors = actual.bound_errors(update), expected.bound_errors(update)
    if len(actual_errors) != len(expected_errors):
        return True
    margin = 0.01 * update.magnitude
    return any(
        abs(actual_low - low) > margin and not low <= actual_low < high - margin
        for (actual_low, _), (low, high) in zip(actual_errors, expected_errors, strict=True)
    )


def _find_constant_step_size(updates: Sequence[Update], rule: Rule) -> float | None:
    """Return the α of most updates, if there is one."""
    alphas = Counter(f"{alpha:.3g}" for each in updates if (alpha := measure_step_size(each, rule)))
    for text, count in alphas.most_common(1):
        if count > alphas.total() / 2 and float(text) > 0:
            return float(text)
    return None


def _compute_complexity(update: Update) -> int:
    """Return a cost that is low for an update with few, short and non-zero numbers."""
    visit = update.visits[0]
    rewards = [each.reward for each in visit.episode or [visit.transition]]
    numbers = [update.old, *rewards, *(() if visit.episode else visit.next_row)]
    return (
        sum(len(f"{number:.6g}") for number in numbers)
        + 4 * (update.old == 0)
        + 4 * (visit.transition.reward == 0)
        + 10 * (visit.transition.next_state == visit.transition.state)
        + 10 * visit.transition.truncated
        + 30 * len(update.visits)
    )


def _describe_inputs(update: Update, rule: Rule, method: Method) -> Iterator[str]:
    visit = update.visits[0]
    transition = visit.transition
    before = f"γ = {visit.gamma:g}, {_format_entry(update.entry, method)} = {update.old:.6g}"
    if not method.uses_returns and not math.isnan(sum(visit.next_row)):
        row = _format_numbers(visit.next_row)
        if not method.predicts:
            before += f", Q({transition.next_state},·) = [{row}]"
        elif transition.next_state != transition.state:
            before += f", V({transition.next_state}) = {row}"
    yield f"Before: {before}."
    yield f"The step: {_format_call(transition, method)}."
    if len(visit.episode) > 1:
        steps = ", ".join(
            f"({each.state}, {each.action}, {each.reward:.6g})" for each in visit.episode
        )
        yield f"It is step {visit.step + 1} of this episode of (state, action, reward): {steps}."

    low, high = (_format_target(update, error) for error in rule.bound_error(visit, update.old))
    if transition.terminated:
        yield f"The episode ended, so the target is the reward, {low}."
    elif low != high:
        yield f"The target, {method.target}, is at least {low}, and below {high}."
    else:
        yield f"The target, {method.target}, is {low}."
    if later_errors := rule.bound_errors(update)[1:]:
        targets = ", ".join(_format_target(update, error) for error, _ in later_errors)
        yield f"The targets of its later visits are {targets}."


def _explain_terminal_value(update: Update, method: Method) -> Iterator[str]:
    transition = update.visits[-1].transition
    values = f"V({transition.next_state})" if method.predicts else f"Q({transition.next_state},·)"
    if transition.next_state == transition.state:
        reason = "in this world an episode can end in a state whose values are learned"
    else:
        reason = "your table does not start with 0 there"
    yield f"Ignoring `ended` is right only while {values} is 0, but {reason}."


def _describe_result(update: Update, rule: Rule, method: Method, alpha: float | None) -> str:
    errors = rule.bound_errors(update)
    low, high = errors[0]
    if len(errors) == 1 and max(-low, high) <= 1e-9 * update.magnitude:
        new, old = _format_distinctly(update.new, update.old)
        expectation = f"At any α it should stay at {old}"
    elif len(errors) == 1 and alpha:
        new, expected = _format_distinctly(update.new, update.old + alpha * low)
        expectation = f"At your α of {alpha:.3g} it should be {expected}"
        if high - low > 1e-9 * update.magnitude:
            new, limit = _format_distinctly(update.new, update.old + alpha * high)
            expectation = f"At your α of {alpha:.3g} it should be from {expected} to below {limit}"
    else:
        new, _ = _format_distinctly(update.new, update.old)
        target = _format_target(update, low) if len(errors) == 1 and low == high else "that"
        expectation = f"At any α it should move towards {target}"
    result = "did not change" if update.new == update.old else f"became {new}"
    return f"{_format_entry(update.entry, method)} {result}. {expectation}."


def _format_call(transition: Transition, method: Method) -> str:
    text = (
        f"state={transition.state}, action={transition.action}, reward={transition.reward:.6g}, "
        f"next_state={transition.next_state}, ended={transition.terminated}"
    )
    if method is SARSA and transition.next_action is not None:
        text += f", next_action={transition.next_action}"
    return f"update({text}, cut=True)" if transition.truncated else f"update({text})"


def _format_entry(entry: Entry, method: Method) -> str:
    return f"V({entry[0]})" if method.predicts else f"Q({entry[0]},{entry[1]})"


def _format_target(update: Update, error: float) -> str:
    target = update.old + error
    return f"{target:.6g}" if abs(target) > 1e-12 * update.magnitude else "0"


def _format_numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{value + 0.0:.6g}" for value in values)


def _format_distinctly(first: float, second: float) -> tuple[str, str]:
    """Use enough digits to show the difference, which a tiny α makes small."""
    gap = abs(first - second) / max(abs(first), abs(second), 1e-300)
    digits = min(max(6, 2 - math.floor(math.log10(gap))), 16) if gap else 6
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
