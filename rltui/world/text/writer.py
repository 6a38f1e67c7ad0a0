"""Write a world back into the text of its file, changing as little as will do."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rltui import files
from rltui.arrays import Flags, Ints
from rltui.errors import InputError
from rltui.world.grid import GridWorld
from rltui.world.header import Header
from rltui.world.settings import read_settings
from rltui.world.table import TableWorld
from rltui.world.text.header import read_header
from rltui.world.text.original import Original
from rltui.world.text.reader import parse_map
from rltui.world.text.row_edits import RowEditor, as_field
from rltui.world.text.sheet import CHARACTERS, WORDS, Sheet
from rltui.world.text.spelling import Meanings, Speller
from rltui.world.text.table_writer import table_text
from rltui.world.text.toml_edits import edited_settings, fresh_settings
from rltui.world.tiles import Legend, Tile
from rltui.world.world import World


def text_for(world: World, path: Path, original: str | None = None) -> str:
    """What to write to a path. Files that [learn] names are found from the world's own folder."""
    if world.is_estimate:
        raise InputError("these steps were given without a world, so there is none to save")
    for name in ("policy", "initial") if world.path and world.path.parent != path.parent else ():
        value = world.settings.learn.get(name)
        if world.path and isinstance(value, str) and (world.path.parent / value).is_file():
            relative = files.relative_path(world.path.parent / value, path.parent)
            world = world.with_settings({("learn", name): relative.as_posix()})
    return world_text(world, original or world.text)


def world_text(world: World, original: str) -> str:
    """The file's exact text, `original`, changed only where it differs from the world.

    An edit can change how the rest of a map is read, so each draft is read back to check it.
    """
    if isinstance(world, TableWorld):
        return table_text(world, original)
    assert isinstance(world, GridWorld)
    for draft in _drafts(world, original):
        with suppress(InputError):
            if _is_same_world(
                parse_map(files.with_plain_newlines(draft.removeprefix("\ufeff"))), world
            ):
                return draft
    raise InputError("this world cannot be written as a map; give its tiles plainer names")


def _drafts(world: GridWorld, text: str) -> Iterator[str]:
    """From the least change to the most."""
    try:
        original = Original(text, world)
    except InputError:
        if text != world.text:
            yield from _drafts(world, world.text)
        return
    values = _wanted_settings(world, original.header)
    cells = "characters" if original.sheets[0].separator == CHARACTERS else "words"
    ends = _with_ends_defined(world, values)
    for settings in (values, {**values, "cells": cells}, ends, {**ends, "cells": cells}):
        for is_cautious in (False, True):
            yield _with_cells_replaced(world, original, settings, is_cautious)

    values = dict(world.header.values)
    ends = {**_with_ends_defined(world, values), "cells": "words"}
    for keeps_separator in (True, False):
        rows = _rows_afresh(world, original.sheets, keeps_separator)
        for settings in (values, {**values, "cells": "words"}, ends):
            yield original.rewritten(edited_settings(original.header, settings), rows)
        yield original.rewritten(fresh_settings(ends), rows)


def _wanted_settings(world: GridWorld, in_file: Header) -> dict[str, Any]:
    """The world's, and any tiles that an earlier save defined and that the maps still need."""
    first_read = _tiles_in(read_header(world.name, world.header.text))
    needed = {tile[1:] for tile in _tiles_used(world)}
    kept = {}
    for name, entry in _tiles_in(in_file).items():
        with suppress(InputError):
            if name not in first_read and _legend({name: entry}).tile(name)[1:] in needed:
                kept[name] = entry
    return _with_tiles(dict(world.header.values), kept)


def _with_ends_defined(world: GridWorld, values: dict[str, Any]) -> dict[str, Any]:
    """For a map that edits have made look like a 0/1 matrix, or have given a border of X."""
    ends = {
        tile.name.removeprefix("+"): tile.entry()
        for tile in _tiles_used(world)
        if tile.name in ("X", "0", "+1")
    }
    defined = values.get("tiles", {})
    return _with_tiles(values, {name: end for name, end in ends.items() if name not in defined})


