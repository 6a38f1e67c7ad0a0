"""Digits and arrows three rows high, for the back of a lecture room."""

import functools

import numpy as np

from rltui.arrays import Flags

_DIGITS = {
    "0": "### #.# #.# #.# ###", "1": ".#. ##. .#. .#. ###", "2": "### ..# ### #.. ###",
    "3": "### ..# ### ..# ###", "4": "#.# #.# ### ..# ..#", "5": "### #.. ### ..# ###",
    "6": "### #.. ### #.# ###", "7": "### ..# ..# ..# ..#", "8": "### #.# ### #.# ###",
    "9": "### #.# ### ..# ###", ".": ". . . . #", "−": ".. .. ## .. ..",
}  # fmt: skip
_UP = "..##.. .####. ###### ..##.. ..##.. ..##.."
_UP_RIGHT = ".##### ..#### ..#### .##### ###..# ##...."
ARROW_WIDTH = 6


@functools.lru_cache(1024)
def big_number(text: str) -> tuple[str, ...] | None:
    """None if it has a character that is not drawn large, such as an exponent's."""
    if not text or not set(text) <= _DIGITS.keys():
        return None
    glyphs = [
        _in_half_blocks(_dots(f"{'.' * _DIGITS[each].index(' ')} {_DIGITS[each]}")) for each in text
    ]
    return tuple(" ".join(parts) for parts in zip(*glyphs, strict=True))


@functools.cache
def big_arrow(arrow: str) -> tuple[str, ...] | None:
    for picture, turns in [(_UP, "↑←↓→"), (_UP_RIGHT, "↗↖↙↘")]:
        if len(arrow) == 1 and arrow in turns:
            return _in_half_blocks(np.rot90(_dots(picture), turns.index(arrow)))
    return None


def _dots(picture: str) -> Flags:
    return np.array([[mark == "#" for mark in row] for row in picture.split()])


def _in_half_blocks(dots: Flags) -> tuple[str, ...]:
    return tuple("".join(" ▀▄█"[code] for code in row) for row in dots[::2] + 2 * dots[1::2])
