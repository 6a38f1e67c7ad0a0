"""Saved moments, and the keys that must not lose a lecture."""

import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from rltui.moment.file import moment_text, read_moment
from tests.agents.test_custom import EXAMPLE
from tests.support.terminal import PATIENCE, RLTUI

DOWN = ",down"
KEYS = [
    *["s", "s,s,s", "b", "e", "g,[700],enter", "g,[40],enter", "t", "v", "tab", "l"] * 2,
    *["h", "z", "i", "(", "<,<", "p,escape"],
    *["r", "U", "r,b", "a,[dyna],enter", "a,[model],enter", "up", "left,left", "escape"],
    *["o,[0.1],enter", f"o{DOWN * 2},[0.8],enter", f"o{DOWN * 6},[-0.5],enter"],
    *[f"o{DOWN * 7},[q],enter", f"o{DOWN * 9},[5],enter", "d,up,right,d", "m,right,#,m"],
    *["m,down,R,[-3],enter,m", "m,left,G,m", "c,[sarsa],enter", f"c{DOWN * 3},[0.5],enter"],
    *["w,[moving],enter", "w,[four-b],enter", "2,s,t,s,down,1", "3,s,s,1", "3,t,s,1"],
]


async def press_and_agree(user, keys):
    for key in keys.split(","):
        if key == "c" and len(user.frames) > 1:
            await user.press("c")
        if "y yes" in await user.press(key):
            await user.press("y")
    user.app.context.say(None)
    await user.wait()


@pytest.mark.parametrize("seed", range(8))
async def test_any_moment_reopens_as_the_same_frame_and_steps_alike(open_app, seed):
    chance, later = random.Random(seed), ["s", "b,b", "t", "U", "3", "2"]
    async with open_app() as user:
        for keys in chance.choices(KEYS, k=14):
            await press_and_agree(user, keys)
        await press_and_agree(user, "s")
        picture = user.picture
        await press_and_agree(user, "b,s")
        assert user.picture.svg == picture.svg
        await press_and_agree(user, chance.choice("1p23"))
        text, frames = moment_text(user.picture.moment), [user.picture.svg]
        for keys in later:
            await press_and_agree(user, keys)
            frames.append(user.picture.svg)
    async with open_app(read_moment(text, "a.run")) as user:
        assert user.picture.svg == frames[0], text
        for keys, frame in zip(later, frames[1:], strict=True):
            await press_and_agree(user, keys)
            assert user.picture.svg == frame, (keys, text)


def test_a_change_looks_the_same_after_a_step_back_and_forward(cli):
    changed = "snapshot", "--steps", 1000, "--keys"
    assert cli(*changed, "o,[0.1],enter").out == cli(*changed, "o,[0.1],enter,b,s").out


def test_a_moment_needs_no_other_file_and_names_no_folder(cli, folder):
    Path("private").mkdir()
    Path("private/p.txt").write_text("v<\n>.")
    Path("private/w.txt").write_text(
        "about = \"'''\"\n[learn]\npolicy = 'p.txt'\nagent = 'td'\n---\nS.\n.G"
    )
    world, keys = folder / "private/w.txt", "s,s,m,up,R,[2],enter,m,s"
    shown = cli("snapshot", world, "--gamma", 0.5, "--keys", keys, "--save", "a.run").out
    Path("private").rename("gone")
    text = Path("a.run").read_text("utf-8")
    assert "private" not in text
    Path("handed in.txt").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert cli("snapshot", "a.run").out == cli("snapshot", "handed in.txt").out == shown


def test_a_comparison_and_a_scrolled_grid_are_part_of_the_moment(cli):
    for keys in ["4" + DOWN * 5 + ",[3],enter,v", "shift+right," * 6 + "shift+down," * 3 + "left"]:
        shown = cli("snapshot", "big-maze", "--keys", keys, "--save", "a.run").out
        assert cli("snapshot", "a.run").out == shown


def test_options_beside_a_moment_apply_at_its_step(cli):
    cli("snapshot", "--steps", 50, "--save", "a.run")
    typed = cli("snapshot", "--steps", 50, "--keys", "o,[0.1],down,down,[0.5],enter,g,[90],enter")
    assert cli("snapshot", "a.run", "--alpha", 0.1, "--gamma", 0.5, "--steps", 90).out == typed.out


