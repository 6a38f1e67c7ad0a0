"""The route that a policy's arrows give from the start: to a goal, or into a loop."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags
from rltui.mdp.model import MDP
from rltui.session.board import Board
from rltui.ui.grid.landmarks import goals

_MAX_STATES = 10_000

# For each state, in breadth-first order from the start: its next states, each with an action.
_Graph = dict[int, dict[int, int]]


class Route(NamedTuple):
    actions: Mapping[int, int]  # The action taken in each state of the route.
    loop: frozenset[int] = frozenset()  # The states that repeat. Empty if it reaches a goal.
    can_slip_out: bool = False  # Whether a less probable outcome leaves the loop.


NO_ROUTE = Route({})


def find_route(board: Board, action_mask: Flags) -> Route:
    """Follow the most probable outcomes of the actions in `action_mask`, which covers the world.

    Ties are broken at random, so a loop that has no exit is returned if any tie leads to one.
    Otherwise the result is the shortest route to a goal. No route passes a state without an arrow.
    """
    mdp = board.mdp
    if mdp.states > _MAX_STATES or not board.terrain.start.any():
        return NO_ROUTE
    action_mask = action_mask.reshape(mdp.states, -1)
    has_arrow = board.terrain.has_choice & (action_mask.sum(axis=1) < max(mdp.actions, 2))
    is_goal = np.isin(board.terrain.tile, goals(board.world, board.map_index))
    return _search_route(mdp, (action_mask & has_arrow[:, None]).tobytes(), is_goal.tobytes())


@functools.lru_cache(4)
def _search_route(mdp: MDP, action_mask: bytes, is_goal: bytes) -> Route:
    graph = _build_graph(mdp, action_mask)
    predecessors = defaultdict[int, list[int]](list)
    for state, next_states in graph.items():
        for next_state in next_states:
            predecessors[next_state].append(state)

    def trace_path(state: int) -> dict[int, int]:
        """Return the actions on a shortest path from the start to `state`."""
        actions = {}
        while state != mdp.starts[0]:
            predecessor = predecessors[state][0]
            actions[predecessor] = graph[predecessor][state]
            state = predecessor
        return actions

    if trapped := _find_trapped_states(graph, predecessors):
        state = next(state for state in graph if state in trapped)
        approach, walk = trace_path(state), dict[int, int]()
        while state not in walk:
            next_state, walk[state] = next(iter(graph[state].items()))
            state = next_state
        loop = frozenset(list(walk)[list(walk).index(state) :])
        outcomes = (mdp.outcomes_of(state, walk[state]) for state in loop)
        can_slip_out = any(not trapped.issuperset(outcome.next.tolist()) for outcome in outcomes)
        return Route(approach | walk, loop, can_slip_out)
    goal = next((state for state in graph if is_goal[state]), None)
    return NO_ROUTE if goal is None else Route(trace_path(goal))


def _build_graph(mdp: MDP, action_mask: bytes) -> _Graph:
    outcomes = mdp.outcomes

    @functools.cache
    def get_likeliest_offsets(list_index: int) -> list[int]:
        """Cells that behave alike share a list of outcomes, so few are ever computed."""
        span = slice(outcomes.first[list_index], outcomes.first[list_index + 1])
        probabilities = outcomes.chance[span]
        offsets: list[int] = outcomes.shift[span][
            probabilities >= probabilities.max() - 1e-9
        ].tolist()
        return offsets

    queue = [int(mdp.starts[0])]
    graph: _Graph = {queue[0]: {}}
    for state in queue:
        for action in range(mdp.actions):
            if not action_mask[state * mdp.actions + action]:
                continue
            for offset in get_likeliest_offsets(outcomes.row.item(state) + action):
                graph[state].setdefault(state + offset, action)
                if state + offset not in graph:
                    graph[state + offset] = {}
                    queue.append(state + offset)
    return graph


def _find_trapped_states(graph: _Graph, predecessors: Mapping[int, list[int]]) -> set[int]:
    """Return the states from which no path reaches a terminal state or a state without an arrow."""
    trapped = {state for state, next_states in graph.items() if next_states}
    queue = list(graph.keys() - trapped)
    for state in queue:
        escaping = trapped.intersection(predecessors[state])
        trapped -= escaping
        queue += escaping
    return trapped
