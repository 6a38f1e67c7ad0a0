"""From values to shades."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from rltui.arrays import Floats, Ints
from rltui.report.numbers import brief
from rltui.run.error import Reference
from rltui.session.board import Board
from rltui.ui.lines import Line
from rltui.ui.palette import Palette


class Scale(NamedTuple):
    """Zero is always the middle shade."""

    low: float
    high: float
    power: float = 1.0

    @classmethod
    def spanning(cls, values: Floats) -> "Scale":
        finite = values[np.isfinite(values)]
        return cls(float(finite.min(initial=0)), float(finite.max(initial=0)))

    def shades(self, values: Floats, palette: Palette) -> Ints:
        middle, reach = len(palette.heat) // 2, max(self.high, -self.low) or 1
        values = np.clip(np.nan_to_num(values), -reach, reach)
        strength = np.sign(values) * (np.abs(values) / reach) ** self.power
        shades: Ints = np.rint(strength * middle).astype(int) + middle
        return shades

    def legend(self, palette: Palette) -> Line:
        if self.low == self.high:
            return []
        first, last = self.shades(np.array([self.low, self.high]), palette)
        shades = dict.fromkeys(np.linspace(first, last, 5).round().astype(int).tolist())
        swatches = [
            Segment(palette.textures[shade : shade + 1] or " ", palette.heat[shade])
            for shade in shades
        ]
        low, high = (brief(float(f"{end:.3g}"), 5) for end in (self.low, self.high))
        return [Segment(f"{low} ", palette.faint), *swatches, Segment(f" {high}", palette.faint)]


def shared_scale(boards: Sequence[Board]) -> Scale:
    """One for all the grids on screen. Without an exact answer, it spans what has been learned."""
    scales = [
        _scale_of(board.reference) if board.reference else Scale.spanning(board.values[board.known])
        for board in boards
    ]
    low, high, power = zip(*scales, strict=True)
    return Scale(min(low), max(high), min(power))


def _scale_of(reference: Reference) -> Scale:
    """The exact values set the scale, so a shade means the same from the first step to the last."""
    low, typical, high = reference.spread
    share = typical / (max(high, -low) or 1)
    # Where most values are tiny, as far from the goal of a maze, bend the scale to tell them apart.
    power = math.log(0.3) / math.log(share) if 0 < share < 0.3 else 1
    return Scale(low, high, max(power, 0.05))
