"""A program on a real pseudo-terminal, with an emulator to read its screen."""

import os
import re
import select
import subprocess
import sys
import sysconfig
import threading
import time
from pathlib import Path

import pyte
import pytest

if sys.platform != "win32":
    import termios

RLTUI = str(Path(sysconfig.get_path("scripts"), "rltui"))
PATIENCE = 90  # Seconds. Only a test that is failing waits this long.
INTERACTIVE_SHELL = ("bash", "--norc", "--noediting", "+o", "history", "-i")

# Takes the terminal as its own, then becomes the program.
_ADOPT = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"
_KEYBOARD_MODES = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")  # pyte would print these.
_DEFAULT_MODES = (b"7", b"25")  # Line wrap and the cursor are on unless a program resets them.


class Terminal:
    def __init__(self, *command, size=(80, 24), env=None, controlling=True, cwd=None):
        if sys.platform == "win32":
            pytest.skip("Windows has no pseudo-terminals of this kind")
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.master, size[::-1])
        self.modes_before = termios.tcgetattr(self.slave)
        self.screen = pyte.Screen(*size)
        self._stream, self._fed = pyte.ByteStream(self.screen), 0
        self.output, self._reading = bytearray(), threading.Lock()
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "COLUMNS", "LINES")
        }
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _ADOPT, *command] if controlling else command,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**inherited, "TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})},
            cwd=cwd,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.vanish()  # On macOS, a process cannot finish exiting while its output is unread.
        self.process.wait()
        os.close(self.slave)

    @property
    def text(self):
        self._stream.feed(_KEYBOARD_MODES.sub(b"", self.output[self._fed :]))
        self._fed = len(self.output)
        return "\n".join(self.screen.display)

    def read(self, seconds):
        """Take in whatever comes first within this time, and return it."""
        if self.master is None or not select.select([self.master], [], [], seconds)[0]:
            return b""
        with self._reading:  # Another thread may have taken what came, and a read would then hang.
            if not select.select([self.master], [], [], 0)[0]:
                return b""
            try:
                data = os.read(self.master, 2**20)
            except OSError:  # macOS closes a terminal when its session leader exits.
                return b""
            self.output += data
        return data

    def send(self, keys):
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())

    def expect(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (match := re.search(pattern, self.text)):
            has_gone = self.process.poll() is not None
            assert self.read(0.1) or not has_gone, f"it left before {pattern!r}:\n{self.text}"
            assert time.monotonic() < deadline, f"no {pattern!r} in:\n{self.text}"
        return match

    def expect_output(self, pattern, start_index):
        """Wait until the raw output from `start_index` onward matches the bytes `pattern`."""
        deadline = time.monotonic() + PATIENCE
        while not re.search(pattern, self.output[start_index:]):
            self.read(0.1)
            assert time.monotonic() < deadline, f"no {pattern!r} in:\n{self.text}"

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.master, (rows, columns))

    def vanish(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def status(self):
        deadline = time.monotonic() + PATIENCE
        while self.master is not None and (self.read(0.02) or self.process.poll() is None):
            assert time.monotonic() < deadline, f"it did not leave:\n{self.text}"
        return self.process.wait(PATIENCE)

    def is_restored(self):
        """Whether every private mode, the keyboard protocol and termios are as they were."""
        final_modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        keyboard_changes = re.findall(rb"\x1b\[([<>])\d*u", self.output)
        undone = (
            b"1049" in final_modes
            and all(
                (state == b"h") == (mode in _DEFAULT_MODES) for mode, state in final_modes.items()
            )
            and keyboard_changes[-1:] != [b">"]
            and b">>" not in b"".join(keyboard_changes)
        )
        if sys.platform == "darwin":  # The terminal, and its modes, went with its session leader.
            return undone
        return undone and termios.tcgetattr(self.slave) == self.modes_before
