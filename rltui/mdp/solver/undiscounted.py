"""What γ = 1 adds: loops that never end.

A loop that gains reward leaves the MDP with no answer. A loop that pays nothing is as good as an
end worth 0. A state that cannot be sure of reaching either loses for ever, and is worth −∞.
"""

from dataclasses import replace

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import any_action
from rltui.mdp.refusals import NoTotalError, TooLongError
from rltui.mdp.solver import graph, traps
from rltui.mdp.solver.backup import back_up
from rltui.mdp.solver.free_loops import without_free_loops
from rltui.mdp.solver.maximise import best_policy, maximise
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.residual import earns
from rltui.mdp.solver.switching import taken


def has_endless_free_loop(problem: Problem, allowed: Flags) -> bool:
    return bool(graph.endless(problem, allowed & (problem.reward == 0)).any())


def refuse_endless_gain(problem: Problem, allowed: Flags) -> None:
    """Raise `NoTotalError` if allowed actions can go on for ever and gain reward on average."""
    gaining = allowed & (problem.reward > 0)
    if not gaining.any() or not graph.never_ending(problem, gaining).any():
        return
    endless = graph.endless(problem, allowed)
    if (gaining & endless).any():
        stops = np.full((problem.states, 1), problem.states)
        stoppable = replace(problem, offered=endless).with_free_moves(stops)
        stoppable = without_free_loops(stoppable).problem
        best_policy(stoppable, stoppable.offered, probing=True)


def undiscounted_values(problem: Problem) -> Floats:
    refuse_endless_gain(problem, problem.offered)
    unlooped = without_free_loops(problem)
    safe = traps.sure_to_end(unlooped.problem, unlooped.problem.offered)
    doomed = any_action(problem.offered) & ~any_action(safe)
    if (problem.reward[doomed] > 0).any():
        _refuse_endless_balance(problem, problem.offered & doomed[:, None])
    values = maximise(unlooped.problem, safe)
    return np.where(doomed, -np.inf, values[unlooped.root])


def undiscounted_policy(problem: Problem, values: Floats) -> Ints:
    """The quickest of the best actions. One that only ties may put the reward off for ever."""
    unlooped = without_free_loops(problem)
    inside, (_, tied, _) = unlooped.inside, back_up(problem, values, problem.offered)
    ways_out = tied & ~inside & np.isfinite(values)[:, None]
    idles = (values == 0) & (graph.steps_to_end(problem, ways_out | inside)[:-1] == graph.NEVER)
    allowed = graph.sustainable(unlooped.problem, unlooped.allowing(ways_out, idles))
    allowed = traps.sure_to_end(unlooped.problem, allowed)
    quickest = _quickest(unlooped.problem, allowed)
    # Over long episodes, actions that tie to within rounding may lose by real amounts.
    stranded = np.isfinite(values) & ~any_action(allowed)[unlooped.root]
    stranded &= any_action(problem.offered)
    if stranded.any() or not earns(unlooped.problem, taken(quickest, allowed), values):
        allowed = traps.sure_to_end(unlooped.problem, unlooped.problem.offered)
        quickest = best_policy(unlooped.problem, allowed)

    # Each loop is left by one state. Its other states head for that one, or else idle.
    leaves = unlooped.leaving_states(quickest) & any_action(allowed)
    choice: Ints = np.where(any_action(inside), inside.argmax(axis=1), tied.argmax(axis=1))
    choice[leaves] = quickest[leaves]
    graph.lead_to_end(problem, inside, choice, goals=leaves)
    return choice


def _quickest(problem: Problem, allowed: Flags) -> Ints:
    """The policy that ends soonest."""
    choice: Ints = allowed.argmax(axis=1)
    if not graph.has_choices(allowed):
        return choice
    timed = problem.paying(np.full(allowed.shape, -1.0))
    try:
        time = maximise(timed, allowed)
    except TooLongError:
        graph.lead_to_end(problem, allowed, choice)
        return choice
    return np.asarray(back_up(timed, time, allowed)[1].argmax(axis=1))


def _refuse_endless_balance(problem: Problem, allowed: Flags) -> None:
    """A loop whose gains and losses cancel is not worth −∞. The slightest bonus makes it gain."""
    sweetened = problem.paying(problem.reward + 1e-8 * np.abs(problem.reward))
    try:
        refuse_endless_gain(sweetened, allowed)
    except NoTotalError as error:
        raise NoTotalError(error.state, "gains and losses cancel for ever") from None
