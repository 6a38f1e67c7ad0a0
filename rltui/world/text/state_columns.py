"""Interpret the header of a table of values or a policy, whose columns may be actions."""

import re
from collections.abc import Sequence

from rltui.errors import InputError
from rltui.world.text import rows
from rltui.world.text.headings import Heading, get_column_name
from rltui.world.world import World

ACTION_PREFIXES = ("q:", "chance:")  # Of a column that belongs to one action.

_SUFFIX = r"(?:\*|\^?π|[_ ^]?(?:star|pi))?(?: ?\(s\))?(?: (?:after|in) [\w, ]+)?"
VALUE_TITLE = re.compile(rf"(?i)(?:V|U|max[ _]Q|(?:state_|optimal[ _])?values?){_SUFFIX}")
POLICY_TITLE = re.compile(
    r"(?i)(?:optimal[ _]|greedy[ _])?policy|(?:π|pi)(?:\*|[_ ]?star)(?:\(s\))?|(?:π|pi)\*?\(s\)"
    r"|(?:best|greedy|likeliest|optimal)[ _]?actions?(?: (?:under|for) .*)?"
)
_Q_TITLE = re.compile(rf"(?i)(?:Q|q[ _-]?values?){_SUFFIX}(?: ?\(s, ?a\))?")
_RESULT_COLUMNS = {
    "row": "row",
    "column": "column",
    "col": "column",
    "sweep": "round",
    "round": "round",
    "visits": "",
    "untried": "",
    "π": "chance",
}
_SEPARATORS = rows.BAR, ",", ";", "\t", rows.WIDE_GAP, rows.SPACE


def classify_columns(
    line_number: int, line: str, body: Sequence[str], world: World | None
) -> Heading | None:
    """Return `line` as the header of the lines in `body`, or None if it is not one.

    Beside the canonical names, a column may be `policy`, `row`, `column`, `round`, `q:ACTION`,
    `chance:ACTION`, `state:STATE` in a transposed Q table, `cell:N` for column N of a map, or
    `entry` for cells that may be values or actions.
    """
    for separator in _SEPARATORS:
        if separator not in line and separator != rows.SPACE:
            continue
        dialect = rows.Dialect(separator, groups_brackets=separator != rows.WIDE_GAP)
        for header in (rows.remove_trailing_comments(line, separator), line):
            cells = [
                re.sub(r"^(\*\*|\$)(.+)\1$", r"\2", cell) for cell in dialect.split_line(header)
            ]
            is_indented = dialect.is_whitespace and line[0].isspace()
            if is_indented and body and _has_row_labels(body[0], dialect, len(cells)):
                cells = cells if cells and _is_corner(cells[0]) else ["", *cells]
            if len(cells) < (1 if separator in (rows.BAR, rows.SPACE) else 2):
                continue
            columns = None
            if world:
                columns = _name_numbered_columns(cells, body, dialect, world)
                columns = columns or _name_transposed_columns(cells, body, dialect, world)
            if columns := columns or _name_columns(cells, world):
                return Heading(line_number, separator, tuple(cells), tuple(columns), "state")
    return None


def _has_row_labels(first_row: str, dialect: rows.Dialect, name_count: int) -> bool:
    """Whether `first_row` has one more cell than the header has names."""
    # Between columns of negative numbers, pandas leaves only one space.
    widened = re.sub(r" (?=-[0-9])", "  ", first_row)
    return any(len(dialect.split_line(row)) == name_count + 1 for row in (first_row, widened))


def _name_numbered_columns(
    cells: list[str], body: Sequence[str], dialect: rows.Dialect, world: World
) -> list[str] | None:
    """pandas numbers unnamed columns from 0. They are a map's columns, one vector, or actions."""
    has_corner = len(cells) > 1 and _is_corner(cells[0])
    labels, corner = (cells[1:], ["state"]) if has_corner else (cells, [])
    if not is_range(labels) or not (has_corner or _is_above_floats(body, dialect)):
        return None
    if world.is_map and (len(body), len(labels)) == world.shape:
        return corner + [f"cell:{label}" for label in labels]
    if len(labels) == 1:
        return None if has_corner and is_state(cells[0], world) else [*corner, "entry"]
    if len(labels) == len(world.actions) and sorted(labels) != sorted(world.actions):
        return corner + [f"q:{action}" for action in world.actions]
    return None


def _name_transposed_columns(
    cells: list[str], body: Sequence[str], dialect: rows.Dialect, world: World
) -> list[str] | None:
    """`DataFrame(dict_of_dicts)` has a column for each state and a row for each action."""
    if len(cells) < 3 or _name_column(cells[0]) not in ("", "action"):
        return None
    if not all(is_state(cell, world) for cell in cells[1:]) or set(cells[1:]) <= set(world.actions):
        return None
    labels = ("".join(dialect.split_line(line)[:1]) for line in body)
    if not all(is_action(label, world) for label in labels):
        return None
    return ["action", *(f"state:{cell}" for cell in cells[1:])]


