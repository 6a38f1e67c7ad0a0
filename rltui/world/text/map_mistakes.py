"""Say why a map cannot be read, in terms of what its author was probably trying to write."""

import re
from collections import Counter

from rltui.errors import InputError, Place, quoted, unknown
from rltui.world.text.ambiguous_maps import CHOOSE_CELLS
from rltui.world.text.other_formats import other_format
from rltui.world.text.sheet import CHARACTERS, WORDS, Sheet
from rltui.world.tiles import Legend, normalised, tile_choices

_NOT_A_MAP = [
    (
        r"\s*([A-Za-z_]{2,})\s*:\s*(\S.*)",
        r"settings use '=' and go above a line of '---'; write \1 = \2, and '---' above the map",
    ),
    (
        r"\s*([a-z_]{4,})\s+([-+]?[0-9.]*[0-9])\s*$",
        r"this looks like a setting; write \1 = \2, and a line of '---' above the map",
    ),
    (
        r"\s*([A-Za-z_.]{2,}\s*=|\[\w+\])",
        "this looks like a setting; put the settings at the very top, then one line that holds "
        "only '---', then the map",
    ),
]


def unknown_cell(sheet: Sheet, legend: Legend, word: str) -> InputError:
    if error := other_format(sheet):
        return error
    row, column = sheet.find(word)
    line, place = sheet.lines[row][:500], sheet.place(row, column)
    line_start = Place(sheet.source, sheet.numbers[row], 1)
    for index, text in enumerate(sheet.lines[:200]):  # A bad divider makes the settings a map.
        if re.fullmatch(r"\s*(?:[-=]{2,}|—[-—]*)[\s,;]*", text[:500]):
            problem = "the line above the map must hold only three hyphens: ---"
            return InputError(problem, Place(sheet.source, sheet.numbers[index], 1))
    for pattern, problem in _NOT_A_MAP:
        if match := re.match(pattern, line):
            return InputError(match.expand(problem), line_start)
    if word == "\t":
        return InputError(
            "this row is indented by a tab and others are not; indent all alike", place
        )
    if "\0" in line:
        return InputError("the file is not UTF-8 text; save it again as UTF-8", line_start)
    if _is_comment(line, legend):
        return InputError(
            "this line looks like a comment, but in a map '#' is a wall; move it above a line of "
            "'---', or delete it",
            line_start,
        )
    if row == 0 and _is_title(sheet, legend):
        return InputError(
            "this line looks like a title; write it as title = \"…\", with a line of '---' below",
            line_start,
        )
    if number := re.search(r"([-+]?[0-9]+),([0-9]+)", word if sheet.separator == ";" else line):
        cure = f"{quoted(number[0])} has a decimal comma; write {number[1]}.{number[2]}"
        cure += f" (or {number[1]}{number[2]})" if len(number[2]) == 3 else ""
        return InputError(cure, place._replace(column=line.find(number[0]) + 1))
    if re.fullmatch(r"[-+]?(nan|inf|infinity|∞)", word, re.IGNORECASE):
        return InputError(f"a reward must be a finite number, not {quoted(word)}", place)
    if len(word) > 1 and re.fullmatch(r"\W?[-+]?[\d.]*\d\W?", word):
        return InputError(f"{quoted(word)} is not a plain number; write it like 10 or -1.5", place)
    if re.fullmatch(r"#[A-Z/0]+[!?]|#?N/A", word, re.IGNORECASE):
        problem = f"{quoted(word)} is a spreadsheet's error or missing value; put a tile there"
        return InputError(problem, place)
    if sheet.separator == CHARACTERS and re.match("[-+][0-9]", line[(place.column or 1) - 1 :]):
        return InputError("a signed number needs spaces between all the cells of the map", place)
    if sheet.is_spreadsheet and not any(any(cells[1:]) for cells in sheet.rows) and len(word) > 1:
        return InputError(f"this row ends with {sheet.separator!r}; delete it from each row", place)
    if sheet.is_spreadsheet and " " in word and all(map(legend.knows, word.split())):
        problem = f"this map mixes spaces and {sheet.separator!r} between cells; use one of them"
        return InputError(problem, place)
    return InputError(_define_it(word, legend), place)


def uneven_rows(sheet: Sheet) -> InputError:
    if error := other_format(sheet):
        return error
    usual, _ = Counter(map(len, sheet.rows)).most_common(1)[0]
    row = next(r for r, cells in enumerate(sheet.rows) if len(cells) != usual)
    count = len(sheet.rows[row])
    cure = "make the rows equally long"
    if sheet.separator == CHARACTERS and count < usual:
        cure += ", with '.' for floor at the end of a row"
    elif sheet.separator == WORDS and sheet.cut_by(CHARACTERS).is_rectangle():
        cure += f" or, if spaces are floor, {CHOOSE_CELLS}"
    elif sheet.is_spreadsheet and count == usual + 1 and not sheet.rows[row][-1]:
        cure = f"delete the {sheet.separator!r} at its end"
    elif sheet.separator == "," and re.search("[0-9],[0-9]", sheet.lines[row]):
        cure += ", and write any decimal comma as a point"
    return InputError(
        f"row {row} is too {'short' if count < usual else 'long'}: it has {count} "
        f"cell{'s' * (count != 1)}, and others have {usual}; {cure}",
        sheet.place(row, min(count, usual)),
    )


def _is_comment(line: str, legend: Legend) -> bool:
    prose = re.match(r"\s*(?:#|//) ?([^\W\d_]{3,})(?::? |$)", line)
    return prose is not None and not legend.knows(prose[1]) and prose[1][1:].islower()


def _is_title(sheet: Sheet, legend: Legend) -> bool:
    first, *others = sheet.lines
    top = sheet.rows[0]
    if sheet.is_spreadsheet and sheet.is_rectangle() and (not top[0] or legend.knows(top[0])):
        return False
    strange = {mark for mark in set(first) if mark.isalpha() and not legend.knows(mark)}
    below = set().union(*others[:100])
    if not others or not strange or (strange & below) - {"e"}:
        return False
    has_word = re.search(r"[^\W\d_]{2}", first) is not None
    return has_word and (len(strange) > 2 or len(sheet.rows[0]) != len(sheet.rows[1]))


def _define_it(word: str, legend: Legend) -> str:
    names = [name for name in legend.defined if len(name) > 1]
    if len(word) > 1 and "did you mean" in (misspelt := unknown("tile", word, names).problem):
        return misspelt
    if not any(mark.isprintable() for mark in normalised(word).strip()):
        return f"unknown tile {word[:20]!a}, which cannot be seen; delete it"
    if not word.replace("\u200d", "").isprintable() or word.endswith("\u200d"):
        return f"unknown tile {word[:20]!a}, part of which cannot be seen; retype it"
    if " " in word:
        return f"{quoted(word)} is not one tile or number; keep only one in each cell"
    return (
        f"unknown tile {quoted(word)}; use . # S G X H or a number, or define it above a '---' "
        f"line, under [tiles]: {tile_choices(word)}"
    )
