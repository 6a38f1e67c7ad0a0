"""Assign array indices to the state and action keys of a `from_table` table.

An integer key is its own index, so that `values[s]` is state s and `q[s, a]` is action a.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import count
from numbers import Integral
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Ints
from rltui.errors import InputError, quoted
from rltui.mdp.state_lists import name_of

_MAX_PADDING = 10_000  # An integer key above this plus twice the key count is only a name.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_WORD = re.compile(r"[A-Z]?[a-z]{3,20}")
_MIN_TYPO_LENGTH = 4
# A table with more unlisted states than this generates its names, and does not misspell them.
_MAX_TYPO_CHECKS = 8


class IndexedKeys(NamedTuple):
    keys: list[Any]  # In index order, with the unused integers that pad them.
    listed_indices: Ints
    referenced_indices: Ints


def index_keys(parameter: str, listed: list[Any], referenced: list[Any], pad: bool) -> IndexedKeys:
    """Index the `listed` keys of a table, and the keys that its transitions refer to.

    With `pad`, unused integers fill the gaps between integer keys. Negative keys come last, where
    Python's negative indices find them. Other keys keep their order of first appearance.
    """
    code_by_key = defaultdict[Any, int](count().__next__)
    listed_codes = _encode_keys(listed, code_by_key)
    listed_count = len(code_by_key)
    referenced_codes = _encode_keys(referenced, code_by_key)
    seen = list(code_by_key)
    keys = _order_keys(parameter, seen, listed_count, pad)
    if keys == seen:
        return IndexedKeys(seen, listed_codes, referenced_codes)
    index_by_key = {key: index for index, key in enumerate(keys)}
    index_by_code = np.array([index_by_key[key] for key in seen], np.int32)
    for key in seen:  # An IntEnum member equals its integer, and has a name.
        keys[index_by_key[key]] = key
    return IndexedKeys(keys, index_by_code[listed_codes], index_by_code[referenced_codes])


def has_integer_strings(keys: Iterable[Any]) -> bool:
    return any(isinstance(key, str) and _INTEGER.fullmatch(key) for key in keys)


def parse_integer_strings(keys: Iterable[Any]) -> list[Any]:
    """Undo JSON's conversion of integer keys to strings."""
    return [int(key) if isinstance(key, str) and _INTEGER.fullmatch(key) else key for key in keys]


def has_integers(keys: Iterable[Any]) -> bool:
    return any(issubclass(key_type, Integral) for key_type in set(map(type, keys)))


def validate_unlisted_states(
    listed: Collection[Any], unlisted: Collection[Any], continuing: Collection[Any]
) -> None:
    """Refuse a next state that has no entry and is more likely a mistake than a terminal state.

    `continuing` holds the `unlisted` states that a transition reaches with `ended` false.
    """
    listed_by_spelling = {_normalize_spelling(key): key for key in listed}
    for key in unlisted:
        if (spelling := _normalize_spelling(key)) in listed_by_spelling:
            raise _build_misspelling_error(key, listed_by_spelling[spelling])
    if not continuing:
        return
    if _are_integers(listed):
        raise InputError(
            f"a next state is {quoted(next(iter(continuing)))}, which the table does not list; if "
            "it is terminal, give it an empty entry, or end the transition with True"
        )
    for key in continuing if len(continuing) <= _MAX_TYPO_CHECKS else ():
        for spelling in _generate_corrections(key) if isinstance(key, str) else ():
            if len(spelling) >= _MIN_TYPO_LENGTH and spelling in listed_by_spelling:
                raise _build_misspelling_error(key, listed_by_spelling[spelling])


def _encode_keys(keys: list[Any], code_by_key: defaultdict[Any, int]) -> Ints:
    """Return each key's code. New keys get the next codes, in order of first appearance."""
    inverse: Ints | slice = slice(None)
    with suppress(TypeError, OverflowError):  # Small integers need one lookup per distinct key.
        values = np.frombuffer(array("q", keys), np.int64)  # NumPy would take "1" or 1.5 for 1.
        if len(values) and values.min() >= 0 and values.max() < len(keys) // 2:
            first_index = np.full(len(keys) // 2, len(keys), np.int32)
            np.minimum.at(first_index, values, np.arange(len(keys), dtype=np.int32))
            distinct = np.sort(first_index[first_index < len(keys)])
            first_index[values[distinct]] = np.arange(len(distinct))
            keys, inverse = [keys[index] for index in distinct.tolist()], first_index[values]
    return np.fromiter(map(code_by_key.__getitem__, keys), np.int32, len(keys))[inverse]


def _order_keys(parameter: str, keys: list[Any], listed_count: int, pad: bool) -> list[Any]:
    """Return `keys`, of which the first `listed_count` are listed, in index order."""
    if keys == list(range(len(keys))):
        return keys
    listed = [int(key) for key in keys[:listed_count] if isinstance(key, Integral)]
    if not listed or (not pad and len(listed) < listed_count):
        return keys
    if not pad:  # Names for a range such as -2 to 2 are given in that order.
        return sorted(keys) if min(listed) < 0 and _are_integers(keys) else _sort_keys(keys)
    max_index = 2 * len(keys) + _MAX_PADDING
    indexable = [key for key in listed if abs(key) <= max_index]
    head, tail = range(max(indexable, default=-1) + 1), range(min(indexable, default=0), 0)
    padded = {*head, *tail}
    ordered = [*head, *_sort_keys([key for key in keys if key not in padded]), *tail]
    if any(-len(ordered) <= key < len(ordered) and ordered[key] != key for key in listed):
        raise InputError(
            f"the integer keys of the {parameter}, from {min(listed)} to {max(listed)}, are too "
            f"sparse to be array indices; use strings as keys, or name them with {parameter}="
        )
    return ordered


def _are_integers(keys: Iterable[Any]) -> bool:
    return all(issubclass(key_type, Integral) for key_type in set(map(type, keys)))


def _sort_keys(keys: list[Any]) -> list[Any]:
    """Return the non-negative integers, the keys that are not integers, and the negative ones."""
    integers = sorted(key for key in keys if isinstance(key, Integral))
    return [
        *(key for key in integers if int(key) >= 0),
        *(key for key in keys if not isinstance(key, Integral)),
        *(key for key in integers if int(key) < 0),
    ]


def _normalize_spelling(key: Any) -> str:
    return "".join(name_of(key).split()).casefold()


def _generate_corrections(key: str) -> Iterator[str]:
    """Yield the spellings that are one typo away from `key`, in a word of lower-case letters.

    Digits, capitals and short words are left alone, since they tell `s12` from `s13`, `HHTH` from
    `HHTT` and `room_a` from `room_b`.
    """
    for word in _WORD.finditer(key):
        for index in range(word.start(), word.end() + 1):
            head, tail = key[:index], key[index:]
            edits = [head + letter + tail for letter in ascii_lowercase]
            if index < word.end():
                edits += [head + letter + tail[1:] for letter in ("", *ascii_lowercase)]
            if index < word.end() - 1:
                edits.append(head + tail[1] + tail[0] + tail[2:])
            yield from map(_normalize_spelling, edits)


def _build_misspelling_error(unlisted: Any, listed: Any) -> InputError:
    if name_of(unlisted) == name_of(listed):
        return InputError(
            f"the next state {unlisted!r} is not listed, but {listed!r} is "
            f"({type(unlisted).__name__} against {type(listed).__name__}); use one type for both"
        )
    return InputError(
        f"the next state {quoted(unlisted)} is not listed, but {quoted(listed)} is; spell "
        "them alike or, if it is terminal, give it an empty entry"
    )
