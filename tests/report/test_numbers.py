import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rltui.report.encoding import to_csv
from rltui.report.numbers import count, fit


@given(st.floats(), st.integers(2, 9))
def test_any_value_fits_and_keeps_its_sign(value, width):
    text = fit(value, width)
    assert 0 < len(text) <= width
    assert text.startswith("−") == (value < 0)


@given(st.floats(-1e100, 1e100).filter(lambda value: abs(value) > 1e-99))
def test_what_is_shown_is_close_to_the_value(value):
    assert float(fit(value, 8).replace("−", "-")) == pytest.approx(value, rel=0.06)


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (0.8116, 6, "0.812"),
        (-0.04, 4, "−.04"),
        (-13, 3, "−13"),
        (3e-9, 5, "3e−9"),
        (-math.inf, 3, "−∞"),
        (-math.inf, 4, "−inf"),
    ],
)
def test_forms(value, width, text):
    assert fit(value, width) == text


@given(st.integers(0, 10**17), st.integers(4, 9))
def test_any_count_fits(number, width):
    assert len(text := count(number, width)) <= width
    assert "+" not in text


def test_text_in_csv_is_never_a_formula():
    assert to_csv({"name": ["=1+1", "@x", 'a,"b"', "\x1b[0m"]}).split("\n")[1:-1] == [
        "'=1+1", "'@x", '"a,""b"""', "\ufffd[0m",
    ]  # fmt: skip
