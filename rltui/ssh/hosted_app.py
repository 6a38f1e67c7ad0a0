"""A guest's own app, from the server's side: a process with a terminal, and a line to it."""

import asyncio
import os
import socket
import termios
import tty
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, suppress

from rltui.classroom.messages import Message, Resized, framed
from rltui.ssh.fork_server import ForkServer


class HostedApp(ExitStack):
    """Closing it is what ends the process."""

    def __init__(
        self, fork_server: ForkServer, size: tuple[int, int], environment: Mapping[str, str]
    ):
        super().__init__()
        with ExitStack() as ours, ExitStack() as theirs:
            self._terminal, their_terminal = os.openpty()
            ours.callback(os.close, self._terminal)
            theirs.callback(os.close, their_terminal)
            self._line, their_line = socket.socketpair()
            ours.enter_context(self._line)
            theirs.enter_context(their_line)
            tty.setraw(
                their_terminal
            )  # Keys typed before the app is up must not be echoed or held.
            attributes = termios.tcgetattr(their_terminal)
            attributes[tty.OFLAG] |= termios.OPOST | termios.ONLCR
            termios.tcsetattr(their_terminal, termios.TCSANOW, attributes)
            termios.tcsetwinsize(self._terminal, size[::-1])
            fork_server.start_guest(their_terminal, their_line.fileno(), environment)
            self.push(ours.pop_all())
        os.set_blocking(self._terminal, False)
        self._line.setblocking(False)
        self._telling = asyncio.Lock()

    def status(self) -> int | None:
        with suppress(OSError, IndexError):
            return self._line.recv(1)[0]
        return None

    async def tell(self, message: Message) -> None:
        async with self._telling:
            with suppress(ConnectionError):
                await asyncio.get_running_loop().sock_sendall(self._line, framed(message))

    async def resize(self, columns: int, rows: int) -> None:
        termios.tcsetwinsize(self._terminal, (rows, columns))
        await self.tell(Resized())

    async def type(self, keys: bytes) -> None:
        loop = asyncio.get_running_loop()
        while keys:
            await self._until_ready(loop.add_writer, loop.remove_writer)
            with suppress(BlockingIOError):
                keys = keys[os.write(self._terminal, keys) :]

    async def carry_screen(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        """Until the process ends."""
        loop = asyncio.get_running_loop()
        while True:
            await self._until_ready(loop.add_reader, loop.remove_reader)
            with suppress(BlockingIOError):
                if not (drawn := os.read(self._terminal, 2**16)):  # Linux raises instead.
                    return
                await write(drawn)

    async def _until_ready(
        self, watch: Callable[..., object], unwatch: Callable[[int], object]
    ) -> None:
        ready = asyncio.Event()
        watch(self._terminal, ready.set)
        try:
            await ready.wait()
        finally:
            unwatch(self._terminal)
