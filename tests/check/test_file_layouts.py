"""Values and policies as people, NumPy, pandas and rltui write them."""

import io
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import rltui
from rltui.check.marking import _mark_file
from rltui.report.results import formatted
from rltui.world.text.policies import parse_policy
from rltui.world.text.table_writer import rows_text, user_table_text
from rltui.world.text.values import parse_first_values, parse_values

FORMATS = ["csv", "table", "markdown"]
CORRIDOR = 'paid = "on-entry"\n---\nS . G'

pytestmark = pytest.mark.usefixtures("folder")


def grade_text(world, text):
    Path("answer.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    expected = SimpleNamespace(world=world, policy="optimal", tolerance=None)
    return _mark_file("answer.txt", expected, lambda: world.model().optimum)


def load_world(name):
    return rltui.parse(name) if "\n" in name else rltui.load(name)


def save_array(array, **options):
    text = io.StringIO()
    np.savetxt(text, array, **options)
    return text.getvalue()


def format_frame(array, columns, index, separator=","):
    """Return what `DataFrame.to_csv` writes, with `index=False` if `index` is None."""
    rows = [list(map(str, row)) for row in [columns, *array.tolist()]]
    if index is not None:
        labels = [f'"{label}"' if "," in str(label) else str(label) for label in ["", *index]]
        rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
    return "".join(separator.join(row) + "\n" for row in rows)


def list_layouts(array, actions, states):
    numbers, indices = range(array.shape[1]), range(len(array))
    return [
        save_array(array),
        save_array(array, delimiter=",", fmt="%.4f"),
        save_array(array, header=" ".join(actions)),
        str(array.tolist()),
        np.array2string(array, precision=4, suppress_small=True),
        *(
            format_frame(array, columns, index)
            for columns in (actions, numbers)
            for index in (states, indices, None)
        ),
        format_frame(array, actions, states, "   "),
        format_frame(array, numbers, indices, "   "),
    ]


@pytest.mark.parametrize("name", ["racing-car", "four-by-three", "frozen-lake"])
@pytest.mark.parametrize("kind", ["q", "values"])
def test_arrays_pass_if_right_and_fail_if_one_entry_is_wrong(name, kind):
    world = rltui.load(name)
    array = np.nan_to_num(getattr(rltui.solve(world), kind)).reshape(world.size, -1)
    states = [world.state_name(state) for state in range(world.size)]
    columns = world.actions if kind == "q" else ["value"]
    for text in list_layouts(array, columns, states):
        assert grade_text(world, text).passed, (text, grade_text(world, text))
    array[1, -1] += 0.07
    for text in list_layouts(array, columns, states):
        assert grade_text(world, text).mistake == "values", text


@pytest.mark.parametrize(
    ("name", "text", "mistake"),
    [
        ("racing-car", "state value\ncool 3.5\nwarm 2.5\noverheated 99", "values"),
        ("racing-car", "state,slow,fast\ncool,2.75,3.5\nwarm,2.5,-10\noverheated,0,7", "values"),
        ("racing-car", "state,slow,fast\ncool,2.75,3.5\nwarm,2.5,-10", None),
        ("racing-car", "state,fast,slow\ncool,2.75,3.5\nwarm,2.5,-10", "values"),
        ("racing-car", "state,slow\ncool,2.75\nwarm,2.5", "values"),
        ("racing-car", "cool 2.75 3.5\nwarm 2.5 -10", None),
        ("racing-car", "state,value\ncool,3.5\nwarm,2.5\n,\n", None),
        ("racing-car", "state,value,,\ncool,3.5,,\nwarm,2.5,,\noverheated,-,,", None),
        ("racing-car", "state,value,policy\ncool,3.5,slow\nwarm,2.5,slow", "policy"),
        ("racing-car", "state,value,q_slow,q_fast\ncool,9,2.75,3.5\nwarm,2.5,2.5,-10", "values"),
        ("racing-car", "1\n0\n0", None),
        ("racing-car", "1 1 0", "policy"),
        ("racing-car", "cool 1\nwarm 0", None),
        ("racing-car", "state value\ncool 1\nwarm 0", "values"),
        ("racing-car", "state,slow,fast\ncool,0,1\nwarm,1,0", "values"),
        ("racing-car", "0.0 1.0\n1.0 0.0\n0.5 0.5", None),
        ("racing-car", "1 3.5\n2 2.5", "other"),
        ("racing-car", "Ada Lovelace,\n,\nstate,value\ncool,3.5\nwarm,2.5", None),
        ("racing-car", "cool,9\nstate,value\ncool,3.5\nwarm,2.5", "other"),
        ("racing-car", ",state,value\n0,cool,3.5\n#1,warm,2.5", "other"),
        ("racing-car", "state,value\ncool,NaN\nwarm,2.5", "other"),
        ("racing-car", "3.5\n2.5\nnan", None),
        ("racing-car", ",cool,warm\nslow,2.75,2.5\nfast,3.5,-10", None),
        ("racing-car", ",cool,warm\nfast,2.75,2.5\nslow,3.5,-10", "values"),
        ("racing-car", "state,Q(slow),Q(fast)\ncool,2.75,3.5\nwarm,2.5,-10", None),
        ("racing-car", "       slow  fast\nstate      \ncool   2.75   3.5\nwarm   2.5   -10", None),
        ("racing-car", "cool    3.5\nwarm    2.5\ndtype: float64", None),
        (CORRIDOR, "state,value\n(0,0),0.9\n(0,1),1", None),
        (CORRIDOR, "0.9 1 0", None),
        (CORRIDOR, "0.9 1 1", None),
        (CORRIDOR, "0.9 1 G", None),
        (CORRIDOR, "0.9 1 99", "values"),
        (CORRIDOR, "1 1 0", None),
        (CORRIDOR, "1 3 0", "policy"),
        (CORRIDOR, "1.0 1.0 0.0", "values"),
        (CORRIDOR, "1 1 99", "values"),
        (CORRIDOR, "0 0 0", "values"),
        (CORRIDOR, ",0,1,2\n0,0.9,1.0,0.0", None),
        (CORRIDOR, "→ →↑ G", "policy"),
        ("gamma = 0.9\n---\nG\nS", "0\n0", "other"),
    ],
)
def test_verdict(name, text, mistake):
    mark = grade_text(load_world(name), text)
    assert mark.mistake == mistake, mark


@pytest.mark.parametrize(
    ("content", "description"),
    [
        ('{\n "cells": [],\n "nbformat": 4\n}', "a Jupyter notebook"),
        ("# A moment saved by rltui.\nformat = 1\n", "a saved moment"),
        ('{"cool": 3.5}', "JSON"),
        (b"PK\x03\x04\xff", "an Excel workbook"),
        (b"\x93NUMPY\x01", "NumPy's binary format"),
    ],
)
def test_file_of_another_kind_is_named(content, description):
    assert f"this is {description}" in grade_text(rltui.load("cliff"), content).summary


def test_prediction_agent_starts_from_the_v_of_a_file_that_also_has_q():
    result = rltui.solve("racing-car", "random")
    Path("initial.csv").write_text("".join(formatted(result, "csv")), encoding="utf-8")
    learned = rltui.train("racing-car", agent="td", initial="initial.csv", steps=0)
    assert learned.values == pytest.approx(result.values)


def test_q_table_is_refused_as_a_policy():
    with pytest.raises(rltui.InputError, match="has values but no policy"):
        parse_policy("s a q\ncool slow 1\ncool fast 2\nwarm slow 1", "q", rltui.load("racing-car"))


def generate_world(seed):
    rng = random.Random(seed)
    stems = [
        "-x",
        "+1x",
        "=a",
        "@b",
        "a b",
        "x,y",
        "(0, 1)",
        "7",
        "é",
        "a|b",
        "*",
        "_u_",
        "#1",
        "状態",
    ]
    stems += ["s", "v", "Q", "a;b", "[k]", "<t>", "5'", "-3", "0", "`c`", "a\\b", "end"]
    states, actions = rng.sample(stems, 4), rng.sample(stems, rng.randint(1, 3))
    rows = [
        (state, action, rng.choice(states), str(rng.randint(-2, 2)))
        for state in states[:3]
        for action in rng.sample(actions, rng.randint(1, len(actions)))
    ]
    return rltui.parse(rows_text(("state", "action", "next", "reward"), rows))


def assert_reads_back(world, result, text):
    mdp, has_choice = world.model().mdp, world.terrain().has_choice
    is_offered = mdp.offered() & has_choice[:, None]
    initial = parse_first_values(text, "output", world)
    saved = parse_first_values(user_table_text(initial, world), "moment", world)
    for found in initial, saved:
        values = found.state_values(mdp)[has_choice]
        assert values == pytest.approx(result.values.ravel()[has_choice], abs=1e-4), text
    if result.by_choice and mdp.actions > 1:
        q = parse_values(text, "output", world)[is_offered]
        assert np.nan_to_num(q) == pytest.approx(result.by_choice.q[is_offered], abs=1e-4), text
        policy = parse_policy(text, "output", world).entries > 0
        assert (policy == result.by_choice.best)[is_offered].all(), text


@pytest.mark.parametrize("form", FORMATS)
def test_solve_output_reads_back_and_passes(form):
    names = "racing-car", "recycling-robot", "four-by-three", "corners", "bandit", CORRIDOR
    for world in [*map(load_world, names), *map(generate_world, range(60))]:
        result = rltui.solve(world)
        text = "".join(formatted(result, form))
        assert_reads_back(world, result, text)
        assert grade_text(world, text).passed, (text, grade_text(world, text))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["recycling-robot", "four-by-three"])
def test_train_and_planning_output_reads_back_and_fails(name, form):
    world = rltui.load(name)
    for result in (
        rltui.train(world, agent="q", steps=300),
        rltui.train(world, agent="td", steps=50),
        rltui.solve(world, "random"),
        rltui.solve(world, sweeps=2, rounds=True),
    ):
        text = "".join(formatted(result, form))
        assert_reads_back(world, result, text)
        assert grade_text(world, text).mistake in ("values", "policy"), text
