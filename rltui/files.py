"""Reading users' files within a limit, and writing them all or not at all."""

import functools
import itertools
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from rltui.errors import InputError, Place

MOST_BYTES, MOST_TABLE_BYTES = 16 * 2**20, 128 * 2**20
_FORMATS = "png jpg jpeg gif webp pdf eps html svg json csv xlsx run".split()  # noqa: SIM905

# The resolved paths read inside `protect_inputs`, or None outside it. All threads share the set.
_input_paths: set[str] | None = None


@contextmanager
def protect_inputs() -> Iterator[None]:
    """Within this context, refuse to overwrite any file that has been read or imported."""
    global _input_paths
    previous_paths = _input_paths
    _input_paths = set(previous_paths or ())
    try:
        yield
    finally:
        _input_paths = previous_paths


def record_input(path: Path) -> None:
    """Protect `path` as an input. The read functions in this module call this themselves."""
    if _input_paths is not None:
        _input_paths.add(os.path.realpath(path))


def record_opened_files() -> None:
    """Inside `protect_inputs`, also protect every file that Python code opens for reading."""
    if _input_paths is not None:
        _install_open_hook()


@functools.cache  # An audit hook cannot be removed, so it is installed once.
def _install_open_hook() -> None:
    def record_open(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                record_input(Path(os.fsdecode(path)))

    sys.addaudithook(record_open)


def validate_output(path: Path) -> None:
    """Raise `InputError` if `path` is an input file, under any name or link."""
    if _input_paths is None or not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return
    # A user's agent may import a helper module at any time.
    modules = [getattr(module, "__dict__", {}) for module in sys.modules.copy().values()]
    for name in [*_input_paths.copy(), *(module.get("__file__") for module in modules)]:
        if isinstance(name, str) and same_file(path, Path(name)):
            raise InputError(f"{path} was read as an input; write to another path")


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    return read_exactly(path, most_bytes).removeprefix("\ufeff")


def read_bytes(path: Path, most_bytes: int = MOST_BYTES) -> bytes:
    place = Place(str(path))
    with _plain_errors("read", path):
        if path.is_dir():
            raise InputError("this is a folder; name a text file in it", place)
        with path.open("rb") as file:
            is_too_large = os.fstat(file.fileno()).st_size > most_bytes
            data = b"" if is_too_large else file.read(most_bytes + 1)  # A pipe has no size.
    record_input(path)
    if is_too_large or len(data) > most_bytes:
        problem = f"the file is over the limit of {most_bytes >> 20} MB; use a smaller one"
        raise InputError(problem, place)
    return data


def read_exactly(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """With its UTF-8 byte-order mark, if it has one, so that saving can keep that."""
    data = read_bytes(path, most_bytes)
    # In Windows PowerShell, `>` writes UTF-16.
    encoding = json.detect_encoding(data).removesuffix("-sig")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise InputError(
            "the file is not UTF-8 text; save it again as UTF-8", Place(str(path), line)
        ) from None


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def replacing(path: Path, is_update: bool = False) -> Iterator[BinaryIO]:
    """Write to a temporary file, which replaces `path` only once it is complete.

    `is_update` means that the content is a new version of `path`, which may then be an input.
    """
    if not is_update:
        validate_output(path)
    with _plain_errors("write", path):
        is_standard_stream = path.parts[:2] == ("/", "dev") and path.is_symlink()
        if is_standard_stream or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:  # A pipe or a device cannot be replaced.
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".rltui-{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    target.open("ab").close()  # Respect a file that is marked read-only.
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not is_update:
                validate_output(path)  # It may have been read while the content was produced.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, is_update: bool = False) -> None:
    with replacing(path, is_update) as file:
        file.write(text.encode())


def keep_copy(path: Path) -> Path:
    """Copy a file to a new name beside it, such as maze.txt.1.bak."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(name for name in names if not os.path.lexists(name))
    with _plain_errors("write", copy):
        shutil.copy(path, copy)
    return copy


def check_suffix(path: Path, *kinds: str) -> None:
    """Refuse a name that promises a well-known format other than those on offer."""
    suffix = path.suffix.lower()[1:]
    if suffix in _FORMATS and suffix not in kinds:
        names = " or ".join(f".{kind}" for kind in kinds)
        raise InputError(f"this cannot be written as {suffix.upper()}; end the name with {names}")


def relative_path(path: str | Path, folder: str | Path = os.curdir) -> Path:
    """The whole path, if it is on another Windows drive than the folder."""
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:
        return Path(path).absolute()


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def _plain_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"cannot {verb} the file: {reason}", Place(str(path))) from None
