"""A world's file exactly as it is, taken apart so that single lines can be replaced."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping

from rltui import files
from rltui.errors import InputError
from rltui.world.grid import GridWorld
from rltui.world.settings import read_settings
from rltui.world.text.header import read_header
from rltui.world.text.maps import cut_map
from rltui.world.text.reader import split_world
from rltui.world.text.sheet import Sheet


class Original:
    """Raises `InputError` unless the text has maps of the world's shape."""

    def __init__(self, text: str, world: GridWorld) -> None:
        self._mark = "\ufeff" * text.startswith("\ufeff")
        text = text.removeprefix("\ufeff")
        pieces = re.split(r"(\r\n|\r|\n)", text) if "\r" in text else None
        self.lines = pieces[::2] if pieces else text.split("\n")
        self._ends = [*(pieces[1::2] if pieces else "\n" * (len(self.lines) - 1)), ""]
        self._newline = Counter(self._ends[:-1] or ["\n"]).most_common(1)[0][0]

        top, parts = split_world(files.with_plain_newlines(text))
        self.header = read_header(world.name, top or "")
        self._map_start = next(iter(parts)) - 1  # The number of lines above the first map.
        self._needs_divider = len(parts) > 1 or split_world(world.text)[0] is not None
        self.sheets = self._cut(parts, world)

    def rewritten(self, settings: str, rows: Mapping[int, str]) -> str:
        """With other settings, and other text on some lines, which count from 1."""
        lines = [line + end for line, end in zip(self.lines, self._ends, strict=True)]
        for number, row in rows.items():
            lines[number - 1] = row + self._ends[number - 1]
        top, below = lines[: self._map_start], lines[self._map_start :]
        if settings != self.header.text:
            divider = top.pop() if top else f"---{self._newline}"
            top = self._settings_lines(settings, top)
            top += [divider] if top or self._needs_divider else []
        return self._mark + "".join(top + below)

    def _settings_lines(self, settings: str, exact: list[str]) -> list[str]:
        """Lines that are unchanged keep their own line ends, and any pasted characters."""
        old = self.header.text.split("\n")[: len(exact)]
        new = settings.split("\n") if settings else []
        lines = [line + self._newline for line in new]
        for source, target, size in difflib.SequenceMatcher(None, old, new).get_matching_blocks():
            lines[target : target + size] = exact[source : source + size]
        return lines

    def _cut(self, parts: Mapping[int, str], world: GridWorld) -> list[Sheet]:
        """A file may need the overrides to be read at all, or have outgrown them in a save."""
        for overrides in (world.header.overrides, {}):
            try:
                settings = read_settings(self.header.with_values(overrides))
                sheets = [cut_map(world.name, text, line, settings) for line, text in parts.items()]
                shapes = [(len(each.rows), *set(map(len, each.rows))) for each in sheets]
            except InputError:
                continue
            if shapes == [grid.shape for grid in world.maps]:
                return sheets
        raise InputError("the file's maps do not have this world's shape")
