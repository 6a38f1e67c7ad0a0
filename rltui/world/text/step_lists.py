"""A list of steps as it is written: a table, a trace, or rows from Python. Names are still text."""

import functools
import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import msgspec
import numpy as np

from rltui.errors import InputError, Place, expecting
from rltui.mdp.state_lists import name_of
from rltui.world.text.columns import MAX_ROWS, Columns, read_columns
from rltui.world.text.lookalikes import validate_hash_rows
from rltui.world.text.reader import split_table
from rltui.world.text.table_writer import rows_text
from rltui.world.world import World

_OPTIONAL = "action", "reward", "episode", "done", "truncated", "next_action"
_OMISSIBLE = "episode", "next", "done", "truncated", "next_action", ""
_BY_WIDTH = {
    3: ("state", "reward", "next"),
    4: ("state", "action", "reward", "next"),
    5: ("state", "action", "reward", "next", "done"),
    6: ("state", "action", "reward", "next", "terminated", "truncated"),
}


class _TraceLine(msgspec.Struct, gc=False):
    cell: str | tuple[int, int]
    action: str | None
    reward: float
    next: str | tuple[int, int] | None
    ended: bool = False
    cut: bool = False


def is_trace(text: str) -> bool:
    return re.match(r"\s*\{", text) is not None


def read_step_list(source: str, text: str) -> tuple[str, Columns]:
    """The settings above the list, and its columns."""
    if is_trace(text):
        return "", _trace(source, text)
    if not (found := split_table(text)):
        raise InputError(
            "a list of steps begins with a row that names its columns, such as: "
            "state action reward next",
            Place(source, 1),
        )
    top, heading = found
    if "chance" in heading.columns:
        problem = "a table with chances is a world, not a list of steps; give it without --from"
        raise InputError(problem, Place(source, heading.line))
    heading = heading.checked(source, ("state", "next"), _OPTIONAL, "step")
    table = read_columns(source, text, heading, _OMISSIBLE)
    _validate_short_rows(table)
    validate_hash_rows(table)
    return top or "", table


def _validate_short_rows(table: Columns) -> None:
    """Where states are numbers, a row that lacks its reward resembles one that lacks its `next`."""
    if "reward" not in table.cells or not table.short_rows:
        return
    states = set(table.words("state", "next")[0])
    for row in table.short_rows:
        reward, next_state = (
            table.vocabulary[table.cells[name][row]] for name in ("reward", "next")
        )
        if not next_state and reward in states:
            problem = (
                f"this row is a cell short, and {reward} could be its reward or its next state"
            )
            hint = "add its reward or, if the episode ends here, end"
            raise InputError(f"{problem}; {hint}", table.place(row))


@expecting("each step must be (state, action, reward, next), or a dict with such keys")
def step_list_text(rows: Iterable[Any], world: World | None) -> str:
    """On a map, states and actions may also be numbered as `make_env` numbers them."""

    def word(column: str, value: Any) -> str:
        if isinstance(value, float | np.floating) and column != "reward" and value.is_integer():
            value = int(value)  # From an array that also holds the rewards.
        if world and world.is_map and isinstance(value, Integral) and column in ("state", "next"):
            return world.state_name(int(value))
        if (
            world
            and world.is_map
            and isinstance(value, Integral)
            and column in ("action", "next_action")
        ):
            return world.actions[int(value)]
        if isinstance(value, list):
            return name_of(tuple(value))
        return "" if value is None else name_of(value)

    rows = list(rows)
    if not rows:
        raise InputError("the experience has no steps; give at least one")
    if all(isinstance(row, Mapping) for row in rows):
        heading = tuple(dict.fromkeys(key for row in rows for key in row))
        rows = [[row.get(key) for key in heading] for row in rows]
    else:
        heading = _BY_WIDTH[len(rows[0])]
        heading = (*heading[:4], _fifth_column(rows)) if len(heading) == 5 else heading
    return rows_text(heading, ([*map(word, *_same_length(heading, row))] for row in rows))


def _fifth_column(rows: list[Any]) -> str:
    """Gymnasium's loops keep `done` there, and SARSA's keep the next action."""
    if all(isinstance(row[4], bool | np.bool_) for row in rows):
        return "done"
    if all(row[4] in (0, 1) for row in rows):
        raise InputError(
            "the fifth part of a step could be done or the next action; write done as True or "
            "False, or give each step as a dict"
        )
    return "next_action"


def _same_length(heading: tuple[str, ...], row: Any) -> tuple[tuple[str, ...], Any]:
    if isinstance(row, str) or len(row) != len(heading):
        raise ValueError(f"one is {row!r:.80}")
    return heading, row


def _trace(source: str, text: str) -> Columns:
    """What `train --trace` wrote."""
    decoder, steps, lines = msgspec.json.Decoder(_TraceLine), list[_TraceLine](), list[int]()
    for number, line in enumerate(text.split("\n"), 1):
        if number > MAX_ROWS + 1:
            raise InputError(f"the trace is over the limit of {MAX_ROWS:,} steps", Place(source))
        if line.strip():
            try:
                steps.append(decoder.decode(line))
            except (msgspec.DecodeError, RecursionError) as error:
                problem = f"this is not a line of a trace, as `train --trace` writes it ({error})"
                raise InputError(problem, Place(source, number)) from None
            lines.append(number)
    is_over = np.array([step.cut or step.ended for step in steps])
    named = functools.cache(name_of)
    cells = {
        "state": [named(step.cell) for step in steps],
        "reward": [repr(step.reward) for step in steps],
        "next": ["" if step.next is None else named(step.next) for step in steps],
        "done": [str(step.ended) for step in steps],
        "episode": list(map(str, (is_over.cumsum() - is_over).tolist())),
    }
    cells["truncated"] = [str(step.cut) for step in steps]
    if steps[0].action is not None:
        cells["action"] = [step.action or "" for step in steps]
    return Columns.from_cells(source, lines, cells)
