"""The highlighted route is one that the arrows give."""

import numpy as np
import pytest

from rltui.playback.messages import GoTo
from rltui.ui.grid.route import NO_ROUTE, find_route
from tests.ui.test_grid import board_after, drawn, text_of

OPEN_GRID = "---\nS . .\n. . G\n"


def find_route_for(world, policy):
    """`policy` has a word for each cell, with the initial of each of its actions."""
    board = board_after(world, GoTo(0))
    mask = np.array([[action in word for action in board.world.actions] for word in policy.split()])
    return find_route(board, mask)


@pytest.mark.parametrize(
    ("policy", "states", "loop"),
    [
        ("E E S - - -", {0, 1, 2}, set()),
        ("E S S - N -", {0, 1, 4}, {1, 4}),
        ("N E S - - -", {0}, {0}),
        ("NE EW S - - -", {0, 1, 2}, set()),  # Random tie-breaking leaves these cycles.
        ("ES E S S - -", {0, 3}, {3}),  # One tie is never left.
        ("E - S - - -", set(), set()),
        ("E NESW S - - -", set(), set()),
    ],
)
def test_route_follows_arrows(policy, states, loop):
    route = find_route_for(OPEN_GRID, policy)
    assert (set(route.actions), route.loop, route.can_slip_out) == (states, loop, False)


def test_loop_in_slippery_world_can_be_left():
    route = find_route_for("slip = { side = 0.2 }\n" + OPEN_GRID, "E W S E E -")
    assert (route.loop, route.can_slip_out) == ({0, 1}, True)


@pytest.mark.parametrize("world", ["frozen-lake", "four-by-three", "windy", "cliff"])
def test_optimal_policy_reaches_goal(world):
    board = board_after(world, GoTo(0))
    route = find_route(board, board.reference.best)
    assert route.actions
    assert not route.loop


def test_route_of_deterministic_policy_equals_its_rollout():
    board, rng = board_after("---\nS . .\n. . .\n. . G\n", GoTo(0)), np.random.default_rng(0)
    reached_goal = set()
    for policy in rng.choice(4, (100, 9), p=[0.1, 0.4, 0.4, 0.1]):
        state, visited = 0, {}
        while state != 8 and state not in visited:
            visited[state] = policy[state]
            state = int(board.mdp.outcomes_of(state, policy[state]).next[0])
        route = find_route(board, np.eye(4, dtype=bool)[policy])
        assert route.actions == visited
        assert state in route.loop if state != 8 else not route.loop
        reached_goal.add(state == 8)
    assert reached_goal == {False, True}


def test_sarsa_loop_is_drawn_as_loop():
    board = board_after("cliff", GoTo(20_000), agent="sarsa", alpha=0.5, epsilon=0.1)
    assert find_route(board, board.best).loop == {4, 16}
    screen = "\n".join(text_of(drawn(board, 120, 20)[0]))
    assert "↺ loop" in screen
    assert "best way" not in screen


def test_q_learning_route_runs_along_cliff():
    board = board_after("cliff", GoTo(20_000), agent="q", alpha=0.5, epsilon=0.1)
    assert set(find_route(board, board.best).actions) == {36, *range(24, 36)}


def test_no_route_before_learning():
    board = board_after("dyna-maze", GoTo(30))
    assert find_route(board, board.best & board.known[..., None]) == NO_ROUTE
