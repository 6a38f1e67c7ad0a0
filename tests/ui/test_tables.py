"""Table worlds and given steps, in the app."""

import re
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

import rltui
from rltui.playback.messages import GoTo
from rltui.ui.grid.box import GridOptions
from rltui.ui.grid.heat import shared_scale
from rltui.ui.grid.views import VIEWS
from rltui.ui.table.box import grid_box
from rltui.world.table import TableWorld
from tests.support.homework import FOUR_EPISODES, LAID_OUT, RACING
from tests.ui.test_grid import DARK, board_after, text_of

TOWNS = "from,action,to\n" + "".join(
    f"[b]町 {town},{way * 9},[b]町 {(town * 7 + len(way)) % 40}\n"
    for town in range(40)
    for way in ("a", "bb")
)
DENSE = "s a s' p r\n" + "".join(
    f"{s} {a} {t} 0.2 {ord(t) - 99}\n" for s in "abcde" for a in "xyz" for t in "abcde"
)


@pytest.mark.parametrize(
    "world",
    ["racing-car", "bandit", "maximisation-bias", "river-swim", "gambler", LAID_OUT, TOWNS, DENSE],
    ids=range(8),
)
def test_every_picture_fills_its_box_and_can_be_pointed_at(world):
    for agent in ("q", "td"):
        board = board_after(world, GoTo(500), agent=agent)
        for size in [(28, 6), (30, 16), (48, 11), (48, 20), (80, 11), (114, 33)]:
            for view in VIEWS:
                options = GridOptions(view, cursor=(0, 1))
                lines, placed = grid_box(board, "Test", options, shared_scale([board]), DARK, *size)
                assert [cell_len(row) for row in text_of(lines)] == [size[0]] * size[1]
            cells = {placed.cell_at(x, y) for x in range(size[0]) for y in range(size[1])}
            assert (0, 1) in cells or world == "gambler"


async def test_the_diagram_shows_where_each_action_leads(open_app):
    async with open_app("racing-car") as user:
        rows = user.screen.splitlines()
        for label, head, origin, to in [
            ("fast 50% +2", "▼", "cool", "warm"),
            ("fast −10", "▼", "warm", "overheated"),
            ("slow 50% +1", "▲", "warm", "cool"),
        ]:
            y, arc = next(
                (y, match)
                for y, row in enumerate(rows)
                if (match := re.search(f"[╭╰]─*{re.escape(label)}─*[╮╯]", row))
            )
            start, end = (arc.start(), arc.end() - 1)[:: 1 if head == "▼" else -1]
            names = next(row for row in rows if "overheated" in row)
            assert rows[y + (1 if head == "▼" else -1)][end] == head
            for x, name in [(start, origin), (end, to)]:
                assert abs(names.index(name) + len(name) / 2 - x) < 4
        assert "↺ slow +1" in user.screen


async def test_the_arrows_follow_a_layout_and_pass_over_its_gaps(open_app):
    async with open_app(LAID_OUT) as user:
        for keys, state in [
            ("right,down,up,up", "A"),
            ("left", "A"),
            ("down,left", "B"),
            ("shift+right", "D"),
        ]:
            assert f"State {state} " in await user.press(keys)
        assert re.search(r"80%(.|\n)*where east leads", await user.press("g,[500],enter,left"))


async def test_driving_can_choose_where_a_slip_goes(open_app):
    async with open_app(starts="start") as user:
        assert re.search(r"10% +slips → and reaches \(2,1\)", await user.press("d,enter"))
        await user.press("down,down,down,enter")
        for _ in range(2):
            assert "slipped →" in user.screen
            assert user.frame.board.agent == 9
            await user.press("b,s")
    async with open_app("recycling-robot") as user:
        await user.press("d,enter,down,down,enter")
        assert "recharge" in await user.press("up")
        await user.press("[rech],enter")
        assert (user.frame.board.agent, user.frame.last["reward"]) == (0, 0)


