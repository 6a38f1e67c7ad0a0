"""Replace cells in the lines of a map, and keep their quotes and alignment."""

from collections.abc import Mapping
from functools import cached_property

from rltui.world.text.sheet import CHARACTERS, WORDS, Sheet

_ROWS_COMPARED = 20  # Enough to tell how a map is aligned.
_START, _END = 0, 1

Span = tuple[int, int]


class RowEditor:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def edited(self, row: int, line: str, words: Mapping[int, str]) -> str:
        """The row's `line`, exactly as in the file, with new words in some columns."""
        spans = self._spans(row)
        for column in sorted(words, reverse=True):  # From the right, so that the spans hold.
            start, end = spans[column]
            before, word, after = line[:start], words[column], line[end:]
            if self._sheet.is_spreadsheet:
                word = as_field(word, self._sheet.separator, line[start:end].startswith('"'))
            if len(word) != end - start and self._may_be_aligned:
                before, after = self._realigned(row, column, spans, before, after, len(word))
            line = before + word + after
        return line

    def _realigned(
        self, row: int, column: int, spans: list[Span], before: str, after: str, length: int
    ) -> tuple[str, str]:
        """Add or take spaces beside a word of a new length, so that its neighbours stay put."""
        start, end = spans[column]
        growth = length - (end - start)
        at_start, at_end = (self._lines_up(row, column, spans, side) for side in (_START, _END))
        holds_next = column + 1 < len(spans) and any(
            self._lines_up(row, column + 1, spans, side) for side in (_START, _END)
        )
        spare_before = len(before) - len(before.rstrip(" ")) - (self._gap if column else 0)
        spare_after = len(after) - len(after.lstrip(" ")) - (self._sheet.separator == WORDS)
        left = right = 0  # The spaces to take from each side. Negative numbers add them.
        if at_end and (not at_start or self._is_right_aligned):
            left = min(growth, max(spare_before, 0))
        if holds_next:
            right = min(growth - left, max(spare_after, 0))
            left += min(growth - left - right, max(spare_before - left, 0)) if column else 0
        before = before[: len(before) - max(left, 0)] + " " * -left
        return before, " " * -right + after[max(right, 0) :]

    def _lines_up(self, row: int, column: int, spans: list[Span], side: int) -> bool:
        """Whether one side of a cell is level with that side in most other rows."""
        others = [each[column][side] for index, each in self._sample.items() if index != row]
        return 2 * others.count(spans[column][side]) > len(others)

    def _spans(self, row: int) -> list[Span]:
        """Without the spaces round a spreadsheet's fields."""
        spans, line = self._sheet.spans(row), self._sheet.lines[row]
        if not self._sheet.is_spreadsheet:
            return spans
        trimmed = []
        for start, end in spans:
            field = line[start:end]
            if field.strip():
                trimmed.append((end - len(field.lstrip()), start + len(field.rstrip())))
            else:  # A blank's last space stands for it, unless every field begins with one.
                trimmed.append((end - (len(field) > self._gap), end))
        return trimmed

    @cached_property
    def _sample(self) -> dict[int, list[Span]]:
        return {row: self._spans(row) for row in range(len(self._lines))}

    @cached_property
    def _lines(self) -> list[str]:
        return self._sheet.lines[:_ROWS_COMPARED]

    @cached_property
    def _gap(self) -> int:
        """The spaces that always come before a cell."""
        mark = self._sheet.separator
        return int(mark == WORDS or all(_is_spaced(line, mark) for line in self._lines))

    @cached_property
    def _may_be_aligned(self) -> bool:
        mark = self._sheet.separator
        if mark in (CHARACTERS, "\t") or len(self._lines) == 1:
            return False
        padding = f" {mark}", mark + " " * (self._gap + 1)
        return mark == WORDS or any(each in line for line in self._lines for each in padding)

    @cached_property
    def _is_right_aligned(self) -> bool:
        """Whether some column has words of different lengths that end level."""
        return any(
            len(set(column)) > 1 and len({end for _, end in column}) == 1
            for column in zip(*self._sample.values(), strict=True)
        )


def as_field(word: str, separator: str, is_quoted: bool = False) -> str:
    if is_quoted or separator in word or '"' in word:
        return '"' + word.replace('"', '""') + '"'
    return word


def _is_spaced(line: str, separator: str) -> bool:
    return line.rstrip().removesuffix(separator).count(separator) <= line.count(f"{separator} ")
