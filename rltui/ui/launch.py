"""Run the app on a real terminal, and leave promptly and cleanly however it ends."""

import asyncio
import gc
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from rltui.compiled.dispatch import close_compilers
from rltui.compiled.policy import policy
from rltui.errors import InputError
from rltui.ui import job_control
from rltui.ui.app import RltuiApp
from rltui.ui.terminal_driver import extend_driver
from rltui.ui.textual_internals import configure_color_system

_GRACE_SECONDS = 2.0


def run_and_exit(
    app: RltuiApp,
    last_words: Callable[[int], object] = lambda status: None,
    prefetches: bool = True,
) -> NoReturn:
    """Run `app`, pass its exit status to `last_words`, and end the process.

    If `prefetches` is false, machine code is loaded only once the interpreter proves too slow.
    """
    policy.waits, policy.prefetches = False, prefetches
    sys.setswitchinterval(0.001)  # Keys get the interpreter sooner, and then so does the loop.
    _keep_collections_short()
    configure_color_system(app)
    app.driver_class = extend_driver(app.driver_class)
    loop, status = asyncio.new_event_loop(), 1
    try:
        if sys.platform != "win32":
            _stop_with_the_terminal(app, loop)
        app.run(loop=loop)
        status = app.return_code or 0
        print(app.context.printout.text, end="", file=sys.stderr)
    except Exception:
        print(app.crash_report(), file=sys.stderr)
    finally:
        with suppress(OSError):
            sys.stderr.flush()
            last_words(status)
        _exit(app, status)


def _exit(app: RltuiApp, status: int) -> NoReturn:
    try:
        app.keep(closing=True)
    except InputError as error:
        if status and app.session.script.is_edited:
            os.write(2, f"rltui: your edits could not be kept: {error}\n".encode())
    finally:
        close_compilers()
        os._exit(status)  # A thread may be deep in the solver, and has nothing to tidy.


def _keep_collections_short() -> None:
    """A full collection would walk all of Textual, Numba and SciPy, and hold a key up for 0.1 s."""
    modules = 0

    def set_imports_aside(phase: str = "stop", details: object = None) -> None:
        nonlocal modules
        if phase == "stop" and modules < len(sys.modules):
            modules = len(sys.modules)
            gc.freeze()

    set_imports_aside()
    gc.callbacks.append(set_imports_aside)
    gc.set_threshold(10_000, 5, 200)
    gc.enable()


def _stop_with_the_terminal(app: RltuiApp, loop: asyncio.AbstractEventLoop) -> None:
    def stop(number: int) -> None:
        if job_control.is_in_background():  # It is suspended, so the terminal is already restored.
            _exit(app, 128 + number)
        # A stalled link can block the writes that restore the terminal.
        deadline = threading.Timer(_GRACE_SECONDS, _exit, [app, 128 + number])
        deadline.daemon = True
        deadline.start()
        loop.call_soon_threadsafe(app.exit, None, 128 + number)

    def await_hang_up() -> None:
        """A terminal can vanish with no SIGHUP, and Textual would then spin for ever."""
        watch = select.poll()
        watch.register(0, select.POLLHUP)
        if not watch.poll()[0][1] & select.POLLNVAL:  # macOS cannot poll a terminal.
            _exit(app, 128 + signal.SIGHUP)

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda number, frame: stop(number))
    threading.Thread(target=await_hang_up, daemon=True).start()
