"""A guest who is following: pictures go out, and keys answer a question or break off."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from itertools import count, zip_longest

from rich.segment import Segment

from rltui.classroom import messages
from rltui.classroom.messages import Link, Picture, Terminal
from rltui.classroom.painting import painted
from rltui.errors import printable
from rltui.ssh.follower_input import FollowerInput
from rltui.ui.lines import first_that_fits, line
from rltui.ui.palette import Palette, palette_for


class Class:
    """The server's side of the link to the teacher's app."""

    def __init__(self, link: Link, ascii: bool) -> None:
        self.link, self.ascii, self.teaching = link, ascii, messages.Teaching()
        self.pictures: dict[Terminal, Picture] = {}
        self.seats: dict[int, Seat] = {}
        self._numbers, self._is_counting = count(1), False
        self._copy: asyncio.Future[messages.Copy] | None = None

    async def listen(self) -> None:
        """Until the teacher's app ends."""
        await self.link.open()
        async for message in self.link:
            match message:
                case Picture():
                    self.pictures |= dict.fromkeys(message.terminals, message)
                case messages.Teaching():
                    self.teaching = message
                    for seat in self.seats.values():
                        seat.apply_teaching(message)
                case messages.Receipt(guest, text) if guest in self.seats:
                    self.seats[guest].said = text
                case messages.Copy() if self._copy and not self._copy.done():
                    self._copy.set_result(message)
                case messages.CallBack():
                    for seat in self.seats.values():
                        seat.is_called.set()
            for seat in self.seats.values():
                seat.hear(message)

    def new_seat(self, terminal: Terminal) -> "Seat":
        seat = Seat(self, next(self._numbers), terminal)
        self.seats[seat.number] = seat
        return seat

    def leave(self, seat: "Seat") -> None:
        del self.seats[seat.number]
        self.recount()

    def recount(self) -> None:
        """Tell the teacher, once for all that come at about the same time."""
        if not self._is_counting:
            self._is_counting = True
            asyncio.get_running_loop().call_later(0.02, self._send_count)

    async def copy_of_moment(self) -> messages.Copy:
        if not self._copy or self._copy.done():
            self._copy = asyncio.get_running_loop().create_future()
            self.link.send(messages.WantMoment())
        return await asyncio.shield(self._copy)

    def _send_count(self) -> None:
        terminals = [seat.terminal for seat in self.seats.values() if seat.is_following]
        self.pictures = {each: self.pictures[each] for each in terminals if each in self.pictures}
        self.link.send(messages.Attendance(frozenset(terminals), len(terminals), len(self.seats)))
        self._is_counting = False


class Seat:
    def __init__(self, group: Class, number: int, terminal: Terminal) -> None:
        self._class, self.number, self.terminal = group, number, terminal
        self.is_following, self.said = False, ""
        self.is_called, self.news = asyncio.Event(), asyncio.Event()
        self.input = FollowerInput(self._submit_answer, group.teaching.question)
        self._shown: list[str] = []

    def apply_teaching(self, teaching: messages.Teaching) -> None:
        """Pass on the open question, and end this guest's copy if copies are forbidden."""
        if teaching.question != self.input.question:
            self.said = ""
        self.input.set_question(teaching.question)
        if teaching.forbids_copies:
            self.is_called.set()

    def hear(self, message: messages.Message) -> None:
        if not isinstance(message, Picture) or self._class.pictures.get(self.terminal) is message:
            self.news.set()

    def follow(self, is_following: bool = True) -> None:
        self.is_following, self._shown = is_following, []
        self.is_called.clear()
        self.news.set()
        self._class.recount()

    def resize(self, columns: int, rows: int) -> None:
        self.terminal = self.terminal._replace(columns=columns, rows=rows)
        if self.is_following:
            self.follow()

    async def show(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        """A slow link only skips pictures: it gets the newest, whenever it is ready."""
        while await self.news.wait():
            self.news.clear()
            picture = self._class.pictures.get(self.terminal)
            if not picture and self._class.teaching.is_suspended:
                picture = Picture([], [], is_light=False)
            if picture:
                rows = self._rows(picture)
                pairs = enumerate(zip_longest(rows, self._shown[: len(rows)]), 1)
                changes = "".join(f"\x1b[{y};1H{row}" for y, (row, old) in pairs if row != old)
                self._shown = rows
                await write(changes.encode(errors="replace"))

    def _submit_answer(self, question_number: int, text: str) -> None:
        self._class.link.send(messages.Answered(self.number, question_number, text))

    def _get_status_variants(self) -> list[str]:
        """Return the wordings of the status bar, longest first."""
        teaching = self._class.teaching
        exit_hint = "q leaves." if self.input.q_exits else "ctrl+c leaves."
        if teaching.question and self.input.is_editing:
            labels = [
                f"Your answer ({teaching.question.prompt}), then enter: ",
                "Your answer: ",
                "",
            ]
            return [f"{label}{self.input.draft}_" for label in labels]
        if self.input.is_editing:
            return [f"The question has closed; press enter. {self.said}"]
        if teaching.is_suspended:
            return [f"The teacher's app is suspended. {exit_hint}"]
        if self.said:
            return [self.said]
        if teaching.question:
            return [
                f"Press enter to answer, or just type {teaching.question.prompt}. {exit_hint}",
                f"Press enter to answer. {exit_hint}",
            ]
        if teaching.hides_answer:
            return [f"No copies while the answer is hidden. {exit_hint}"]
        return [
            f"Type any key to explore a copy of your own. {exit_hint}",
            f"Any key explores. {exit_hint}",
        ]

    def _rows(self, picture: Picture) -> list[str]:
        width, height, colours = self.terminal
        palette = palette_for(colours, picture.is_light, self._class.ascii)
        bars = (
            line((" Following ", palette.chosen), (f" {printable(each)}", palette.text))
            for each in self._get_status_variants()
        )
        blank, bar = (
            _painted(tuple(each), width, palette, colours)
            for each in ([], first_that_fits(width - 1, *bars))
        )
        return [*[*picture.rows, *[blank] * height][: height - 1], bar]


@functools.lru_cache(1024)
def _painted(segments: tuple[Segment, ...], width: int, palette: Palette, colours: str) -> str:
    """It stops short of the last column, where some terminals would scroll."""
    return painted(list(segments), width - 1, palette, colours)
