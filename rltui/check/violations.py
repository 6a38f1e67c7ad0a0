"""Find the updates that no step size can reconcile with a rule.

new − old = α × error must hold for some α ≥ 0, which may differ from update to update. So:

- an entry moves in the direction of its error, and does not move if the error is zero;
- two updates with the same history have the same α;
- α does not drop to 0 abruptly, nor rise again from 0;
- α starts at 0 only in a schedule that then rises, as log(n) / n does.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from rltui.check.records import Entry
from rltui.check.rules import Bounds, Rule
from rltui.check.updates import Update

_TARGET_RTOL = 2e-6  # The target may be computed in float32.
_MIN_RELATIVE_ERROR = 1e-4  # Of an error that is large enough to measure α by.
_MARGIN = 100


class Violation(NamedTuple):
    kind: Literal["direction", "step-size", "skipped"]
    update: Update
    # For "step-size", the update with the same history. For "skipped", one that was not skipped.
    other: Update | None = None


def estimate_gain(updates: Sequence[Sequence[Update]]) -> float:
    """Return the order of magnitude of the largest step size. It does not depend on a rule."""
    return max(
        (
            abs(update.new - update.old) / update.magnitude
            for trace_updates in updates
            for update in trace_updates
            if update.magnitude
        ),
        default=0,
    )


def measure_step_size(update: Update, rule: Rule) -> float | None:
    """Return the α that `update` has under `rule`, if the rule determines it."""
    errors = rule.bound_errors(update)
    if len(errors) != 1:
        return None
    low, high = errors[0]
    if high - low > 1e-9 * abs(low) or not abs(low) > _MIN_RELATIVE_ERROR * update.magnitude:
        return None
    return (update.new - update.old) / low


def find_violations(
    updates: Sequence[Sequence[Update]], rule: Rule, gain: float
) -> Iterator[Violation]:
    """Yield violations lazily, since most rules that are tried fail within a few updates."""
    by_history: dict[Hashable, tuple[Update, Bounds]] = {}
    first_skips: list[Violation] = []
    has_rising_alpha = False
    for trace_updates in updates:
        skips = _SkipDetector()
        for update in trace_updates:
            errors = rule.bound_errors(update) or [(0.0, 0.0)]
            low, high = errors[0] if len(errors) == 1 else _compute_hull(errors)
            change = update.new - update.old
            tolerance = update.resolution + _TARGET_RTOL * gain * update.magnitude
            lowest = _MARGIN * gain * min(low, 0) - tolerance
            if not lowest <= change <= _MARGIN * gain * max(high, 0) + tolerance:
                yield Violation("direction", update)
                continue

            error = _compute_min_error(errors, update.magnitude)
            if not error:
                continue
            if abs(change) <= update.resolution:
                skips.add_unchanged(update, error, len(errors))
            elif len(errors) == 1:
                alpha = abs(change) / max(-low, high)
                has_rising_alpha = has_rising_alpha or skips.is_rising(update, alpha)
                skips.add_changed(update, alpha)
            if len(errors) == 1 and not update.is_optional:
                alpha_bounds = (
                    (abs(change) - tolerance) / max(-low, high),
                    (abs(change) + tolerance) / error,
                )
                first = by_history.setdefault(update.history, (update, alpha_bounds))
                if violation := _compare_step_sizes(first, (update, alpha_bounds)):
                    yield violation
        for violation in skips.find_violations():
            if violation.update.number == 1:
                first_skips.append(violation)
            else:
                yield violation
    if not has_rising_alpha:
        yield from first_skips


def _compute_hull(errors: Sequence[Bounds]) -> Bounds:
    return min(low for low, _ in errors), max(high for _, high in errors)


def _compute_min_error(errors: Sequence[Bounds], magnitude: float) -> float:
    """Return the absolute error that at least one visit has, if none pulls the other way."""
    threshold, noise = _MIN_RELATIVE_ERROR * magnitude, 1e-12 * magnitude
    if len(errors) == 1:
        error = max(errors[0][0], -errors[0][1])
    else:
        low, high = _compute_hull(errors)
        upward = max(each for each, _ in errors) if low >= -noise else 0
        downward = -min(each for _, each in errors) if high <= noise else 0
        error = max(upward, downward)
    return error if error > threshold else 0


def _compare_step_sizes(*pair: tuple[Update, Bounds]) -> Violation | None:
    (smaller, (_, smaller_high)), (larger, (larger_low, _)) = (
        pair if pair[0][1] <= pair[1][1] else pair[::-1]
    )
    # A step size that decays by episode may do so just before the episode's last update.
    if larger_low <= smaller_high * 1.0001 or smaller.ends_episode > larger.ends_episode:
        return None
    if larger.ends_episode > smaller.ends_episode or larger.magnitude > smaller.magnitude:
        return Violation("step-size", larger, smaller)
    return Violation("step-size", smaller, larger)


class _SkipDetector:
    """Tells the skipped updates in one trace from those whose α has decayed to nothing."""

    def __init__(self) -> None:
        self._changed: list[tuple[Update, float]] = []  # With α.
        self._latest: dict[Entry, tuple[Update, float]] = {}
        self._max_alpha = 0.0
        # With the smallest α that would show, and the index of the next item of `_changed`.
        self._unchanged: list[tuple[Update, float, int]] = []
        self._abrupt_stops: list[Violation] = []

    def is_rising(self, update: Update, alpha: float) -> bool:
        """Whether `alpha` is above that of the entry's previous change.

        Only terminal steps count, because there α does not depend on the rule.
        """
        previous, previous_alpha = self._latest.get(update.entry, (None, alpha))
        return (
            previous is not None
            and all(each.visits[0].transition.terminated for each in (previous, update))
            and alpha > 1.01 * previous_alpha
        )

    def add_changed(self, update: Update, alpha: float) -> None:
        self._changed.append((update, alpha))
        self._latest[update.entry] = update, alpha
        self._max_alpha = max(self._max_alpha, alpha)

    def add_unchanged(self, update: Update, error: float, visit_count: int) -> None:
        if update.is_optional:
            return
        previous, previous_alpha = self._latest.get(update.entry, (None, 1.0))
        # Each later visit in the same update scales a visit's weight by 1 − α.
        weighted_error = error * max(0, 1 - 1.01 * previous_alpha) ** (visit_count - 1)
        if not weighted_error:
            return
        visible_alpha = _MARGIN * update.resolution / weighted_error
        if previous and previous_alpha >= max(0.9 * self._max_alpha, visible_alpha):
            self._abrupt_stops.append(Violation("skipped", update, previous))
        else:
            self._unchanged.append((update, visible_alpha, len(self._changed)))

    def find_violations(self) -> Iterator[Violation]:
        yield from self._abrupt_stops
        for update, visible_alpha, index in self._unchanged:
            for later, alpha in self._changed[index:]:
                if later.number >= update.number and alpha > visible_alpha:
                    yield Violation("skipped", update, later)
                    break
