"""Format each page's results as JSON or CSV, as the command for that page prints them."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from rltui.mean import report as mean_report
from rltui.mean.playable import MeanFrame
from rltui.mean.run import MeanRun
from rltui.report import curve_files, results
from rltui.report.encoding import to_json
from rltui.report.learned import learned
from rltui.run.compare import Averages
from rltui.run.run import Run
from rltui.session.planning import PlanFrame
from rltui.world.planned import Recipe, build_planned

# The JSON keys and CSV columns that are computed from the exact answer.
_ANSWER_FIELDS = frozenset({"error", "error_se"})


def format_runs(runs: Sequence[Run], file_format: str, hide_answer: bool) -> str:
    """Format the Learn page. A second run goes under the key `versus`, or in `versus_*` columns."""
    tables = [learned(run) for run in runs]
    if file_format == "json":
        documents = [results.document(table) for table in tables]
        if hide_answer:
            documents = [_remove_answer_fields(document) for document in documents]
        if len(documents) > 1:
            documents[0]["versus"] = documents[1]
        return to_json(documents[0])
    texts = ["".join(results.formatted(table, "csv")) for table in tables]
    if len(texts) == 1:
        return texts[0]
    first_rows, second_rows = map(_parse_csv, texts)
    second_rows[0] = [f"versus_{column}" for column in second_rows[0]]
    return _format_csv(left + right for left, right in zip(first_rows, second_rows, strict=True))


def format_mean(frame: MeanFrame, file_format: str) -> str:
    """Format the Mean page."""
    run = MeanRun(frame.source, frame.schedules)
    run.now = frame.history[-1]
    return mean_report.formatted(run, frame.state.alphas, file_format)


def format_plan(frame: PlanFrame, file_format: str) -> str:
    """Format the Plan page. `frame.round` must not be None."""
    board, state, current_round = frame.board, frame.state, frame.round
    assert current_round
    recipe = Recipe(state.method, board.step, state.in_place, state.tolerance)
    tables = build_planned(board.world, board.map_index, recipe, board.step, current_round)
    return "".join(results.formatted(tables, file_format))


def format_comparison(curves: Sequence[Averages], file_format: str, hide_answer: bool) -> str:
    """Format the Compare page."""
    text = curve_files.as_json(curves) if file_format == "json" else curve_files.as_csv(curves)
    if not hide_answer:
        return text
    if file_format == "json":
        document = msgspec.json.decode(text)
        document["curves"] = [_remove_answer_fields(curve) for curve in document["curves"]]
        return to_json(document)
    rows = _parse_csv(text)
    indices = [index for index, column in enumerate(rows[0]) if column not in _ANSWER_FIELDS]
    return _format_csv([row[index] for index in indices] for row in rows)


def _remove_answer_fields(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key not in _ANSWER_FIELDS}


def _parse_csv(text: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline="")))


def _format_csv(rows: Iterable[Sequence[str]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()
