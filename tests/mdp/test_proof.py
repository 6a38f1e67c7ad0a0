"""Answers are right, or refused, however long episodes last."""

import numpy as np
import pytest

import rltui
from rltui.mdp import exact
from rltui.mdp.model import uniform
from rltui.mdp.refusals import NoTotalError, TooLongError
from tests.mdp import lakes, reference


def mdp_of(text, **settings):
    return rltui.parse(text, **settings).build_mdp()


def table_of(rows, gamma=1, states=0):
    """From each state's one or two actions, padded with states that just end."""
    table = {state: {0: row[0], 1: row[-1]} for state, row in enumerate(rows)}
    ending = dict.fromkeys((0, 1), ((1, 0, 0, True),))
    return rltui.from_table(table | dict.fromkeys(range(len(rows), states), ending), gamma)


def assert_policy_earns(mdp, solution):
    earned = exact.evaluate(mdp, exact.optimal_policy(mdp, solution)).values
    np.testing.assert_allclose(earned, solution.values, atol=5e-7, rtol=0)


@pytest.mark.parametrize(("name", "value"), lakes.HARD.items())
def test_lakes_whose_gains_are_too_fine_for_doubles(name, value):
    mdp = mdp_of(lakes.hard(name))
    solution = exact.solve(mdp)
    assert solution.values[0] == pytest.approx(value, abs=1e-9)
    assert_policy_earns(mdp, solution)


@pytest.mark.parametrize("seed", range(24))
def test_gusty_lakes_agree_with_policy_iteration_in_300_digits(seed):
    slip = ["side = 0.2", "side = 0.02", "back = 0.1", "side = '2/3'"][seed % 4]
    text = lakes.seeded(
        12, seed, 0.06, slip, "HHX"[seed % 3], ["on-entry", "in-state"][seed % 5 == 0], gusty=True
    )
    mdp = mdp_of(text, gamma={20: 0.999999, 21: 1 - 1e-12, 22: 1 - 1e-15}.get(seed, 1))
    solution, best, random = exact.solve(mdp), reference.best_values(mdp), uniform(mdp.offered())
    np.testing.assert_allclose(solution.values, best, atol=1e-10, rtol=0)
    earned = reference.policy_values(mdp, exact.optimal_policy(mdp, solution))
    np.testing.assert_allclose(earned, best, atol=1e-6, rtol=0)
    wandering = reference.policy_values(mdp, random)
    np.testing.assert_allclose(exact.evaluate(mdp, random).values, wandering, atol=1e-10, rtol=0)


def test_the_best_epsilon_greedy_policy_on_a_hard_lake():
    """With so small an ε, it is worth what the best policy is."""
    mdp = mdp_of(lakes.hard("gusty-lake-15"))
    values = exact.solve_epsilon_greedy(mdp, 1e-40).values
    assert values[0] == pytest.approx(lakes.HARD["gusty-lake-15"], abs=1e-9)


@pytest.mark.parametrize(
    ("holes", "slip", "hole", "paid"),
    [
        (0.1, "side = 0.2", "H", "on-entry"),
        (0.05, "side = '2/3'", "X", "in-state"),
        (0.2, "back = 0.1", "X", "on-entry"),
    ],
)
def test_large_windless_lakes_are_answered(holes, slip, hole, paid):
    mdp = mdp_of(lakes.seeded(100, 1, holes, slip, hole, paid))
    assert_policy_earns(mdp, exact.solve(mdp))


def test_a_lake_that_is_one_great_plateau():
    """From most of this lake, an agent can all but surely reach one gamble beside the goal."""
    rows = lakes.seeded(100, 1137, 0.1, "back = 0.1").splitlines()
    for row, ending in zip(range(-4, 0), ["H", "FF", "FHF", "HG"], strict=True):
        rows[row] = rows[row][: -len(ending)] + ending
    mdp = mdp_of("\n".join(rows))
    solution = exact.solve(mdp)
    assert solution.values[0] == pytest.approx(0.9 * 81 / 91, abs=1e-9)
    assert_policy_earns(mdp, solution)


def test_no_one_need_try_the_longest_way_to_a_sure_gamble():
    """Of 40 states in a row, the last gambles. Always turning back would take 10⁴⁰⁰ steps."""
    rows = [
        [
            [(1, max(state - 1, 0), 0, False), (1e-10, state + 1, 0, False)],
            [(1, state + 1, 0, False)],
        ]
        for state in range(40)
    ]
    mdp = table_of([*rows, [[(0.5, 0, 1, True), (0.5, 0, 0, True)]]])
    assert exact.solve(mdp).values.tolist() == [0.5] * 41