async def test_the_app_exports_and_opens_moments(open_app):
    async with open_app("cliff") as user:
        shown = await user.press("s,s,v,3,s")
        assert "Wrote cliff.run" in await user.press("x,[moment],enter,enter")
    async with open_app() as user:
        assert await user.press("3,w,[open],enter,[cliff.run],enter") == shown
        assert "step 2 " in await user.press("1")


async def test_an_opened_moment_keeps_its_run_until_its_file_is_opened_again(open_app):
    Path("a.run").write_text(FORMAT_1)
    async with open_app() as user:
        saved = await user.press("w,[open],enter,[a.run],enter")
        later = await user.press("escape,g,[500],enter")
        assert await user.press("w,enter") == later
        assert await user.press("w,[cliff],enter,w,[w.txt],enter") == later
        assert await user.press("w,[open],enter,[a.run],enter") == saved


def test_a_moment_runs_only_code_that_the_command_line_names(cli):
    Path("mine.py").write_text(EXAMPLE + "open('ran', 'w').close()", encoding="utf-8")
    shown = cli("snapshot", "--agent", "mine.py:MyAgent", "--steps", 9, "--save", "a.run").out
    Path("ran").unlink()
    refused = cli("snapshot", "a.run")
    assert (refused.status, Path("ran").exists()) == (2, False)
    assert "add --agent mine.py:MyAgent" in refused.err
    Path("mine.py").rename("theirs.py")
    assert cli("snapshot", "a.run", "--agent", "theirs.py:MyAgent").out == shown


# As format 1 was first written. It must open in every later release.
FORMAT_1 = """\
format = 1
name = "w.txt"
overrides = ["gamma=0.5"]
options = { agent = "td", alpha = "1/n", policy = { name = "p.txt", actions = "E E ." } }
view = { cursor = [0, 1] }
log = [
  { do = "go", step = 3 },
  { do = "set", values = { step_reward = -1 } },
  { do = "reward", cell = [0, 2], reward = 8.0 },
  { do = "drive", actions = ["E", "E", "E"] },
]
world = '''
S . G
'''
"""


async def test_format_1_opens(open_app):
    async with open_app(read_moment(FORMAT_1, "a.run")) as user:
        assert user.frame.board.values.tolist() == [[-0.5, -0.25, 4.5]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", r"a.run:1:1: .*format 2.*upgrade rltui"),
        ("format = 1", "", r"a.run: a saved moment begins with format = 1"),
        ("G\n'''\n", "", r"a.run:13: .*stops short"),
        ('name = "w.txt"', "name = w.txt", r"a.run:2:8: this is not TOML"),
        ("step = 3", "step = -3", r"a.run:7:3: expected 'int' >= 0"),
        ('"set"', '"exec"', r"a.run:8:3: invalid value 'exec'.*choose from 'go', "),
        ("step = 3", "step = 3e3", r"a.run:7:3: .*write a whole number"),
        ("step_reward = -1", "slip.side = 0.2", r'a.run:8:3: .*"slip.side" = 0.2'),
        ("view = {", "view = { page = 3,", r"a.run:5:1: .*choose from 'compare', 'learn'"),
        ("step_reward", "step_rewrd", r"a.run:8:3: unknown option 'step_rewrd'"),
        ("step_reward = -1", 'policy = "/etc/passwd"', r"a.run:8:3: unknown policy"),
        ("step_reward = -1", 'agent = "q"', r"a.run:8:3: the agent is chosen with"),
        ("[0, 2]", "[0, 9]", r"a.run:9:3: cell \(0, 9\) is off the map"),
        ("8.0", "nan", r"a.run:9:3: reward must be a finite number"),
        ('"E", "E", "E"', '"far"', r"a.run:10:3: unknown action 'far'"),
        ("E E .", "E E", r"a.run:4:1: the policy needs a table, or a word for each of 3 cells"),
        ("cursor", "curser", r"a.run:5:1: unknown field 'curser'.*did you mean 'cursor'"),
        ("S . G", "S ? G", r"a.run:13:3: unknown tile"),
        ("gamma=0.5", "gamma=7", r"a.run:\d+:1: gamma must be from 0 to 1"),
        ("view = {", 'mean = { source = "dice" }\nview = {', r"a.run:5:1: .*did you mean 'die'"),
    ],
)
def test_a_broken_moment_gets_place_and_cure(cli, old, new, message):
    assert old in FORMAT_1
    Path("a.run").write_text(FORMAT_1.replace(old, new), encoding="utf-8")
    done = cli("snapshot", "a.run")
    assert done.status == 2
    assert re.match(message, done.err), done.err


