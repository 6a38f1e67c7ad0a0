"""What the manual shows is run here, from the manual's own text."""

import re
import shlex
from pathlib import Path

import pytest

import rltui
from rltui.ui import keys

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return [
        code
        for kind, code in re.findall(r"```(\w*)\n(.*?)```", page(name), re.DOTALL)
        if kind == language
    ]


def test_the_example_lesson(cli):
    lesson, *questions = blocks("docs/lessons.md", "toml")
    Path("mine.txt").write_text(
        lesson + "".join(f"[[slide]]\n{each}" for each in questions), encoding="utf-8"
    )
    assert "2/7 Slipping." in cli("snapshot", "mine.txt", "--keys", "n").out
    assert (
        "✓ Right." in cli("snapshot", "mine.txt", "--slide", 4, "--keys", "enter,[0.66],enter").out
    )


def test_the_python_page():
    code = "\n".join(blocks("docs/python.md", "python"))
    assert code.count("assert") > 5
    exec(code, {})


def test_the_example_world_and_policy(folder):
    world, policy = blocks("docs/worlds.md", "")
    Path("policy.txt").write_text(policy, encoding="utf-8")
    assert rltui.solve(rltui.parse(world), "policy.txt").values[0, 3] == 1


@pytest.mark.parametrize(
    "line",
    [
        line
        for line in blocks("README.md", "sh")[2].splitlines()
        if re.match("rltui (?!cliff|serve)", line)
    ],
)
def test_the_readmes_commands(cli, line):
    Path("submissions").mkdir()
    Path("submissions/one.py").write_text(blocks("docs/agents.md", "python")[0], encoding="utf-8")
    done = cli(*shlex.split(line, comments=True)[1:])
    assert (done.status, done.err) == (0, "")


@pytest.mark.parametrize(
    "name", ["README.md", *(f"docs/{file.name}" for file in sorted((ROOT / "docs").glob("*.md")))]
)
def test_links(name):
    for file, anchor in re.findall(r"\]\((?!https)([^#)]*)#?([^)]*)\)", page(name)):
        target = page(Path(name).parent / file if file else name)
        headings = [
            re.sub(r"[^\w-]", "", each.lower().replace(" ", "-"))
            for each in re.findall("^#+ (.*)", target, re.MULTILINE)
        ]
        assert not anchor or anchor in headings


def test_the_moments_page(cli):
    for line in blocks("docs/moments.md", "sh")[0].splitlines():
        assert "step 5,000 " in cli(*shlex.split(line)[1:]).out
    Path("a.run").write_text(blocks("docs/moments.md", "toml")[0], encoding="utf-8")
    assert re.search(r"step 32 (.|\n)*γ 0.5", cli("snapshot", "a.run").out)


def test_the_table_of_keys_is_complete():
    table = page("docs/app.md").partition("## Keys")[2].partition("\n\n")[2].partition("\n\n")[0]
    ours = {key.name for key in keys.described("learn") if {"learn", "app"} & set(key.where)}
    assert set(re.findall("`(.+?)`", table)) == ours - {"enter"} | {"ctrl+c"}


def test_the_homework_page(cli):
    """Its files are written, its code is run, and each command prints what is shown."""
    scope, commands = {}, 0
    parts = r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```"
    for name, kind, text in re.findall(parts, page("docs/homework.md"), re.DOTALL):
        if kind == "text":
            Path(name).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(text, scope)
        for line, shown in re.findall(r"^\$ rltui (.*)\n((?:[^$].*\n|\n)*)", text, re.MULTILINE):
            done, commands = cli(*shlex.split(line)), commands + 1
            pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n", shown)))
            assert (done.status, done.err) == (0, "")
            assert re.fullmatch(pattern, done.out, re.DOTALL), f"{line}\n{done.out}"
    assert commands > 15


def test_the_example_table_and_steps(cli):
    Path("steps.txt").write_text(blocks("docs/experience.md", "")[0], encoding="utf-8")
    assert cli("train", "--from", "steps.txt", "--format", "json").json["steps"] == 3
    assert rltui.solve(rltui.parse(blocks("docs/tables.md", "")[0])).states == ("high", "low")


def test_the_example_of_marking_values(cli):
    Path("values.txt").write_text(blocks("docs/marking.md", "text")[1], encoding="utf-8")
    done = cli(*shlex.split(blocks("docs/marking.md", "sh")[0])[1:])
    assert done.out.startswith(blocks("docs/marking.md", "")[0])
