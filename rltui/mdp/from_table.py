"""An MDP from nested dicts of transitions, as Gymnasium's toy-text environments have."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, compress
from operator import itemgetter
from typing import Any

import numpy as np

from rltui import checks
from rltui.arrays import Flags, Floats, Ints
from rltui.errors import InputError, expecting
from rltui.mdp.assembly import Rows, assemble
from rltui.mdp.model import MDP
from rltui.mdp.state_lists import StateLookup, States, name_of, parse_starts, read_names
from rltui.mdp.table_keys import (
    IndexedKeys,
    has_integer_strings,
    has_integers,
    index_keys,
    parse_integer_strings,
    validate_unlisted_states,
)


@expecting("table[state][action] must list (chance, next state, reward, ended)")
def from_table(
    table: Any,
    gamma: float,
    *,
    starts: States | None = None,
    order: str = "state-first",
    states: Iterable[object] | None = None,
    actions: Iterable[object] | None = None,
) -> MDP:
    """An MDP from `table[state][action]`, a list of (chance, next state, reward, ended).

    An integer key is its own index in the results, and any other key is a name. `states` and
    `actions` rename the keys. A state offers the actions that it has entries for, and is terminal
    if it has none. `ended` may be left out. With `order="action-first"`, it is
    `table[action][state]`.
    """
    checks.one_of("order", order, ("state-first", "action-first"))
    outer, sizes, inner, lists = _flattened(table)
    counts, probability, next_keys, reward, ended = _columns(lists)
    if not len(probability):
        raise InputError("the table has no transitions; give table[state][action] a list of them")

    if order == "action-first":
        state_keys, action_keys = inner, list(compress(outer, sizes))
    else:
        state_keys, action_keys = outer, inner
    if has_integer_strings(state_keys) and has_integers(next_keys):  # The table came from JSON.
        state_keys, action_keys, next_keys = map(
            parse_integer_strings, (state_keys, action_keys, next_keys)
        )
    indexed_states = index_keys("states", state_keys, next_keys, pad=states is None)
    indexed_actions = index_keys("actions", action_keys, [], pad=actions is None)
    state, action = indexed_states.listed_indices, indexed_actions.listed_indices
    if order == "action-first":
        action = action.repeat(sizes[sizes > 0])
    else:
        state = state.repeat(sizes)
    next_state = indexed_states.referenced_indices
    rows = Rows(state.repeat(counts), action.repeat(counts), probability, next_state, reward, ended)
    _validate_next_states(rows, indexed_states)

    state_names = _read_key_names("states", states, indexed_states)
    action_names = _read_key_names("actions", actions, indexed_actions)
    key_names = () if states is None else tuple(map(name_of, indexed_states.keys))
    is_terminal = np.bincount(rows.state, minlength=len(state_names)) == 0
    start_indices = parse_starts(starts, StateLookup(state_names, key_names), is_terminal)
    return assemble(rows, state_names, action_names, gamma, start_indices)


def _keys_and_values(table: Any) -> tuple[Collection[Any], Iterable[Any]]:
    if isinstance(table, (dict, Mapping)):  # A dict is much quicker to recognise.
        return table.keys(), table.values()
    values = list(table or ())
    return range(len(values)), values


def _flattened(table: Any) -> tuple[list[Any], Ints, list[Any], list[Any]]:
    """The outer keys, how many entries each has, and each entry's inner key and transitions."""
    outer, every = _keys_and_values(table)
    sizes, inner, lists = list[int](), list[Any](), list[Any]()
    for keys, values in map(_keys_and_values, every):
        sizes.append(len(keys))
        inner += keys
        lists += values
    return list(outer), np.array(sizes, int), inner, [listed or () for listed in lists]


def _columns(lists: list[Any]) -> tuple[Ints, Floats, list[Any], Floats, Flags]:
    """How long each list is, and its four columns. One that may pay -inf is left empty.

    This makes no object for a transition, since collecting millions of them takes seconds.
    """
    counts = np.fromiter(map(len, lists), int, len(lists))
    flat = list(chain.from_iterable(lists))
    if not (sizes := set(map(len, flat))) <= {3, 4}:
        raise ValueError(f"one has {min(sizes - {3, 4})} parts")
    if sizes == {3} and all(isinstance(outcome[2], bool | np.bool_) for outcome in flat):
        raise InputError(
            "the third item of each transition is True or False, so it could be the reward or "
            "ended; write (probability, next state, reward, ended), with a number as the reward"
        )
    chance, reward = (np.fromiter(map(itemgetter(at), flat), float, len(flat)) for at in (0, 2))
    if (is_barred := (reward == -np.inf) & (chance != 0)).any():
        barred = set(np.arange(len(lists)).repeat(counts)[is_barred].tolist())
        return _columns([() if at in barred else listed for at, listed in enumerate(lists)])
    ended = (
        (len(each) > 3 and each[3] for each in flat) if len(sizes) > 1 else map(itemgetter(3), flat)
    )
    flags = _flags(ended) if 4 in sizes else np.zeros(len(flat), bool)
    return counts, chance, [each[1] for each in flat], reward, flags


def _flags(ended: Iterable[Any]) -> Flags:
    try:
        return np.frombuffer(bytearray(map({False: 0, True: 1}.__getitem__, ended)), bool)
    except KeyError:
        problem = "in (chance, next state, reward, ended), ended must be True or False"
        raise InputError(problem) from None


def _read_key_names(
    parameter: str, names: Iterable[object] | None, indexed: IndexedKeys
) -> tuple[str, ...]:
    return read_names(parameter, indexed.keys if names is None else names, len(indexed.keys))


def _validate_next_states(rows: Rows, states: IndexedKeys) -> None:
    is_listed = np.bincount(states.listed_indices, minlength=len(states.keys)) > 0
    if is_listed.all():
        return
    is_unlisted = ~is_listed[rows.next]
    is_continuing = is_unlisted & ~rows.ended & (rows.chance != 0)
    validate_unlisted_states(
        listed=list(compress(states.keys, is_listed)),
        unlisted=[states.keys[index] for index in np.unique(rows.next[is_unlisted])],
        continuing=[states.keys[index] for index in np.unique(rows.next[is_continuing])],
    )
