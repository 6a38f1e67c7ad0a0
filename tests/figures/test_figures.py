import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.collections import PolyCollection, QuadMesh

import rltui
from tests.test_manual import blocks

pytestmark = pytest.mark.filterwarnings("error")

NAMES = (
    'title = "$5 or $x^2$ <迷宮> ༀ"\n---\nstate action next reward\n$a$ $\\no$ 終 1\n$a$ b 終 0\n'
)


def texts(file):
    return [each.text for each in ElementTree.parse(file).iterfind(".//{*}text")]


def placed(axes):
    """The text in each cell."""
    found = {}
    for text in axes.texts:
        x, y = text.get_position()
        found.setdefault((round(y), round(x)), []).append(text.get_text())
    return found


def arrows(axes):
    """The directions in which each cell's arrows point, as (down, right)."""
    found = {}
    for shapes in axes.collections:
        if type(shapes) is PolyCollection and len(shapes.get_facecolor()):
            for path in shapes.get_paths():
                tail, tip = (path.vertices[0] + path.vertices[6]) / 2, path.vertices[3]
                cell, way = tail[::-1].round(), np.sign((tip - tail)[::-1].round(6))
                found.setdefault(tuple(cell), set()).add(tuple(way))
    return found


def test_a_map_has_its_values_and_arrows_in_their_cells():
    (axes,) = rltui.solve("four-by-three").plot().axes
    assert placed(axes)[2, 0] == ["S", "0.705"]
    assert placed(axes)[1, 3] == ["−1", "−1.000"]
    assert (1, 1) not in placed(axes)
    pointing = arrows(axes)
    assert len(pointing) == 9
    assert [pointing[at] for at in [(0, 0), (2, 0), (2, 3)]] == [{(0, 1)}, {(-1, 0)}, {(0, -1)}]
    assert axes.yaxis_inverted()


def test_ties_infinity_and_small_values_beside_a_large_one():
    world = rltui.parse("gamma = 1\nstep_reward = -0.25\n---\nS . . # .\n. G -5000 # .\n")
    (axes,) = rltui.solve(world).plot().axes
    assert arrows(axes)[0, 0] == {(0, 1), (1, 0)}
    assert (placed(axes)[0, 1], placed(axes)[0, 4]) == (["0.75"], ["−∞"])
    assert (0, 4) not in arrows(axes)


def test_shades_keep_their_order_in_grey():
    exact = rltui.solve("teleports")
    (mesh,) = (each for each in exact.plot().axes[0].collections if isinstance(each, QuadMesh))
    grey = (mesh.get_array()[..., :3] @ [0.3, 0.59, 0.11]).ravel()[exact.values.argsort(axis=None)]
    assert (np.diff(grey) <= 0).all()
    assert 0.55 < grey[-1] < grey[0] - 0.3


@pytest.mark.parametrize("world", ["four-by-three", "racing-car", "gambler"])
def test_a_blank_figure_gives_nothing_away(cli, world):
    for policy in ("optimal", "random"):
        cli("solve", world, "--policy", policy, "--blank", "-o", f"{policy}.svg")
    assert Path("optimal.svg").read_bytes() == Path("random.svg").read_bytes()


def test_each_kind_of_table():
    values, q = rltui.solve("racing-car").plot().axes
    assert [bar.get_width() for bar in values.patches] == pytest.approx([3.5, 2.5, 0])
    assert values.get_yticklabels()[0].get_text() == "cool: fast"
    bold = [each.get_text() for each in q.get_yticklabels() if each.get_fontweight() == "bold"]
    assert bold == ["cool, fast", "warm, slow"]

    charts = rltui.solve("gambler").plot().axes
    values, stakes = (axes.lines[0].get_xydata().round(6).tolist() for axes in charts)
    assert [50, 0.4] in values
    assert [stake for money, stake in stakes if money == 51] == [1, 49]

    (grid,) = rltui.solve(rltui.load("racing-car", layout=[["", "warm"], ["cool", ""]])).plot().axes
    assert placed(grid)[0, 1] == ["warm", "slow", "2.50"]
    assert placed(grid)[2, 0] == ["overheated", "0.00"]


def test_a_large_map_makes_a_small_file(folder):
    rltui.solve(
        rltui.parse("S" + "." * 149 + "\n" + ("." * 150 + "\n") * 148 + "." * 149 + "G")
    ).plot("a.svg")
    assert Path("a.svg").stat().st_size < 200_000
    assert "start" in texts("a.svg")


