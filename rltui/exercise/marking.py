"""Numbers as students type them, and what they are told."""

from decimal import Decimal
from typing import NamedTuple

from rltui import checks
from rltui.report.numbers import MINUS
from rltui.world.text.cells import normalize_number


class Verdict(NamedTuple):
    is_right: bool
    reason: str
    heading: str = ""  # In place of the usual one.

    def __str__(self) -> str:
        heading = self.heading or ("✓ Right" if self.is_right else "✗ Not right")
        return f"{heading}. {self.reason}".strip()


class Typed(NamedTuple):
    value: float
    rounding: float  # How far it may be from a number that rounds to it.

    @classmethod
    def of(cls, name: str, text: str) -> "Typed":
        """Rounding is sensible if it keeps two figures, or two decimals. 0.6 may be 0.600."""
        text = normalize_number(text.strip()).replace(MINUS, "-")
        value = checks.number(name, text)
        if "/" in text or not value:
            return cls(value, 0)
        _, digits, exponent = Decimal(text).as_tuple()
        is_sensible = len(digits) >= 2 or int(exponent) <= -2
        return cls(value, 0.5 * 10.0 ** int(exponent) if is_sensible else 0.005 * abs(value))

    def matches(self, number: float, slack: float = 0) -> bool:
        return abs(self.value - number) <= self.rounding + slack + 1e-9 * abs(number) + 1e-300


def shown(value: float) -> str:
    """To four figures, or three decimals if that is more."""
    text = (
        f"{value + 0.0:.4g}"
        if abs(value) < 10 or abs(value) >= 1e9
        else f"{value:.3f}".rstrip("0").rstrip(".")
    )
    return text.replace("-", MINUS)


def shown_error(value: float) -> float:
    return abs(float(shown(value).replace(MINUS, "-")) - value)
