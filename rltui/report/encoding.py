"""Strict JSON and plain CSV, at full precision."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rltui.checks import NUMBER
from rltui.errors import printable

_ROWS_AT_ONCE, _MOST_KEYS_APART = 20_000, 20


def to_json(document: Any) -> str:
    """Arrays become lists. NaN becomes null, and an infinity the string "-inf" or "inf"."""
    import msgspec

    return msgspec.json.encode(document, enc_hook=listed).decode() + "\n"


def json_in_parts(document: Any) -> Iterator[str]:
    """Like `to_json`, with only one of a large document's grids held as text at a time."""
    if not isinstance(document, dict) or not 0 < len(document) <= _MOST_KEYS_APART:
        yield to_json(document)[:-1]
        return
    for index, (key, value) in enumerate(document.items()):
        yield f"{',' if index else '{'}{to_json(key)[:-1]}:"
        yield from json_in_parts(value)
    yield "}"


def csv_in_parts(columns: Mapping[str, Any], header: bool = True) -> Iterator[str]:
    for begin in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
        part = {name: column[begin : begin + _ROWS_AT_ONCE] for name, column in columns.items()}
        yield to_csv(part, header and not begin)


def to_csv(columns: Mapping[str, Any], header: bool = True) -> str:
    """Each column is an array of numbers, or a list of text. NaN becomes an empty field."""
    fields = [_fields(column) for column in columns.values()]
    rows = [",".join(map(_inert, columns))] * header + list(
        map(",".join, zip(*fields, strict=True))
    )
    return "\n".join(rows) + "\n" if rows else ""


def listed(array: NDArray[Any]) -> Any:
    if array.dtype.kind != "f" or not np.isinf(array).any():
        return array.tolist()
    mixed = array.astype(object)
    mixed[array == -np.inf], mixed[array == np.inf] = "-inf", "inf"
    return mixed.tolist()


def _fields(column: Any) -> list[str]:
    if not isinstance(column, np.ndarray):
        safe = {text: _inert(text) for text in set(column)}
        return [safe[text] for text in column]
    # The JSON encoder writes numbers several times faster than `repr` does.
    numbers = to_json(column)[1:-2].replace("null", "").replace('"', "")
    return numbers.split(",") if len(column) else []


def _inert(text: str) -> str:
    """A field that a spreadsheet will not take for a formula."""
    text = printable(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    text = f"'{text}" if is_formula else text
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;"#') else text
