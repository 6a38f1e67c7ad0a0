"""The ranges of one setting over which the best policy stays the same."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from rltui import checks
from rltui.arrays import Flags
from rltui.errors import InputError
from rltui.mdp.exact import expect_solves
from rltui.world.header import Key
from rltui.world.policy_search import Stretch, resolution, stretches
from rltui.world.results import Solved
from rltui.world.varying import varying
from rltui.world.world import World

_TYPICAL_SOLVE_COUNT = 100
_MOST_RANGES, _MOST_ENTRIES_KEPT = 1000, 40_000_000


class Range(NamedTuple):
    low: float
    high: float
    tables: Solved  # At one value in the range.

    @property
    def best(self) -> Flags:
        """Every action that is best all through the range."""
        assert self.tables.best is not None
        return self.tables.best

    def __repr__(self) -> str:
        return f"<Range from {self.low:.7g} to {self.high:.7g}>"


class Unsolved(NamedTuple):
    low: float
    high: float  # The same, if it is a single value.
    problem: str


@dataclass(frozen=True, eq=False, repr=False)
class Varied:
    world: World
    setting: str
    ranges: tuple[Range, ...]
    unsolved: tuple[Unsolved, ...]  # Where there is no exact answer.


def varied(
    world: World,
    key: Key,
    low: object,
    high: object,
    report: Callable[[float], None] = lambda share: None,
) -> Varied:
    """`report` hears what share of the work is done."""
    setting, world_at = ".".join(key), varying(world, key)
    first, last = checks.number(setting, low), checks.number(setting, high)
    if first >= last:
        raise InputError(f"{first:g} is not below {last:g}; give the low end first")
    try:
        world_at(first), world_at(last)
    except InputError as error:  # Its place would be a --set that nobody typed.
        raise InputError(error.problem) from None

    most = min(_MOST_RANGES, _MOST_ENTRIES_KEPT // (world.size * world.model().mdp.actions) + 2)
    expect_solves(world.model().mdp, _TYPICAL_SOLVE_COUNT)
    found = list(islice(stretches(world_at, first, last, report), most + 1))
    if len(found) > most:
        raise InputError(f"the best policy changes over {most:,} times; give a narrower range")

    ranges, unsolved = [], []
    wide = _without_points(found, first, last)
    edges = [first, *(_roundest(a.last, b.first) for a, b in pairwise(wide)), last]
    for stretch, (begin, end) in zip(wide, pairwise(edges), strict=True):
        if stretch.answer.tables:
            ranges.append(Range(begin, end, stretch.answer.tables))
        else:
            unsolved.append(Unsolved(begin, end, stretch.answer.problem))
    if not ranges:
        raise InputError(f"no {setting} in this range has an exact answer: {unsolved[0].problem}")
    for edge, stretch, kept in [(first, found[0], wide[0]), (last, found[-1], wide[-1])]:
        if kept.answer.tables and not stretch.answer.tables:
            unsolved.append(Unsolved(edge, edge, stretch.answer.problem))
    return Varied(world, setting, tuple(ranges), tuple(sorted(unsolved)))


def _without_points(found: list[Stretch], low: float, high: float) -> list[Stretch]:
    """The ties at a boundary are no range of their own."""
    kept: list[Stretch] = []
    for each in found:
        if each.last - each.first <= 2 * resolution(low, high, each.first):
            continue
        if kept and kept[-1].answer.agrees_with(each.answer):
            kept[-1].last = each.last
        else:
            kept.append(each)
    return kept or found[:1]


def _roundest(low: float, high: float) -> float:
    """The number with the fewest decimals between two, so that a change at 0.5 is given as that."""
    roundings = (round((low + high) / 2, decimals) + 0.0 for decimals in range(17))
    return next((each for each in roundings if low <= each <= high), high)
