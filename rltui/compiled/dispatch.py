"""Run each call of a kernel in the interpreter or as machine code, whichever finishes sooner.

Both give the same bits, so the choice may change from one call to the next. The interpreter starts
at once but is about a thousand times slower. A kernel switches to machine code once its measured
and estimated time in the interpreter exceeds the cost of loading that code, or of compiling it.
"""

import atexit
import functools
import pkgutil
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar, TypeVarTuple

import numpy as np

from rltui import checks
from rltui.compiled.policy import policy
from rltui.compiled.signature import Signature, get_max_array_size, get_signature
from rltui.primitives import convert_scalars

if TYPE_CHECKING:
    from rltui.compiled.compiler import Compiler

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

LOAD_SECONDS = 0.4  # To import Numba and link cached machine code.
COMPILE_SECONDS = 6.0  # To compile a learning loop, or the usual kernels of the solver.
_MAX_BLOCKING_SECONDS = 0.5  # A longer call waits even if `policy.waits` is false.
SECONDS_PER_ELEMENT = 60e-6  # For a whole solve, so that its first kernel already decides.
_POLL_SECONDS = 0.05


class _ThreadState(threading.local):
    is_prefetching = False


_thread_state = _ThreadState()
_compilers: dict[bool, "Compiler"] = {}  # By whether it serves prefetches.


