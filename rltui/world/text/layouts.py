"""Recognize the layout of a file of values or a policy, and reshape it to one row per entry.

The layouts are those of people, pandas, NumPy and rltui itself: long or wide, with or without a
header and row labels, alone or as the tables of a printed report.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np

from rltui import files
from rltui.arrays import Ints
from rltui.errors import InputError, Place
from rltui.mdp.state_lists import name_of
from rltui.world.text import rows
from rltui.world.text.columns import Columns, read_columns
from rltui.world.text.headings import Heading, find_heading
from rltui.world.text.lookalikes import validate_hash_rows
from rltui.world.text.reports import split_report
from rltui.world.text.sheet import Sheet, find_sheet_of_shape
from rltui.world.text.state_columns import (
    ACTION_PREFIXES,
    POLICY_TITLE,
    VALUE_TITLE,
    classify_columns,
    is_range,
    is_state,
    parse_index,
    unescape_formula,
)
from rltui.world.world import World

_Cells = dict[str, list[str]]  # The cells of each column, by its name.

_MAX_TITLE_LINES = 3
_ARRAY_LITERAL = re.compile(
    r"\s*(?:(?:np\.)?array\()?(\[(?:[][\s,0-9.e+-]|inf|nan|'[^][',\"\n]*')*\])"
    r"(?:,\s*dtype=[\w.<']+)?\)?\s*"
)
_ARRAY_ITEM = re.compile(r"'([^']*)'|([^\s,]+)")
_NUMPY_SCALAR = re.compile(r"np\.(?:float[0-9]+|int[0-9]+|str_)\(([^()]*)\)")
# `cool: 3.5` or `V(cool) = 3.5`
_VALUE_EQUATION = re.compile(
    r'(?:[VU]\*?[(\[](?P<argument>[^"]+)[)\]]|(?P<state>\([0-9, ]+\)|\w[\w -]*?))'
    r" ?[:=] +(?P<value>[-+−]?[0-9.]+(?:e[-+]?[0-9]+)?)"
)
_PANDAS_INDEX_NAME = re.compile(r"\A( +\S.*\n)\w+ {2,}$", re.MULTILINE)
_PANDAS_FOOTER = re.compile(r"^(?:Name: .*, )?dtype: \w+$", re.MULTILINE)
_NUMBER = re.compile(r"(?i)[-+−]?(?:[0-9.,/]*[0-9]\.?(?:e[-+]?[0-9]+)?|nan|inf)")


@dataclass
class StateTables:
    """What a file holds. Each table has a `state` column."""

    values: Columns | None = None  # With `value`.
    action_values: Columns | None = None  # With `action` and `value`.
    policy: Columns | None = None  # With `action`, and perhaps `chance`.
    is_unlabeled: bool = False  # The same cells are offered both as values and as a policy.
    is_positional: bool = False  # States or actions were identified by their indices.


def normalize_text(text: str) -> str:
    """Normalize newlines, and remove what `print` adds to a list, an array or a data frame."""
    text = files.with_plain_newlines(text)
    if match := _ARRAY_LITERAL.fullmatch(_NUMPY_SCALAR.sub(r"\1", text)):
        array_rows = list(map(_split_array_row, re.findall(r"\[([^][]*)\]", match[1])))
        if "'" in match[1] and match[1].count("[") == 1:  # A vector of actions.
            return "\n".join(["policy", *array_rows[0]])
        return "\n".join(map(" ".join, array_rows))
    if table := _convert_value_equations(text):
        return table
    text = _PANDAS_INDEX_NAME.sub(r"\1", text)
    return _PANDAS_FOOTER.sub("", text) if "dtype: " in text else text


def _split_array_row(row: str) -> list[str]:
    """Return the items as cells for a whitespace-separated table. A blank string becomes `.`."""
    items = (number or string.strip() or "." for string, number in _ARRAY_ITEM.findall(row))
    return [f'"{item}"' if " " in item else item for item in items]


def _convert_value_equations(text: str) -> str | None:
    """Return CSV with the same line numbers, if each line of `text` assigns one state's value."""
    lines = []
    for line in map(str.strip, text.split("\n")):
        if match := _VALUE_EQUATION.fullmatch(line):
            state = match["state"] or re.sub(r"^[0-9]+, ?[0-9]+$", r"(\g<0>)", match["argument"])
            lines.append(f'"{state}",{match["value"]}')
        elif line:
            return None
        else:
            lines.append("")
    return "\n".join(lines)


