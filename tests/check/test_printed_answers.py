"""Policies and values as students print or type them."""

import numpy as np
import pytest

import rltui
from rltui.check.answers import read_answer
from rltui.errors import InputError

MAP = "S . G\n. . .\n"
EXPECTED_ACTIONS = [1, 1, 0, 1, 0]  # Of the five cells that have a choice.


def read_text_answer(tmp_path, text, world):
    if world == MAP:
        world = tmp_path / "world.txt"
        world.write_text(MAP, "utf-8")
    (tmp_path / "answer.txt").write_text(text, "utf-8")
    return read_answer(str(tmp_path / "answer.txt"), rltui.load(world))


@pytest.mark.parametrize(
    "text",
    [
        "E E G\nN E N\n",
        "R R G\nU R U\n",
        "right right -\nup right up\n",
        "[['→' '→' ' ']\n ['↑' '→' '↑']]",
        "array([['E', 'E', ''],\n       ['N', 'E', 'N']], dtype='<U1')",
        "['E', 'E', '', 'N', 'E', 'N']",
    ],
)
def test_policy_is_read(tmp_path, text):
    weights = read_text_answer(tmp_path, text, MAP).policy.entries
    assert np.delete(weights.argmax(axis=1), 2).tolist() == EXPECTED_ACTIONS


@pytest.mark.parametrize("text", ["S R G\nU R U\n", "S > G\n^ > ^\n"])
def test_start_label_is_not_read_as_south(tmp_path, text):
    with pytest.raises(InputError, match=r"cell \(0, 0\) needs one of this world's moves"):
        read_text_answer(tmp_path, text, MAP)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cool: 3.5\nwarm: 2.5\n", [[3.5], [2.5]]),
        ("V*(cool) = 3.5\nV*(warm) = 2.5\n", [[3.5], [2.5]]),
        ("[np.float64(3.5), np.float64(2.5), np.float64(0.0)]", [[3.5], [2.5]]),
        ("array([3.5, 2.5, 0. ], dtype=float32)", [[3.5], [2.5]]),
        ("state,Q_slow,Q_fast\ncool,1,2\nwarm,3,4\n", [[1, 2], [3, 4]]),
        ("      slow  fast\ncool -15.0 -13.0\nwarm  -8.0  -7.0\n", [[-15, -13], [-8, -7]]),
    ],
)
def test_values_are_read(tmp_path, text, expected):
    (values,) = read_text_answer(tmp_path, text, "racing-car").value_tables
    assert values[:2].tolist() == expected
