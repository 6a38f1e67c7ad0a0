"""Load machine code on a thread, from the cache or else from a worker process."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Protocol

from rltui.compiled import cache
from rltui.compiled.signature import Signature

EntryPoint = Callable[..., Any]

THREAD_NAME = "compiler"

_ENVIRONMENT = dict(os.environ)  # The SSH server later replaces its own with a guest's.
IDLE_SECONDS = 3.0  # A worker takes a second to start, and holds 200 MB while it waits.
_WORKER_PROGRAM = """
import sys
sys.path[:] = sys.argv[1:]
from rltui.compiled.worker import serve_requests
serve_requests()
"""

# Held across a fork, which must not interrupt importing Numba, linking or starting a worker.
_loading_lock = threading.RLock()


class Compilable(Protocol):
    """What a `Compiler` needs of a kernel. It must also be picklable."""

    entry_points: dict[Signature, EntryPoint]

    def get_file_name(self, signature: Signature) -> str: ...


class CompilationError(RuntimeError):
    """A kernel did not compile, or the worker process failed."""


class Compiler:
    """A queue of requests, served in order. Its thread and its process end when they are idle."""

    def __init__(self) -> None:
        self._reset()
        atexit.register(self.close)
        if sys.platform != "win32":
            os.register_at_fork(
                before=_loading_lock.acquire,
                after_in_parent=_loading_lock.release,
                after_in_child=self._reset_after_fork,
            )

    def _reset(self) -> None:
        self.is_compiling = False
        self._has_thread = self._is_closed = False
        self._worker: subprocess.Popen[bytes] | None = None
        self._condition = threading.Condition()
        self._queue: deque[tuple[Compilable, Signature]] = deque()
        self._futures: dict[tuple[Compilable, Signature], Future[None]] = {}

    def request(self, kernel: Compilable, signature: Signature) -> Future[None]:
        """Queue `signature`, once. When the future is done, it is in `kernel.entry_points`."""
        with self._condition:
            if (kernel, signature) not in self._futures:
                self._futures[kernel, signature] = Future()
                self._queue.append((kernel, signature))
                self._condition.notify()
                if not self._has_thread:
                    self._has_thread = True
                    threading.Thread(
                        target=self._serve_queue, name=THREAD_NAME, daemon=True
                    ).start()
            return self._futures[kernel, signature]

    def close(self) -> None:
        """Kill the worker process, wait until it has exited, and start no other."""
        with self._condition:
            self._is_closed = True
            self._stop_worker()

    def _stop_worker(self) -> None:
        with self._condition:
            worker, self._worker = self._worker, None
            if worker:
                with suppress(OSError), worker:
                    worker.kill()

    def _reset_after_fork(self) -> None:
        """The thread does not exist in the child, and the worker belongs to the parent."""
        _loading_lock.release()
        self._reset()

    def _serve_queue(self) -> None:
        while True:
            with self._condition:
                if not self._condition.wait_for(lambda: self._queue, IDLE_SECONDS):
                    self._stop_worker()
                    self._has_thread = False
                    return
                kernel, signature = self._queue.popleft()
            future = self._futures[kernel, signature]
            try:
                self._load_or_compile(kernel, signature)
                future.set_result(None)
            except Exception as error:
                future.set_exception(error)

    def _load_or_compile(self, kernel: Compilable, signature: Signature) -> None:
        cached = cache.read_entry(cache.get_path(kernel.get_file_name(signature)))
        if cached and load_entry_point(kernel, signature, cached):
            return
        self.is_compiling = True
        try:
            data = self._call_worker((kernel, signature, cache.get_root_directory(), cached))
        finally:
            self.is_compiling = False
        if not load_entry_point(kernel, signature, data):
            raise CompilationError("the worker compiled for a different processor")

    def _call_worker(self, arguments: tuple[Any, ...]) -> bytes:
        try:
            with _loading_lock, self._condition:
                if self._is_closed:
                    raise CompilationError("the process is exiting")
                worker = self._worker = self._worker or self._start_worker()
            assert worker.stdin
            assert worker.stdout
            pickle.dump(pickle.dumps(arguments), worker.stdin)
            worker.stdin.flush()
            response: bytes | str = pickle.load(worker.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError) as error:
            self._stop_worker()
            raise CompilationError(f"the compiler process failed: {error!r}") from error
        if isinstance(response, str):
            raise CompilationError(response)
        return response

    def _start_worker(self) -> subprocess.Popen[bytes]:
        """In its own process group, it is not suspended by Ctrl-Z while it holds a cache lock."""
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER_PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_ENVIRONMENT,
            process_group=0,
        )


def load_entry_point(kernel: Compilable, signature: Signature, data: bytes) -> bool:
    """Link `data` into `kernel.entry_points`. Return False if it is for another processor."""
    with _loading_lock:
        from rltui.compiled import backend

        if signature not in kernel.entry_points:
            entry_point = backend.load_function(data)
            if entry_point is None:
                return False
            kernel.entry_points[signature] = entry_point
    return True
