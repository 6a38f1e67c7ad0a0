"""The main page, driven by keys."""

import re
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import rltui
from rltui.agents.registry import MODULES, find
from rltui.ui import redrawing
from rltui.ui.app import Appearance
from rltui.ui.grid.views import VIEWS

CORRIDOR = "gamma = 0.5\nstep_reward = -1\nactions = ['E']\n---\nS . 8\n"


def agents_on_grid(screen):
    return len(re.findall(r"●(?! agent| is the)", screen))


async def test_it_opens_paused_at_step_zero_and_says_what_is_what(open_app):
    async with open_app() as user:
        for words in (
            "[1 Learn] 2 Mean  3 Plan  4 Compare", "[Q-learning]", "step 0 ", "paused", "γ 1",
            "reward −0.04", "slip 20%", "ε 100%", "pays +1", "pays −1", "start", "● is the agent",
            "Press s", "w worlds", "q quit",
        ):  # fmt: skip
            assert words in user.screen
        assert "0.71" not in user.screen


async def test_the_update_is_shown_with_its_numbers(open_app):
    async with open_app(CORRIDOR, size=(120, 40), agent="td", alpha="1/n") as user:
        screen = await user.press("s,s,s,s,s")
        zoomed = await user.press("z")
    for words in (
        "At (0,1) it chose → and reached (0,2).",
        "−1 + 0.5 × 8.000 = 3.000",
        "moves α = 50% of the way",
        "−1.000 → 1.000  update n = 2",
        "TD error = 3.000 − (−1.000) = 4.000",
    ):
        assert words in screen
    assert re.search(r"Σα +1.50 → ∞", screen)
    assert re.search(r"Σα² +1.25 < ∞", screen)
    assert "−1.000 + 0.500 × (−1 + 0.5 × 8.000 − (−1.000)) = 1.000" in zoomed
    assert "Learn" not in zoomed


async def test_a_slip_is_called_a_slip(open_app):
    async with open_app("slip = { back = 1 }\nactions = ['E']\n---\n.S.G") as user:
        assert "chose →, slipped ←" in await user.press("s")


async def test_the_app_and_train_agree_exactly(open_app):
    async with open_app(epsilon=0.3) as user:
        await user.go_to(12345)
        expected = rltui.train("four-by-three", steps=12345, epsilon=0.3)
        np.testing.assert_array_equal(user.frame.board.values[2], expected.values[2])
        assert user.frame.score.rms == expected.error.rms


async def test_each_agent_keeps_its_own_run(open_app):
    async with open_app() as user:
        learning_q = await user.press("s,s")
        assert re.search(r"step 1 .*\n.*\[TD\(0\)\]", await user.press("t,s"))
        assert await user.press("t") == learning_q
        assert "step 0 " in await user.press("r")
        assert "step 1 " in await user.press("t")


async def test_finishing_an_episode(open_app):
    async with open_app(CORRIDOR) as user:
        assert "step 6  episode 3" in await user.press("s,e,e")
        assert "Episode ended; return 6." in user.screen


async def test_speed_keys(open_app):
    async with open_app() as user:
        assert "▶ 50/s" in await user.press("space,+,+")
        assert "full speed" in await user.press("f")
        assert "▶ 20/s" in await user.press("f,-")
        assert "paused" in await user.press("s")


async def test_views_go_round(open_app):
    async with open_app() as user:
        first = await user.go_to(500)
        titles = [(await user.press("v")).split("\n")[2] for _ in range(len(VIEWS) - 1)]
        expected = ["each action (Q)", "n, α", "exact answer", "error"]
        for title, words in zip(titles[:4], expected, strict=True):
            assert words in title
        assert await user.press("v") == first


@pytest.mark.parametrize("agent", MODULES)
async def test_stepping_back_shows_the_frame_that_was_shown(open_app, agent):
    async with open_app(
        "slip = { side = 0.2 }\nchange_at = [3]\n---\nSG\n---\nSX", agent=agent
    ) as user:
        shown = [user.picture.svg]
        for _ in range(4):
            await user.press("s")
            shown.append(user.picture.svg)
        for picture in shown[-2::-1]:
            await user.press("b")
            assert user.picture.svg == picture


