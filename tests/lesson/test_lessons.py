"""Lessons in the app, their files, and the marking of their questions."""

import re
import threading
from pathlib import Path

import pytest

from rltui.cli import opening
from rltui.errors import InputError
from rltui.exercise.questions import mark
from rltui.lesson import bundled
from rltui.lesson.file import read_lesson
from rltui.playback.playable import Playable
from rltui.playback.player import FULL_SPEED, Limits, Player
from rltui.session.access import Access
from rltui.session.learning import Learning
from rltui.session.recovery import Recovery
from rltui.ssh.guest import GuestApp
from rltui.ui.app import Appearance
from rltui.ui.textual_internals import key_event

LESSON = """\
title = "Mine"

[[slide]]
caption = "First [red]slide[/red]"
world = "four-by-three"
step = 50

[[slide]]
caption = "Second"
agent = "td"
options = { alpha = "1/n", gamma = 0.5 }
step = 1e3
cursor = [2, 0]

[[slide]]
caption = "Third"
page = "plan"
step = 2
question = { kind = "action", state = [2, 2] }
"""


def opened(name, **given):
    return opening.moment(name, None, (), **given)


@pytest.mark.parametrize("name", bundled.names())
async def test_every_slide_fits_and_is_the_same_however_it_is_reached(open_app, name):
    slides, screens = read_lesson(bundled.text(name), name).slides, []
    async with open_app(opened(name)) as user:
        for slide in slides:
            screens.append(user.screen)
            shown = " ".join(line[2:] for line in user.screen.splitlines() if line[1:2] == "▌")
            assert shown.split()[-len(slide.caption.split()) :] == slide.caption.split()
            assert user.screen.count("\n ▌") <= 3, slide.title
            await user.press("s,v,right,),n")
        assert "That was the last slide" in user.screen
        for screen in screens[-2::-1]:
            assert await user.press("pageup") == screen


async def test_the_first_screen_offers_the_tour_and_keeps_the_run(open_app):
    async with open_app() as user:
        assert "Press n for a tour" in user.screen
        assert "2/9" in await user.press("s,s,l,n,pagedown")
        assert user.app.context.view.light
        assert "step 2 " in await user.press("w,[four],enter")
        assert "2/9" in await user.press("L,enter")


async def test_a_question_is_marked_with_its_reason(open_app):
    Path("l.txt").write_text(LESSON)
    async with open_app(opened("l.txt")) as user:
        assert "First [red]slide[/red]" in user.screen
        assert "exact answer V*" not in await user.press("n,n")
        assert (
            "✗ Not right. At (2,2), ← is best, with Q* = 0.6114; ↑ has 0.5925."
            in await user.press("enter,enter")
        )
        assert "exact answer V*" in user.screen
        assert "✓ Right." in await user.press("N,n,enter,w,enter")


async def test_settings_that_are_tried_are_shown(open_app):
    async with open_app(opened("planning", slide="5")) as user:
        assert re.search(
            r"γ 0.8 (.|\n)*It must be ← alone",
            (await user.press("enter,[0.8],enter")).replace("\n ▌", " "),
        )
        assert user.app.context.view.hide_answer
        assert "✓ Right." in await user.press("enter,[1/2],enter")


async def test_a_lesson_reloads_and_survives_a_mistake(open_app):
    Path("l.txt").write_text(LESSON)
    async with open_app(opened("l.txt")) as user:
        await user.press("n")
        Path("l.txt").write_text(LESSON.replace("Second", "Better"))
        assert "2/3 Better" in await user.notice_files()
        Path("l.txt").write_text(LESSON.replace("cursor", "curser"))
        assert re.search(r"l.txt:13:1: (.|\n)*'cursor'(.|\n)*Better", await user.notice_files())


