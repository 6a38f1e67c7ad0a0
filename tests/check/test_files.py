"""Policies and tables of values."""

import json
from pathlib import Path

import pytest

import rltui

# Russell and Norvig, figure 17.3.
VALUES = "0.812 0.868 0.918 +1\n0.762 # 0.660 -1\n0.705 0.655 0.611 0.388\n"


@pytest.fixture
def mark(cli):
    def marked(world, text, *options):
        Path("answer.txt").write_text(text, encoding="utf-8")
        done = cli("check", world, "answer.txt", *options, "--format", "json")
        (result,) = json.loads(done.out)["results"]
        assert done.status == (not result["passed"])
        return result["mistake"], result["detail"]

    return marked


@pytest.mark.parametrize(
    ("world", "text"),
    [
        ("four-by-three", "> > > +1\n^ # ^ -1\n^ < < <"),
        ("four-by-three", VALUES),
        ("four-by-three", "0.8,0.9,0.9,\n0.8,,0.7,\n0.7,0.7,0.6,0.4"),
        ("corners", ".<<<\n^<<v\n^>>v\n>>>."),
        ("corners", ".<<v\n^^vv\n^^vv\n^>>."),  # Other ties.
        ("racing-car", "cool fast\nwarm slow"),
        ("racing-car", "cool 3.5\nwarm 2.5\noverheated 0"),
        ("racing-car", "s,a,Q\ncool,slow,2.75\ncool,fast,3.5\nwarm,slow,2.5\nwarm,fast,-10"),
        ("racing-car", "state value action\ncool 3.5 fast\nwarm 2.5 slow"),
    ],
)
def test_right_answers_pass(mark, world, text):
    assert mark(world, text)[0] is None


@pytest.mark.parametrize(
    ("text", "mistake", "words"),
    [
        ("cool fast\nwarm fast", "policy", "fast is worth 12.5 less than slow. It earns -0.66"),
        ("cool fast\ncool slow\nwarm slow", "policy", "'cool', slow is worth 0.75 less"),
        ("cool 3.5\nwarm 2.4", "values", "'warm' is 2.5, and yours is 2.4."),
        ("cool 3.506\nwarm 2.5", "values", "1 of 2 values is not within 0.005 of V*"),
        ("cool 3.5\nwarm -9", "values", "earns 2 from the start, which is 1.5 less"),
        ("cool 3.5", "values", "yours is missing"),
        ("cool slow 2.75\ncool fast 3\nwarm slow 2.5\nwarm fast -10", "values", "and fast is 3.5"),
        ("state value action\ncool 3.5 slow\nwarm 2.5 slow", "policy", "'cool'"),
        ("state value action\ncool 3 fast\nwarm 2.5 slow", "values", "'cool'"),
        ("cool fsat\nwarm slow", "other", "answer.txt:1: unknown action 'fsat'"),
        ("col 3.5\nwarm 2.5", "other", "did you mean 'cool'"),
        ("\n", "other", "empty"),
    ],
)  # fmt: skip
def test_wrong_answers_are_explained(mark, text, mistake, words):
    found, detail = mark("racing-car", text)
    assert (found, words in detail) == (mistake, True), detail


def test_the_tolerance(mark):
    assert mark("four-by-three", VALUES, "--tolerance", "1e-5")[0] == "values"
    assert mark("four-by-three", VALUES.replace("0.388", "0.45"), "--tolerance", "0.1")[0] is None
    Path("small.txt").write_text("s next r\nA B 0.004")
    assert mark("small.txt", "A 0")[0] == "values"


def test_a_policys_values(mark):
    text = "0 -14 -20 -22\n-14 -18 -20 -20\n-20 -20 -18 -14\n-22 -20 -14 0"
    assert mark("corners", text)[0] == "values"
    assert mark("corners", text, "--policy", "random") == (
        None,
        "the values are V^π, to within 0.05",
    )
    assert mark("corners", text, "--agent", "td-lambda")[0] is None


def test_policies_that_never_end(mark):
    assert "may never reach an end" in mark("corners", ".<<<\n^<<v\n^>>v\n<>>.")[1]
    Path("free.txt").write_text("gamma = 1\n---\ns a next r\nA wait A 0\nA go B 1")
    assert mark("free.txt", "A go")[0] is None
    assert "round for ever" in mark("free.txt", "A wait")[1]


def test_actions_that_are_numbers_and_long_lists(mark):
    solved = rltui.solve("gambler")
    stakes = [solved.actions[best.argmax()] for best in solved.best]
    rows = [f"{state} {stake}" for state, stake in zip(solved.states, stakes, strict=True)]
    assert mark("gambler", "\n".join(rows))[0] is None
    assert "There are 79 more" in mark("gambler", "\n".join(f"{s} 1.5" for s in range(1, 100)))[1]


def test_a_pass_names_all_that_was_marked(mark):
    _, detail = mark("racing-car", "state value action\ncool 3.5 fast\nwarm 2.5 slow")
    assert detail.startswith("the policy is optimal, and the values are V*")
