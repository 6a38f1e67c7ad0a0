"""Sparse matrices in the form that kernels read."""

from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.primitives import dot, prefetch, signed, wrapped

_LONG_ROW, _AHEAD = 32, 384


class Links(NamedTuple):
    """Row i links to `to[first[i]:first[i + 1]]`."""

    first: Ints
    to: Ints
    chance: Floats
    is_dense: bool = (
        False  # Whether each row is empty or has every state in order, to need no `to`.
    )

    @classmethod
    def empty(cls, rows: int, links: int) -> "Links":
        """Room for a kernel to fill."""
        return cls(np.zeros(rows + 1, np.uint32), np.empty(links, np.uint32), np.empty(links))

    @classmethod
    def of(cls, matrix: Any) -> "Links":
        # Unsigned indices spare Numba its check for counting from the end.
        first, to = (
            indices.astype(np.int32, copy=False).view(np.uint32)
            for indices in (matrix.indptr, matrix.indices)
        )
        return cls(first, to, matrix.data)

    def trimmed(self) -> "Links":
        """Without the room that was not filled."""
        return Links(self.first, self.to[: self.first[-1]], self.chance[: self.first[-1]])

    def rows_of(self, links: Ints) -> Ints:
        """The row that each of these links is in."""
        return np.searchsorted(self.first, links.astype(np.uint32), "right") - 1

    def matrix(self, columns: int) -> Any:
        from scipy.sparse import csr_array

        arrays = self.chance, self.to.view(np.int32), self.first.view(np.int32)
        return csr_array(arrays, shape=(len(self.first) - 1, columns))

    def reversed(self, columns: int) -> "Links":
        """Return the transpose. SciPy's would add its import, 0.2 s, to every first result."""
        transposed = Links.empty(columns + 1, len(self.to))
        _transpose(self, transposed)
        return transposed._replace(first=transposed.first[:-1])


@kernel
def _transpose(links: Links, transposed: Links) -> None:
    """Fill `transposed` by a counting sort. Its `first` needs one spare entry, and zeros."""
    first = transposed.first
    for column in links.to:
        first[wrapped(column + 2)] += 1
    for index in range(2, len(first)):
        first[wrapped(index)] += first[wrapped(index - 1)]
    for row in range(len(links.first) - 1):
        for k in range(links.first[wrapped(row)], links.first[wrapped(row + 1)]):
            slot = wrapped(links.to[k] + 1)
            index = first[slot]
            transposed.to[index], transposed.chance[index] = row, links.chance[k]
            first[slot] = index + 1


@inline
def prefetch_row(links: Links, rows: Ints, index: int) -> None:
    """For a loop over scattered rows: fetch those that will soon be wanted."""
    if index + 16 < len(rows):
        prefetch(links.first, rows[wrapped(index + 16)])
        begin = links.first[wrapped(rows[wrapped(index + 8)])]
        prefetch(links.to, begin)
        prefetch(links.chance, begin)
        prefetch(links.chance, begin + 8)


@inline
def prefetch_ahead(links: Links, begin: int) -> None:
    """For a loop over rows in turn, while scattered values leave the processor no time to guess."""
    prefetch(links.to, begin + _AHEAD)
    prefetch(links.chance, begin + _AHEAD)


@inline
def weighted_sum(links: Links, begin: int, end: int, values: Floats) -> float:
    """Σ chance × value, over a row."""
    if links.is_dense and end - begin >= _LONG_ROW:
        return dot(links.chance[begin:end], values[: end - begin])
    return sparse_sum(links, begin, end, values)


@inline
def sparse_sum(links: Links, begin: int, end: int, values: Floats) -> float:
    """Unrolled, since on a short row a loop costs as much as its work."""
    k, left, total = signed(begin), signed(end) - signed(begin), 0.0
    while left >= 4:  # In pairs, so that few additions wait for the last.
        pair = _term(links, k, values) + _term(links, k + 1, values)
        total += pair + (_term(links, k + 2, values) + _term(links, k + 3, values))
        k, left = k + 4, left - 4
    if left > 0:
        total += _term(links, k, values)
        if left > 1:
            total += _term(links, k + 1, values)
            if left > 2:
                total += _term(links, k + 2, values)
    return total


@inline
def _term(links: Links, k: int, values: Floats) -> float:
    term: float = links.chance[wrapped(k)] * values[links.to[wrapped(k)]]
    return term
