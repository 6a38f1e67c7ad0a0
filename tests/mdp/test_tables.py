"""MDPs that are not maps, against policy iteration with dense linear solves."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import rltui
from rltui.mdp import exact
from rltui.mdp.solver import linear, maximise
from tests.mdp import reference, tables

KINDS = {
    "sparse": lambda: tables.random_sparse(400),
    "two outcomes": lambda: tables.random_sparse(400, 3, 2, seed=1),
    "many actions": lambda: tables.random_sparse(100, 50, 20, seed=2),
    "long rows": lambda: tables.random_sparse(200, 3, 90, seed=3),
    "uneven": lambda: tables.random_sparse(300, 9, seed=4).uneven(),
    "ends": lambda: tables.random_sparse(400, seed=5).with_ends(3),
    "dense": lambda: tables.random_dense(101, 7),
    "dense with ends": lambda: tables.random_dense(101, 7, seed=1).with_ends(2).uneven(),
    "car rental": lambda: tables.car_rental(10, 3),
    "forest": lambda: tables.forest(300),
    "no chance": lambda: tables.random_sparse(400, 3, 1, seed=6),
    "no chance, with ends": lambda: tables.random_sparse(400, 3, 1, seed=7).with_ends(2).uneven(),
    "queue": lambda: tables.queue(400),
    "band with ends": lambda: tables.random_band(400, 3, 6).with_ends(2),
}


def dense_chances(arrays):
    """With nothing to come after an end."""
    states, actions = arrays.rewards.shape
    chances = arrays.chances.toarray() if sparse.issparse(arrays.chances) else arrays.chances.copy()
    chances = chances.reshape(states, actions, states)
    chances[list(arrays.terminal)] = 0
    return chances


def policy_values(arrays, gamma, policy):
    moves = np.einsum("sa,san->sn", policy, dense_chances(arrays))
    rewards = (policy * np.where(policy > 0, arrays.rewards, 0)).sum(axis=1)
    rewards[list(arrays.terminal)] = 0
    return np.linalg.solve(np.eye(len(moves)) - gamma * moves, rewards)


def best_values_and_q(arrays, gamma):
    choices, policy = np.eye(arrays.rewards.shape[1]), arrays.rewards.argmax(axis=1)
    while True:
        values = policy_values(arrays, gamma, choices[policy])
        q = arrays.rewards + gamma * dense_chances(arrays) @ values
        gains = q.max(axis=1) > q[np.arange(len(q)), policy] + 1e-13 * np.abs(values).max()
        if not gains.any():
            return values, q
        policy = np.where(gains, q.argmax(axis=1), policy)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-6, rtol=5e-10)


@pytest.fixture
def no_sweeps(monkeypatch):
    """Sweeps and LU would hide a fault in the quick way, by finding the answer slowly."""
    monkeypatch.setattr(maximise, "sweep", None)
    monkeypatch.setattr(linear, "_factored", None)


@pytest.mark.usefixtures("no_sweeps")
@pytest.mark.parametrize("polished", [True, False])
@pytest.mark.parametrize("gamma", [0.9, 0.999])
@pytest.mark.parametrize("kind", KINDS)
def test_the_best_values_and_actions(kind, gamma, polished, monkeypatch):
    monkeypatch.setattr(maximise, "_is_worth_polishing", lambda _: polished)
    arrays = KINDS[kind]()
    mdp, (values, q) = arrays.mdp(gamma), best_values_and_q(arrays, gamma)
    solved, live = rltui.solve(mdp), mdp.choices > 0
    assert_close(solved.values, values)
    assert_close(solved.q[live], q[live])
    assert solved.best[live, q[live].argmax(axis=1)].all()
    policy = exact.optimal_policy(mdp, exact.solve(mdp))
    assert_close(exact.evaluate(mdp, policy).values, values)


@pytest.mark.usefixtures("no_sweeps")
@pytest.mark.parametrize("kind", KINDS)
def test_the_random_policys_values(kind):
    arrays = KINDS[kind]()
    offered = np.isfinite(arrays.rewards)
    expected = policy_values(arrays, 0.999, offered / offered.sum(axis=1, keepdims=True))
    assert_close(rltui.solve(arrays.mdp(0.999), "random").values, expected)


@pytest.mark.usefixtures("no_sweeps")
@pytest.mark.parametrize("kind", ["ends", "dense with ends"])
def test_no_discount(kind):
    arrays = KINDS[kind]()
    assert_close(rltui.solve(arrays.mdp(1)).values, best_values_and_q(arrays, 1)[0])


@pytest.mark.usefixtures("no_sweeps")
def test_a_discount_too_slight_for_a_residual_to_prove():
    """Where every step pays 1 on average, less the rise in some heights, V is known exactly."""
    arrays, gamma = tables.random_sparse(500), 1 - 2.0**-30
    heights = arrays.rewards[:, 0]
    rewards = 1 + heights[:, None] - gamma * dense_chances(arrays) @ heights
    rewards[:, 1:] -= 0.01
    assert_close(rltui.solve(arrays._replace(rewards=rewards).mdp(gamma)).values, 2**30 + heights)


@pytest.mark.parametrize("heads", [0.25, 0.4, 0.55])
def test_the_gamblers_values_and_ties(heads):
    arrays = tables.gambler(100, heads)
    solved, values = rltui.solve(arrays.mdp(1)), reference.best_values(arrays.mdp(1))
    q = (arrays.rewards + dense_chances(arrays) @ values)[1:-1]
    np.testing.assert_allclose(solved.values, values, rtol=1e-13)
    assert (solved.best[1:-1] == (q >= values[1:-1, None] * (1 - 1e-12))).all()


@pytest.mark.usefixtures("no_sweeps")
def test_states_that_never_meet_a_reward_are_worth_exactly_0():
    """The first 100 states lead only to each other, so all their actions tie."""
    rng = np.random.default_rng(0)
    after, rewards = rng.integers(0, 400, (400, 3, 4)), rng.random((400, 3))
    after[:100], rewards[:100] = after[:100] % 100, 0
    arrays = tables.from_lists(after, 0.25, rewards)
    solved = rltui.solve(arrays.mdp(0.99))
    assert not solved.values[:100].any()
    assert solved.best[:100].all()
    assert_close(solved.values, best_values_and_q(arrays, 0.99)[0])


def test_tiny_values_still_tell_the_best_action():
    """Go on, with even chances of staying, or go back to the start. Only the last state pays."""
    state, after, rewards = np.arange(200), np.zeros((200, 2, 2), int), np.zeros((200, 2))
    after[:, 1], rewards[-1] = np.stack([state, np.minimum(state + 1, 199)], axis=1), 1
    solved = rltui.solve(tables.from_lists(after, 0.5, rewards).mdp(0.1))
    assert solved.values[0] == pytest.approx(19.0**-199 / 0.9, rel=1e-9, abs=0)
    assert solved.best[:, 1].all()
    assert not solved.best[:, 0].any()


@pytest.mark.parametrize("kind", ["sparse", "uneven"])
def test_a_table_is_the_same_mdp_as_its_arrays(kind):
    arrays = KINDS[kind]()
    solved = rltui.solve(rltui.from_table(arrays.table(), 0.99))
    assert_close(solved.values, best_values_and_q(arrays, 0.99)[0])


def test_full_rows_may_list_their_states_in_any_order():
    arrays = tables.random_dense(50, 2)
    table = arrays._replace(chances=arrays.chances.reshape(100, 50)).table()
    table[7][1].reverse()
    solved = rltui.solve(rltui.from_table(table, 0.9))
    assert_close(solved.q, best_values_and_q(arrays, 0.9)[1])


def test_an_mdp_with_new_outcomes_is_solved_for_those():
    mdp = tables.random_sparse(50).mdp(0.5)
    ones = mdp.outcomes._replace(reward=np.ones(mdp.size))
    assert_close(exact.solve(replace(mdp, outcomes=ones)).values, 2)


def test_no_future_leaves_each_state_its_best_reward():
    arrays = tables.random_sparse(200)
    rewards = arrays.rewards * (arrays.rewards > 0.9)
    assert (
        rltui.solve(arrays._replace(rewards=rewards).mdp(0)).values == rewards.max(axis=1)
    ).all()


def test_a_band_with_one_long_move():
    arrays = tables.queue(400)
    chances = dense_chances(arrays)
    chances[-1] = np.eye(400)[0]
    arrays = arrays._replace(chances=chances)
    assert_close(rltui.solve(arrays.mdp(0.999)).values, best_values_and_q(arrays, 0.999)[0])


@pytest.mark.parametrize("keys", [[2, 0, 1], [-1, 5, 10**30], ["c", 1, 0], ["1", "0", "2"]])
def test_a_tables_next_states_are_found_among_its_keys(keys):
    after = np.random.default_rng(0).integers(3, size=(3, 20)).tolist()
    table = {
        key: [[(1, keys[each], 0)] for each in row] for key, row in zip(keys, after, strict=True)
    }
    mdp = rltui.from_table(table, 0.5)
    names = mdp.names.states
    for key, row in zip(keys, after, strict=True):
        found = [mdp.outcomes_of(names.index(str(key)), action).next[0] for action in range(20)]
        assert [names[each] for each in found] == [str(keys[each]) for each in row]


@pytest.mark.usefixtures("no_sweeps")
def test_cycles_of_every_length():
    rng = np.random.default_rng(0)
    names, after = rng.permutation(465), np.empty((465, 1, 1), int)
    for cycle in np.split(names, np.arange(1, 30).cumsum()):
        after[cycle, 0, 0] = np.roll(cycle, 1)
    arrays = tables.from_lists(after, 1.0, rng.normal(size=(465, 1)))
    assert_close(rltui.solve(arrays.mdp(0.999)).values, best_values_and_q(arrays, 0.999)[0])


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_actions_tie_by_the_size_of_their_own_terms(size):
    """Beside a far larger reward, a shortfall of one part in 10¹³ ties, and one in 10¹¹ is told."""
    rewards = size * np.array([[1, 1 - 1e-13, 1 - 1e-11], [100, 0, 0]])
    solved = rltui.solve(tables.from_lists(np.zeros((2, 3, 1), int), 1.0, rewards).mdp(0))
    assert solved.best.tolist() == [[True, True, False], [True, False, False]]


@pytest.mark.usefixtures("no_sweeps")
def test_a_policy_under_which_states_linger_for_very_different_times():
    rng, arrays = np.random.default_rng(0), tables.random_sparse(300, 2)
    leaves = 10.0 ** rng.uniform(-6, 0, (300, 1, 1))
    chances = leaves * dense_chances(arrays) + (1 - leaves) * np.eye(300)[:, None]
    arrays = arrays._replace(chances=chances)
    expected = policy_values(arrays, 0.99999, np.full((300, 2), 0.5))
    assert_close(rltui.solve(arrays.mdp(0.99999), "random").values, expected)
