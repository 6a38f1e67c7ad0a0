"""The agent's latest steps as one connected line, cut into a piece for each cell."""

import functools
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from rltui.session.board import Board, Stride
from rltui.world.compass import DIRECTIONS
from rltui.world.world import Cell

_AGES = (0,) * 2 + (1,) * 3 + (2,) * 4  # Of the steps that are drawn, newest first.
_WIDE_WORLD = 60  # Cells. In a larger world a longer path does not tangle.
_MOST_CELLS_CROSSED = 8

SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # Up, right, down, left.
_SIDE_NAMES = ("UP", "RIGHT", "DOWN", "LEFT")


class Arm(NamedTuple):
    """The line from a cell's own point to one of its sides."""

    age: int
    slipped: bool = False
    bumped: bool = False


Arms = tuple[Arm | None, ...]  # One for each side.


def path_of(board: Board) -> dict[Cell, Arms]:
    rows, columns = board.world.shape
    stretch = 3 if rows * columns > _WIDE_WORLD else 1
    ages = [age for age in _AGES for _ in range(stretch)]
    if board.is_playing:
        ages = [0] * len(board.trail)
    pieces: dict[Cell, list[Arm | None]] = {}
    for stride, age in reversed(list(zip(reversed(board.trail), ages, strict=False))):
        for cell, side, arm in _arms(board, stride, age):
            arms = pieces.setdefault(cell, [None] * 4)
            arms[SIDES.index(side)] = arm
    return {cell: tuple(arms) for cell, arms in pieces.items()}


def bump_glyph(ascii: bool) -> str:
    return "x" if ascii else "×"


def line_glyph(arm: Arm, is_upright: bool, ascii: bool) -> str:
    if ascii:
        return "~" if arm.slipped else "**."[arm.age]
    return (
        ("╍╌╌", "╏╎╎")[is_upright][arm.age] if arm.slipped else ("━──", "┃││")[is_upright][arm.age]
    )


def upright_glyph(arm: Arm) -> str:
    """For between numbers, where the dots and stars of an ASCII line would be misread."""
    return line_glyph(arm, is_upright=True, ascii=False)


@functools.cache
def joint_glyph(arms: Arms, ascii: bool) -> str:
    """Where a cell's arms meet."""
    age = min(arm.age for arm in arms if arm)
    if ascii:
        return "**."[age]
    sides = {name for name, arm in zip(_SIDE_NAMES, arms, strict=True) if arm}
    words = []
    for both, one, other in [("VERTICAL", "UP", "DOWN"), ("HORIZONTAL", "LEFT", "RIGHT")]:
        words += [both] if {one, other} <= sides else list(sides & {one, other})
    weight = "HEAVY" if age == 0 else "LIGHT ARC" if len(sides) == len(words) == 2 else "LIGHT"
    return unicodedata.lookup(f"BOX DRAWINGS {weight} {' AND '.join(words)}")


def _arms(board: Board, stride: Stride, age: int) -> Iterator[tuple[Cell, Cell, Arm]]:
    world, terrain = board.world, board.terrain
    if stride.moved in ("exit", "jump"):
        return
    here, there = world.cell(stride.state), world.cell(stride.next)
    down, right, _ = DIRECTIONS[stride.moved or "stay"]  # A given step may not say.
    slipped = stride.moved not in ("", world.actions[stride.action])
    arm, ahead = Arm(age, slipped), (here[0] + down, here[1] + right)
    has_fallen = world.has_cell(ahead) and ahead != there and terrain.jumps[world.state(ahead)]
    if here == there or has_fallen:
        if down or right:
            yield here, (0, right) if right else (down, 0), arm._replace(bumped=True)
        return
    if abs(there[1] - here[1]) > 1 or abs(there[0] - here[0]) > _MOST_CELLS_CROSSED:
        return
    while here != there:  # Sideways first, as a move goes in the wind.
        side = (
            (0, there[1] - here[1]) if here[1] != there[1] else (1 if there[0] > here[0] else -1, 0)
        )
        yield here, side, arm
        here = here[0] + side[0], here[1] + side[1]
        yield here, (-side[0], -side[1]), arm
