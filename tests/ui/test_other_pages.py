"""Estimating a mean, planning and comparing."""

import re

import numpy as np
import pytest

import rltui
from tests.mdp import lakes


async def test_typed_samples(open_app):
    async with open_app() as user:
        screen = await user.press("2,o,[2 4 9],enter,s,s,s,s")
        assert "average of the samples 5.000" in screen
        assert "= 3.000 + 0.3333 × (9 − 3.000) = 5.000" in screen
        assert "= 0.6667 × 3.000 + 0.3333 × 9  = 5.000" in screen
        assert "last sample" in screen
        assert re.search(r"1/n² .* 1.36 ✗ .* 1.07 ✓ +not guaranteed", screen)
        assert "average of the samples 3.000" in await user.press("b")
        assert "sample 0 " in await user.press("r")


async def test_the_mean_page_rewinds_to_the_same_frame(open_app):
    async with open_app() as user:
        await user.press("2,t,t")
        before = await user.go_to(20_001)
        await user.go_to(100_000)
        assert await user.go_to(20_001) == before


async def test_value_iteration_gives_the_numbers_that_solve_does(open_app):
    async with open_app(size=(120, 40)) as user:
        screen = await user.press("3,s,s,s,b,up,up,right,right")
        board = user.app.session.planning.frame.board
        np.testing.assert_array_equal(
            board.values[0], rltui.solve("four-by-three", sweeps=2).values[0]
        )
        assert "→ 0.752 = −0.04 reward  ◂ max" in screen
        assert re.search(r"0.8 × 1.000 +in \(0,3\).*\n.*0.1 × \(−0.040\) +in \(0,2\)", screen)
        assert "0.752, was −0.040" in screen


async def test_policy_iteration_stops_and_follows_the_world(open_app):
    async with open_app("S.\n.G\n") as user:
        assert re.search("round 1 .*Finished", await user.press("3,t,s,s,s"), re.DOTALL)
        assert re.search("round 0 (.|\n)*Four by three", await user.press("1,w,[four-b],enter,3"))


async def test_policy_iteration_says_when_it_stops_short_of_the_answer(open_app):
    async with open_app(lakes.hard("gusty-lake-20")) as user:
        assert "from V*: another round would change nothing" in await user.press("3,t,g,[99],enter")


async def test_comparing(open_app):
    async with open_app() as user:
        assert "50 runs of 20,000 steps" in await user.press("4,enter")
        expected = rltui.compare("four-by-three", agent="model", runs=50, steps=20000)[0]
        assert re.search(rf"2 Model-based +{expected.error.mean[-1]:.4g}", user.screen)
        assert "Return of an episode" in await user.press("v")


async def test_up_and_down_choose_whose_update_is_written_out(open_app):
    async with open_app() as user:
        assert "+ 0.1 × (9 − 0.200)" in await user.press("2,o,[2 9],enter,s,s,down")
        assert "+ 0.25 × (9 − 2.000)" in await user.press("down")
        assert "+ 0.7071 × (9 − 2.000)" in await user.press("up,up,up")


@pytest.mark.parametrize("page", ["2", "3", "4,escape"])
async def test_every_page_takes_o_and_w(open_app, page):
    async with open_app() as user:
        assert "enter applies" in await user.press(f"{page},o")
        assert "Cliff" in await user.press("escape,w,[cliff],enter")


async def test_planning_keeps_its_sweep_when_a_setting_changes(open_app):
    async with open_app() as user:
        assert "sweep 3 " in await user.press("3,s,s,s,o,[0.5],enter")
        expected = rltui.solve(rltui.load("four-by-three", gamma=0.5), sweeps=3).values[0]
        np.testing.assert_array_equal(user.app.session.planning.frame.board.values[0], expected)


async def test_a_comparison_follows_the_world(open_app):
    async with open_app() as user:
        await user.press("4,[q]" + ",down" * 5 + ",[2],down,[50],enter,w,[bridge],enter")
        expected = rltui.compare("bridge", runs=2, steps=50)[0].error.mean
        np.testing.assert_array_equal(
            user.app.session.comparing.frame.curves[0].error.mean, expected
        )
