"""QuantEcon's DiscreteDP and the model checker Storm, each solving to 10⁻⁶ on one thread.

They are given no walls, and their matrices ready made. Each of their methods is a name, and a
function that returns the values.
"""

import itertools
import math
from functools import partial
from typing import NamedTuple

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from rltui.mdp.solver.problem import Problem

try:
    import stormpy
except ImportError:
    stormpy = None


class Model(NamedTuple):
    """A row for each pair. The last state, and the last row, stand for every end."""

    chances: sparse.csr_matrix
    rewards: np.ndarray
    states: np.ndarray
    actions: np.ndarray
    gamma: float

    @classmethod
    def of(cls, mdp, mixing=None):
        problem, live = Problem.of(mdp, mixing), np.flatnonzero(mdp.choices)
        pairs, sink = np.flatnonzero(problem.offered), len(live)
        moves = problem.moves.matrix(mdp.states + 1)[pairs][:, np.append(live, mdp.states)]
        rewards = problem.reward.ravel()[pairs]
        states, actions = np.divmod(pairs, problem.offered.shape[1])
        states = np.searchsorted(live, states)
        if moves[:, [sink]].nnz:
            moves = sparse.vstack([moves, sparse.eye_array(1, sink + 1, k=sink)])
            rewards, states = np.append(rewards, 0), np.append(states, sink)
            actions = np.append(actions, 0)
        else:  # A state apart from the rest would spoil QuantEcon's rule for stopping.
            moves = moves[:, :sink]
        moves = sparse.csr_matrix(moves)
        moves.sum_duplicates()
        return cls(moves, rewards, states, actions, mdp.gamma)


def quantecon(model, factoring=False):
    """Policy iteration is tried only with `factoring`, since on a large model it takes minutes."""
    if model.gamma == 1:
        return
    is_dense = model.chances.nnz > math.prod(model.chances.shape) / 4
    chances = model.chances.toarray() if is_dense else model.chances
    peer = DiscreteDP(model.rewards, chances, model.gamma, model.states, model.actions)

    def solve(method):
        most = 200 if method == "pi" else 10**7  # It can cycle among ties.
        return peer.solve(method, epsilon=2e-6, max_iter=most).v

    for method in ["mpi", "vi", *["pi"] * (factoring or is_dense)]:
        peer.solve(method, max_iter=1)  # It compiles.
        yield f"QuantEcon {method.upper()}", partial(solve, method)


def storm(model):
    if not stormpy:
        return
    mdp, methods = _storm_mdp(model), stormpy.environments.MinMaxMethod
    formula = f"Cdiscount={model.gamma}" if model.gamma < 1 else 'F "end"'
    goal = stormpy.parse_property(f"Rmax=? [ {formula} ]")
    sign = 1
    if model.gamma == 1 and model.rewards.min() < 0:  # It takes only rewards of one sign.
        mdp, sign = _storm_mdp(model._replace(rewards=-model.rewards)), -1
        goal = stormpy.parse_property(f"Rmin=? [ {formula} ]")

    def solve(method):
        environment = stormpy.environments.sound() if method else stormpy.Environment()
        solver = environment.solver().min_max()
        solver.precision, solver.relative_termination_criterion = stormpy.Rational(1e-6), False
        if method:
            solver.method = method
        return _Values(stormpy.model_checking(mdp, goal, environment=environment), sign)

    if model.gamma < 1:
        yield "Storm", partial(solve, None)
    else:  # Only these prove their answers.
        yield "Storm SVI", partial(solve, methods.SOUND_VALUE_ITERATION)
        yield "Storm OVI", partial(solve, methods.OPTIMISTIC_VALUE_ITERATION)


class _Values:
    """Read only once the clock has stopped."""

    def __init__(self, result, sign):
        self._result, self._sign = result, sign

    def __array__(self, *_, **__):
        return self._sign * np.array(self._result.get_finite_value_vector())


def _storm_mdp(model):
    chances, states = model.chances.tocoo(), model.chances.shape[1]
    builder = stormpy.datastructures.SparseMatrixBuilder[float](
        *chances.shape, chances.nnz, has_custom_row_grouping=True, row_groups=states
    )
    groups = np.searchsorted(model.states, np.arange(states + 1))
    for begin, end in itertools.pairwise(model.chances.indptr[groups]):
        builder.new_row_group(chances.row[begin])
        builder.add_next_values(*(x[begin:end].tolist() for x in (*chances.coords, chances.data)))
    labels = stormpy.models.StateLabeling(states)
    for label, state in {"init": 0, "end": states - 1}.items():
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    rewards = stormpy.models.SparseRewardModel[float](None, model.rewards.tolist())
    parts = stormpy.models.SparseModelComponents[float](builder.build(), labels, {"": rewards})
    return stormpy.models.SparseMdp[float](parts)
