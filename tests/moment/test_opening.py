"""Keys that are pressed while a saved moment is opening."""

import threading

import pytest

from rltui.cli import opening
from rltui.session.runs import Runs


@pytest.fixture
def may_open(cli, monkeypatch):
    """`m.run` takes none of its steps until this is set."""
    cli("snapshot", "four-rooms", "--steps", 300, "--keys", "i", "--save", "m.run")
    is_allowed, prepare = threading.Event(), Runs.prepare

    def held(self):
        if self.script.shown.step:
            is_allowed.wait()
        yield from prepare(self)

    monkeypatch.setattr(Runs, "prepare", held)
    yield is_allowed
    is_allowed.set()


async def test_they_apply_to_a_moment_that_is_opened_in_the_app(open_app, may_open):
    async with open_app() as user:
        await user.press("w,[open],enter,[m.run]")
        await user.type_ahead("enter,v,h,space")
        may_open.set()
        assert "step 300" in await user.wait()
        view = user.app.context.view
        assert (view.detail, view.grid, view.hide_answer) == (True, "q", True)
        assert user.app.session.learning.rate


async def test_they_apply_to_the_moment_that_the_app_starts_on(open_app, may_open):
    moment = opening.moment("m.run", None, ())
    async with open_app(moment, waits=False) as user:
        await user.type_ahead("up")  # The cursor starts from the state that was last updated.
        may_open.set()
        early = await user.wait()
    async with open_app(moment) as user:
        assert early == await user.press("up")


@pytest.mark.parametrize("key", ["q", "ctrl+c", "escape", "?"])
async def test_quit_stop_and_help_do_not_wait(open_app, may_open, key):
    async with open_app(opening.moment("m.run", None, ()), waits=False) as user:
        await user.type_ahead(f"v,{key}")
        await user.app.key_queue.until_empty()
        assert user.frame.step == 0
        assert user.app.return_code == (0 if key in ("q", "ctrl+c") else None)
