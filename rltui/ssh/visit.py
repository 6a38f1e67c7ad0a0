"""One guest's session: an app of their own or, in a class, following the teacher's."""

import asyncio
import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import asyncssh

from rltui.classroom.messages import Copy, Terminal
from rltui.ssh.follower_input import FollowerExit
from rltui.ssh.following import Class, Seat
from rltui.ssh.fork_server import ForkServer
from rltui.ssh.hosted_app import HostedApp
from rltui.ui.palette import colours_of
from rltui.ui.terminal_input import InputDecoder

MOST_COLUMNS, MOST_ROWS = 400, 120

# Undoes all that the app does to a terminal, for when it is ended before it can do so itself.
_RESTORE = (
    b"\x18\x1b[0m\x1b[?2026l\x1b[?2004l\x1b[?7h"
    b"\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1004l\x1b[<u\x1b[?1049l\x1b[?25h"
)

_TAKE_OVER = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
# For a follower, escape only discards a draft, so a split sequence matters more than latency.
_FOLLOWER_ESCAPE_TIMEOUT_SECONDS = 0.5

T = TypeVar("T")
Process = asyncssh.SSHServerProcess[bytes]


def refusal(process: Process) -> str | None:
    """Why this kind of session is not offered, if it is not."""
    if process.command is not None or process.subsystem is not None:
        return "this server runs only the rltui app; connect without a command"
    if process.term_type is None:
        return "the app needs a terminal; connect with ssh -t"
    columns, rows, *_ = process.term_size
    if columns > MOST_COLUMNS or rows > MOST_ROWS:
        return f"your terminal is over the limit of {MOST_COLUMNS}x{MOST_ROWS}; make it smaller"
    return None


def turn_away(process: Process, reason: str) -> None:
    process.stderr.write(f"rltui: sorry, {reason}.\r\n".encode())
    process.exit(1)


