"""Read a submitted file, and find out from its content whether it is a policy, values or both."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rltui import files
from rltui.arrays import Floats
from rltui.errors import InputError, Place
from rltui.mdp.user_tables import FixedPolicy
from rltui.world.text.layouts import StateTables, normalize_text, read_state_tables
from rltui.world.text.other_formats import identify_non_table
from rltui.world.text.policies import parse_policy_map
from rltui.world.text.state_tables import parse_policy_table, parse_value_table
from rltui.world.text.values import parse_value_map
from rltui.world.world import World


class Answer(NamedTuple):
    policy: FixedPolicy | None = None
    value_tables: tuple[Floats, ...] = ()  # V, Q or both, as `parse_value_table` returns them.
    is_ambiguous: bool = False  # `policy` and `value_tables` are two readings of the same numbers.
    is_positional: bool = False  # States or actions were identified by their indices.


def read_answer(path: str, world: World) -> Answer:
    if description := identify_non_table(Path(path)):
        problem = f"this is {description}, not a policy or a table of values"
        raise InputError(f"{problem}; submit those as a text or CSV file", Place(path))
    text = normalize_text(files.read_text(Path(path)))
    if not text.strip():
        raise InputError("the file is empty", Place(path))
    if not (tables := read_state_tables(text, path, world)):
        number_count = len(re.findall("[0-9][0-9.]*", text))
        return _read_unlabeled(
            lambda: parse_policy_map(text, path, world),
            lambda: parse_value_map(text, path, world),
            is_numeric=number_count > len(re.findall("[<>^vV←-↙➡⬅-⬇]", text)),
        )
    return _read_tables(tables, path, world)._replace(is_positional=tables.is_positional)


def _read_tables(tables: StateTables, path: str, world: World) -> Answer:
    def parse_policy() -> FixedPolicy:
        assert tables.policy
        return FixedPolicy(path, parse_policy_table(tables.policy, world))

    value_tables = [table for table in (tables.values, tables.action_values) if table]
    if tables.is_unlabeled:
        cells = value_tables[0].get_cells("value")
        number_count = sum(bool(re.fullmatch(r"[-+−]?[0-9.,/e+-]+", cell)) for cell in cells)
        return _read_unlabeled(
            parse_policy,
            lambda: parse_value_table(value_tables[0], world),
            is_numeric=2 * number_count > len(cells),
        )
    values = [parse_value_table(table, world) for table in value_tables]
    if tables.policy and tables.action_values and not tables.values:
        if (~np.isnan(values[0])).sum(axis=1).max() > 1:
            return Answer(value_tables=tuple(values))
        # With one row for each state, the columns `action` and `value` are a policy and its V.
        values = [np.fmax.reduce(values[0], axis=1, keepdims=True)]
    return Answer(parse_policy() if tables.policy else None, tuple(values))


def _read_unlabeled(
    parse_policy: Callable[[], FixedPolicy], parse_values: Callable[[], Floats], is_numeric: bool
) -> Answer:
    """Return every reading that is valid. If neither is, `is_numeric` selects the error."""
    try:
        policy = parse_policy()
    except InputError:
        if not is_numeric:
            raise
        return Answer(value_tables=(parse_values(),))
    try:
        return (
            Answer(policy, (parse_values(),), is_ambiguous=True) if is_numeric else Answer(policy)
        )
    except InputError:
        return Answer(policy)
