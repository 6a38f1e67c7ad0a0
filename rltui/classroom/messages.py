"""What passes between the teacher's app and the SSH server."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import NamedTuple

import msgspec


class Terminal(NamedTuple):
    columns: int
    rows: int
    colours: str


class _Message(msgspec.Struct, frozen=True, tag=True):
    pass


# From the server.


class Listening(_Message, frozen=True):
    """The first message: how to join, or else why nobody can."""

    command: str = ""
    code: str = ""
    fingerprint: str = ""
    problem: str = ""


class Attendance(_Message, frozen=True):
    terminals: frozenset[Terminal]  # Of those who are following.
    following: int
    present: int


class WantMoment(_Message, frozen=True):
    pass


class Answered(_Message, frozen=True):
    guest: int
    question: int
    text: str


class Resized(_Message, frozen=True):
    """To a guest's own app."""


# From the teacher's app. The server passes a `Copy` on to the guest's own app.


class Picture(_Message, frozen=True):
    terminals: list[Terminal]
    rows: list[str]  # With their escape codes. The server writes the last row itself.
    is_light: bool


class Copy(_Message, frozen=True):
    """The moment, for a guest who breaks off."""

    text: str
    bookmark: tuple[str, int] | None = None
    problem: str = ""  # Why there can be none.
    revealed_slides: frozenset[tuple[str, int]] = frozenset()  # Shown with the answer visible.


class OpenQuestion(msgspec.Struct, frozen=True):
    number: int  # Different each time that a question is asked.
    prompt: str
    choice_letters: tuple[str, ...] = ()
    answer_words: tuple[str, ...] = ()  # The names of its choices, actions or settings.


class Teaching(_Message, frozen=True):
    hides_answer: bool = False
    question: OpenQuestion | None = None
    is_suspended: bool = False

    @property
    def forbids_copies(self) -> bool:
        """Any copy could compute the answer, if only by learning it, so none may exist."""
        return self.hides_answer or self.question is not None


class Receipt(_Message, frozen=True):
    guest: int
    text: str


class CallBack(_Message, frozen=True):
    pass


Message = (
    Listening
    | Attendance
    | WantMoment
    | Answered
    | Picture
    | Copy
    | Teaching
    | Receipt
    | CallBack
    | Resized
)
_DECODER = msgspec.msgpack.Decoder(Message)


def framed(message: Message) -> bytes:
    data = msgspec.msgpack.encode(message)
    return len(data).to_bytes(4) + data


def receive(line: socket.socket) -> Message | None:
    """Wait for one message. None means that the other end has gone."""
    length = int.from_bytes(line.recv(4, socket.MSG_WAITALL))
    data = bytearray()
    while len(data) < length and (part := line.recv(min(length - len(data), 2**20))):
        data += part
    message: Message | None = _DECODER.decode(data) if length and len(data) == length else None
    return message


class Link:
    """One end of a socket, in an event loop. Sending never waits."""

    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self._writer: asyncio.StreamWriter | None = None

    async def open(self) -> None:
        self._reader, self._writer = await asyncio.open_connection(sock=self._line)

    def send(self, message: Message) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(framed(message))

    async def drain(self) -> None:
        with suppress(ConnectionError):
            await (self._writer.drain() if self._writer else asyncio.sleep(0))

    async def __aiter__(self) -> AsyncIterator[Message]:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = int.from_bytes(await self._reader.readexactly(4))
                yield _DECODER.decode(await self._reader.readexactly(length))

    def close(self) -> None:
        (self._writer or self._line).close()
