"""The results of `mean`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rltui.mean.run import MeanRun
from rltui.report import markup
from rltui.report.encoding import to_csv, to_json
from rltui.report.numbers import counted
from rltui.report.sheets import Sheet


def formatted(run: MeanRun, names: Sequence[str], form: str) -> str:
    if form in markup.FORMS:
        return "".join(markup.marked_up(form, [_heading(run)], [_sheet(run, names)]))
    return {"table": as_text, "json": as_json, "csv": as_csv}[form](run, names)


def as_json(run: MeanRun, names: Sequence[str]) -> str:
    return to_json({"sample_average": run.now.sample_average, "schedules": _rows(run, names)})


def as_csv(run: MeanRun, names: Sequence[str]) -> str:
    rows = _rows(run, names)
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    average = np.full(len(rows), run.now.sample_average)
    return to_csv({**columns, "alpha": list(names), "sample_average": average})


def as_text(run: MeanRun, names: Sequence[str]) -> str:
    width = max(5, *map(len, names))
    lines = (
        f"{alpha:{width}}  {estimate:>10}  {total:>9}  {diverges:6}  {squares:>9}  {converges}\n"
        for alpha, estimate, total, diverges, squares, converges in _sheet(run, names).rows
    )
    return f"{_heading(run)}\n\n{''.join(lines)}"


def _heading(run: MeanRun) -> str:
    return f"Sample average of {counted(run.now.n, 'sample')}: {run.now.sample_average:.6g}"


def _sheet(run: MeanRun, names: Sequence[str]) -> Sheet:
    rows = (
        [
            row["alpha"],
            f"{row['estimate']:.6g}",
            f"{row['sum']:.5g}",
            "yes" if row["sum_diverges"] else "no",
            f"{row['sum_of_squares']:.5g}",
            "yes" if row["squares_converge"] else "no",
        ]
        for row in _rows(run, names)
    )
    return Sheet("", [["alpha", "estimate", "Σα", "Σα = ∞", "Σα²", "Σα² < ∞"], *rows], (0, 3, 5))


def _rows(run: MeanRun, names: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {
            "alpha": name,
            "estimate": float(each["mean"]),
            "sum": float(each["sum"]),
            "sum_of_squares": float(each["squares"]),
            "sum_diverges": schedule.sum_diverges,
            "squares_converge": schedule.squares_converge,
        }
        for name, schedule, each in zip(names, run.schedules, run.now.estimators, strict=True)
    ]
