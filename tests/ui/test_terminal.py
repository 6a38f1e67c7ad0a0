"""The installed command on a real pseudo-terminal."""

import re
import signal
import sys
from pathlib import Path

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rltui.session.recovery import Recovery
from rltui.ui.output_diff import OutputDiff
from tests.support.terminal import INTERACTIVE_SHELL, PATIENCE, RLTUI, Terminal

SIGHUP = getattr(signal, "SIGHUP", None)  # Windows has none, and skips what needs a terminal.


def test_keys_pressed_at_once_give_the_frame_that_snapshot_does(cli):
    expected = cli("snapshot", "--keys", "s,s,s,v,e,b").out
    with Terminal(RLTUI) as terminal:
        terminal.expect("step 0 ")
        terminal.send("sssveb")
        terminal.expect(r" *\n".join(map(re.escape, expected.splitlines())))
        terminal.send("q")
        assert terminal.status() == 0
        assert terminal.is_restored()


def test_every_key_shows_at_once():
    with Terminal(RLTUI) as terminal:
        terminal.expect("answer: 0.70")
        for key, sign in [
            ("v", "each action"),
            ("+", "20/s"),
            ("d", "Driving"),
            ("m", "Editing"),
        ]:
            terminal.send(key)
            terminal.expect(sign)


def test_keys_that_arrive_together_go_where_they_were_meant():
    with Terminal(RLTUI) as terminal:
        terminal.expect("step 0 ")
        terminal.send("wcliff\r\rg500\r\rs2g77\r1v")
        terminal.expect("step 501 (.|\n)*Cliff: each action")
        terminal.send("2")
        terminal.expect("sample 77 ")


def test_running_resizing_and_holding_a_key():
    with Terminal(RLTUI, "cliff") as terminal:
        terminal.expect("step 0 ")
        terminal.send("s" * 1000)
        terminal.expect("step 1,000 ")
        terminal.send(" ")
        terminal.expect("step 1,00[2-9] |step 1,[0-9][1-9]")
        terminal.resize(130, 40)
        terminal.expect("each step pays")


@pytest.mark.parametrize(
    ("leave", "status"),
    [("q", 0), ("\x03", 0), (signal.SIGTERM, 143), (SIGHUP, 129), (signal.SIGINT, 130)],
)
def test_leaving_at_full_speed_restores_the_terminal(leave, status):
    with Terminal(RLTUI) as terminal:
        terminal.expect("step 0 ")
        terminal.send("f")
        terminal.expect(r"step \d+,\d+,")
        (terminal.send if isinstance(leave, str) else terminal.process.send_signal)(leave)
        assert terminal.status() == status
        assert terminal.is_restored()


@pytest.mark.parametrize("controlling", [True, False])
def test_a_terminal_that_vanishes(controlling):
    with Terminal(RLTUI, controlling=controlling) as terminal:
        terminal.expect("step 0 ")
        terminal.vanish()
        assert terminal.process.wait(PATIENCE) != 0


@pytest.mark.parametrize(
    "fault",
    [
        "from rltui.session.runs import Runs; Runs.carry_out = lambda self, order: 1 / 0",
        "from rltui.ui import terminal_driver; terminal_driver.parse_token = lambda token: 1 / 0",
    ],
    ids=["worker thread", "input thread"],
)
def test_a_crash_exits_non_zero(fault):
    sabotage = f"{fault}; from rltui.cli import main; main()"
    with Terminal(sys.executable, "-c", sabotage) as terminal:
        terminal.expect("step 0 ")
        terminal.send("r")
        assert terminal.status() == 1
        assert terminal.is_restored()
        assert b"ZeroDivisionError" in terminal.output


@pytest.mark.parametrize(
    ("env", "has", "lacks"),
    [
        ({}, rb"38;2;", rb"38;5;"),
        ({"COLORTERM": ""}, rb"38;5;", rb"38;2;"),
        ({"COLORTERM": "", "TERM": "xterm"}, rb"[\[;]45[;m]", rb"38;[25];"),
        ({"NO_COLOR": "1"}, rb"[\[;]7[;m]", rb"\x1b\[([\d;]*;)?(3[0-8]|4[0-8]|9\d)(;[\d;]*)?m"),
    ],
)
def test_colours_suit_the_terminal(env, has, lacks):
    with Terminal(RLTUI, env=env) as terminal:
        terminal.expect("●(.|\n)*answer: 0.70")
        assert re.search(has, terminal.output)
        assert not re.search(lacks, terminal.output)


