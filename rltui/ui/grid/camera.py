"""How large cells are drawn, and which of them are in view."""

from typing import NamedTuple

from rltui.session.board import Board, Window
from rltui.world.world import Cell

_LARGEST, _WHEN_SCROLLING = (30, 9), 2
_STEADY_STEPS = 32


class CellSize(NamedTuple):
    width: int
    height: int  # 0 means that two cells share a character, one above the other.

    @property
    def is_roomy(self) -> bool:
        """Large enough for a frame around its number."""
        return self.width >= 6 and self.height >= 3

    @property
    def rank(self) -> int:
        """How much such a cell can say, for choosing between layouts."""
        least = [(1, 0), (1, 1), (2, 1), (4, 1), (6, 1), (4, 2), (6, 2), (9, 3)]
        fits = (self.width >= width and self.height >= height for width, height in least)
        return max(rank for rank, does in enumerate(fits, 1) if does)

    def room_for(self, width: int, height: int) -> tuple[int, int]:
        """How many rows and columns of cells fit in so many characters."""
        return height // self.height if self.height else 2 * height, width // self.width


def cell_size(shape: tuple[int, int], width: int, height: int, halves: bool) -> CellSize | None:
    """As large as shows the whole world and keeps cells roughly square. None if nothing does."""
    across, down = min(width // shape[1], _LARGEST[0]), min(height // shape[0], _LARGEST[1])
    if across < 1 or down < 1:
        return CellSize(1, 0) if halves and across >= 1 and 2 * height >= shape[0] else None
    down = min(down, max(across // 2, 1) if across < 12 else (across + 8) // 4 + 1)
    return CellSize(min(across, max(3 * down + 5, 5 * down)), down)


def scrolling_size(shape: tuple[int, int], width: int) -> CellSize:
    """For a world that does not fit. A narrow one has room for numbers."""
    return CellSize(min(max(width // shape[1], _WHEN_SCROLLING), 8), 1)


def following(board: Board, rows: int, columns: int) -> Window:
    """A view that holds the agent, and that depends only on the run.

    It is placed by where the agent was a little while ago, so it does not move at every step.
    """
    world = board.world
    if board.agent is None:
        return showing(Window(0, 0, rows, columns), world.cell(board.mdp.starts[0]), world.shape)
    states = [*(stride.state for stride in board.trail), board.agent]
    is_under_way = bool(board.trail) and board.trail[-1].next == board.agent
    since = states[-1 - board.step % _STEADY_STEPS :] if is_under_way else [board.agent]
    row, column = world.cell(since[0])
    view = Window(_page(row, rows), _page(column, columns), rows, columns)
    for state in since:
        view = showing(view, world.cell(state), world.shape)
    return view


def showing(view: Window, cell: Cell, shape: tuple[int, int]) -> Window:
    """The view, moved as little as will bring a cell clear of its edges."""
    top, left = _near(view.top, view.rows, cell[0]), _near(view.left, view.columns, cell[1])
    return view._replace(top=top, left=left).within(Window(0, 0, *shape))


def _page(position: int, size: int) -> int:
    stride = max(size // 3, 1)
    return position // stride * stride + stride // 2 - size // 2


def _near(begin: int, size: int, position: int) -> int:
    margin = min(size // 4, 2)
    return min(max(begin, position + margin + 1 - size), position - margin)
