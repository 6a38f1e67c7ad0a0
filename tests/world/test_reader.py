import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rltui
from rltui import InputError
from rltui.world import bundled, dynamics
from rltui.world.text.policies import load_policy
from rltui.world.text.writer import world_text
from tests.world.meaning import meaning

TOP = "gamma = 1\nstep_reward = -0.04\n---\n"
MAP = ". . . +1\n. # . -1\nS . . .\n"


ORDINARY = {
    "crlf": (TOP + MAP).replace("\n", "\r\n"),
    "cr": (TOP + MAP).replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TOP + MAP,
    "no final newline": (TOP + MAP).rstrip(),
    "blank lines": "\n" + (TOP + MAP).replace("\n", "\n\n  \n"),
    "trailing space": (TOP + MAP).replace("\n", " \t\n"),
    "indented": "".join(f"    {line}\n" for line in (TOP + MAP).splitlines()),
    "indented by tabs": TOP + "".join(f"\t{line}\n" for line in MAP.splitlines()),
    "aligned": TOP + ".  .  .  +1\n.  #  .  -1\nS  .  .   .\n",
    "lower case": (TOP + MAP).lower(),
    "tabs": TOP + MAP.replace(" ", "\t"),
    "commas": TOP + MAP.replace(" ", ","),
    "commas and spaces": TOP + MAP.replace(" ", ", "),
    "semicolons": TOP + MAP.replace(" ", ";"),
    "empty cells, tabs": TOP + "\t\t\t1\n\t#\t\t-1\nS\t\t\t\n",
    "empty cells, commas": TOP + ",,,1\n,#,,-1\nS,,,\n",
    "padded by a spreadsheet": TOP
    + ",,,,,\n"
    + "".join(f",{row},\n" for row in MAP.replace(" ", ",").split()),
    "tabs, and one too many": TOP + MAP.replace(" ", "\t").replace("\n", "\t\n", 1),
    "quoted cells": TOP + '".",".",".","+1"\n".","#",".","-1"\n"S","","",""\n',
    "pasted from a slide": (TOP + MAP).replace(" -", " −").replace(" ", "\u00a0"),
    "1.0": TOP + MAP.replace("+1", "1.0"),
    "1e0": TOP + MAP.replace("1", "1e0"),
    "letters": TOP + "F_.G\n.#.X\nS...\n",
    "title in any script": 'title = "迷路 — شبكة −1"\n' + TOP + MAP,
}


@pytest.mark.parametrize("text", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_files_read_like_the_clean_one(text, tmp_path):
    path = tmp_path / "my world.txt"
    path.write_bytes(text.encode())
    assert meaning(rltui.load(path)) == meaning(rltui.parse(TOP + MAP))


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("SG", "S G"),
        ("S\t\t\nG\t\t", "S..\nG.."),
        ("\tS.G\t\n\t...", "S.G\n..."),
        ("#####\n#S G#\n# # #\n#####", "#####\n#S.G#\n#.#.#\n#####"),
        ("S\t\t\n\t\t\n\t\tG\n", "S..\n...\n..G"),
        ("\tS\t\n\t\tG\n", ".S.\n..G"),
        ("S\n.\n+1", "S\n.\nG"),
        ("cells = 'characters'\n---\nS   #\n#   G", "S...#\n#...G"),
        ("cells = 'words'\n---\nS   #\n#   G", "S#\n#G"),
        ("cells = 'characters'\n---\nS..10", "S . . 1 0"),
        ("[tiles]\n0 = {}\n1 = { kind = 'wall' }\n---\n001\n100", "..#\n#.."),
        ("[tiles]\nX = { kind = 'wall' }\n---\nXXXX\nXSGX\nXXXX", "####\n#SG#\n####"),
        ("[tiles]\nG = { reward = 10 }\n---\nS.g", "S . 10"),
        ("[tiles]\ng = {}\n---\nSgG", "S.G"),
        ("[tiles]\nlava = { kind = 'end', reward = -5 }\n---\nS . lava", "S . -5"),
        ("[tiles]\n',' = {}\n---\nS,G", "S.G"),
    ],
)
def test_ways_to_write_a_map(text, same_as):
    assert meaning(rltui.parse(text)) == meaning(rltui.parse(same_as))