def test_mean_with_no_samples_opens_its_page():
    with Terminal(RLTUI, "mean", "--alpha", "0.25", "--source", "coin") as terminal:
        terminal.expect(r"\[coin\](.|\n)*α = 0.25")


STYLES = st.sampled_from(
    ["0", "1", "31", "1;32;44", "38;2;1;2;3;48;2;4;5;6", "38;2;1;2;4", "4;38;5;9"]
)
RUNS = st.tuples(STYLES, st.sampled_from(["a", "bc", "█▕█", "  "])).map(
    lambda run: "\x1b[{}m{}\x1b[0m".format(*run)
)
LINES = st.tuples(st.integers(1, 2), st.integers(1, 4), st.lists(RUNS, max_size=4).map("".join))


@given(
    st.lists(
        st.lists(LINES, min_size=1).map(
            lambda lines: "".join("\x1b[{};{}H{}".format(*line) for line in lines)
        )
    )
)
def test_trimmed_output_draws_the_same_screen(writes):
    screens, diff = [pyte.Screen(20, 2), pyte.Screen(20, 2)], OutputDiff()
    for data in writes:
        pyte.Stream(screens[0]).feed(data)
        pyte.Stream(screens[1]).feed(diff.trim(data))
        whole, trimmed = (
            [screen.buffer[y][x] for y in range(2) for x in range(20)] for screen in screens
        )
        assert whole == trimmed


def test_what_is_on_the_screen_is_not_sent_again():
    diff, data = OutputDiff(), "\x1b[2;1H\x1b[31mred\x1b[0m"
    assert "red" in diff.trim(data)
    assert diff.trim(data) == ""
    diff.forget()
    assert "red" in diff.trim(data)


def test_what_an_agent_prints_is_shown_and_kept(tmp_path):
    (tmp_path / "loud.py").write_text(
        "class Loud:\n"
        "    def __init__(self, states, actions, gamma, rng):\n"
        "        self.table, self.n = [[0] * actions] * states, 0\n"
        "    def update(self, *step):\n"
        "        self.n += 1\n"
        "        print('[b]update', self.n)\n"
    )
    with Terminal(RLTUI, "--agent", f"{tmp_path}/loud.py:Loud") as terminal:
        terminal.expect("step 0 ")
        terminal.send("ss")
        terminal.expect(r"Printed: \[b\]update 2")
        terminal.send("q")
        assert terminal.status() == 0
        assert terminal.output.endswith(b"[b]update 1\r\n[b]update 2\r\n")


def test_an_editors_change_shows_without_a_key(folder):
    Path("w.txt").write_text("S . G")
    with Terminal(RLTUI, "w.txt") as terminal:
        terminal.expect("step 0 ")
        Path("w.txt").write_text("title = 'Changed'\n---\nS . X")
        terminal.expect("Changed(.|\n)*Reloaded")


@pytest.mark.parametrize("ending", ["q", "crash", "closed", signal.SIGTERM, SIGHUP])
def test_resume_reopens_what_was_on_screen_however_the_app_ended(cli, ending):
    crash = "from rltui.ui.app import RltuiApp; RltuiApp.action_help = lambda self: 1 / 0; "
    expected = cli("snapshot", "cliff", "--steps", 300, "--keys", "t,s,s,t,v").out
    screen = r" *\n".join(map(re.escape, expected.splitlines()))
    start = f"{crash}from rltui.cli import main; main()"
    with Terminal(sys.executable, "-c", start, "cliff", "--steps", "300") as terminal:
        terminal.expect("step 300 ")
        terminal.send("tss")
        terminal.expect("step 2 ")
        terminal.send("t")
        terminal.expect("step 300 ")
        terminal.send("v")
        terminal.expect(screen)
        if ending == "closed":
            terminal.vanish()
        elif isinstance(ending, str):
            terminal.send({"q": "q", "crash": "?"}[ending])
        else:
            terminal.process.send_signal(ending)
        terminal.status()
    with Terminal(RLTUI, "--resume") as terminal:
        terminal.expect(screen)
        terminal.send("t")
        terminal.expect("step 2 ")


