"""The state of the learning page: the runs of each world that has been opened, and their files."""

from pathlib import Path
from typing import NamedTuple

from rltui.errors import InputError
from rltui.moment.commands import Restart
from rltui.moment.moment import Moment
from rltui.moment.script import Script
from rltui.playback.messages import Order, Reset, Said
from rltui.playback.playable import Focus, Playable, Work
from rltui.session import world_file
from rltui.session.access import Access, Stamp
from rltui.session.frames import Frame
from rltui.session.opening import InLesson, OpenWorld, first_open, load, resolved
from rltui.session.prefetch import Prefetcher
from rltui.session.requests import (
    AddSlide,
    Export,
    Open,
    Opened,
    ReloadAgent,
    ReloadWorld,
    ReturnTo,
    Save,
    TurnSlide,
)
from rltui.session.runs import Runs


class LearnFrame(NamedTuple):
    runs: tuple[Frame, ...]
    worlds: tuple[OpenWorld, ...]  # The one on screen first.
    troubles: tuple[InputError, ...]  # Why a file that changed could not be taken in.
    caption: str  # What the world's author says about it, while that can still be true.

    @property
    def place(self) -> InLesson | None:
        return self.worlds[0].place

    @property
    def script(self) -> Script:
        return self.worlds[0].script


