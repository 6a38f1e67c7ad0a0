"""Check that given steps are consistent with the policy whose values an agent would report.

An on-policy agent learns the values of the behavior policy, which took the steps. Those are the
values of the `policy` option only if the two policies agree.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import MDP
from rltui.mdp.user_tables import FixedPolicy
from rltui.world.experience import Experience
from rltui.world.world import World

# An upper bound on the probability that steps which the policy did take are rejected.
FALSE_REJECTION_PROBABILITY = 1e-6


def find_policy_mismatch(world: World, given: Experience, policy: str | FixedPolicy) -> str | None:
    """Return why `policy` cannot have taken the steps of `given`, or None if it can have."""
    if world.is_estimate and policy == "optimal":
        return "the optimal policy is unknown, because the steps were given without a world"
    label = f"the {policy} policy" if isinstance(policy, str) else f"the policy {policy.short_name}"
    map_indices = np.searchsorted(world.settings.change_at, np.arange(given.rows), side="right")
    for map_index in range(map_indices[-1] + 1):
        model, rows = world.model(map_index), np.flatnonzero(map_indices == map_index)
        # Every choice among tied optimal actions has the values V*.
        probabilities = model.optimum.best * 1.0 if policy == "optimal" else model.policy(policy)
        states, actions = given.steps.state[rows], given.steps.action[rows]
        if given.has_actions:
            is_impossible = probabilities[states, actions] == 0
        else:
            is_impossible = _find_off_policy_outcomes(model.mdp, probabilities > 0, given, rows)
        if is_impossible.any():
            row = int(rows[is_impossible.argmax()])
            return f"{_describe_step(world, map_index, given, row)}, which {label} never does"
        if not given.has_actions or policy == "optimal":
            continue
        counts = np.zeros(probabilities.shape, int)
        np.add.at(counts, (states, actions), 1)
        if (pair := _find_overrepresented_action(counts, probabilities)) is not None:
            state, action = pair
            return (
                f"{given.short_name} takes {world.action_name(state, action, map_index)} in "
                f"{counts[pair]:,} of its {counts[state].sum():,} steps from "
                f"{world.describe_state(state)}, but {label} takes it with probability "
                f"{probabilities[pair]:.3g}"
            )
    return None


def _describe_step(world: World, map_index: int, given: Experience, row: int) -> str:
    steps, state = given.steps, int(given.steps.state[row])
    subject = f"step {row + 1:,} of {given.short_name}"
    if given.has_actions:
        action = world.action_name(state, int(steps.action[row]), map_index)
        return f"{subject} takes {action} in {world.describe_state(state)}"
    next_state = "an end" if steps.ended[row] else world.describe_state(int(steps.next[row]))
    return (
        f"{subject} goes from {world.describe_state(state)} to {next_state} "
        f"with reward {steps.reward[row]:g}"
    )


def _find_off_policy_outcomes(mdp: MDP, support: Flags, given: Experience, rows: Ints) -> Flags:
    """For `rows` without actions, return which only an action outside `support` can produce."""

    def encode_transitions(states: Ints, next_states: Ints, terminated: Flags) -> NDArray[Any]:
        next_keys = np.where(terminated, mdp.states, next_states)
        return states.astype(np.int64) * (mdp.states + 1) + next_keys

    steps = given.steps
    is_visited = np.bincount(steps.state[rows], minlength=mdp.states) > 0
    outcomes, _ = mdp.written_out(np.flatnonzero(mdp.offered() & is_visited[:, None]))
    is_on_policy = support.ravel()[outcomes.pair]
    possible = encode_transitions(outcomes.pair // mdp.actions, outcomes.next, outcomes.ended)
    observed = encode_transitions(steps.state[rows], steps.next[rows], steps.ended[rows])
    # Actions may differ only in their rewards. A complex key holds the transition and its reward.
    with_rewards = observed + 1j * steps.reward[rows], possible + 1j * outcomes.reward
    is_off_policy = np.zeros(len(rows), bool)
    for keys, possible_keys in [(observed, possible), with_rewards]:
        is_off_policy |= np.isin(keys, possible_keys) & ~np.isin(keys, possible_keys[is_on_policy])
    return is_off_policy


def _find_overrepresented_action(counts: Ints, probabilities: Floats) -> tuple[int, int] | None:
    """Return the (state, action) that most contradicts `probabilities`, if `counts` reject them.

    The statistic is the likelihood ratio of a Dirichlet(½) mixture of policies to the given policy.
    Under that policy it is a martingale with mean 1, so by Ville's inequality it exceeds 1/p with
    probability at most p, for any sample size and stopping rule.
    """
    states = np.flatnonzero(counts.any(axis=1))
    counts, probabilities = counts[states], probabilities[states]
    totals, prior_totals = counts.sum(axis=1), (probabilities > 0).sum(axis=1) / 2
    log_gamma = np.vectorize(math.lgamma, otypes=[float])
    log_mixture = (log_gamma(counts + 0.5) - math.lgamma(0.5)).sum(axis=1)
    log_mixture -= log_gamma(totals + prior_totals) - log_gamma(prior_totals)
    log_ratios = log_mixture - (counts * np.log(np.where(counts > 0, probabilities, 1))).sum(axis=1)
    if log_ratios.sum() < -math.log(FALSE_REJECTION_PROBABILITY):
        return None
    index = log_ratios.argmax()
    return int(states[index]), int((counts[index] - totals[index] * probabilities[index]).argmax())
