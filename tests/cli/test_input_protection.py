"""No command, export or save overwrites a file that was read as an input."""

import os
import sys
from pathlib import Path

import pytest

AGENT = """
import numpy as np
import imported_helper

class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table = np.zeros((states, actions))

    def choose(self, state):
        return 0

    def update(self, state, action, reward, next_state, ended):
        import lazy_helper
"""
INPUT_FILES = {
    "world.txt": "S . G\n",
    "later.txt": "[learn]\ninitial = 'values.txt'\n---\nS . G\n",
    "policy.txt": "> > G\n",
    "values.txt": "1 2 0\n",
    "steps.txt": "state,action,reward,next\nA,go,1,end\n",
    "moment.txt": "format = 1\nworld = 'S . G'\n",
    "lesson.txt": """
[[slide]]
world = "world.txt"
[[slide]]
world = "later.txt"
options = { policy = "policy.txt" }
[[slide]]
steps = "steps.txt"
""",
    "agent.py": AGENT,
    "imported_helper.py": "SCALE = 1\n",
    "lazy_helper.py": "SCALE = 2\n",
}


@pytest.fixture(autouse=True)
def _create_input_files(folder):
    for name, text in INPUT_FILES.items():
        Path(name).write_text(text)


def assert_refused(result):
    assert (result.status, result.out) == (2, "")
    assert "was read as an input" in result.err
    assert {name: Path(name).read_text() for name in INPUT_FILES} == INPUT_FILES


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"snapshot lesson.txt -o {name}.txt"
            for name in ("lesson", "world", "later", "policy", "values", "steps")
        ),
        "snapshot lesson.txt --save lesson.txt",
        "snapshot moment.txt --save moment.txt",
        "snapshot later.txt --initial 0 -o values.txt",
        "snapshot world.txt --keys w,[open],enter,[later.txt],enter -o later.txt",
        "snapshot lesson.txt --keys x,enter,[steps.txt],enter,y",
        "snapshot lesson.txt --keys ctrl+s,[later.txt],enter,y",
        "snapshot world.txt --policy policy.txt --keys ctrl+s,[policy.txt],enter,y",
        "snapshot moment.txt --keys x,[moment],enter,[moment.txt],enter,y",
        "train --from steps.txt --trace steps.txt",
        "train world.txt --agent agent.py:Agent --steps 1 --returns imported_helper.py",
        "train world.txt --agent agent.py:Agent --steps 1 --trace lazy_helper.py",
    ],
)
def test_input_is_not_overwritten(cli, command):
    assert_refused(cli(*command.split()))
    assert not list(Path().glob("*.bak"))


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege")
@pytest.mark.parametrize("create_link", [os.link, os.symlink])
@pytest.mark.parametrize("command", ["snapshot", "solve", "train", "compare"])
def test_input_is_not_overwritten_through_link(cli, create_link, command):
    create_link("world.txt", "link.svg")
    assert_refused(cli(command, "world.txt", "-o", "link.svg"))
    assert_refused(cli(command, "link.svg", "-o", Path("link.svg").absolute()))


def test_own_world_and_lesson_can_be_updated(cli):
    assert cli("snapshot", "world.txt", "--keys", "m,right,#,ctrl+s,enter,y").status == 0
    assert Path("world.txt").read_text() == "S # G\n"
    assert cli("snapshot", "lesson.txt", "--keys", "A,[Added],enter").status == 0
    assert Path("lesson.txt").read_text().count("[[slide]]") == 4


def test_input_of_an_earlier_command_can_be_overwritten(cli):
    assert cli("snapshot", "moment.txt").status == 0
    assert cli("snapshot", "world.txt", "--save", "moment.txt").status == 0
    assert Path("moment.txt").read_text() != INPUT_FILES["moment.txt"]


def test_data_file_opened_by_an_agent_is_not_overwritten(cli):
    Path("data.csv").write_text("1\n")
    Path("imported_helper.py").write_text("import numpy\nnumpy.loadtxt('data.csv')\n")
    Path("reader.py").write_text(AGENT.replace("import lazy_helper", "pass"))
    result = cli("train", "cliff", "--agent", "reader.py:Agent", "--returns", "data.csv")
    assert (result.status, Path("data.csv").read_text()) == (2, "1\n")
    assert "was read as an input" in result.err
