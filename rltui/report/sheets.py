"""Rows of text under a title: the form in which results are laid out for reading."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from unicodedata import combining, east_asian_width

import numpy as np
from numpy.typing import NDArray

from rltui.errors import printable


class Sheet(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]  # The first names the columns.
    left: tuple[int, ...] = ()  # The columns of words, which are set to the left.

    def as_text(self) -> str:
        columns = list(zip(*self.rows, strict=True))
        padded = (_padded(cells, at in self.left) for at, cells in enumerate(columns))
        lines = ("  ".join(row).rstrip() for row in zip(*padded, strict=True))
        return "\n".join([printable(self.title)] * bool(self.title) + list(lines)) + "\n"

    def cut_to(self, most_rows: int, most_columns: int) -> "Sheet":
        """With an ellipsis in place of the rest."""
        rows = [
            [*row[:most_columns], *"…" * (len(row) > most_columns)] for row in self.rows[:most_rows]
        ]
        return self._replace(rows=rows + [["…"] * len(rows[0])] * (len(self.rows) > most_rows))


UNTRIED = "untried"


def format_q(q: NDArray[Any], untried: NDArray[Any] | None) -> NDArray[Any]:
    return figures(q) if untried is None else np.where(untried, UNTRIED, figures(q))


def figures(values: NDArray[Any]) -> NDArray[Any]:
    """Four decimals, or an exponent where those would show too little or too much."""
    texts = [
        f"{value:.4f}" if 1e-3 <= abs(value) < 1e9 or not value else f"{value:.2e}"
        for value in (values + 0.0).ravel().tolist()
    ]
    return np.array(texts, object).reshape(values.shape)


def _padded(cells: Sequence[str], is_left: bool) -> list[str]:
    pad, whole = str.ljust if is_left else str.rjust, "".join(cells)
    if whole.isascii() and whole.isprintable():
        width = max(map(len, cells))
        return [pad(cell, width) for cell in cells]
    cells = list(map(printable, cells))
    width = max(map(_width, cells))
    return [pad(cell, width + len(cell) - _width(cell)) for cell in cells]


def _width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(each) else 1 + (east_asian_width(each) in "WF") for each in text)
