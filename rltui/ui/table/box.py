"""A table world in its box, in whichever picture suits it and the room."""

from types import ModuleType

from rltui.session.board import Board
from rltui.ui.grid.box import GridOptions, Placement, box_title
from rltui.ui.grid.cell import AGENT
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.legend import packed
from rltui.ui.lines import Line, boxed, length, line, rule
from rltui.ui.palette import Palette
from rltui.ui.table import arcs, chart, diagram, tiles
from rltui.ui.table.scene import Scene
from rltui.world.table import TableWorld


def rank_of_box(world: TableWorld, palette: Palette, width: int, height: int) -> int | None:
    picture = _picture(world, width - 2, height - 2)
    rank: int | None = picture.rank(world, width - 2, height - 2)
    is_second_best = picture is not diagram and arcs.can_draw(world)
    return rank and (min(rank, 4) if is_second_best else rank)


def grid_box(
    board: Board,
    name: str,
    options: GridOptions,
    scale: Scale,
    palette: Palette,
    width: int,
    height: int,
) -> tuple[list[Line], Placement]:
    board = board.adapt_arrows(options.view)
    cursor = None if options.cursor is None else board.world.state(options.cursor)
    scene = Scene(board, options.view_of(board), scale, palette, cursor, options.corner is not None)
    picture = _picture(scene.world, width - 2, height - 2)
    lines, keys, (x, y), size, states, arrangement, part = picture.draw(
        scene, width - 2, height - 2
    )
    keys += [line((AGENT, palette.agent), (" agent", palette.faint))] * (board.agent is not None)
    keys += [scene.readings.scale.legend(palette)] * (picture is not chart)
    beyond = line((part, palette.faint)) if part else []
    room = width - 4 - (length(beyond) + 2) * bool(beyond)
    top = rule(palette, width - 2, box_title(name, scene.readings.titles, palette, room), beyond)
    bottom = rule(palette, width - 2, packed(keys, width - 4, 1)[0])
    placement = Placement(x + 1, y + 1, size, board.window, states, arrangement)
    return boxed(palette, top, lines, bottom, width, height), placement


def _picture(world: TableWorld, width: int, height: int) -> ModuleType:
    """Each has `rank` and `draw`."""
    if arcs.can_draw(world) and diagram.rank(world, width, height):
        return diagram
    return chart if world.size > arcs.MOST_STATES and chart.can_draw(world) else tiles
