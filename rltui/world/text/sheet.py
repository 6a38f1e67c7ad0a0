"""Cut the text of a map into rows of cells: by words, by characters, or as a spreadsheet does."""

import csv
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np

from rltui.errors import InputError, Place
from rltui.world.text.graphemes import graphemes
from rltui.world.text.header import AS_TYPED
from rltui.world.tiles import normalised

MOST_CELLS = 1_100_000
WORDS, CHARACTERS = " ", ""  # The two separators that are not a spreadsheet's.


@dataclass(frozen=True)
class Sheet:
    """Rows of cells as they were written. An empty cell, or a space, is blank."""

    source: str
    numbers: list[int]  # Each row's line in the file.
    lines: list[str]
    separator: str
    indent: int = 0  # Characters, or a spreadsheet's columns, before the first cell.
    end: int | None = None  # A spreadsheet's column after the last cell.
    padding_rows: Sequence[int] = ()  # The lines of a spreadsheet's rows that were dropped.
    is_by_code_point: bool = False  # Characters are otherwise whole graphemes.

    @classmethod
    def of(cls, source: str, text: str, first_line: int, is_cell: Callable[[str], bool]) -> "Sheet":
        """Cut by what could be a spreadsheet's separator if there is one, and else by words."""
        if any(chr(pasted) in text for pasted in AS_TYPED):
            text = text.translate(AS_TYPED)
        # Counting words first refuses a huge map before it is held as lists.
        ink = np.frombuffer(f" {text}".encode(errors="replace"), np.uint8) > ord(" ")
        _check_size(int(np.count_nonzero(ink[1:] > ink[:-1])), source)
        lines = text.split("\n")
        separator = next((mark for mark in ";," if mark in text and not is_cell(mark)), WORDS)
        tabs = 0
        if separator == WORDS and "\t" in text and not re.search(r"\S +\S", text):
            tabs = max((line.count("\t") for line in lines if line.strip()), default=0)
            separator = "\t" if tabs else WORDS
        if separator != WORDS:
            _check_size(text.count(separator) - len(lines) * (separator == "\t"), source)
        rows = {
            number: line
            for number, line in enumerate(lines, first_line)
            if line.strip() or (tabs and line.count("\t") == tabs)
        }
        return cls(source, list(rows), list(rows.values()), separator)

    def without_padding(self) -> "Sheet":
        """Without the empty rows, and the empty columns at either side, that a spreadsheet adds."""
        kept = [row for row, cells in enumerate(self.rows) if any(cells)]
        used = [column for column, cells in enumerate(zip(*self.rows, strict=False)) if any(cells)]
        numbers, lines = [self.numbers[row] for row in kept], [self.lines[row] for row in kept]
        dropped = sorted(set(self.numbers) - set(numbers))
        return Sheet(self.source, numbers, lines, self.separator, used[0], used[-1] + 1, dropped)

    def cut_by(self, separator: str) -> "Sheet":
        """The same text, cut into words or characters."""
        numbers = [n for n, line in zip(self.numbers, self.lines, strict=True) if line.strip()]
        lines = [line.rstrip() for line in self.lines if line.strip()]
        flush = textwrap.dedent("\n".join(lines)).partition("\n")[0]
        indent = len(lines[0]) - len(flush) if lines else 0
        return Sheet(self.source, numbers, lines, separator, indent)

    def cut_by_code_point(self) -> "Sheet":
        """For tiles that join when side by side, as the letters 🇩 and 🇪 make a flag."""
        return replace(self.cut_by(CHARACTERS), is_by_code_point=True)

    @property
    def is_spreadsheet(self) -> bool:
        return self.separator not in (WORDS, CHARACTERS)

    @cached_property
    def rows(self) -> list[Sequence[str]]:
        rows: list[Sequence[str]]
        if self.separator == CHARACTERS:
            cut = str if self.is_by_code_point else graphemes
            rows = [cut(line[self.indent :]) for line in self.lines]
        elif self.separator == WORDS:
            rows = [line.split() for line in self.lines]
        else:
            rows = [self._fields(row)[self.indent : self.end] for row in range(len(self.lines))]
        _check_size(sum(map(len, rows)), self.source)
        return rows

    @cached_property
    def words(self) -> list[str]:
        """The different cells, in the order in which they first appear."""
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    def is_rectangle(self) -> bool:
        return len(set(map(len, self.rows))) == 1

    def find(self, word: str) -> tuple[int, int]:
        return next((r, row.index(word)) for r, row in enumerate(self.rows) if word in row)

    def place(self, row: int, column: int = 0) -> Place:
        """Where a cell starts, or where it would if the row were long enough."""
        spans = self.spans(row)
        offset = spans[column][0] if column < len(spans) else len(self.lines[row])
        return Place(self.source, self.numbers[row], offset + 1)

    def spans(self, row: int) -> list[tuple[int, int]]:
        """Where each cell begins and ends in its line, with a spreadsheet's quotes and spaces."""
        if self.separator == CHARACTERS:
            return list(pairwise(accumulate(map(len, self.rows[row]), initial=self.indent)))
        if self.separator == WORDS:
            return [match.span() for match in re.finditer(r"\S+", self.lines[row])]
        field = rf'{self.separator}((?:"[^"]*")*[^{self.separator}]*)'
        matches = re.finditer(field, self.separator + self.lines[row])
        return [(match.start(), match.end() - 1) for match in matches][self.indent : self.end]

    def _fields(self, row: int) -> list[str]:
        try:
            fields = next(csv.reader([self.lines[row]], delimiter=self.separator))
        except csv.Error as error:
            raise InputError(
                f"cannot read this row ({error}); retype it", self.place(row)
            ) from None
        return [field.strip() for field in fields]


def find_sheet_of_shape(sheet: Sheet, shape: tuple[int, int]) -> Sheet | None:
    """Return the first way of splitting `sheet` into cells that gives it `shape`."""
    for candidate in _iterate_splits(sheet):
        if len(candidate.rows) == shape[0] and all(len(row) == shape[1] for row in candidate.rows):
            return candidate
    return None


def _iterate_splits(sheet: Sheet) -> Iterator[Sheet]:
    yield sheet
    yield sheet.cut_by(WORDS)
    yield sheet.cut_by(CHARACTERS)
    by_code_point = sheet.cut_by_code_point()
    if all(map(normalised, by_code_point.words)):  # A variation selector is never a cell.
        yield by_code_point
    if sheet.is_spreadsheet and sheet.is_rectangle() and any(sheet.words):
        yield sheet.without_padding()


def _check_size(cells: int, source: str) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"the map is over the limit of {MOST_CELLS:,} cells; make it smaller", Place(source)
        )
