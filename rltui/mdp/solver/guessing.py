"""Where sweeps start from, and where the news that they spread comes from."""

import math
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.model import any_action, highest
from rltui.mdp.solver import graph
from rltui.mdp.solver.problem import Problem

NONE_SAFE = np.zeros(0, bool)
_FEW_SAFE = 0.3  # So small a share of the states lie in pockets, and join no distant places.
_STRETCH = 512  # States.
_NEAR = 50  # Steps.
SHORT_SIGHTED = 0.95  # Up to this γ, even scattered losses outweigh a distant prize.


class Guess(NamedTuple):
    values: Floats
    seeds: Floats  # For `best_first`.
    is_safe: Flags  # [state]: it need never pay, so is worth at least 0. Empty if that is no news.
    ends_are_near: bool  # From nearly everywhere.
    rewards_are_near: bool  # The same, of rewards that outweigh any distant one.


def first_guess(problem: Problem, allowed: Flags, probing: bool) -> Guess:
    """Low values. Good news crosses everything in one sweep, while bad news wears in slowly.

    Nothing counts as near where free steps lead far: tiny values must then point the way.
    """
    live = any_action(allowed)
    sample = np.flatnonzero(live)[:: np.count_nonzero(live) // 2000 | 1]
    sampled = np.sort(highest(problem.reward[sample], allowed[sample]))
    usual = min(float(sampled[len(sample) // 4]), 0.0)
    free = allowed & (problem.reward == 0)
    has_free_steps = free.any() and graph.never_ending(problem, free).any()
    if problem.gamma == 1:
        # The slope points every state at an end, should the sweeps stop before they reach it.
        # Without chance, one sweep reaches them all.
        depth = 0 if probing else min(problem.reward.min(), 0) * 1e3 * problem.states
        steps = graph.steps_to_end(problem, allowed)[:-1] if problem.has_chance else 1.0
        seeds = np.full(problem.states, -np.inf)
        steps_cost = usual < 0 and not has_free_steps
        are_near = steps_cost and problem.has_chance and bool(np.max(steps * live) <= _NEAR)
        return Guess(float(depth) * steps * live, seeds, NONE_SAFE, are_near, False)
    rewards, guess = highest(problem.reward, allowed), usual / (1 - problem.gamma)
    one_step, is_seed = rewards + problem.gamma * guess, rewards > usual
    lowest = np.where(live, np.minimum(one_step, guess), 0)  # A pit is bad news from the start.
    is_safe, count = NONE_SAFE, int(np.count_nonzero(live))
    if has_free_steps and problem.reward.min() < 0:
        is_safe = any_action(graph.sustainable(problem, free))
        lowest[is_safe] = 0
    steps_cost = usual < 0 and int(np.count_nonzero(is_safe)) < _FEW_SAFE * count
    is_news = rewards != usual if problem.gamma <= SHORT_SIGHTED else is_seed
    stretches = math.ceil(count / _STRETCH)
    ends_are_near = steps_cost and _is_throughout(problem.moves.to == problem.states, stretches)
    rewards_are_near = steps_cost and _is_throughout(is_news[live], stretches)
    seeds = np.where(is_seed, one_step, -np.inf)
    return Guess(lowest, seeds, is_safe, ends_are_near, rewards_are_near)


def _is_throughout(marked: Flags, stretches: int) -> bool:
    """Whether there are several stretches, and nearly all have something that is marked."""
    has_one = np.logical_or.reduceat(marked, np.arange(stretches) * len(marked) // stretches)
    return stretches > 4 and bool(has_one.mean() > 0.8)
