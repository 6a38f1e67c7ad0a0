"""A state or an action that is given in arrays or in a table is the one that is solved."""

import enum
import json

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from scipy import sparse

import rltui

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

GAMMA = 0.5
CONTAINERS = [list, tuple, np.array, iter]


def build_ring(state_count, **options):
    transitions = np.roll(np.eye(state_count), 1, axis=1)[:, None]
    return rltui.from_arrays(transitions, np.zeros(state_count), GAMMA, **options)


def list_terminal_indices(mdp):
    return np.flatnonzero(mdp.choices == 0).tolist()


def compute_q(table, policy=None):
    """Return {state: {action: Q}} by plain value iteration, or by evaluation of `policy`."""
    values = {}
    for _ in range(50):
        q = {
            state: {
                action: sum(
                    probability * (reward + (0 if ended else GAMMA * values.get(next_state, 0)))
                    for probability, next_state, reward, ended in outcomes
                )
                for action, outcomes in actions.items()
            }
            for state, actions in table.items()
        }
        values = {
            state: row[policy[state]] if policy else max(row.values()) for state, row in q.items()
        }
    return q


def build_random_table(rng, state_keys, action_keys, terminal_key):
    def build_outcomes():
        next_keys = [*state_keys, terminal_key]
        chosen = [next_keys[index] for index in rng.choice(len(next_keys), 3)]
        return [
            (probability, key, rng.normal(), key == terminal_key)
            for probability, key in zip(rng.dirichlet(np.ones(3)), chosen, strict=True)
        ]

    return {
        state: {action: build_outcomes() for action in rng.permutation(action_keys).tolist()}
        for state in rng.permutation(state_keys).tolist()
    }


def transpose_table(table):
    actions = next(iter(table.values()))
    return {action: {state: table[state][action] for state in table} for action in actions}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("states", "given", "expected"),
    [
        ([-1, 0, 1], [0, 0, 1], [2]),
        ([-1, 0, 1], [1, 0, 0], [0]),
        ([-1, 0, 1], [-1, 1], [0, 2]),
        ([-1, 0, 1], [0], [1]),
        ([1, 2, 3], [2], [1]),
        ([1, 2, 3], [2.0], [1]),
        ([1, 2, 3], [0, 1, 0], [1]),
        ([1, 2], [0, 1], [1]),
        ([2, 1, 0], [0], [2]),
        ([0.0, 0.5, 1.0], [1], [2]),
        ([0.0, 0.5, 1.0], [0.5], [1]),
        (["a", "b", "c"], [2], [2]),
        (["a", "b", "c"], ["b"], [1]),
        ([0, 1, "end"], [1], [1]),
        ([(0, 0), (0, 1), (1, 0)], [(1, 0)], [2]),
        ({"b": 1, "c": 2, "a": 0}, ["a"], [0]),
        ({2: "c", 0: "a", 1: "b"}, ["c"], [2]),
    ],
)
def test_terminal_and_starts_select_the_same_states_in_any_container(
    container, states, given, expected
):
    mdp = build_ring(len(states), states=states, terminal=container(given))
    assert list_terminal_indices(mdp) == expected
    mdp = build_ring(len(states), states=states, starts=container(given))
    assert mdp.starts.tolist() == expected


def test_a_single_state_needs_no_list():
    cells = [(0, 0), (0, 1), (1, 0)]
    mdp = build_ring(3, states=cells, terminal=(0, 1), starts=(1, 0))
    assert (list_terminal_indices(mdp), mdp.starts.tolist()) == ([1], [2])
    mdp = build_ring(2, terminal=np.int64(0), starts=1)
    assert (list_terminal_indices(mdp), mdp.starts.tolist()) == ([0], [1])


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("states", "given", "message"),
    [
        ([1, 2, 3], [0], "a name here, not an index"),
        ([1, 2, "end"], [2], "could be a name, or the index of the state 'end'"),
        ([1, 0], [0, 1], "could be states' numbers"),
        ([1, 2, 3], [1, 1, 2], "could be states' numbers"),
        ([-1, 0, 1, 2], [0, 0, 1], "3 entries for 4 states"),
    ],
)
def test_ambiguous_state_lists_are_refused(container, states, given, message):
    for parameter in ("terminal", "starts"):
        with pytest.raises(rltui.InputError, match=message):
            build_ring(len(states), states=states, **{parameter: container(given)})


@pytest.mark.parametrize("seed", range(5))
def test_square_arrays_need_an_order(seed):
    rng = np.random.default_rng(seed)
    transitions, rewards = rng.dirichlet(np.ones(3), (3, 3)), rng.normal(size=(3, 3, 3))
    symmetric = (transitions + transitions.swapaxes(0, 1)) / 2
    for arrays in [(transitions, 1), (symmetric, rewards), (sparse.coo_array(transitions), 1)]:
        with pytest.raises(rltui.InputError, match=r"say order='state-first'"):
            rltui.from_arrays(*arrays, GAMMA)
    assert rltui.solve(rltui.from_arrays(symmetric, 1, GAMMA)).values == pytest.approx([2] * 3)


