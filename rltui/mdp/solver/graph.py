"""What can lead where, whatever the rewards. `allowed` is always [state, action]."""

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import MDP, Outcomes, any_action
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.problem import Problem
from rltui.primitives import unsigned

NEVER = np.iinfo(np.int32).max


def has_choices(allowed: Flags) -> bool:
    """Whether any state allows more than one action."""
    return bool(np.count_nonzero(allowed) > np.count_nonzero(any_action(allowed)))


def reachable(mdp: MDP, starts: Ints, allowed: Flags, within: int = NEVER) -> Flags:
    """The states in which an episode of at most `within` steps can take a step."""
    distance = np.full(mdp.states, NEVER, np.int32)
    distance[starts] = 0
    _search_forwards(mdp.outcomes, allowed, distance, *_queue(distance))
    return distance < min(within, NEVER)


def steps_to_end(problem: Problem, allowed: Flags, goals: Flags | None = None) -> Ints:
    """The fewest steps, with the best of luck, to an end or a goal. Includes the sink."""
    distance = np.full(problem.states + 1, NEVER, np.int32)
    distance[-1] = 0
    if goals is not None:
        distance[:-1][goals] = 0
    _search_backwards(problem.arrivals, allowed, distance, *_queue(distance))
    return distance


def never_ending(problem: Problem, allowed: Flags) -> Flags:
    """The allowed pairs that have no chance of ending the episode at once."""
    going_on = allowed.copy()
    going_on.ravel()[problem.endings[0]] = False
    return going_on


def sustainable(problem: Problem, allowed: Flags) -> Flags:
    """The allowed pairs after which an allowed action is always on offer, until an end."""
    kept = allowed.copy()
    if kept.any():
        left: Ints = np.dot(kept, np.ones(kept.shape[1], np.int32))
        _drop_dead_ends(problem.arrivals, kept, left, *_queue(left))
    return kept


def endless(problem: Problem, allowed: Flags) -> Flags:
    """The allowed pairs with which one can go on for ever."""
    return sustainable(problem, never_ending(problem, allowed)) if allowed.any() else allowed


def lead_to_end(problem: Problem, allowed: Flags, policy: Ints, goals: Flags | None = None) -> None:
    """Give each state that can reach an end or a goal the action likeliest to bring it nearer."""
    _pick_nearer(problem.moves, allowed, steps_to_end(problem, allowed, goals), policy)


def _queue(marks: Ints) -> tuple[Ints, int]:
    """Room for every state, beginning with those marked 0, and how many those are."""
    queue, found = np.empty(len(marks), np.uint32), np.flatnonzero(marks == 0)
    queue[: len(found)] = found
    return queue, len(found)


@kernel
def _search_forwards(
    outcomes: Outcomes, allowed: Flags, distance: Ints, queue: Ints, length: int
) -> None:
    actions, done = allowed.shape[1], 0
    while done < length:
        state = queue[done]
        done += 1
        for action in range(actions):
            if allowed[state, action]:
                listed = outcomes.row[state] + action
                for k in range(outcomes.first[listed], outcomes.first[listed + 1]):
                    after = state + outcomes.shift[k]
                    if not outcomes.ended[k] and distance[after] == NEVER:
                        distance[after] = distance[state] + 1
                        queue[length] = after
                        length += 1


@kernel
def _search_backwards(
    arrivals: Links, allowed: Flags, distance: Ints, queue: Ints, length: int
) -> None:
    actions, done = unsigned(allowed.shape[1]), 0
    while done < length:
        state = queue[done]
        done += 1
        for k in range(arrivals.first[state], arrivals.first[state + 1]):
            before, action = divmod(arrivals.to[k], actions)
            if distance[before] == NEVER and allowed[before, action]:
                distance[before] = distance[state] + 1
                queue[length] = before
                length += 1


@kernel
def _drop_dead_ends(arrivals: Links, kept: Flags, left: Ints, queue: Ints, length: int) -> None:
    actions, done = unsigned(kept.shape[1]), 0
    while done < length:
        state = queue[done]
        done += 1
        for k in range(arrivals.first[state], arrivals.first[state + 1]):
            before, action = divmod(arrivals.to[k], actions)
            if kept[before, action]:
                kept[before, action] = False
                left[before] -= 1
                if left[before] == 0:
                    queue[length] = before
                    length += 1


@kernel
def _pick_nearer(moves: Links, allowed: Flags, distance: Ints, policy: Ints) -> None:
    states, actions = allowed.shape
    for state in range(states):
        likeliest = 0.0
        for action in range(actions):
            pair, nearer = state * actions + action, 0.0
            for k in range(moves.first[pair], moves.first[pair + 1]):
                if distance[moves.to[k]] < distance[state]:
                    nearer += moves.chance[k]
            if allowed[state, action] and nearer > likeliest:
                likeliest, policy[state] = nearer, action
