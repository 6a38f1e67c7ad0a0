"""What `solve` and `train` print: as text for reading or pasting, as JSON or as CSV."""

import re
from collections.abc import Iterator
from itertools import chain
from types import ModuleType
from typing import Any

import numpy as np

from rltui.arrays import Floats
from rltui.errors import printable
from rltui.mdp.state_lists import name_of
from rltui.report import grids, legend, markup, states
from rltui.report.encoding import csv_in_parts, json_in_parts
from rltui.report.learned import Estimate, Learned
from rltui.report.numbers import counted, plain
from rltui.report.sheets import Sheet
from rltui.world.planned import Planned
from rltui.world.results import Solved, Tables

_MOST_OUTCOMES_LISTED = 1000


def formatted(tables: Tables, form: str) -> Iterator[str]:
    """The text in parts. `form` is "table", "json", "csv" or one of `markup.FORMS`."""
    if form == "json":
        yield from json_in_parts(document(tables))
        yield "\n"
    elif form == "csv":
        yield from _csv(tables)
    elif form in markup.FORMS:
        tiles = [legend.as_sheet(tables)] if tables.world.is_map else []
        yield from markup.marked_up(form, summary(tables), chain(sheets(tables), tiles))
    else:
        yield "".join(f"{printable(line)}\n" for line in summary(tables))
        yield from (f"\n{sheet.as_text()}" for sheet in sheets(tables))
        if tables.world.is_map:
            yield "\nTiles\n" + "".join(f"{line}\n" for line in legend.as_lines(tables))


def document(tables: Tables) -> dict[str, Any]:
    shown = to_show(tables)
    parts: dict[str, Any] = layout(tables).document(shown, getattr(tables, "visits", None))
    if shown is not tables:
        parts["chances"] = parts.pop("q")
    if isinstance(tables, Learned):
        parts |= {"steps": tables.steps, "episodes": tables.episodes, "settings": tables.settings}
        parts |= {"terminated": tables.terminated, "truncated": tables.truncated}
        parts["error"] = tables.error and tables.error._asdict()
        if tables.model_columns:
            import msgspec

            # In JSON it is an object, and it is several times quicker to make than a dict.
            outcome_type = msgspec.defstruct("Outcome", Estimate._fields, gc=False)
            parts["model"] = list(map(outcome_type, *tables.model_columns))
    if isinstance(tables, Planned):
        parts["sweeps"] = tables.sweeps
        if tables.rounds:
            parts["rounds"] = [layout(each).document(each, None) for each in tables.rounds]
    if tables.world.is_map:
        parts["tiles"] = legend.as_dict(tables)
    return parts


def summary(tables: Tables) -> Iterator[str]:
    world = tables.world
    paid = f", paid {world.settings.paid}" * world.is_map
    yield f"{world.title}: gamma {world.settings.gamma:g}{paid}"
    if isinstance(tables, Learned):
        yield ", ".join(f"{name} {value}" for name, value in tables.relevant_settings.items())
        yield f"{counted(tables.steps, 'step')}, {describe_episodes(tables)}"
        if "from" in tables.settings and tables.untried is not None and tables.untried.any():
            yield "Untried actions keep their initial value, and are not listed as best"
        if tables.error:
            rms, largest = tables.error
            error = (
                "nothing finite to measure"
                if np.isnan(rms)
                else f"rms {rms:.4g}, max {largest:.4g}"
            )
            yield f"Error against {tables.goal}: {error}"
    elif isinstance(tables, Planned) and (tables.rounds or tables.recipe.most_rounds is None):
        method, in_place = tables.recipe.method.replace("-", " "), tables.recipe.in_place
        done = counted(tables.sweeps, tables.recipe.round_name.replace("round", "improvement"))
        yield f"{method.capitalize()}{', in place' * in_place}: {done}"


def describe_episodes(result: Learned) -> str:
    total = counted(result.episodes, "episode")
    if not result.truncated:
        return total
    return f"{total} ({result.terminated:,} terminated, {result.truncated:,} truncated)"


def sheets(tables: Tables) -> Iterator[Sheet]:
    if isinstance(tables, Planned) and tables.rounds:
        for each in rounds_shown(tables):
            first, *rest = sheets(each)
            yield from (
                first._replace(title=f"{round_title(each)}{first.title and ': '}{first.title}"),
                *rest,
            )
        return
    yield from layout(tables).sheets(
        to_show(tables), getattr(tables, "visits", None), *names(tables)
    )
    columns = tables.model_columns if isinstance(tables, Learned) else ()
    if columns and 0 < len(columns[0]) <= _MOST_OUTCOMES_LISTED:
        rows = [
            [
                name_of(state),
                action,
                name_of(after or "end"),
                str(count),
                plain(chance),
                plain(reward),
            ]
            for state, action, after, count, chance, reward in zip(*columns, strict=True)
        ]
        yield Sheet("The estimated model", [Estimate._fields, *rows], left=(0, 1, 2))


def rounds_shown(planned: Planned) -> tuple[Planned, ...]:
    """The values before the first sweep are only those that were given."""
    return planned.rounds[planned.recipe.round_name == "sweep" and planned.sweeps > 0 :]


def get_estimated_values(tables: Tables) -> Floats:
    """Return `values`, with NaN for a state that has no data. A figure has no table of visits."""
    if not isinstance(tables, Learned):
        return tables.values
    return np.where(tables.lacks_data.reshape(tables.values.shape), np.nan, tables.values)


def to_show(tables: Tables) -> Tables:
    return tables.to_show if isinstance(tables, Learned) else tables


def layout(tables: Tables) -> ModuleType:
    return grids if tables.world.is_map else states


def names(tables: Tables) -> tuple[str, str, str]:
    """For the values, the action values and the policy."""
    if isinstance(tables, Learned):
        v = "max Q" if tables.by_choice else "V"
        return (v, "Q", "best") if tables.chances is None else (v, "π", "likeliest")
    if not isinstance(tables, Planned):
        is_optimal = isinstance(tables, Solved) and tables.is_optimal
        return ("V*", "Q*", "best") if is_optimal else ("V^π", "Q^π", "best")
    if tables.recipe.method == "policy-iteration":
        return "V^π", "Q^π", "policy"
    return f"V after {counted(tables.sweeps, 'sweep')}", f"Q in sweep {tables.sweeps}", "greedy"


def round_title(each: Planned) -> str:
    if each.recipe.method == "policy-iteration":
        return f"Round {each.sweeps}, the {'improved' if each.sweeps else 'first'} policy"
    return f"Sweep {each.sweeps}, largest change {plain(each.change)}"


def _csv(tables: Tables) -> Iterator[str]:
    if not (isinstance(tables, Planned) and tables.rounds):
        shown = to_show(tables)
        fields = layout(tables).columns(shown, getattr(tables, "visits", None))
        if shown is not tables:
            fields = {re.sub("^q_", "chance_", name): each for name, each in fields.items()}
        yield from csv_in_parts(fields)
        return
    for each in tables.rounds:
        fields = layout(each).columns(each, None)
        numbers = np.full(len(fields["value"]), each.sweeps)
        yield from csv_in_parts({each.recipe.round_name: numbers, **fields}, not each.sweeps)