async def test_the_inspector_follows_arrows_and_the_mouse(open_app):
    async with open_app() as user:
        assert re.search(r"Cell \(1,0\).*↑ +0 +0.762\*", await user.press("down"), re.DOTALL)
        await user.pilot.hover(offset=(18, 8))
        assert "A wall has no value" in await user.wait()
        await user.pilot.click(offset=(42, 5))
        await user.pilot.hover(offset=(2, 23))
        assert "Cell (0,3)" in await user.wait()
        assert "Cell (" not in await user.press("escape")
        assert re.search(r"Cell \(0,0\).*chance.*Return", await user.press("i"), re.DOTALL)


async def test_tabs_agents_and_settings_can_be_clicked(open_app):
    async def click(words):
        y, line = next(each for each in enumerate(user.screen.splitlines()) if words in each[1])
        await user.pilot.click(offset=(line.index(words), y))
        return await user.wait()

    async with open_app() as user:
        assert "[TD(0)]" in await click("TD(0)")
        await click("slip")
        assert "slip 40%" in await user.press("[0.4],enter")
        assert "step 1 " in await click("s step")
        assert "[3 Plan]" in await click("Plan")
        assert "[Policy iteration]" in await click("Policy")
        await click("Mean")
        assert "[coin]" in await click("coin")


async def test_gamma_and_the_step_reward_can_be_nudged_with_the_exact_policy_in_view(open_app):
    async with open_app() as user:
        await user.press("v,v,v")
        for keys, settings in [
            ("(,(,(,)", {"gamma": 0.95}),
            ("),),),<,<,<,<,<,<,>", {"step_reward": -1}),
        ]:
            screen, exact = (
                await user.press(keys),
                rltui.solve(rltui.load("four-by-three", **settings)),
            )
            np.testing.assert_array_equal(user.frame.board.reference.best[11], exact.best[2, 3])
            assert f"{exact.values[2, 0]:.2f}".replace("-", "−") in screen


async def test_side_by_side_can_differ_in_a_setting_of_the_world(open_app):
    async with open_app() as user:
        screen = await user.press("c,[q],down,down,down,[0.5],enter,g,[500],enter")
        assert re.search("1 Q-learning γ=1.*2 Q-learning γ=0.5", screen)
        expected = rltui.train(rltui.load("four-by-three", gamma=0.5), steps=500).values[2]
        np.testing.assert_array_equal(user.frames[1].board.values[2], expected)


async def test_playing_shows_the_policy_succeed_and_leaves_the_run_alone(open_app):
    async with open_app("cliff", size=(120, 40)) as user:
        await user.go_to(200_000)
        after_a_step = await user.press("s")
        before = await user.press("b")
        assert "It reached (3,11), end −1, in 13" in await user.press("p")
        assert await user.press("escape") == before
        assert await user.press("p,p,s") == after_a_step
        assert "It reached no end" in await user.press("r,p")


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ({}, "h,i,i,v,v,v,v,z,z,down,escape,c,enter,c,3,w,escape"),
        ({"agent": "td", "policy": "optimal"}, "h,v,v,v"),
    ],
)
async def test_with_the_answer_hidden_two_worlds_with_other_answers_look_alike(
    open_app, size, options, keys
):
    """They differ only in a tile that is out of sight, and in what they say of themselves."""
    pictures = []
    for reward in (5, -7):
        text = (
            f"about = 'Worth {reward}'\n[tiles]\nG = {{ reward = {reward} }}\n---\nS"
            + "." * 200
            + "G"
        )
        async with open_app(text + "\n", size=size, **options) as user:
            pictures.append([user.picture.svg])
            for key in keys.split(","):
                await user.press(key)
                pictures[-1].append(user.picture.svg)
    differing = [
        key
        for key, one, other in zip(["", *keys.split(",")], *pictures, strict=True)
        if one != other
    ]
    assert differing == [""]


