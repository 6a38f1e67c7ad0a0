"""Which axis of a user's P and R is which."""

from typing import Any

import numpy as np

from rltui import checks
from rltui.arrays import Floats
from rltui.errors import InputError
from rltui.mdp.sparse import Sparse, is_sparse, read_sparse, usual_order

Table = Floats | Sparse

_SHAPES = {"state-first": "(states, actions, states)", "action-first": "(actions, states, states)"}


def state_first(P: Any, R: Any, order: str | None) -> tuple[Table, Table]:  # noqa: N803
    """P[s, a, s′], and R[s], R[s, a] or R[s, a, s′].

    As in pymdptoolbox, the order applies to R only if it has all three axes.
    """
    if np.ma.is_masked(P) or np.ma.is_masked(R):
        raise InputError(
            "P and R cannot have masked entries; give each a number with .filled(), "
            "and say which actions can be taken with available="
        )
    usual = usual_order(P) if is_sparse(P) else "state-first"
    chosen = checks.one_of("order", usual if order is None else order, _SHAPES)
    if is_sparse(P):
        chances: Table = read_sparse("P", P, chosen)
        states, actions, _ = chances.shape
    else:
        dense = np.asarray(P, float)
        states, actions = _sizes(dense.shape, chosen)
        chances = dense.swapaxes(0, 1) if chosen == "action-first" else dense
    rewards = _rewards(R, states, actions, usual_order(R) if is_sparse(R) and not order else chosen)
    return chances, rewards


def fits_both_orders(P: Any, probabilities: Table, rewards: Table) -> bool:  # noqa: N803
    """Return whether swapping the first two axes keeps the shapes and may change the entries.

    A list of sparse matrices, or a single matrix, has a documented order of its own.
    """
    state_count, action_count, _ = probabilities.shape
    if state_count != action_count:
        return False
    if is_sparse(P):
        return getattr(P, "ndim", None) == 3
    return _depends_on_order(probabilities) or _depends_on_order(rewards)


def _rewards(given: Any, states: int, actions: int, order: str) -> Table:
    if getattr(given, "shape", None) == (states, actions) and hasattr(given, "toarray"):
        given = given.toarray()
    if is_sparse(given):
        sparse = read_sparse("R", given, order)
        if sparse.shape != (states, actions, states):
            raise InputError(f"a sparse R must have P's {states} states and {actions} actions")
        return sparse
    rewards, is_turned = np.asarray(given, float), order == "action-first"
    whole = (actions, states, states) if is_turned else (states, actions, states)
    if rewards.ndim == 0:
        rewards = np.broadcast_to(rewards, whole)
    if rewards.shape not in ((states,), (states, actions), whole):
        raise InputError(
            f"R must have the shape {(states,)}, {(states, actions)} or {whole}, not "
            f"{rewards.shape}"
            + "; for R[a, s], pass its transpose"
            * (rewards.shape == (actions, states))
        )
    return rewards.swapaxes(0, 1) if is_turned and rewards.ndim == 3 else rewards


def _depends_on_order(table: Table) -> bool:
    if isinstance(table, Sparse) or table.ndim < 3 or table.strides == (0, 0, 0):
        return False
    return not np.array_equal(table, table.swapaxes(0, 1), equal_nan=True)


def _sizes(shape: tuple[int, ...], order: str) -> tuple[int, int]:
    """How many states and actions there are."""
    hint = ""
    if len(shape) == 3 and all(shape):
        first, second, last = shape
        states, actions = (first, second) if order == "state-first" else (second, first)
        if states == last:
            return states, actions
        if second == last:
            hint = "; for P[a, s, s′], as pymdptoolbox has it, say order='action-first'"
        elif first == last:
            hint = "; for P[s, a, s′], say order='state-first'"
        elif first == second:
            hint = "; for P[s, s′, a], move the next state to the last axis"
    raise InputError(f"P must have the shape {_SHAPES[order]}, not {shape}{hint}")