def read_state_tables(text: str, source: str, world: World | None) -> StateTables | None:
    """Return None if `text` can only be a map in the shape of `world`, for `Sheet` to read."""
    reader = _LayoutReader(source, world)
    if sections := split_report(text):
        for title, section in sections:
            if not reader.read_with_header(section, title):
                reader.read_without_header(section, title)
    elif not reader.read_with_header(text):
        if world and world.is_map and not _is_table_for_map(text, source, world):
            return None
        reader.read_without_header(text)
    return reader.tables


def _is_table_for_map(text: str, source: str, world: World) -> bool:
    """Whether a file with no header lists cells, or has a row or a number for each state."""
    if re.match(r'\s*"?[(\[] *[0-9]', rows.blank_ignored_lines(text)):
        return True
    if find_sheet_of_shape(Sheet.of(source, text, 1, lambda word: False), world.shape):
        return False
    lines = [line for _, line in _iterate_lines(text)]
    widths = {len(_split_unlabeled_line(line)[1]) for line in lines[:100]}
    is_vector = len(lines) == 1 and widths == {world.size}
    is_grid = len(lines) == world.shape[0] and widths == {world.shape[1]}  # But for comments.
    return len(lines) == world.size or is_vector or is_grid


def _iterate_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that may be a header or a row."""
    for number, line in enumerate(rows.blank_ignored_lines(text).split("\n"), 1):
        if line and not re.fullmatch("sep=.", line):
            yield number, line


def _split_unlabeled_line(line: str) -> tuple[str, list[str]]:
    """Return the separator and the cells of a row that has no header above it."""
    line = rows.remove_trailing_comments(line, rows.BAR if line[0] == "|" else rows.SPACE).rstrip()
    bare = re.sub(r'\([^()]*\)|\[[^][]*\]|"[^"]*"', "x", line)
    separator = next((mark for mark in "|;\t," if mark in bare), rows.SPACE)
    return separator, rows.Dialect(separator, groups_brackets=True).split_line(line)


class _LayoutReader:
    """Collects the tables of one file. A later table replaces an earlier one of its kind."""

    def __init__(self, source: str, world: World | None) -> None:
        self.source, self.world, self.tables = source, world, StateTables()

    def read_with_header(self, text: str, title: str = "") -> bool:
        """Return False if `text` has no header."""
        if not (heading := self._find_header(text)):
            return False
        is_grid = "cell:0" in heading.columns  # A `#` in it is a wall.
        omissible = _list_omissible_columns(heading)
        table = read_columns(self.source, text, heading, omissible, has_comments=not is_grid)
        validate_hash_rows(table)
        columns = {name: table.get_cells(name) for name in table.cells}
        self._add_table(columns, table.lines, table.heading.separator, title)
        return True

    def read_without_header(self, text: str, title: str = "") -> None:
        first_lines = [line for _, line in islice(_iterate_lines(text), 2)]
        if not first_lines:
            raise InputError("the file has no rows", Place(self.source))
        # A policy's first row may be a terminal state alone, which does not show the separator.
        first_rows = map(_split_unlabeled_line, first_lines)
        separator, first_row = max(first_rows, key=lambda row: len(row[1]) > 1)
        names = tuple(map(str, range(len(first_row))))
        omissible = ["1"] if len(names) == 2 and not _NUMBER.fullmatch(first_row[1]) else []
        table = read_columns(self.source, text, Heading(0, separator, names, names), omissible)
        columns = list(map(table.get_cells, names))
        lines, world = table.lines, self.world
        is_row_vector = world is not None and len(table) == 1 and len(first_row) == world.size
        is_row_vector = is_row_vector and all(map(_NUMBER.fullmatch, first_row))
        if world and is_row_vector and not (len(first_row) <= 3 and is_state(first_row[0], world)):
            columns, lines = [first_row], lines.repeat(len(first_row))
        named_columns = dict(zip(self._infer_columns(columns), columns, strict=True))
        self._add_table(named_columns, lines, table.heading.separator, title)

    def _find_header(self, text: str) -> Heading | None:
        lines = list(_iterate_lines(text))
        if not lines:
            return None
        for index, (number, line) in enumerate(lines[: _MAX_TITLE_LINES + 1]):
            body = [row for _, row in lines[index + 1 :]]
            if heading := classify_columns(number, line, body, self.world):
                if index and not {"state", "row"} & set(heading.columns):
                    break
                return None if self._is_map_row(heading, body) else self._choose_gap(heading)
            if not self._may_be_title(line):
                break
        number, line = lines[0]
        for above_number, above in enumerate(text.split("\n", number)[: number - 1], 1):
            if above.startswith("#"):  # `numpy.savetxt` writes its header as a comment.
                heading = classify_columns(above_number, above[1:], [line], self.world)
                if heading and len(heading.columns) == len(_split_unlabeled_line(line)[1]):
                    return heading
        heading = find_heading(text, 0, ["value", "action"])
        if heading and max(map(len, heading.written)) > 1:  # This names the column at fault.
            heading.checked(self.source, ("state",), ("action", "value", "chance"), "state")
        return None

    def _may_be_title(self, line: str) -> bool:
        """A line of words above the header, such as the student's name, is skipped."""
        first_cell = "".join(_split_unlabeled_line(line)[1][:1])
        is_word = re.match(r"[^\W\d]{2}", first_cell) is not None
        return is_word and self.world is not None and not is_state(first_cell, self.world)

    def _is_map_row(self, heading: Heading, body: list[str]) -> bool:
        """The first row of a map of arrows may happen to be `S v`, or that of values `0 1 2`."""
        if not (self.world and self.world.is_map) or max(map(len, heading.written)) > 1:
            return False
        return len(body) + 1 == self.world.shape[0] and not any("(" in line for line in body)

    def _choose_gap(self, heading: Heading) -> Heading:
        """Single spaces are first taken to be inside names only if the world has such names."""
        if heading.separator != rows.WIDE_GAP:
            return heading
        names = [*self._list_states(), *self.world.actions] if self.world else []
        has_spaces = any(" " in name for name in names)
        return heading if has_spaces else heading._replace(separator=rows.SPACE)

    def _infer_columns(self, columns: list[list[str]]) -> list[str]:
        """Name the columns of a table that has no header, from their number and their cells."""
        world, width, first = self.world, len(columns), columns[0]
        actions = world.actions if world else ()
        wide = [f"entry:{action}" for action in actions]
        if world and all(map(_NUMBER.fullmatch, first)):
            if world.is_map and (len(first), width) == world.shape:
                return [f"cell:{column}" for column in range(width)]
            is_named = set(first) <= set(self._list_states())
            is_named |= all(map(str.isdigit, first)) and is_state(first[0], world)
            is_counter = is_range(first) or is_range(["0", *first])
            if width > 1 and width == len(actions) and not (is_named or is_counter):
                return wide
        if width <= 2:
            return ["state", "entry"][-width:]
        has_actions = not world or not _NUMBER.fullmatch(columns[1][0]) or columns[1][0] in actions
        if width == 3 and (has_actions or len(set(first)) < len(first) or len(actions) != 2):
            return ["state", "action", "value"]
        if width == len(actions) + 1:
            return ["state", *wide]
        raise InputError(
            f"the table has no header, and its {width} columns fit no layout; begin it with a row "
            "such as: state value",
            Place(self.source),
        )

    def _add_table(self, columns: _Cells, lines: Ints, separator: str, title: str) -> None:
        """`columns` has the names that `classify_columns` or `_infer_columns` gives."""
        columns, lines = _stack_states(*_select_last_round(columns, lines))
        states = self._identify_states(columns, len(lines))
        source, tables = self.source, self.tables

        def build(lines: Ints = lines, **cells: list[str]) -> Columns:
            table = Columns.from_cells(source, lines, {"state": states} | cells)
            return replace(table, heading=Heading(0, separator, (), ()))

        def stack_actions(prefix: str, name: str) -> Columns | None:
            actions, entries = _stack_columns(columns, prefix)
            if not any(entries):
                return None
            row_indices = np.arange(len(lines)).repeat(len(actions) // len(lines))
            row_indices = row_indices[list(map(bool, entries))]
            return build(
                lines[row_indices],
                state=[states[row] for row in row_indices.tolist()],
                action=list(compress(actions, entries)),
                **{name: list(filter(None, entries))},
            )

        if "value" in columns and "action" in columns:
            tables.action_values = build(action=columns["action"], value=columns["value"])
        elif "value" in columns:
            tables.values = build(value=columns["value"])
        if actions := columns.get("policy") or columns.get("action"):
            if "chance" in columns:
                tables.policy = build(action=actions, chance=columns["chance"])
            elif _has_one_value_per_state(states, columns):
                tables.policy = build(action=actions)
        tables.action_values = stack_actions("q:", "value") or tables.action_values
        tables.policy = stack_actions("chance:", "chance") or tables.policy

        if entries := columns.get("entry"):
            if not POLICY_TITLE.fullmatch(title):
                tables.values = build(value=entries)
            if not VALUE_TITLE.fullmatch(title):
                tables.policy = build(action=entries)
            tables.is_unlabeled = not (
                POLICY_TITLE.fullmatch(title) or VALUE_TITLE.fullmatch(title)
            )
        elif action_values := stack_actions("entry:", "value"):
            tables.action_values, tables.policy = action_values, stack_actions("entry:", "chance")
            tables.is_unlabeled = tables.is_positional = True

    def _identify_states(self, columns: _Cells, row_count: int) -> list[str]:
        """Return each row's state: by name, by row and column, by index, or by position."""
        if "row" in columns:
            cells = zip(columns["row"], columns["column"], strict=True)
            return [f"({row},{column})" for row, column in cells]
        labels, world = columns.get("state"), self.world
        if labels and not (world and self._are_indices(labels, world)):
            escaped = {label for label in set(labels) if label != unescape_formula(label)}
            if not escaped or (world and escaped <= set(self._list_states())):
                return labels
            return list(map(unescape_formula, labels))
        if not world:
            return [""] * row_count
        states, self.tables.is_positional = self._list_states(), True
        if labels:
            return [states[int(float(label))] for label in labels]
        if row_count > world.size or world.terrain().stood_on[row_count:].any():
            raise InputError(
                f"the table names no states and has {row_count:,} rows, but the world has "
                f"{world.size:,} states; give a row for each, or add a column of states",
                Place(self.source),
            )
        return states[:row_count]

    def _are_indices(self, labels: Sequence[str], world: World) -> bool:
        """Labels are indices if they are not names, and cover each state that has a choice."""
        distinct = list(dict.fromkeys(labels))
        indices = set(map(parse_index, distinct))
        if None in indices:
            return False
        if numbered := set(map(parse_index, self._list_states())) - {None}:
            return not indices <= numbered and is_range(distinct) and len(distinct) == world.size
        required = set(np.flatnonzero(world.terrain().has_choice).tolist())
        return required <= indices <= set(range(world.size))

    def _list_states(self) -> list[str]:
        assert self.world
        return list(map(name_of, self.world.state_keys(np.arange(self.world.size))))


def _list_omissible_columns(heading: Heading) -> list[str]:
    """A terminal state has no action, and a state has no Q for an action that it does not offer."""
    names = [name or "" for name in heading.columns]
    omissible = []
    if heading.separator in (rows.SPACE, rows.WIDE_GAP):
        omissible += [name for name in names if name.startswith(ACTION_PREFIXES)]
    if "value" not in names or names[-1] in ("action", "policy"):
        omissible += ["action", "policy", "chance"]
    if "policy" in names and names[-1] in ("", "value"):
        omissible.append(names[-1])
    return omissible


def _select_last_round(columns: _Cells, lines: Ints) -> tuple[_Cells, Ints]:
    """The CSV of a planning run lists every state once for each sweep or round."""
    rounds = columns.get("round")
    start = rounds.index(rounds[-1]) if rounds else 0
    return {name: cells[start:] for name, cells in columns.items()}, lines[start:]


def _stack_states(columns: _Cells, lines: Ints) -> tuple[_Cells, Ints]:
    """Reshape a map, or a table with a column for each state, so that each row has one state."""
    labels, entries = _stack_columns(columns, "cell:")
    if entries:
        width = len(entries) // len(lines)
        states = [f"({index // width},{column})" for index, column in enumerate(labels)]
        return {"state": states, "entry": entries}, lines.repeat(width)
    states, entries = _stack_columns(columns, "state:")
    if entries:
        width = len(entries) // len(lines)
        actions = [action for action in columns["action"] for _ in range(width)]
        return {"state": states, "action": actions, "value": entries}, lines.repeat(width)
    return columns, lines


def _stack_columns(columns: _Cells, prefix: str) -> tuple[list[str], list[str]]:
    """Return the column label and the text of each cell under a name with `prefix`, row by row."""
    names = [name for name in columns if name.startswith(prefix)]
    cells = [cell for row in zip(*map(columns.__getitem__, names), strict=True) for cell in row]
    labels = [name.removeprefix(prefix) for name in names]
    return labels * (len(cells) // max(len(labels), 1)), cells


def _has_one_value_per_state(states: list[str], columns: _Cells) -> bool:
    """Otherwise the table lists Q(s, a), and its actions are not a policy."""
    return len(set(zip(states, columns.get("value", states), strict=True))) == len(set(states))