REFUSED = [
    ("S?G", r":1:2: unknown tile '\?'"),
    ("gamma = 1\n---\n\n  S . ?", r":4:7: unknown tile '\?'"),
    ("", "the file is empty"),
    ("gamma = 1\n---\n", "the map is empty"),
    ("gamma = 0.9\nS.G", ":1:1: .*'---'"),
    ("S.G\ngamma = 0.9", ":2:1: .*'---'"),
    ("gamma: 0.9\n---\nS.G", ":1:.*write gamma = 0.9"),
    ("gamma: 0.9\nS.G", ":1:.*write gamma = 0.9"),
    ("gamma = 0,9\n---\nS.G", ":1:.*decimal comma; write 0.9"),
    ("wind = 0,1,0\n---\nS.G", r"write wind = \[0,1,0\]"),
    ("gamma = 1\n----\nS.G", ":2:1: .*only three hyphens"),
    ("alpha = 0.1\n---\nS.G", r"below a line \[learn\]"),
    ("# a, gamma = 1\nabout = 'b, gamma = 1'\ngamma = 2\n---\nS.G", ":3:1: gamma"),
    ("S.G\n\tS.G", ":2:1: .*indented by a tab"),
    (",0,1,2\n0,S,.,G\n1,.,#,.", "column numbers"),
    ("S . " + "1" * 100_000 + "x", "spaces"),
    ("gamma = .9\n---\nS.G", "write 0.9"),
    ("S . 0,5", "decimal comma; write 0.5"),
    ("S;.;0,5", "decimal comma; write 0.5"),
    ("paid = on-entry\n---\nS.G", 'write paid = "on-entry"'),
    ("slip = { side = 2/3 }\n---\nS.G", 'write "2/3"'),
    ("title = “Mine”\n---\nS.G", "curly"),
    ("gamma = 1\ngamma = 0\n---\nS.G", ":2:.*twice"),
    ("My first maze\nS..\n..G", ":1:1: .*title"),
    ("Homework 3, part 2\nS . .\n. . G", ":1:1: .*title"),
    ("S...\n..G\n....", ":2:4: row 1 is too short"),
    ("S . .\n. . . G\n. . .", ":2:7: row 1 is too long"),
    ("S . . .\n. ## .\n. . . G", ":2:3: '##'.*cells ="),
    ("S   #\n#   G", "cells ="),
    ("S..10", ":1:4: '10'.*cells ="),
    ("S..-1", "signed number needs spaces"),
    ("S 0 1\n0 1 0", r"0/1 matrix.*\[tiles\]"),
    ("S010\n0100", "0/1 matrix"),
    ("S,0,1\n0,0,G", "0/1 matrix"),
    ("XXXXX\nXS.GX\nXXXXX", r'border.*X = { kind = "wall" }'),
    ("S\t\t.\t\tG\n.\t\t.\t\t.", "whole column is empty"),
    ("[[0, 0, 1],\n [0, 1, 0]]", "Python list"),
    ("grid = [\n['S', '.'],\n]", "Python list"),
    ("WWW\nS.G", r'\[tiles\]: W = { kind = "…" }, with one of floor, wall, start'),
    ("S.@G", '"@" = { kind = "…" }'),
    ("gama = 1\n---\nS.G", ":1:1: .*did you mean 'gamma'"),
    ("title = 'x'\nslip = { sid = 0.1 }\n---\nS.G", ":2:10: .*did you mean 'side'"),
    ("[tiles]\nG = { rewrd = 1 }\n---\nS.G", ":2:7: .*did you mean 'reward'"),
    ("[tiles]\nG = { kind = 'ends' }\n---\nS.G", "did you mean 'end'"),
    ("[learn]\nalpah = 1\n---\nS.G", ":2:1: .*did you mean 'alpha'"),
    ("[learn]\ngamma = 1\n---\nS.G", r"move it above \[learn\]"),
    ("[learn]\nagent = 'evil.py:Evil'\n---\nS.G", "never runs code"),
    ("gamma = 1.5\n---\nS.G", "gamma must be from 0 to 1"),
    ("gamma = true\n---\nS.G", "gamma must be a number"),
    ("step_reward = nan\n---\nS.G", "step_reward must be a finite number"),
    ("step_reward = -inf\n---\nS.G", "step_reward must be a finite number"),
    ("S . inf", "must be a finite number"),
    ("S . 1e999", ":1:5: .*finite"),
    ("slip = { side = 0.7, back = 0.7 }\n---\nS.G", "slip sum to 1.4"),
    ("slip = 0.2\n---\nS.G", "slip must be a table"),
    ("wind = [0, 1]\n---\nS.G", "wind has 2 numbers, and the map has 3 columns"),
    ("wind = [0, 0.5, 0]\n---\nS.G", "wind must be a whole number"),
    ("actions = ['N', 'N']\n---\nS.G", "none twice"),
    ("[tiles]\nA = { jump = 'B' }\n---\nSAG", ":2:7: .*jumps to 'B', which is not on the map"),
    ("[tiles]\nA = { jump = 'B' }\nB = { jump = 'A' }\n---\nSABG", "circle .A → B → A"),
    ("[tiles]\nA = { jump = '#' }\n---\nSA#", "into a wall"),
    ("###", "nothing but ends and walls"),
    ("paid = 'on-entry'\n---\nG#H", "nothing but ends and walls"),
    ("change_at = [5]\n---\nS.G", "change_at needs one step count for each map"),
    ("change_at = [5]\n---\nS.G\n---\nS..G", ":5: every map must have"),
    ("change_at = [5, 5]\n---\nS.G\n---\nS.G\n---\nS.G", "rising order"),
    ("a = " + "[" * 5000 + "\n---\nS.G", "not valid TOML"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        rltui.parse(text)


def test_what_is_not_a_text_file(tmp_path):
    (tmp_path / "old.txt").write_text("S..\né.G", encoding="cp1252")
    with pytest.raises(InputError, match=r"old.txt:2: .*not UTF-8"):
        rltui.load(tmp_path / "old.txt")
    with pytest.raises(InputError, match="a folder"):
        rltui.load(tmp_path)
    with pytest.raises(InputError, match="did you mean 'cliff'"):
        rltui.load("clif")


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/zero")
def test_an_endless_file():
    with pytest.raises(InputError, match="128 MB"):
        rltui.load("/dev/zero")


def test_limits():
    assert rltui.parse(("." * 1024 + "\n") * 1024).shape == (1024, 1024)
    for row in ("." * 1049, ". " * 1049, "," * 1048):
        with pytest.raises(InputError, match="1,100,000 cells"):
            rltui.parse(f"{row}\n" * 1049)
    with pytest.raises(InputError, match="limit of 30,000,000"):
        rltui.parse("[tiles]\nJ = { jump = '.' }\n---\n" + ("J." * 100 + "\n") * 200)
    with pytest.raises(InputError, match="16 MB for a map"):
        rltui.parse("S.G" + " " * 2**24)


def test_wind_cannot_funnel_a_world_past_the_limit(monkeypatch):
    text = "[tiles]\nJ = { jump = 'S' }\n---\nJS....\n" + ".S....\n" * 9
    world = rltui.parse(text, paid="on-entry", wind=[10, 0, 0, 0, 0, 0])
    monkeypatch.setattr(dynamics, "MOST_OUTCOMES", world.build_mdp().size - 1)
    with pytest.raises(InputError, match="over the limit"):
        world.build_mdp()


def test_errors_hold_no_escape_codes():
    with pytest.raises(InputError) as raised:
        rltui.parse('"\\u001b[31m\\u009b" = 1\n---\nS.G')
    assert str(raised.value).isprintable()


FRAGMENTS = [
    *"S.G#X \t\n\r,;01-+e=\"'[]{}\0é−", "\n---\n", "gamma", "[tiles]\n", "slip", "wind = ", "10",
    "A = { jump = 'S' }\n", "cells = 'words'\n", "[learn]\n", "alpha = ", "change_at = 1\n", "\n\n",
]  # fmt: skip


@settings(max_examples=1500)
@given(st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS)).map("".join)))
def test_any_text_gives_a_world_or_our_own_error(text):
    try:
        world = rltui.parse(text)
    except InputError as error:
        assert re.match(r"world(:\d+){0,2}: \S", str(error))  # noqa: PT017
    else:
        assert meaning(rltui.parse(world_text(world, world.text))) == meaning(world)


