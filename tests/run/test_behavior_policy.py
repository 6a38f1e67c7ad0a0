"""Given steps are never reported as the values of a policy that did not take them."""

from pathlib import Path

import numpy as np
import pytest

import rltui
from rltui.run.behavior import find_policy_mismatch
from rltui.world.text.experience import read_experience
from rltui.world.text.step_lists import step_list_text
from tests.support.worlds import setup_of

ALWAYS_SLOW = {"cool": "slow", "warm": "slow"}
SLOW_STEP, FAST_STEP = ("cool", "slow", 1, "cool"), ("cool", "fast", 2, "cool")


def parse_steps(world, rows):
    return read_experience(step_list_text(rows, world), "steps", world)[1]


@pytest.mark.parametrize("agent", ["td", "td-lambda", "n-step", "mc"])
@pytest.mark.parametrize("world", ["racing-car", None])
def test_step_that_policy_cannot_take_is_refused(agent, world):
    steps = [SLOW_STEP, ("cool", "fast", 2, "warm"), ("warm", "slow", 1, "cool")]
    with pytest.raises(rltui.InputError, match=r"step 2 of experience takes fast in .*cool"):
        rltui.train(world, experience=steps, policy=ALWAYS_SLOW, agent=agent)


def test_recorded_trace_is_refused_unless_its_policy_is_given(cli):
    Path("slow.txt").write_text("state action\ncool slow\nwarm slow")
    record = "train", "racing-car", "--agent", "td", "--steps", 200, "--trace"
    cli(*record, "random.jsonl")
    cli(*record, "slow.jsonl", "--policy", "slow.txt")
    learn = "train", "racing-car", "--agent", "td", "--alpha", 0.5, "--format", "json"
    refused = cli(*learn, "--policy", "slow.txt", "--from", "random.jsonl")
    assert refused.status == 2
    assert "which the policy slow.txt never does" in refused.err
    accepted = cli(*learn, "--policy", "slow.txt", "--from", "slow.jsonl").json
    assert accepted["values"]["cool"] == pytest.approx(2)
    assert cli(*learn, "--from", "random.jsonl").json["error"]["rms"] > 0


@pytest.mark.parametrize("agent", ["q", "double-q", "expected-sarsa", "model"])
def test_off_policy_agent_accepts_any_steps(agent):
    steps = [FAST_STEP] * 50
    with pytest.warns(UserWarning, match="policy has no effect"):
        result = rltui.train("racing-car", experience=steps, policy=ALWAYS_SLOW, agent=agent)
    assert result.error.rms > 0


@pytest.mark.parametrize("agent", ["td", "sarsa"])
def test_default_policy_that_steps_contradict_is_not_reported(agent):
    result = rltui.train("racing-car", experience=[SLOW_STEP] * 50, agent=agent, alpha=0.5)
    assert result.steps == 50
    assert result.error is None
    assert "policy random" not in repr(result)


@pytest.mark.parametrize("policy", ["random", np.array([[0.1, 0.9], [1, 0], [1, 0]])])
def test_stochastic_policy_that_steps_contradict_is_refused(policy):
    with pytest.raises(rltui.InputError, match="slow in 50 of its 50 steps"):
        rltui.train("racing-car", experience=[SLOW_STEP] * 50, agent="td", policy=policy)


def test_steps_sampled_from_stochastic_policy_are_accepted():
    rng, world = np.random.default_rng(0), rltui.load("racing-car")
    for step_count in rng.integers(1, 300, 40):
        probability = rng.uniform(0.02, 0.98)
        policy = setup_of(
            world, policy=np.tile([probability, 1 - probability], (3, 1))
        ).options.policy
        rows = [SLOW_STEP if rng.random() < probability else FAST_STEP for _ in range(step_count)]
        assert find_policy_mismatch(world, parse_steps(world, rows), policy) is None


def test_optimal_policy_may_take_any_tied_action():
    for action, next_cell in [("S", (1, 3)), ("W", (0, 2))]:
        steps = [((0, 3), action, -1, next_cell)]
        assert rltui.train("corners", experience=steps, agent="td", policy="optimal").error
    with pytest.raises(rltui.InputError, match="the optimal policy never"):
        rltui.train("corners", experience=[((0, 3), "N", -1, (0, 3))], agent="td", policy="optimal")


@pytest.mark.parametrize(
    ("row", "status"), [("cool 1 cool", 0), ("cool 2 cool", 2), ("cool 1 warm", 2)]
)
def test_steps_without_actions_are_checked_by_outcome(cli, row, status):
    Path("slow.txt").write_text("state action\ncool slow\nwarm slow")
    Path("steps.txt").write_text(f"state reward next\n{row}\n")
    assert (
        cli("train", "racing-car", "--from", "steps.txt", "--policy", "slow.txt").status == status
    )


def test_policy_chosen_in_app_has_no_exact_answer(cli):
    Path("steps.txt").write_text("state action reward next\n" + "cool slow 1 cool\n" * 50)
    arguments = "racing-car", "--from", "steps.txt", "--agent", "td", "--size", "160x48"
    screen = cli("snapshot", *arguments, "--steps", 5).out
    assert "takes slow in 50 of its 50 steps" in screen
    assert "distance from exact" not in screen.lower()