def _name_columns(cells: list[str], world: World | None) -> list[str] | None:
    """If every action heads a column, then names such as `S` and `R` are actions too."""
    has_corner = len(cells) > 1 and _is_corner(cells[0])
    first_label = int(has_corner)
    names = list(map(_name_column, cells))
    is_wide = world is not None and _covers_actions(cells[first_label:], world)
    if world and not (is_wide and has_corner) and _is_data_row(cells, names, is_wide, world):
        return None

    may_be_wide = has_corner and not {"value", "action", "policy"} & set(names[1:])
    prefix = "chance:" if cells[0] == "π" else "q:"
    for index, cell in enumerate(cells[first_label:], first_label):
        is_candidate = is_wide or (may_be_wide and names[index] is None)
        if is_candidate and (is_action(cell, world) if world else cell[:1].isalpha()):
            names[index] = prefix + cell
    has_actions = any(name and name.startswith(ACTION_PREFIXES) for name in names)
    if has_corner and not {"state", "row"} & set(names[1:]) and (has_actions or not names[0]):
        names[0] = "state"
    if "policy" in names and "chance" in names:
        names[names.index("policy")] = "action"
    return _validate_names(names, cells, world)


def _is_data_row(cells: list[str], names: list[str | None], is_wide: bool, world: World) -> bool:
    """A table may have no header, and states or actions whose names are also those of columns."""
    if is_wide and any(map(str.isdigit, cells)) and "state" not in names:
        return True
    if not is_state(cells[0], world) or cells[0] == "state" or names == ["state", "action"]:
        return False
    return names[0] not in ("state", "action", "value") or is_action(cells[-1], world)


def _validate_names(
    names: list[str | None], cells: list[str], world: World | None
) -> list[str] | None:
    known = [name for name in names if name is not None]
    used = [name for name in known if name]
    has_entries = any(name in ("value", "action", "policy") or ":" in name for name in used)
    if len(known) < len(names) or len(set(used)) < len(used) or not has_entries:
        return None
    if ("row" in used) != ("column" in used):
        return None
    # The first row of a map of arrows may be `S v`, and that of a list of actions may be `a`.
    is_terse = max(map(len, cells)) == 1 and not any(":" in name for name in used)
    if is_terse and "" not in cells and "state" not in used:
        return known if cells == ["V"] and not (world and world.is_map) else None
    return known


def _name_column(cell: str) -> str | None:
    if match := re.fullmatch(r"(?i)(q|chance)_(?!values?$|star$|pi$)(.+)", cell):
        return f"{match[1].lower()}:{match[2]}"
    if match := re.fullmatch(r"Q\*?[(\[](?:(?:s|state), ?)?(?![as]\)|action\))([^,]+)[)\]]", cell):
        return f"q:{match[1]}"
    if VALUE_TITLE.fullmatch(cell) or _Q_TITLE.fullmatch(cell):
        return "value"
    if POLICY_TITLE.fullmatch(cell):
        return "policy"
    if cell.casefold() in _RESULT_COLUMNS:
        return _RESULT_COLUMNS[cell.casefold()]
    name = get_column_name(re.sub(r"(?<=\w) ?\(.*\)$", "", cell.strip("*`")))
    return name if name in ("state", "action", "value", "chance", "") else None


def _is_corner(cell: str) -> bool:
    """Whether `cell` may head the column of row labels."""
    is_matrix_name = (
        cell == "π" or _Q_TITLE.fullmatch(cell) or re.match(r"(?i)s(tate)? ?[/\\]", cell)
    )
    return bool(is_matrix_name) or (cell != "visits" and _name_column(cell) in ("state", ""))


def _is_above_floats(body: Sequence[str], dialect: rows.Dialect) -> bool:
    """A row `0,1` is pandas' header, and not data, if the first column below it has decimals."""
    first_cells = [cell for line in body[:100] for cell in dialect.split_line(line)[:1]]
    return bool(first_cells) and all("." in cell or "e-" in cell for cell in first_cells)


def _covers_actions(cells: Sequence[str], world: World) -> bool:
    found = {world.find_action(cell) for cell in cells if is_action(cell, world)}
    return len(found) >= len(world.actions) > 1


def is_range(cells: Sequence[str]) -> bool:
    """Whether `cells` are 0, 1, 2 and so on."""
    return all(parse_index(cell) == index for index, cell in enumerate(cells))


def parse_index(cell: str) -> int | None:
    """Parse a non-negative integer, which `numpy.savetxt` writes as 1.000000000000000000e+00."""
    is_index = re.fullmatch(r"[0-9]{1,9}|[0-9]\.[0-9]{18}e\+0[0-8]", cell)
    return int(float(cell)) if is_index and float(cell).is_integer() else None


def is_state(cell: str, world: World) -> bool:
    if names := world.model().mdp.names:  # `find_state` is slow to fail: it looks for a suggestion.
        return cell in names.states
    try:
        world.find_state(cell)
    except InputError:
        return False
    return True


def is_action(cell: str, world: World) -> bool:
    try:
        world.find_action(cell)
    except InputError:
        return False
    return True


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe with which rltui's CSV stops a spreadsheet from evaluating a name."""
    return cell[1:] if re.match(r"'+\s*[-=+@]", cell) else cell
