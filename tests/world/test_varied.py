import shlex
from itertools import pairwise

import numpy as np
import pytest

import rltui
from tests.test_manual import blocks


def boundaries(result):
    return [each.high for each in result.ranges[:-1]]


def test_russell_and_norvigs_ranges(cli):
    done = cli("solve", "four-by-three", "--vary", "step_reward=-2:0.5", "--format", "json")
    ranges = done.json["ranges"]
    assert len(ranges) == 9
    assert {-1.6497, -0.4526, -0.0221} < {round(each["to"], 4) for each in ranges}
    assert all(a["to"] == b["from"] for a, b in pairwise(ranges))
    for each in ranges:
        for reward in (each["from"] + 1e-6, each["to"] - 1e-6):
            there = cli(
                "solve", "four-by-three", "--set", f"step_reward={reward}", "--format", "json"
            )
            assert there.json["policy"] == each["policy"]
    assert [(each["from"], each["to"]) for each in done.json["unsolved"]] == [(0, 0.5)]
    assert "gained for ever" in done.err


@pytest.mark.parametrize(("low", "high"), [(0.4051, 0.4053), (0.002, 0.003), (0.99, 0.991)])
def test_a_narrow_range_between_two_with_the_same_policy(low, high):
    """Going on is worth -(γ - low)(γ - high)."""
    rows = f"a stop end 0\na go b {-low * high}\nb go c {low + high}\nc go end -1\n"
    result = rltui.vary(rltui.parse(f"state action next reward\n{rows}"), "gamma", 0, 1)
    assert boundaries(result) == pytest.approx([low, high], abs=1e-6)


@pytest.mark.parametrize("gamma", [0.5, 1])
def test_a_tie_at_a_boundary_or_an_end_is_no_range(gamma):
    world = rltui.parse("1 S G\n# # #\n. . G", gamma=gamma, step_reward=-0.1)
    assert boundaries(rltui.vary(world, "tiles.G.reward", 0, 2)) == [1]
    (only,) = rltui.vary(world, "tiles.G.reward", 1, 2).ranges
    assert only.best[0, 1].tolist() == [False, True, False, False]


def test_ties_from_rounding_at_a_small_gamma_are_no_range():
    (only,) = rltui.vary("cliff", "gamma", 0, 1).ranges
    assert np.array_equal(only.best, rltui.solve("cliff").best)


def test_ties_from_rounding_at_a_small_slip_are_no_range():
    result = rltui.vary(rltui.load("frozen-lake", gamma=1), "slip.side", 0, 1)
    assert boundaries(result) == pytest.approx([0.514058], abs=1e-6)


def test_a_change_to_actions_that_were_tied_with_idling():
    assert boundaries(rltui.vary(rltui.parse("S . G", gamma=1), "tiles.G.reward", -1, 2)) == [0]


def test_a_number_on_the_map_stays_an_end():
    result = rltui.vary(rltui.parse("0.5 S . 2"), "tiles.0.5.reward", 0, 5)
    assert boundaries(result) == pytest.approx([2 * 0.9, 2 / 0.9], abs=1e-6)


def test_a_table(cli):
    line = ["solve", "racing-car", "--vary", "rewards.overheated=0:50"]
    assert "  25  50  warm: slow to fast\n" in cli(*line).out
    assert "25.0,50.0,warm,fast\n" in cli(*line, "--format", "csv").out
    result = rltui.vary("racing-car", "gamma", 0.5, 1)
    assert [each[:2] for each in (*result.ranges, *result.unsolved)] == [(0.5, 1), (1, 1)]


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("gamma", "not KEY=LOW:HIGH"),
        ("gamma=1:0", "low end first"),
        ("gamma=0:2", "from 0 to 1"),
        ("gama=0:1", "did you mean 'gamma'"),
        ("slip.back=0:1", "sum to"),
        ("tiles.G.reward=0:1", "unknown tile"),
        ("learn.alpha=0:1", "cannot be varied"),
        ("step_reward=1:2", "no step_reward in this range has an exact answer"),
        ("gamma=0:1 --gamma 0.5", "also given one value"),
        ("gamma=0:1 --sweeps 3", "leave out"),
    ],
)
def test_refusals(cli, words, problem):
    status, out, err = cli("solve", "four-by-three", "--vary", *words.split())
    assert (status, out) == (2, "")
    assert err.startswith("--vary: ")
    assert problem in err


def test_the_manuals_commands(cli):
    for line in blocks("docs/commands.md", "sh")[0].splitlines():
        assert " to " in cli(*shlex.split(line)[1:]).out.partition("what changes")[2]
