"""The server's host key, the class's join code, and authorized keys."""

import hmac
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import asyncssh
import platformdirs

from rltui import files
from rltui.errors import InputError, Place

_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"  # Nothing that a projector makes ambiguous.

_MARKS_AND_PADDING = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|\0")  # Of UTF-8 and UTF-16.
_QUOTED = r'"(?:\\"|[^"])*+"'
_KEY = re.compile(r"(?P<kind>(?:ssh|ecdsa|sk)-[\w@.-]{1,60})\s+(?P<key>AAAA[A-Za-z0-9+/=]*)")
_ENTRY = re.compile(rf"""(?:(?P<options>(?:{_QUOTED}|[^\s"])++)\s+)??{_KEY.pattern}""")


def new_join_code() -> str:
    """About 40 bits."""
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(2))


def is_join_code(typed: str, code: str) -> bool:
    """Case, spaces and the hyphen make no difference."""
    plain = ["".join(filter(str.isalnum, text.lower())).encode() for text in (typed, code)]
    return hmac.compare_digest(*plain)


def host_key(path: Path | None) -> asyncssh.SSHKey:
    """The key in a file, which is made if there is none."""
    path = path or platformdirs.user_state_path("rltui") / "ssh_host_ed25519_key"
    try:
        if not path.exists():
            _create(path)
        return asyncssh.import_private_key(files.read_text(path))
    except OSError as error:
        reason = str(error.strerror).lower()
        problem = f"cannot keep the host key here ({reason}); name another place with --host-key"
    except (asyncssh.KeyImportError, asyncssh.KeyEncryptionError):
        problem = "this is not a private key without a passphrase; name a new file to have one made"
    raise InputError(problem, Place(str(path)))


def authorized_keys(path: Path, tell: Callable[[list[str]], None]) -> asyncssh.SSHAuthorizedKeys:
    """The keys in a file. One bad line must not shut a class out, so `tell` is given those."""
    entries, notes = [], []
    for number, line in _key_lines(path):
        try:
            entries.append(_entry(line))
            _check_comment(line)
        except InputError as error:
            notes.append(f"{Place(str(path), number)}: {error}")
    tell(notes)
    if not entries:
        raise InputError("there is no public key here; put one on each line", Place(str(path)))
    return asyncssh.import_authorized_keys("\n".join(entries))


def _key_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines. Of a block from BEGIN to END, only the first is given."""
    # The file is often a class's own files joined, each in its own encoding. Keys are ASCII.
    text = _MARKS_AND_PADDING.sub(b"", files.read_bytes(path)).decode(errors="replace")
    in_block = False
    for number, line in enumerate(map(str.strip, files.with_plain_newlines(text).split("\n")), 1):
        if line and line[0] != "#" and (not in_block or _KEY.search(line)):
            yield number, line
        if edge := re.match(r"-+ ?(BEGIN|END) ", line):
            in_block = edge[1] == "BEGIN"


def _entry(line: str) -> str:
    """The line without its comment, which asyncssh can read only if it is ASCII."""
    if re.match("-+ ?BEGIN .*PRIVATE", line):
        raise InputError("skipped a private key; its owner should make a new one and send its .pub")
    if re.match("-+ ?BEGIN ", line):
        raise InputError("skipped a key in another format; convert it with ssh-keygen -i -f FILE")
    if not (match := _ENTRY.match(line)):
        raise InputError("skipped: a line must be a whole public key, such as ssh-ed25519 AAAA…")
    options, key = match["options"] or "", f"{match['kind']} {match['key']}"
    try:
        asyncssh.import_public_key(key)
    except ValueError:
        problem = "skipped: this key is cut short, damaged or of an unusable kind"
        raise InputError(f"{problem}; put the whole .pub file on one line") from None
    try:
        asyncssh.import_authorized_keys(f"{options} {key}")
    except ValueError as error:
        raise InputError(f"skipped: mend the options before the key ({error})") from None
    names = re.sub(_QUOTED, "", options).lower().split(",")
    terminal = [name for name in names if name in ("restrict", "no-pty", "pty")]
    if terminal[-1:] not in ([], ["pty"]) or any(name.startswith("command=") for name in names):
        raise InputError("skipped: the app needs a terminal; remove command=, no-pty or restrict")
    return f"{options} {key}"


def _check_comment(line: str) -> None:
    if len(_KEY.findall(line)) > 1:
        raise InputError("only the first key on this line counts; put each on a line of its own")


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:  # Its mode is 0600 from the start.
        draft.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):  # Another server got there first.
            os.link(draft.name, path)
