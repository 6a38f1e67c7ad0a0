"""Where things go in a cell of a given size.

0.80 ┃ →     The path has a row and a column to itself, so it never hides a number.
━━━━━●       In cells of two rows it may take the place of the arrow. In cells of one row it
start        keeps its column, and passes under the number or behind the arrow.
"""

import functools
from typing import NamedTuple

from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.lettering import ARROW_WIDTH


class Anatomy(NamedTuple):
    number_y: int
    number_end: int  # Numbers are set against this column.
    number_room: int  # 0 if there is room for none.
    arrow_y: int
    arrow_x: int
    arrow_room: int
    path_y: int
    path_x: int
    big_arrows: bool = False
    big_numbers: bool = False
    extra_rows: int = 0  # Below the path, each for a name and a figure.
    underlines_path: bool = False


@functools.cache
def anatomy(size: CellSize, has_arrows: bool, ascii: bool) -> Anatomy:
    width, height = size
    if width >= 9 and height >= 2:
        is_big = width >= 16 and height >= 5 and not ascii
        path_x = max(width // 2 + (width < 14), (width - ARROW_WIDTH - 3) * is_big)
        above = 3 if is_big else 1
        extra = min(height - above - 2, 3) if width >= 14 and height > above + 2 else 0
        top = max((height - above - 1 - extra) // 2, 0) if height > 3 else 0
        y, arrow_room = top + above // 2, max(width - path_x - 3, 1)
        row = y, path_x - 1, min(path_x - 1, 7), y, path_x + 2, arrow_room
        return Anatomy(*row, top + above, path_x, is_big, is_big and width >= 24, extra)
    last, path_y = width - 1, min(height - 1, max(height // 2, 1))
    y = max(path_y - 1, 0)
    if width >= 6 + (height > 1) and has_arrows:
        row = y, width - 3, width - 3, y, width - 2, 1
    elif width >= 4 and (height >= 2 or not has_arrows):
        row = y, last, last, min(y + 2, height - 1), last // 2, 1
    elif width >= 2 and height == 1 and has_arrows:
        # ASCII's stars and dots would smother the arrows.
        return Anatomy(0, 0, 0, 0, last // 2, 1, path_y, last, underlines_path=ascii)
    else:
        return Anatomy(0, 0, 0, 0, last // 2, 1, path_y, last // 2)
    return Anatomy(*row, path_y, last, underlines_path=height == 1)
