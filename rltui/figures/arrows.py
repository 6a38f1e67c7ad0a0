"""A policy's arrows on a map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from rltui.arrays import Flags, Floats
from rltui.figures.style import INK
from rltui.world.compass import DIRECTIONS, is_diagonal


def draw_arrows(axes: Axes, best: Flags, actions: tuple[str, ...], reach: float, up: float) -> None:
    """`best` is [row, column, action]. The arrows are centred `up` above each cell's middle.

    One best action has an arrow right across, and those that tie fan out from the centre.
    """
    is_alone, shapes = best.sum(axis=-1) == 1, list[Any]()
    tied_head = 0.19 if any(map(is_diagonal, actions)) else 0.3  # So that neighbours do not touch.
    for index, action in enumerate(actions):
        for cells, tail, head in [(is_alone, -0.85, 0.42), (~is_alone, 0, tied_head)]:
            centres = np.argwhere(cells & best[..., index])[:, None, ::-1] - (0, up)
            shapes.extend(centres + reach * _arrow(action, tail, head))
    axes.add_collection(PolyCollection(shapes, facecolors=INK, linewidths=0, zorder=3))


def _arrow(action: str, tail: float, head: float) -> Floats:
    """Its corners, as x and y. `head` is half the width of the head. To stay is a dot."""
    down, right, _ = DIRECTIONS[action]
    if not (down or right):
        points = max(0.7 * head, 0.25) * np.exp(2j * np.pi * np.arange(16) / 16)
    else:
        tip, shaft = -tail or 1.1, head / 4
        neck = tip - 1.7 * head
        half = np.array([tail + shaft * 1j, neck + shaft * 1j, neck + head * 1j])
        points = np.array([*half, tip, *half.conj()[::-1]]) * np.exp(1j * np.arctan2(down, right))
    return np.column_stack([points.real, points.imag])
