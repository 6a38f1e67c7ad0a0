"""Split the bytes from a terminal into tokens: characters, escape sequences and pastes.

The app and the SSH server's followers both read their input through `InputDecoder`. A token is
only emitted whole, so no part of an unknown, invalid or split sequence can act as a key.
"""

import codecs
import re

ESCAPE = "\x1b"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"

_SEQUENCE_TIMEOUT_SECONDS = 1.0
_PASTE_TIMEOUT_SECONDS = 5.0
_MAX_PENDING_LENGTH = 2**18  # Characters. A longer paste is truncated.

_UNDECODABLE_BYTE = re.compile("[\udc80-\udcff]")  # As "surrogateescape" represents one.
_COMPLETE_TOKEN = re.compile(
    r"""
      [^\x1b]
    | \x1b\[200~ (?: [^\x1b]++ | \x1b(?!\[201~) )*+ \x1b\[201~   # Bracketed paste.
    | \x1b\[M [^\x01-\x1f]{3}                                    # X10 mouse report.
    | \x1b\[\[ [A-E]                                             # Linux console F1 to F5.
    | \x1b\[ \d+ \$                                              # rxvt's shifted keys.
    | \x1b\[ (?!200~|M|\[) [ -?]*+ [@-~]                         # CSI.
    | \x1bO [0-9;]*+ [@-~]                                       # SS3.
    | \x1b[\]P_^] [^\x00-\x1f]*+ (?: \x07 | \x1b\\ )             # OSC, DCS, APC and PM.
    | \x1b [^\[\]OP_^\x00-\x0c\x0e-\x1f\udc80-\udcff]            # Alt with a key.
    """,
    re.VERBOSE,
)
_INCOMPLETE_TOKEN = re.compile(
    r"""
    \x1b (?: \[200~ .*
           | \[M [^\x01-\x1f]*
           | \[\[
           | \[ [ -?]*
           | O [0-9;]*
           | [\]P_^] [^\x00-\x1f]* (?: \x1b\Z )?
         )?
    """,
    re.VERBOSE | re.DOTALL,
)


class InputDecoder:
    """An incremental tokenizer. Call `handle_timeout` after `timeout` seconds without input."""

    def __init__(self, escape_timeout: float) -> None:
        """A lone ESC is the escape key if no byte follows within `escape_timeout` seconds."""
        self._escape_timeout = escape_timeout
        self._utf8_decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._pending = ""
        self._is_escape_emitted = False

    @property
    def timeout(self) -> float | None:
        """Seconds to wait for the rest of the pending token, or None if there is none."""
        if not self._pending:
            return None
        if self._pending == ESCAPE and not self._is_escape_emitted:
            return self._escape_timeout
        is_paste = self._pending.startswith(PASTE_START)
        return _PASTE_TIMEOUT_SECONDS if is_paste else _SEQUENCE_TIMEOUT_SECONDS

    @property
    def pending_bytes(self) -> bytes:
        """The input that is not yet part of a token, for another decoder to continue from."""
        return self._pending.encode(errors="surrogateescape") + self._utf8_decoder.getstate()[0]

    def feed(self, data: bytes) -> list[str]:
        """Return the tokens that `data` completes, without any bytes that are not UTF-8."""
        text = self._utf8_decoder.decode(data)
        tokens = []
        if self._pending == ESCAPE and not text.startswith(("[", "O")):
            # Alt with a key arrives in one read, so this ESC was the escape key.
            tokens = [] if self._is_escape_emitted else [ESCAPE]
            self._pending = ""
        text = self._pending + text
        self._pending = ""
        self._is_escape_emitted = False

        index = 0
        while index < len(text):
            if match := _COMPLETE_TOKEN.match(text, index):
                tokens.append(_UNDECODABLE_BYTE.sub("", match[0]))
            else:
                match = _INCOMPLETE_TOKEN.match(text, index)
                assert match
                if match.end() == len(text):
                    self._pending = _truncate_pending(match[0])
                elif match[0] == ESCAPE:  # Any other interrupted sequence is discarded.
                    tokens.append(ESCAPE)
            index = match.end()
        return [token for token in tokens if token]

    def handle_timeout(self) -> list[str]:
        """Emit a pending escape key or paste, and discard any other incomplete token."""
        if self._pending == ESCAPE and not self._is_escape_emitted:
            self._is_escape_emitted = True  # It stays pending, in case a slow link split a CSI.
            return [ESCAPE]
        if self._pending.startswith(PASTE_START):
            return self.feed(PASTE_END.encode())
        self._pending = ""
        self._is_escape_emitted = False
        return []


def extract_pasted_text(token: str) -> str | None:
    """Return the text of a bracketed paste, or None if `token` is not one."""
    if not token.startswith(PASTE_START):
        return None
    return token.removeprefix(PASTE_START).removesuffix(PASTE_END)


def _truncate_pending(pending: str) -> str:
    """Bound the length of `pending`, but keep its tail, where a terminator may have begun."""
    tail_length = len(PASTE_END)
    return pending[:-tail_length][:_MAX_PENDING_LENGTH] + pending[-tail_length:]
