"""Run each agent in a process of its own, so that whatever it does costs only its own mark."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

from rltui.check.marks import Mark
from rltui.check.methods import Assignment
from rltui.check.stopping import stop_with_children
from rltui.errors import Place

_SECONDS_TO_START = 20  # The process times itself once it is up. This is in case it cannot.
_MOST_REPLY_BYTES = 2**20
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONIOENCODING": "utf-8:replace",
    "MPLBACKEND": "agg",  # Or `plt.show()` would wait for its window to be closed.
}


@contextmanager
def agent_markers(
    assignment: Assignment, seconds: float
) -> Iterator[Callable[[str, str], Future[Mark]]]:
    """Gives a function that starts on a file and a class. Leaving stops any that are running."""
    workers = [_Worker() for _ in range(_cores())]
    idle_workers: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle_workers.put(worker)

    def grade_agent(path: str, name: str) -> Mark:
        worker = idle_workers.get()
        try:
            result = worker.run_task([path, name, assignment, seconds], seconds + _SECONDS_TO_START)
        except OSError as error:
            return Mark("crash", f"its process could not be started: {error.strerror}")
        finally:
            idle_workers.put(worker)
        return _parse_result(result, path, seconds)

    pool = ThreadPoolExecutor(len(workers))
    try:
        yield lambda path, name: pool.submit(grade_agent, path, name)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.cancel()
        pool.shutdown()
        for worker in workers:
            worker.close()


class _TaskResult(NamedTuple):
    reply: str
    status: int
    timed_out: bool


class _Worker:
    """A `check.child` process. It starts with the first task, and again after it has exited."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._resources = ExitStack()
        self._lock = threading.Lock()  # `cancel` is called from another thread.
        self._is_cancelled = False

    def run_task(self, task: list[Any], timeout: float) -> _TaskResult:
        with self._lock:
            if self._is_cancelled:
                raise CancelledError
            process = self._process or self._start()
            assert process.stdin
            assert process.stdout
            self._reply.seek(0)
            self._reply.truncate()
            process.stdin.write(json.dumps(task).encode() + b"\n")

        pids = [process.pid]
        timer = threading.Timer(timeout, _stop_processes, [pids])
        timer.start()
        pids += map(int, process.stdout.readline().split())
        status_line = process.stdout.readline()
        status = int(status_line) if status_line else process.wait()
        timed_out = not timer.is_alive()
        timer.cancel()
        self._reply.seek(0)
        reply = self._reply.read(_MOST_REPLY_BYTES).decode(errors="replace")
        if not status_line:
            if sys.platform != "win32":  # There, its children went with it.
                stop_with_children(pids[-1])
            self.close()
        return _TaskResult(reply, status, timed_out)

    def cancel(self) -> None:
        """Make the process exit, even during a task, and refuse further tasks."""
        with self._lock:
            self._is_cancelled = True
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def close(self) -> None:
        with self._lock:
            self._resources.close()
            self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        # It is a file, because a pipe would be held open by an agent's children.
        self._reply = self._resources.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        process = subprocess.Popen(
            # With -P, a student's random.py in this directory is not taken for the library.
            [sys.executable, "-P", "-m", "rltui.check.child"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._reply,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )
        self._process = self._resources.enter_context(process)
        return process


def _stop_processes(pids: list[int]) -> None:
    for pid in pids:
        stop_with_children(pid)


def _parse_result(result: _TaskResult, path: str, seconds: float) -> Mark:
    text, status, timed_out = result
    with suppress(ValueError, TypeError):
        mistake, summary, evidence = json.loads(text.partition("\n")[0])
        return Mark(mistake, summary, tuple(evidence))
    if timed_out or text.startswith("Timeout"):
        return Mark("timeout", f"it was still running after {seconds:g} s{_where(text, path)}")
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    return Mark("crash", f"its process {how}")


def _where(traceback: str, path: str) -> str:
    """From what `faulthandler` wrote, which has escapes for all that is not ASCII."""
    file = re.escape(path.encode("ascii", "backslashreplace").decode())
    match = re.search(rf'File "{file}", line (\d+)', traceback)
    return f", at {Place(path, int(match[1]))}" if match else ""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
