"""Textual's terminal driver, with rltui's own input decoding, terminal modes and job control."""

import os
import re
import select
import signal
import sys
from typing import Any

from textual import constants, events, messages
from textual.driver import Driver
from textual.message import Message

from rltui.ui import job_control
from rltui.ui.terminal_input import InputDecoder, extract_pasted_text
from rltui.ui.textual_internals import key_event, parse_input_sequence

_EXIT_POLL_SECONDS = 0.1
# Not Resize or InBandWindowResize: the size comes from the kernel, where the SSH server caps it.
_ACCEPTED_MESSAGES = (
    events.Key,
    events.MouseEvent,
    events.AppFocus,
    events.AppBlur,
    messages.TerminalSupportsSynchronizedOutput,
)

# On a reply, Textual sets modes 2048 and 1016, and it never resets mode 1016.
_IN_BAND_RESIZE_QUERY = "\x1b[?2048$p"
_KITTY_PUSH = re.compile(r"\x1b\[>\d+u")
_KITTY_FLAGS = 1 | 4  # Disambiguate escape codes, and report the key of the base layout.
_KITTY_KEY = re.compile(
    r"\x1b\[(?P<code>\d{1,7})?(?::(?P<shifted>\d{0,7})(?::(?P<base>\d{0,7}))?)?"
    r"(?:;(?P<modifiers>\d{0,3})(?::(?P<event_type>\d))?(?:;(?P<text>[\d:]*))?)?"
    r"(?P<final>[u~A-FH])"
)
_KITTY_CTRL_BIT = 4
_KITTY_RELEASE_EVENT = "3"

_KEYPAD_CHARACTERS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/",
    "decimal": ".", "separator": ",", "equal": "=",
}  # fmt: skip
_MODIFIER_KEY = re.compile(
    r"(left|right)_(shift|control|alt|super|hyper|meta)|iso_level\d_shift|(caps|num|scroll)_lock"
)
# For terminals that do not report the base layout's key.
_CYRILLIC_TO_QWERTY = str.maketrans("йцукенгшщзфыівапролдячсмить", "qwertyuiopassdfghjklzxcvbnm")


def parse_token(token: str) -> list[Message]:
    """Return the Textual messages for one token of `InputDecoder`; none if it is unknown."""
    if (pasted_text := extract_pasted_text(token)) is not None:
        return [events.Paste(pasted_text.replace("\0", ""))]
    try:
        kitty_key = _KITTY_KEY.fullmatch(token)
        sequences = _simplify_kitty_key(kitty_key) if kitty_key else [token]
        parsed = [message for sequence in sequences for message in parse_input_sequence(sequence)]
    except (ValueError, OverflowError):  # A parameter is not an integer, or not a code point.
        return []
    return [message for message in parsed if isinstance(message, _ACCEPTED_MESSAGES)]


def _simplify_kitty_key(match: re.Match[str]) -> list[str]:
    """Return equivalent sequences without the sub-parameters that Textual cannot parse."""
    if match["event_type"] == _KITTY_RELEASE_EVENT:
        return []
    if match["text"]:
        characters = (chr(int(code_point)) for code_point in match["text"].split(":"))
        if printable := [character for character in characters if character.isprintable()]:
            return printable
    if not match["modifiers"] and not match["base"] and match["shifted"] is None:
        return [match[0]]
    code = match["code"] or "1"
    modifiers = int(match["modifiers"] or 1)
    # A Latin layout such as Dvorak keeps its own letters.
    if (modifiers - 1) & _KITTY_CTRL_BIT and match["base"] and int(code) > 127:
        code = match["base"]
    return [f"\x1b[{code};{modifiers}{match['final']}"]


def normalize_key(key: events.Key) -> events.Key | None:
    """Return `key` as a terminal without the kitty protocol reports it; None for a modifier."""
    modifiers, _, name = key.key.rpartition("+")
    if _MODIFIER_KEY.fullmatch(name):
        return None
    if name in _KEYPAD_CHARACTERS and modifiers in ("", "shift"):
        return key_event(_KEYPAD_CHARACTERS[name])
    if "ctrl" in modifiers:
        return events.Key(key.key.translate(_CYRILLIC_TO_QWERTY), key.character)
    return key


class _KeyNormalizingDriver(Driver):
    def process_message(self, message: Message) -> None:
        normalized = normalize_key(message) if isinstance(message, events.Key) else message
        if normalized is not None:
            super().process_message(normalized)


if sys.platform == "win32":

    class _PlatformDriver(_KeyNormalizingDriver):
        """The Windows console delivers decoded text, and has no job control."""

else:
    from textual.drivers.linux_driver import LinuxDriver

    class _PlatformDriver(_KeyNormalizingDriver, LinuxDriver):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            is_stop_ignored = signal.getsignal(signal.SIGTSTP) == signal.SIG_IGN
            super().__init__(*args, **kwargs)
            self._is_active = False
            # Textual's handlers stop only this process, and start a second input thread.
            signal.signal(signal.SIGTSTP, signal.SIG_IGN if is_stop_ignored else self._on_signal)
            signal.signal(signal.SIGCONT, self._on_signal)

        def write(self, data: str) -> None:
            if _KITTY_PUSH.fullmatch(data):
                super().write(f"\x1b[>{_KITTY_FLAGS}u")
            elif data != _IN_BAND_RESIZE_QUERY:
                super().write(data)

        def start_application_mode(self) -> None:
            job_control.wait_until_foreground()
            super().start_application_mode()  # type: ignore[no-untyped-call]
            self._is_active = True

        def stop_application_mode(self) -> None:
            self._is_active = False
            super().stop_application_mode()

        def run_input_thread(self) -> None:
            try:
                self._read_input()
            except (OSError, EOFError):
                os.kill(os.getpid(), signal.SIGHUP)  # The terminal has closed.
            except Exception as error:  # Textual's own report would show a guest the traceback.
                self._app.call_later(_raise_error, error)

        def _read_input(self) -> None:
            decoder = InputDecoder(constants.ESCAPE_DELAY)
            idle_seconds = 0.0
            while not self.exit_event.is_set():
                tokens = []
                poll_seconds = min(decoder.timeout or _EXIT_POLL_SECONDS, _EXIT_POLL_SECONDS)
                if select.select([self.fileno], [], [], poll_seconds)[0]:
                    if not (data := os.read(self.fileno, 4096)):
                        raise EOFError
                    tokens = decoder.feed(data)
                    idle_seconds = 0.0
                elif decoder.timeout is not None:
                    idle_seconds += poll_seconds
                    if idle_seconds >= decoder.timeout:
                        tokens = decoder.handle_timeout()
                for token in tokens:
                    for message in parse_token(token):
                        self.process_message(message)

        def _on_signal(self, signal_number: int, frame: object) -> None:
            if self._is_active:
                self._loop.call_soon_threadsafe(self._restart, signal_number == signal.SIGTSTP)

        def _restart(self, stops_job: bool) -> None:
            """Restore the terminal, stop the job if `stops_job`, and set the terminal up again."""
            if not self._is_active:
                return
            self._app.app_suspend_signal.publish(self._app)
            self.suspend_application_mode()
            if stops_job:
                job_control.stop_job()
            self.resume_application_mode()
            self.send_message(self.SignalResume())


def _raise_error(error: Exception) -> None:
    raise error


def extend_driver(driver_class: type[Driver]) -> type[Driver]:
    """Return a subclass of the app's `driver_class` with this module's behavior."""
    return type("TerminalDriver", (_PlatformDriver, driver_class), {})
