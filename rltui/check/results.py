"""What `check` prints: as text for reading, as a table to paste, as JSON or as CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from rltui.check.marks import Mark
from rltui.errors import printable
from rltui.report.encoding import to_csv, to_json
from rltui.report.markup import FORMS, marked_up
from rltui.report.sheets import Sheet

Marked = Sequence[tuple[str, Mark]]


def formatted(marked: Marked, form: str) -> str:
    rows: list[dict[str, Any]] = [
        {
            "submission": name.encode(errors="replace").decode(),  # A file's name may be any bytes.
            "passed": mark.passed,
            "mistake": mark.mistake,
            "detail": printable(mark.detail),
        }
        for name, mark in marked
    ]
    if form == "json":
        return to_json({"results": rows})
    if form == "csv":
        return to_csv({column: [_field(row[column]) for row in rows] for column in rows[0]})
    if form in FORMS:
        return "".join(marked_up(form, [_score(marked)], [_sheet(marked)]))
    return "\n".join([*_evidence(marked), _sheet(marked).as_text(), f"{_score(marked)}\n"])


def _field(value: str | bool | None) -> str:
    return str(value).lower() if isinstance(value, bool) else value or ""


def _evidence(marked: Marked) -> Iterator[str]:
    """It comes before the table, so that the table is what stays on the screen."""
    for name, mark in marked:
        if mark.evidence:
            lines = f"{name}: {mark.summary}", *(f"  {line}" for line in mark.evidence)
            yield "".join(f"{printable(line)}\n" for line in lines)


def _sheet(marked: Marked) -> Sheet:
    rows = [
        [name, "pass" if mark.passed else "FAIL", mark.mistake or "", mark.summary]
        for name, mark in marked
    ]
    return Sheet("", [["submission", "result", "mistake", "why"], *rows], (0, 1, 2, 3))


def _score(marked: Marked) -> str:
    return f"{sum(mark.passed for _, mark in marked):,} of {len(marked):,} passed"
