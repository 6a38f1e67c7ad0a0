"""Read the rows below a table's header into named columns. Every tabular file is read here."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, compress, count, islice
from typing import TypeVar
from unicodedata import east_asian_width

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.errors import InputError, Place, at, quoted
from rltui.world.text import rows
from rltui.world.text.headings import Heading
from rltui.world.text.rows import Dialect

MAX_ROWS = 2_000_000
TRUE_WORDS = ("true", "yes", "1", "1.0", "y", "t")
FALSE_WORDS = ("false", "no", "0", "0.0", "n", "f", "")

T = TypeVar("T")

_BATCH_SIZE = 256  # Rows.
_UNCLOSED_QUOTE = 'a quote (") opens on this line and is not closed on it; close it, or delete it'
_CELL_SPAN = re.compile(r'"[^"]*"|(?:\([^()]*\)|\S)+')
_WIDE_GAP_CELL_SPAN = re.compile(r"\S+(?: \S+)*")


@dataclass(frozen=True)
class Columns:
    """A dictionary-encoded table: each cell is an index into `vocabulary`."""

    source: str
    heading: Heading
    lines: Ints  # The line number of each row.
    vocabulary: list[str]  # The distinct cells of all columns.
    cells: dict[str, Ints]  # By canonical column name.
    hash_rows: Sequence[int] = ()  # The rows that begin with an unquoted `#`.
    short_rows: Sequence[int] = ()  # The rows whose omitted cell no alignment confirms.
    _cache: dict[tuple[str, ...], tuple[list[str], Ints]] = field(default_factory=dict, init=False)

    @classmethod
    def from_cells(
        cls, source: str, lines: Sequence[int] | Ints, cells: Mapping[str, Sequence[str]]
    ) -> "Columns":
        vocabulary, codes = _encode(chain.from_iterable(cells.values()))
        by_column = dict(zip(cells, codes.reshape(len(cells), len(lines)), strict=True))
        return cls(source, Heading(0, "", (), ()), np.array(lines, int), vocabulary, by_column)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> Place:
        return Place(self.source, int(self.lines[row]))

    def get_cells(self, column: str) -> list[str]:
        return list(map(self.vocabulary.__getitem__, self.cells[column].tolist()))

    def words(self, *columns: str) -> tuple[list[str], Ints]:
        """Return the distinct cells in order of first occurrence, and each row's index into them.

        Several `columns` are concatenated.
        """
        if columns not in self._cache:
            codes = np.concatenate([self.cells[column] for column in columns])
            first_rows = np.full(len(self.vocabulary), len(codes), np.int32)
            np.minimum.at(first_rows, codes, np.arange(len(codes), dtype=np.int32))
            distinct = codes[np.sort(first_rows[first_rows < len(codes)])]
            new_codes = np.empty(len(self.vocabulary), np.int32)
            new_codes[distinct] = np.arange(len(distinct))
            words = list(map(self.vocabulary.__getitem__, distinct.tolist()))
            self._cache[columns] = words, new_codes[codes]
        return self._cache[columns]

    def read(self, column: str, parse: Callable[[str], T]) -> tuple[list[T], Ints]:
        """Like `words`, with `parse` applied to each. An error is located at its first row."""
        words, codes = self.words(column)
        values: list[T] = []
        with at(lambda: self.place(int((codes == len(values)).argmax()))):
            values.extend(map(parse, words))
        return values, codes


def read_columns(
    source: str,
    text: str,
    heading: Heading,
    omissible: Collection[str] = (),
    has_comments: bool = True,
) -> Columns:
    """Read the rows of `text` below `heading`, in the first dialect that fits them all.

    A row may omit a cell of an `omissible` column, if it is certain which cell that is.
    """
    if text.count("\n") - heading.line > MAX_ROWS:
        raise InputError(f"the table is over the limit of {MAX_ROWS:,} rows", Place(source))
    *above, body = f"{text}\n".split("\n", heading.line)
    header_line = above[-1] if above else ""
    if header_line:  # Concatenated files repeat their header.
        body = f"\n{body}".replace(f"\n{header_line}\n", "\n\n")[1:]
    body = rows.blank_ignored_lines(body, heading.separator)
    if has_comments:
        body = rows.remove_trailing_comments(body, heading.separator)
    if not body or body.isspace():
        problem = f"the table has no rows; write one below this line for each {heading.row_name}"
        raise InputError(problem, Place(source, heading.line or None))

    errors = []
    for dialect in rows.list_dialects(heading.separator, body):
        try:
            return _TableReader(source, heading, header_line, body, dialect, omissible).read()
        except InputError as error:
            errors.append(error)
    # The dialect that fitted the most rows is probably the intended one.
    raise max(errors, key=lambda error: error.place.line or 0 if error.place else 0)


class _TableReader:
    """Reads a table's body in one dialect, and raises `InputError` at a row that does not fit."""

    def __init__(
        self,
        source: str,
        heading: Heading,
        header_line: str,
        body: str,
        dialect: Dialect,
        omissible: Collection[str],
    ) -> None:
        self.source, self.heading, self.dialect = source, heading, dialect
        self.header_line, self.body = header_line, body
        self.width = len(heading.columns)
        self.omissible = [index for index, name in enumerate(heading.columns) if name in omissible]
        self.lines = dialect.prepare_lines(body)
        self.is_row_start: Flags = np.fromiter(map(bool, self.lines), bool, len(self.lines))
        self.short_lines: list[int] = []

    @cached_property
    def original_lines(self) -> list[str]:
        return self.body.split("\n")

    def read(self) -> Columns:
        table_rows = chain.from_iterable(self._iterate_batches())
        raw_cells, codes = _encode(chain.from_iterable(table_rows))
        vocabulary = self.dialect.decode_cells(raw_cells)
        if vocabulary != raw_cells and len(set(vocabulary)) < len(vocabulary):
            vocabulary, merged_codes = _encode(vocabulary)
            codes = merged_codes[codes]
        by_column = codes.reshape(-1, self.width).T.copy()
        columns = zip(self.heading.columns, by_column, strict=True)
        line_indices = np.flatnonzero(self.is_row_start)
        hash_rows = []
        if "#" in self.body:
            first_lines = compress(self.original_lines, self.is_row_start)
            hash_rows = [row for row, line in enumerate(first_lines) if line.lstrip()[:1] == "#"]
        return Columns(
            self.source,
            self.heading._replace(separator=self.dialect.separator),
            line_indices + self.heading.line + 1,
            vocabulary,
            {name: column for name, column in columns if name},
            hash_rows,
            np.searchsorted(line_indices, self.short_lines).tolist(),
        )

    def _iterate_batches(self) -> Iterator[Iterable[list[str]]]:
        """Most batches need no Python code for each row, which would double the time."""
        reader, start = self.dialect.parse_lines(self.lines), 0
        while start < len(self.lines):
            try:
                batch = list(islice(reader, _BATCH_SIZE))
            except csv.Error:  # `_fit_rows` raises it again, and knows its line.
                yield self._fit_rows(start, len(self.lines))
                return
            end = reader.line_num
            is_regular = len(batch) == end - start and set(map(len, batch)) <= {0, self.width}
            yield batch if is_regular else self._fit_rows(start, end)
            start = end

    def _fit_rows(self, start: int, stop: int) -> Iterator[list[str]]:
        """Yield the rows of `lines[start:stop]`, each with a cell for each column."""
        reader, index = self.dialect.parse_lines(self.lines[start:stop]), start
        try:
            for row in reader:
                end = start + reader.line_num
                if end > index + 1:
                    self._validate_multiline_row(index, end)
                if len(row) >= self.width:
                    yield self._trim_row(row, index)
                elif row:
                    yield self._pad_row(row, index)
                index = end
        except csv.Error:
            is_quoted = '"' in self.lines[index]
            too_long = f"a cell is over the limit of {csv.field_size_limit():,} characters"
            raise self._build_error(_UNCLOSED_QUOTE if is_quoted else too_long, index) from None

    def _validate_multiline_row(self, start: int, end: int) -> None:
        """Only a column that is ignored, such as one of notes, may have line breaks in a cell."""
        # The body ends with an empty line, which only an unclosed quote makes part of a row.
        is_unclosed = end == len(self.lines)
        # Two stray quotes, such as ditto marks, would merge the rows between them.
        separator = None if self.dialect.is_whitespace else self.dialect.separator
        cell_counts = [len(line.split(separator)) for line in self.lines[start : start + 2]]
        if is_unclosed or min(cell_counts) >= self.width:
            raise self._build_error(_UNCLOSED_QUOTE, start)
        row = next(self.dialect.parse_lines(f"{line}\n" for line in self.lines[start:end]))
        for name, cell in zip(self.heading.columns, row, strict=False):
            if name and "\n" in cell.strip():
                problem = f"the {name} {quoted(cell)} has a line break in it; write it on one line"
                raise self._build_error(problem, start)
        self.is_row_start[start + 1 : end] = False

    def _trim_row(self, row: list[str], index: int) -> list[str]:
        """Drop a spreadsheet's padding, or a comment that has no space after its `#`."""
        surplus = "".join(row[self.width :]).strip()
        if surplus and not surplus.startswith("#"):
            raise self._build_width_error(row, index)
        return row[: self.width]

    def _pad_row(self, row: list[str], index: int) -> list[str]:
        """Insert the omitted cells where the alignment, or else the cells' types, put them."""
        if self.dialect.is_whitespace and (aligned := self._align_row(row, index)):
            return aligned
        candidates = []
        if len(row) == self.width - 1 and self.dialect.separator != rows.WIDE_GAP:
            padded = ([*row[:column], "", *row[column:]] for column in self.omissible)
            candidates = [cells for cells in padded if self._has_valid_types(cells)]
        if len(candidates) != 1:
            raise self._build_width_error(row, index)
        self.short_lines.append(index)
        return candidates[0]

    def _align_row(self, row: list[str], index: int) -> list[str] | None:
        """Return the padded row, if each cell is below exactly one name and flush with it."""
        pattern = _WIDE_GAP_CELL_SPAN if self.dialect.separator == rows.WIDE_GAP else _CELL_SPAN
        header_line, line = self.header_line, self.original_lines[index]
        names, cells = _find_spans(pattern, header_line), _find_spans(pattern, line)
        is_padded = "  " in header_line + line and "\t" not in header_line + line
        if not is_padded or len(names) != self.width or len(cells) != len(row):
            return None
        by_column = {}
        for cell, (start, end) in zip(row, cells, strict=True):
            above = [span for span in names if span[0] < end and start < span[1]]
            if len(above) != 1 or (start != above[0][0] and end != above[0][1]):
                return None
            by_column[names.index(above[0])] = cell
        if len(by_column) < len(row) or len({*by_column, *self.omissible}) < self.width:
            return None
        return [by_column.get(column, "") for column in range(self.width)]

    def _has_valid_types(self, row: list[str]) -> bool:
        cells = dict(zip(self.heading.columns, self.dialect.decode_cells(row), strict=True))
        flags = {cells.get(name, "").casefold() for name in ("done", "truncated")}
        return (
            flags <= {*TRUE_WORDS, *FALSE_WORDS}
            and re.fullmatch(r"[-+−–0-9.,/eE]*", cells.get("reward", "")) is not None
            and not (cells.get("next_action") and not cells.get("next"))
        )

    def _build_width_error(self, row: list[str], index: int) -> InputError:
        cells = self.dialect.decode_cells(row)
        if cells[0].startswith("#"):
            hint = "if it is a comment, put a space after the #"
        elif len(cells) < self.width:
            hint = 'give a cell for each, and write an empty one as ""'
        elif self.dialect.separator == rows.BAR:
            hint = r"write a bar in a name as \|"
        else:
            hint = "put quotes round a name that has spaces or commas in it, and write 0.5, not 0,5"
        return self._build_error(
            f"this row has {len(cells)} {'cell' if len(cells) == 1 else 'cells'}, "
            f"{quoted(' | '.join(cells))}, and the table has {self.width} columns; {hint}",
            index,
        )

    def _build_error(self, problem: str, index: int) -> InputError:
        return InputError(problem, Place(self.source, self.heading.line + index + 1))


def _encode(cells: Iterable[str]) -> tuple[list[str], Ints]:
    """Return the distinct `cells` in order of first occurrence, and each cell's index into them."""
    indices: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(indices.__getitem__, cells), np.int32)
    return list(indices), codes


def _find_spans(pattern: re.Pattern[str], line: str) -> list[tuple[int, int]]:
    """Return the start and end of each match in terminal columns, where a CJK character takes 2."""
    offsets = [0, *accumulate(1 + (east_asian_width(character) in "WF") for character in line)]
    return [(offsets[match.start()], offsets[match.end()]) for match in pattern.finditer(line)]
