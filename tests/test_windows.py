"""What differs on Windows. Other systems imitate it, where they can."""

import errno
import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import rltui
from rltui.cli import app, output
from rltui.errors import InputError
from rltui.lesson import bundled as lessons
from rltui.session import command_line
from rltui.session.access import Access
from rltui.world import bundled
from rltui.world.text.overrides import parse_override
from tests.agents.test_custom import EXAMPLE

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def redirect(name, text):
    """Write a file as `>` does in Windows PowerShell."""
    Path(name).write_text(text, encoding="utf-16", newline="\r\n")


@pytest.fixture
def windows(monkeypatch):
    """Makes one module believe that it is on Windows."""

    def imitate(module, **streams):
        monkeypatch.setattr(module, "sys", SimpleNamespace(**vars(sys) | streams))
        module.sys.platform = "win32"

    return imitate


@pytest.fixture
def another_drive(monkeypatch):
    def relpath(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    return lambda: monkeypatch.setattr("rltui.files.os", _os_with(relpath))


def _os_with(relpath):
    path = SimpleNamespace(**vars(os.path) | {"relpath": relpath})
    return SimpleNamespace(**vars(os) | {"path": path})


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("map.txt", bundled.text("cliff"), "solve map.txt"),
        ("table.txt", bundled.text("racing-car"), "solve table.txt"),
        ("policy.txt", ">>>G\n^#^X\n^<<<\n", "solve four-by-three --policy policy.txt"),
        ("values.txt", "1 1 1 0\n1 # 1 0\n1 1 1 1\n", "train four-by-three --initial values.txt"),
        ("answer.txt", ">>>G\n^#^X\n^<<<\n", "check four-by-three answer.txt"),
        ("steps.txt", "state,action,reward,next\nA,go,1,B\n", "train --from steps.txt"),
        ("lesson.txt", lessons.text("tour"), "snapshot lesson.txt"),
        ("a.run", "format = 1\nworld = 'S . G'\n", "snapshot a.run"),
        ("mine.py", EXAMPLE, "check cliff mine.py"),
    ],
    ids=lambda value: value[:10],
)
def test_each_kind_of_file_may_be_utf_16(cli, name, text, line):
    Path(name).write_text(text, encoding="utf-8")
    expected = cli(*line.split())
    assert expected.status == 0, expected.err
    redirect(name, text)
    assert cli(*line.split()) == expected


def test_utf_16_that_is_cut_short(cli):
    Path("w.txt").write_bytes("S .\n. G".encode("utf-16")[:-1])
    assert cli("solve", "w.txt").err.startswith("w.txt:2: the file is not")


async def test_a_utf_16_world_is_saved_as_utf_8(open_app):
    redirect("w.txt", "S . .\n. . G\n")
    async with open_app("w.txt") as user:
        await user.press("m,right,#,ctrl+s,enter,y")
    assert Path("w.txt").read_bytes() == b"S # .\r\n. . G\r\n"


def test_a_saved_world_finds_its_policy_from_any_folder_or_drive(folder, another_drive):
    Path("old").mkdir()
    Path("old/policy.txt").write_text(">>G")
    Path("old/w.txt").write_text("[learn]\npolicy = 'policy.txt'\n---\nS.G")
    rltui.save(rltui.load("old/w.txt"), "near.txt")
    assert "old/policy.txt" in Path("near.txt").read_text()
    another_drive()
    rltui.save(rltui.load("old/w.txt"), "far.txt")
    assert (folder / "old/policy.txt").as_posix() in Path("far.txt").read_text("utf-8")


async def test_the_app_opens_files_on_another_drive(open_app, folder, another_drive):
    Path("w.txt").write_text("title = 'Far away'\n---\nS.G")
    Path("l.txt").write_text(lessons.text("tour"), encoding="utf-8")
    another_drive()
    assert Access().lesson(str(folder / "l.txt")).path == folder / "l.txt"
    async with open_app() as user:
        assert "Far away" in await user.press("w,[Open a file],enter,[w.txt],enter")


def test_the_app_needs_its_terminal_on_standard_output(windows, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(app, "_is_terminal", lambda stream: stream == "terminal")
    windows(app, stdin="terminal", stdout="terminal", stderr="file")
    app.require_terminal("the app")
    windows(app, stdin="terminal", stdout="file", stderr="terminal")
    with pytest.raises(InputError, match="and standard output"):
        app.require_terminal("the app")


@only_on_windows
def test_nul_is_not_a_terminal(command):
    with Path(os.devnull).open("w") as nowhere:
        assert "needs a terminal" in command(stdout=nowhere).err


def test_a_closed_pipe_is_an_invalid_argument(cli, windows, monkeypatch):
    def write(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    windows(output, __stdout__=SimpleNamespace(buffer=SimpleNamespace(write=write)))
    monkeypatch.setattr(output, "discard_results", lambda: None)
    assert cli("worlds") == (1, "", "")


def test_help_can_be_piped(cli, windows, monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        windows(output)
        assert cli("check", "--help").status == 0
    assert "ε" in pipe.buffer.getvalue().decode()


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\maps\é.txt", r"C:\maps\é.txt"),
        ("my world.txt", '"my world.txt"'),
        ("1/n^0.7", '"1/n^0.7"'),
        ("a&b;c,(d).txt", '"a&b;c,(d).txt"'),
        ('title="A, B"', "\"title='A, B'\""),
    ],
)
def test_quoting_for_powershell_and_cmd(word, typed):
    assert command_line.windows_command(["rltui", word]) == f"rltui {typed}"
    if "=" in word:
        assert parse_override(typed.strip('"')) == parse_override(word)


@pytest.mark.parametrize("word", ["$x.txt", "%PATH%.txt", 'title="it\'s"', "a`b"])
def test_what_the_two_shells_would_read_differently(word):
    with pytest.raises(InputError, match="no common way to quote"):
        command_line.windows_command([word])


async def test_the_command_shown_is_quoted_for_windows(open_app, windows):
    Path("my world.txt").write_text("S . G")
    windows(command_line)
    async with open_app("my world.txt") as user:
        await user.press("y")
        assert user.app.clipboard == 'rltui "my world.txt"'


@only_on_windows
def test_serve_is_refused(command):
    assert command("serve") == (
        2,
        "",
        "rltui: serve needs Linux or macOS; on Windows, run it under WSL\n",
    )
