"""Files that mean something else are refused with the real cause, and results show the reading."""

import json
from pathlib import Path

import numpy as np
import pytest

import rltui
from rltui import InputError
from rltui.report import legend, results
from rltui.world import editing
from rltui.world.text.overrides import parse_overrides
from rltui.world.text.reader import parse_world
from tests.world.meaning import meaning

ONLY_ENDS = "nothing but ends and walls.*codes.*rewards.*transitions"
MAZE = "#####\nS...G\n#####"
REFUSED = [
    ("1 1 1 1 1\n1 2 0 3 1\n1 1 1 1 1", f":1:1: .*{ONLY_ENDS}"),
    ("11111\n12031\n11111", ONLY_ENDS),
    ("0 0 1\n0 1 0", ONLY_ENDS),
    ("-1,-1,-1\n-1,-5,20", "-1 = { reward = -1 }"),
    ("0.5 # G\n0.5 0.5 X", '"0.5" = { reward = 0.5 }'),
    ("0 1 0.5\n0 2 0.5\n1 2 1", ONLY_ENDS),
    ("change_at = [5]\n---\nS.G\n---\nG#X", ":5:1: .*nothing but ends and walls"),
    ("from,too,chance\n0,1,0.5", ":1: unknown column 'too'"),
    ("sun rain 0.1\nsun sun 0.9", "list of transitions"),
    ("numStates 2\nnumActions 1\ntransition 0 0 0 1 0.5", ":1:1: .*list of transitions"),
    ("#####\n#S.*#\n#..G#", r':2:4: .*"\*" = { kind = "…" }, with one of floor, wall, start, end'),
    ("+--+--+\n|S    |\n+--+  +\n|G    |\n+--+--+", ":1:1: .*lines between its cells"),
    ("+  +--+\n|S   G|", "lines between its cells"),
    ("┌───┐\n│S G│\n└───┘", "lines between its cells"),
    (" _ _\n|S  |\n|_|_|", "lines between its cells"),
    ("| S | . |\n|---|---|\n| . | G |", "table with"),
    ("S,,,10,\n,#,,-1.5,\n,,,0.5,", ":1:8: .*delete the trailing commas, or write '.'"),
    ("S;;G;\n;#;;", "trailing semicolons"),
    ("S\t\tG\t\n\t#\t\t", "trailing tabs"),
    ("S,.,G\n.,.,.,\n.,.,.", ":2:7: .*delete the ','"),
    ("S.G,\n...,", "ends with ','"),
    *(
        (f"{size}\n{MAZE}", ":1:1: .*map's size")
        for size in ("3,5", "5 3", "3x5", "5\n3", "rows 3")
    ),
    ("3 3\nS..\n...\n..G", "map's size"),
    ("3 2\nS .\n. .\n. G", "map's size"),
    ("2,3,\nS,.,.\n.,.,G", "map's size"),
    ("type octile\nheight 1\nwidth 3\nmap\n@.@", ":1:1: .*Moving AI"),
    ('"SFH",\n"FFG",', ":1:1: .*in quotes"),
    ("'SFH'\n'FFG'", "in quotes"),
    ("{1, 0, 1},\n{0, 0, 1}", "no brackets"),
    ("gamma = 1\nactions = ['N', 'E']\nS.G", ":1:1: .*looks like a setting"),
    ("slip = { side = 0.1, back = 0.1 }\nS.G", "looks like a setting"),
    ("1 2 3\nS . ?\n. . G", "unknown tile"),
    ("S A P\n. . G", "unknown tile"),
    ("sep=,\nS,.,G", "note of the separator"),
    ("# Exported: today\nS,.,G", ":1:1: .*like a comment"),
    ("S,.,#DIV/0!\n.,.,G", ":1:5: .*spreadsheet's error"),
    ("S,.,about 10\n.,.,G", ":1:5: .*not one tile"),
    ("S . (1.5)", "not a plain number"),
    ("gamma 0.9\nS . G", "write gamma = 0.9"),
    ("S.👨‍🚀G", ":1:3: unknown tile '👨‍🚀'"),
    ("[tiles]\n'⬜' = {}\n---\nS⬜️?G", r":4:4: unknown tile '\?'"),
    ("S.\u200bG", "cannot be seen"),
    ("[tiles]\nA = { jump = ['J', 'K'] }\n---\nSAG", ":2:7: .*one tile.*on every cell"),
    ("[tiles]\nW = 'wall'\n---\nSWG", 'W = { kind = "…" }'),
    ("[tiles]\nT = { terminal = true }\n---\nS.T", 'kind = "end"'),
    ("[tiles]\nT = { kind = 'terminal' }\n---\nS.T", "of kind 'end'"),
    ("living_reward = -1\n---\nS.G", ":1:1: .*step_reward"),
    ("livingReward = -1\n---\nS.G", "step_reward"),
    ("discount = 1\n---\nS.G", "gamma"),
    ("actions = ['up']\n---\nS.G", "write 'N'"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED)
def test_the_real_cause_is_named(text, message):
    with pytest.raises(InputError, match=message):
        rltui.parse(text)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("noise=0.2", "--set noise: .*slip.side"), ('tiles.A.jump=["J","K"]', "one tile")],
)
def test_overrides_get_the_same_cures(assignment, message):
    with pytest.raises(InputError, match=message):
        parse_world("S.G", overrides=parse_overrides([assignment]))


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("[tiles]\n-1 = { reward = -1 }\n---\n-1,-1,20", "step_reward = -1\n---\n. . 20"),
        ("S,,10,.\n,#,,.", "S . 10 .\n. # . ."),
        ("cells = 'words'\n---\n2 2\n. .\nS .", "+2 +2\n. .\nS ."),
        ("[tiles]\n'⬜️' = {}\n---\nS⬜⬜️G", "S..G"),
        ("[tiles]\n'⬜' = {}\n---\nS,⬜️,G", "S.G"),
        ("[tiles]\n'👨‍🚀' = { kind = 'start' }\n'👍🏽' = {}\n---\n👨‍🚀👍🏽G", "S.G"),
        ("[tiles]\n'\u00c9' = {}\n---\nSE\u0301e\u0301G", "S..G"),
        ("[tiles]\n'1️⃣' = {}\n---\nS1️⃣1️⃣5", "S..5"),
        ("[tiles]\n'🇩' = {}\n'🇪' = { kind = 'wall' }\n---\nS🇩🇪G", "S.#G"),
    ],
)
def test_what_is_said_plainly_is_read(text, same_as):
    assert meaning(rltui.parse(text)) == meaning(rltui.parse(same_as))


