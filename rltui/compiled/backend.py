"""Compile and load machine code with Numba. Every use of its private API is in this module."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from rltui.compiled.intrinsics import PythonObjectType
from rltui.primitives import PythonObject

_registered_helpers: set[Callable[..., Any]] = set()
_loaded_results: list[CompileResult] = []  # Each owns the machine code behind an entry point.


def compile_function(
    function: Callable[..., Any],
    signature: Any,
    options: dict[str, bool],
    helpers: Sequence[Callable[..., Any]],
) -> bytes:
    """Return the serialized machine code of `function`, which may call any of `helpers`."""
    for helper in helpers:
        if helper not in _registered_helpers:
            _registered_helpers.add(helper)
            # Counting references to the arrays that helpers are given would make steps 3× slower.
            register_jitable(_nrt=False, forceinline=True, error_model="numpy")(helper)
    argument_types = tuple(map(_convert_signature, signature[1:]))
    dispatcher = numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    dispatcher.compile(argument_types)
    result = dispatcher.overloads[argument_types]
    if result.library.has_dynamic_globals:
        raise ValueError(f"{function.__name__} refers to an address that only this process has")
    return bytes(serialize.dumps((_describe_processor(), result._reduce())))


def load_function(data: bytes) -> Callable[..., Any] | None:
    """Return the function that `compile_function` serialized, or None if for another processor.

    Numba's own loader would first import all of its compiler, which doubles the time.
    """
    processor, payload = pickle.loads(data)
    if processor != _describe_processor():
        return None
    rtsys.initialize(cpu_target.target_context)
    result = CompileResult._rebuild(cpu_target.target_context, *payload)
    _loaded_results.append(result)
    entry_point: Callable[..., Any] = result.entry_point
    return entry_point


def _describe_processor() -> Any:
    return cpu_target.target_context.codegen().magic_tuple()


def _convert_signature(signature: Any) -> Any:
    """Return the Numba type for a result of `get_signature`."""
    if isinstance(signature, type):
        is_object = issubclass(signature, PythonObject)
        return PythonObjectType("object") if is_object else numba.typeof(signature())
    container, *items = signature
    if container is np.ndarray:
        dtype, ndim, is_contiguous, is_writeable = items
        layout = "C" if is_contiguous else "A"
        return types.Array(numba.from_dtype(dtype), ndim, layout, readonly=not is_writeable)
    return types.BaseTuple.from_types(list(map(_convert_signature, items)), container)
