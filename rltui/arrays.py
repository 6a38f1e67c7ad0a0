"""The kinds of NumPy array that rltui passes around."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # A structured array; its fields are named where its dtype is made.


def zeros_apart(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that share no cache line with other arrays, which another thread may be writing to."""
    count = shape if isinstance(shape, int) else math.prod(shape)
    size, margin = count * np.dtype(dtype).itemsize, 128
    return np.zeros(size + 2 * margin, np.uint8)[margin : margin + size].view(dtype).reshape(shape)


def each_part(change: Callable[[Any], Any], whole: Any) -> Any:
    """Nested NamedTuples, with everything else in them changed."""
    if isinstance(whole, tuple):
        return type(whole)(*(each_part(change, part) for part in whole))
    return change(whole)


def bytes_in(whole: Any) -> int:
    """The size of the arrays in nested NamedTuples."""
    if isinstance(whole, tuple):
        return sum(map(bytes_in, whole))
    return whole.nbytes if isinstance(whole, np.ndarray) else 0


def in_one_block(whole: Any) -> tuple[Any, Ints]:
    """A copy of nested NamedTuples whose arrays all lie in one block of words, and the block."""

    def moved(part: Any) -> Any:
        if not isinstance(part, np.ndarray):
            return part
        copy = np.ndarray(part.shape, part.dtype, block, 8 * next(places))
        copy[...] = part
        return copy

    parts: list[Any] = []
    each_part(parts.append, whole)
    sizes = [math.ceil(each.nbytes / 8) for each in parts if isinstance(each, np.ndarray)]
    block, places = zeros_apart(sum(sizes), np.uint64), itertools.accumulate(sizes, initial=0)
    return each_part(moved, whole), block


def as_views(whole: Any) -> Any:
    """Nested NamedTuples with memory views for arrays, which Python reads several times faster."""
    return each_part(lambda part: part.data if isinstance(part, np.ndarray) else part, whole)