def _with_cells_replaced(
    world: GridWorld, original: Original, settings: dict[str, Any], is_cautious: bool
) -> str:
    legend = _legend(settings.get("tiles", {}))
    speller, rows = Speller(legend, original.sheets, is_cautious), {}
    for sheet, grid in zip(original.sheets, world.maps, strict=True):
        editor, changed = RowEditor(sheet), _changed_cells(sheet, legend, world.tiles, grid)
        # A space at either end of a row of characters would be taken for padding.
        edges = (0, grid.shape[1] - 1) if sheet.separator == CHARACTERS else ()
        for row in np.flatnonzero(changed.any(axis=1)).tolist():
            words = {
                column: speller.word(world.tiles[grid[row, column]], sheet, column not in edges)
                for column in np.flatnonzero(changed[row]).tolist()
            }
            number = sheet.numbers[row]
            rows[number] = editor.edited(row, original.lines[number - 1], words)
    new_tiles = {name: tile.entry() for name, tile in speller.new_tiles.items()}
    top = edited_settings(original.header, _with_tiles(settings, new_tiles))
    return original.rewritten(top, rows)


def _changed_cells(sheet: Sheet, legend: Legend, tiles: Sequence[Tile], grid: Ints) -> Flags:
    meanings = Meanings(legend)
    codes: dict[Tile | None, int] = {}
    wanted = np.array([codes.setdefault(meanings.of_tile(tile), len(codes)) for tile in tiles])
    by_word = {word: codes.get(meanings.of_word(word), -1) for word in sheet.words}
    written = np.fromiter(map(by_word.__getitem__, chain.from_iterable(sheet.rows)), np.int32)
    changed: Flags = written.reshape(grid.shape) != wanted[grid]
    return changed


def _rows_afresh(world: GridWorld, sheets: list[Sheet], keeps_separator: bool) -> dict[int, str]:
    """Every cell by its own name, for the rare edit that the file's style cannot hold."""
    rows: dict[int, str] = {}
    for sheet, grid in zip(sheets, world.maps, strict=True):
        separator = sheet.separator if keeps_separator and sheet.is_spreadsheet else WORDS
        names = np.array([tile.name for tile in world.tiles])
        if separator == WORDS:
            cells = np.strings.rjust(names[grid], np.strings.str_len(names)[grid].max(axis=0))
        else:
            cells = np.array([as_field(name, separator) for name in names])[grid]
        rows |= dict.fromkeys(sheet.padding_rows, "")
        rows |= dict(zip(sheet.numbers, map(separator.join, cells.tolist()), strict=True))
    return rows


def _is_same_world(read: GridWorld, world: GridWorld) -> bool:
    if (
        replace(read.settings, cells=world.settings.cells, tiles=world.settings.tiles)
        != world.settings
    ):
        return False
    meanings = Meanings(world.settings.tiles)
    codes: dict[Tile, int] = {}
    theirs, ours = (
        np.array([codes.setdefault(meanings.of_tile(tile), len(codes)) for tile in each.tiles])
        for each in (read, world)
    )
    pairs = zip(read.maps, world.maps, strict=True)
    return all(np.array_equal(theirs[first], ours[second]) for first, second in pairs)


def _tiles_used(world: GridWorld) -> list[Tile]:
    counts = np.bincount(np.concatenate(world.maps, axis=None))
    return [world.tiles[index] for index in np.flatnonzero(counts)]


def _tiles_in(header: Header) -> dict[str, Any]:
    tiles = header.values.get("tiles")
    return tiles if isinstance(tiles, dict) else {}


def _with_tiles(values: dict[str, Any], tiles: dict[str, Any]) -> dict[str, Any]:
    return {**values, "tiles": {**values.get("tiles", {}), **tiles}} if tiles else values


def _legend(tiles: dict[str, Any]) -> Legend:
    return read_settings(Header(values={"tiles": tiles})).tiles
