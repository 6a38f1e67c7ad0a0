"""Numbers that fit the room they are given."""

import functools
import math

MINUS = "−"


def fit(value: float, width: int = 6, decimals: int = 3) -> str:
    """The most telling form that is at most `width` wide. It never shows 0 for what is not."""
    return _fit(float(value), width, decimals).replace("-", MINUS)


def brief(value: float, width: int = 6) -> str:
    """Like `fit`, without trailing zeros: for numbers that someone chose, such as rewards."""
    text = f"{value + 0.0:g}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")
    if len(text) <= width and math.isfinite(value):
        return text.replace("-", MINUS)
    return fit(value, width, width)


def plain(value: float) -> str:
    """For working that is checked by hand: up to six figures, in ASCII."""
    return f"{value + 0.0:.6g}"


def with_sign(value: float, width: int = 6) -> str:
    return f"+{brief(value, width - 1)}" if value > 0 and width > 1 else brief(value, width)


def operand(text: str) -> str:
    """A number as it is written after an operator."""
    return f"({text})" if text.startswith(MINUS) else text


def count(number: int, width: int = 6) -> str:
    if len(whole := f"{number:,}") <= width:
        return whole
    forms = [str(number)]
    for power, suffix in enumerate("kMGTP", 1):
        scaled = number / 1000**power
        if scaled >= 0.1:
            forms.append(f"{scaled:.1f}".lstrip("0") + suffix)
        if scaled >= 1:
            forms.append(f"{scaled:.0f}{suffix}")
    return next((form for form in forms if len(form) <= width), "+" * width)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@functools.lru_cache(8192)
def _fit(value: float, width: int, decimals: int) -> str:
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return ("-" * (value < 0) + ("inf" if width >= 4 else "∞"))[:width]
    if value == 0:
        return "0"
    size = abs(value)
    if size < 1e7:
        # A small number gets further decimals, to keep a figure or two.
        wanted = max(decimals, min(decimals - 2, 1) - math.floor(math.log10(size)))
        for places in range(min(wanted, width, 6), -1, -1):
            text = f"{value:.{places}f}"
            text = text if len(text) <= width else text.replace("0.", ".", size < 1)
            if len(text) <= width and float(text):
                return text
    for places in (2, 1, 0):
        mantissa, exponent = f"{value:.{places}e}".split("e")
        if len(text := f"{mantissa}e{int(exponent)}") <= width:
            return text
    # No room even for an exponent: say which side of zero, and whether it is tiny or huge.
    return ("+" if value > 0 else "-") + ("0" if size < 1 else "≫") * (width > 1)
