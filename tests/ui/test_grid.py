"""The grid as it is drawn, without the app around it."""

import re
from dataclasses import replace
from functools import partial

import pytest
from rich.cells import cell_len

import rltui
from rltui.moment.commands import Drive
from rltui.moment.script import Script
from rltui.playback.messages import GoTo
from rltui.playback.playable import Focus
from rltui.session.runs import Runs
from rltui.ui import layout
from rltui.ui.grid.box import GridOptions, grid_box, rank_of_box
from rltui.ui.grid.heat import shared_scale
from rltui.ui.grid.views import VIEWS
from rltui.ui.palette import palette_for
from rltui.world import bundled
from tests.support.worlds import setup_of

DARK = palette_for("true", False)
LOOKS = [DARK, palette_for("16", True), palette_for("none", False), palette_for("256", False, True)]


def board_after(world, command, **options):
    runs = Runs(Script.opening(setup_of(world, **options)))
    list(runs.carry_out(command))
    _ = runs.shown.run.task.reference
    return runs.frame(Focus())[0].board


def drawn(board, width=48, height=14, view="values", palette=DARK):
    return grid_box(board, "Test", GridOptions(view), shared_scale([board]), palette, width, height)


def text_of(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def in_style(lines, style):
    return [
        each.text.strip()
        for line in lines
        for each in line
        if each.style and each.style.bgcolor == style.bgcolor
    ]


def test_the_path_is_one_connected_line_that_fades():
    board = board_after("...\n...\nS.G\n", Drive(("N", "N", "E", "E", "S")))
    rows = [row[1:-1] for row in text_of(drawn(board, 40, 13)[0])[1:-1]]
    line = {
        (y, x) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark in "─│━┃╭╮╷╵┏┓●"
    }
    reached = [next(each for each in line if rows[each[0]][each[1]] == "●")]
    for y, x in reached:
        reached += ({(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)} & line) - set(reached)
    assert len(line) > 25
    assert set(reached) == line
    assert re.search("╭─+━+┓", "\n".join(rows))


@pytest.mark.parametrize(
    ("world", "move", "mark"),
    [("S.G\n", "W", "×━"), ("slip = { back = 1 }\n---\n.SG", "E", "╍╍"), ("cliff", "E", "━×")],
)
def test_bumps_slips_and_falls_are_marked(world, move, mark):
    assert mark in "".join(text_of(drawn(board_after(world, Drive((move,))), 150, 20)[0])[:-2])


@pytest.mark.parametrize("palette", LOOKS)
@pytest.mark.parametrize("width", [28, 40, 76])
def test_the_path_hides_no_number_or_arrow_in_cells_of_one_row(palette, width):
    board = board_after("four-rooms", GoTo(30_000))
    shown = [drawn(each, width, 14, palette=palette) for each in (board, replace(board, trail=()))]
    walked, plain = ("".join(text_of(lines)[2:-1]) for lines, _ in shown)
    assert shown[0][1].size.height == 1
    assert walked != plain
    assert re.findall(r"[\d↑→↓←]", walked) == re.findall(r"[\d↑→↓←]", plain)


def test_the_path_underlines_numbers_and_puts_no_dash_before_one():
    board = board_after("step_reward = -1\n---\n....G\nS....\n", Drive(("E", "E", "N")), alpha=1)
    lines = drawn(board, 40, 5)[0][2:-1]
    underlined = [
        "".join(each.text for each in line if each.style and each.style.underline) for line in lines
    ]
    assert [len(each) for each in underlined] == [0, 14]
    assert underlined[1].endswith("┃")
    assert not re.search("[━─]", "".join(text_of(lines)))


def test_the_number_that_changed_and_the_one_it_drew_on_stand_out():
    board = board_after("gamma = 0.5\nactions = ['E']\n---\nS . 8", GoTo(7), alpha=1)
    lines, _ = drawn(board)
    assert (in_style(lines, DARK.updated), in_style(lines, DARK.drawn_on)) == (["2.000"], ["4.000"])


def test_an_update_to_an_action_that_is_not_the_best_is_written_apart():
    board = board_after("step_reward = -1\n---\nS . G", Drive(("N",)), alpha=1)
    assert in_style(drawn(board)[0], DARK.updated) == ["↑ −1.00"]


def test_an_end_shows_its_value_apart_from_its_reward():
    rows = text_of(drawn(board_after("corners", GoTo(0), agent="q", initial=5), 48, 16)[0])
    assert re.search(r"G: end.*\n.*║ +0 +║.*\n.*pays −1", "\n".join(rows))


def test_a_world_that_does_not_fit_points_to_the_rest():
    rows = text_of(drawn(board_after("S" + "." * 99 + "\n" + ("." * 100 + "\n") * 60, GoTo(0)))[0])
    assert "part of 61×100" in rows[0]
    assert {row[0] for row in rows[1:-1]} == {"│"}
    assert {row[-1] for row in rows[1:-1]} == {"│", "▶", "▼"}


@pytest.mark.parametrize("name", [name for name in bundled.names() if rltui.load(name).is_map])
def test_every_world_is_whole_and_no_number_touches_another_or_an_arrow(name):
    board, touching = (
        board_after(name, GoTo(3000), agent="q"),
        re.compile(r"\d[−↑→↓←]|[↑→↓←][\d.−]|\.\d+\."),
    )
    for (width, height), palette in zip(
        [(60, 16), (80, 20), (120, 31), (200, 45)], LOOKS[::-1], strict=True
    ):
        box = layout.arranged(width, height, 1, partial(rank_of_box, board.world, palette)).grids[0]
        for view in VIEWS:
            lines, placed = drawn(board, *box[2:], view, palette)
            rows = text_of(lines)
            assert [cell_len(row) for row in rows] == [box.width] * box.height
            assert (placed.window[2:] == board.world.shape) == (name != "big-maze" or width == 200)
            assert not touching.search("\n".join(rows[1:-1])), "\n".join(rows)


@pytest.mark.parametrize("grids", [1, 2])
@pytest.mark.parametrize("shape", [(3, 4), (4, 12), (11, 11), (1, 7), (41, 81)])
def test_the_boxes_of_a_layout_cover_the_body_exactly(grids, shape):
    world = setup_of(("S" * shape[1] + "\n") * shape[0]).world
    for width in range(60, 220, 13):
        for height in range(13, 50, 3):
            found = layout.arranged(
                width, height, grids, lambda *room: rank_of_box(world, DARK, *room)
            )
            every = [*found.grids, *found.plots, *filter(None, found[2:])]
            for boxes in [every, [*found.grids, *found.as_two()]] if grids == 1 else [every]:
                assert min(box.height for box in boxes) >= 3
                for y in range(height):
                    spans = sorted(
                        (box.x, box.x + box.width)
                        for box in boxes
                        if box.y <= y < box.y + box.height
                    )
                    assert [0, *(end for _, end in spans)] == [
                        *(begin for begin, _ in spans),
                        width,
                    ]


async def test_a_narrow_end_shows_a_long_value_with_fewer_decimals(open_app):
    async with open_app("+1 S . . . . +10\n") as user:
        assert "║10.0║" in await user.press("v,v,v")


@pytest.mark.parametrize(
    ("alpha", "width", "shown"),
    [
        (0.25, 48, "α .25"),
        (0.006, 48, " .006"),
        (0.006, 80, "α 0.006"),
        (0.006, 20, ".6%"),
        (0.0006, 24, "6e−4"),
        (6e-7, 80, "α 6e−7"),
    ],
)
def test_a_small_step_size_keeps_its_first_figure(alpha, width, shown):
    board = board_after("S . . G\n", GoTo(50), agent="td", alpha=alpha)
    assert shown in "".join(text_of(drawn(board, width, 14, "counters")[0]))


@pytest.mark.parametrize(("view", "inside"), [("values", "║10.0║"), ("counters", r"║ ?\d{3} ?║")])
def test_a_number_is_made_to_fit_inside_a_frame(view, inside):
    board = board_after("S +10\n", GoTo(1000), agent="td", alpha=1)
    assert re.search(inside, "".join(text_of(drawn(board, 16, 8, view)[0])))


async def test_an_update_is_not_shown_once_a_model_has_planned_it_away(open_app):
    async with open_app(agent="model") as user:
        await user.go_to(100_000)
        assert "→ 0.92▁" not in await user.press("o,down,down,[0.5],enter")
        assert user.frame.board.mdp.gamma == 0.5


async def test_a_policy_that_is_evaluated_is_not_called_the_best(open_app):
    async with open_app() as user:
        assert "value (V) and greedy action" in await user.press("3,t,t")
        assert "best" not in await user.press("g,[30],enter")
