"""The manual's pictures and printed output are made again here, from the manual's own text.

A picture follows a comment that holds its command. After a change to the screen, run with
--update-snapshots, look at each picture that differs, and read the text that describes it.
"""

import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
PAGES = {file.stem: file.read_text("utf-8") for file in sorted(DOCS.glob("*.md"))}
PICTURES = {
    picture: (page, command)
    for page, text in PAGES.items()
    for command, picture in re.findall(
        r"<!-- rltui (snapshot .*) -->\n!\[.+\]\(pictures/(.+)\)", text
    )
}


def write_files(page):
    """A block that follows a file's name and a colon is that file."""
    for name, text in re.findall(
        r"`(\w+\.(?:txt|py))`:\n\n```\w*\n(.*?)```", PAGES[page], re.DOTALL
    ):
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_shows_the_app_as_it_is(cli, request, name):
    page, command = PICTURES[name]
    write_files(page)
    done = cli(*shlex.split(command), "-o", name)
    assert (done.status, done.err) == (0, "")
    stored = DOCS / "pictures" / name
    if request.config.getoption("--update-snapshots"):
        stored.write_bytes(Path(name).read_bytes())
    assert Path(name).read_bytes() == stored.read_bytes()


def test_every_picture_has_a_command():
    assert {file.name for file in (DOCS / "pictures").glob("*.svg")} == set(PICTURES)


@pytest.mark.parametrize("page", ["agents", "commands", "experience", "tables", "worlds"])
def test_commands_print_what_is_shown(cli, page):
    write_files(page)
    blocks = "".join(re.findall(r"```console\n(.*?)```", PAGES[page], re.DOTALL))
    examples = re.findall(r"^\$ rltui (.*)\n((?:[^$\n].*\n|\n)*)", blocks, re.MULTILINE)
    assert examples
    for command, shown in examples:
        done = cli(*shlex.split(command))
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        assert done.status == 0
        assert shown.startswith(done.err)  # Any note must be shown too.
        assert re.fullmatch(pattern, done.err + done.out, re.DOTALL), f"{command}\n{done.out}"
