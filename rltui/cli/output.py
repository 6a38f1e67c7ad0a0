"""Results go to stdout; notes and progress go to stderr."""

import errno
import functools
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

from rltui.compiled.policy import policy
from rltui.errors import InputError, printable

_PROGRESS_DELAY_SECONDS = 0.5
_PROGRESS_INTERVAL_SECONDS = 0.1


def result(text: str | Iterable[str]) -> None:
    """A closed pipe is left to `main`, which exits quietly."""
    stdout = (sys.__stdout__ or sys.stdout).buffer
    try:
        for part in [text] if isinstance(text, str) else text:
            unwritten = memoryview(part.encode())
            while unwritten:
                unwritten = unwritten[stdout.write(unwritten) :]
        stdout.flush()
    except OSError as error:
        if is_closed_pipe(error):
            raise
        discard_results()
        raise InputError(f"cannot write the result: {str(error.strerror).lower()}") from None


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument, as it does a bad name for a file."""
    is_invalid_write = error.errno == errno.EINVAL and error.filename is None
    return error.errno == errno.EPIPE or (sys.platform == "win32" and is_invalid_write)


def discard_results() -> None:
    """After a write has failed. Python would try it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def use_utf_8() -> None:
    """On Windows, pipes and files get a code page, and most of those have no Greek letters."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def notes(texts: Iterable[str | None]) -> None:
    for text in filter(None, texts):
        print(f"note: {printable(text)}", file=sys.stderr)


@functools.cache
def announce_compiling() -> None:
    """Tell a terminal, once, why the command is waiting. The note replaces any progress bar."""
    if sys.__stderr__ and sys.__stderr__.isatty():
        note = "note: compiling for this large job; later runs will skip this"
        print(f"\r{note:79}", file=sys.__stderr__, flush=True)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """A student's `print` must not end up in the results."""
    with redirect_stdout(sys.stderr):
        yield


def die_on_interrupt() -> None:
    """Python would not notice Ctrl-C until the solver returned."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def catching_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event. A second one interrupts as usual."""
    interrupted = threading.Event()

    def handle(*_: object) -> None:
        interrupted.set()
        policy.waits = False  # A slice that waits for the compiler is interpreted instead.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, handle)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def progress_bar(activity: str, is_hidden: bool = False) -> Iterator[Callable[[float], None]]:
    """Show `activity` and its elapsed time on a terminal, once it has taken half a second.

    Yields a function to report the fraction that is done. Until it is called, the bar only pulses.
    A thread draws it, so it also moves during one long call of the solver or the compiler.
    """
    fraction: float | None = None
    is_finished = threading.Event()

    def report(new_fraction: float) -> None:
        nonlocal fraction
        fraction = new_fraction

    thread = threading.Thread(
        target=_draw_progress, args=[activity, lambda: fraction, is_finished], daemon=True
    )
    if sys.stderr.isatty() and not is_hidden:
        thread.start()
    try:
        yield report
    finally:
        is_finished.set()
        if thread.is_alive():
            thread.join()


def _draw_progress(
    activity: str, get_fraction: Callable[[], float | None], is_finished: threading.Event
) -> None:
    start_time = time.monotonic()
    if is_finished.wait(_PROGRESS_DELAY_SECONDS):
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[seconds]:.0f} s"),
    )
    console = Console(file=sys.stderr)
    with progress.Progress(
        *columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False
    ) as display:
        console.show_cursor()  # Ctrl-C may end the process before the display can restore it.
        task = display.add_task(activity, total=None, seconds=0)
        while not is_finished.wait(_PROGRESS_INTERVAL_SECONDS):
            fraction = get_fraction()
            display.update(
                task,
                total=None if fraction is None else 1,
                completed=fraction,
                seconds=time.monotonic() - start_time,
                refresh=True,
            )
