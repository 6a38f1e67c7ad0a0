"""Where values are far below the precision, the true best action must still be among the best."""

import numpy as np
import pytest

import rltui
from rltui.mdp import exact
from rltui.mdp.model import uniform
from rltui.mdp.solver import sweeps
from tests.benchmarks import worlds
from tests.mdp import tables
from tests.mdp.test_exact import backed_up


def goal_only(make, gamma=0.7, side=0.2, pits=0.0, size=70):
    text = worlds.world_text(make(size), gamma, side, step_reward=0)
    return rltui.parse(worlds.strewn(text, "X", pits)).build_mdp()


def true_q(mdp, combine=np.nanmax):
    """By plain value iteration, until even the tiniest value has all its figures."""
    values, live = np.zeros(mdp.states), mdp.choices > 0
    for _ in range(5000):
        q, before = backed_up(mdp, values)[live], values.copy()
        values[live] = combine(np.where(q > -np.inf, q, np.nan), axis=1)
        if np.allclose(values, before, rtol=1e-14, atol=0):
            return q
    raise AssertionError("the values did not settle")


def shortfalls(mdp, solution, combine=np.nanmax):
    """As shares of the best Q: of the actions that were named, and of those that were left out."""
    q, best = true_q(mdp, combine), solution.best[mdp.choices > 0]
    top = q.max(axis=1, keepdims=True)
    shortfall = (top - q) / np.maximum(np.abs(top), 1e-300)
    return shortfall[best], shortfall[~best]


@pytest.mark.parametrize(
    "mdp",
    [
        pytest.param(lambda: goal_only(worlds.open_field), id="open"),
        pytest.param(lambda: goal_only(worlds.cluttered, side="'2/3'"), id="lake"),
        pytest.param(lambda: goal_only(worlds.open_field, pits=0.05), id="pits"),
        pytest.param(lambda: goal_only(worlds.cluttered, gamma=0.2, size=50), id="small"),
    ],
)
def test_tiny_optimal_values_name_the_best_actions_and_no_others(mdp):
    named, left_out = shortfalls(mdp(), exact.solve(mdp()))
    assert left_out.min() > 1e-13
    assert named.max() < 1e-4


def test_actions_tie_where_sweeps_gave_up_on_the_figures(monkeypatch):
    monkeypatch.setattr(sweeps, "_FOR_FIGURES", 0)
    mdp = goal_only(worlds.cluttered)
    assert shortfalls(mdp, exact.solve(mdp))[1].min() > 1e-13


def test_actions_tie_where_a_policys_values_are_too_tiny_to_tell_them_apart():
    mdp = goal_only(worlds.cluttered)
    solution = exact.evaluate(mdp, uniform(mdp.offered()))
    assert shortfalls(mdp, solution, np.nanmean)[1].min() > 1e-13
    assert not solution.best[solution.values > 1e-3].all(axis=1).any()


@pytest.mark.parametrize(("make", "share"), [(worlds.maze, 0.8), (worlds.cluttered, 0.1)])
def test_pockets_that_are_free_of_mud_are_worth_exactly_0(make, share, monkeypatch):
    monkeypatch.setattr("rltui.mdp.solver.maximise.bracketed", None)
    text = worlds.world_text(make(70), 0.95, step_reward=0).replace("G", ".")
    mdp = rltui.parse(worlds.strewn(text, "M", share)).build_mdp()
    values, true = exact.solve(mdp).values[mdp.choices > 0], true_q(mdp).max(axis=1)
    np.testing.assert_allclose(values, true, rtol=0, atol=1e-6)
    assert (true == 0).any()
    assert not values[true == 0].any()


def test_a_table_whose_few_rewards_are_far_apart():
    arrays = tables.random_band(5000, 2, 2, 3)
    mdp = arrays._replace(rewards=arrays.rewards * (np.arange(5000) % 400 == 0)[:, None]).mdp(0.5)
    assert shortfalls(mdp, exact.solve(mdp))[1].min() > 1e-13