def test_rounds_end_with_the_last():
    figure = rltui.solve("racing-car", sweeps=30, rounds=True).plot()
    sweeps = re.findall(r"Sweep (\d+)", " ".join(each.get_text() for each in figure.texts))
    assert list(map(int, sweeps)) == [*range(1, 12), 30]


def test_curves_have_bands_labels_and_dashes_of_their_own():
    curves = rltui.compare("random-walk", agent="td", alpha=[0.1, 0.2, 0.3], runs=4, episodes=20)
    axes, key = curves.plot(measure="error").axes
    assert len({line._unscaled_dash_pattern[1] for line in axes.lines}) == 3
    assert key.get_legend().get_texts()[2].get_text() == "TD(0), alpha 0.3"
    assert axes.lines[2].get_ydata() == pytest.approx(curves[2].error.mean)
    top = axes.collections[2].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx((curves[2].error.mean + curves[2].error.se).max())


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_the_same_bytes_at_any_time_and_under_any_settings(cli, monkeypatch, kind, start):
    Path("names.txt").write_text(NAMES, encoding="utf-8")
    assert cli("solve", "names.txt", "-o", f"a.{kind}") == cli("solve", "names.txt")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "red"}):
        cli("solve", "names.txt", "-o", f"b.{kind}")
    assert Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes()
    assert Path(f"a.{kind}").read_bytes().startswith(start)


def test_names_stay_text(folder):
    rltui.solve(rltui.parse(NAMES)).plot().savefig("a.svg")
    assert {"$5 or $x^2$ <迷宮> ༀ", "$a$: $\\no$", "終"} <= set(texts("a.svg"))


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("train --from steps.txt --alpha 0.5", "A: go"),
        ("solve windy", "↑2"),
        ("solve racing-car --vary rewards.overheated=0:50", "25"),
        ("compare teleports --runs 1 --steps 1 --measure steps", "No episode ended."),
        ("mean --samples 2", "α = 1/n"),
        ("mean --source drifting", "true mean"),
    ],
)
def test_other_results(cli, line, shown):
    Path("steps.txt").write_text("state action reward next\nA go 4 B\nB stop 1 end\n")
    assert cli(*line.split(), "-o", "a.svg").status == 0
    assert shown in texts("a.svg")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("train cliff --steps 1e15 -o a.jpg", "end it with .svg, .png or .pdf"),
        ("compare cliff --steps 1e15 -o no/a.svg", "a folder that exists"),
        ("mean -o a", "end it with .svg"),
        ("solve world.svg -o world.svg", "was read as an input"),
        ("compare world.svg -o ./world.svg", "was read as an input"),
        ("train cliff --trace a.svg -o a.svg", "already the file for --trace"),
        ("solve cliff --blank", "add -o"),
        ("mean --samples 1 --steps 5 -o a.svg", "not both"),
    ],
)
def test_refusals_come_before_any_work(cli, folder, line, problem):
    Path("world.svg").write_text("S . G\n")
    status, out, err = cli(*line.split())
    assert (status, out) == (2, "")
    assert problem in err
    assert [file.read_text() for file in folder.iterdir()] == ["S . G\n"]


def test_without_matplotlib(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, err = cli("train", "cliff", "--steps", "1e15", "-o", "a.svg")
    assert status == 2
    assert 'pip install ".[plot]"' in err
    with pytest.raises(rltui.InputError, match="Matplotlib"):
        rltui.solve("cliff").plot()


def test_matplotlib_is_loaded_only_for_a_figure():
    code = (
        "import sys, rltui, rltui.cli; rltui.solve('racing-car')._repr_html_();"
        "rltui.cli.commands.main(['solve', 'racing-car'], standalone_mode=False);"
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize("line", "".join(blocks("docs/figures.md", "sh")).splitlines())
def test_the_manuals_commands(cli, line):
    done = cli(*shlex.split(line)[1:])
    assert (done.status, done.err) == (0, "")
    assert "-o" not in line.split() or Path(line.split()[-1]).stat().st_size


def test_an_actors_arrows_are_called_likeliest_and_not_best(cli):
    cli("train", "cliff", "--agent", "actor-critic", "--steps", 100, "-o", "a.svg")
    assert "V, and the likeliest actions under π" in texts("a.svg")