def test_square_arrays_with_one_reading_need_no_order():
    only_state_first = [[[1, 0], [0, 1]], [[0, 0], [0, 0]]]
    mdp = rltui.from_arrays(only_state_first, [[1, 3], [0, 0]], GAMMA, terminal=[1])
    assert rltui.solve(mdp).values.tolist() == [3, 0]
    with pytest.raises(rltui.InputError, match=r"sum to 0.*order='action-first'"):
        rltui.from_arrays(np.swapaxes(only_state_first, 0, 1), 1, GAMMA, terminal=[1])

    rewards = np.ones((2, 2, 2))
    rewards[0, 1, 1] = 7  # This transition has probability 0 in both orders.
    mdp = rltui.from_arrays(np.broadcast_to([1, 0], (2, 2, 2)), rewards, GAMMA)
    assert rltui.solve(mdp).values == pytest.approx([2, 2])


@pytest.mark.parametrize("form", ["state-first", "action-first", "json"])
@pytest.mark.parametrize("action_keys", [[0, 1], [1, 2], [-1, 1]])
@pytest.mark.parametrize(
    ("state_keys", "terminal_key"),
    [
        ([0, 1, 2], -1),
        ([0, 1, 2], 99),
        ([0, 1, 2], "end"),
        ([0, 1, 2], None),
        ([1, 2, 3], 0),
        ([1, 2, 3], -1),
        ([2, 10, 30], 5),
        ([-3, -1, 0, 2], 7),
    ],
)
def test_an_integer_key_is_its_index(state_keys, terminal_key, action_keys, form):
    rng = np.random.default_rng(sum(state_keys) + 10)
    table = build_random_table(rng, state_keys, action_keys, terminal_key)
    if form == "action-first":
        mdp = rltui.from_table(transpose_table(table), GAMMA, order=form, starts=state_keys[1:2])
    else:
        given = json.loads(json.dumps(table)) if form == "json" else table
        mdp = rltui.from_table(given, GAMMA, starts=state_keys[1:2])
    result = rltui.solve(mdp)
    assert result.states[mdp.starts.item()] == str(state_keys[1])

    policy = {state: action_keys[index % 2] for index, state in enumerate(state_keys)}
    policy_array = np.zeros(len(result.states), int)
    policy_array[state_keys] = list(policy.values())
    evaluated = [rltui.solve(mdp, each).values for each in (policy, policy_array)]
    policy_q = compute_q(table, policy)
    for state, row in compute_q(table).items():
        assert result.values[state] == pytest.approx(max(row.values()))
        assert {action: result.q[state, action] for action in row} == pytest.approx(row)
        for values in evaluated:
            assert values[state] == pytest.approx(policy_q[state][policy[state]])

    assert rltui.solve(mdp, result.best).values == pytest.approx(result.values)
    assert rltui.solve(mdp, result.best.argmax(axis=1)).values == pytest.approx(result.values)
    assert rltui.solve(mdp, sweeps=1, initial=result.values).values == pytest.approx(result.values)


def test_a_next_state_of_minus_one_comes_last():
    table = {0: {0: [(1, 1, 0, False)]}, 1: {0: [(1, -1, 5, True)]}}
    assert rltui.solve(rltui.from_table(table, GAMMA)).values.tolist() == [2.5, 5, 0]


def test_renamed_keys_are_not_padded():
    table = {1: {0: [(1, 2, 1)]}, 2: {0: [(1, 2, 2)]}}
    mdp = rltui.from_table(table, GAMMA, states=["a", "b"], starts=[1])
    assert (rltui.solve(mdp).values.tolist(), mdp.starts.tolist()) == ([3, 4], [0])


def test_int_enum_keys_keep_their_names():
    state = enum.IntEnum("State", ["FIRST", "LAST"])
    result = rltui.solve(rltui.from_table({state.FIRST: {0: [(1, state.LAST, 3, True)]}}, GAMMA))
    assert (result.states[state.FIRST], result.values[state.FIRST]) == ("FIRST", 3)


def test_very_large_keys_are_names_unless_one_is_a_valid_index():
    def build_table(keys):
        return {key: {0: [(1, key, 1)]} for key in keys}

    result = rltui.solve(rltui.from_table(build_table([10**12, 1, 10**9]), GAMMA))
    assert result.states == ("0", "1", str(10**9), str(10**12))
    with pytest.raises(rltui.InputError, match="too sparse"):
        rltui.from_table(build_table([10_010, 10_012, *range(10**9, 10**9 + 3)]), GAMMA)


