"""With its default α, the actor-critic learns alike at every scale of reward."""

from pathlib import Path

import numpy as np
import pytest

import rltui
from tests.support.execution import assert_same_in_both_modes


def build_maze(step_reward, goal_reward):
    header = f"gamma = 0.99\nstep_reward = {step_reward}\n[tiles]\nG = {{ reward = {goal_reward} }}"
    return f"{header}\n---\nS . # G\n. . . .\n"


@pytest.mark.parametrize(("step_reward", "goal_reward"), [(-1, -1), (0, 1), (-0.04, 1)])
def test_policy_is_independent_of_reward_scale(step_reward, goal_reward):
    expected, *results = (
        rltui.train(
            rltui.parse(build_maze(step_reward * scale, goal_reward * scale)),
            agent="actor-critic",
            steps=500,
        )
        for scale in (1, 0.001, 10, 1000)
    )
    for result in results:
        np.testing.assert_allclose(result.chances, expected.chances, atol=1e-9)


@pytest.mark.parametrize("world", ["cliff", "four-by-three", "frozen-lake", "racing-car", "windy"])
def test_unit_rewards_use_textbook_rule(world):
    assert "reward_scale" not in rltui.train(world, agent="actor-critic", steps=0).settings


@pytest.mark.parametrize(("alpha", "expected"), [(None, 0.1 * 0.75), (0.1, 0.1 * 10 * 0.75)])
def test_only_default_alpha_is_scaled(alpha, expected):
    world = rltui.parse(build_maze(-10, -10))
    result = rltui.train(world, agent="actor-critic", alpha=alpha, steps=1)
    probabilities = result.chances[0, 0]
    # The action taken falls by `expected`, and the three others rise by a third of that.
    assert np.log(probabilities.max() / probabilities.min()) == pytest.approx(expected * 4 / 3)


def test_scaled_update_is_identical_when_compiled():
    world = rltui.parse(build_maze(-7, 3))
    assert_same_in_both_modes(lambda: rltui.train(world, agent="actor-critic", steps=200).chances)


def test_shown_update_includes_reward_scale(cli):
    Path("maze.txt").write_text(build_maze(-10, -10))
    arguments = "maze.txt", "--agent", "actor-critic", "--steps", 1
    assert "0 + 0.1 × (-10)/10 × [1 - 0.25] = -0.075" in cli("train", *arguments, "--explain").out
    assert "H ← H + α δ/10 ∇ ln π" in cli("snapshot", *arguments, "--size", "160x48").out