class Learning(Playable[LearnFrame]):
    def __init__(self, moment: Moment, access: Access, name: str) -> None:
        """`name` is what the user called the moment, or its world."""
        super().__init__()
        self._access, self._prefetcher = access, Prefetcher()
        self._left: dict[Open, tuple[OpenWorld, Runs | None]] = {}
        self._troubles: dict[type[Order], InputError] = {}
        self._world, self._runs = first_open(moment, access, name), Runs(moment.script)

    @property
    def step(self) -> int:
        return self._runs.step

    def frame(self, focus: Focus) -> LearnFrame:
        worlds = self._present(), *(world for world, _ in self._left.values())
        troubles = tuple(self._troubles.values())
        caption = self._runs.script.shown.setup.world.caption
        return LearnFrame(self._runs.frame(focus), worlds, troubles, caption)

    def prepare(self) -> Work:
        yield from self._runs.prepare()

    def advance(self, step: int) -> bool:
        return self._runs.advance(step)

    def background_work(self, focus: Focus) -> bool:
        if self._runs.background_work(focus):
            return True
        self._prefetcher.update(self._runs.script, self._world.place)
        return False

    def carry_out(self, order: Order) -> Work:
        match order:
            case Open():
                yield from self._open(order)
            case ReturnTo(opened_by):
                yield from self._open(opened_by, is_return=True)
            case Save(path, seen):
                yield from self._save(path, seen)
            case Export():
                yield from self._export(order)
            case TurnSlide(slides):
                yield from self._turn(slides)
            case AddSlide():
                yield from self._add_slide(order)
            case ReloadWorld() if self._world.place:
                yield from self._reload_lesson(self._world.place)
            case ReloadWorld() | ReloadAgent():
                yield from self._reload(order)
            case Reset() if self._runs.script.shown.setup.agent.sources:
                yield from self._runs.carry_out(order)
                yield from self._runs.follow(self._with_present_code(self._runs.script))
            case _:
                yield from self._runs.carry_out(order)

    def format_results(self, file_format: str, hide_answer: bool) -> str:
        """Format the visible runs as JSON or CSV. Call this only on the worker thread."""
        from rltui.session.exports import format_runs

        return format_runs(self._runs.get_visible_runs(), file_format, hide_answer)

    def _present(self) -> OpenWorld:
        return self._world._replace(script=self._runs.script)

    def _open(self, order: Open, is_return: bool = False) -> Work:
        order = resolved(order, self._access)
        if order == self._world.opened_by and self._world.place:
            yield from self._show(self._world.place.at(0))
            return
        if order == self._world.opened_by and order.kind == "named":
            yield Said("Started again, as the world first was. U brings your run back.")
            yield from self._runs.carry_out(Restart())
            return
        if order == self._world.opened_by and (is_return or self._world.path):
            return
        own, moment = self._runs.script.own, None
        world, runs = self._left.get(order, (None, None))
        if world is None or (order.kind == "file" and not (is_return or world.path)):
            moment, place = load(order, self._access, own)
            world, runs = OpenWorld.of(order, moment, place), None
        elif world.place and not world.script.is_edited:  # The slide that was left starts again.
            moment = world.place.moment
            world, runs = world._replace(script=moment.script), None
        elif own and world.script.own != own:
            world, runs = world._replace(script=world.script.with_own_agent(own)), None
        runs = runs or Runs(world.script)

        self._left[self._world.opened_by] = self._present(), self._runs.put_away()
        self._left.pop(order, None)
        self._world, self._runs = world, runs
        self._troubles.pop(ReloadWorld, None)
        if moment and moment != Moment(moment.script, path=moment.path):
            yield Opened(moment)
        yield from runs.prepare()

    def _show(self, place: InLesson) -> Work:
        """A slide is always as it was written, whatever was done on it before."""
        world = OpenWorld.of(self._world.opened_by, place.moment, place)
        self._world, self._runs = world._replace(draft=self._world.draft), Runs(place.moment.script)
        yield Opened(place.moment)
        yield from self._runs.prepare()

    def _turn(self, slides: int) -> Work:
        if not (place := self._world.place):
            return
        if (turned := place.at(place.bookmark.slide + slides)) == place and slides > 0:
            yield Said("That was the last slide. L lists the lessons, and w the worlds.")
        else:
            yield from self._show(turned)

    def _add_slide(self, order: AddSlide) -> Work:
        from rltui.lesson.writer import with_slide

        disk, path = self._access.files(), order.path
        original = disk.read(path) if disk.stamp(path) else None
        text, slides = with_slide(original, path, order.moment, order.caption)
        disk.write(path, text, is_update=True)
        yield Said(f"This screen is now slide {slides} of {path}.")

    def _reload_lesson(self, place: InLesson) -> Work:
        """What was done on the slide is kept, unless that slide has changed too."""
        try:
            lesson = self._access.lesson(place.bookmark.lesson)
        except InputError as error:
            self._troubles[ReloadWorld] = error
            raise
        self._troubles.pop(ReloadWorld, None)
        now = place._replace(lesson=lesson).at(place.bookmark.slide)
        if lesson.text.startswith(place.lesson.text.rstrip()) and len(lesson.slides) > len(
            place.lesson.slides
        ):
            self._world = self._world._replace(place=now)
        elif lesson.text != place.lesson.text:
            yield from self._show(now)
            yield Said("Reloaded the lesson.")

    def _save(self, path: Path, seen: Stamp) -> Work:
        disk = self._access.files()
        record, copy = world_file.save(disk, self._world.path, self._runs.script, path, seen)
        self._world = self._world._replace(path=path)
        self._troubles.pop(ReloadWorld, None)
        yield from self._runs.carry_out(record)
        yield Said(f"Wrote {path}." + (f" What it held is now in {copy}." if copy else ""))

    def _export(self, order: Export) -> Work:
        self._access.files().write(order.path, order.format_content())
        yield Said(f"Wrote {order.path}.")

    def _reload(self, order: Order) -> Work:
        script, path = self._runs.script, self._world.path
        try:
            if isinstance(order, ReloadAgent):
                changed, result = self._with_present_code(script), "your agent learns it all again"
            elif path and world_file.has_changed(self._access.files(), path, script):
                changed = script.after(world_file.reloading(self._access.files(), path, script))
                goes_on = changed.stored.world.fits(script.stored.world) and not script.stored.given
                result = "the tables stay" if goes_on else "starting afresh"
            else:
                self._troubles.pop(ReloadWorld, None)
                return
        except InputError as error:
            self._troubles[type(order)] = error
            raise
        self._troubles.pop(type(order), None)
        yield Said(f"Reloaded; {result}.")
        yield from self._runs.follow(changed)

    def _with_present_code(self, script: Script) -> Script:
        from rltui.agents.custom import load_agent

        assert script.own
        own = script.own._replace(agent=load_agent(script.own.name))
        self._troubles.pop(ReloadAgent, None)
        return script.with_own_agent(own)