class Budget:
    """The interpreter's time in a group of kernels that one job needs together."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.spent_seconds = 0.0
        self.expected_seconds = 0.0  # The most that `spent_seconds` was expected to reach.

    def expect_work(self, seconds: float) -> None:
        """Raise `expected_seconds` to cover `seconds` more."""
        self.expected_seconds = max(self.expected_seconds, self.spent_seconds + seconds)

    @functools.cached_property
    def earlier_seconds(self) -> float:
        """The time that earlier processes spent in jobs that the cache would have shortened.

        With it, a medium job that is repeated is compiled eventually.
        """
        from rltui.compiled import cache

        path = cache.get_path(f"{self._name}.seconds")
        seconds = float(cache.read_entry(path) or 0)
        atexit.register(lambda: cache.write_entry(path, str(seconds + self.spent_seconds).encode()))
        return seconds


get_budget = functools.cache(Budget)


@functools.cache  # The text of a record dtype takes a millisecond.
def _hash_signature(signature: Signature) -> str:
    return f"{zlib.crc32(repr(signature).encode()):08x}"


def _estimate_from_size(*arguments: Any) -> float:
    return SECONDS_PER_ELEMENT * get_max_array_size(arguments)


class Kernel(Generic[*Arguments, T]):
    """A function over arrays, scalars and NamedTuples of them, which Numba can compile.

    Args:
        function: It must give the same result in the interpreter, where array elements are NumPy
            scalars: convert an unsigned one with `signed` if a difference may be negative.
        variant: Distinguishes closures of one function. Each variant has a budget of its own, and
            other kernels share that of their package.
        options: Numba's. By default, machine code releases the GIL.
        estimate_seconds: Returns the interpreter's time for a call, given the same arguments.
        constructor: For a closure, the function and arguments that make this kernel again.
    """

    def __init__(
        self,
        function: Callable[[*Arguments], T],
        *,
        variant: str = "",
        options: dict[str, bool] | None = None,
        estimate_seconds: Callable[..., float] = _estimate_from_size,
        constructor: tuple[Callable[..., Any], tuple[Any, ...]] | None = None,
    ) -> None:
        self.function, self.options = function, options or {"nogil": True}
        self.entry_points: dict[Signature, Callable[..., Any]] = {}
        self._estimate_seconds = estimate_seconds
        import_path = f"{function.__module__}:{function.__name__}"
        self._constructor = constructor or (pkgutil.resolve_name, (import_path,))
        # Numba derives symbol names from this, and two variants must not share one.
        function.__qualname__ = f"{function.__name__}_{variant}".rstrip("_")
        self._budget = get_budget(variant or function.__module__.split(".")[1])

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self._constructor

    def __call__(self, *arguments: *Arguments) -> T:
        signature = get_signature(arguments)
        if signature not in self.entry_points and policy.mode != "never":
            self._load_if_worthwhile(signature, self._estimate_seconds(*arguments))
        if policy.mode != "never" and (entry_point := self.entry_points.get(signature)):
            result: T = entry_point(*arguments)
            return result
        return self._interpret(*arguments)

    def expect_work(self, seconds: float) -> None:
        """Announce calls that would take `seconds` in the interpreter, so that none is wasted."""
        self._budget.expect_work(seconds)

    def get_file_name(self, signature: Signature) -> str:
        """Return the name of the cache entry for `signature`."""
        name = f"{self.function.__module__}.{self.function.__qualname__}"
        return f"{name}-{_hash_signature(signature)}.bin"

    def _interpret(self, *arguments: *Arguments) -> T:
        start_time = time.thread_time()
        try:
            # Machine code never warns. A kernel that keeps the GIL calls users' code, which may.
            with np.errstate(all="ignore" if self.options["nogil"] else None):
                result: T = convert_scalars(self.function(*arguments))
                return result
        finally:
            self._budget.spent_seconds += time.thread_time() - start_time

    def _load_if_worthwhile(self, signature: Signature, call_seconds: float) -> None:
        if _thread_state.is_prefetching:
            _get_compiler(is_prefetch=True).request(self, signature)
            return
        self.expect_work(call_seconds)
        mode = checks.one_of("RLTUI_COMPILE", policy.mode, ("auto", "always", "never"))
        if mode == "auto" and not self._is_worth_loading(signature):
            return
        future = _get_compiler(is_prefetch=False).request(self, signature)
        while policy.waits or call_seconds > _MAX_BLOCKING_SECONDS:
            with suppress(TimeoutError):
                future.result(_POLL_SECONDS)
                break
            if policy.waits and is_compiling():
                policy.on_compiling()

    def _is_worth_loading(self, signature: Signature) -> bool:
        seconds = self._budget.expected_seconds
        is_small = seconds < LOAD_SECONDS
        if is_small and "numba" not in sys.modules:
            return False
        if not is_small and not policy.waits:  # Compiling in the background delays nothing.
            return True
        from rltui.compiled import cache

        if cache.get_path(self.get_file_name(signature)).exists():
            return True
        # Time that this job has spent is no reason to compile if its end is nearer than that.
        spent_seconds = self._budget.spent_seconds
        job_seconds = max(spent_seconds, seconds - spent_seconds)
        # A process that already uses Numba does heavy work, and is likely to repeat this job.
        threshold = COMPILE_SECONDS / (4 if "numba" in sys.modules else 1)
        return not is_small and job_seconds + self._budget.earlier_seconds > threshold


def kernel(function: Callable[[*Arguments], T]) -> Kernel[*Arguments, T]:
    """Make a kernel of a module's function."""
    return Kernel(function)


def kernel_with_estimate(
    estimate_seconds: Callable[..., float],
) -> Callable[[Callable[[*Arguments], T]], Kernel[*Arguments, T]]:
    """Like `kernel`, for a function whose time does not follow the size of its largest array."""
    return lambda function: Kernel(function, estimate_seconds=estimate_seconds)


@contextmanager
def prefetching() -> Iterator[None]:
    """Load in the background each kernel that this thread calls, and interpret it meanwhile."""
    _thread_state.is_prefetching = True
    try:
        yield
    finally:
        _thread_state.is_prefetching = False


def is_compiling() -> bool:
    """Return whether a call is waiting for a compilation, or will speed up after one."""
    return False in _compilers and _compilers[False].is_compiling


def close_compilers() -> None:
    """Kill the worker processes. Call it before `os._exit`, which skips the exit handlers."""
    for compiler in list(_compilers.values()):
        compiler.close()


def _get_compiler(is_prefetch: bool) -> "Compiler":
    """Prefetches have a queue of their own, so that a waiting call is never behind one."""
    from rltui.compiled.compiler import Compiler

    if is_prefetch not in _compilers:
        _compilers.setdefault(is_prefetch, Compiler())
    return _compilers[is_prefetch]
