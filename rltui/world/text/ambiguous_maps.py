"""Maps that could be read, but whose author may well have meant something else."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from rltui.errors import InputError, quoted
from rltui.world.header import toml_key
from rltui.world.text.other_formats import FOR_TRANSITIONS
from rltui.world.text.sheet import CHARACTERS, WORDS, Sheet
from rltui.world.tiles import Legend, tile_choices

CHOOSE_CELLS = 'put cells = "characters" or cells = "words" above a \'---\' line'
_CHOOSE_CHARACTERS = "put cells = \"characters\" above a '---' line"

_CHOOSE_WORDS = "put cells = \"words\" above a '---' line"


def refuse_ambiguous_spacing(sheet: Sheet, legend: Legend) -> None:
    """For a sheet whose way of cutting was inferred, and not set with `cells`."""
    _size_line(sheet)
    if sheet.separator == CHARACTERS:
        _missing_space(sheet.cut_by(WORDS), legend)
        _run_of_digits(sheet, legend)
    elif sheet.separator == WORDS:
        _wide_gaps(sheet, legend)
    elif sheet.separator == "\t":
        _aligning_tabs(sheet, legend)
    _numbered_columns(sheet, legend)
    if sheet.is_spreadsheet:
        _trailing_separator(sheet)


def refuse_only_ends(sheet: Sheet, legend: Legend) -> None:
    """With nowhere to move from, a map's numbers and letters must have been meant otherwise."""
    names = []
    for word in sheet.words:
        tile = legend.named(word.strip() or ".")
        if tile and tile.kind not in ("end", "wall"):
            return
        if not tile:
            names.append(word)
    problem = "this map has nothing but ends and walls"
    if not names:
        raise InputError(
            f"{problem}; add a floor (.) or a start (S), or say what a letter means above a "
            f"'---' line, under [tiles]: {tile_choices(sheet.words[0])}",
            sheet.place(0),
        )
    first = names[0][:40]
    raise InputError(
        f"{problem}, since a number ends the episode. If the numbers are codes, define each above "
        f"a '---' line, under [tiles]: {tile_choices(first)}. If they are rewards, define each "
        f"that does not end the episode as a floor that pays: {toml_key(first)} = "
        f"{{ reward = {float(first):.15g} }}. If the rows are transitions, {FOR_TRANSITIONS}",
        sheet.place(*sheet.find(names[0])),
    )


def refuse_foreign_legend(sheet: Sheet, legend: Legend) -> None:
    """For a rectangular sheet. Other tools draw walls with 1 or X, which here are ends."""
    numbers = [word for word in sheet.words if legend.is_number(word)]
    has_floor = any(not word.strip() or legend.is_floor(word) for word in sheet.words)
    if numbers and not has_floor and all(float(word) in (0, 1) for word in numbers):
        raise InputError(
            "this looks like a 0/1 matrix, but here a number ends the episode; say what each "
            f"means above a '---' line, under [tiles]: {tile_choices(numbers[0])}",
            sheet.place(*sheet.find(numbers[0])),
        )
    rows = sheet.rows
    if min(len(rows), len(rows[0])) >= 3 and not {"X", "x"} & legend.defined.keys():
        border = [*rows[0], *rows[-1], *(row[side] for row in rows[1:-1] for side in (0, -1))]
        doors = [word for word in border if word.upper() != "X"]
        if len(doors) <= 2:
            raise InputError(
                "the border is made of X, which here ends the episode and pays -1; under [tiles], "
                'add X = { kind = "wall" } for a wall, or X = { kind = "end" } to keep it',
                sheet.place(0),
            )


def stray_word(by_words: Sheet, legend: Legend) -> str | None:
    """The first word that is not one cell, in a map that otherwise has spaces between its cells."""
    stray = next((word for word in by_words.words if not legend.knows(word)), None)
    return stray if stray and _looks_spaced(by_words, legend) else None


def _looks_spaced(by_words: Sheet, legend: Legend) -> bool:
    """Whether most words are single cells, in a way that a maze drawn with spaces would not be."""
    counts = Counter(chain.from_iterable(by_words.rows))
    single = sum(count for word, count in counts.items() if legend.knows(word))
    lengths = list(map(len, by_words.rows))
    has_floor = any(map(legend.is_floor, counts))
    return max(lengths) > 1 and 2 * single > counts.total() and (has_floor or min(lengths) > 1)


