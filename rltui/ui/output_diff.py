"""Send the terminal only what has changed, which matters over SSH.

Textual repaints a line of a widget whole, and spells out both colours for every run of text. This
remembers what the terminal shows, drops the runs it has already, and says each colour once.
"""

import functools
import re
from collections import defaultdict

from rich.cells import cell_len
from textual.driver import Driver

_TOKEN = re.compile(r"\x1b\[(\d+);(\d+)H|\x1b\[([\d;]*)m([^\x1b\n]*)|([^\x1b\n]+)|\n")
_DRAWING = re.compile(rf"\x1b\[\d+;\d+H(?>{_TOKEN.pattern})*+")
_PARAMETER = re.compile(r"[34]8;2;\d+;\d+;\d+|[34]8;5;\d+|\d+")
_width = functools.lru_cache(4096)(cell_len)


class OutputDiff:
    def __init__(self) -> None:
        self._rows: defaultdict[int, list[object]] = defaultdict(list)

    def forget(self) -> None:
        """For when the terminal may show anything."""
        self._rows.clear()

    def trim(self, data: str) -> str:
        if not _DRAWING.fullmatch(data):  # Modes, queries and the like pass as they are.
            if data.startswith("\x1b[?1049") or re.search(r"\x1b\[[\d;]*[Hm]", data):
                self.forget()
            return data
        out, y, x, cursor, pen, style = [], 0, 0, None, "", ""
        for row, column, code, styled, plain in _TOKEN.findall(data):
            if row:
                y, x = int(row), int(column)
                continue
            style = code or style
            if not (text := styled or plain):
                continue
            width, cells = _width(text), self._rows[y]
            run = [(x, style, text)] * width
            if cells[x : x + width] != run:
                if len(cells) < x:
                    cells += [None] * (x - len(cells))
                cells[x : x + width] = run
                if cursor != (y, x):
                    out.append(f"\x1b[{y};{x}H")
                out += change_pen(pen, style), text
                cursor, pen = (y, x + width), style
            x += width
        return "".join([*out, change_pen(pen, ""), f"\x1b[{y};{x}H"]) if out else ""


def diffing(driver: type[Driver], diff: OutputDiff) -> type[Driver]:
    class DiffingDriver(driver):  # type: ignore[valid-type,misc]
        def write(self, data: str) -> None:
            if trimmed := diff.trim(data):
                super().write(trimmed)

    return DiffingDriver


@functools.lru_cache(4096)
def change_pen(before: str, after: str) -> str:
    """The shortest code from one style to another."""
    old, new = _parameters(before), _parameters(after)
    kinds = [{part[:2] if ";" in part else part for part in parts} for parts in (old, new)]
    # A colour replaces the one before it. Anything else needs a reset to take it off.
    changes = [part for part in new if part not in old] if kinds[0] <= kinds[1] else ["0", *new]
    return f"\x1b[{';'.join(changes)}m" if changes else ""


def _parameters(code: str) -> list[str]:
    return [part for part in _PARAMETER.findall(code) if part != "0"]
