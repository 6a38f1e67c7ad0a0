"""Editing, saving, reloading and exporting."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rltui.session.access import Access
from rltui.world import bundled

MINE = "# my own\ngamma = 0.8\n---\nS . .\n. . G\n"


async def test_editing_keeps_the_tables_and_saves(open_app):
    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        assert "Press m" in await user.press("#")
        await user.press("m,escape,escape")
        await user.go_to(5000)
        learned = user.frame.board.values[0, 0]
        screen = await user.press(
            "m,shift+up,shift+left,right,#,right,R,[-2],enter,down,left,left,G"
        )
        assert "(edited)" in screen
        assert user.frame.board.values[0, 0] == learned
        assert "w.txt exists" in await user.press("ctrl+s,enter")
        await user.press("n")
        assert Path("w.txt").read_text() == MINE
        assert "Wrote w.txt" in await user.press("ctrl+s,enter,y")
        assert "(edited)" not in user.screen
    assert Path("w.txt").read_text() == (
        '# my own\ngamma = 0.8\n\n[tiles]\nR = { kind = "floor", reward = -2.0 }\n'
        "---\nS # R\nG . G\n"
    )


async def test_unsaved_edits_are_asked_about(open_app):
    async with open_app() as user:
        assert "lose your edits to Four by three" in await user.press("m,#,q")
        assert "(edited)" not in await user.press("n,w,[cliff],enter")
        assert "lose your edits to Four by three" in await user.press("q")
        assert "(edited)" in await user.press("n,w,[four-b],enter")
        await user.press("q,y")
        assert user.app.return_code == 0


async def test_changing_the_past_asks_before_it_drops_an_edit(open_app):
    async with open_app() as user:
        assert "edited at a later step" in await user.press("s,s,m,#,m,b,o,[0.1],enter")
        assert "(edited)" in await user.press("n")
        assert "(edited)" not in await user.press("d,up,y")


async def test_a_reload_keeps_settings_that_the_file_did_not_change(open_app):
    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        await user.press("o,down,down,[0.5],enter")
        for text, gamma in [
            (MINE.replace("S .", "S X") + "\n", 0.5),
            (MINE.replace("0.8", "0.25"), 0.25),
        ]:
            Path("w.txt").write_text(text, encoding="utf-8")
            await user.notice_files()
            assert "Reloaded" in await user.wait()
            assert user.frame.board.mdp.gamma == gamma


async def test_a_failed_save_loses_nothing(open_app):
    async with open_app() as user:
        assert "cannot write the file" in await user.press("m,#,ctrl+s,[no/w.txt],enter")
        assert "(edited)" in user.screen


async def test_a_changed_file_reloads_and_a_broken_one_does_not(open_app):
    async def rewrite(text):
        Path("w.txt").write_text(text, encoding="utf-8")
        await user.notice_files()
        return await user.wait()

    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        await user.go_to(99)
        assert "w.txt:1:2: unknown tile" in await rewrite("S?G")
        assert "step 100 " in await user.press("s")
        assert "the tables stay" in await rewrite("[learn]\nalpha = 0.25\n---\nS#.\n..G")
        assert (user.frame.step, user.frame.options.alpha.a, user.frame.board.mdp.gamma) == (
            100,
            0.25,
            0.9,
        )
        assert "step 0 " in await rewrite("S..G")
        assert "w.txt:1:3: unknown tile" in await rewrite("S.?G\n")
        await user.press("m,right,#")
        assert "lose your edits" in await rewrite("S.G")


async def test_exports(open_app):
    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        await user.press("s,s,x,enter,[a.json],enter,x,down,enter,enter,x,down,down,enter,enter")
    assert json.loads(Path("a.json").read_text())["steps"] == 2
    assert Path("w.csv").read_text().startswith("row,column,value,q_N")
    assert "Q-learning" in "".join(ElementTree.parse("w.svg").getroot().itertext())


async def test_a_guest_reaches_no_file(open_app):
    Path("policy.txt").write_text(">>>G\n^#^X\n^<<<")
    Path("mine.py").write_text("open('ran', 'w')")
    async with open_app(size=(100, 60), access=Access(disk=None)) as user:
        for key in ("ctrl+s", "x"):
            assert "guests cannot save, export or open files" in await user.press(key)
        assert "no shell to go back to" in await user.press("ctrl+z")
        assert "Open a file" not in await user.press("w")
        assert "unknown policy" in await user.press(
            "escape,o" + ",down" * 7 + ",[policy.txt],enter"
        )
        assert "unknown agent" in await user.press("escape,c,[mine.py:A],enter")
        assert "unknown agent" in await user.press("escape,4,[mine.py:A],enter")
    assert sorted(file.name for file in Path().iterdir()) == ["mine.py", "policy.txt"]


TYPO = MINE.replace("S . .", "S ? .  ")


@pytest.mark.parametrize(
    ("text", "before", "noticed", "after"),
    [
        pytest.param(TYPO, "", True, "m,#,ctrl+s,enter", id="a typo"),
        pytest.param(MINE + "\n", "m,#", True, "n,ctrl+s,enter", id="the reload is declined"),
        pytest.param(MINE + "\n", "m,#,ctrl+s", False, "enter", id="while the name is asked"),
    ],
)
async def test_a_save_warns_of_an_editors_text_and_keeps_it(open_app, text, before, noticed, after):
    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        await user.press(before)
        Path("w.txt").write_text(text, encoding="utf-8")
        if noticed:
            await user.notice_files()
        assert "changed in an editor" in await user.press(after)
        assert "now in w.txt.1.bak" in await user.press("y")
    assert Path("w.txt.1.bak").read_text() == text
    assert "#" in Path("w.txt").read_text().partition("---")[2]


@pytest.mark.parametrize("name", ["w.txt", "other.txt"])
async def test_what_is_written_during_the_last_question_is_kept(open_app, name):
    for each in ("w.txt", name):
        Path(each).write_text(MINE)
    async with open_app("w.txt") as user:
        assert "Replace it?" in await user.press(f"m,#,ctrl+s,[{name}],enter")
        Path(name).write_text(TYPO, encoding="utf-8")
        assert f"now in {name}.1.bak" in await user.press("y")
    assert Path(f"{name}.1.bak").read_text() == TYPO


async def test_a_save_is_not_taken_for_an_editors_change(open_app):
    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        await user.press("s,m,#,ctrl+s,enter,y,escape")
        assert "Reloaded" not in await user.notice_files()
        assert "Replace it?" in await user.press("m,G,ctrl+s,enter")
        await user.press("y")
    assert [file.name for file in Path().iterdir()] == ["w.txt"]


async def test_the_planning_page_follows_the_file(open_app):
    Path("w.txt").write_text(MINE)
    async with open_app("w.txt") as user:
        await user.press("3,s,s")
        Path("w.txt").write_text(MINE.replace("G", "7"))
        await user.notice_files()
        assert user.app.session.planning.frame.board.values[1].tolist() == pytest.approx(
            [0, 5.6, 7]
        )


async def test_an_export_is_what_its_name_says(open_app):
    async with open_app() as user:
        assert "cannot be written as PNG" in await user.press("x,[svg],enter,[a.png],enter")
    assert not list(Path().iterdir())


async def test_a_list_that_scrolls_says_how_long_it_is(open_app):
    async with open_app() as user:
        assert f"Worlds (2 of {len(bundled.names()) + 1})" in await user.press("w,down")
        assert "─ Export ─" in await user.press("escape,x")