@pytest.mark.parametrize(
    ("start", "keys"),
    [
        ({"name": "cliff", "agent": "sarsa"}, "g,[200],enter,v,h"),
        ({"name": "w.txt"}, "s,s,m,#,m,),d,up,d,c,enter,s"),
        ({"name": "racing-car"}, "s,3,t,t,s,s,right"),
        ({"name": None, "experience": "e.txt", "passes": "2"}, "s,s,s"),
        ({"name": "bandit"}, "2,t,s,s"),
    ],
)
async def test_a_screen_that_is_added_to_a_lesson_comes_back_the_same(open_app, cli, start, keys):
    files = {
        "w.txt": '[learn]\npolicy = "p.txt"\n---\nS . G\n. . .',
        "p.txt": "> > .\n^ ^ ^",
        "e.txt": "s r s'\nA 1 B\nB 2 end",
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    async with open_app(opened(**start)) as user:
        await user.press(keys)
        before = user.app.context.moment()
        assert "now slide 2 of my-lesson.txt" in await user.press('A,[Say "this"],enter,A,enter')
        assert "is not a lesson" in await user.press("A,down,[w.txt],enter")
    for name in files:
        assert Path(name).read_text("utf-8") == files[name]
        Path(name).unlink()
    async with open_app(opened("my-lesson.txt"), size=(100, 32)) as user:
        slide = user.screen.splitlines()
    async with open_app(before, size=(100, 33)) as user:
        assert slide[1:-2] == user.screen.splitlines()[1:-3]
    assert slide[-2] == ' ▌1/2 Say "this"'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"four-by-three"', '"four-by-tree"', ":5:1: unknown world.*did you mean"),
        ('"four-by-three"', '"""\nS . G\n. ? .\n"""', ":7:3: "),
        ("step = 50", "stpe = 50", ":6:1: unknown field 'stpe'; did you mean 'step'"),
        ("step = 50", "alpha = 0.5", ":6:1: .*put it in the options"),
        ("step = 50", "step = 1.5", ":6:1: "),
        ('"td"', '"evil.py:Agent"', ":10:1: a lesson never runs code"),
        ("gamma = 0.5", 'agent = "evil.py:Agent"', ":11:1: a lesson never runs code"),
        ("gamma = 0.5", "gamma = 2", ":11:1: gamma must be from 0 to 1"),
        ("gamma = 0.5", 'policy = "gone.txt"', ":11:1: there is no file"),
        ("[2, 0]", "[7, 0]", r":13:1: cell \(7, 0\) is off the map"),
        ('"plan"', '"planning"', ":17:1: .*choose from .*'learn'"),
        ("[2, 2]", "[1, 1]", ":19:1: .*is a wall"),
        ('kind = "action", ', "", ":19:1: .*add kind = 'number' or"),
        ('"action"', '"choice", choices = ["a", "b"], answer = "c"}#', ":19:1: unknown answer"),
        ('"Second"', "Second", ":9:11: text needs quotes"),
        ('"Second"', '"Two\nlines"', ":9:15: text of several lines needs three quotes"),
        ("[[slide]]", "[[slides]]", r":3: begin each slide with a line \[\[slide\]\]"),
        ('title = "Mine"', "format = 2", ":1:1: this lesson has format 2"),
    ],
)
def test_mistakes_get_place_and_cure(cli, old, new, message):
    Path("evil.py").write_text("open('ran', 'w')")
    Path("l.txt").write_text(LESSON.replace(old, new), encoding="utf-8")
    done = cli("snapshot", "l.txt")
    assert re.match(f"l.txt{message}", done.err), done.err
    assert (done.status, Path("ran").exists()) == (2, False)


@pytest.mark.parametrize(
    ("question", "right", "wrong", "reason"),
    [
        (
            'kind = "number", state = "warm"',
            "2.5",
            "2.4",
            "slow: Q = 1 + 0.5 × (0.5 × 3.5 + 0.5 × 2.5) = 2.5",
        ),
        (
            'kind = "number", state = "cool", action = "slow"',
            "11/4",
            "3",
            "For slow: Q = 1 + 0.5 × 3.5 = 2.75",
        ),
        ('kind = "number", state = "cool", policy = "random"', "1,41", "1.5", "V = Σ π Q"),
        ('kind = "number", state = "warm", sweeps = 2', "1.8", "2", "(0.5 × 2 + 0.5 × 1) = 1.75"),
        ('kind = "number", answer = 7, tolerance = 1, reason = "So."', "8", "9", "It is 7. So."),
        ('kind = "action", state = "warm"', "slow", "fast", "fast has −10"),
    ],
)
def test_the_solver_marks(question, right, wrong, reason):
    (slide,) = read_lesson(
        f'[[slide]]\nworld = "racing-car"\nquestion = {{ {question} }}', "l"
    ).slides
    verdicts = [mark(slide.question, slide.moment.script.first, 0, each) for each in (right, wrong)]
    assert [each.is_right for each in verdicts] == [True, False]
    assert reason in verdicts[1].reason