@pytest.mark.parametrize(("keys", "is_unsaved"), [("s,(", False), ("m,left,G", True)])
async def test_the_edits_in_a_moments_file_are_not_unsaved(open_app, keys, is_unsaved):
    async with open_app(read_moment(FORMAT_1, "a.run")) as user:
        await user.press(keys)
        assert user.app.session.script.is_edited
        assert any(user.app.session.unsaved(user.app.context.view).values()) == is_unsaved


def test_a_moment_is_not_taken_for_a_world_nor_a_world_for_a_moment(cli):
    Path("a.run").write_text(FORMAT_1)
    Path("b.run").write_text("S . G")
    assert "this is a saved moment" in cli("solve", "a.run").err
    assert "0.8100" in cli("solve", "b.run").out
    assert "was read as an input" in cli("snapshot", "a.run", "--save", "a.run").err


async def test_a_moment_cannot_name_a_file_to_watch_or_save_to(open_app):
    Path("secret.txt").write_text("title = 'Secret'\n---\nS . G")
    async with open_app(read_moment('path = "secret.txt"\n' + FORMAT_1, "a.run")) as user:
        assert "Secret" not in await user.notice_files()
        assert "my-w.txt" in await user.press("ctrl+s")


@pytest.mark.parametrize("undo", ["b", "U", "r,U", "s,s,U", "s,r,U,U"])
async def test_a_reset_can_be_undone(open_app, undo):
    async with open_app() as user:
        lecture = await user.press("g,[500],enter,o,[0.1],enter,d,up,up,d,s")
        assert "brings back step 503" in await user.press("r")
        assert await user.press(undo) == lecture


@pytest.mark.parametrize("page", "23")
async def test_a_reset_can_be_undone_on_the_other_pages(open_app, page):
    async with open_app() as user:
        before = await user.press(f"{page},s,s,s")
        assert await user.press("r") != before
        assert await user.press("U") == before


async def test_another_world_and_back_keeps_the_run(open_app):
    async with open_app() as user:
        lecture = await user.press("g,[500],enter,m,#,escape,c,enter")
        assert "step 1 " in await user.press("w,[cliff],enter,s")
        assert await user.press("w,[four-b],enter") == lecture
        assert "(edited)" not in await user.press("w,enter")
        assert await user.press("U") == lecture


@pytest.mark.parametrize(
    ("world", "keys"),
    [
        ("cliff", "t,o,[1/n^0.7],down,down,[0.5],down,[0.1],enter,g,[1234],enter"),
        ("my world.txt", "m,right,#,escape,o,down,down,[0.5],enter,ctrl+s,[b.txt],enter,s,s"),
        ("teleports", "o" + DOWN * 10 + ",backspace,enter,l,s"),
    ],
)
async def test_the_command_shown_gives_this_very_screen(open_app, world, keys):
    Path("my world.txt").write_text("S . .\n. . G\n")
    async with open_app(world) as user:
        await user.press(keys)
        picture = user.picture.svg
        await user.press("y")
        words = user.app.clipboard.removeprefix("rltui ")
    program = f'"{RLTUI}"' if sys.platform == "win32" else shlex.quote(RLTUI)
    line = f"{program} snapshot {words} -o a.svg"
    assert subprocess.run(line, shell=True, capture_output=True, timeout=PATIENCE).stderr == b""
    assert Path("a.svg").read_text("utf-8") == picture


@pytest.mark.parametrize("keys", ["s,o,[0.1],enter", "d,up,d", "m,#,escape", "c,enter", "v", "3"])
async def test_where_no_command_would_do_it_says_to_save_the_moment(open_app, keys):
    async with open_app() as user:
        assert "Save the moment" in await user.press(f"{keys},y")
        assert not user.app.clipboard
