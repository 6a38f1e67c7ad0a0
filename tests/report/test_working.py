"""`train --explain` takes many steps at a time where it can, and must lose nothing by that."""

import re
from pathlib import Path

import pytest

from rltui.run.journal import FOREVER

MOVING_GOAL = (
    "change_at = [7, 50, 93]\n---\nS..\n..G\n---\nS.G\n...\n---\nS..\n.G.\n---\nSG.\n...\n"
)


@pytest.mark.parametrize("agent", ["q", "sarsa", "mc-control", "sarsa-lambda", "actor-critic"])
def test_the_working_is_that_of_one_step_at_a_time(cli, monkeypatch, agent):
    Path("w.txt").write_text(MOVING_GOAL)
    how = "train", "w.txt", "--agent", agent, "--steps", 300, "--max-steps", 11, "--explain"
    monkeypatch.setattr("rltui.run.training._RING", 16)
    in_strides = cli(*how).out
    monkeypatch.setattr("rltui.report.working._stride", lambda agent: (1, FOREVER))
    assert in_strides == cli(*how).out
    assert re.findall(r"(?m)^(\d+)\. ", in_strides) == [str(step) for step in range(1, 301)]
    actions = re.findall(r"(?m)^\d+\. \S+, (\w+), reward .* → (\S+)", in_strides)
    assert all((action == "exit") == (after == "end") for action, after in actions)


def test_sarsas_target_names_the_action_that_it_then_takes(cli):
    printed = cli("train", "cliff", "--agent", "sarsa", "--steps", 200, "--explain").out
    taken = re.findall(r"(?m)^\d+\. (\S+, \w+), reward", printed)
    assert re.findall(r"γ Q\((\S+, \w+)\) -", printed)[:-1] == taken[1:]
    assert len(taken) == 200
