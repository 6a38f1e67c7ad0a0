import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.style import Style

from rltui.report.axes import XAxis, label, x_labels, y_axis
from rltui.report.plot import Plot, Series


def series(x, y, **rest):
    return Series(np.array(x, float), np.array(y, float), Style(), **rest)


def drawn(plot, width, height):
    return ["".join(segment.text for segment in line) for line in plot.draw(width, height)]


def ticks(*arguments):
    return [each for each in y_axis(*arguments).labels if each]


def test_a_line_goes_from_tick_to_tick():
    plot = Plot([series([0, 100], [0, 10])], Style(), "steps")
    top, middle, bottom, axis = drawn(plot, 26, 4)
    assert (top[:4], middle[:4], bottom[:4]) == (" 10┤", "  5┤", "  0┤")
    assert bottom[4] != " "
    assert len(top.rstrip()) == axis.index(" steps")
    assert axis.split() == ["0", "50", "100", "steps"]


def test_ticks_are_round():
    assert ticks(0, 0.74, 5, False) == ["0.8", "0.4", "0"]
    assert ticks(0.002, 0.7, 7, True) == ["1", "0.1", "0.01", "0.001"]
    assert ticks(-6e4, -13, 9, True) == ["−10", "−100", "−1k", "−10k", "−100k"]
    assert x_labels(XAxis.reaching(271, False), 40)[0].split() == ["0", "100", "200", "300"]
    assert x_labels(XAxis.reaching(2000, True), 40)[0].split() == ["1", "10", "100", "1k"]


@pytest.mark.parametrize(
    ("value", "text"), [(0.25, "0.25"), (-2e4, "−20k"), (1.5e6, "1.5M"), (1e-30, "1e−30")]
)
def test_labels(value, text):
    assert label(value) == text


@pytest.mark.parametrize("height", range(5, 14))
def test_log_scales_are_named(height):
    plot = Plot([series([1, 1000], [1, 0.001])], Style(), "samples", log_x=True, log_y=True)
    text = "\n".join(drawn(plot, 40, height))
    assert "↕ log scale" in text
    assert "samples, log scale" in text


def test_a_line_that_is_out_of_range_leaves_the_picture():
    plot = Plot([series([0, 10], [-6e4, -6e4])], Style(), y_range=(-100, 0))
    assert not any("⠀" <= glyph <= "⣿" for glyph in "".join(drawn(plot, 30, 6)))


def test_an_error_of_zero_runs_along_the_floor_of_a_log_scale():
    plot = Plot([series([0, 1, 2, 10], [1, 0.001, 0, 0])], Style(), log_y=True)
    assert drawn(plot, 30, 6)[-2].endswith("⣀" * 10)


def test_lines_that_end_together_keep_their_tags():
    lines = [series([0, 10], [1, 1], tag=tag) for tag in "abcdef"]
    assert set("abcdef") <= set("".join(drawn(Plot(lines, Style()), 30, 4)))


def test_a_band_and_a_mark():
    flat = series([0, 10], [0, 0], band=np.full(2, 0.5))
    lines = drawn(Plot([flat], Style(), marks=[5], y_range=(-1, 1)), 25, 10)
    assert [line[-1] for line in lines[:9]].count("░") == 4
    assert lines[0][15] == "┊"


@given(st.floats(-1e100, 1e100), st.floats(1e-2, 1e6), st.integers(2, 40))
def test_an_axis_holds_its_range_and_has_two_ticks(low, share, rows):
    high = low + max(abs(low), 1e-100) * share
    axis = y_axis(low, high, rows, False)
    assert len(set(axis.labels) - {""}) >= 2
    assert (np.abs(axis.row_of(np.array([low, high])) - (rows - 1) / 2) <= rows / 2).all()


@given(st.lists(st.floats()), st.booleans(), st.booleans(), st.integers(1, 60), st.integers(1, 14))
def test_any_values_fill_exactly_the_room(values, log_x, log_y, width, height):
    plot = Plot([series(range(len(values)), values, tag="1")], Style(), "steps", log_x, log_y)
    assert [len(line) for line in drawn(plot, width, height)] == [width] * height
