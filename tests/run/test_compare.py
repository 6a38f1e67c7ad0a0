"""Comparisons, and three figures from Sutton & Barto (2nd ed.) by the commands in the manual."""

import functools
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rltui
from rltui.agents.registry import MODULES
from rltui.pace import Pace
from rltui.run.journal import FOREVER
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.surveys import Surveys
from rltui.run.task import Task
from rltui.run.training import Length
from tests.support.worlds import setup_of

MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


@pytest.fixture
def documented(cli):
    def run(figure):
        command = re.search(rf"# {figure}.*\nrltui (compare .*)", MANUAL)[1]
        return cli(*shlex.split(command), "--format", "json").json["curves"]

    return run


def test_the_cliff(documented):
    sarsa, q = documented("Figure 6.3")
    assert sarsa["x"] == list(range(1, 101))
    assert np.mean(sarsa["return"]) == pytest.approx(-71.3, abs=1)
    assert np.mean(q["return"]) == pytest.approx(-80.6, abs=1)


def test_the_random_walk(documented):
    curves = documented("Example 6.2")
    td, mc = (
        [c["error"] for c in curves if c["settings"]["agent"] == agent] for agent in ("td", "mc")
    )
    for episode in (24, 49, 99):
        assert min(each[episode] for each in td) < 0.9 * min(each[episode] for each in mc)


def test_the_dyna_maze(documented):
    none, five, fifty = (np.array(curve["steps"]) for curve in documented("Figure 8.2"))
    assert fifty[4] < 25 < five[2] < none[2]
    assert five[9] < 25 < none[9]
    assert 14 <= none[-1] < 25


@pytest.mark.parametrize("length", [{"steps": 150_000}, {"episodes": 30}])
def test_curves_are_the_mean_of_single_runs_on_any_number_of_threads(length):
    curves = [
        rltui.compare("moving-goal", runs=70, threads=n, seed=3, alpha="1/n", **length)[0]
        for n in (1, 5)
    ]
    np.testing.assert_array_equal(curves[0].error, curves[1].error)
    np.testing.assert_array_equal(curves[0].returns, curves[1].returns)
    errors = [
        rltui.train("moving-goal", seed=3 + run, alpha="1/n", **length).error.rms
        for run in range(70)
    ]
    assert curves[0].error.mean[-1] == pytest.approx(np.mean(errors))
    assert curves[0].error.se[-1] == pytest.approx(np.std(errors, ddof=1) / 70**0.5)


def test_a_curve_by_steps_does_not_favour_long_episodes():
    # A random walk from the middle of 5 states lasts 3 × 3 steps, and a point here spans 10.
    (curve,) = rltui.compare("random-walk", agent="td", runs=400, steps=2000)
    means, errors = curve.lengths.mean[20:], curve.lengths.se[20:]
    assert means.mean() == pytest.approx(9, rel=0.02)
    assert errors.mean() == pytest.approx(means.std(), rel=0.2)


def test_episode_curves_cross_a_change_of_map():
    world = rltui.parse("actions = ['E']\nchange_at = [7]\n---\nS.G\n---\nS.X")
    (curve,) = rltui.compare(world, runs=2, episodes=4)
    assert curve.returns.mean.tolist() == [1, 1, -1, -1]
    assert curve.lengths.mean.tolist() == [3, 3, 3, 3]


@pytest.mark.parametrize("agent", MODULES)
def test_a_rerun_is_a_new_run(agent):
    setup = setup_of("slip = { side = 0.2 }\n---\nS.S\n.XG", agent=agent, epsilon=0.3, max_steps=9)
    stops, seeds = (
        np.array([[1, FOREVER], [40, FOREVER], [FOREVER, 30]]),
        range(2**63 - 2, 2**63 + 2),
    )
    singly = [Run(setup, seed=seed).survey(stops).tolist() for seed in seeds]
    assert Run(setup).can_rerun
    assert Run(setup).survey_seeds(stops, seeds).tolist() == singly
    assert singly[0] != singly[1]


def test_many_short_runs_give_the_mean_of_single_runs():
    (curve,) = rltui.compare("random-walk", agent="td", runs=4201, steps=12, seed=9)
    setup, stop = Setup.of(rltui.load("random-walk")).with_values({"agent": "td"}), [[12, FOREVER]]
    tasks = functools.cache(Task)
    runs = (Run(setup, tasks=tasks, seed=9 + run) for run in range(4201))
    errors = [run.survey(np.array(stop))["error"][0] for run in runs]
    assert curve.error.mean[-1] == pytest.approx(np.mean(errors), rel=1e-12)
    assert curve.error.se[-1] == pytest.approx(np.std(errors, ddof=1) / 4201**0.5, rel=1e-9)


def test_no_run_begins_while_the_caller_has_control():
    surveys = Surveys(np.array([[5, FOREVER]]), Task, 1)
    with ThreadPoolExecutor(1) as pool, surveys.paused():
        job = pool.submit(surveys.take, setup_of("cliff"), range(3), Pace(1))
        rltui.train("cliff", steps=10**6)  # Far more work than the job.
        taken = surveys.taken
    assert (taken, job.result()["steps"].shape, surveys.taken) == (0, (3, 1), 3)


@pytest.mark.parametrize("unit", ["steps", "episodes"])
@pytest.mark.parametrize("seed", range(6))
def test_slicing_changes_no_reading_even_as_the_world_changes(unit, seed):
    text = "change_at = [3, 4, 9]\n---\nS.G\n---\nSG.\n---\nGS#\n---\nSG."
    setup = setup_of(text, seed=seed)
    stops = np.array([Length(0, unit).stop(amount) for amount in range(1, 12)])
    sliced = Surveys(stops, Task, 1).take(setup, range(1), Pace(0))
    assert sliced[0].tolist() == Run(setup).survey(stops).tolist()


def test_a_reading_that_is_far_off_can_be_abandoned():
    class Watched(Task):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            has_begun.set()

    has_begun, surveys = threading.Event(), Surveys(np.array([[10**15, FOREVER]]), Watched, 1)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(surveys.take, setup_of("cliff"), range(1), Pace(1))
        has_begun.wait()
        surveys.abandon()
    assert (job.exception(), surveys.taken) == (None, 0)