def test_hide_answer_holds_on_the_other_pages(cli):
    mean, compare = "2,s", "4" + ",down" * 5 + ",[2],enter"
    for keys, words in [(mean, "true mean"), (compare, "final error"), ("3,s", "V*")]:
        assert words in cli("snapshot", "--keys", keys).out
        assert words not in cli("snapshot", "--keys", keys, "--hide-answer").out


async def test_a_large_world_scrolls_to_keep_the_agent_in_view(open_app):
    async with open_app(("." * 300 + "\n") * 199 + "." * 299 + "G") as user:
        for step in (0, 31, 32, 5000, 70001):
            assert agents_on_grid(await user.go_to(step)) == 1
        row, column = user.frame.board.world.cell(user.frame.inspected.state)
        way, shift = ("left", -60) if column > 150 else ("right", 60)
        assert f"Cell ({row},{column + shift})" in await user.press(f"shift+{way}," * 6)
        assert agents_on_grid(user.screen) == 0


@pytest.mark.parametrize(
    ("world", "words"),
    [
        ("S#G\n", "no end can be reached from cell (0, 0)"),
        ("S.....G\n", "No reward seen yet"),
        ("gamma = 1\n---\nS.G", "outside the theorem"),
    ],
)
async def test_it_says_why_nothing_is_happening(open_app, world, words):
    async with open_app(world) as user:
        assert words in await user.press("s")


async def test_driving(open_app):
    async with open_app("S.\n.G\n") as user:
        assert "row 1, column 1 it took" in await user.press("d,right,down,up")
        assert user.frame.board.values[1, 1] == 1
        assert "actions are N, E, S, W" in await user.press("home")
        assert "row 0, column 1 it chose ↓" in await user.press("d,b,b,s")


async def test_options_are_checked_as_they_are_typed(open_app):
    async with open_app() as user:
        assert "✗ alpha must be from 0 to 1" in await user.press("s,o,[2]")
        assert "Options" in await user.press("enter")
        assert "✗" not in await user.press("backspace,[.5]")
        assert "slip sum to 1.1" in await user.press("down,down,down,down,[.9]")
        await user.press("backspace,[1],enter,s")
        assert (user.frame.last["alpha"], user.frame.board.world.settings.slip.back) == (0.5, 0.1)


async def test_a_world_with_no_exact_answer_says_so_and_can_still_be_swept(open_app):
    async with open_app() as user:
        assert "gained for ever" in await user.press("o" + ",down" * 6 + ",[0.1],enter")
        assert "gained for ever" in await user.press("3,s,s,s")
        assert user.app.session.planning.frame.board.values[2, 0] == pytest.approx(0.3)


@pytest.mark.parametrize("keys", ["o" + ",down" * 6 + ",[-2],enter", "s,m,right,#,m"])
async def test_a_caption_goes_when_the_world_is_no_longer_the_one_it_describes(open_app, keys):
    async with open_app(size=(100, 30)) as user:
        assert "the long way round" in await user.press("s,o,[0.1],enter")
        assert "the long way round" not in await user.press(keys)


async def test_the_exact_and_error_views_show_those_numbers(open_app):
    async with open_app(CORRIDOR, agent="td", alpha=1) as user:
        assert re.search(r"0\.500? .*3\.000? (.|\n)* 8\.000? ", await user.press("s,v,v"))
        assert re.search(r"−1\.500? .*−3\.000? (.|\n)*−8\.000? ", await user.press("v"))


@pytest.mark.parametrize(("size", "has_more"), [((80, 24), True), ((200, 50), False)])
async def test_asking_for_detail_always_gets_an_answer(open_app, size, has_more):
    async with open_app(size=size) as user:
        screen = await user.press("s,i")
        assert "leads to" in screen
        assert ("no more detail" in screen) != has_more


async def test_tab_inspects_the_next_action(open_app):
    async with open_app("S.\n.G\n") as user:
        for arrow in "→↓←↑":
            assert re.search(rf"Step size.*\(0,0\) {arrow}", await user.press("tab"))


@pytest.mark.parametrize("word", ["gamma", "discount", "epsilon", "learning rate", "noise"])
async def test_the_search_knows_a_students_words(open_app, word):
    async with open_app() as user:
        assert "Options, from this step on" in await user.press(f":,[{word}],enter")