@pytest.mark.parametrize("order", ["state-first", "action-first"])
@pytest.mark.parametrize(
    ("keys", "next_key", "message"),
    [
        *[
            (("cool", "warm"), typo, "but 'warm' is")
            for typo in ("Warm", "warm ", "wram", "warmm", "wrm", "worm")
        ],
        (((0, 0), (0, 1)), "(0, 1)", r"but '\(0, 1\)' is"),
        ((0, 1), "1", "str against int"),
        ((0, 1), 7, "'7', which the table does not list"),
    ],
)
def test_a_misspelt_next_state_is_refused(order, keys, next_key, message):
    table = {keys[0]: {"go": [(1, next_key, 1)]}, keys[1]: {"go": [(1, keys[0], 1)]}}
    with pytest.raises(rltui.InputError, match=message):
        rltui.from_table(
            transpose_table(table) if order == "action-first" else table, GAMMA, order=order
        )


@pytest.mark.parametrize(
    ("key", "terminal_key"),
    [("warm", "overheated"), ("s12", "s13"), ("room_a", "room_b"), ("HHTH", "HHTT"), ("A", "B")],
)
def test_an_unlisted_name_of_its_own_is_terminal(key, terminal_key):
    mdp = rltui.from_table({key: {"go": [(1, terminal_key, 1)]}}, GAMMA)
    assert rltui.solve(mdp).values.tolist() == [1, 0]


def test_ended_is_not_read_as_the_reward():
    with pytest.raises(rltui.InputError, match="could be the reward or ended"):
        rltui.from_table({0: {0: [(1, 1, False)]}, 1: {0: [(1, 1, True)]}}, GAMMA)


@pytest.mark.parametrize(
    "name", ["FrozenLake-v1", "CliffWalking-v1", "CliffWalkingSlippery-v1", "Taxi-v4"]
)
def test_toy_text_values_are_indexed_by_observation(name):
    env = gymnasium.make(name)
    q = compute_q(env.unwrapped.P)
    expected = [max(q[state].values()) for state in range(env.observation_space.n)]
    from_json = json.loads(json.dumps(env.unwrapped.P, default=np.generic.item))
    for mdp in (rltui.from_gymnasium(env, GAMMA), rltui.from_table(from_json, GAMMA)):
        assert rltui.solve(mdp).values == pytest.approx(expected, abs=1e-6)


def test_an_environment_whose_episodes_end_in_state_minus_one():
    env = FrozenLakeEnv()
    expected = rltui.solve(rltui.from_gymnasium(env, GAMMA)).values
    for actions in env.P.values():
        for outcomes in actions.values():
            outcomes[:] = [(p, -1 if ended else s, r, ended) for p, s, r, ended in outcomes]
    mdp = rltui.from_gymnasium(env, GAMMA)
    assert rltui.solve(mdp).values[:16] == pytest.approx(expected)
    assert mdp.starts.tolist() == [0]


def test_an_environment_whose_observations_start_at_one():
    class OneBasedEnv(gymnasium.Env):
        observation_space = gymnasium.spaces.Discrete(2, start=1)
        initial_state_distrib = (0, 1)
        P = {1: {0: [(1, 1, 5, True)]}, 2: {0: [(1, 1, 0, False)]}}

    mdp = rltui.from_gymnasium(OneBasedEnv(), GAMMA)
    assert (rltui.solve(mdp).values.tolist(), mdp.starts.tolist()) == ([0, 5, 2.5], [2])


def test_a_policy_array_with_numeric_action_names():
    stay = np.broadcast_to(np.eye(2)[:, None], (2, 3, 2))
    mdp = rltui.from_arrays(stay, [[1, 2, 3]] * 2, 0, actions=[1, 2, 3])
    assert rltui.solve(mdp, [3, 1]).values.tolist() == [3, 1]
    assert rltui.solve(mdp, [0, 1]).values.tolist() == [1, 2]
    assert rltui.solve(mdp, ["2", "1"]).values.tolist() == [2, 1]
    with pytest.raises(rltui.InputError, match="action names or action indices"):
        rltui.solve(mdp, [2, 1])


@pytest.mark.parametrize(
    "policy", [("slow", "slow", None), [0, 0, -1], [0, 0, np.nan], [[1, 0], [1, 0], [np.nan] * 2]]
)
def test_a_policy_may_hold_anything_for_a_terminal_state(policy):
    assert rltui.solve("racing-car", policy).values == pytest.approx([2, 2, 0])


@pytest.mark.parametrize("dtype", [float, bool])
def test_a_policy_with_no_action_for_a_state_is_refused(dtype):
    with pytest.raises(rltui.InputError, match=r"state 'warm'.*sum to 0"):
        rltui.solve("racing-car", np.array([[1, 0], [0, 0], [0, 0]], dtype))


def test_a_maps_arrays_may_be_indexed_by_observation():
    exact = rltui.solve("four-by-three")
    for result in (
        rltui.solve("four-by-three", exact.best.argmax(axis=2).ravel()),
        rltui.solve("four-by-three", exact.best.reshape(12, 4)),
        rltui.solve("four-by-three", sweeps=0, initial=exact.values.ravel()),
        rltui.solve("four-by-three", sweeps=0, initial=exact.q.reshape(12, 4)),
    ):
        np.testing.assert_allclose(result.values, exact.values)