@pytest.mark.parametrize("name", bundled.names())
def test_bundled_worlds_say_what_they_teach_and_converge(name):
    assert 20 < len(rltui.load(name).settings.about) < 80, "about needs 21 to 79 characters"
    for agent in ("q", "td"):
        before, after = (rltui.train(name, agent=agent, steps=steps) for steps in (0, 10**7))
        assert after.error.rms < 0.05 * before.error.rms


POLICIES = [
    "> > > +1\n^ # ^ -1\n^ < < <\n",
    "\ufeff  >>>G\r\n\r\n  ^#^X\r\n  ^<<<",
    "→,→,→,\n↑,,↑,\n↑,←,←,←\n",
    ">\t>\t>\t\n^\t\t^\t\n^\t<\t<\t<\n",
    ">>>?\n^ ^v\n^<<<\n",
    "> > > ,\n^ ; ^ ,\n^ < < <\n",
]


@pytest.mark.parametrize("text", POLICIES)
def test_policy_files(text, tmp_path):
    (tmp_path / "p.txt").write_bytes(text.encode())
    values = rltui.solve("four-by-three", tmp_path / "p.txt").values
    np.testing.assert_allclose(values, rltui.solve("four-by-three").values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">>>G\n^#^X\nS<<<", r":3:1: cell \(2, 0\).*has 'S'"),
        (">>>G\n^#^X\n^<↗<", r":3:3: .*write one of"),
        (">>>G\n^#^X", "has 2 rows, and the world has 3"),
        (">>>G\n^#^X\n^<<", ":3:4: row 2 has 3 cells"),
        ("", "has 0 rows"),
    ],
)
def test_policy_file_mistakes(text, message, folder):
    Path("p.txt").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_policy(Path("p.txt"), rltui.load("four-by-three"))
