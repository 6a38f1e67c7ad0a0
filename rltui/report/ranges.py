"""What `solve --vary` prints."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from rltui.arrays import Ints
from rltui.errors import printable
from rltui.mdp.names import a_few
from rltui.report import grids, markup, states
from rltui.report.encoding import csv_in_parts, to_json
from rltui.report.numbers import counted
from rltui.report.results import layout
from rltui.report.sheets import Sheet
from rltui.world.compass import symbol
from rltui.world.results import Tables
from rltui.world.varied import Range, Unsolved, Varied

_MOST_CHANGES_NAMED, _MOST_CELLS_LISTED = 4, 10_000


def formatted(varied: Varied, form: str) -> Iterator[str]:
    if form == "json":
        yield to_json(_document(varied))
    elif form == "csv":
        yield from _csv(varied)
    elif form in markup.FORMS:
        yield from markup.marked_up(form, summary(varied), sheets(varied))
    else:
        yield "".join(f"{printable(line)}\n" for line in summary(varied))
        yield from (f"\n{sheet.as_text()}" for sheet in sheets(varied))


def summary(varied: Varied) -> Iterator[str]:
    world, changes = varied.world, counted(len(varied.ranges) - 1, "change")
    gamma = f", gamma {world.settings.gamma:g}" * (varied.setting != "gamma")
    yield f"{world.title}: the best policy as {varied.setting} varies"
    whole = varied.ranges[0]._replace(high=varied.ranges[-1].high)
    yield f"{changes} from {span(whole)}{gamma}"
    yield from (f"No exact answer {where(each)}" for each in varied.unsolved)


def notes(varied: Varied) -> Iterator[str]:
    for each in varied.unsolved:
        yield f"no exact answer for {varied.setting} {where(each)}: {each.problem}"


def sheets(varied: Varied) -> Iterator[Sheet]:
    """Every range's policy is listed if there is room, and else only the first."""
    ranges = varied.ranges
    changes = ["", *(_changes(before, after) for before, after in pairwise(ranges))]
    rows = (
        [bound(each.low), bound(each.high), what]
        for each, what in zip(ranges, changes, strict=True)
    )
    yield Sheet("", [["from", "to", "what changes"], *rows], left=(2,))
    room = _MOST_CELLS_LISTED // (1 if varied.world.is_map else 50)
    for each in ranges if len(ranges) * varied.world.size <= room else ranges[:1]:
        policy_sheet = grids.policy_sheet if varied.world.is_map else states.policy_sheet
        yield policy_sheet(each.tables, f"{varied.setting} from {span(each)}")


def bound(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".") if 0.01 <= abs(value) < 1e9 else f"{value:.5g}"


def span(each: Range | Unsolved) -> str:
    return f"{bound(each.low)} to {bound(each.high)}"


def where(each: Unsolved) -> str:
    return f"at {bound(each.low)}" if each.low == each.high else f"from {span(each)}"


def changed_states(before: Range, after: Range) -> Ints:
    return np.flatnonzero((before.best != after.best).any(axis=-1))


def best_in(tables: Tables, state: int) -> str:
    """One state's best actions, in brief."""
    assert tables.by_choice
    choices, world = np.flatnonzero(tables.by_choice.best[state]).tolist(), tables.world
    names = (world.action_name(state, choice, tables.map_index) for choice in choices)
    return "".join(map(symbol, names)) if world.is_map else a_few(names, len(choices), 3)


def _changes(before: Range, after: Range) -> str:
    changed, world = changed_states(before, after).tolist(), after.tables.world
    named = "; ".join(
        f"{world.state_name(state)}: "
        f"{best_in(before.tables, state)} to {best_in(after.tables, state)}"
        for state in changed[:_MOST_CHANGES_NAMED]
    )
    others = len(changed) - _MOST_CHANGES_NAMED
    return f"{named}; and {others:,} more" if others > 0 else named


def _document(varied: Varied) -> dict[str, Any]:
    return {
        "setting": varied.setting,
        "ranges": [
            {"from": low, "to": high, "policy": layout(tables).document(tables, None)["policy"]}
            for low, high, tables in varied.ranges
        ],
        "unsolved": [
            {"from": low, "to": high, "problem": problem} for low, high, problem in varied.unsolved
        ],
    }


def _csv(varied: Varied) -> Iterator[str]:
    for index, (low, high, tables) in enumerate(varied.ranges):
        fields = layout(tables).columns(tables, None)
        kept = {
            name: fields[name] for name in fields if name in ("row", "column", "state", "policy")
        }
        ones = np.ones(len(kept["policy"]))
        yield from csv_in_parts({"from": low * ones, "to": high * ones, **kept}, not index)