async def test_a_table_is_reloaded_and_saved(open_app):
    Path("w.txt").write_bytes(RACING.replace("\n", "\r\n").encode())
    async with open_app("w.txt") as user:
        await user.press("g,[500],enter,),ctrl+s,enter,y")
        assert (
            Path("w.txt").read_bytes()
            == RACING.replace("\n", "\r\n").replace("= 0.5", "= 0.6").encode()
        )
        Path("w.txt").write_text(RACING.replace("-10", "10"), encoding="utf-8")
        assert "the tables stay" in await user.notice_files()
        assert user.frame.board.reference.best[1].tolist() == [False, True]
        Path("w.txt").write_text(RACING.replace("warm   fast", "warm   turbo"), encoding="utf-8")
        assert "starting afresh" in await user.notice_files()
        assert "edited in its file" in await user.press("m")


async def test_an_mdp_from_python_runs_on_every_page(open_app):
    chain = rltui.from_arrays([[[0, 1, 0]], [[0, 0, 1]], [[0, 0, 1]]], [1, 2, 0], 0.5, terminal=[2])
    async with open_app(TableWorld.of(chain)) as user:
        await user.go_to(500)
        assert user.frame.board.values[0, :2] == pytest.approx([2, 2])
        await user.press("v,v,v,v,v,t,s,e,b,right,c,enter,c,o,down,down,[0.25],enter,3,s,s")
        assert user.app.session.planning.frame.board.values[0].tolist() == [1.5, 2, 0]
        assert "Model-based" in await user.press("4,enter")


async def test_planning_from_a_students_policy_in_place_and_to_a_tolerance(open_app):
    Path("slow.txt").write_text("cool slow\nwarm slow")
    async with open_app("racing-car", policy="slow.txt") as user:
        assert "The policy improves to fast" in await user.press("3,t")
        assert user.app.session.planning.frame.board.values[0].tolist() == pytest.approx([2, 2, 0])
        assert "V^π = 2.000" in await user.press("t,s")
        screen = await user.press("o,down,down,down,[in place],down,[0.1],enter,g,[99],enter")
        expected = rltui.solve("racing-car", "slow.txt", in_place=True, tolerance=0.1)
        assert f"sweep {expected.sweeps} " in screen
        assert "no value changed by more than" in screen
        np.testing.assert_array_equal(
            user.app.session.planning.frame.board.values[0], expected.values
        )


def test_given_steps_are_taken_one_by_one_with_the_list_in_view(cli):
    Path("steps.txt").write_text(FOUR_EPISODES, encoding="utf-8")

    def after(keys):
        result = cli(
            "snapshot", "--from", "steps.txt", "--gamma", 1, "--alpha", 0.5, "--keys", keys
        )
        return result.out + result.err  # A save that fails is an error.

    assert re.search(r"▶ +D +exit +10 +end", after("s,s,s,b"))
    assert "−0.500 → 1.750" in after("e,s,s")
    assert re.search(r"step 12 (.|\n)*That was the last", after("g,[99],enter,s"))
    assert "pass 2 of 3" in after("g,[99],enter,o,down,[3],enter,s")
    assert "8.75" in after("t,g,[12],enter")
    assert "--from steps.txt" in after("y")
    for keys in ("d", "m", "p", "4,enter", "ctrl+s,enter"):
        assert re.search("are given|without a world|came with none", after(keys).replace("\n", " "))
    assert "exact" not in after("s,s,v,v,v,i")


@pytest.mark.parametrize("world", [(), ("w.txt",)])
def test_a_moment_holds_its_given_steps_and_tables(cli, world):
    files = {
        "steps.txt": FOUR_EPISODES,
        "w.txt": LAID_OUT,
        "v.txt": "C east 7",
        "p.txt": "B east\nC east\nE north",
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    how = (
        "--from",
        "steps.txt",
        "--passes",
        2,
        "--initial",
        "v.txt",
        "--policy",
        "p.txt",
        "--steps",
        15,
    )
    before = cli("snapshot", *world, *how, "--keys", "v", "--save", "a.run")
    for name in files:
        Path(name).unlink()
    assert "step 15 " in before.out
    assert cli("snapshot", "a.run").out == before.out
