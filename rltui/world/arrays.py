"""A policy or first values, from the arrays and dicts that Python's users have."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rltui import checks
from rltui.arrays import Floats, Ints
from rltui.errors import InputError, expecting
from rltui.mdp.names import NOT_OFFERED
from rltui.mdp.state_lists import name_of, parse_numeric_names
from rltui.mdp.user_tables import FirstValues, FixedPolicy
from rltui.world.text.policies import parse_policy
from rltui.world.text.state_tables import not_offered
from rltui.world.text.table_writer import rows_text
from rltui.world.text.values import parse_values
from rltui.world.world import World


@expecting("a policy must be an array, or a dict from states to actions")
def policy_from(given: Any, world: World) -> FixedPolicy:
    """From each state's action, or each action's chance."""
    if isinstance(given, Mapping):
        return parse_policy(_as_table(given, "chance", "action"), "dict", world)
    array, shape, action_count = np.asarray(given), world.table_shape, len(world.actions)
    has_choice = world.terrain().has_choice
    if array.shape in (shape, (world.size,)):
        weights = np.zeros((world.size, action_count), bool)
        weights[has_choice, _parse_actions(array.ravel()[has_choice], world)] = True
        return _policy(weights, world)
    if array.shape not in ((*shape, action_count), (world.size, action_count)):
        raise InputError(
            f"a policy array must hold actions in the shape {shape}, or probabilities in the "
            f"shape {(*shape, action_count)}; this has the shape {array.shape}"
        )
    weights = np.where(has_choice[:, None], array.reshape(-1, action_count).astype(float), 0)
    totals = weights.sum(axis=1)
    is_valid = (np.isclose(totals, 1) | (array.dtype == bool)) & (totals > 0)
    is_valid |= (totals == 0) & (world.model().mdp.choices == 1)
    if (is_invalid := has_choice & ~(is_valid & (weights >= 0).all(axis=1))).any():
        state = int(is_invalid.argmax())
        raise InputError(
            f"the policy's probabilities for {world.describe_state(state)} must be at least 0 and "
            f"sum to 1; they sum to {totals[state]:g}"
        )
    return _policy(weights, world)


def _parse_actions(entries: NDArray[Any], world: World) -> Ints:
    """Return the action index for each of `entries`, which are the states that have a choice.

    If actions are named by numbers, `entries` may be valid both as names and as indices.
    """
    keys = entries.tolist()
    if all(isinstance(key, str) for key in keys):
        index_by_name = {name: world.find_action(name) for name in set(keys)}
        return np.array([index_by_name[name] for name in keys], int)
    action_count = len(world.actions)
    lookups = {index: index for index in range(action_count)}, parse_numeric_names(world.actions)
    readings = [
        np.array([lookup[key] for key in keys], int)
        for lookup in lookups
        if lookup.keys() >= set(keys)
    ]
    if not readings:
        raise InputError(
            f"a policy array must hold action names, or action indices from 0 to {action_count - 1}"
        )
    states = np.flatnonzero(world.terrain().has_choice)
    valid = [
        actions for actions in readings if NOT_OFFERED not in world.choices_of(states, actions)
    ]
    if len(valid) == 2 and not np.array_equal(valid[0], valid[1]):
        raise InputError(
            "the numbers in this policy could be action names or action indices; write the names "
            "as strings, or give each action's probability"
        )
    return (valid or readings)[0]


@expecting("first values must be a number, an array, or a dict from states to numbers")
def first_values_from(given: Any, world: World) -> FirstValues:
    if isinstance(given, Mapping):
        values = parse_values(_as_table(given, "value", "value"), "dict", world)
        return FirstValues("dict", np.nan_to_num(values))
    array, shape = np.asarray(given, float), world.table_shape
    q_shape = (*shape, len(world.actions))
    has_state_values = array.shape in (shape, (world.size,))
    if not has_state_values and array.shape not in (q_shape, (world.size, len(world.actions))):
        raise InputError(f"initial must have the shape {shape} or {q_shape}, not {array.shape}")
    values, mdp = array.reshape(world.size, -1), world.model().mdp
    values = values if has_state_values else _by_choice(values, world)
    values = np.where(mdp.offered()[:, : values.shape[1]], values, 0)
    if not (np.abs(values) <= checks.LARGEST).all():
        raise InputError("every first value must be a finite number")
    return FirstValues("array", values)


def _as_table(given: Mapping[Any, Any], inner: str, outer: str) -> str:
    """{state: x} has a column `outer`, and {state: {action: x}} has `action` and `inner`."""
    rows: Iterable[Any] = given.items()
    if not all(isinstance(each, Mapping) for each in given.values()):
        return rows_text(("state", outer), [[*map(name_of, row)] for row in rows])
    rows = ((state, *each) for state, entries in rows for each in entries.items())
    return rows_text(("state", "action", inner), [[*map(name_of, row)] for row in rows])


def _policy(by_action: Any, world: World) -> FixedPolicy:
    state, action = np.nonzero(by_action * world.terrain().has_choice[:, None])
    if (is_wrong := world.choices_of(state, action) == NOT_OFFERED).any():
        first = is_wrong.argmax()
        raise not_offered(world, int(state[first]), world.actions[action[first]], None)
    return FixedPolicy("array", _by_choice(by_action, world))


def _by_choice(by_action: Floats, world: World) -> Floats:
    if world.is_map:
        return by_action
    states = np.arange(world.size)[:, None]
    return by_action[states, world.actions_of(states, np.arange(world.model().mdp.actions))]
