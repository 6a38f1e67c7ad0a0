"""Split the text or Markdown that `solve` and `train` print into its tables."""

import re

from rltui.world.text.state_columns import POLICY_TITLE, VALUE_TITLE

_PARAGRAPH = re.compile(r"(?:^[^\S\n]*\S.*\n?)+", re.MULTILINE)
_SUMMARY = re.compile(r".*: gamma [0-9.e-]+(?:, paid \S+)?")
_ROUND_PREFIX = re.compile(r"(?:Sweep|Round) [0-9]+, [^:]*(?:: |$)")
_MATRIX_HEADER = re.compile(r"(?:\| )?[Qπ][*^ ]")
_SKIPPED_TITLES = ("Visits", "Tiles", "The estimated model", "| tile | meaning |")


def split_report(text: str) -> list[tuple[str, str]]:
    """Return the title and text of each table, or nothing unless `text` is part of a report.

    Each table's text begins with enough empty lines to keep its line numbers.
    """
    sections, title, is_report = [], "", False
    is_markdown = text.lstrip().startswith("**")
    for index, paragraph in enumerate(_PARAGRAPH.finditer(text)):
        first_line, _, rest = paragraph[0].partition("\n")
        label = re.sub(r"^\*\*(.*)\*\*$", r"\1", first_line.strip()).replace("\\", "")
        if index == 0 and _SUMMARY.fullmatch(label):
            is_report = True
            continue
        label, round_count = _ROUND_PREFIX.subn("", label)
        is_title = bool(VALUE_TITLE.fullmatch(label) or POLICY_TITLE.fullmatch(label))
        is_title = is_title and (is_report or not _is_single_column(rest))
        if is_title or round_count or label in _SKIPPED_TITLES:
            is_report, title, body = True, label, f"\n{rest}"
        elif is_report and is_markdown and not label.startswith("|"):
            continue  # Each line of the summary is a paragraph.
        else:
            body = paragraph[0]
            is_report |= index == 1 and _MATRIX_HEADER.match(label) is not None
            if index > 0 and not is_report:
                return []
        if body.strip():
            if title not in _SKIPPED_TITLES:
                sections.append((title, "\n" * text.count("\n", 0, paragraph.start()) + body))
            title = ""
    return sections if is_report else []


def _is_single_column(text: str) -> bool:
    """A word such as `value` above a single column is its header, and not a title."""
    first_line = text.partition("\n")[0]
    return bool(text) and not re.search(r"\S[\s,;]+\S|^ +0$", first_line)
