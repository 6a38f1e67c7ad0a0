"""Parse the cells of a table that are not names: probabilities, rewards and booleans."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from rltui import checks
from rltui.arrays import Flags, Floats
from rltui.errors import InputError, quoted
from rltui.world.text.columns import FALSE_WORDS, TRUE_WORDS, Columns

_NORMAL = re.compile(r"normal\s*\(([^,;]*),([^,;]*)\)|normal\s*\(([^;]*);([^;]*)\)", re.I)
_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?%?")
_COMMA_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_SPACE_OR_DOT_THOUSANDS = re.compile(
    r"[-+−]?[1-9][0-9]{0,2}(?:(?:\.[0-9]{3})+,[0-9]+|(?:\s[0-9]{3})+[.,][0-9]+)"
)
_DOT_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}\.[0-9]{3}")


def normalize_number(number: str) -> str:
    """Remove a spreadsheet's thousands separators, or turn its decimal comma into a point."""
    text = number.replace("–", "-")
    if _COMMA_THOUSANDS.fullmatch(text):
        if "." not in text and text.count(",") == 1:
            readings = text.replace(",", ""), text.replace(",", ".")
            raise InputError("{} could be {} or {}; write one of those".format(text, *readings))
        return text.replace(",", "")
    if _SPACE_OR_DOT_THOUSANDS.fullmatch(text):
        return re.sub(r"\s|\.(?=.*,)", "", text).replace(",", ".")
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def parse_probabilities(table: Columns) -> Floats:
    """Return the `chance` column, with 1 where a cell or the column is missing."""
    if "chance" not in table.cells:
        return np.ones(len(table))
    return _parse_floats(table, "chance", _parse_probability, 0, 1)


def parse_numbers(
    table: Columns, column: str, parse: Callable[[str], float] | None = None
) -> Floats:
    """Return `column`, with 0 where a cell or the column is missing unless `parse` differs."""
    if column not in table.cells:
        return np.zeros(len(table))
    _validate_decimal_marks(table, column)
    parse = parse or partial(parse_number, column)
    return _parse_floats(table, column, parse, -checks.LARGEST, checks.LARGEST)


def parse_number(name: str, cell: str) -> float:
    return checks.number(name, normalize_number(cell) or 0)


def parse_rewards(table: Columns) -> tuple[Floats, Floats | None]:
    """Return the rewards' means, and their standard deviations if any reward is random."""
    if "reward" not in table.cells or "(" not in "".join(table.words("reward")[0]):
        return parse_numbers(table, "reward"), None
    distributions, codes = table.read("reward", _parse_reward)
    means, deviations = np.array(distributions).T
    return means[codes], deviations[codes] if deviations.any() else None


def parse_booleans(table: Columns, column: str) -> Flags:
    if column not in table.cells:
        return np.zeros(len(table), bool)
    values, codes = table.read(column, partial(_parse_boolean, column))
    return np.array(values)[codes]


def parse_terminated(table: Columns) -> Flags:
    """Return the steps that terminate. A column named `done` is also true at a truncation."""
    terminated = parse_booleans(table, "done")
    names = dict(zip(table.heading.columns, table.heading.written, strict=True))
    if "done" in names.get("done", "").casefold():
        return terminated & ~parse_booleans(table, "truncated")
    return terminated


def _parse_floats(
    table: Columns, column: str, parse: Callable[[str], float], low: float, high: float
) -> Floats:
    """Use `float` if it accepts every cell, because `parse` is over ten times slower."""
    words, codes = table.words(column)
    with suppress(ValueError):
        values = np.fromiter(map(float, words), float, len(words))
        if ((low <= values) & (values <= high)).all():
            return values[codes]
    return np.array(table.read(column, parse)[0])[codes]


def _parse_probability(cell: str) -> float:
    text = normalize_number(cell)
    if text.endswith("%"):
        return checks.number("a chance in percent", text[:-1], 0, 100) / 100
    return checks.chance("chance", text or 1)


def _parse_reward(cell: str) -> tuple[float, float]:
    if "(" not in cell:
        return parse_number("reward", cell), 0
    if not (match := _NORMAL.fullmatch(cell)):
        raise InputError(f"a reward is a number or normal(mean,sd), not {quoted(cell)}")
    mean, deviation = (
        normalize_number(group.strip()) for group in match.groups() if group is not None
    )
    return checks.number("the mean", mean), checks.number("the standard deviation", deviation, 0)


def _parse_boolean(name: str, cell: str) -> bool:
    if cell.casefold() not in (*TRUE_WORDS, *FALSE_WORDS):
        raise InputError(f"{name} must be true or false, not {quoted(cell)}")
    return cell.casefold() in TRUE_WORDS


def _validate_decimal_marks(table: Columns, column: str) -> None:
    """Where other numbers have a decimal comma, 1.200 may be twelve hundred."""

    def validate_cell(cell: str) -> None:
        if _DOT_THOUSANDS.fullmatch(cell):
            problem = f"other numbers have a decimal comma, so {cell} may be thousands"
            raise InputError(f"{problem}; write it without the dot")

    numeric_columns = [name for name in (column, "chance") if name in table.cells]
    if table.heading.separator in (";", "\t") and any(
        "," in "".join(table.words(name)[0]) for name in numeric_columns
    ):
        table.read(column, validate_cell)
