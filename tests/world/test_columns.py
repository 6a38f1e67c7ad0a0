"""Splitting a table into cells."""

import csv
import io
import random

import numpy as np
import pytest

import rltui
from rltui.world.text import cells
from rltui.world.text.columns import read_columns
from rltui.world.text.headings import find_heading


def columns_of(text):
    return read_columns("table", text, find_heading(text, 0, ["next"]))


def column(table, name):
    words, codes = table.words(name)
    return [words[code] for code in codes]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", ",;\t ")
def test_what_the_csv_module_writes_is_read_back(separator, quoting):
    rng, text = random.Random(0), io.StringIO()
    rows = [["".join(rng.choices('a,;" é(', k=3)) + "z" for _ in range(2)] for _ in range(300)]
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([["state", "next"], *rows])
    table = columns_of(text.getvalue())
    assert column(table, "state") == [row[0].strip() for row in rows]
    assert column(table, "next") == [row[1].strip() for row in rows]


def test_a_quote_inside_a_cell_is_text():
    table = columns_of('state,next\n5", "a,b"\n"c,d",6"')
    assert (column(table, "state"), column(table, "next")) == (['5"', "c,d"], ["a,b", '6"'])


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ('"a b"', "a b"),
        ("`a b`", "a b"),
        ('"a ""b"""', 'a "b"'),
        ('5"', '5"'),
        ("`a` or `b`", "`a` or `b`"),
        (r"a\_b\|c &lt;d&gt; \e", r"a_b|c <d> \e"),
        (r"`a\_b\|c &lt;`", r"a\_b|c &lt;"),
    ],
)
def test_a_markdown_cell_is_read_as_it_is_shown(cell, name):
    table = columns_of(f"| state | next |\n|---|---|\n| {cell} | z |\n| z | {cell} |")
    assert (column(table, "state"), column(table, "next")) == ([name, "z"], ["z", name])


def test_a_name_is_the_same_with_and_without_backticks():
    assert columns_of("|state|next|\n|`a`|a|").words("state", "next")[0] == ["a"]


def test_a_markdown_row_may_lack_its_outer_bars_or_have_empty_cells():
    table = columns_of("||state|next|note|\n0|a|b|x\n  |1|c|d|| \n||e|f|x| |\n")
    assert (column(table, "state"), column(table, "next")) == (list("ace"), list("bdf"))
    with pytest.raises(rltui.InputError, match=r":2: .* a bar in a name as \\\|"):
        columns_of('| state | next |\n| "a|b" | c |')


def test_a_short_row_is_not_made_up_for_by_a_long_one():
    with pytest.raises(rltui.InputError, match=":2: this row has 1 cell,"):
        columns_of("state next\na\nb c d")


def test_late_rows_keep_their_lines_and_may_need_another_cut():
    top = "state,next\n" + "a,b\n\n# note\n" * 150 + "state,next\n , \n"
    table = columns_of(f"{top}(0,1),b")
    assert (table.lines[-1], column(table, "state")) == (454, ["a"] * 150 + ["(0,1)"])
    with pytest.raises(rltui.InputError, match=":454: this row has 3 cells"):
        columns_of(f"{top}a,b,c")


@pytest.mark.parametrize("last", ["1", ".5", "1/2", "0,5"])
def test_numbers_are_read_to_the_last_digit(last):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=300) * 10.0 ** rng.integers(-30, 30, 300)).tolist()
    rows = "".join(f"a b {number!r}\n" for number in numbers)
    found = cells.parse_numbers(columns_of(f"state next reward\n{rows}a b {last}"), "reward")
    assert found.tolist() == [*numbers, 1 if last == "1" else 0.5]


@pytest.mark.parametrize(
    "cell", ["1/0", "0/0", "1/2/3", "1/", "1,200", ",5", "1,2,3", "true", "normal(1,2,3)", "(1)"]
)
def test_no_doubtful_number_passes_among_plain_ones(cell):
    with pytest.raises(rltui.InputError, match=":3: "):
        rltui.parse(f"state;next;reward\na;b;1\nb;c;{cell}")


def test_cells_of_a_map_between_single_spaces():
    table = columns_of("state action next reward\n(0, 0) up (0, 1) normal(1, 2)")
    assert [column(table, name) for name in ("action", "next")] == [["up"], ["(0, 1)"]]
