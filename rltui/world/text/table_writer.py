"""Write an MDP, or a few columns about its states, as a table that can be read back."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from rltui.arrays import Floats, Ints
from rltui.errors import InputError, quoted
from rltui.mdp.model import MDP
from rltui.mdp.state_lists import name_of
from rltui.mdp.user_tables import FixedPolicy, UserTable
from rltui.world.experience import CombinedFirstValues
from rltui.world.names import DITTO_MARKS, in_order, lookalikes
from rltui.world.table import TableWorld
from rltui.world.text import table_settings
from rltui.world.text.columns import MAX_ROWS
from rltui.world.text.header import read_header
from rltui.world.text.reader import split_table
from rltui.world.text.toml_edits import edited_settings, fresh_settings
from rltui.world.world import World

_BARE = re.compile(r'[^\s"#()\[\]=─|-][^\s"()\[\]]*|-[0-9.]+|\([^\s"()]*\)')
_MOST_ALIGNED = 10_000


def table_text(world: TableWorld, original: str) -> str:
    """A world that has a file keeps it, but for the settings that were changed."""
    if not original:
        return _afresh(world.mdp, world.header.values)
    mark = "\ufeff" * original.startswith("\ufeff")
    newline = "\r\n" if "\r\n" in original else "\n"
    top, _ = split_table(world.text) or ("", None)
    header = read_header(world.name, top or "", table_settings.MOST_CHARACTERS)
    if original == world.text and header.values == world.header.values:
        return original
    body = world.text.split("\n", 0 if top is None else top.count("\n") + 1 + bool(top))[-1]
    settings = edited_settings(header, world.header.values)
    text = f"{settings}\n---\n{body}" if settings else body
    return mark + text.replace("\n", newline)


def user_table_text(given: UserTable, world: World) -> str:
    mdp, is_policy = world.model().mdp, isinstance(given, FixedPolicy)
    entries = given.chances(mdp) if isinstance(given, FixedPolicy) else given.entries * 1.0
    if isinstance(given, CombinedFirstValues):
        return _format_combined_values(given, world)
    is_listed = mdp.offered()[:, : entries.shape[1]] & ((entries != 0) | (not is_policy))
    state, choice = np.nonzero(is_listed)
    columns = {"state": list(map(name_of, world.state_keys(state)))}
    if is_policy or entries.shape[1] > 1:
        columns["action"] = [world.all_actions[each] for each in world.actions_of(state, choice)]
    columns["chance" if is_policy else "value"] = number_fields(entries[state, choice])
    return rows_text(list(columns), zip(*columns.values(), strict=True))


def _format_combined_values(given: CombinedFirstValues, world: World) -> str:
    """Write V and Q side by side, as `solve --format csv` does."""
    offered = world.model().mdp.offered()
    by_action = world.by_action(np.where(offered, given.entries, np.nan), np.nan)
    states = np.flatnonzero(offered.any(axis=1))
    numbers = np.column_stack([given.state_entries, by_action])[states].tolist()
    names = map(name_of, world.state_keys(states))
    return rows_text(
        ["state", "value", *(f"q_{action}" for action in world.actions)],
        ([name, *map(repr, row)] for name, row in zip(names, numbers, strict=True)),
    )


def columns_text(columns: Mapping[str, Sequence[str]]) -> str:
    """The cells are fields already. Short tables are lined up."""
    every = [[name, *cells] for name, cells in columns.items()]
    if len(every[0]) <= _MOST_ALIGNED:
        every[:-1] = [
            [cell.ljust(width + 1) for cell in cells]
            for cells, width in ((cells, max(map(len, cells))) for cells in every[:-1])
        ]
    return "\n".join(map(" ".join, zip(*every, strict=True))) + "\n"


def rows_text(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """From cells that may hold anything."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(heading)
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def name_fields(names: Sequence[str], which: Ints) -> list[str]:
    fields: list[str] = np.array([_field(name) for name in names], object)[which].tolist()
    return fields


def number_fields(numbers: Floats) -> list[str]:
    text = msgspec.json.encode(numbers.tolist()).decode()[1:-1]
    return f"{text},".replace(".0,", ",").split(",")[:-1] if text else []


def _field(name: str) -> str:
    if name != name.strip() or not name or re.search("[\r\n\0\ud800-\udfff]", name):
        raise InputError(
            f"the name {quoted(name)} cannot be written to a file; a name is one line, with no "
            "space at either end"
        )
    return name if _BARE.fullmatch(name) else '"' + name.replace('"', '""') + '"'


def _afresh(mdp: MDP, values: Mapping[str, Any]) -> str:
    names = mdp.names
    assert names
    if mdp.size > MAX_ROWS:
        raise InputError(f"this MDP has {mdp.size:,} outcomes, and a file holds {MAX_ROWS:,}")
    listed, kept = mdp.written_out(np.flatnonzero(mdp.offered()))
    state, choice = np.divmod(listed.pair, mdp.actions)
    action, rewards = names.offers[state, choice], number_fields(listed.reward)
    for row in np.flatnonzero(mdp.noise[kept]).tolist() if len(mdp.noise) else ():
        rewards[row] = f"normal({rewards[row]},{float(mdp.noise[kept[row]])!r})"
    columns = {
        "state": name_fields(names.states, state),
        "action": name_fields(names.actions, action),
        "next": name_fields(names.states, listed.next),
        "chance": number_fields(listed.chance),
        "reward": rewards,
    }
    if (listed.ended & (mdp.choices[listed.next] > 0)).any():
        columns["done"] = np.array(["no", "yes"], object)[listed.ended * 1].tolist()

    settings = dict(values)
    if not np.array_equal(mdp.starts, np.flatnonzero(mdp.choices)):
        starts = [names.states[each] for each in mdp.starts.tolist()]
        settings["start"] = starts if starts[1:] else starts[0]
    left, reached = _as_they_come(names.states, state), _as_they_come(names.states, listed.next)
    if _look_like_slips(names.states) or tuple(in_order(left, reached)) != names.states:
        settings["states"] = list(names.states)
    taken = _as_they_come(names.actions, action)
    if _look_like_slips(names.actions) or tuple(in_order(taken)) != names.actions:
        settings["actions"] = list(names.actions)
    top = fresh_settings(settings)
    if len(top) > table_settings.MOST_CHARACTERS:
        raise InputError("this MDP has too many starts or names to list in a file's settings")
    return f"{top}\n---\n{columns_text(columns)}"


def _as_they_come(names: Sequence[str], column: Ints) -> list[str]:
    return [names[each] for each in dict.fromkeys(column.tolist())]


def _look_like_slips(names: tuple[str, ...]) -> bool:
    """Whether the reader would refuse them unless they were listed."""
    return any(lookalikes(names)) or not DITTO_MARKS.isdisjoint(names)
