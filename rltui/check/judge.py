"""Grade traces against a method's update rule. Nothing here runs, or knows of, the agent's code."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from rltui.check import evidence
from rltui.check.marks import Mark, Mistake
from rltui.check.methods import EXPECTED_SARSA, SARSA, TD, Method, Q
from rltui.check.records import Trace, Transition
from rltui.check.rules import (
    Defect,
    Rule,
    build_reference_rules,
    list_constant_gamma_defects,
    list_defects,
)
from rltui.check.updates import StrayChange, Update, align_traces
from rltui.check.violations import Violation, estimate_gain, find_violations, measure_step_size

_DIVERGENT_STEP_SIZE = 1.999  # From 2 on, an update does not reduce the error.
_MIN_UPDATES_FOR_LIMIT = 20  # Of one entry, before its step size counts as final.
_MIN_VIOLATIONS_FOR_CONDITION = 5
_TYPICAL_EPSILON = 0.05


class Hypothesis(NamedTuple):
    """One correct way to implement a method: when the updates happen, and their rule."""

    updates: list[list[Update]]
    rule: Rule
    gain: float

    def iterate_updates(self) -> Iterator[Update]:
        return (update for trace_updates in self.updates for update in trace_updates)

    def fits_rule(self, rule: Rule) -> bool:
        return next(find_violations(self.updates, rule, self.gain), None) is None


def judge_traces(traces: Sequence[Trace], method: Method, epsilon: float | None = None) -> Mark:
    """Pass the traces if one correct rule explains them all. `epsilon` is Expected SARSA's."""
    hypotheses, stray_changes = [], []
    for is_delayed in (False, True) if method is SARSA else (False,):
        updates, strays = align_traces(traces, method, is_delayed)
        if strays:
            stray_changes.append(strays)
            continue
        gain = estimate_gain(updates)
        for rule in build_reference_rules(method, epsilon):
            hypothesis = Hypothesis(updates, rule, gain)
            if hypothesis.fits_rule(rule):
                return _judge_step_size(hypothesis, method, epsilon)
            hypotheses.append(hypothesis)
    if not hypotheses:
        return _report_stray_change(min(stray_changes, key=len), method)
    if method.uses_returns and _is_one_step_method(traces, method):
        cause = "it uses the next value, as TD does"
        return Mark("other", cause, _report_unexplained(hypotheses, method).evidence)
    return _report_defects(hypotheses, method) or _report_unexplained(hypotheses, method)


def _judge_step_size(hypothesis: Hypothesis, method: Method, epsilon: float | None) -> Mark:
    """Reject the degenerate cases that fit the rule: α = 0, α ≥ 2 and ε = 0."""
    rule, updates = hypothesis.rule, list(hypothesis.iterate_updates())
    if not hypothesis.gain:
        lines = evidence.describe_no_learning(updates, rule, method)
        return Mark("other", "it never updates its table", lines)

    for update in sorted(updates, key=lambda update: -update.number):
        if update.number < _MIN_UPDATES_FOR_LIMIT:
            break
        if (alpha := measure_step_size(update, rule)) is not None:
            if alpha < _DIVERGENT_STEP_SIZE:
                break
            lines = evidence.describe_divergence(update, rule, method, alpha)
            return Mark("other", "its step size is so large that it diverges", lines)

    greedy_rule = build_reference_rules(Q, None)[0]
    if (
        method is EXPECTED_SARSA
        and epsilon is None
        and hypothesis.fits_rule(greedy_rule)
        # With a tiny step size, rounding hides the difference.
        and not hypothesis.fits_rule(build_reference_rules(method, _TYPICAL_EPSILON)[0])
    ):
        lines = evidence.describe_defect(updates, greedy_rule, rule, method)
        return Mark("max", "it takes the max in place of the expected value", lines)
    return Mark(None, f"its updates are those of {method.label}")


def _is_one_step_method(traces: Sequence[Trace], method: Method) -> bool:
    candidates = (TD,) if method.predicts else (Q, SARSA)
    return any(judge_traces(traces, each).passed for each in candidates)


def _report_stray_change(stray_changes: Sequence[StrayChange], method: Method) -> Mark:
    stray = stray_changes[0]
    states = {state for state, _ in stray.changes}
    if not abs(stray.new) < float("inf"):
        cause = "its table holds a number that is not finite"
    elif len(states) > 2 and len(set(stray.changes.values())) == 1 and not method.predicts:
        cause = "every row of the table is the same list"
    elif method.uses_returns:
        cause = "it updates an entry that is not in this episode"
    else:
        cause = "it updates the wrong entry"
    return Mark("other", cause, evidence.describe_stray_change(stray, method))


