"""Recognise files that were written for other programs, to name the real cause of a failure."""

import codecs
import re
from pathlib import Path

from rltui import checks, files
from rltui.errors import InputError, Place
from rltui.world.text.sheet import Sheet

FOR_TRANSITIONS = "put a row above them that names the columns: state action next chance reward"

_TRANSITIONS = f"this looks like a list of transitions, and not a map; {FOR_TRANSITIONS}"
_HEADING = (
    "this looks like the heading of a table of transitions; it must be the first row below any "
    "'---' line that ends the settings, and name the columns state and next"
)
_THIN_WALLS = (
    "this maze has lines between its cells, but here a wall fills a whole cell; redraw it with "
    "one character for each cell, '#' for a wall and '.' for floor"
)
_SIZE = "this line looks like the map's size, which is not needed; delete it"
_SIZE_WORD = r"(?:n_?|num_?)?(?:rows?|col(?:umn)?s?|width|height|size|dim(?:ension)?s?)"
_COLUMN_NAME = (
    r"\"?(?:from|to|source|target|src|dst|s'?|a|p|r|(?:next|from|to)?[_ ]?state|next|action"
    r"|prob(?:ability)?|chance|reward|done)\"?"
)

_NEITHER = "this is neither a map nor a table: it looks like a list of"
_PRISM_SIZES = re.compile(r"[0-9]+ [0-9]+(?: [0-9]+)?|[dc]tmc|mdp")
_PRISM_ROW = re.compile(r"[0-9]+(?: [0-9]+){1,2} [0-9.eE/-]+(?: [A-Za-z_]\w*)?")
_NODE_DEFINITION = re.compile(r"\w+ *: *\[ *\w+ *[],]|\w\w+ *(?:-+>|→) *\w|\w+ +-+> +\w|digraph\b")
_SIGNATURES = [
    (rb'(?s)\{.*"(?:cells|nbformat)" *:', "a Jupyter notebook"),
    (rb'\{ *"step" *:', "a trace of steps"),
    (rb'\{\s*["\'(0-9]', "JSON or a Python dict"),
    (rb"PK\x03\x04", "an Excel workbook, a Word document or another ZIP archive"),
    (rb"\x93NUMPY", "NumPy's binary format"),
    (rb"\x80[\x02-\x05]", "a Python pickle"),
    (rb"%PDF", "a PDF"),
    (rb"\x89PNG|\xff\xd8\xff|<svg", "an image"),
    (rb"(?:#.*+\s++)*+(?:import \w|from \S+ import |def \w+\(|class \w+[(:])", "Python source"),
    (rb"(?:#.*+\s++)*+format *= *[0-9]", "a saved moment"),
    (rb"(?m)(?:#.*+\s++)*+(?:(?:title|about|gamma) *=|\[\[?\w+\]\]?\s*$)", "a lesson or a world"),
]

# The first of these that any line begins with is the cause.
_SIGNS = [
    (r"```", "this is a Markdown fence, not part of the map; delete it"),
    (r"sep=.$", "this line is a spreadsheet's note of the separator, and is not needed; delete it"),
    (
        r"type\s+(?:octile|tile)\b",
        "this is the header of a Moving AI map; replace its lines, down to 'map', with [tiles], "
        "a line for each tile, and '---'. In that format @, O and T are walls, and G and S "
        'are floor: "@" = { kind = "wall" }',
    ),
    (r"(?:num_?states|num_?actions|transitions?|mdptype)\b|(?:states|T)\s*:", _TRANSITIONS),
    (
        rf"(?=.*(?:\w\w|')){_COLUMN_NAME}(?:[\s,;]+{_COLUMN_NAME}){{2,}}$",
        _HEADING,
    ),
    (r"(?:\+-+\+|o--+o)[-+o ]*$|\+(?: +\+)+-+\+|[┌╔┏╭].*[─═━]", _THIN_WALLS),
    (r"\|[ _|]*_[ _|]*\|$", _THIN_WALLS),
    (
        r"\|(?:\s*:?-+:?\s*\|)+$|\|?(?: [^|\s]+ +\|){2,}",
        "this looks like a table with '|' between its cells; put spaces or commas between "
        "them, and delete any ruled lines",
    ),
    (
        r"(?!actions|wind|change_at)(?:\w+\s*=\s*)?(?:(?:np\.)?array\()?\[\s*(?:\[|$|['\"])"
        r"|[\[({].*,.*[\])}],?$",
        "this looks like a Python list; write one row a line, with no brackets, quotes or commas",
    ),
    (
        r"([\"'])[^\"',;]{2,}\1\s*,?$",
        "this row is in quotes, as in a program; write one row a line, with no quotes or commas",
    ),
    (rf"{_SIZE_WORD}[\s:,;]+[0-9]+|[0-9]+\s*[x×]\s*[0-9]+[\s,;]*$", _SIZE),
]


