"""A guest's own process, from taking over its terminal to leaving."""

import asyncio
import functools
import importlib
import os
import pkgutil
import signal
import socket
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from rltui import ui
from rltui.agents import registry
from rltui.classroom.messages import Copy, receive
from rltui.classroom.pupil import PupilApp, withhold_unrevealed_slides
from rltui.compiled import cache, compiler
from rltui.lesson.file import Lesson
from rltui.mdp.user_tables import UserTable
from rltui.moment.file import read_moment
from rltui.moment.moment import Bookmark, Moment
from rltui.moment.script import Script
from rltui.playback.messages import GoTo
from rltui.playback.player import Limits
from rltui.run import prefetch
from rltui.run.setup import Setup
from rltui.session.access import Access
from rltui.session.prefetch import prefetch_for_moments
from rltui.ui import snapshot
from rltui.ui.app import Appearance, RltuiApp
from rltui.ui.launch import run_and_exit
from rltui.ui.textual_internals import parse_styles_ahead
from rltui.world import bundled
from rltui.world.text.reader import parse_world

# A quarter of a core is still millions of steps a second.
_LIMITS = Limits(frames_a_second=12, share=0.25, threads=1)


class GuestApp:
    """What every guest is offered."""

    def __init__(
        self, moments: Sequence[tuple[str, Moment]], appearance: Appearance, is_led: bool = False
    ) -> None:
        """Each moment comes with the name that the command line gave it."""
        served, lessons = dict[str, Moment](), dict[str, Lesson]()
        self.lesson_names: dict[str, str] = {}  # What guests call each lesson's file.
        opening: list[tuple[str, Moment]] = []
        for given, moment in moments:
            name = Path(given).stem
            name += f"-{len(opening) + 1}" if name in served or name in lessons else ""
            opening.append((name, _without_paths(moment, name)))
            if moment.bookmark:
                self.lesson_names[moment.bookmark.lesson] = name
                lessons[name] = _lesson_without_paths(Access().lesson(moment.bookmark.lesson), name)
            else:
                served[name] = opening[-1][1]
        self._is_led, self._unstarted_app = is_led, functools.lru_cache(8)(self._new_app)
        self.access = Access(None, served=served, served_lessons=lessons, limits=_LIMITS)
        (self._name, self._first), self.appearance = opening[0], appearance

    def warm_up(self) -> None:
        """Import and build what guests need, so that forks share it and start at once."""
        for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
            importlib.import_module(module.name)
        setup = Setup.of(parse_world(bundled.text(bundled.DEFAULT), bundled.DEFAULT))
        moment = Moment(Script.opening(setup).after(GoTo(20)), self._first.view)
        access = replace(self.access, limits=Limits(timed=False))
        headless_app = RltuiApp(moment, bundled.DEFAULT, access, self.appearance)
        asyncio.run(snapshot.take(headless_app, (80, 24), []))
        self._styles = headless_app.stylesheet
        self._kept = self._first.script.first.world.model()  # Guests share it while it is held.
        _ = self._kept.optimum
        for thread in threading.enumerate():  # A fork must not catch one holding a lock.
            if thread is not threading.current_thread() and thread.name != compiler.THREAD_NAME:
                thread.join()

    def prefetch_kernels(self) -> None:
        """Load every agent's machine code in the background. Later forks share what is ready."""
        cache.get_root_directory()  # It depends on the environment, which `prepare` replaces.
        lessons = self.access.served_lessons.values()
        prefetch_for_moments(
            [self._first, *self.access.served.values()],
            [slide for lesson in lessons for slide in lesson.slides],
        )
        for agent in registry.MODULES:
            prefetch.prefetch_agent(agent)
        prefetch.prefetch_solver()

    def prepare(self, environment: Mapping[str, str]) -> None:
        """Before a fork. An app that has not run yet serves every guest with such a terminal."""
        os.environ.clear()
        os.environ.update(environment)
        if not self._is_led:
            self._app = self._unstarted_app(frozenset(environment.items()))

    def admit(self, terminal: int, line_to_server: int) -> NoReturn:
        for stream in range(3):
            os.dup2(terminal, stream)
        os.close(terminal)
        sys.stdin = sys.__stdin__ = open(0, closefd=False)  # type: ignore[misc]  # noqa: SIM115
        stderr = open(2, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        sys.stderr = sys.__stderr__ = stderr  # type: ignore[misc]
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        line = socket.socket(fileno=line_to_server)
        app = self._pupil_app(line) if self._is_led else self._app
        threading.Thread(target=_listen, args=[line], daemon=True).start()
        run_and_exit(app, lambda status: line.send(bytes([status])), prefetches=False)

    def _new_app(self, environment: frozenset[tuple[str, str]]) -> RltuiApp:
        app = RltuiApp(self._first, self._name, self.access, self.appearance)
        parse_styles_ahead(app, like=self._styles)
        return app

    def _pupil_app(self, line: socket.socket) -> PupilApp:
        copy = receive(line)
        assert isinstance(copy, Copy)
        moment = _without_paths(read_moment(copy.text, "the teacher's moment"), "")
        moment = moment._replace(bookmark=Bookmark(*copy.bookmark) if copy.bookmark else None)
        access = withhold_unrevealed_slides(self.access, copy, moment)
        return PupilApp(moment, moment.script.first.world.name, access, self.appearance)


def _listen(line: socket.socket) -> None:
    """The terminal is not this process's own, and so sends it no signals."""
    with suppress(OSError):
        while receive(line):
            os.kill(os.getpid(), signal.SIGWINCH)
    os._exit(128 + signal.SIGHUP)


def _without_paths(moment: Moment, name: str) -> Moment:
    """The same moment, with nothing in it that says where the server keeps its files."""
    world, options, agent, given = moment.script.first
    for option, value in options.values().items():
        if isinstance(value, UserTable):
            options = options.changed(option, replace(value, name=value.short_name, is_file=False))
    given = given and replace(given, name=given.short_name, is_file=False)
    overrides = {key: value for key, value in world.header.overrides.items() if key[0] != "learn"}
    bookmark = moment.bookmark and moment.bookmark._replace(lesson=name)
    name = name if moment.path else Path(world.name).name
    header = replace(world.header, source=name, overrides=overrides)
    first = Setup(replace(world, name=name, path=None, header=header), options, agent, given)
    return moment._replace(script=moment.script.replayed_from(first), path=None, bookmark=bookmark)


def _lesson_without_paths(lesson: Lesson, name: str) -> Lesson:
    slides = (each._replace(moment=_without_paths(each.moment, name)) for each in lesson.slides)
    return lesson._replace(name=name, slides=tuple(slides), path=None)
