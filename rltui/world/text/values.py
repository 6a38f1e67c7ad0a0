"""Files of values: a map of numbers in the shape of a world, or a table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from rltui import files
from rltui.arrays import Floats
from rltui.errors import InputError, Place, at
from rltui.mdp.state_lists import name_of
from rltui.mdp.user_tables import FirstValues
from rltui.world.experience import CombinedFirstValues
from rltui.world.text.layouts import normalize_text, read_state_tables
from rltui.world.text.policies import fitted
from rltui.world.text.sheet import Sheet
from rltui.world.text.state_tables import parse_value, parse_value_table
from rltui.world.world import World


def names_in_values(given: object) -> tuple[list[str], list[str]]:
    """The states and the actions in a file or a dict of values, if that is what it is."""
    if isinstance(given, Mapping):
        inner = (action for each in given.values() if isinstance(each, Mapping) for action in each)
        return list(map(name_of, given)), list(dict.fromkeys(map(name_of, inner)))
    if not isinstance(given, str | Path) or not Path(given).is_file():
        return [], []
    tables = read_state_tables(normalize_text(files.read_text(Path(given))), str(given), None)
    if not tables or not (table := tables.action_values or tables.values):
        return [], []
    states = (tables.values or table).words("state")[0]
    return states, table.words("action")[0] if "action" in table.cells else []


def load_first_values(path: Path, world: World) -> FirstValues:
    return replace(parse_first_values(files.read_text(path), str(path), world), is_file=True)


def parse_first_values(text: str, source: str, world: World) -> FirstValues:
    """Entries that `text` leaves out are 0."""
    first, *others = map(np.nan_to_num, _parse_value_tables(text, source, world))
    if others:
        return CombinedFirstValues(source, first, state_entries=others[0])
    return FirstValues(source, first)


def parse_values(text: str, source: str, world: World) -> Floats:
    """Return Q as [state, choice] if `text` has it, or else V as [state, 0]. NaN is no entry."""
    return _parse_value_tables(text, source, world)[0]


def _parse_value_tables(text: str, source: str, world: World) -> list[Floats]:
    """Return whichever of Q and V `text` has, in that order."""
    text = normalize_text(text)
    if tables := read_state_tables(text, source, world):
        found = [table for table in (tables.action_values, tables.values) if table]
        arrays = [parse_value_table(table, world) for table in found]
    else:
        arrays = [parse_value_map(text, source, world)]
    if not arrays:
        problem = "the file has a policy but no values; give them in a column named value"
        raise InputError(problem, Place(source))
    for values in arrays:
        values[~world.terrain().stood_on] = np.nan
        if (is_infinite := np.isinf(values).any(axis=1)).any():
            state = world.describe_state(int(is_infinite.argmax()))
            raise InputError(f"the value of {state} must be finite, not -inf", Place(source))
    return arrays


def parse_value_map(text: str, source: str, world: World) -> Floats:
    """Return [state, 0] from a map of numbers, as `parse_value_table` does from a table."""
    sheet = fitted(Sheet.of(source, text, 1, lambda word: False), world, "map of values", "numbers")
    words, values = [word for row in sheet.rows for word in row], np.full((world.size, 1), np.nan)
    terrain = world.terrain()
    with at(lambda: sheet.place(*world.cell(state))):
        for state in np.flatnonzero(terrain.stood_on | terrain.end).tolist():
            name = f"the value of {world.describe_state(state)}"
            values[state] = parse_value(words[state], terrain.has_choice[state], name)
    return values
