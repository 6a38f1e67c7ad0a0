"""What a run reports: its table, which entries have data, and which actions may be called best."""

from dataclasses import replace

import numpy as np

from rltui.agents.counts import estimated_mdp
from rltui.arrays import Flags, Floats, Records
from rltui.errors import InputError
from rltui.mdp.exact import solve
from rltui.mdp.model import highest
from rltui.mdp.user_tables import FirstValues
from rltui.run.run import Run
from rltui.run.task import Task
from rltui.world.results import restrict_to_tried


def find_untried(values: Floats, counters: Records, initial: float | FirstValues) -> Flags:
    """Return the entries without data. A table of `initial` values counts as data."""
    if isinstance(initial, FirstValues):
        return np.zeros(values.shape, bool)
    untried: Flags = (counters["n"] == 0) & (values == initial)  # Planning may update any entry.
    return untried


def get_candidate_actions(task: Task, offered: Flags, untried: Flags) -> Flags:
    """Return the actions among which the best is chosen.

    An agent that acts does take an untried action whose initial value is the highest. With given
    steps it takes none, and that value is no evidence for the action.
    """
    return restrict_to_tried(offered, untried) if task.given else offered


def excludes_untried_values(task: Task) -> bool:
    """Whether a state's value is the maximum over its tried actions only.

    A `--trace` file, which holds JSON lines, reproduces the values of the run that wrote it.
    """
    return task.given is not None and not task.given.text.startswith("{")


def compute_state_values(task: Task, table: Floats, offered: Flags, untried: Flags) -> Floats:
    is_restricted = excludes_untried_values(task)
    return highest(table, restrict_to_tried(offered, untried) if is_restricted else offered)


def compute_table(run: Run) -> Floats:
    """Return `run.table()`, except that a model of given steps is solved on its tried actions."""
    task, agent_state = run.task, run.learner()
    if not (task.agent.conclude and excludes_untried_values(task)):
        return run.table()
    mdp = estimated_mdp(task.agent.model(agent_state), agent_state)
    untried = find_untried(agent_state.values, agent_state.counters, task.options.initial)
    offered = mdp.offered()
    candidates = restrict_to_tried(offered, untried)
    # An excluded action becomes a copy of a candidate, and so cannot change the maximum.
    states, actions = np.nonzero(offered)
    copied_actions = np.where(candidates[offered], actions, candidates.argmax(axis=1)[states])
    copied_pairs = states * mdp.actions + copied_actions
    outcomes, _ = mdp.written_out(copied_pairs)
    outcome_counts = np.diff(mdp.outcomes.first)[copied_pairs]
    outcomes = outcomes._replace(pair=np.repeat(np.flatnonzero(offered), outcome_counts))
    try:
        q = solve(replace(mdp, outcomes=outcomes.packed(mdp.states, mdp.actions))).q
    except InputError:  # At γ = 1 the model may have no finite values.
        return run.table()
    return np.where(candidates & np.isfinite(q), q, agent_state.values)
