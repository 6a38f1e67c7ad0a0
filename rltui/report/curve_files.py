"""The results of `compare`, as JSON and as CSV."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rltui.report.encoding import to_csv, to_json
from rltui.run.compare import Averages


def as_json(results: Sequence[Averages]) -> str:
    curves = [
        {
            "settings": result.settings,
            **_columns(result),
            "mean_return": result.mean_return.mean,
            "mean_return_se": result.mean_return.se,
            "terminated": result.terminated,
            "truncated": result.truncated,
        }
        for result in results
    ]
    return to_json({"curves": curves})


def as_csv(results: Sequence[Averages]) -> str:
    """A row for each point of each curve."""
    parts: list[str] = []
    for result in results:
        settings = {
            name: _repeated(value, len(result.x)) for name, value in result.settings.items()
        }
        parts.append(to_csv({**settings, **_columns(result)}, header=not parts))
    return "".join(parts)


def _repeated(value: Any, rows: int) -> Any:
    if not isinstance(value, int | float | None):
        return [str(value)] * rows
    return np.full(rows, np.nan if value is None else value)


def _columns(result: Averages) -> dict[str, Any]:
    columns: dict[str, Any] = {"x": result.x}
    named = {"error": result.error, "return": result.returns, "steps": result.lengths}
    for name, estimate in named.items():
        columns |= {name: estimate.mean, f"{name}_se": estimate.se}
    return columns