def _report_defects(hypotheses: Sequence[Hypothesis], method: Method) -> Mark | None:
    """Name a known defect, or two, only if the modified rule explains every update."""
    for defects in _iterate_defect_sets(method):
        overrides = {name: value for each in defects for name, value in each.overrides.items()}
        for hypothesis in hypotheses:
            rule = hypothesis.rule._replace(**overrides)
            if hypothesis.fits_rule(rule):
                updates = list(hypothesis.iterate_updates())
                lines = evidence.describe_defect(updates, rule, hypothesis.rule, method)
                return Mark(
                    defects[0].mistake, ", and ".join(each.cause for each in defects), lines
                )
    return None


def _iterate_defect_sets(method: Method) -> Iterator[tuple[Defect, ...]]:
    defects = list_defects(method)
    yield from ((each,) for each in (*defects, *list_constant_gamma_defects()))
    for first, second in combinations(defects, 2):
        if first.overrides.keys().isdisjoint(second.overrides):
            yield first, second


def _report_unexplained(hypotheses: Sequence[Hypothesis], method: Method) -> Mark:
    """State what the violations have in common, without guessing at the code."""
    violations, hypothesis = min(
        ((list(find_violations(each.updates, each.rule, each.gain)), each) for each in hypotheses),
        key=lambda pair: len(pair[0]),
    )
    # Of two updates whose step sizes differ, either one can be the wrong one.
    violations = [each for each in violations if each.kind != "step-size"] or violations
    updates = list(hypothesis.iterate_updates())
    mistake, cause = _classify_violations(violations, updates, method)
    lines = evidence.describe_violation(violations, updates, hypothesis.rule, method)
    return Mark(mistake, cause, lines)


def _classify_violations(
    violations: Sequence[Violation], updates: Sequence[Update], method: Method
) -> tuple[Mistake, str]:
    if all(update.new == update.old or update.new.is_integer() for update in updates):
        return "other", "its table drops fractions"
    if violations[0].kind == "step-size":
        if all(
            each.other and each.update.ends_episode > each.other.ends_episode for each in violations
        ):
            return "other", "its step size is larger at an end"
        return "other", "its change is not proportional to target − old"

    failed = [each.update for each in violations]
    is_skipped = all(update.new == update.old for update in failed)
    condition = _find_common_condition([update.visits[0].transition for update in failed])
    if is_skipped:
        return "other", f"it skips updates {condition}" if condition else "it skips some updates"
    if condition:
        return "end" if condition == "at an end" else "other", f"its update is wrong {condition}"
    if any(update.visits[0].transition.terminated for update in failed):
        target = "return" if method.uses_returns else "target"
        return "other", f"its update is not old + α ({target} − old)"
    # If it is right wherever the next state's values are all equal, it combines them wrongly.
    rows = [update.visits[0].next_row for update in failed]
    is_max = not method.uses_returns and all(min(row) < max(row) for row in rows)
    if method is Q and all(max(row) < 0 for row in rows):
        return "max", "its target is wrong when the next state's values are all negative"
    is_max |= method is EXPECTED_SARSA  # There, the probabilities may not sum to 1.
    return "max" if is_max else "other", f"its target is not {method.target}"


def _find_common_condition(transitions: Sequence[Transition]) -> str:
    first = transitions[0]
    conditions: dict[str, Callable[[Transition], bool]] = {
        f"for action {first.action}": lambda each: each.action == first.action,
        "at an end": lambda each: each.terminated,
        "where an episode is cut off": lambda each: each.truncated,
        "when next_state equals state": lambda each: each.next_state == each.state,
        "when the reward is 0": lambda each: each.reward == 0,
        f"in state {first.state}": lambda each: each.state == first.state,
        f"when next_state is {first.next_state}": lambda each: each.next_state == first.next_state,
        f"when the next action is {first.next_action}": lambda each: (
            each.next_action == first.next_action is not None
        ),
        "when the reward is negative": lambda each: each.reward < 0,
    }
    if len(set(transitions)) < _MIN_VIOLATIONS_FOR_CONDITION:
        return ""
    return next((name for name, holds in conditions.items() if all(map(holds, transitions))), "")
