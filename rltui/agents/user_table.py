"""Read and write a user's `table`: an array, nested lists, or dicts.

A dict is keyed by state or by (state, action), and may lack entries. Reading never inserts one.
The `shape` of a table is (states,) for V and (states, actions) for Q. V has the one action 0.
"""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rltui.agents.user_errors import InterfaceError
from rltui.arrays import Floats
from rltui.errors import quoted

Shape = tuple[int, ...]
_STATE_VALUES_HINT = '; for state values, set converges_to = "policy"'


class TableShapeError(InterfaceError):
    """The dimensions or keys of `table` are not those of this kind of agent."""


def is_sparse(table: Any) -> bool:
    """Whether `table` is a dict, or a list of dicts."""
    if isinstance(table, list) and table:
        return isinstance(table[0], Mapping)
    return isinstance(table, Mapping)


def read_dense_table(table: Any, shape: Shape) -> Floats:
    """Return `table` as an array with a row for each state. It may share memory with `table`."""
    try:
        values = np.asarray(table, float)
    except (TypeError, ValueError) as error:
        problem = f"self.table must be an array, a list or a dict of numbers ({error})"
        raise TableShapeError(problem) from error
    if values.shape != shape:
        hint = _STATE_VALUES_HINT if values.ndim == 1 < len(shape) else ""
        raise TableShapeError(f"self.table must have the shape {shape}, not {values.shape}{hint}")
    return values.reshape(shape[0], -1)


def read_sparse_table(table: Any, shape: Shape) -> dict[tuple[int, int], float]:
    """Return the entries that `table` holds, by (state, action)."""
    entries: dict[tuple[int, int], float] = {}
    row: Iterable[tuple[Any, Any]]
    key = item = None
    try:
        for key, item in table.items() if isinstance(table, Mapping) else enumerate(table):
            if len(shape) == 1:
                state, row = key, [(0, item)]
            elif isinstance(key, tuple):
                state, action = key
                row = [(action, item)]
            else:
                state, row = key, item.items() if hasattr(item, "items") else enumerate(item)
            if not 0 <= operator.index(state) < shape[0]:
                raise ValueError
            for action, value in row:
                if action is None:  # A defaultdict was indexed with the `next_action` of an end.
                    continue
                if len(shape) > 1 and not 0 <= operator.index(action) < shape[1]:
                    raise ValueError
                entries[state, action] = float(value)
    except (TypeError, ValueError) as error:
        expected = f"a state below {shape[0]} to a number"
        if len(shape) > 1:
            expected = f"a state below {shape[0]} to {shape[1]} numbers, or (state, action) to one"
        hint = _STATE_VALUES_HINT if len(shape) > 1 and isinstance(key, int) else ""
        raise TableShapeError(
            f"self.table must map {expected}, not {quoted(repr(key))} to {quoted(item)}"
            + (hint if np.isscalar(item) else "")
        ) from error
    return entries


class SparseTableAccessor:
    """Entry-wise access to a sparse table, in which a missing entry has a default value."""

    def __init__(self, table: Any, shape: Shape) -> None:
        self._shape = shape
        self._default_row = [0.0] * (shape[1] if len(shape) > 1 else 1)
        self._has_pair_keys: bool | None = None
        outer_dict = table[0] if isinstance(table, list) else table
        if factory := getattr(outer_dict, "default_factory", None):
            default = factory()
            self._has_pair_keys = np.isscalar(default) and not isinstance(table, list)
            for action in range(len(self._default_row)):
                try:
                    value = default if np.isscalar(default) else default[action]
                except LookupError:
                    break
                self._default_row[action] = float(value)  # type: ignore[arg-type]

    def read_entry(self, table: Any, state: int, action: int) -> float:
        row = table[state] if isinstance(table, list) else table.get(state)
        if len(self._shape) == 1:
            value = row
        elif row is None:
            value = table.get((state, action))
        elif isinstance(row, float | int):
            raise TableShapeError(f"self.table has one number for each state{_STATE_VALUES_HINT}")
        else:
            value = row.get(action) if isinstance(row, Mapping) else row[action]
        return self._default_row[action] if value is None else float(value)

    def read_row(self, table: Any, state: int) -> list[float]:
        return [self.read_entry(table, state, action) for action in range(len(self._default_row))]

    def read_all(self, table: Any, values: Floats) -> None:
        """Copy `table` into `values`."""
        values[:] = self._default_row
        for entry, value in read_sparse_table(table, self._shape).items():
            values[entry] = value

    def write_entry(self, table: Any, state: int, action: int, value: float) -> None:
        has_pair_keys = self._has_pair_keys
        if table and isinstance(table, Mapping):
            has_pair_keys = isinstance(next(iter(table)), tuple)
        if len(self._shape) == 1:
            table[state] = value
        elif has_pair_keys:
            table[state, action] = value
        elif isinstance(table, list) or state in table or hasattr(table, "default_factory"):
            table[state][action] = value
        else:
            raise InterfaceError(
                f"cannot write an initial value for state {state}, which self.table lacks; "
                "create every entry in __init__, or use a defaultdict"
            )