async def test_td_can_evaluate_what_q_learning_has_found(open_app):
    async with open_app("dyna-maze") as user:
        await user.go_to(100_000)
        await user.press("t,o" + ",down" * 7 + ",[q],enter")
        assert user.frame.board.reference.start_value == pytest.approx(0.95**13)


async def test_side_by_side_on_the_same_luck(open_app):
    async with open_app() as user:
        await user.go_to(300)
        screen = await user.press("c,enter,s,e,b,d,up")
        first, second = user.frames
        assert re.search("1 Q-learning.*2 Model-based", screen)
        assert (first.step, first.board.trail) == (second.step, second.board.trail)
        assert first.score != second.score
        assert "Model-based" not in await user.press("c")


async def test_choosing_worlds_and_agents(open_app):
    async with open_app() as user:
        assert re.search("step 0 (.|\n)*Big maze", await user.press("s,w,[big],enter"))
        assert "Model-based" in await user.press("a,down,enter")


async def test_the_command_palette_runs_our_commands_only(open_app):
    async with open_app() as user:
        assert "Screenshot" not in await user.press("ctrl+p,[scre]")
        assert "step 1 " in await user.press("escape,:,[one step],enter")


async def test_help(open_app):
    async with open_app(size=(120, 110)) as user:
        screen = await user.press("?")
    for words in ("Take one step", "The agent.", "target = R + γ V(s′)", "on-entry"):
        assert words in screen


async def test_the_agent_is_visible_without_colour(open_app):
    async with open_app("big-maze", look=Appearance(colours="none")) as user:
        assert agents_on_grid(user.screen) == 1


async def test_ascii_mode_is_ascii_on_every_page(open_app):
    async with open_app(look=Appearance(ascii=True, colours="16"), agent="model") as user:
        assert "@" in await user.go_to(500)
        for key in ["v", "v", "v", "v", "?", "escape", "w", "escape", "2", "s", "3", "s", "4"]:
            assert (await user.press(key)).isascii()


async def test_a_users_text_stays_text(open_app):
    nasty = "a[/b][@click=app.quit]\\u001b[2J<&"
    text = (
        f'title = "{nasty}"\nabout = "{nasty}"\n[tiles]\n"[/]" = {{}}\n"🐉" = {{}}\n---\nS [/] 🐉 G'
    )
    async with open_app(text, size=(120, 30)) as user:
        assert user.screen.count("a[/b][@click=app.quit]\ufffd[2J<&") >= 2
        assert "🐉" in user.screen
        assert "\x1b" not in user.picture.svg
        assert "[/x]" in await user.press("o,[[/x],]")


@pytest.mark.parametrize("size", [(59, 30), (100, 19), (10, 3)])
async def test_a_small_terminal_is_told_the_size_needed(open_app, size):
    async with open_app() as user:
        before = await user.press("s")
        await user.pilot.resize_terminal(*size)
        assert "60x20" in await user.wait()
        await user.pilot.resize_terminal(80, 24)
        assert await user.wait() == before


async def test_a_redraw_that_is_all_but_due_is_not_lost(open_app, monkeypatch):
    async with open_app() as user:
        now = redrawing.time.monotonic()
        monkeypatch.setattr(redrawing, "time", SimpleNamespace(monotonic=lambda: now))
        monkeypatch.setattr(redrawing, "_KEY_FRAME_SECONDS", 1e-8)
        assert "step 3 " in await user.press("s,s,s")


@pytest.mark.parametrize("size", [(60, 20), (80, 24)])
async def test_every_agent_is_in_sight_in_the_picker(open_app, size):
    async with open_app(size=size) as user:
        screen = await user.press("a")
        assert all(f"│ {find(name).label}  " in screen for name in MODULES)
        assert "however it" in screen
        assert "Two tables check each other" in await user.press("[dou]")


async def test_a_resize_arrives_even_if_a_timer_is_missed(open_app, monkeypatch):
    async with open_app() as user:
        monkeypatch.setattr(user.app, "set_timer", lambda *_: Mock())
        await user.pilot.resize_terminal(120, 30)
        assert len((await user.wait()).splitlines()[0]) > 100
