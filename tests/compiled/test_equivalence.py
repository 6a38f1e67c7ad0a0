"""Every kernel gives the same bits in the interpreter as in machine code."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings

import rltui
from rltui.agents.registry import MODULES
from rltui.agents.schedule import read_schedule
from rltui.errors import InputError
from rltui.mdp import exact, reach
from rltui.mdp.model import uniform
from rltui.mdp.solver import direct, elimination, krylov, pruning, system, traps
from rltui.mean.run import MeanRun
from rltui.mean.sources import SOURCES
from rltui.run.history import History
from rltui.run.replay import Replay
from rltui.run.run import Run
from rltui.world.text.experience import read_experience
from tests.mdp import lakes, tables
from tests.support.execution import (
    COMPILED,
    INTERPRETED,
    assert_same_in_both_modes,
    compile_mode,
    format_exactly,
)
from tests.support.homework import FOUR_EPISODES
from tests.support.worlds import setup_of, world_texts

CHANGING_WORLD = "slip = { side = 0.2 }\nchange_at = [90]\n---\nS..\n.XG\n---\nG#S\n..X\n"
# Four actions with slip; uneven actions; random rewards.
CASES = [
    (CHANGING_WORLD, {"epsilon": 0.3, "max_steps": 9, "initial": 0.5}),
    ("recycling-robot", {"epsilon": "1/sqrt(n)", "alpha": "1/n^0.7", "max_steps": 20}),
    ("maximisation-bias", {"epsilon": 0.1, "seed": 2**31 + 5, "starts": "random"}),
]


def run_steps(setup, step_count):
    run = Run(setup, steps_kept=64, episodes_kept=8)
    run.advance(step_count)
    return run.state


def build_walk_away_from_the_goal():
    """Return a chain whose episodes last about 9²⁰ steps, which is too long for LU."""
    table = {
        state: {0: [(0.9, max(state - 1, 0), 0, False), (0.1, state + 1, 0, False)]}
        for state in range(20)
    }
    table[20] = {0: [(1, 20, 1, True)]}
    return rltui.from_table(table, 1)


def compute_exact_answers(mdp):
    solvers = [
        exact.solve,
        lambda mdp: exact.evaluate(mdp, uniform(mdp.offered())),
        lambda mdp: exact.solve_epsilon_greedy(mdp, 0.1),
    ]
    answers = [reach.reachable(mdp, mdp.starts, mdp.offered())]
    for solver in solvers:
        try:
            solution = solver(mdp)
            answers += [solution.values, solution.q, solution.best]
            if solver is exact.solve:
                answers.append(exact.optimal_policy(mdp, solution))
        except InputError as error:
            answers.append(str(error))
    return answers


@pytest.mark.parametrize("agent", MODULES)
def test_agent_state_is_identical(agent):
    for world, options in CASES:
        setup = setup_of(world, agent=agent, **options)
        assert_same_in_both_modes(lambda setup=setup: run_steps(setup, 250))


@pytest.mark.parametrize("agent", MODULES)
def test_switch_in_mid_run_and_rewind_across_it(agent):
    setup = setup_of(CHANGING_WORLD, agent=agent, epsilon=0.3)
    history = History(setup)._replace(step=60).changed(setup.with_values({"step_reward": -1}))

    def seek(replay, step, mode):
        with compile_mode(mode):
            replay.approach(step)
            replay.forward(step)
        return format_exactly(replay.run.state)

    reference, replay = Replay(history), Replay(history)
    expected = {step: seek(reference, step, COMPILED) for step in (30, 70, 100, 140)}
    assert seek(replay, 70, INTERPRETED) == expected[70]
    replay.checkpoints.add(replay.run, replay.position)
    assert seek(replay, 140, COMPILED) == expected[140]
    assert seek(replay, 100, INTERPRETED) == expected[100]
    assert seek(replay, 30, COMPILED) == expected[30]
    assert seek(replay, 140, INTERPRETED) == expected[140]


def test_diverged_values_are_identical():
    options = {"alpha": 1, "lambda": 1, "traces": "accumulating", "epsilon": 0.5}
    setup = setup_of("gamma = 1\n---\nS . . . G\n", agent="sarsa-lambda", **options)

    def run_until_overflow():
        run = Run(setup)
        run.state.values[:] = 1.7e308 * np.linspace(-1, 1, 20).reshape(4, 5).T
        run.advance(300)
        assert np.isnan(run.state.values).any()
        return run.state

    assert_same_in_both_modes(run_until_overflow)


def test_given_experience_with_a_schedule_by_episode_is_identical():
    world, experience = read_experience(FOUR_EPISODES, "steps.txt", None, {})
    setup = setup_of(world, agent="sarsa", alpha="0.1+0.9*0.9^episode").with_experience(experience)
    assert_same_in_both_modes(lambda: run_steps(setup.changed({"passes": 5}), 60))


def test_python_agent_receives_identical_arguments():
    calls = []

    class RecordingSarsa:
        def __init__(self, states, actions, gamma, rng):
            self.table = np.zeros((states, actions))

        def update(self, state, action, reward, next_state, ended, next_action, first, cut):
            calls.append((state, action, reward, next_state, ended, next_action, first, cut))
            self.table[state, action] += 0.5 * (reward - self.table[state, action])

    def train():
        calls.clear()
        result = rltui.train("recycling-robot", agent=RecordingSarsa, steps=100, max_steps=7)
        assert len(calls) == 100
        return result.q, calls  # NumPy's scalars and Python's have different text.

    assert_same_in_both_modes(train)


def test_reruns_of_many_seeds_are_identical():
    setup = setup_of("frozen-lake", epsilon=0.2)
    stops = np.array([[50, 2**62], [2**62, 20]])
    assert_same_in_both_modes(lambda: Run(setup, has_trail=False).survey_seeds(stops, range(3, 7)))


def test_mean_estimates_are_identical():
    alphas = ("1/n", "0.1", "1/n^2", "1/sqrt(n)", "max(0.01,0.9^episode)")

    def estimate_means():
        run = MeanRun(SOURCES["drifting"], [read_schedule("alpha", alpha) for alpha in alphas])
        run.go_to(300)
        return run.now

    assert_same_in_both_modes(estimate_means)


@settings(max_examples=40)
@given(world_texts())
def test_exact_answers_of_random_maps_are_identical(text):
    try:
        mdp = rltui.parse(text).model().mdp
    except InputError:
        return
    assert_same_in_both_modes(lambda: compute_exact_answers(mdp))


@pytest.mark.parametrize(
    ("build_mdp", "kernel"),
    [
        (lambda: tables.random_sparse(60).mdp(0.999), krylov.bicgstab),
        (lambda: tables.random_dense(40, 2).mdp(0.9), pruning.improve),
        (lambda: tables.random_sparse(100, outcomes=1).mdp(0.9), direct._along_paths),
        (lambda: tables.queue(100).mdp(0.999), direct._fill_band),
        (lambda: tables.random_band(100, 1, 1, 3).mdp(0.9), system._longest_rows),
        (lambda: rltui.parse(lakes.seeded(6, 1, gusty=True)).model().mdp, traps._cut_off),
        (build_walk_away_from_the_goal, elimination._eliminate),
    ],
)
def test_solver_path_is_identical(build_mdp, kernel, monkeypatch):
    function, interpreted_calls = kernel.function, []

    @functools.wraps(function)
    def record_call(*arguments):
        interpreted_calls.append(arguments)
        return function(*arguments)

    monkeypatch.setattr(kernel, "function", record_call)
    mdp = build_mdp()
    assert_same_in_both_modes(lambda: compute_exact_answers(mdp))
    assert interpreted_calls
    assert kernel.entry_points
