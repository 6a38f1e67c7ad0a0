"""Values from textbooks, and from Gymnasium's own tables."""

import gymnasium
import numpy as np
import pytest

import rltui
from tests.support.worlds import outcomes_of

_ = np.nan
ABSORBING = '[tiles]\nG = { kind = "absorbing", reward = 1 }\n---\nS.G'

# World, settings, policy, tolerance, values.
PUBLISHED = {
    "Russell & Norvig, 3rd ed., Fig. 17.3": ("four-by-three", {}, "optimal", 6e-4, [
        [0.812, 0.868, 0.918, 1], [0.762, _, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]),
    "Sutton & Barto, 2nd ed., Fig. 3.2": ("teleports", {}, "random", 0.051, [
        [3.3, 8.8, 4.4, 5.3, 1.5], [1.5, 3.0, 2.3, 1.9, 0.5], [0.1, 0.7, 0.7, 0.4, -0.4],
        [-1.0, -0.4, -0.4, -0.6, -1.2], [-1.9, -1.3, -1.2, -1.4, -2.0]]),
    "Sutton & Barto, 2nd ed., Fig. 4.1": ("corners", {}, "random", 1e-6, [
        [0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]),
    "Sutton & Barto, 2nd ed., Example 6.2": ("random-walk", {}, "random", 1e-6, [
        [0, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 0]]),
    "Sutton & Barto, 2nd ed., Example 6.5": ("windy", {}, "optimal", 1e-6, {(3, 0): -15}),
    "Sutton & Barto, 2nd ed., Example 6.6": ("cliff", {}, "optimal", 1e-6, {(3, 0): -13}),
    "Sutton & Barto, 2nd ed., Example 8.1": ("dyna-maze", {}, "optimal", 1e-6, {(2, 0): 0.95**13}),
    "Gymnasium's FrozenLake-v1 table": ("frozen-lake", {"gamma": 1}, "optimal", 1e-6, {
        (0, 0): 14 / 17, (1, 2): 9 / 17, (2, 2): 13 / 17, (3, 1): 15 / 17, (3, 2): 16 / 17}),
}  # fmt: skip


@pytest.mark.parametrize("source", PUBLISHED)
def test_published_values(source):
    name, settings, policy, tolerance, expected = PUBLISHED[source]
    values = rltui.solve(rltui.load(name, **settings), policy).values
    if isinstance(expected, dict):
        values, expected = [values[cell] for cell in expected], list(expected.values())
    np.testing.assert_allclose(values, expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (ABSORBING, {}, [8.1, 9, 10]),
        (ABSORBING, {"gamma": 0.99}, [98.01, 99, 100]),
        ("#####\n#S G#\n#####", {}, [0.81, 0.9, 1]),
        ("S.G", {}, [0.81, 0.9, 1]),
        ("S.G", {"paid": "on-entry"}, [0.9, 1, 0]),
        ("S.G", {"gamma": 0}, [0, 0, 1]),
    ],
)
def test_closed_forms(text, settings, expected):
    values = rltui.solve(rltui.parse(text, **settings)).values
    np.testing.assert_allclose(values[~np.isnan(values)], expected, atol=1e-9)


def test_sweeps_match_sutton_and_barto_figure_4_1():
    rows = {k: rltui.solve("corners", "random", sweeps=k).values[0] for k in (0, 1, 2, 3, 10)}
    np.testing.assert_array_equal(rows[0], 0)
    np.testing.assert_allclose(rows[1], [0, -1, -1, -1])
    np.testing.assert_allclose(rows[2], [0, -1.75, -2, -2])
    np.testing.assert_allclose(rows[3], [0, -2.4, -2.9, -3.0], atol=0.05)
    np.testing.assert_allclose(rows[10], [0, -6.1, -8.4, -9.0], atol=0.05)


@pytest.mark.parametrize("slippery", [False, True])
@pytest.mark.parametrize(
    ("name", "env_id", "actions"),
    [
        ("frozen-lake", "FrozenLake-v1", "WSEN"),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", "WSEN"),
        ("cliff", "CliffWalking-v1", "NESW"),
    ],
)
def test_dynamics_equal_gymnasiums(name, env_id, actions, slippery):
    table = gymnasium.make(env_id, is_slippery=slippery).unwrapped.P
    mdp = rltui.load(
        name, actions=list(actions), slip={"side": "2/3" if slippery else 0}
    ).build_mdp()
    assert mdp.states == len(table)
    for state in np.flatnonzero(mdp.choices):
        for action in range(4):
            theirs = {}
            for chance, *what in table[state][action]:
                theirs[tuple(what)] = theirs.get(tuple(what), 0) + chance
            assert outcomes_of(mdp, state, action) == pytest.approx(theirs)