def test_a_cell_is_a_whole_grapheme(tmp_path):
    tiles = {"🐭": {"kind": "start"}, "⬜": {"kind": "floor"}, "⬛": {"kind": "wall"}}
    world = rltui.parse("🐭⬜️⬛️\n⬜️⬜️🧀", tiles={**tiles, "🧀": {"kind": "end", "reward": 1}})
    assert world.shape == (2, 3)
    assert rltui.solve(world).values[0, 0] == pytest.approx(0.729)
    for policy in ("➡️⬇️⬛️\n➡️➡️🧀", "→\ufe0e ↓ 👨‍🚀\n> > G", ",,,\n,>,v,#\n,>,>,G"):
        (tmp_path / "p.txt").write_bytes(policy.encode())
        values = rltui.solve(world, tmp_path / "p.txt").values
        np.testing.assert_allclose(values, rltui.solve(world).values)


def test_an_edit_cannot_leave_only_ends():
    with pytest.raises(InputError, match="no cell to move from"):
        editing.with_kind(rltui.parse("S G"), 0, 0, "wall")


def shown(world, form):
    return "".join(results.formatted(rltui.solve(world), form))


def test_results_say_how_tiles_were_read():
    world = rltui.parse("S,X,2.0\nF,J,.\n#,-3,.", step_reward=-1, tiles={"J": {"jump": "S"}})
    assert shown(world, "table").partition("\nTiles\n")[2].splitlines() == [
        "F .    floor, reward -1",
        "J      floor, reward -1, jump to S",
        "#      wall",
        "S      start, reward -1",
        "X      end, reward -1",
        "-3 +2  end, reward as written",
    ]
    tiles = json.loads(shown(world, "json"))["tiles"]
    assert tiles["+2"] == {"kind": "end", "reward": 2, "jump": None}
    assert tiles["J"] == {"kind": "floor", "reward": -1, "jump": "S"}
    assert tiles["#"]["reward"] is None


def test_the_legend_is_short_and_only_of_this_map():
    text = f"change_at = [5]\n---\nS {' '.join(map(str, range(2, 52)))}\n---\nX{'.' * 50}"
    lines = legend.as_lines(rltui.solve(rltui.parse(text)))
    assert len(lines) == 2
    assert lines[1].startswith("50 numbers from +2 to +51")


@pytest.mark.parametrize("command", [["solve"], ["train", "--steps", "100"]])
def test_csv_has_its_legend_in_a_note(cli, command):
    Path("w.csv").write_text(".,X,2.0\n.,.,.\n")
    done = cli(*command, "w.csv", "--format", "csv")
    assert "X as end, reward -1" in done.err
    assert done.out.startswith("row,column,value,q_N")
    assert not cli(*command, "w.csv", "--format", "csv", "--set", "tiles.X.kind=wall").err
    assert not cli(*command, "frozen-lake", "--format", "csv").err.count("note: read")
