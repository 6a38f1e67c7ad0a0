import os

# Before NumPy is imported: idle BLAS threads would take the other test process's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gc
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

import pytest
from hypothesis import settings

from rltui.cli import main
from rltui.compiled import compiler
from rltui.moment.moment import Moment
from rltui.moment.script import Script
from rltui.playback.player import Limits
from rltui.session.access import Access
from rltui.ui import snapshot
from rltui.ui.app import Appearance, RltuiApp
from rltui.ui.textual_internals import key_event
from tests.support.terminal import PATIENCE, RLTUI
from tests.support.worlds import setup_of

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # Collecting more often adds a quarter to the time of the app's tests.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every command compiles all of rltui.

compiler.IDLE_SECONDS = 600  # A worker that has compiled one loop compiles the next twice as fast.

collect_ignore = ["ssh"] if sys.platform == "win32" else []  # The server needs fork.


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="then look at every change")


def pytest_collection_modifyitems(items):
    """Compile first, with a different kernel on each core, so that no test waits for another's."""
    items.sort(key=lambda item: item.path.name != "test_equivalence.py")


def pytest_sessionfinish():
    gc.freeze()  # Or pytest's last collections take seconds, and a worker is interrupted in them.


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture(autouse=True)
def _own_state_folder(tmp_path_factory, monkeypatch):
    """No test sees, or spoils, what the user or another test left for `--resume`."""
    name = "WIN_PD_OVERRIDE_LOCAL_APPDATA" if sys.platform == "win32" else "XDG_STATE_HOME"
    monkeypatch.setenv(name, str(tmp_path_factory.mktemp("state")))


@pytest.fixture(autouse=True)
def _no_watch_timer(monkeypatch):
    """In this process, files are noticed when a test says so."""
    monkeypatch.setattr("rltui.ui.file_watch.SECONDS", 1e6)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capfd, monkeypatch, folder):
    """Runs a command in this process, in an empty folder."""

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["rltui", *map(str, args)])
        monkeypatch.setattr("rltui.cli.output.die_on_interrupt", lambda: None)
        gc_threshold = gc.get_threshold()
        with pytest.raises(SystemExit) as leaving:
            main()
        gc.set_threshold(*gc_threshold)
        gc.enable()  # The app's command disables collection until its first frame.
        return Finished(leaving.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def command(folder):
    """Runs the installed command."""

    def run(*args, **how):
        how = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **how}
        done = subprocess.run(
            [RLTUI, *args], stderr=subprocess.PIPE, encoding="utf-8", timeout=PATIENCE, **how
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    return run


class User:
    """Someone at the real app, with time standing still."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, keys):
        await snapshot.press(self.pilot, snapshot.read_keys(keys))
        return self.screen

    async def type_ahead(self, keys):
        """Without waiting for the players."""
        for key in snapshot.read_keys(keys):
            self.app.key_queue.holds_back(key_event(key))
            for _ in range(5):
                await self.pilot.pause()

    async def go_to(self, step):
        self.app.screen.go_to(step)
        return await self.wait()

    async def wait(self):
        await snapshot.settle(self.pilot)
        return self.screen

    async def notice_files(self):
        for _ in range(2):
            self.app.file_watch.check()
        return await self.wait()

    @property
    def picture(self):
        return snapshot.Picture.of(self.app)

    @property
    def screen(self):
        return self.picture.text if self.app.return_code is None else ""

    @property
    def frames(self):
        return self.app.session.learning.frame.runs

    @property
    def frame(self):
        return self.frames[0]


@pytest.fixture
def open_app(folder):
    @asynccontextmanager
    async def opened(
        world="four-by-three", size=(80, 24), look=None, access=None, waits=True, **options
    ):
        """`world` is a name, a world's text, a world or a moment."""
        moment, name = world, world if isinstance(world, str) else "given"
        if not isinstance(world, Moment):
            setup = setup_of(world, **options)
            moment = Moment(Script.opening(setup), path=setup.world.path)
        access = replace(access or Access(), limits=Limits(timed=False))
        app = RltuiApp(moment, name, access, look or Appearance(colours="true"))
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            if waits:
                await user.wait()
            yield user

    return opened
