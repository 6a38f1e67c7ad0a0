"""Arrays, tables and environments are solved as what they are, or refused."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from scipy import sparse

import rltui

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CHAIN = np.eye(3)[[1, 2, 2]][:, None]
TAXI = "Taxi-v4"


def values(*arrays, **how):
    return rltui.solve(rltui.from_arrays(*arrays, 0.9, **how)).values


def ring(states, **how):
    return rltui.from_arrays(np.roll(np.eye(states), 1, 1)[:, None], np.zeros(states), 0.9, **how)


@pytest.mark.parametrize(
    "rewards", [[0, 0, 1], [[0], [0], [1]], [[[0, 0, 0]], [[0, 0, 0]], [[1, 1, 1]]]]
)
@pytest.mark.parametrize("chances", [CHAIN, CHAIN * [[[1]], [[1]], [[0]]]])
def test_a_terminal_states_reward_is_paid_or_refused(chances, rewards):
    with pytest.raises(rltui.InputError, match=r"state 2 is terminal.*paid='in-state'"):
        values(chances, rewards, terminal=[2])
    assert values(chances, rewards, terminal=[2], paid="in-state") == pytest.approx([0.81, 0.9, 1])


@pytest.mark.parametrize("paid", ["in-state", "on-entry"])
def test_paid_means_what_it_does_on_a_map(paid):
    world = rltui.parse("S . G", gamma=0.9, step_reward=-0.1, actions=["E"], paid=paid)
    mdp = rltui.from_arrays(CHAIN, [-0.1, -0.1, 1], 0.9, terminal=[2], paid=paid)
    expected = pytest.approx(rltui.solve(world).values[0])
    assert rltui.solve(mdp).values == expected
    assert rltui.train(mdp, alpha=1, steps=100).values == expected
    assert mdp.starts.tolist() == [0, 1]


def test_rewards_for_steps_need_no_choice():
    arriving = np.broadcast_to([0, 0, 1], CHAIN.shape)
    assert values(CHAIN, arriving, terminal=[2]) == pytest.approx([0.9, 1, 0])
    for cost in -1, -np.ones((3, 1)), -np.ones(CHAIN.shape), [-1, -1, 0]:
        assert values(CHAIN, cost, terminal=[2]) == pytest.approx([-1.9, -1, 0])
    with pytest.raises(rltui.InputError, match=r"needs R\[s\]"):
        values(CHAIN, arriving, terminal=[2], paid="on-entry")


@pytest.mark.parametrize(
    ("states", "given", "expected"),
    [
        (3, [2], [2]),
        (3, [2, 2], [2]),
        (3, [0, 1], [0, 1]),
        (3, [0, 0, 1], [2]),
        (3, [0, 0, 0], []),
        (3, [0.0, 1.0, 1.0], [1, 2]),
        (3, np.arange(3) == 1, [1]),
        (2, [False, True], [1]),
        (1, [False], []),
    ],
)
def test_terminal_states(states, given, expected):
    assert np.flatnonzero(ring(states, terminal=given).choices == 0).tolist() == expected


@pytest.mark.parametrize(
    ("states", "given", "expected"),
    [
        (3, [2, 0], [2, 0]),
        (3, [2, 0, 1], [2, 0, 1]),
        (4, [2, 2, 3], [2, 2, 3]),
        (3, iter([1.0]), [1]),
        (3, [0, 1, 0], [1]),
        (3, [True, False, True], [0, 2]),
        (3, [0.25, 0, 0.75], [0, 2, 2, 2]),
        (3, np.float32([0.4, 0.6, 0]), [0, 0, 1, 1, 1]),
        (3, [1 / 3] * 3, [0, 1, 2]),
        (3, {2: 2 / 3, 1: 1 / 3}, [1, 2, 2]),
        (2, [0.0, 1.0], [1]),
        (2, {0, 1}, [0, 1]),
        (2, range(2), [0, 1]),
        (1, [0], [0]),
        (1, [1.0], [0]),
    ],
)
def test_starts(states, given, expected):
    assert ring(states, starts=given).starts.tolist() == expected


@pytest.mark.parametrize(
    ("states", "how", "message"),
    [
        (2, {"terminal": [0, 1]}, "could be states' numbers"),
        (2, {"starts": [0, 1]}, "could be states' numbers"),
        (2, {"starts": np.arange(2)}, "could be states' numbers"),
        (2, {"starts": [1, 0]}, "could be states' numbers"),
        (3, {"starts": [2, 1, 1]}, "could be states' numbers"),
        (4, {"terminal": [0, 0, 1]}, "3 entries for 4 states"),
        (3, {"starts": [True]}, "1 entries for 3 states"),
        (3, {"terminal": [0, 0.5, 0.5]}, "only True and False"),
        (3, {"terminal": {2: 1.0}}, "belong in R"),
        (4, {"terminal": np.eye(2)}, "flat list"),
        (3, {"terminal": "goal"}, "unknown state"),
        (3, {"starts": [0.5, 0.2, 0.2]}, "sum to 0.9"),
        (3, {"starts": [0, 0, 0]}, "must be a start"),
        (3, {"starts": [1e-9, 0.5, 0.5]}, "too fine"),
        (3, {"starts": [0, 0, 1], "terminal": [2]}, "no start may be terminal"),
    ],
)
def test_doubtful_lists_of_states(states, how, message):
    with pytest.raises(rltui.InputError, match=message):
        ring(states, **how)


# The forest of pymdptoolbox's own example: wait, or cut.
FOREST = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
TIMBER = np.array([[0, 0], [0, 1], [4, 2]])


@pytest.mark.parametrize("rewards", [TIMBER, TIMBER.T[:, :, None] * np.ones(3)])
def test_action_first(rewards):
    assert values(FOREST, rewards, order="action-first") == pytest.approx([26.244, 29.484, 33.484])


@pytest.mark.parametrize(
    ("chances", "rewards", "order", "hint"),
    [
        (FOREST, TIMBER, None, "order='action-first'"),
        (FOREST.swapaxes(0, 1), TIMBER, "action-first", "order='state-first'"),
        (FOREST.transpose(1, 2, 0), TIMBER, None, "last axis"),
        (FOREST, TIMBER.T, "action-first", "transpose"),
        (FOREST, np.ma.masked_equal(TIMBER, 1), "action-first", "masked"),
    ],
)
def test_the_shape_gives_a_hint(chances, rewards, order, hint):
    with pytest.raises(rltui.InputError, match=hint):
        values(chances, rewards, order=order)


def test_equal_sizes_are_not_read_in_silence():
    stay_or_go = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]
    go_back_or_on = np.swapaxes([[[1, 0], [0, 1]], [[1, 0], [1, 0]]], 0, 1)
    assert values(stay_or_go, [0, 1]) == pytest.approx([9, 10])  # The same either way.
    with pytest.raises(rltui.InputError, match="order='action-first'"):
        values(go_back_or_on, [0, 1])
    assert values(go_back_or_on, [0, 1], order="state-first") == pytest.approx([0, 10])
    assert values(go_back_or_on, [0, 1], order="action-first") == pytest.approx(
        [0.9 / 0.19, 1 / 0.19]
    )


def test_a_table_with_its_columns_swapped():
    with pytest.raises(rltui.InputError, match="ended must be True or False"):
        rltui.from_table({0: {0: [(1.0, 0, False, -1)]}}, 0.9)


class Costly(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda env: wrappers.TransformReward(env, lambda r: 2 * r), "TransformReward"),
        (lambda env: wrappers.TimeLimit(wrappers.ClipReward(env, 0, 0.5), 9), "ClipReward"),
        (lambda env: wrappers.TransformAction(env, lambda a: 3 - a, None), "TransformAction"),
        (lambda env: wrappers.StickyAction(env, 0.5), "StickyAction"),
        (wrappers.FlattenObservation, "FlattenObservation"),
        (lambda _: Costly(), "Costly has a step or reset of its own"),
        (lambda _: gymnasium.make(TAXI, fickle_passenger=True), "fickle_passenger=False"),
        (lambda _: gymnasium.make("Blackjack-v1"), "no table"),
        (lambda _: "FrozenLake-v1", "no table"),
    ],
)
def test_what_the_table_would_not_show_is_refused(change, message):
    with pytest.raises(rltui.InputError, match=message):
        rltui.from_gymnasium(change(gymnasium.make("FrozenLake-v1")), 0.9)


def test_rain_is_in_the_table():
    env = wrappers.RecordEpisodeStatistics(gymnasium.make(TAXI, is_rainy=True))
    exact, surprises = rltui.solve(rltui.from_gymnasium(env, 1)), []
    for seed in range(500):
        (state, _), ended = env.reset(seed=seed), False
        expected = exact.values[state]
        while not ended:
            state, _, ended, _, info = env.step(exact.best[state].argmax())
        surprises.append(info["episode"]["r"] - expected)
    assert np.mean(surprises) == pytest.approx(0, abs=0.4)


def test_an_environments_starts_keep_their_chances():
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.initial_state_distrib[:2] = 0.75, 0.25
    assert rltui.from_gymnasium(env, 1).starts.tolist() == [0, 0, 0, 1]


def test_the_time_limit_cuts_episodes_off():
    env = gymnasium.make(TAXI)
    taxi = rltui.from_gymnasium(env, 1)
    assert rltui.train(taxi, episodes=1).steps == 200
    assert rltui.train(taxi, episodes=1, max_steps=300).steps == 300
    assert rltui.from_gymnasium(wrappers.TimeLimit(env, 500), 1).max_steps == 200
    assert rltui.from_gymnasium(wrappers.TimeLimit(FrozenLakeEnv(), 7), 1).max_steps == 7
    assert rltui.from_gymnasium(env.unwrapped, 1).max_steps is None


RACE_P = np.array([[[1, 0, 0], [0.5, 0.5, 0]], [[0.5, 0.5, 0], [0, 0, 1]], [[0, 0, 1], [0, 0, 1]]])
RACE_R = np.array([[1, 2], [1, -10], [0, 0]], float)
NAMED = {"states": ["cool", "warm", "overheated"], "actions": ["slow", "fast"]}


def test_names_and_the_summary():
    mdp = rltui.from_arrays(RACE_P, RACE_R, 0.5, terminal=["overheated"], starts="cool", **NAMED)
    exact = rltui.solve(mdp)
    assert dict(zip(exact.states, exact.values.round(9), strict=True)) == {
        "cool": 3.5,
        "warm": 2.5,
        "overheated": 0,
    }
    assert exact.actions == ("slow", "fast")
    assert str(mdp).splitlines()[1:] == [
        "  states (3): cool, warm, overheated",
        "  actions (2): slow, fast",
        "  starts (1): cool",
        "  ends (1): overheated",
    ]


def test_an_action_may_be_unavailable_in_any_of_three_ways():
    barred, mask, hollow = RACE_R.copy(), np.ones((3, 2), bool), RACE_P.copy()
    barred[0, 0], mask[0, 0], hollow[0, 0] = -np.inf, False, 0
    table = {
        "cool": {"fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
        "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1, "overheated", -10)]},
    }
    turned = {
        action: {state: table[state][action] for state in table if action in table[state]}
        for action in ("slow", "fast")
    }
    for mdp in (
        rltui.from_arrays(hollow, barred, 0.5, terminal=[2], **NAMED),
        rltui.from_arrays(RACE_P, barred[..., None] + 0 * RACE_P, 0.5, terminal=[2], **NAMED),
        rltui.from_arrays(hollow, RACE_R, 0.5, terminal=[2], available=mask, **NAMED),
        rltui.from_table(table, 0.5),
        rltui.from_table(turned, 0.5, order="action-first"),
    ):
        for found in (rltui.solve(mdp), rltui.train(mdp, steps=300_000)):
            q = {
                (state, action): found.q[found.states.index(state), found.actions.index(action)]
                for state in table
                for action in ("slow", "fast")
            }
            assert list(q.values()) == pytest.approx([-np.inf, 3.5, 2.5, -10], abs=0.03)
    with pytest.raises(rltui.InputError, match="sum to 0; if that action cannot be taken"):
        rltui.from_arrays(hollow, RACE_R, 0.5)
    with pytest.raises(rltui.InputError, match="state 'cool' has no action 'slow'"):
        rltui.solve(mdp, [0, 0, 0])


def test_sparse_matrices():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(5), (5, 3)) * (rng.random((5, 3, 5)) < 0.6) + np.eye(5)[:, None]
    chances, rewards = chances / chances.sum(axis=2, keepdims=True), rng.normal(size=(5, 3, 5))
    expected = rltui.solve(rltui.from_arrays(chances, rewards, 0.9)).q

    def by_action(array):
        return [sparse.csr_matrix(each) for each in array.swapaxes(0, 1)]

    mean = (chances * rewards).sum(axis=2)
    for p, r, order in [
        (by_action(chances), by_action(rewards), None),
        (by_action(chances), rewards.swapaxes(0, 1), "action-first"),
        (by_action(chances), sparse.coo_array(mean), None),
        (sparse.csr_array(chances.reshape(15, 5)), mean, None),
        (sparse.vstack(by_action(chances)), mean, "action-first"),
        ([sparse.lil_array(each) for each in chances], rewards, None),
    ]:
        np.testing.assert_allclose(
            rltui.solve(rltui.from_arrays(p, r, 0.9, order=order)).q, expected
        )
    with pytest.raises(rltui.InputError, match="a row for each state and action"):
        rltui.from_arrays(sparse.eye_array(7, 5), 0, 0.9)


def test_a_large_sparse_mdp_is_never_made_dense():
    onward = sparse.eye_array(200_000, k=1) + sparse.eye_array(200_000, k=-199_999)
    assert rltui.from_arrays([onward, onward.T], 1, 0.5).size == 400_000
