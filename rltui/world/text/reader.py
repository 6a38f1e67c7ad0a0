"""Load a world from a file, a bundled name or text."""

import csv
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rltui import files
from rltui.errors import InputError, Place, unknown
from rltui.world import bundled
from rltui.world.grid import GridWorld
from rltui.world.header import Key
from rltui.world.settings import read_settings
from rltui.world.text.header import read_header
from rltui.world.text.headings import Heading, find_heading
from rltui.world.text.maps import read_map
from rltui.world.text.table_settings import MOST_CHARACTERS
from rltui.world.tiles import Tile
from rltui.world.world import World

MOST_MAPS = 100

_PADDED_DIVIDER = re.compile(r"^ *--- *(?:(?P<mark>[,;])[,;]*)?[^\S\n]*$", re.MULTILINE)
_OPENING_FENCE = re.compile(r"\A(\s*+)(?:```|~~~)\w* *$", re.MULTILINE)
_DIVIDER = re.compile(r"\n[^\S\n]*---[^\S\n]*(?=\n)")


def load_world(name: str | os.PathLike[str], overrides: Mapping[Key, Any] = {}) -> World:
    text, path = find_world(os.fspath(name))
    return parse_world(text, os.fspath(name), overrides, path)


def find_world(name: str, most_bytes: int = files.MOST_TABLE_BYTES) -> tuple[str, Path | None]:
    """The text and path of a file of that name if there is one, and else the bundled world."""
    is_file = os.path.lexists(name) and not os.path.isdir(name)  # noqa: PTH112
    if name in bundled.list_accepted_names() and not is_file:
        return bundled.text(name), None
    if not os.path.lexists(name):
        raise _no_such_world(name)
    return files.read_text(Path(name), most_bytes), Path(name)


def parse_world(
    text: str, name: str = "world", overrides: Mapping[Key, Any] = {}, path: Path | None = None
) -> World:
    if not text or text.isspace():
        raise InputError("the file is empty; draw a map, such as S . . G", Place(name))
    text = files.with_plain_newlines(text.removeprefix("\ufeff"))
    if not (table := split_table(text)):
        return parse_map(text, name, overrides, path)
    from rltui.world.text.table_reader import read_table_world

    header = read_header(name, table[0] or "", MOST_CHARACTERS).with_values(overrides)
    return read_table_world(text, header, table[1], path)


def split_table(text: str) -> tuple[str | None, Heading] | None:
    """The settings, if there is a divider, and the heading; or None if the body is no table."""
    if heading := _heading_at(text, 0):
        return None, heading
    divider = _PADDED_DIVIDER.search(text, 0, MOST_CHARACTERS + 1000)
    if not divider or not (heading := _heading_at(text, divider.end())):
        return None
    top = _OPENING_FENCE.sub(r"\1", text[: max(divider.start() - 1, 0)])
    if re.search(r"^\s*\[?\s*tiles\b", top, re.MULTILINE):  # Tiles may be called `from` and `to`.
        return None
    if divider["mark"]:  # A spreadsheet has quoted the settings, and padded them with empty cells.
        rows = csv.reader(top.split("\n"), delimiter=divider["mark"])
        top = "\n".join(divider["mark"].join(row).rstrip(divider["mark"]) for row in rows)
    return top, heading


def _heading_at(text: str, begin: int) -> Heading | None:
    """One that lacks `next` is still no row of a map, if it has whole words."""
    heading = find_heading(text, begin, ["next", "action", "chance", "reward"])
    if not heading or "next" in heading.columns:
        return heading
    return heading if len(heading.written[heading.columns.index("state")]) > 2 else None


def parse_map(
    text: str, name: str = "world", overrides: Mapping[Key, Any] = {}, path: Path | None = None
) -> GridWorld:
    if len(text) > files.MOST_BYTES:
        problem = f"the file is over the limit of {files.MOST_BYTES >> 20} MB for a map"
        raise InputError(f"{problem}; use a smaller one", Place(name))
    top, parts = split_world(text)
    if len(parts) > MOST_MAPS:
        raise InputError(f"the file has over {MOST_MAPS} maps, the limit; use fewer", Place(name))
    header = read_header(name, top or "").with_values(overrides)
    settings = read_settings(header)

    tiles: dict[Tile, int] = {}
    maps = []
    for line, part in parts.items():
        maps.append(read_map(name, part, line, settings, tiles))
        if maps[-1].shape != maps[0].shape:
            rows, columns = maps[0].shape
            problem = f"every map must have the first one's {rows} rows and {columns} columns"
            raise InputError(problem, Place(name, line))
    return GridWorld(
        name=name,
        header=header,
        settings=settings,
        text=text,
        path=path,
        tiles=tuple(tiles),
        maps=tuple(maps),
    ).checked()


def settings_in(text: str) -> Mapping[str, Any]:
    """What the text of a world that has been read says above its map or table."""
    top, _ = split_table(text) or split_world(text)
    return read_header("", top or "", MOST_CHARACTERS).values


def split_world(text: str) -> tuple[str | None, dict[int, str]]:
    """The settings, if there is a divider, and each map by the line on which it begins."""
    # Each part begins with the newline that ended the line before it.
    parts = _DIVIDER.split(f"\n{text}\n", MOST_MAPS + 1)
    top = parts.pop(0) if len(parts) > 1 else None
    maps, line = {}, 1 if top is None else top.count("\n") + 2
    for part in parts:
        maps[line] = part[1:]
        line += part.count("\n") + 1
    return top and top[1:], maps


def _no_such_world(name: str) -> InputError:
    folder = Path(name).parent
    try:
        files_here = [str(file) for file in folder.glob("*.txt")]
    except (OSError, ValueError):
        files_here = []
    problem = unknown("world", name, [*bundled.names(), *files_here]).problem
    if "did you mean" not in problem:
        problem = "there is no such file or bundled world; `rltui worlds` lists the bundled ones"
    return InputError(problem, Place(name or "''"))
