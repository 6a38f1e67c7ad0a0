"""After a sweep, the policy is greedy for the values that are shown."""

import numpy as np
import pytest

import rltui

# Sutton & Barto, Figure 4.1, right column.
FIGURE_4_1 = {
    1: ["- W NESW NESW", "N NESW NESW NESW", "NESW NESW NESW S", "NESW NESW E -"],
    2: ["- W W NESW", "N NW NESW S", "N NESW ES S", "NESW E E -"],
    3: ["- W W SW", "N NW SW S", "N NE ES S", "NE E E -"],
    10: ["- W W SW", "N NW SW S", "N NE ES S", "NE E E -"],
}


@pytest.mark.parametrize("sweep_count", FIGURE_4_1)
def test_policy_matches_textbook(cli, sweep_count):
    command = "solve", "corners", "--policy", "random", "--sweeps", sweep_count, "--format", "json"
    policy = cli(*command).json["policy"]
    assert [" ".join("".join(cell) or "-" for cell in row) for row in policy] == FIGURE_4_1[
        sweep_count
    ]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("policy", ["optimal", "random"])
def test_every_round_is_greedy_for_its_values(policy, in_place):
    rng = np.random.default_rng(0)
    probabilities, rewards = rng.dirichlet(np.full(12, 0.1), (12, 3)), rng.normal(size=(12, 3))
    mdp, initial = rltui.from_arrays(probabilities, rewards, 0.9), rng.normal(size=12) * 5
    result = rltui.solve(mdp, policy, 4, in_place=in_place, initial=initial, rounds=True)
    for tables in result.rounds:
        q = rewards + 0.9 * probabilities @ tables.values
        np.testing.assert_array_equal(tables.best, q == q.max(axis=1, keepdims=True))
    reduce = np.max if policy == "optimal" else np.mean
    np.testing.assert_allclose(reduce(result.q, axis=1), result.values)


def test_plan_page_shows_greedy_arrows(cli):
    screen = cli("snapshot", "corners", "--keys", "3,t,t,s,s,s", "--size", "120x36").out
    assert "[Policy evaluation]" in screen
    assert screen.count("↓←") == 2


def test_policy_iteration_labels_its_arrows_as_the_policy(cli):
    assert "and policy" in cli("snapshot", "corners", "--keys", "3,t").out