class Visit:
    def __init__(self, process: Process, idle_seconds: float, group: Class | None) -> None:
        self._process, self._idle_seconds, self._class = process, idle_seconds, group
        self._ending: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._seat: Seat | None = None
        self._app: HostedApp | None = None

    @property
    def has_app(self) -> bool:
        return self._app is not None

    def end(self, reason: str) -> None:
        if not self._ending.done():
            self._ending.set_result(reason)

    async def run(self, fork_server: ForkServer, has_room: Callable[[], bool]) -> None:
        """`has_room` says whether a follower may break off into one more app."""
        if self._class:
            self._seat = self._class.new_seat(
                Terminal(*self._size, colours_of(self._environment()))
            )
            try:
                status = await self._attend(self._class, self._seat, fork_server, has_room)
            except OSError:  # No process could be started for a copy. The server reports that.
                self._process.stdout.write(_RESTORE)
                raise
            finally:
                self._class.leave(self._seat)
        else:
            status = await self._use_app(fork_server)
        with suppress(OSError, asyncssh.Error):  # They may have gone already.
            if status is None:
                reason = self._ending.result() if self._ending.done() else "the app has stopped"
                self._process.stdout.write(_RESTORE + f"rltui: {reason}.\r\n".encode())
            self._process.exit(int(not self._ending.done()) if status is None else status)

    async def _attend(
        self, group: Class, seat: Seat, fork_server: ForkServer, has_room: Callable[[], bool]
    ) -> int | None:
        """Follow, break off and follow again, until they leave."""
        while keys := await self._follow(group, seat):
            copy = await self._first_of(group.copy_of_moment())
            if group.teaching.forbids_copies:  # That changed while the copy was being made.
                continue
            if not copy or copy.problem or not has_room():
                seat.said = (copy and copy.problem) or "The server has no room for another copy."
                continue
            seat.said = ""
            seat.follow(False)
            status = await self._use_app(fork_server, copy, keys)
            if status == 0 or self._ending.done() or self._process.is_closing():
                return status
            if status is None:  # An app that reports a status has restored the terminal.
                self._process.stdout.write(_RESTORE)
        return None

    async def _follow(self, group: Class, seat: Seat) -> bytes | None:
        """Returns the keys that broke off, or None if the visit is over."""
        if self._ending.done() or self._process.is_closing():
            return None
        seat.follow()
        self._process.stdout.write(_TAKE_OVER)
        return await self._first_of(self._read_copy_request(group, seat), seat.show(self._write))

    async def _read_copy_request(self, group: Class, seat: Seat) -> bytes | None:
        """Handle a follower's input. Return it from the key that requests a copy; None at exit."""
        decoder = InputDecoder(_FOLLOWER_ESCAPE_TIMEOUT_SECONDS)
        with suppress(FollowerExit):
            while True:
                try:
                    async with asyncio.timeout(decoder.timeout):
                        if not (data := await self._read_keys()):
                            break
                    tokens = decoder.feed(data)
                except TimeoutError:
                    tokens = decoder.handle_timeout()
                seat.news.set()
                can_copy = not (group.teaching.forbids_copies or group.teaching.is_suspended)
                for index, token in enumerate(tokens):
                    if seat.input.handle_token(token) and can_copy:
                        return "".join(tokens[index:]).encode() + decoder.pending_bytes
        self.end("goodbye")
        return None

    async def _use_app(
        self, fork_server: ForkServer, copy: Copy | None = None, keys: bytes = b""
    ) -> int | None:
        """Returns its exit status, if it gave one."""
        with HostedApp(fork_server, self._size, self._environment()) as app:
            self._app = app
            try:
                work = [self._carry_keys(app, copy, keys), app.carry_screen(self._write)]
                if self._seat:
                    work.append(self._seat.is_called.wait())  # type: ignore[arg-type]
                await self._first_of(*work)
            finally:
                self._app = None
            return app.status()

    async def _first_of(self, *work: Coroutine[Any, Any, T | None]) -> T | None:
        """The result of the first piece of work, if that is what finished."""
        tasks = list(map(asyncio.create_task, work))
        waits: list[asyncio.Future[Any]] = [
            *tasks,
            asyncio.create_task(self._process.wait_closed()),
        ]
        try:
            await asyncio.wait([*waits, self._ending], return_when=asyncio.FIRST_COMPLETED)
            return tasks[0].result() if tasks[0].done() and not tasks[0].exception() else None
        finally:
            for task in waits:
                task.cancel()
            await asyncio.gather(*waits, return_exceptions=True)

    async def _carry_keys(self, app: HostedApp, copy: Copy | None, keys: bytes) -> None:
        loop = asyncio.get_running_loop()
        if copy:
            await app.tell(copy)
        try:
            async with asyncio.timeout(self._idle_seconds) as idle:
                await app.type(keys)
                while keys := await self._read_keys():
                    idle.reschedule(loop.time() + self._idle_seconds)
                    await app.type(keys)
                await asyncio.Future()  # Their input has ended, but the app has yet to read it all.
        except TimeoutError:
            if not self._class:  # In a class they go back to following.
                self.end(f"goodbye: no key was pressed for {self._idle_seconds / 60:g} minutes")

    async def _read_keys(self) -> bytes:
        while True:
            try:
                return await self._process.stdin.read(4096)
            except asyncssh.TerminalSizeChanged:
                if self._app:
                    await self._app.resize(*self._size)
                if self._seat:
                    self._seat.resize(*self._size)
            except (asyncssh.BreakReceived, asyncssh.SignalReceived):
                pass

    async def _write(self, data: bytes) -> None:
        """A stalled link holds up only this guest."""
        self._process.stdout.write(data)
        await self._process.stdout.drain()

    @property
    def _size(self) -> tuple[int, int]:
        columns, rows, *_ = self._process.term_size
        return min(columns or 80, MOST_COLUMNS), min(rows or 24, MOST_ROWS)

    def _environment(self) -> dict[str, str]:
        """Only what says which colours their terminal has."""
        asked = {**self._process.env, "TERM": self._process.term_type or ""}
        return {
            name: value
            for name in ("TERM", "COLORTERM", "NO_COLOR")
            if re.fullmatch(r"[\w.+-]{1,64}", value := asked.get(name, ""), re.ASCII)
        }
