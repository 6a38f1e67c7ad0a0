"""Find every value of a setting at which the best policy changes, by bisection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.model import any_action, highest
from rltui.mdp.refusals import NoTotalError, UnknownAnswerError
from rltui.world.results import ByChoice, Solved, solved
from rltui.world.world import World

_FIRST_STEPS = 32
_CAUTION = 4  # A gap may bend this many times as sharply as three samples suggest.


@dataclass(frozen=True)
class Answer:
    """The exact answer at one value of the setting, or why there is none."""

    value: float
    tables: Solved | None
    problem: str = ""

    @classmethod
    def at(cls, value: float, world: World) -> "Answer":
        try:
            return cls(value, solved(world, "optimal"))
        except (NoTotalError, UnknownAnswerError) as refusal:
            return cls(value, None, refusal.problem)

    @property
    def by_choice(self) -> ByChoice:
        assert self.tables
        assert self.tables.by_choice
        return self.tables.by_choice

    @property
    def best(self) -> Flags:
        return self.by_choice.best

    @property
    def gaps(self) -> Floats:
        """How far each action's Q is below the best."""
        q = self.by_choice.q
        return highest(q, ~np.isnan(q))[:, None] - q

    def agrees_with(self, other: "Answer") -> bool:
        """Whether one policy is best in both. Further ties are then a boundary, or rounding."""
        if not self.tables or not other.tables:
            return self.tables is other.tables
        shared = self.best & other.best
        if max(self.tables.world.settings.gamma, other.tables.world.settings.gamma) < 1:
            return np.array_equal(any_action(shared), any_action(self.best))
        # At γ = 1, an action that idles for ever can tie, but is best only in a state worth 0.
        is_within = [np.array_equal(shared, each.best) for each in (self, other)]
        idles_alike = np.array_equal(self.tables.by_state == 0, other.tables.by_state == 0)
        return all(is_within) or (any(is_within) and idles_alike)

    def shared_with(self, other: "Answer") -> "Answer":
        """With only the actions that are best in both."""
        if not self.tables:
            return self
        shared = self.by_choice._replace(best=self.best & other.best)
        return replace(self, tables=replace(self.tables, by_choice=shared))


@dataclass
class Stretch:
    """Samples in a row that agree."""

    first: float
    last: float
    answer: Answer


def resolution(low: float, high: float, near: float) -> float:
    """How closely a change is pinned down."""
    return max(1e-7 * min(high - low, 1), 1e-11 * abs(near), 1e-300)


def stretches(
    world_at: Callable[[float], World], low: float, high: float, report: Callable[[float], None]
) -> Iterator[Stretch]:
    """From low to high. `report` hears what share is done."""
    left, before = Answer.at(low, world_at(low)), list[Answer]()
    stretch = Stretch(low, low, left)
    for stop in np.linspace(low, high, _FIRST_STEPS + 1)[1:].tolist():
        ahead = [Answer.at(stop, world_at(stop))]  # The nearest is last.
        while ahead:
            right, middle = ahead[-1], (left.value + ahead[-1].value) / 2
            agrees = stretch.answer.agrees_with(right)
            is_wide = right.value - left.value > resolution(low, high, middle)
            if is_wide and (not agrees or _may_hide_change(left, right, ahead[-2:-1] + before)):
                ahead.append(Answer.at(middle, world_at(middle)))
                continue
            if agrees:
                stretch = Stretch(stretch.first, right.value, stretch.answer.shared_with(right))
            else:
                yield stretch
                stretch = Stretch(right.value, right.value, right)
            before, left = [left], ahead.pop()
            report((left.value - low) / (high - low))
    yield stretch


def _may_hide_change(left: Answer, right: Answer, neighbours: list[Answer]) -> bool:
    """Values are not linear in γ or a chance, so an action can be best only between two samples.

    Its gap then dips to 0 between them. A third sample shows how much the gap bends.
    """
    if not left.tables:
        return False
    usable = (each for each in neighbours if each.value != left.value and each.agrees_with(left))
    if (third := next(usable, None)) is None:
        return True
    place = (third.value - left.value) / (right.value - left.value)
    with np.errstate(all="ignore"):  # NaN, from -inf or an action not offered, compares as false.
        a, b, c = left.gaps, right.gaps, third.gaps
        bend = _CAUTION * np.abs((c - a - (b - a) * place) / (place * (place - 1)))
        dips = np.sqrt(bend) > np.sqrt(a) + np.sqrt(b)  # (1−t) a + t b − t (1−t) bend < 0 for a t.
    return bool((dips & ~(left.best & right.best)).any())