@pytest.mark.parametrize("prize", [0, 1])
def test_a_plateau_that_only_seems_flat(prize):
    """Each of 40 states can gamble, or wait in a ring that ends once in 10⁶⁰ times round."""
    gamble = [(0.5, 0, 1, True), (0.5, 0, 0, True)]
    rows = [[gamble, [(1, (state + 1) % 40, 0, False)]] for state in range(40)]
    rows[0][1] = [(1, 1, 0, False), (1e-60, 40, 0, False)]
    values = exact.solve(table_of([*rows, [[(1, 0, prize, True)]]])).values
    np.testing.assert_allclose(values[:40], max(prize, 0.5))


@pytest.mark.parametrize(
    ("states", "chance"), [(3, 1e-20), (3, 1e-200), (4097, 1e-20), (100_000, 1e-20)]
)
def test_waiting_for_a_remote_chance_beats_a_gamble(states, chance):
    gamble, wait = [(0.99, 2, 0, False), (0.01, 0, 0, True)], [(1, 1, 0, False)]
    rows = [[gamble, wait], [[(1, 0, 0, False), (chance, 2, 0, False)]], [[(1, 2, 1, True)]]]
    mdp = table_of(rows, states=states)
    solution = exact.solve(mdp)
    assert solution.values[:3].tolist() == [1, 1, 1]
    assert exact.optimal_policy(mdp, solution)[0].tolist() == [0, 1]


def test_a_gain_beyond_the_range_of_doubles_is_refused_with_the_cure():
    """Waiting wins, but only after 10⁴⁰⁰ steps."""
    gamble, wait = [(0.99, 0, 1, True), (0.01, 0, 0, True)], [(1, 1, 0, False)]
    rows = [
        [gamble, wait],
        [[(1, 0, 0, False), (1e-200, 2, 0, False)]],
        [[(1, 0, 0, False), (1e-200, 0, 1, True)]],
    ]
    with pytest.raises(TooLongError, match="lower gamma"):
        exact.solve(table_of(rows))
    assert exact.solve(table_of(rows, 0.999999)).values[0] == pytest.approx(0.99)


@pytest.mark.parametrize("gamma", [1 - 1e-12, 1 - 1e-15])
@pytest.mark.parametrize("states", [2, 4097])
def test_a_trickle_of_reward_adds_up_under_a_slight_discount(gamma, states):
    """Each trip round the loop gains a few parts in 10¹⁵ over stopping."""
    trickle = (1 - gamma) * 2.002
    rows = [[[(1, 0, 1, True)], [(1, 1, 0, False)]], [[(1, 0, trickle, False)]]]
    mdp = table_of(rows, gamma, states)
    solution = exact.solve(mdp)
    assert solution.values[0] == pytest.approx(1.001, abs=1e-9)
    assert_policy_earns(mdp, solution)


def test_a_loop_that_seldom_gains_still_gains_for_ever():
    rows = [
        [[(1, 0, 1, True)], [(1, 1, 0, False)]],
        [[(1, 0, 0, False), (1e-60, 2, 0, False)]],
        [[(1, 0, 1, False)]],
    ]
    with pytest.raises(NoTotalError, match="gained for ever at state 2"):
        exact.check_bounded(table_of(rows))


def test_a_loop_that_seldom_loses_does_not_hide_a_gain():
    """Of two ways round from state 1, the longer very seldom loses and the shorter wins."""
    back, loss, win = (1, 0, 0, False), (1e-70, 0, -1, False), (1e-68, 0, 2, True)
    leave, on = [(1, 0, 1, True)], [(1, 1, 0, False)]
    rows = [[leave, on], [[(1, 2, 0, False)], [back, win]], [[back, loss]]]
    assert exact.solve(table_of(rows)).values[0] == 2


@pytest.mark.parametrize("scale", [1, 0.1, 1e9])
def test_a_fair_bet_for_ever_is_no_better_than_leaving(scale):
    bet = [(0.3, 1, 7 * scale, False), (0.7, 2, 0, False)]
    rows = [[bet, [(1, 0, scale, True)]], [[(1, 0, 0, False)]], [[(1, 0, -3 * scale, False)]]]
    mdp = table_of(rows)
    solution = exact.solve(mdp)
    np.testing.assert_allclose(solution.values / scale, [1, 1, -2])
    assert exact.optimal_policy(mdp, solution)[0].tolist() == [0, 1]


def test_values_that_rounding_could_swamp_are_refused():
    """Over 10¹⁵ steps, rewards of ±1 sum to about ½."""
    with pytest.raises(TooLongError):
        exact.solve(table_of([[[(1, 1, 1, False)]], [[(1, 0, -1, False)]]], 1 - 1e-15))


def test_a_huge_reward_leaves_small_values_their_precision():
    text = "[tiles]\nG = { reward = 1e12 }\n---\n" + "." * 5000 + "G"
    values = rltui.solve(rltui.parse(text, gamma=0.99, step_reward=-1)).values[0]
    fading = 0.99 ** np.arange(5000, -1, -1)
    np.testing.assert_allclose(values, 1e12 * fading - 100 * (1 - fading), atol=1e-6, rtol=1e-10)
