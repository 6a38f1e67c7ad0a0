"""The process that compiles kernels. Compiling holds the GIL, and in a thread would stall keys.

It reads pickled requests on standard input and writes pickled machine code to standard output.
It exits as soon as its input closes, so it cannot outlive its parent.
"""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

import filelock

from rltui.compiled import INLINE_HELPERS, cache
from rltui.compiled.dispatch import Kernel
from rltui.compiled.signature import Signature

_LOCK_TIMEOUT_SECONDS = 60


def serve_requests() -> None:
    """Answer each request with bytes of machine code, or with the text of a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)  # Numba allocates millions of objects, and frees few cycles.
    responses, sys.stdout = sys.stdout.buffer, sys.stderr
    requests = queue.SimpleQueue[bytes]()
    # On Windows, loading a DLL can block while another thread reads standard input itself.
    input_stream = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_read_requests, args=[input_stream, requests], daemon=True).start()
    while True:
        request = requests.get()
        response: bytes | str
        try:
            response = _compile_once(*pickle.loads(request))
        except Exception:
            response = traceback.format_exc()
        pickle.dump(response, responses)
        responses.flush()


def _read_requests(input_stream: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(input_stream))
    finally:
        os._exit(0)


def _compile_once(
    kernel: Kernel[*tuple[Any, ...], Any],
    signature: Signature,
    root_directory: Path,
    rejected: bytes | None,
) -> bytes:
    """Return machine code for `kernel`, and cache it under `root_directory`.

    Simultaneous workers share one compilation through a lock. `rejected` is the cache entry that
    the parent could not load, if there was one.
    """
    path = root_directory / cache.compute_fingerprint() / kernel.get_file_name(signature)
    with ExitStack() as stack:
        with suppress(OSError):  # The cache is unwritable, or the lock timed out.
            stack.enter_context(filelock.FileLock(f"{path}.lock", _LOCK_TIMEOUT_SECONDS))
        data = cache.read_entry(path)
        if data is None or data == rejected:
            from rltui.compiled import backend

            data = backend.compile_function(
                kernel.function, signature, kernel.options, INLINE_HELPERS
            )
            cache.write_entry(path, data)
            cache.delete_stale_versions(path.parent)
    return data
