"""The teacher's app: the usual one, which also draws itself for a class and takes its answers."""

import asyncio
import socket
import time
from itertools import count

import msgspec

from rltui.classroom import messages
from rltui.classroom.messages import Attendance, Link, Listening, Terminal
from rltui.classroom.painting import painted, pictures_for
from rltui.classroom.tally import Tally
from rltui.errors import InputError, printable
from rltui.exercise.marking import Verdict
from rltui.lesson import bundled
from rltui.lesson.slides import Slide
from rltui.moment.file import moment_text
from rltui.moment.moment import Bookmark, Moment
from rltui.ui import keys
from rltui.ui.app import RltuiApp
from rltui.ui.dialogs.basic import Notice
from rltui.ui.lines import Line, first_that_fits, line, wrapped
from rltui.ui.palette import Palette, palette_for
from rltui.ui.too_small import LEAST_HEIGHT, LEAST_WIDTH

_LEAST_SECONDS_APART = 1 / 12


class TeacherApp(RltuiApp):
    BINDINGS = keys.bindings("teacher")
    role = "teacher"

    def lead(
        self, line: socket.socket, joining: Listening, served: dict[str, str], ascii: bool
    ) -> None:
        """`served` gives the name that guests know each lesson's file by."""
        self._link, self._joining, self._served, self._ascii = Link(line), joining, served, ascii
        self._class, self._teaching = Attendance(frozenset(), 0, 0), messages.Teaching()
        self._tally: Tally | None = None
        self._slide: Slide | None = None
        self._question: messages.OpenQuestion | None = None
        self._revealed_slides: set[Bookmark] = set()
        self._questions, self._is_stale = count(1), asyncio.Event()
        self._class_work: list[asyncio.Task[None]] = []
        self.context.banner = self._banner

    async def on_mount(self) -> None:  # type: ignore[override]
        await self._link.open()
        self.app_suspend_signal.subscribe(
            self, lambda _: self._publish_suspension(True), immediate=True
        )
        self.app_resume_signal.subscribe(self, lambda _: self._publish_suspension(False))
        self._teaching = messages.Teaching()  # Nothing was sent before the link opened.
        self.context.redraw()
        self._class_work = [
            asyncio.create_task(work) for work in (self._listen(), self._draw_for_class())
        ]
        for task in self._class_work:
            task.add_done_callback(lambda task: task.cancelled() or self.call_later(task.result))

    def on_unmount(self) -> None:
        for task in self._class_work:
            task.cancel()
        self._link.close()

    def before_redraw(self) -> None:
        slide = self.place and self.place.slide
        if slide is not self._slide:
            self._slide = slide
            self._tally = Tally(slide) if slide and slide.question else None
            if self._tally:
                self._question = self._tally.describe_question(next(self._questions))
        question = self._question if self._tally and self._tally.is_open else None
        self._publish_teaching(
            messages.Teaching(self.context.view.hide_answer, question, self._teaching.is_suspended)
        )
        if self.place and not self._teaching.forbids_copies and not self.session.is_opening:
            self._revealed_slides.add(self.place.bookmark)
        self._is_stale.set()

    def _publish_teaching(self, teaching: messages.Teaching) -> None:
        if teaching != self._teaching:
            self._teaching = teaching
            self._link.send(teaching)

    def _publish_suspension(self, is_suspended: bool) -> None:
        """The server keeps running while this process is stopped, but can make no copies."""
        self._publish_teaching(msgspec.structs.replace(self._teaching, is_suspended=is_suspended))

    def action_call_back(self) -> None:
        self._link.send(messages.CallBack())
        self.context.say("Everyone is following again.")

    def action_how_to_join(self) -> None:
        command, code, fingerprint, _ = msgspec.structs.astuple(self._joining)
        self.push_screen(
            Notice("How to join", command, f"Join code: {code}", f"Host key: {fingerprint}")
        )

    def action_answer(self) -> None:
        """The class answers, and this shows them the right one."""
        if self._tally and self._tally.is_open:
            self._tally.is_open = False
            self.run_worker(self._reveal(self._tally))

    async def _reveal(self, tally: Tally) -> None:
        try:
            solution, verdicts = await asyncio.to_thread(tally.marked)
        except InputError as error:
            self.context.say(InputError(error.problem))
            return
        if tally is self._tally:
            right = sum(each.is_right for each in verdicts.values())
            heading = f"{right} of {len(verdicts)} right" if verdicts else "The answer"
            self.context.verdict = Verdict(True, solution, heading)
            self.context.change_view(hide_answer=False)
            for guest, verdict in verdicts.items():
                self._link.send(
                    messages.Receipt(guest, f"Your answer: {verdict._replace(reason='')}")
                )

    async def _listen(self) -> None:
        async for message in self._link:
            match message:
                case Attendance():
                    self._class = message
                case messages.WantMoment():
                    moment, revealed = self.context.moment(), frozenset(self._revealed_slides)
                    self._link.send(await asyncio.to_thread(self._copy, moment, revealed))
                case messages.Answered(guest, number, text) if (
                    self._tally
                    and self._teaching.question
                    and number == self._teaching.question.number
                ):
                    self._link.send(messages.Receipt(guest, self._tally.add(guest, text)))
            self.context.redraw_later()
        self.context.say(InputError("the server has stopped, and so nobody is following"))

    def _copy(self, moment: Moment, revealed_slides: frozenset[Bookmark]) -> messages.Copy:
        if moment.script.own:
            return messages.Copy(
                "", None, "This run uses the teacher's own code, and cannot be copied."
            )
        return messages.Copy(
            moment_text(moment),
            moment.bookmark and self._translate_bookmark(moment.bookmark),
            revealed_slides=frozenset(filter(None, map(self._translate_bookmark, revealed_slides))),
        )

    def _translate_bookmark(self, bookmark: Bookmark) -> tuple[str, int] | None:
        """Return `bookmark` with the guests' name for its lesson, or None if they have none."""
        name = bookmark.lesson
        is_known = name in bundled.names() or name in self.access.served_lessons
        guest_name = name if is_known else self._served.get(name)
        return (guest_name, bookmark.slide) if guest_name else None

    async def _draw_for_class(self) -> None:
        """One picture at a time, so that the teacher's keys come in between."""
        while await self._is_stale.wait():
            self._is_stale.clear()
            began, busy = time.monotonic(), 0.0
            for size, terminals in pictures_for(self._class.terminals).items():
                await self.key_queue.until_empty()
                await asyncio.sleep(0.001)
                before = time.thread_time()
                rows = self._rows(size)
                if (self.place and self.place.slide) is not self._slide:
                    break  # A new slide was drawn with the old view, which may show the answer.
                self._link.send(messages.Picture(terminals, rows, self.context.view.light))
                busy += time.thread_time() - before
            await self._link.drain()
            await asyncio.sleep(
                max(_LEAST_SECONDS_APART - (time.monotonic() - began), busy * self._is_running)
            )

    @property
    def _is_running(self) -> bool:
        return self.page.player.rate is not None

    def _rows(self, size: Terminal) -> list[str]:
        width, height, colours = size
        palette = palette_for(colours, self.context.view.light, self._ascii)
        if width < LEAST_WIDTH or height < LEAST_HEIGHT:
            lines = wrapped(
                f"Make this window {LEAST_WIDTH}x{LEAST_HEIGHT} or larger.", None, width
            )
        else:
            with self.context.drawing_for(palette):
                lines = self.page.lines(width, height)[:-1]  # A follower has no keys to be shown.
        return [painted(each, width, palette, colours) for each in lines[: height - 1]]

    def _banner(self, palette: Palette, width: int) -> list[Line]:
        """Followers see only the choices."""
        tally, present, following = self._tally, self._class.present, self._class.following
        choices = (
            wrapped(
                "   ".join(each.replace(" ", "\u00a0") for each in tally.choices),
                palette.strong,
                width - 1,
            )
            if tally and tally.choices
            else []
        )
        lines = [line(" ") + each for each in choices[:4]]
        if self.context.is_for_class:
            return lines
        if tally:
            counts = (
                (f"   {printable(answer)[:20]}: ", palette.text, str(times))
                for answer, times in tally.commonest()
            )
            parts = (
                part
                for text, style, times in counts
                for part in ((text, style), (times, palette.strong))
            )
            lines.append(
                line((f" {len(tally.answers)} of {present} answered", palette.accent), *parts)
            )
        apart = f", {present - following} not: C calls them back" * (present > following)
        code = f"  code {self._joining.code}" * (" " not in self._joining.code)
        joins = f" {self._joining.command}{code}  ", " J: how to join  "
        rows = (
            line((how, palette.text), (f"{following} following{apart}", palette.good))
            for how in joins
        )
        return [*lines, first_that_fits(width, *rows)]
