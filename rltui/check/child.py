"""The worker process that grades agents, each in a process that runs no other agent.

It reads a task from each line of standard input. For each, it writes two lines to standard output:
the id of the grading process, and later its exit status. The mark goes to the file that is its
standard error. Standard input closes when the grading is abandoned.

On Linux it forks for each task, since importing NumPy takes longer than grading. Elsewhere it
grades one agent itself, and exits with no status line.
"""

import builtins
import faulthandler
import gc
import json
import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

import numpy.random  # noqa: F401  # NumPy imports it lazily, which would be after the fork.

from rltui.agents.user_errors import user_error
from rltui.check.agents import mark_agent
from rltui.check.marks import Mark
from rltui.check.methods import Assignment
from rltui.check.stopping import stop_with_children, tie_children

_MOST_BYTES = 4 * 2**30


def main() -> None:
    gc.freeze()  # A collection would copy every page of a forked process.
    gc.set_threshold(100_000)
    for line in sys.stdin.buffer:
        if sys.platform == "linux":
            if pid := os.fork():
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
                stop_with_children(pid)
                os.write(1, b"%d\n" % status)
                continue
            os.setsid()
        os.write(1, b"%d\n" % os.getpid())
        _run_task(line)
    os._exit(0)


def _run_task(line: bytes) -> NoReturn:
    path, name, assignment, seconds = json.loads(line)
    lifeline, reply = os.dup(0), os.dup(2)
    os.lseek(reply, 0, os.SEEK_SET)
    os.ftruncate(reply, 0)  # It may hold warnings from the imports.
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.argv, builtins.input = [path], lambda prompt="": ""
    _limit_memory()
    tie_children()
    threading.Thread(target=_stop_when_closed, args=[lifeline], daemon=True).start()
    # This works even while their code holds the interpreter's lock, and it says where they are.
    faulthandler.dump_traceback_later(seconds, file=reply, exit=True)
    try:
        mark = mark_agent(path, name, Assignment(*assignment))
    except BaseException as error:  # They may raise anything, even KeyboardInterrupt.
        mark = Mark("crash", str(user_error(path, error)))
    faulthandler.cancel_dump_traceback_later()
    os.write(reply, json.dumps(mark).encode() + b"\n")
    stop_with_children(os.getpid())
    os._exit(0)  # Their threads and exit handlers are not waited for.


def _stop_when_closed(lifeline: int) -> None:
    os.read(lifeline, 1)
    stop_with_children(os.getpid())
    os._exit(1)


def _limit_memory() -> None:
    """An endless loop that adds to a list would otherwise take all there is."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # There is a lower limit already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))


if __name__ == "__main__":
    main()
