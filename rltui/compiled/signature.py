"""Describe the types of a kernel's arguments without importing Numba."""

from typing import Any

import numpy as np

# An array is (ndarray, dtype, ndim, is_contiguous, is_writeable). A tuple is its class followed by
# the signatures of its items. Any other value is its class.
Signature = type | tuple[Any, ...]


def get_signature(value: Any) -> Signature:
    """Return a picklable key that is equal for values that the same machine code accepts."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return np.ndarray, value.dtype, value.ndim, flags.c_contiguous, flags.writeable
    if isinstance(value, tuple):
        return type(value), *map(get_signature, value)
    return type(value)


def get_max_array_size(value: Any) -> int:
    """Return the element count of the largest array in `value`, searching nested tuples."""
    if isinstance(value, tuple):
        return max(map(get_max_array_size, value), default=0)
    return value.size if isinstance(value, np.ndarray) else 0
