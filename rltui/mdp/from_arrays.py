"""An MDP from arrays of chances and rewards, as homework gives them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from rltui import checks
from rltui.arrays import Flags
from rltui.errors import InputError, expecting
from rltui.mdp.assembly import ChancesError, assemble
from rltui.mdp.axes import Table, fits_both_orders, state_first
from rltui.mdp.lists import Lists
from rltui.mdp.model import MDP, any_action
from rltui.mdp.sparse import Sparse, as_sparse
from rltui.mdp.state_lists import StateLookup, States, parse_starts, parse_terminal, read_names


@expecting("P and R must be arrays of numbers, and terminal and starts lists of states")
def from_arrays(
    P: Any,  # noqa: N803
    R: Any,  # noqa: N803
    gamma: float,
    *,
    terminal: States | None = (),
    starts: States | None = None,
    paid: str | None = None,
    order: str | None = None,
    states: Iterable[object] | None = None,
    actions: Iterable[object] | None = None,
    available: Any = None,
) -> MDP:
    """An MDP from P[s, a, s′] and one of R[s], R[s, a] and R[s, a, s′], dense or sparse.

    An episode ends on arrival in a `terminal` state, which is worth 0. If one has a reward of its
    own, `paid` must say when that comes: "in-state", by one more step, or "on-entry". An episode
    starts in any of `starts`, or by default in any state that is not terminal.

    `states` and `actions` are names. An action cannot be taken where `available[s, a]` is false,
    or where its reward is -inf. A state with no action left is terminal.

    With `order="action-first"`, the arrays are P[a, s, s′] and R[s], R[s, a] or R[a, s, s′].
    `order` is required if the arrays describe a different MDP in each order.
    """
    probabilities, rewards = state_first(P, R, order)
    lookup = StateLookup(read_names("states", states, probabilities.shape[0]))
    build_mdp = partial(
        _build_mdp,
        gamma=gamma,
        states=lookup,
        action_names=read_names("actions", actions, probabilities.shape[1]),
        is_terminal=parse_terminal(terminal, lookup),
        starts=list(starts) if isinstance(starts, Iterator) else starts,  # It may be read twice.
        paid=None if paid is None else checks.one_of("paid", paid, ("in-state", "on-entry")),
        available=available,
    )
    if order is not None or not fits_both_orders(P, probabilities, rewards):
        return build_mdp(probabilities, rewards)
    return _require_one_reading(
        partial(build_mdp, probabilities, rewards),
        lambda: build_mdp(*state_first(P, R, "action-first")),
    )


def _require_one_reading(
    build_state_first: Callable[[], MDP], build_action_first: Callable[[], MDP]
) -> MDP:
    """Return the state-first MDP if the action-first one is the same, or is not stochastic."""
    order_hint = (
        "with as many actions as states, P's shape does not show its order; say "
        "order='state-first' for P[s, a, s′], or order='action-first' for P[a, s, s′]"
    )
    try:
        mdp = build_state_first()
    except InputError as error:
        raise InputError(f"{error.problem}. Also, {order_hint}") from None
    try:
        other = build_action_first()
    except ChancesError:
        return mdp
    except InputError:
        raise InputError(order_hint) from None
    assert mdp.names
    assert other.names
    if mdp.names.are_like(other.names) and all(map(np.array_equal, mdp.outcomes, other.outcomes)):
        return mdp
    raise InputError(order_hint)


def _build_mdp(
    probabilities: Table,
    rewards: Table,
    *,
    gamma: float,
    states: StateLookup,
    action_names: tuple[str, ...],
    is_terminal: Flags,
    starts: States | None,
    paid: str | None,
    available: Any,
) -> MDP:
    state_names = states.names
    if paid == "on-entry":
        if isinstance(rewards, Sparse) or rewards.ndim != 1:
            raise InputError(
                "paid='on-entry' needs R[s]; with more axes, R already says what each step pays"
            )
        rewards = np.broadcast_to(rewards, probabilities.shape)
    lists = _lists(_with_exits(as_sparse(probabilities), is_terminal), rewards)
    offered = _offered(available, rewards, lists, probabilities.shape[:2])
    is_terminal = is_terminal | ~any_action(offered)
    if paid is None and is_terminal.any():
        _check_no_reward_is_lost(lists, rewards, offered, is_terminal, state_names)
    if paid == "in-state":
        lists = lists._replace(ended=lists.for_outcomes(is_terminal[lists.state]))
    else:
        offered &= ~is_terminal[:, None]
    start_indices = parse_starts(starts, states, is_terminal)
    try:
        return assemble(
            lists.only(offered.ravel()), state_names, action_names, gamma, start_indices
        )
    except ChancesError as error:
        if not error.total:
            error.problem += (
                "; if that action cannot be taken there, say so with available= or a reward of -inf"
            )
        raise


def _with_exits(chances: Sparse, is_terminal: Flags) -> Sparse:
    """A terminal state may have no chances of its own. Such an action stays where it is."""
    rows, actions = chances.rows, chances.shape[1]
    pairs = np.flatnonzero(np.repeat(is_terminal, actions))
    bare = pairs[(rows[pairs] > 0).sum(axis=1) == 0] if len(pairs) else pairs
    return chances.with_certain(bare, bare // actions) if len(bare) else chances


def _lists(chances: Sparse, rewards: Table) -> Lists:
    """One for every state and action."""
    rows, (states, actions, _) = chances.rows, chances.shape
    state, action = np.indices((states, actions), np.int32).reshape(2, -1)
    counts, ended = np.diff(rows.indptr).astype(int), np.zeros(rows.nnz, bool)
    if pays_by_list := rewards.ndim < 3:
        reward = rewards[(state, action)[: rewards.ndim]]
    else:
        reward = rewards[state.repeat(counts), action.repeat(counts), rows.indices]
    return Lists(state, action, counts, rows.data, rows.indices, reward, ended, None, pays_by_list)


def _offered(available: Any, rewards: Table, lists: Lists, shape: tuple[int, ...]) -> Flags:
    offered = np.ones(shape, bool) if available is None else np.array(available)
    if offered.shape != shape or not (offered.dtype == bool or np.isin(offered, (0, 1)).all()):
        raise InputError(
            f"available must be True or False for each state and action, in the shape {shape}"
            + "; for available[a, s], pass its transpose" * (offered.shape == shape[::-1] != shape)
        )
    is_barred = (lists.reward == -np.inf) & (rewards.ndim > 1)
    if not lists.pays_by_list:
        is_barred = lists.reduced(np.logical_or, is_barred, bool)
        if not isinstance(rewards, Sparse):  # It may have no chances at all.
            bare = lists.counts == 0
            is_barred[bare] = rewards[lists.state[bare], lists.action[bare]].max(axis=1) == -np.inf
    return np.asarray(offered.astype(bool) & ~is_barred.reshape(shape))


def _check_no_reward_is_lost(
    lists: Lists, rewards: Table, offered: Flags, is_terminal: Flags, names: tuple[str, ...]
) -> None:
    if isinstance(rewards, np.ndarray) and rewards.ndim == 2 and (rewards == rewards[0]).all():
        return  # These are the actions' rewards, wherever they are taken.
    is_own = is_terminal[lists.state]
    own = lists.only(is_own & offered.ravel())
    reward = own.outcome_rewards()
    is_lost = np.nan_to_num(reward) != 0
    if rewards.ndim == 3 and is_lost.any():
        # Writing R[:, :, goal] = 1 fills in the goal's own row too, but arriving pays that reward.
        arrives = np.isin(lists.next, own.next[is_lost]) & (lists.chance > 0)
        arrives &= lists.for_outcomes(~is_own)
        after, pay = lists.next[arrives], lists.reward[arrives].clip(-1e300)
        paid = np.isin(own.next + 1j * np.nan_to_num(reward), after + 1j * pay)
        is_lost &= (own.chance > 0) & np.isin(own.next, after) & ~paid
    if is_lost.any():
        state = own.for_outcomes(own.state)[is_lost].min()
        on_entry = " or paid='on-entry' to pay each R[s] on arrival," * (rewards.ndim == 1)
        raise InputError(
            f"state {names[state]} is terminal, so its reward would never be "
            f"paid; say paid='in-state' to pay it by one more step,{on_entry} or make it 0"
        )
