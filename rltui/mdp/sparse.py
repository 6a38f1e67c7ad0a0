"""SciPy's sparse matrices, in the forms that courses use, as an array of three axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.errors import InputError
from rltui.mdp.model import offsets


@dataclass(frozen=True, eq=False)
class Sparse:
    """[s, a, s′], with as much of an array's behaviour as `from_arrays` needs."""

    rows: Any  # A CSR array, with a row for each state and action.
    shape: tuple[int, int, int]
    ndim = 3

    def __getitem__(self, where: tuple[Ints, ...]) -> Floats:
        state, action, after = where
        if not len(state):
            return np.zeros(0)
        return np.asarray(self.rows[state.astype(np.int64) * self.shape[1] + action, after], float)

    def with_certain(self, pairs: Ints, after: Ints) -> "Sparse":
        """These pairs lead for sure to these states, whatever they did before."""
        from scipy.sparse import csr_array

        rows = self.rows.copy()
        rows.data[np.isin(np.arange(rows.shape[0]), pairs).repeat(np.diff(rows.indptr))] = 0
        certain = csr_array((np.ones(len(pairs)), (pairs, after)), rows.shape)
        return Sparse(rows + certain, self.shape)


def as_sparse(table: "Floats | Sparse") -> Sparse:
    """SciPy's own way lists three numbers for each entry first, and is several times slower."""
    from scipy.sparse import csr_array

    if isinstance(table, Sparse):
        return table
    (states, actions, _), is_kept = table.shape, table != 0
    after = np.broadcast_to(np.arange(states, dtype=np.int32), table.shape)[is_kept]
    first = offsets(is_kept.sum(axis=2, dtype=np.uint32)).view(np.int32)
    rows = csr_array((table[is_kept], after, first), (states * actions, states))
    return Sparse(rows, (states, actions, states))


def is_sparse(given: Any) -> bool:
    return hasattr(given, "tocoo") or (_is_list(given) and any(hasattr(m, "tocoo") for m in given))


def usual_order(given: Any) -> str:
    """A list of square matrices has one for each action, as in pymdptoolbox."""
    is_by_action = _is_list(given) and len(set(np.shape(given[0]))) == 1
    return "action-first" if is_by_action else "state-first"


def read_sparse(name: str, given: Any, order: str) -> Sparse:
    from scipy import sparse

    if _is_list(given):
        parts = [sparse.csr_array(each) for each in given]
        if len({each.shape for each in parts}) > 1:
            raise InputError(f"the matrices in {name} must all have one shape")
        matrix = sparse.vstack(parts)
    else:
        if given.ndim == 3 and given.shape[order == "action-first"] != given.shape[2]:
            raise InputError(f"{name} has the shape {given.shape}, which does not fit its order")
        matrix = given if given.ndim == 2 else sparse.coo_array(given).reshape(-1, given.shape[-1])
    height, states = matrix.shape
    if not height or not states or height % states:
        raise InputError(
            f"a sparse {name} needs a row for each state and action, and a column for each next "
            f"state; it has {height:,} rows and {states:,} columns"
        )
    rows, actions = sparse.csr_array(matrix, dtype=float, copy=True), height // states
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if order == "action-first":
        rows = rows[np.arange(height).reshape(actions, states).T.ravel()]
    return Sparse(rows, (states, actions, states))


def _is_list(given: Any) -> bool:
    return isinstance(given, list | tuple) or getattr(given, "dtype", None) == np.dtype(object)
