"""The lecture's statistical claims, each on fixed seeds."""

import numpy as np
import pytest

import rltui
from rltui.agents.counts import estimated_mdp
from rltui.agents.registry import MODULES
from rltui.agents.schedule import read_schedule
from rltui.mean.run import MeanRun
from rltui.mean.sources import SOURCES, typed_samples
from rltui.run.run import Run
from rltui.world import editing
from tests.support.worlds import setup_of

SLIPPERY = rltui.load("four-by-three", gamma=0.9)
OWN_WAYS = {
    "dyna-q-plus": {"bonus": 0, "steps": 500_000},
    "sweeping": {"steps": 1_500_000, "planning": 1},
    "actor-critic": {"alpha": "1/n^0.6"},  # Its policy moves only as far as Σα lets it.
}


@pytest.mark.parametrize("agent", MODULES)  # It varies fastest, so workers compile different ones.
@pytest.mark.parametrize("max_steps", [None, 3])
def test_every_agent_reaches_its_own_answer(agent, max_steps):
    how = {"epsilon": 0.5, "alpha": "8/(7+n)", "steps": 3_000_000} | OWN_WAYS.get(agent, {})
    assert rltui.train(SLIPPERY, agent=agent, max_steps=max_steps, **how).error.max < 0.025


def test_sarsa_is_not_measured_against_q_star():
    result = rltui.train(SLIPPERY, agent="sarsa", epsilon=0.5, steps=3_000_000)
    assert result.error.rms < 0.01
    assert np.nanmax(np.abs(result.q - rltui.solve(SLIPPERY).q)) > 0.2


def test_sarsa_with_a_decaying_epsilon_approaches_q_star():
    world = rltui.parse("S.G")
    result = rltui.train(world, agent="sarsa", epsilon="1/n^0.5", alpha=0.1, steps=10**6)
    assert result.goal == "Q*"
    np.testing.assert_allclose(result.values, rltui.solve(world).values, atol=0.02)


@pytest.mark.parametrize(
    ("alpha", "low", "high"), [("30/(29+n)", 0, 0.006), ("1/n^2", 0.3, 2), (0.3, 0.1, 0.4)]
)
def test_convergence_needs_both_conditions(alpha, low, high):
    (curve,) = rltui.compare("four-by-three", agent="td", alpha=alpha, runs=4, steps=5_000_000)
    assert low < curve.error.mean[-1] < high


def test_the_bias_of_td_shrinks_with_alpha():
    exact = rltui.solve("random-walk", "random").values[0, 1:-1]

    def bias(alpha):
        run, tables = Run(setup_of("random-walk", alpha=alpha)), []
        for episode in range(2000, 402_000, 100):
            run.advance(last_episode=episode)
            tables.append(run.table()[1:-1, 0].copy())
        return np.abs(np.mean(tables, axis=0) - exact).max()

    large, middling, small = bias(0.5), bias(0.2), bias(0.02)
    assert large > 1.5 * middling > 5 * small


def test_the_estimated_chances_approach_the_true_ones():
    run, gaps = Run(setup_of("four-by-three", agent="model")), []
    for steps in (1000, 10**6):
        run.advance(steps)
        true, guess = run.task.mdp, estimated_mdp(run.state.memory.model, run.learner())
        gaps.append(
            max(
                abs(guess.chances(state, action, 9).get(after, 0) - chance)
                for state, action in np.argwhere(true.offered())
                for after, chance in true.chances(state, action, 9).items()
            )
        )
    assert gaps[1] < 0.015 < 0.1 < gaps[0]


def test_the_model_knows_only_what_it_has_tried():
    world = rltui.parse("gamma = 0.5\n---\ns a next r\nA x B 1\nA y end 9\nB x end 4\nB y end 8")
    steps = [("A", "x", 1, "B"), ("B", "x", 4, "end")]
    result = rltui.train(world, agent="model", experience=steps, initial=-1)
    assert result.q[:2].tolist() == [[1 + 0.5 * 4, -1], [4, -1]]


def test_the_model_is_right_where_q_learning_sticks():
    lake = rltui.load("frozen-lake", gamma=1)
    assert rltui.train(lake, agent="model", steps=2 * 10**6).values[0, 0] == pytest.approx(
        0.8235, abs=0.02
    )
    assert rltui.train(lake, agent="q", steps=2 * 10**6).values[0, 0] > 0.9


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.with_settings({("gamma",): 0.5}),
        lambda world: world.with_settings({("step_reward",): -2}),
        lambda world: editing.with_reward(world, 0, 7, 5.0),
    ],
)
def test_a_model_transfers_and_a_table_does_not(change):
    errors = {}
    for agent in ("model", "q"):
        run = Run(setup := setup_of("four-by-three", agent=agent))
        run.advance(10**6)
        run.switch(setup._replace(world=change(setup.world)))
        errors[agent] = np.nanmax(np.abs(run.table() - run.task.reference.table))
    assert errors["model"] < 0.06 < 0.5 < errors["q"]


def test_a_world_that_changes_by_itself_tells_the_model_nothing():
    assert rltui.train("moving-goal", agent="model", steps=100_000).values[0, 4] == 1


@pytest.mark.parametrize("world", ["moving-goal", "blocking-maze", "shortcut-maze"])
def test_a_constant_step_size_recovers_where_a_decaying_one_sticks(world):
    stuck, recovered = (
        rltui.train(world, alpha=alpha, steps=200_000).error.rms for alpha in ("1/n", 0.1)
    )
    assert recovered < 0.001 < 0.05 < stuck


def test_a_state_that_is_never_visited_is_never_learned():
    result = rltui.train("side-room")
    assert (result.visits[2, 2], result.values[2, 2]) == (0, 0)
    assert rltui.solve("side-room").values[2, 2] > 0.5
    assert result.error.max < 1e-9


def estimates(source, alphas, n, seed=0):
    run = MeanRun(source, [read_schedule("alpha", alpha) for alpha in alphas], seed)
    run.go_to(n)
    return run.now.estimators["mean"], run.now.sample_average


def test_the_incremental_mean_on_paper():
    means, average = estimates(typed_samples("2, 4, 9"), ["1/n", "0.5", "1/n^2"], 3)
    assert [*means, average] == pytest.approx([5, 5.75, 2.5 + 6.5 / 9, 5])


def test_what_each_step_size_does_to_a_mean():
    runs = [estimates(SOURCES["die"], ["1/n", "0.1", "1/n^2"], 5000, seed) for seed in range(100)]
    average, constant, frozen = np.array([means for means, _ in runs]).T
    np.testing.assert_allclose(average, [sample_average for _, sample_average in runs])
    assert average.std() < 0.04
    assert constant.mean() == pytest.approx(3.5, abs=0.12)
    assert constant.std() == pytest.approx((35 / 12 * 0.1 / 1.9) ** 0.5, rel=0.2)
    assert frozen.std() > 0.7


def test_only_a_constant_follows_a_drift():
    (average, constant), _ = estimates(SOURCES["drifting"], ["1/n", "0.1"], 5000)
    assert (average, constant) == pytest.approx((25, 50), abs=1)
