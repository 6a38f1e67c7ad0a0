"""Value iteration, policy evaluation and policy iteration as textbooks give them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.exact import Solution, evaluate
from rltui.mdp.model import MDP, any_action, uniform
from rltui.mdp.solver.backup import back_up
from rltui.mdp.solver.graph import lead_to_end
from rltui.mdp.solver.problem import Problem

Method = Literal["value-iteration", "policy-iteration", "policy-evaluation"]


class Sweeping(NamedTuple):
    in_place: bool = False  # Each state, in turn, sees the new values of those before it.
    tolerance: float = 0.0  # Stop after a sweep in which every value changes by less.
    initial: Floats | None = None  # By default, zeros.
    action_mask: Flags | None = None  # The actions to plan with. By default, all that are offered.


@dataclass(frozen=True, eq=False)
class Round(Solution):
    """The values after a round. Its `q` and `best` are backed up from `source`."""

    source: Floats
    problem: Problem
    action_mask: Flags
    in_place: bool = False
    evaluated_policy: Flags | None = None  # In policy iteration.

    @cached_property
    def policy(self) -> Flags:
        """The actions to show beside `values`: those of the evaluated policy, or else the greedy
        ones. After a sweep `best` is greedy for `source`, which is one sweep behind."""
        if self.evaluated_policy is not None:
            return self.evaluated_policy
        _, greedy_mask, _ = back_up(self.problem, self.values, self.action_mask)
        return greedy_mask

    @property
    def change(self) -> float:
        """The most that a sweep changed a value by."""
        return 0.0 if self.values is self.source else float(np.abs(self.values - self.source).max())

    def value_used(self, state: int, after: int) -> float:
        """The value of a next state that went into a state's backup."""
        return float((self.values if self.in_place and after < state else self.source)[after])


def rounds_of(mdp: MDP, method: Method, policy: Floats | None, how: Sweeping) -> Iterator[Round]:
    """Round 0 comes first. `policy` is the one to evaluate, or to begin with: by default random."""
    action_mask = mdp.offered() if how.action_mask is None else how.action_mask
    if method == "value-iteration":
        return _sweeps(mdp, None, action_mask, how)
    if policy is None:
        policy = uniform(action_mask)
    elif how.action_mask is not None:
        policy = restrict_policy(policy, action_mask)
    if method == "policy-evaluation":
        return _sweeps(mdp, policy, action_mask, how)
    return _policy_iteration(mdp, policy, action_mask)


def restrict_policy(policy: Floats, action_mask: Flags) -> Floats:
    """Return `policy` conditioned on `action_mask`, and uniform where it takes no such action."""
    weights = policy * action_mask
    weights = np.where(any_action(weights > 0)[:, None], weights, uniform(action_mask))
    totals = weights.sum(axis=1, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)


def _sweeps(mdp: MDP, policy: Floats | None, action_mask: Flags, how: Sweeping) -> Iterator[Round]:
    """V ← max_a Q or, given a policy, V ← Σ π Q."""
    problem = Problem.of(mdp)
    values = np.zeros(mdp.states) if how.initial is None else how.initial * (mdp.choices > 0)
    q = np.where(action_mask, values[:, None], np.nan)
    yield Round(values, q, action_mask, values, problem, action_mask)
    while True:
        source = values
        q, best, values = back_up(
            problem, source, action_mask, policy=policy, in_place=how.in_place
        )
        swept = Round(values, q, best, source, problem, action_mask, how.in_place)
        yield swept
        if not swept.change >= how.tolerance or not swept.change:
            return


def _policy_iteration(mdp: MDP, policy: Floats, action_mask: Flags) -> Iterator[Round]:
    """Evaluate the policy exactly, turn greedy, and repeat until no state improves."""
    problem = Problem.of(mdp)
    is_restricted = not np.array_equal(action_mask, problem.offered)
    while True:
        current = evaluate(mdp, policy)
        values = current.values
        if is_restricted:
            q, best, _ = back_up(problem, values, action_mask)
            current = Solution(values, q, best)
        yield Round(
            values,
            current.q,
            current.best,
            values,
            problem,
            action_mask,
            evaluated_policy=policy > 0,
        )
        # Changing only where it strictly helps keeps ties from cycling.
        improvable = any_action((policy > 0) & ~current.best)
        is_lost = current.values == -np.inf  # At γ = 1, every action may be as bad as another.
        improved = current.best.argmax(axis=1)
        lead_to_end(problem, current.best, improved)  # At γ = 1, a tie may be a loop with no end.
        greedy = np.eye(mdp.actions)[improved]
        improvable |= is_lost & any_action(greedy != policy)
        if not improvable.any():
            return
        policy = np.where(improvable[:, None], greedy, policy)