def test_tied_actions_are_all_right():
    (slide,) = read_lesson(
        '[[slide]]\nworld = "corners"\nquestion = { kind = "action", state = [1, 1] }', "l"
    ).slides
    assert [
        mark(slide.question, slide.moment.script.first, 0, each).is_right for each in "NESW"
    ] == [True, False, False, True]


async def test_resuming_goes_back_into_the_lesson(open_app, folder):
    recovery = Recovery(folder / "state")
    async with open_app(opened("tour"), access=Access(recovery=recovery)) as user:
        await user.press("n,n,s")
        user.app.keep(closing=True)
    async with open_app(recovery.last(None)) as user:
        assert re.search(r"step 12 (.|\n)*3/9", user.screen)


async def test_guests_get_a_served_lesson_with_no_path_in_it(open_app, folder):
    Path("w.txt").write_text("S . G")
    Path("secret.txt").write_text('[[slide]]\nworld = "w.txt"\n[[slide]]\ncaption = "Two"')
    guest = GuestApp(
        [(str(folder / "secret.txt"), opened(str(folder / "secret.txt")))], Appearance()
    )
    async with open_app(guest._first, access=guest.access) as user:
        assert "2/2 Two" in await user.press("n")
        assert str(folder) not in repr(user.app.context.moment().script.first) + await user.press(
            "L"
        )
        assert "guests cannot" in await user.press("escape,A")
    with pytest.raises(InputError, match="there is no world"):
        read_lesson('[[slide]]\nworld = "w.txt"', "handed")


def test_running_stops_where_the_slide_says():
    class Counting(Playable):
        step = 0

        def frame(self, focus):
            return self.step

        def forward(self, step):
            self.step = step

    player = Player(Counting(), Limits(), lambda: None)
    player.play(FULL_SPEED, 12_345)
    while player.rate:
        player._tick()
    assert player._playable.step == 12_345


@pytest.fixture
def slow_slides(monkeypatch):
    """No slide is turned until this is set."""
    loaded, turn = threading.Event(), Learning._turn

    def held(self, slides):
        loaded.wait()
        yield from turn(self, slides)

    monkeypatch.setattr(Learning, "_turn", held)
    yield loaded
    loaded.set()


async def test_keys_pressed_while_a_slide_loads_apply_to_that_slide(open_app, slow_slides):
    Path("l.txt").write_text(LESSON)
    async with open_app(opened("l.txt")) as user:
        await user.type_ahead("n,v,h,space")
        slow_slides.set()
        assert "2/3 Second" in await user.wait()
        view = user.app.context.view
        assert (view.grid, view.hide_answer, view.cursor) == ("counters", True, (2, 0))
        assert user.app.session.learning.rate


async def test_a_slide_that_is_loading_does_not_hold_up_quitting(open_app, slow_slides):
    async with open_app(opened("tour")) as user:
        await user.type_ahead("n,v")
        user.app.key_queue.holds_back(key_event("q"))
        await user.app.key_queue.until_empty()
        assert user.app.return_code == 0


async def test_the_hint_of_a_question_with_two_settings_is_whole(open_app):
    async with open_app(opened("planning", slide="12")) as user:
        assert "…" not in await user.press("enter")


async def test_map_edits_on_a_slide_are_not_lost_without_confirmation(open_app):
    async with open_app(opened("lecture")) as user:
        assert "lose your edits" in await user.press("m,right,#,m,n")
        assert "(edited)" in await user.press("n,w,[cliff],enter,L,[lecture],enter")
        screen = await user.press("n,y")
        assert "▌2/" in screen
        assert "(edited)" not in screen
