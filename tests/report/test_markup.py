import pickle
import re
from pathlib import Path

import pytest

import rltui
from rltui.report.latex import escaped

NAMES = 'title = "<b>50% & $x$"\n---\nstate action next reward\n[a|b] *go_on* \\end -1\n'
LINES = [
    "solve four-by-three --policy random",
    "solve racing-car --method policy-iteration",
    "solve bridge --vary gamma=0.5:0.6",
    "train racing-car --steps 10",
    "compare bridge --runs 2 --steps 50",
    "mean --samples 2,4,9",
    "worlds",
]


@pytest.mark.parametrize("line", LINES)
def test_every_row_has_its_tables_columns(cli, line):
    tables = re.findall(r"(?:^\|.*\n)+", cli(*line.split(), "--format", "markdown").out, re.M)
    latex = cli(*line.split(), "--format", "latex").out
    tabulars = re.findall(r"\\begin{tabular}{(\w+)}(.*?)\\end{tabular}", latex, re.S)
    assert tables
    assert latex.isascii()
    assert "U+" not in latex
    for table, (columns, body) in zip(tables, tabulars, strict=True):
        assert {row.count("|") - 1 for row in table.splitlines()} == {len(columns)}
        assert {row.count(" & ") + 1 for row in body.split("\\\\")[:-1]} == {len(columns)}


def test_names_are_escaped(cli):
    Path("names.txt").write_text(NAMES)
    markdown = cli("solve", "names.txt", "--format", "markdown").out
    assert markdown.startswith(r"**&lt;b&gt;50% &amp; \$x\$: gamma 0.9**")
    assert r"| \[a\|b\] | -1.0000 | \*go\_on\* |" in markdown
    latex = cli("solve", "names.txt", "--format", "latex").out
    assert r"50\% \& \$x\$" in latex
    assert r"{[}a\textbar{}b{]} & $-1.0000$ & {*}go\_on{*} \\" in latex
    assert r"\textbackslash{}end" in latex
    assert "&lt;b&gt;50% &amp; " in rltui.solve("names.txt")._repr_html_()


@pytest.mark.parametrize("name", ["a_b", "[a|b]", r"a\|b", "<&lt;>", '"a"', "`a`", "#1", "a\\"])
def test_a_markdown_table_of_best_actions_reads_back_as_a_policy(cli, name):
    cell = '"' + name.replace('"', '""') + '"'
    Path("w.csv").write_text(f"state,action,next,reward\n{cell},{cell},z,1\n{cell},stop,z,0\n")
    Path("p.md").write_text(cli("solve", "w.csv", "--format", "markdown").out.split("\n\n")[1])
    assert f"{1:.4f}" in cli("solve", "w.csv", "--policy", "p.md").out


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("↑→", r"$\uparrow{}\rightarrow$"),
        ("Q^π", r"$Q^\pi$"),
        ("-inf", r"$-\infty$"),
        ("café --", r"caf\'{e} -{}-"),
        ("迷", "{[U+8FF7]}"),
    ],
)
def test_latex_needs_no_package(text, latex):
    assert escaped(text) == latex


def test_results_are_brief_at_a_prompt_and_in_a_notebook():
    curves = rltui.compare("bridge", agent=["q", "sarsa"], runs=2, steps=500)
    planned = rltui.solve("gambler", sweeps=100, rounds=True)
    others = rltui.solve("big-maze"), rltui.train("bridge", steps=10), planned, planned.rounds[1]
    for result in (curves, curves[0], rltui.vary("racing-car", "gamma", 0, 0.5), *others):
        assert len(repr(result)) < 250
        assert "<table>" in result._repr_html_()
        assert len(result._repr_html_()) < 500_000
    assert isinstance(curves, list)
    assert repr(pickle.loads(pickle.dumps(curves))) == repr(curves)
    assert all(isinstance(result, rltui.Tables) for result in others)
    assert isinstance(others[1], rltui.Learned)
