"""`--ascii`: every character on its way to the screen is swapped for one that any font has."""

import re
import unicodedata

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_LOOKALIKES = {
    "^": "⇡↑▴▲", "v": "⇣↓▾▼", "<": "←◂◀≤", ">": "→▸▶≥≫⏵", "/": "↗↙◥◣", "\\": "↖↘◤◢",
    "@": "●", "o": "○◇↺", "*": "◆★×", ".": "·∙…", "-": "↔−–—─━", "|": "↕║│┃▕▏▎▊▌▐┤", ":": "┊╏╎▃",
    "_": "▁▔", "#": "█▓░■", "%": "▒▅", "=": "≡‖═", "x": "✗", "y": "✓", "~": "≈±", "'": "′’",
    "a": "α", "g": "γ", "e": "ε", "d": "δ", "l": "λ", "p": "π", "m": "μ", "S": "Σ", "I": "∞",
    "V": "√", "k": "κ", "t": "τ", "D": "∇",
}  # fmt: skip


class _Swaps(dict[int, str]):
    def __missing__(self, code: int) -> str:
        glyph = chr(code)
        plain = unicodedata.normalize("NFKD", glyph).encode("ascii", "ignore").decode()
        if 0x2800 <= code <= 0x28FF:  # Braille: say how high the dots are.
            upper, lower = code & 0x1B, code & 0xE4
            plain = ":" if upper and lower else "'" if upper else "." if lower else " "
        elif 0x2500 <= code <= 0x259F:  # Boxes and blocks.
            plain = "+" if code < 0x2580 else "#"
        self[code] = (plain or "?")[: cell_len(glyph)].ljust(cell_len(glyph), "?")
        return self[code]


_SWAPS = _Swaps({ord(glyph): plain for plain, glyphs in _LOOKALIKES.items() for glyph in glyphs})


def as_ascii(text: str) -> str:
    """In an equation, an arrow must not turn into an inequality."""
    text = re.sub(r"(?<=[QVHμ₁)]) ← ", " = ", text.replace("→ ∞", "->∞"))
    return re.sub(r"(?<=[0-9]) → $", " ->", text).translate(_SWAPS)


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else Segment(as_ascii(segment.text), segment.style)
            for segment in segments
        ]