def identify_non_table(path: Path) -> str | None:
    """Describe a file that is of a well-known kind other than a table, by its first bytes."""
    if not path.is_file():  # A pipe can be read only once.
        return None
    start = files.read_bytes(path)[:2000].removeprefix(codecs.BOM_UTF8).lstrip()
    return next((kind for pattern, kind in _SIGNATURES if re.match(pattern, start)), None)


def _identify_foreign_world(sheet: Sheet) -> InputError | None:
    """Recognize an MDP that is written as node definitions, or in PRISM's explicit format."""
    numbered_lines = zip(
        sheet.numbers, (line[:500].strip() for line in sheet.lines[:200]), strict=False
    )
    lines = {
        number: line for number, line in numbered_lines if not re.match("# *[A-Za-z]|//", line)
    }
    if not lines:
        return None
    first, *others = lines.values()
    is_rectangle = len({len(line.split()) for line in lines.values()}) == 1
    if (
        _PRISM_SIZES.fullmatch(first)
        and all(map(_PRISM_ROW.fullmatch, others))
        and not is_rectangle
    ):
        hint = "replace this line with a header, such as: state action next chance"
        problem = f"{_NEITHER} transitions in PRISM's format; {hint}"
        return InputError(problem, Place(sheet.source, min(lines), 1))
    for number, line in lines.items():
        if _NODE_DEFINITION.match(line):
            hint = "write a row for each outcome, below the header: state action next chance reward"
            return InputError(f"{_NEITHER} a graph's nodes; {hint}", Place(sheet.source, number, 1))
    return None


def other_format(sheet: Sheet) -> InputError | None:
    """For a sheet that cannot be read as it is."""
    if error := _identify_foreign_world(sheet):
        return error
    lines = [line[:500].strip() for line in sheet.lines[:200]]
    for pattern, problem in _SIGNS:
        for number, line in zip(sheet.numbers, lines, strict=False):
            if re.match(pattern, line, re.IGNORECASE):
                return InputError(problem, Place(sheet.source, number, 1))
    start = Place(sheet.source, sheet.numbers[0], 1)
    if not sheet.is_rectangle() and _begins_with_size(sheet):
        return InputError(_SIZE, start)
    uncommented = [line for line in lines if not re.match("# *[A-Za-z]{2}|//", line)]
    return InputError(_TRANSITIONS, start) if _lists_chances(uncommented) else None


def _begins_with_size(sheet: Sheet) -> bool:
    """Whether it begins with a few whole numbers, one of which counts the rows below."""
    top = ""
    for count, line in enumerate(sheet.lines[:2], 1):
        top += f"{line.strip()} "
        if not re.fullmatch(r"(?:[0-9]{1,7}[\s,;]+){1,3}", top):
            break
        if len(sheet.lines) - count in map(int, re.findall("[0-9]+", top)):
            return True
    return False


def _lists_chances(lines: list[str]) -> bool:
    """Whether the rows are like `A B 0.5`: a few names, and a column of chances."""
    rows = [re.split(r"[\s,;]+", line) for line in lines]
    if len(rows) < 2 or any(not 3 <= len(row) <= 6 or {".", "#", ""} & set(row) for row in rows):
        return False
    return any(
        all(checks.NUMBER.fullmatch(word) and 0 <= float(word) <= 1 for word in column)
        and any(0 < float(word) < 1 for word in column)
        for column in zip(*rows, strict=False)
    )
