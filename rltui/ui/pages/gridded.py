"""A page with a grid: its views, and a cursor that the arrows and the mouse move."""

from collections.abc import Sequence
from functools import partial
from types import ModuleType

from textual import events

from rltui.playback.playable import F, Focus
from rltui.session.board import Board
from rltui.session.runs import Nudge
from rltui.ui import layout
from rltui.ui.grid import box as grid
from rltui.ui.grid.box import GridOptions, Placement
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.heat import shared_scale
from rltui.ui.grid.views import VIEWS
from rltui.ui.layout import Box, Layout
from rltui.ui.lines import Line, length, line
from rltui.ui.pages.stepped import SteppedPage
from rltui.world.compass import DIRECTIONS
from rltui.world.world import Cell, World

_TOO_FAST_TO_FOLLOW = 500  # Steps a second.
_HEADER_ROWS = 2

Part = tuple[Box, list[Line]]


class GriddedPage(SteppedPage[F]):
    _hovered: Cell | None = None
    _placements: Sequence[Placement] = ()  # Where the grids were last drawn.

    def board(self) -> Board:
        raise NotImplementedError

    def inspected(self) -> int:
        """The state in the inspector, where the cursor first appears."""
        raise NotImplementedError

    @property
    def cursor(self) -> Cell | None:
        return self._on_map(self.context.view.cursor)

    @property
    def pointed(self) -> Cell | None:
        return self._on_map(self._hovered) or self.cursor

    @property
    def is_too_fast(self) -> bool:
        return (self.player.rate or 0) >= _TOO_FAST_TO_FOLLOW

    def is_bare(self) -> bool:
        return self.context.view.zoom

    def arranged(
        self, boards: Sequence[Board], width: int, height: int, has_list: bool = False
    ) -> Layout:
        sizing = partial(_drawing(boards[0].world).rank_of_box, boards[0].world, self.palette)
        return layout.arranged(width, height, len(boards), sizing, self.is_bare(), has_list)

    def grids(
        self,
        boards: Sequence[Board],
        names: Sequence[str],
        boxes: Sequence[Box],
        cursor: Cell | None,
    ) -> list[Part]:
        view, scale = self.context.view, shared_scale(boards)
        corner = (view.corner or (0, 0)) if cursor else self._corner() if self.is_too_fast else None
        options = GridOptions("values" if view.playing else view.grid, cursor, corner)
        parts, placements, top = [], [], 0 if self.is_bare() else _HEADER_ROWS
        for board, name, box in zip(boards, names, boxes, strict=True):
            lines, placed = _drawing(board.world).grid_box(
                board, name, options, scale, self.palette, *box[2:]
            )
            parts.append((box, lines))
            placements.append(placed._replace(x=placed.x + box.x, y=placed.y + box.y + top))
        if not self.context.is_for_class:
            self._placements = placements
        return parts

    def under_zoom(self, lines: Sequence[Line], status: Line, width: int) -> list[Line]:
        """An equation's lines in the middle, with the step and the way back at the sides."""
        centred = [line(" " * ((width - length(each)) // 2)) + each for each in lines]
        back = line((" z", self.palette.accent), (" all panels", self.palette.faint))
        return [*centred, back + line(" " * (width - length(back + status) - 1)) + status]

    def redraw(self) -> None:
        self.player.look(self.focus_of_view())
        super().redraw()

    def take_up(self) -> None:
        super().take_up()
        self._hovered = None

    def action_next_view(self) -> None:
        names = [name for name, view in VIEWS.items() if view.applies(self.board())]
        now = self.context.view.grid
        index = names.index(now) if now in names else 0
        self.context.change_view(grid=names[(index + 1) % len(names)])

    def action_arrow(self, direction: str) -> None:
        self.action_move_cursor(direction, 1)

    def action_move_cursor(self, direction: str, cells: int) -> None:
        world, (down, right, _) = self.board().world, DIRECTIONS[direction]
        here, self._hovered = self.cursor or world.cell(self.inspected()), None
        placement = (
            self._placements[0]
            if self._placements
            else Placement(0, 0, CellSize(1, 1), self.board().window)
        )
        self._put_cursor(placement.moved(here, down * cells, right * cells, world.shape))

    def action_escape(self) -> None:
        if not self.player.cancel():
            self._hovered = None
            self._put_cursor(None)

    def action_toggle_zoom(self) -> None:
        self.context.change_view(zoom=not self.context.view.zoom)

    def action_nudge(self, setting: str, up: bool) -> None:
        self.change_run(Nudge(setting, up))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if (cell := self._cell_at(event)) != self._hovered:
            self._hovered = cell
            self.context.redraw()

    def on_click(self, event: events.Click) -> None:
        if cell := self._cell_at(event):
            self._put_cursor(cell)

    def on_mouse_scroll_down(self) -> None:
        self.action_move_cursor("S", 3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move_cursor("N", 3)

    def focus_of_view(self) -> Focus:
        held = None
        if self.is_too_fast and self._placements:
            top, left, rows, columns = self._placements[0].window
            held = top + rows // 2, left + columns // 2
        width, height = self.app.size
        inspected = None if self.pointed is None else self.board().world.state(self.pointed)
        return Focus(
            inspected, self.cursor or held, (height, width // 2 + 1), self.context.view.playing
        )

    def _cell_at(self, event: events.MouseEvent) -> Cell | None:
        cells = (each.cell_at(event.screen_x, event.screen_y) for each in self._placements)
        return next(filter(None, cells), None)

    def _corner(self) -> Cell | None:
        return self._placements[0].window[:2] if self._placements else None

    def _put_cursor(self, cell: Cell | None) -> None:
        """The grid scrolls from where it is, by as little as it must."""
        corner = self._corner()
        self.context.change_view(cursor=cell, corner=corner if cell and corner != (0, 0) else None)

    def _on_map(self, cell: Cell | None) -> Cell | None:
        return cell if cell and self.board().world.has_cell(cell) else None


def _drawing(world: World) -> ModuleType:
    """The one with `grid_box` and `rank_of_box` for this kind of world, imported when needed."""
    if world.is_map:
        return grid
    from rltui.ui.table import box

    return box
