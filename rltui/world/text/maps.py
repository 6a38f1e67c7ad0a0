"""Read one map: choose how to cut it, and turn its cells into tiles."""

import re
from itertools import chain

import numpy as np

from rltui.arrays import Ints
from rltui.errors import InputError, Place, at
from rltui.world.settings import Settings
from rltui.world.text import ambiguous_maps, map_mistakes
from rltui.world.text.sheet import CHARACTERS, WORDS, Sheet
from rltui.world.tiles import Legend, Tile

_BLANK = ("", " ")


def read_map(source: str, text: str, line: int, settings: Settings, tiles: dict[Tile, int]) -> Ints:
    """The map as a grid of numbers from `tiles`, to which it adds any tile that is new."""
    legend = settings.tiles
    sheet = cut_map(source, text, line, settings)
    for word in sheet.words:
        if word not in _BLANK and not legend.knows(word):
            raise _unknown(sheet, legend, word)
    ambiguous_maps.refuse_only_ends(sheet, legend)
    if settings.cells is None:
        ambiguous_maps.refuse_ambiguous_spacing(sheet, legend)
    if not sheet.is_rectangle():
        raise map_mistakes.uneven_rows(sheet)
    ambiguous_maps.refuse_foreign_legend(sheet, legend)

    numbers = {}
    with at(lambda: sheet.place(*sheet.find(word))):
        for word in sheet.words:
            numbers[word] = tiles.setdefault(legend.tile(word.strip() or "."), len(tiles))
    cells = map(numbers.__getitem__, chain.from_iterable(sheet.rows))
    rows, columns = len(sheet.rows), len(sheet.rows[0])
    return np.fromiter(cells, np.int32, rows * columns).reshape(rows, columns)


def cut_map(source: str, text: str, line: int, settings: Settings) -> Sheet:
    """The map's cells as they are written."""
    legend = settings.tiles
    sheet = Sheet.of(source, text, line, legend.knows)
    if not sheet.lines:
        raise InputError("the map is empty; draw one, such as S . . G", Place(source, line))
    sheet = _choose_cut(sheet, settings)
    if sheet.separator == CHARACTERS:
        joined = [word for word in sheet.words if len(word) > 1 and not legend.knows(word)]
        if joined and all(mark == " " or legend.knows(mark) for mark in "".join(joined)):
            return sheet.cut_by_code_point()
    return sheet


def _choose_cut(sheet: Sheet, settings: Settings) -> Sheet:
    legend = settings.tiles
    if sheet.separator == "\t" and (settings.cells or not _tabs_mark_cells(sheet, legend)):
        sheet = sheet.cut_by(WORDS)
    if sheet.separator != WORDS:
        # Where floor is written out everywhere else, empty rows and edges are only padding.
        may_be_padded = "" in sheet.words and any(map(legend.is_floor, sheet.words))
        trimmed = sheet.without_padding() if may_be_padded and sheet.is_rectangle() else sheet
        return sheet if "" in trimmed.words else trimmed
    if settings.cells:
        return sheet.cut_by(CHARACTERS) if settings.cells == "characters" else sheet
    # Rows such as 0110 are each a number, but nobody means a column of them.
    is_digit_grid = all(len(row) == 1 for row in sheet.rows) and all(map(str.isdigit, sheet.words))
    if all(map(legend.knows, sheet.words)) and not is_digit_grid:
        return sheet
    return sheet.cut_by(CHARACTERS)


def _tabs_mark_cells(sheet: Sheet, legend: Legend) -> bool:
    """If not, they only indent, trail, or stand between words."""
    by_words = sheet.cut_by(WORDS)
    if all(len(row) == 1 for row in by_words.rows) and not all(map(legend.knows, by_words.words)):
        return False
    is_stray = not sheet.is_rectangle() and by_words.is_rectangle()
    return not is_stray or any(re.search(r"\t *\t", line.strip()) for line in sheet.lines)


def _unknown(sheet: Sheet, legend: Legend, word: str) -> InputError:
    if sheet.separator == CHARACTERS:
        # One misspelt word makes a spaced map read as characters. Blame the word.
        by_words = sheet.cut_by(WORDS)
        if stray := ambiguous_maps.stray_word(by_words, legend):
            return map_mistakes.unknown_cell(by_words, legend, stray)
    return map_mistakes.unknown_cell(sheet, legend, word)
