"""Parse `terminal` and `starts`: lists of states, or vectors with an entry for each state.

The container does not matter: a list, a tuple and a NumPy array of the same entries mean the same.
Input that has two valid readings is refused.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from enum import Enum
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from rltui import checks
from rltui.arrays import Flags, Floats, Ints
from rltui.errors import InputError, quoted, unknown
from rltui.mdp.names import numbered

States = Iterable[Any] | int | Enum

_MAX_DENOMINATOR, _MAX_START_COUNT = 10_000, 10**7


def read_names(parameter: str, given: Iterable[object] | None, count: int) -> tuple[str, ...]:
    if given is None:
        return numbered(count)
    if isinstance(given, Mapping):
        given = _list_names(given)
    names = tuple(map(name_of, given))
    if isinstance(given, str | Set) or len(names) != count:
        raise InputError(f"{parameter} must be a list of {count:,} names, in order")
    if len(set(names)) < count:
        duplicate = next(name for name, times in Counter(names).items() if times > 1)
        raise InputError(
            f"two {parameter} are called {quoted(duplicate)}; give each a name of its own"
        )
    return names


def _list_names(names: Mapping[Any, Any]) -> list[Any]:
    """Return the names in index order, from {name: index} or {index: name}."""
    indices = set(range(len(names)))
    if all(isinstance(index, Real) for index in names.values()) and set(names.values()) == indices:
        return sorted(names, key=names.__getitem__)
    if names.keys() == indices and all(isinstance(name, str) for name in names.values()):
        return [names[index] for index in range(len(names))]
    return list(names)


def name_of(key: object) -> str:
    """A tuple is written as a cell is: (2,0)."""
    if isinstance(key, tuple):
        return f"({','.join(map(name_of, key))})"
    return key.name if isinstance(key, Enum) else str(key)


def parse_numeric_names(names: Iterable[str]) -> dict[float, int]:
    """Return the index of each name that is a number, keyed by that number."""
    return {
        int(name) if name.lstrip("-").isdigit() else float(name): index
        for index, name in enumerate(names)
        if checks.NUMBER.fullmatch(name)
    }


class StateLookup:
    """Find the index of a state that is given by its name, its table key or its index.

    If every state is named by a number, a number is a name and never an index. Failing that, the
    same holds for `key_names`, the names of the keys of a table whose states were renamed.
    """

    def __init__(self, names: tuple[str, ...], key_names: tuple[str, ...] = ()) -> None:
        self.names, self._key_names = names, key_names

    def has_name(self, key: object) -> bool:
        return name_of(key) in self._index_by_name

    def find_indices(self, parameter: str, keys: Collection[Any]) -> Ints:
        is_plain = set(map(type, keys)) == {int} and not self._index_by_number
        if is_plain and min(keys) >= 0 and max(keys) < len(self.names):
            return np.array(list(keys), int)
        return np.array([self._find_index(parameter, key) for key in keys], int)

    def _find_index(self, parameter: str, key: Any) -> int:
        if isinstance(key, list | np.ndarray):  # A cell, from JSON or from `np.argwhere`.
            key = tuple(key)
        if isinstance(key, Real) and not (isinstance(key, Enum) and self.has_name(key)):
            return self._find_number(parameter, key)
        if self.has_name(key):
            return self._index_by_name[name_of(key)]
        if isinstance(key, tuple) and not any(name.startswith("(") for name in self.names):
            raise InputError(
                f"{parameter} must be a flat list: of states, or with an entry for each state"
            )
        raise unknown("state", name_of(key), self.names)

    def has_numbers(self, numbers: Iterable[float]) -> bool:
        """Return whether each of `numbers` is the name or the index of a state."""
        if self._has_only_numeric_names:
            return all(number in self._index_by_number for number in numbers)
        return all(number == int(number) and 0 <= number < len(self.names) for number in numbers)

    def _find_number(self, parameter: str, number: Any) -> int:
        name_index = self._index_by_number.get(number)
        if self._has_only_numeric_names:
            if name_index is None:
                problem = unknown("state", number, self.names).problem
                raise InputError(f"{parameter}: {problem} (a number is a name here, not an index)")
            return name_index
        if name_index is None:
            return checks.whole(f"a state in {parameter}", number + 0, 0, len(self.names) - 1)
        if number != name_index and self.has_numbers([number]):
            raise InputError(
                f"{number} in {parameter} could be a name, or the index of the state "
                f"{quoted(self.names[int(number)])}; write the name as a string"
            )
        return name_index

    @cached_property
    def _index_by_name(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _index_by_number(self) -> Mapping[float, int]:
        if self.names == numbered(len(self.names)) and not self._key_names:
            return {}  # Names are indices, and parsing a million of them takes a second.
        by_name = parse_numeric_names(self.names)
        by_key = parse_numeric_names(self._key_names)
        return by_key if len(by_name) < len(by_key) == len(self.names) else by_name

    @property
    def _has_only_numeric_names(self) -> bool:
        return len(self._index_by_number) == len(self.names)


def parse_terminal(terminal: States | None, states: StateLookup) -> Flags:
    """Return the mask of terminal states."""
    if isinstance(terminal, Mapping):
        raise InputError("terminal must be a list of states or a mask; their rewards belong in R")
    is_terminal = np.zeros(len(states.names), bool)
    entries = _collect_entries(terminal, states)
    vector = _read_vector("terminal", entries, states)
    if vector is None:
        is_terminal[states.find_indices("terminal", entries)] = True
    elif _is_mask(vector):
        is_terminal[vector != 0] = True
    else:
        raise InputError("a mask for terminal must hold only True and False, or 1 and 0")
    return is_terminal


def parse_starts(starts: States | None, states: StateLookup, is_terminal: Flags) -> Ints:
    """Return equally likely start indices, among which a likelier state is repeated."""
    indices = np.flatnonzero(~is_terminal) if starts is None else _read_starts(starts, states)
    if not len(indices):
        cause = "every state is terminal" if starts is None else "starts selects no state"
        raise InputError(f"there must be a start, and {cause}")
    if is_terminal[indices].any():
        name = states.names[indices[is_terminal[indices].argmax()]]
        raise InputError(
            f"starts contains the terminal state {quoted(name)}, and no start may be terminal"
        )
    return indices


def _read_starts(starts: States, states: StateLookup) -> Ints:
    if isinstance(starts, Mapping):
        probabilities = np.zeros(len(states.names))
        probabilities[states.find_indices("starts", starts)] = list(starts.values())
        return _repeat_by_probability(probabilities)
    entries = _collect_entries(starts, states)
    vector = _read_vector("starts", entries, states)
    if vector is None:
        return states.find_indices("starts", entries)
    return np.flatnonzero(vector) if _is_mask(vector) else _repeat_by_probability(vector)


def _collect_entries(given: Any, states: StateLookup) -> Collection[Any]:
    """Return a set or a range for what can only list states, and else a list."""
    if given is None or (isinstance(given, tuple) and not given):
        return set()
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, bool | np.bool_):
        return [given]
    is_cell = isinstance(given, tuple) and states.has_name(given)
    if is_cell or isinstance(given, str) or not isinstance(given, Iterable):
        return {given}
    return given if isinstance(given, Set | range) else list(given)


def _read_vector(parameter: str, entries: Collection[Any], states: StateLookup) -> Floats | None:
    """Return `entries` if they are a mask or probabilities, and None if they list states."""
    entry_types = set(map(type, entries))
    if not isinstance(entries, list) or not entries:
        return None
    if any(issubclass(cls, Enum) or not issubclass(cls, Real | np.bool_) for cls in entry_types):
        return None
    vector, state_count = np.array(entries), len(states.names)
    vector = vector.astype(float) if vector.dtype == object else vector  # Such as fractions.
    has_repeats = len(np.unique(vector)) < len(vector)
    is_integral = bool((vector == vector.round()).all()) if vector.dtype.kind == "f" else True
    could_list = (
        vector.dtype != bool and bool(np.isfinite(vector).all()) and states.has_numbers(entries)
    )
    if len(vector) != state_count:
        is_mask = vector.dtype == bool or (_is_mask(vector) and has_repeats)
        if is_mask or not (is_integral or could_list):
            raise InputError(
                f"{parameter} looks like a mask or probabilities, but has {len(vector)} entries "
                f"for {state_count} states; give one for each state, or list each state once"
            )
        return None
    if _is_mask(vector):
        if could_list and state_count == 1:
            return None
        if has_repeats or not could_list or vector.dtype.kind == "f":
            return vector
    elif not is_integral:
        return None if could_list and not math.isclose(vector.sum(), 1) else vector
    elif not has_repeats:
        return None
    elif not could_list:
        return vector
    hint = ", or give probabilities that sum to 1" if parameter == "starts" else ""
    raise InputError(
        f"{parameter} could be states' numbers or an entry for each state; "
        f"write numbers as a set, such as {{0, 1}}, and a mask with True and False{hint}"
    )


def _is_mask(vector: Floats) -> bool:
    return bool(np.isin(vector, (0, 1)).all())


def _repeat_by_probability(probabilities: Floats) -> Ints:
    """Return each state's index, repeated in proportion to its probability."""
    if not ((probabilities >= 0).all() and abs(probabilities.sum() - 1) < 1e-6):
        raise InputError(
            "the probabilities in starts must be at least 0 and sum to 1; "
            f"they sum to {probabilities.sum():g}"
        )
    ratios = probabilities.astype(float) / probabilities.max()
    fractions = (Fraction(ratio).limit_denominator(_MAX_DENOMINATOR) for ratio in np.unique(ratios))
    denominator = math.lcm(*(fraction.denominator for fraction in fractions))
    if denominator <= _MAX_DENOMINATOR:
        counts = np.rint(ratios * denominator).astype(int)
        if counts.sum() <= _MAX_START_COUNT and np.allclose(counts, ratios * denominator, 1e-6, 0):
            return np.repeat(np.arange(len(probabilities)), counts)
    raise InputError(
        "the probabilities in starts are too fine to follow exactly; give them to 4 decimal "
        "places, or list the states that can be starts, which leaves every state's value as it is"
    )
