"""`rltui check` as a teacher uses it, with agents in processes of their own."""

import csv
import json
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from rltui.check import watching
from tests.support.terminal import PATIENCE, RLTUI

DOCS = Path(__file__).parents[2] / "docs"
RIGHT = re.search(r"```python\n(.*?)```", (DOCS / "agents.md").read_text("utf-8"), re.S)[1]
NO_GAMMA = RIGHT.replace("self.gamma * ", "")
LINGERS = """
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import threading; threading.Event().wait()"])
"""


def saved(**files):
    for name, code in files.items():
        Path(f"{name}.py").write_text(code, encoding="utf-8")
    return [f"{name}.py" for name in files]


def assert_gone(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(pid))
        while process.status() != psutil.STATUS_ZOMBIE:  # The test's own time limit ends this.
            with suppress(psutil.TimeoutExpired):
                process.wait(0.01)


def test_whatever_one_does_costs_only_its_own_row(cli):
    names = saved(
        noisy=RIGHT + "        print(input('γ?'), __import__('sys').stdin.read())",
        random="import sys; sys.exit()",  # Its name must not hide the library from the others.
        quits="import os; os._exit(0)",
        broken="def f(:",
        shouts="raise KeyboardInterrupt('\\x1b[2J' + '!' * 10**7)",
        lingers=RIGHT + LINGERS + "with open('pid', 'w') as file: file.write(str(child.pid))",
        wrong=NO_GAMMA,
    )
    done = cli("check", "frozen-lake", *names, "absent.py:A", "wrong.py:B", "--format", "json")
    results = json.loads(done.out)["results"]
    assert (done.status, done.err) == (1, "")
    assert [each["submission"] for each in results] == [*names, "absent.py:A", "wrong.py:B"]
    assert [each["mistake"] for each in results] == [
        None, "crash", "crash", "crash", "crash", None, "discount", "crash", "crash",
    ]  # fmt: skip
    assert all(each["passed"] == (each["mistake"] is None) for each in results)
    assert "broken.py:1: SyntaxError" in results[3]["detail"]
    assert re.match(r"shouts.py:1: KeyboardInterrupt: \ufffd\[2J!+…", results[4]["detail"])
    assert_gone(Path("pid").read_text())


def test_one_that_hangs_is_stopped_and_told_where(cli):
    code = LINGERS + "with open('pid', 'w') as file: file.write(str(child.pid))\n"
    done = cli("check", "bridge", *saved(loops=code + "while True: print(1)"), "--timeout", 1)
    assert re.search(r"loops.py +FAIL +timeout .* after 1 s, at loops.py:5", done.out)
    assert_gone(Path("pid").read_text())


def test_killing_the_command_leaves_nothing_running(folder):
    saved(loops="import os\nopen(f'{os.getpid()}.pid', 'w').close()\nwhile True: pass")
    with subprocess.Popen([RLTUI, "check", "bridge", "loops.py", "--timeout", "1000"]) as process:
        while not (started := list(folder.glob("*.pid"))):
            with suppress(subprocess.TimeoutExpired):
                assert process.wait(0.01) is None
        process.kill()
        process.wait(PATIENCE)
    assert_gone(started[0].stem)


def test_patterns_classes_and_csv(cli):
    saved(a=RIGHT + "class Better(MyAgent): pass", b=RIGHT + RIGHT.replace("MyAgent", "Other"))
    Path("=1+1.txt").write_text("")
    assert cli("check", "racing-car", "*.py:MyAgent", "a.py").status == 0
    done = cli("check", "racing-car", "b.py", "=1+1.txt", "--format", "csv")
    two, formula = csv.DictReader(done.out.splitlines())
    assert (two["passed"], two["mistake"]) == ("false", "crash")
    assert "MyAgent and Other; name one" in two["detail"]
    assert (formula["submission"], formula["detail"][:2]) == ("'=1+1.txt", "'=")


def test_the_table_can_be_pasted(cli):
    saved(a_b=RIGHT)
    assert "| a\\_b.py | pass |" in cli("check", "bridge", "a_b.py", "--format", "markdown").out
    assert "a\\_b.py & pass &" in cli("check", "bridge", "a_b.py", "--format", "latex").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bridge", "Missing argument"),
        ("nowhere a.py", "nowhere"),
        ("bridge a.py --agent dyna-q", "cannot be marked as dyna-q"),
        ("bridge a.py --agent sarsaa", "did you mean 'sarsa'"),
        ("bridge a.py --timeout 0", "--timeout"),
        ("bridge a.py --watch --tolerance x", "--tolerance"),
    ],
)
def test_bad_usage(cli, line, message):
    done = cli("check", *line.split())
    assert (done.status, done.out, message in done.err) == (2, "", True)


def test_watch_checks_again_once_a_save_has_settled(cli, monkeypatch):
    def stop():
        raise KeyboardInterrupt

    def rest():
        pass

    events = iter([rest, lambda: saved(a="class"), lambda: saved(a=RIGHT), rest, rest, stop])
    monkeypatch.setattr(watching, "sleep", lambda seconds: next(events)())
    done = cli("check", "bridge", *saved(a=NO_GAMMA), "--watch", "--format", "json")
    results = [json.loads(line)["results"][0] for line in done.out.splitlines()]
    assert ([each["mistake"] for each in results], done.status) == (["discount", None], 130)


def test_an_agents_process_stays_light():
    code = "import sys, rltui.check.child; print({'numba', 'scipy', 'click'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_manual(cli):
    saved(
        ada=RIGHT,
        ben=NO_GAMMA,
        cy=RIGHT.replace("self.counts[state, action] += 1", "self.count += 1"),
    )
    page = (DOCS / "marking.md").read_text("utf-8")
    Path("policy.txt").write_text(re.search(r"```text\n(.*?)```", page, re.S)[1], encoding="utf-8")
    sessions = re.findall(r"```console\n\$ rltui (.*?)\n(.*?)```", page, re.S)
    assert len(sessions) == 2
    for line, shown in sessions:
        assert cli(*shlex.split(line)).out == shown