def test_edits_outlive_a_closed_terminal_and_other_starts(folder):
    Path("w.txt").write_text("S . .\n. . G\n")
    with Terminal(RLTUI, "w.txt") as terminal:
        terminal.expect("step 0 ")
        terminal.send("m\x1b[C#")
        terminal.expect("edited")
        terminal.vanish()
        terminal.status()
    with Terminal(RLTUI, "cliff") as terminal:
        terminal.expect("unsaved edits to w.txt were kept")
        terminal.send("q")
        assert terminal.status() == 0
    with Terminal(RLTUI, "w.txt", cwd=folder) as terminal:
        terminal.expect("unsaved edits to w.txt were kept")
        terminal.send("w\r")
        terminal.expect("edited")
        terminal.send("\x13\ry")
        terminal.expect("Wrote")
        terminal.send("q")
        assert terminal.status() == 0
    assert Path("w.txt").read_text() == "S # .\n. . G\n"
    assert not Recovery.of_user().drafts()


def test_a_killed_app_has_kept_its_edits(folder):
    with Terminal(RLTUI) as terminal:
        terminal.expect("step 0 ")
        terminal.send("m#")
        while not Recovery.of_user().drafts():
            terminal.read(0.1)
    recovery = Recovery.of_user()
    assert recovery.draft(recovery.drafts().popitem()[0], None).script.is_edited


def test_ctrl_z_suspends_the_whole_job_and_fg_redraws_the_screen(cli):
    screen = r" *\n".join(map(re.escape, cli("snapshot", "--steps", 1).out.splitlines()))
    with Terminal(*INTERACTIVE_SHELL) as terminal:
        terminal.send(f"set -b; sh -c '{RLTUI} --steps 1; echo status $?'\r")
        terminal.expect(screen)
        terminal.send("\x1a")
        terminal.expect("Stopped")
        assert terminal.is_restored()
        for _ in range(2):
            terminal.send("clear; echo $((40 + 2))\r")
            terminal.expect(r"\A42\s*\S+\s*\Z")
            terminal.send("bg\r")
            terminal.expect("Stopped")
        terminal.send("fg\r")
        terminal.expect(screen)
        terminal.send("s")
        terminal.expect("step 2 ")
        terminal.send("q")
        terminal.expect("status 0")
        assert terminal.is_restored()


def test_a_session_leader_survives_ctrl_z_signals_and_unusual_input():
    with Terminal(RLTUI, env={"TERM": "xterm-ghostty", "COLORTERM": ""}) as terminal:
        terminal.expect("step 0 ")
        assert b"38;2;" in terminal.output
        terminal.send("\x1a")
        terminal.expect("cannot suspend")
        terminal.send(b"\xfc\x1b[MC\x8eq\x1b[?2048;2$y\x1b[1:2;3u\xe9s\x1b[57413u")
        terminal.expect("step 1 (.|\n)*20/s")
        terminal.send("g\x1b[57400u\x1b[57409u\x1b[57404ue\x1b[57413u\x1b[57401u\x1b[57414u")
        terminal.expect("step 150 ")
        for signal_number in (signal.SIGTSTP, signal.SIGCONT):
            output_length = len(terminal.output)
            terminal.process.send_signal(signal_number)
            terminal.expect_output(rb"\?1049h(.|\n)*quit", output_length)
        terminal.send("\x1b[1089;5u")
        assert terminal.status() == 0
        assert terminal.is_restored()


def test_a_terminal_that_is_not_utf_8_gets_the_ascii_look():
    with Terminal(RLTUI, env={"PYTHONIOENCODING": "iso-8859-1"}) as terminal:
        terminal.expect("step 0 (.|\n)*q quit")
        assert terminal.output.isascii()
        assert b"\\u" not in terminal.output


def test_the_learned_policy_is_played_step_by_step():
    with Terminal(RLTUI, "dyna-maze", "--steps", "1e5") as terminal:
        terminal.expect("step 100,000 ")
        terminal.send("p")
        terminal.expect("So far: (.|\n)*")
        terminal.expect(r"It reached \(0,8\)")
