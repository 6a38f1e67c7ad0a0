"""Sheets to paste into a document or show in a notebook: as Markdown, LaTeX or HTML."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rltui.errors import printable
from rltui.report.latex import escaped
from rltui.report.sheets import Sheet

FORMS = ("markdown", "latex", "html")


class _Writer(NamedTuple):
    heading: Callable[[str], str]
    paragraph: Callable[[str], str]
    table: Callable[[Sheet], str]


def marked_up(form: str, summary: Iterable[str], sheets: Iterable[Sheet]) -> Iterator[str]:
    """The text in parts. The summary's first line is its heading."""
    heading, paragraph, table = {
        "markdown": _Writer(lambda text: f"**{_markdown(text)}**", _markdown, _markdown_table),
        "latex": _Writer(lambda text: rf"\textbf{{{escaped(text)}}}", escaped, _latex_table),
        "html": _Writer(lambda text: f"<p><b>{_html(text)}</b></p>", _html_paragraph, _html_table),
    }[form]

    def blocks() -> Iterator[str]:
        for index, line in enumerate(summary):
            yield paragraph(line) if index else heading(line)
        for sheet in sheets:
            if sheet.title:
                yield heading(sheet.title)
            yield table(sheet)

    for index, block in enumerate(blocks()):
        yield "\n" * bool(index) + block + "\n"


def _markdown(text: str) -> str:
    """A quote that opens a cell is escaped too, or rltui would drop it when it reads the table."""
    return re.sub(
        r'^"|[\\`*_\[\]|~$#]', r"\\\g<0>", html.escape(printable(text).strip(), quote=False)
    )


def _markdown_table(sheet: Sheet) -> str:
    names, *rows = ([_markdown(cell) for cell in row] for row in sheet.rows)
    rule = _sides(sheet, ":--", "--:")
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, rule, *rows))


def _latex_table(sheet: Sheet) -> str:
    names, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in sheet.rows)
    begin = rf"\begin{{tabular}}{{{''.join(_sides(sheet, 'l', 'r'))}}}"
    lines = [begin, r"\hline", names, r"\hline", *rows, r"\hline", r"\end{tabular}", r"\medskip"]
    return "\n".join(lines)


def _html(text: str) -> str:
    """Jupyter would take the text between two dollars for mathematics, unless a tag parts them."""
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def _html_paragraph(text: str) -> str:
    return f"<p>{_html(text)}</p>"


def _html_table(sheet: Sheet) -> str:
    sides = _sides(sheet, ' style="text-align: left"', ' style="text-align: right"')

    def line(row: Sequence[str], tag: str) -> str:
        cells = zip(row, sides, strict=True)
        return f"<tr>{''.join(f'<{tag}{side}>{_html(cell)}</{tag}>' for cell, side in cells)}</tr>"

    names, *rows = sheet.rows
    return "\n".join(["<table>", line(names, "th"), *(line(row, "td") for row in rows), "</table>"])


def _sides(sheet: Sheet, left: str, right: str) -> list[str]:
    return [left if column in sheet.left else right for column in range(len(sheet.rows[0]))]
