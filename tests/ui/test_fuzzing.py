"""No key sequence crashes the app."""

from pathlib import Path

import pytest

from rltui.session.requests import PoseStep
from tests.support.fuzzing import fuzz_app

UNBOUNDED_MAP = "gamma = 1\nstep_reward = 0.1\n[learn]\npolicy = 'optimal'\n---\nS . G"


@pytest.mark.parametrize(("world", "seed"), [("racing-car", 1), ("unbounded.txt", 2)])
async def test_random_keys_do_not_crash(open_app, world, seed):
    Path("unbounded.txt").write_text(UNBOUNDED_MAP)
    async with open_app(world) as user:
        await fuzz_app(user, seed, sequence_count=25)


@pytest.mark.parametrize("keys", ["2", "3", "4,escape"])
async def test_exercise_is_dropped_after_page_change(open_app, keys):
    async with open_app() as user:
        expected = await user.press(keys)
        user.app.session.learning.send(PoseStep())  # As if `u` had waited behind long work.
        assert await user.wait() == expected


async def test_next_view_with_one_applicable_view(open_app):
    Path("unbounded.txt").write_text(UNBOUNDED_MAP)
    async with open_app("unbounded.txt") as user:
        screen = await user.press("v,v,h,3,t,t,v")
        assert user.app.context.view.grid == "values"
        assert "There is no exact answer" in screen
        assert user.app.context.moment().plan.method == "policy-evaluation"
