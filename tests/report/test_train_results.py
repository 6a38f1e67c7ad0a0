"""`train` distinguishes entries without data, and terminated from truncated episodes."""

import csv
from pathlib import Path

import numpy as np
import pytest

import rltui

STEPS = [("gate", "open", -1, "yard"), ("yard", "dig", -2, "end")]
OPTIONS = "--from", "steps.csv", "--alpha", 1, "--gamma", 1, "--passes", 5


@pytest.fixture
def steps_file(folder):
    rows = [("state", "action", "reward", "next"), *STEPS]
    Path("steps.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_json_and_csv_list_untried_actions(cli, steps_file):
    document = cli("train", *OPTIONS, "--format", "json").json
    assert document["policy"] == {"gate": ["open"], "yard": ["dig"]}
    assert document["untried"] == {"gate": ["dig"], "yard": ["open"]}
    assert document["values"] == {"gate": -1, "yard": -2}
    assert document["q"]["dig"]["gate"] == 0
    rows = csv.DictReader(cli("train", *OPTIONS, "--format", "csv").out.splitlines())
    assert [(row["policy"], row["untried"]) for row in rows] == [("open", "dig"), ("dig", "open")]


@pytest.mark.parametrize("output_format", ["table", "markdown", "latex"])
def test_tables_mark_untried_actions(cli, steps_file, output_format):
    output = cli("train", *OPTIONS, "--format", output_format).out
    assert output.count("untried") == 2
    assert "0.0000" not in output


def test_figure_marks_untried_actions(folder):
    rltui.train(experience=STEPS, alpha=1, gamma=1).plot("figure.svg")
    svg = Path("figure.svg").read_text("utf-8")
    assert "gate: open" in svg
    assert svg.count("untried") == 2


@pytest.mark.parametrize("keys", ["g,[10],enter", "3,s,s", "3,t,s", "3,t,t,s,s"])
def test_app_shows_best_tried_action(cli, steps_file, keys):
    screen = cli("snapshot", *OPTIONS, "--keys", keys, "--size", "100x30").out
    assert "−2.00 dig" in screen


def test_model_is_solved_on_tried_actions():
    assert rltui.train(experience=STEPS, agent="model", gamma=1).values.tolist() == [-3, -2]


def test_initial_table_counts_as_data():
    initial = {"gate": {"open": 0, "dig": 0}, "yard": {"open": 0, "dig": 0}}
    result = rltui.train(experience=STEPS, alpha=1, initial=initial)
    assert not result.untried.any()
    assert result.values.tolist() == [0, 0]


@pytest.mark.parametrize("agent", ["q", "sarsa", "double-q", "mc-control", "dyna-q", "model"])
def test_best_actions_on_map_are_tried(agent):
    rng, actions = np.random.default_rng(0), rltui.load("corners").actions
    tried = np.zeros((4, 4, 4), bool)
    tried[1:3] = rng.random((2, 4, 4)) < 0.3
    steps = [
        ((row, column), actions[action], -1, "end")
        for row, column, action in np.argwhere(tried).tolist()
    ]
    result = rltui.train("corners", experience=steps, agent=agent)
    np.testing.assert_array_equal(result.untried[1:3], ~tried[1:3])
    assert not (result.best & ~tried).any()
    np.testing.assert_array_equal(result.best.any(axis=-1), tried.any(axis=-1))


def test_sampled_run_marks_untried_actions_and_keeps_its_greedy_policy():
    result = rltui.train("cliff", steps=1)
    assert result.untried[3, 0].sum() == 3
    np.testing.assert_array_equal(result.best[3, 0], result.untried[3, 0])


@pytest.mark.parametrize("seed", range(3))
def test_episode_counts_match_trace(cli, seed):
    command = "train", "corners", "--steps", 300, "--max-steps", 6, "--seed", seed
    document = cli(*command, "--trace", "trace.jsonl", "--format", "json").json
    trace = Path("trace.jsonl").read_text()
    terminated, truncated = trace.count('"ended":true'), trace.count('"cut":true')
    assert min(terminated, truncated) > 0
    assert (document["terminated"], document["truncated"]) == (terminated, truncated)
    expected = f"{terminated + truncated} episodes ({terminated} terminated, {truncated} truncated)"
    assert expected in cli(*command).out
    assert expected in cli(*command, "--format", "csv").err


def test_comparison_counts_episodes_of_all_runs(cli):
    options = "corners", "--episodes", 20, "--max-steps", 6
    runs = [cli("train", *options, "--seed", seed, "--format", "json").json for seed in range(3)]
    truncated = sum(run["truncated"] for run in runs)
    [curve] = cli("compare", *options, "--runs", 3, "--format", "json").json["curves"]
    assert (curve["terminated"], curve["truncated"]) == (60 - truncated, truncated)
    assert f"{100 * truncated / 60:.3g}%" in cli("compare", *options, "--runs", 3).out


def test_unused_option_is_reported(cli):
    assert "planning has no effect" in cli("train", "corners", "--steps", 1, "--planning", 5).err
    assert cli("train", "cliff", "--steps", 1, "--policy", "optimal").status == 2
