import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rltui
from rltui.world import bundled


@pytest.mark.parametrize("name", bundled.names())
def test_every_world_passes_gymnasiums_checks(name):
    check_env(rltui.make_env(name, render_mode="ansi"))


def test_playing_the_environment_earns_the_exact_value():
    env, best = rltui.make_env("four-by-three", starts="start"), rltui.solve("four-by-three").best
    total = 0
    env.reset(seed=0)
    for _ in range(5000):
        (state, _), ended = env.reset(), False
        while not ended:
            state, reward, ended, _, _ = env.step(best[divmod(state, 4)].argmax())
            total += reward
    assert total / 5000 == pytest.approx(0.7053, abs=0.015)


def test_a_copy_of_the_environment_goes_on_alike():
    env = rltui.make_env("dragons")
    env.reset(seed=1)
    copied = pickle.loads(pickle.dumps(env))
    assert [env.step(1) for _ in range(9)] == [copied.step(1) for _ in range(9)]


def test_the_environment_cuts_off_and_changes():
    env = rltui.make_env(rltui.parse("change_at = [2]\n---\nS#G\n---\nS.G"), max_steps=3)
    env.reset(seed=0)
    assert [env.step(1)[:4] for _ in range(3)] == [(0, 0, False, False)] * 2 + [(1, 0, False, True)]


def test_gymnasiums_taxi_is_solved_and_learned():
    env = gymnasium.make("Taxi-v4")
    taxi = rltui.from_gymnasium(env, gamma=1)
    exact, learned = rltui.solve(taxi), rltui.train(taxi, alpha=1, max_steps=200, steps=10**6)
    (state, _), total, ended = env.reset(seed=0), 0, False
    expected = exact.values[state]
    while not ended:
        state, reward, ended, _, _ = env.step(learned.best[state].argmax())
        total += reward
    assert (total, learned.error.max) == (expected, 0)


@pytest.mark.parametrize("shape", [(3,), (3, 2), (3, 2, 3)])
def test_plain_arrays_agree_with_linear_algebra(shape):
    rng = np.random.default_rng(0)
    chances, rewards = rng.dirichlet(np.ones(3), (3, 2)), rng.normal(size=shape)
    expected_reward = (chances * rewards.reshape(*shape, *[1] * (3 - len(shape)))).sum(axis=2)
    expected = np.linalg.solve(np.eye(3) - 0.9 * chances.mean(axis=1), expected_reward.mean(axis=1))
    np.testing.assert_allclose(
        rltui.solve(rltui.from_arrays(chances, rewards, 0.9), "random").values, expected
    )


@pytest.mark.parametrize(
    ("chances", "rewards", "message"),
    [
        ([[1]], [0], "P must have the shape"),
        ([[[1]], [[1, 0]]], [0], "arrays of numbers"),
        ([[[1]]], [0, 0], "R must have the shape"),
        ([[[0.9]]], [0], "state 0, action 0 .* sum to 0.9"),
        ([[[1.5, -0.5]], [[0, 1]]], [0, 0], "at least 0"),
        ([[[np.nan]]], [0], "state 0, action 0"),
        ([[[1]]], [np.inf], "finite"),
    ],
)
def test_bad_arrays(chances, rewards, message):
    with pytest.raises(rltui.InputError, match=message):
        rltui.from_arrays(chances, rewards, 0.9)


def test_a_misspelt_option():
    with pytest.raises(rltui.InputError, match="did you mean 'epsilon'"):
        rltui.train("cliff", epsilom=0.1)


def test_an_answer_beyond_computing_does_not_stop_learning():
    world = rltui.parse(
        "H\n" + ".\n" * 400, gamma=1, step_reward=-1, actions=["S"], slip={"back": 0.1}
    )
    learned = rltui.train(world, steps=1000)
    assert (learned.visits.sum(), np.isnan(learned.error.rms)) == (1000, True)
    (curve,) = rltui.compare(world, runs=2, episodes=2, max_steps=5)
    assert curve.mean_return.mean == -5


def test_thousands_of_actions():
    chances = np.zeros((2, 3000, 2))
    chances[:, :, 1] = 1
    mdp = rltui.from_arrays(chances, np.tile(np.arange(3000), (2, 1)), 0.9, terminal=[1])
    assert rltui.solve(mdp).values.tolist() == [2999, 0]


@pytest.mark.parametrize(
    "source",
    [
        "windy",
        rltui.parse("S.G", slip={"stay": 0.5}, tiles={".": {"reward": 3}}),
        rltui.from_arrays([[[0.5, 0.5]] * 3, [[1, 0]] * 3], [1, 2], 0.9),
    ],
    ids=["bundled", "parsed", "arrays"],
)
def test_an_environment_can_be_made_again_from_its_spec_as_json(source):
    env = rltui.make_env(source, max_steps=7)
    again = gymnasium.make(gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert env.reset(seed=1) == again.reset(seed=1)
    assert [env.step(2) for _ in range(7)] == [again.step(2) for _ in range(7)]


def test_the_environment_refuses_what_gymnasium_rules_out():
    env = rltui.make_env("cliff")
    env.reset()
    assert env.action_names == ("N", "E", "S", "W")
    assert env.step(np.int64(0))[0] == 24
    for action in (1.7, 4, -1, "1", None, np.array([1])):
        with pytest.raises(gymnasium.error.InvalidAction):
            env.step(action)
    with pytest.raises(rltui.InputError, match="choose from ansi"):
        rltui.make_env("cliff", render_mode="human")
