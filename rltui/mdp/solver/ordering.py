"""The order in which to sweep states: from the most valuable to the least.

Value flows outwards from rewards, so in this order each state is backed up just after the states
it heads for. Without chance this is Dijkstra's algorithm, and one sweep is exact.

Where ends or rewards are never far, value has no long way to flow, and leaping about memory to find
that order costs more than it saves. The states are then taken much as they are numbered.
"""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.problem import Problem
from rltui.primitives import prefetch, unsigned

_UNQUEUED, _DONE = 0, -1
_ABREAST = 4  # Rows.


class _Heap(NamedTuple):
    """Highest first, from place 1. Unlike `heapq`, it can raise an entry where it stands."""

    worth: Floats
    states: Ints
    places: Ints  # For each state: its place, or one of the two marks.


def as_numbered(live: Flags, width: int) -> Ints:
    """On a grid of this width, a sweep in this order gives just what one row by row would.

    That shrinks the error round any circle by γ², where a shuffle may do little better than γ.
    But a few rows go abreast, along their diagonals, so that a backup seldom waits for the one
    just before it, and a block of states is a compact patch.
    """
    row, column = np.divmod(np.arange(_ABREAST * width), width)
    strip = np.argsort(row + column, kind="stable").astype(np.uint32)
    order = (np.arange(0, len(live), len(strip), dtype=np.uint32)[:, None] + strip).ravel()
    return np.compress(np.append(live, np.zeros(len(strip), bool)).take(order), order)


def best_first(problem: Problem, allowed: Flags, live: Flags, seeds: Floats) -> Ints:
    """Order the live states. `seeds` is what each is worth if it looks no further, or -inf."""
    places = np.where(np.append(live, False), _UNQUEUED, _DONE).astype(np.int32)
    heap = _Heap(np.empty(problem.states + 2), np.empty(problem.states + 2, np.uint32), places)
    order = np.empty(problem.states, np.uint32)
    count = _spread(problem.arrivals, problem.reward, allowed, problem.gamma, seeds, heap, order)
    return np.concatenate([order[:count], np.flatnonzero(places == _UNQUEUED).astype(np.uint32)])


@kernel
def _spread(
    arrivals: Links,
    reward: Floats,
    allowed: Flags,
    gamma: float,
    seeds: Floats,
    heap: _Heap,
    order: Ints,
) -> int:
    actions, size, count = unsigned(reward.shape[1]), 0, 0
    for seeded in range(len(seeds)):
        if seeds[seeded] > -np.inf and heap.places[seeded] == _UNQUEUED:
            size += 1
            _lift(heap, size, seeded, seeds[seeded])
    state, worth = unsigned(len(seeds)), 0.0  # The sink.
    while True:
        for k in range(arrivals.first[state], arrivals.first[state + 1]):
            before, action = divmod(arrivals.to[k], actions)
            place = heap.places[before]
            if place != _DONE and allowed[before, action]:
                # What the action would be worth if it could be tried again until it led here.
                weight = gamma * arrivals.chance[k]
                guess = (reward[before, action] + weight * worth) / (1 - gamma + weight)
                guess -= 1e-12 * abs(guess)  # Among equals, nearer comes first.
                if place == _UNQUEUED:
                    size += 1
                    _lift(heap, size, before, guess)
                    prefetch(arrivals.to, arrivals.first[before])
                    prefetch(arrivals.chance, arrivals.first[before])
                    prefetch(arrivals.chance, arrivals.first[before] + 7)
                elif guess > heap.worth[place]:
                    _lift(heap, place, before, guess)
        if size == 0:
            return count
        state, worth = heap.states[1], heap.worth[1]
        size -= 1
        _fill_top(heap, size)
        if size:  # The next state's ways in leap all over the rewards.
            following = heap.states[1]
            for k in range(arrivals.first[following], arrivals.first[following + 1]):
                prefetch(reward, arrivals.to[k])
                prefetch(allowed, arrivals.to[k])
        heap.places[state], order[count] = _DONE, state
        count += 1


@inline
def _lift(heap: _Heap, place: int, state: int, worth: float) -> None:
    while place > 1 and heap.worth[place >> 1] < worth:
        _put(heap, place, heap.states[place >> 1], heap.worth[place >> 1])
        place >>= 1
    _put(heap, place, state, worth)


@inline
def _fill_top(heap: _Heap, size: int) -> None:
    """Move the gap down to a leaf, and put there the entry that has dropped off the end."""
    place = 1
    while 2 * place <= size:
        child = 2 * place + (heap.worth[2 * place + 1] > heap.worth[2 * place]) * (2 * place < size)
        _put(heap, place, heap.states[child], heap.worth[child])
        place = child
    _lift(heap, place, heap.states[size + 1], heap.worth[size + 1])


@inline
def _put(heap: _Heap, place: int, state: int, worth: float) -> None:
    heap.worth[place], heap.states[place], heap.places[state] = worth, state, place