def _missing_space(by_words: Sheet, legend: Legend) -> None:
    if stray := stray_word(by_words, legend):
        raise InputError(
            f"{quoted(stray)} is not one tile, but the rest of the map has spaces between its "
            f"cells; add the missing space, or {_CHOOSE_CHARACTERS}",
            by_words.place(*by_words.find(stray)),
        )


def _run_of_digits(sheet: Sheet, legend: Legend) -> None:
    digits = "".join(word for word in sheet.words if legend.is_number(word))
    if not digits or set(sheet.words) <= set("01SG"):  # That is a 0/1 matrix.
        return
    pattern = re.compile(rf"[{digits}]\.?[{digits}]+")
    for row, cells in enumerate(sheet.rows):
        if match := pattern.search(_one_mark_each(cells)):
            raise InputError(
                f"{quoted(match[0])} could be one number or a cell for each character; put spaces "
                f"between all the cells, or {_CHOOSE_CHARACTERS}",
                sheet.place(row, match.start()),
            )


def _one_mark_each(cells: Sequence[str]) -> str:
    if isinstance(cells, str):
        return cells
    return "".join(cell if len(cell) == 1 else "?" for cell in cells)


def _wide_gaps(sheet: Sheet, legend: Legend) -> None:
    names = (tile.name if (tile := legend.named(word)) else word for word in sheet.words)
    if any(len(name) > 1 or legend.is_floor(name) for name in names):
        return
    for row, line in enumerate(sheet.lines):
        if gap := re.search(r"(?<=\S)  +(?=\S)", line):
            raise InputError(
                f"these spaces could be floor, or only gaps between cells; {CHOOSE_CELLS}",
                sheet.place(row)._replace(column=gap.start() + 1),
            )


def _aligning_tabs(sheet: Sheet, legend: Legend) -> None:
    gaps = {tuple(not cell for cell in row) for row in sheet.rows}
    if len(gaps) == 1 and "" in sheet.words and any(map(legend.is_floor, sheet.words)):
        raise InputError(
            "a whole column is empty, so it could be floor or only a gap; write '.' in it, or "
            + _CHOOSE_WORDS,
            sheet.place(*sheet.find("")),
        )


def _trailing_separator(sheet: Sheet) -> None:
    # A run of tabs draws open floor. One more tab after the last tile may be a slip of the hand.
    is_open_floor = sheet.separator == "\t" and not any(any(row[-2:]) for row in sheet.rows)
    if not any(row[-1] for row in sheet.rows) and sheet.is_rectangle() and not is_open_floor:
        name = {",": "comma", ";": "semicolon", "\t": "tab"}[sheet.separator]
        raise InputError(
            f"every row ends with a {name}, so the last column could be floor or nothing; delete "
            f"the trailing {name}s, or write '.' after each",
            sheet.place(0, len(sheet.rows[0]) - 1),
        )


def _size_line(sheet: Sheet) -> None:
    size = re.fullmatch(r"\s*([0-9]{1,7})[\s,;]+([0-9]{1,7})[\s,;]*", sheet.lines[0])
    below = sorted((len(sheet.rows) - 1, len(sheet.rows[-1])))
    if size and below[0] > 1 and sorted(map(int, size.groups())) == below and sheet.is_rectangle():
        cure = _CHOOSE_CHARACTERS if sheet.separator == CHARACTERS else _CHOOSE_WORDS
        raise InputError(
            "this line looks like the map's size, but here a number ends the episode; delete it "
            f"or, if they are rewards, {cure}",
            sheet.place(0),
        )


def _numbered_columns(sheet: Sheet, legend: Legend) -> None:
    top = [cell for cell in sheet.rows[0][:1000] if cell]
    is_counted = any(top == [str(first + index) for index in range(len(top))] for first in (0, 1))
    if is_counted and len(top) >= 3 and len(sheet.rows) > 1 and legend.is_number(top[-1]):
        raise InputError(
            "this row looks like column numbers, but here a number ends the episode; delete it and "
            f"any row numbers or, if they are rewards, {_CHOOSE_WORDS}",
            sheet.place(0),
        )
