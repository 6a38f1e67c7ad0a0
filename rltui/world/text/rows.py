"""Split the text of a table into rows with the `csv` module.

The separator is a comma, a semicolon, a tab, a Markdown table's bar, or whitespace.
"""

import csv
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import _csv

SPACE, WIDE_GAP, BAR = " ", "  ", "|"  # With WIDE_GAP, a single space belongs to its cell.

_MASK = "\uffff"  # A noncharacter. It replaces a separator that belongs to a cell.
_QUOTED_CELL = r'"(?<![^\s,;]")[^"]*+(?:""[^"]*+)*+"'
_MARKDOWN_COMMENT = re.compile(r"#(?<=\s#)(?!\S)[^|\n]*$", re.MULTILINE)
_IN_BRACKETS = r'[^][()"\n]'
_BRACKETS = re.compile(
    rf"([(\[](?:{_IN_BRACKETS}++|[(\[]{_IN_BRACKETS}*+[)\]]){{0,50}}+[)\]])",
)
_NUMBER_PAIR = re.compile(r"[(\[](?<!\"[(\[])-?[0-9]++, ?-?[0-9]++[)\]]")
_MARKDOWN_MARKUP = re.compile(r"\\([!-/:-@[-`{-~])|&(?:lt|gt|amp);")


class Dialect(NamedTuple):
    """One way to split a table's lines into cells."""

    separator: str
    groups_brackets: bool = False  # Whether `(2, 0)` and `normal(0,1)` are single cells.

    @property
    def is_whitespace(self) -> bool:
        return self.separator in (SPACE, WIDE_GAP)

    def prepare_lines(self, text: str) -> list[str]:
        """Return the lines of `text` in a form that `parse_lines` can split, one for one."""
        if self.separator == BAR:
            stripped = map(str.strip, text.replace("\\|", f"\\{_MASK}").split("\n"))
            return [line[1:].removesuffix(BAR) if line[:1] == BAR else line for line in stripped]
        if self.separator == WIDE_GAP:
            text = _replace_unquoted(text, r"[^\S\n]{2,}", "\t")
        elif self.separator == SPACE and (not text.isascii() or "\t" in text):
            text = _replace_unquoted(text, r"[^\S\n ]", " ")
        if self.groups_brackets:
            if self.separator == SPACE:
                text = re.sub(r"(?i)normal \(", "normal(", text)
            parts = _BRACKETS.split(text)
            parts[1::2] = [part.replace(self.separator, _MASK) for part in parts[1::2]]
            text = "".join(parts)
        lines = text.split("\n")
        return list(map(str.strip, lines)) if self.is_whitespace else lines

    def parse_lines(self, lines: Iterable[str]) -> "_csv.Reader":
        """Return a `csv` reader. Markdown gives quotes no power to hold a bar or a line break."""
        return csv.reader(
            lines,
            delimiter="\t" if self.separator == WIDE_GAP else self.separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if self.separator == BAR else csv.QUOTE_MINIMAL,
        )

    def decode_cells(self, cells: Sequence[str]) -> list[str]:
        """Return what `cells` mean: unpadded, unescaped, and in Unicode's composed form."""
        decoded = list(map(str.strip, cells))
        joined = "".join(decoded)
        if _MASK in joined:
            decoded = [cell.replace(_MASK, self.separator) for cell in decoded]
        if self.separator == BAR and any(mark in joined for mark in '`"\\&'):
            decoded = list(map(_decode_markdown, decoded))
        if not joined.isascii():
            decoded = [unicodedata.normalize("NFC", cell) for cell in decoded]
        return decoded

    def split_line(self, line: str) -> list[str]:
        """Return the cells of one line, without any empty cells at its end."""
        try:
            cells = self.decode_cells(next(self.parse_lines(self.prepare_lines(line)), []))
        except csv.Error:
            return []
        while cells and not cells[-1]:
            cells.pop()
        return cells


def list_dialects(separator: str, text: str) -> Iterator[Dialect]:
    """Yield the dialects that a table with this `separator` in its header may be in, in order."""
    if separator in (BAR, "\t", WIDE_GAP):
        yield Dialect(separator)
    if separator == BAR:
        return
    plain = Dialect(separator if separator in (",", ";") else SPACE)
    has_brackets = "(" in text or "[" in text
    # If `(2,0)` were split in two, it could make up for a cell that its row lacks.
    pairs = _NUMBER_PAIR.finditer(text) if has_brackets else ()
    if not any(plain.separator in pair[0] for pair in pairs):
        yield plain
    if has_brackets:
        yield plain._replace(groups_brackets=True)
    if separator in (SPACE, "\t"):
        yield Dialect(WIDE_GAP)


def blank_ignored_lines(text: str, separators: str = ",;|") -> str:
    """Empty each line that is a comment, a code fence, a rule, or only `separators`."""
    kinds = (
        r"#(?:[^\S\n].*)?",
        r"(?:```|~~~)\w*[^\S\n]*",
        r"(?=[-=+|:─ \t]*?[-=─]{2})[-=+|:─ \t]*+",
        rf"[ \t\u00a0{separators.strip()}]*+",
    )
    ignored_line = rf'\n(?![\w"(])(?!\| ?\w)[^\S\n]*+(?:{"|".join(kinds)})(?![^\n])'
    return re.sub(ignored_line, "\n", f"\n{text}")[1:]


def remove_trailing_comments(text: str, separator: str) -> str:
    """A comment begins at an unquoted `#` that is a word of its own."""
    if "#" not in text:
        return text
    if separator == BAR:
        return _MARKDOWN_COMMENT.sub("", text)
    after_separator = rf"|#(?<={separator}#) .*" if separator in (",", ";") else ""
    return re.sub(rf"({_QUOTED_CELL})|#(?<=\s#)(?![^ \n]).*{after_separator}", r"\1", text)


def _replace_unquoted(text: str, pattern: str, replacement: str) -> str:
    parts = re.split(f"({_QUOTED_CELL})", text) if '"' in text else [text]
    replace = re.compile(pattern).sub
    parts[::2] = [replace(replacement, part) for part in parts[::2]]
    return "".join(parts)


def _decode_markdown(cell: str) -> str:
    """Asterisks and underscores are kept, because names contain them."""
    if re.fullmatch(r'"(?:[^"]|"")*"', cell):
        cell = cell[1:-1].replace('""', '"')
    if re.fullmatch("`[^`]+`", cell):
        return cell[1:-1].replace("\\|", "|").strip()  # No other escape applies in backticks.
    return _MARKDOWN_MARKUP.sub(lambda match: match[1] or html.unescape(match[0]), cell).strip()
