import re
from xml.etree import ElementTree

import pytest
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from rltui.report.svg.document import to_animated_svg, to_svg

THEME = TerminalTheme((0, 0, 0), (200, 200, 200), [(0, 0, 0), (250, 0, 0), *[(9, 9, 9)] * 6])


def screen(*rows, style="none"):
    return [[Segment(row, Style.parse(style))] for row in rows]


def elements(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{*}}{tag}")


def drawn(*rows, tag="path", style="none"):
    return elements(to_svg(screen(*rows, style=style), THEME), tag)


def boxes(path):
    """Left, top, right and bottom."""
    found = re.findall(r"M(\S+) (\S+?)h(\S+?)v(\S+?)h", path.get("d"))
    return [(x, y, x + w, y + h) for x, y, w, h in (map(float, box) for box in found)]


def test_nothing_is_fetched():
    lines = screen("╭─ Q ⣿ ▓")
    for svg in to_svg(lines, THEME), to_animated_svg([lines], THEME, 1):
        assert re.findall(r"\w+://[^\"]*|url\(|@import", svg) == ["http://www.w3.org/2000/svg"]


def test_the_text_can_be_read_back():
    line = [Segment("Q-"), Segment("learning  γ → "), Segment("<b>&\x1b\ud800", Style(bold=True))]
    text = "".join(ElementTree.fromstring(to_svg([line], THEME)).itertext())
    assert text.strip() == "Q-learning γ → <b>&\ufffd\ufffd"


@pytest.mark.parametrize(
    ("glyph", "columns"), [("→", 1), ("日", 2), ("e\u0301", 1), ("👩\u200d🚀", 2), ("🇫🇷", 2)]
)
def test_an_unusual_glyph_is_centred_in_its_cells_and_moves_nothing(glyph, columns):
    _, middle, after = drawn(f"ab{glyph}cd", tag="text")
    assert (middle.text, middle.get("text-anchor")) == (glyph, "middle")
    assert int(middle.get("x")) == 24 + 6 * columns
    assert (int(after.get("x")), after.get("textLength")) == (24 + 12 * columns, "24")


@pytest.mark.parametrize(
    ("style", "ink", "fills"),
    [
        ("none", "#c8c8c8", []),
        ("default on default", "#c8c8c8", []),
        ("red on #123456", "#fa0000", ["#123456"]),
        ("dim", "#787878", []),
        ("reverse", "#000000", ["#c8c8c8"]),
        ("red underline", "#fa0000", ["#fa0000"]),
    ],
)
def test_colours(style, ink, fills):
    assert [text.get("fill") for text in drawn("a b", tag="text", style=style)] == [ink]
    assert [path.get("fill") for path in drawn("a b", style=style)] == fills


def test_bold():
    assert drawn("a", tag="text", style="bold")[0].get("font-weight") == "bold"


def test_every_line_block_and_braille_pattern_is_a_shape():
    for code in [*range(0x2500, 0x25A0), *range(0x2801, 0x2900)]:
        assert drawn(chr(code))
        assert not drawn(chr(code), tag="text")


def test_lines_reach_into_the_next_cell():
    assert boxes(*drawn("───")) == [(-1, 11, 37, 13)]
    assert boxes(*drawn("┍")) == [(5, 10, 7, 25), (4, 10, 13, 14)]


def test_blocks_and_shades_fill_their_share_of_the_cell():
    assert boxes(*drawn("██▌▁▝")) == [
        (0, 0, 24, 24),
        (24, 0, 30, 24),
        (36, 21, 48, 24),
        (54, 0, 60, 12),
    ]
    assert [path.get("fill") for path in drawn("░▓")] == ["#323232", "#969696"]


def test_braille_dots():
    assert drawn("⠁⢄")[0].get("d") == "M3 3h0M15 15h0M21 21h0"


def test_an_animation_keeps_each_row_once_and_rests_on_its_last_frame():
    frames = [screen("title", "one"), screen("title", "two"), screen("one", "title")]
    svg = to_animated_svg(frames, THEME, 0.5)
    assert [text.text for text in elements(svg, "text")] == ["title", "one", "two"]
    film = {
        frame.get("transform"): [use.get("href") for use in frame]
        for frame in elements(svg, "g[@id='film']")[0]
    }
    assert film == {
        "translate(0 -144)": ["#r0", "#r1"],
        "translate(0 -72)": ["#r0", "#r2"],
        "translate(0 0)": ["#r1", "#r0"],
    }
    assert "from{transform:translateY(144px)}to{transform:translateY(-72px)}" in svg
    assert "1.5s steps(3) infinite" in svg
