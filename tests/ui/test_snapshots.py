"""Whole frames. After a change, run with --update-snapshots, and look at each file that differs."""

import os
import re
import shlex
from pathlib import Path

import pytest
from rich.cells import cell_len

from rltui.world import bundled

STORED = Path(__file__).with_name("snapshots")
SCENES = {
    "start": "",
    "q-values": "--steps 5000 --keys v,up",
    "td-counters": "--agent td --steps 300 --keys v",
    "maze": "big-maze --steps 3e6",
    "last-step": "--steps 300",
    "cliff": "cliff --agent sarsa --epsilon 0.1 --alpha 0.5 --steps 2e4 --keys c,q,enter",
    "projected": "--steps 1e5 --keys z,p",
    "model": "dragons --agent model --steps 2000",
    "side-by-side": "moving-goal --alpha 1/n --steps 2e5 --keys c,q,down,[0.1],enter",
    "mean": "--keys 2,g,[300],enter",
    "planning": "--keys 3,s,s,s,up,up,right",
    "diagram": "racing-car --steps 20",
    "chart": "gambler --steps 1e5",
    "slide": "lecture --slide 3",
    "your-turn": "--steps 300 --keys u",
}


@pytest.fixture
def stored(request):
    def compare(name, frame):
        if request.config.getoption("--update-snapshots"):
            (STORED / name).write_text(frame, encoding="utf-8")
        assert frame == (STORED / name).read_text(encoding="utf-8")

    return compare


@pytest.mark.parametrize("size", ["80x24", "160x48"])
@pytest.mark.parametrize("scene", SCENES)
def test_frames(cli, stored, scene, size):
    stored(f"{scene}-{size}.txt", cli("snapshot", *shlex.split(SCENES[scene]), "--size", size).out)


def test_the_picture_in_the_readme(cli, request):
    picture = Path(__file__).parents[2] / "docs" / "rltui.svg"
    manual = (picture.parent / "commands.md").read_text("utf-8").replace("\\\n", "")
    command = re.search(r"^rltui (snapshot .*--animate.*) docs/rltui.svg$", manual, re.MULTILINE)[1]
    assert cli(*shlex.split(command), "new.svg").err == ""
    if request.config.getoption("--update-snapshots"):
        picture.write_bytes(Path("new.svg").read_bytes())
    assert Path("new.svg").read_bytes() == picture.read_bytes()


def test_a_frame_depends_only_on_the_run_and_the_view(command):
    elsewhere = {
        **os.environ,
        "NO_COLOR": "1",
        "TEXTUAL_THEME": "nord",
        "TERM": "dumb",
        "COLUMNS": "9",
    }
    command("snapshot", "--steps", "3", "-o", "a.svg")
    command("snapshot", "--keys", "s,s,s", "-o", "b.svg", env=elsewhere)
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()


EXTREME = "gamma = 1\nstep_reward = -1e-30\nwind = [0, 0, 0, 99, 0]\n---\n. # S 1e90 -3e77\n"
EIGHT_WAYS = (
    "actions = ['N','NE','E','SE','S','SW','W','NW','stay']\nslip = { side = 0.2 }\n---\nS..\n.#G\n"
)


@pytest.mark.parametrize("size", [(60, 20), (81, 25), (300, 80)])
@pytest.mark.parametrize(
    "world", [*bundled.names()[:1], "cliff", "big-maze", EXTREME, EIGHT_WAYS], ids=range(5)
)
async def test_nothing_overflows_or_is_cut_off(open_app, world, size):
    async with open_app(world, size=size) as user:
        await user.go_to(20_000)
        for key in ["v", "v", "i", "t", "s", "3", "s"]:
            lines = (await user.press(key)).splitlines()
            assert len(lines) == size[1]
            boxed = [line for line in lines if line[:1] in "│╭╰" and line]
            assert all(cell_len(line) == size[0] and line[-1] in "│╮╯▶▲▼" for line in boxed)
            assert not re.search(r"…[│ ]*[│╮╯─]", "\n".join(boxed)), "\n".join(lines)


@pytest.mark.parametrize(
    ("agent", "is_promised"),
    [("dyna-q-plus --bonus 0", True), ("dyna-q-plus", False), ("actor-critic", False)],
)
def test_convergence_is_promised_only_where_the_theorem_holds(cli, agent, is_promised):
    frame = cli("snapshot", "--steps", 30, "--agent", *agent.split()).out
    assert ("enough to converge" in frame, "no guarantee" in frame) == (
        is_promised,
        not is_promised,
    )
