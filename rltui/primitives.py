"""Operations that are machine instructions in a kernel, and plain Python elsewhere.

`compiled/intrinsics.py` tells Numba how to compile them.
"""

from typing import Any, TypeVar

T = TypeVar("T")


def unsigned(index: Any) -> int:
    """An index below 2³². Numba checks a signed one for counting from the end, which is slow."""
    return int(index)


def signed(number: Any) -> int:
    """To Numba, a sum of signed and unsigned 64-bit numbers is a float."""
    return int(number)


def wrapped(number: int) -> int:
    """The low 64 bits."""
    return int(number) & 0xFFFF_FFFF_FFFF_FFFF


def likely(condition: Any) -> bool:
    """A hint that keeps the other branch out of the way, and lets the processor run ahead."""
    return bool(condition)


def unlikely(condition: Any) -> bool:
    return bool(condition)


def prefetch(array: Any, index: Any) -> None:
    """Start fetching an element, by flat index, that will be wanted soon.

    It is only a hint to the processor, so any index is safe.
    """


class PythonObject:
    """A kernel can be given one of these, though only to call its methods."""


def call_method(owner: PythonObject, name: str, arguments: tuple[Any, ...], like: T) -> T:
    """The result has the type of `like`. The kernel must hold the GIL, and exceptions end it."""
    result: T = getattr(owner, name)(*map(convert_scalars, arguments))
    return result


def convert_scalars(value: Any) -> Any:
    """Replace NumPy scalars with Python's, also inside a tuple, as compiled code returns them."""
    if type(value) is tuple:
        return tuple(map(convert_scalars, value))
    return value.item() if getattr(value, "ndim", None) == 0 else value


def dot(left: Any, right: Any) -> float:
    """Return the dot product by SciPy's BLAS, which Numba calls. NumPy's may round differently."""
    import numpy as np
    from scipy.linalg.blas import ddot

    return np.float64(ddot(left, right))
