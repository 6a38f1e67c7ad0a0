"""Planning as exercises set it."""

from pathlib import Path

import numpy as np
import pytest

import rltui


def test_the_racing_car_by_value_iteration():
    """The figures are those of Berkeley's CS188."""
    rounds = rltui.solve("racing-car", sweeps=2, rounds=True).rounds
    assert [each.values.tolist() for each in rounds] == [[0, 0, 0], [2, 1, 0], [2.75, 1.75, 0]]
    assert rltui.solve(rltui.load("racing-car", gamma=1), sweeps=2).values.tolist() == [3.5, 2.5, 0]
    again = rltui.solve("racing-car", sweeps=1, initial={"cool": 2, "warm": 1})
    assert again.values.tolist() == [2.75, 1.75, 0]


def test_the_racing_car_by_policy_iteration(cli):
    Path("slow.txt").write_text("state action\ncool slow\nwarm slow")
    how = "solve", "racing-car", "--method", "policy-iteration", "--policy", "slow.txt"
    first, second = cli(*how, "--format", "json").json["rounds"]
    assert first["values"] == pytest.approx({"cool": 2, "warm": 2, "overheated": 0})
    assert [each["policy"]["cool"] + each["policy"]["warm"] for each in (first, second)] == [
        ["slow", "slow"],
        ["fast", "slow"],
    ]
    rows = cli(*how, "--format", "csv").out.splitlines()
    assert [row.partition(",")[0] for row in rows] == ["round", *"000111"]


def test_policy_iteration_gets_out_of_a_policy_that_never_ends():
    found = rltui.solve("corners", np.zeros((4, 4), int), method="policy-iteration")
    assert np.isinf(found.rounds[0].values).any()
    np.testing.assert_allclose(found.values, rltui.solve("corners").values)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("policy", ["optimal", "random"])
def test_sweeps_agree_with_a_plain_loop(policy, in_place):
    rng = np.random.default_rng(1)
    chances, rewards = rng.dirichlet(np.ones(6), (6, 3)), rng.normal(size=(6, 3))
    values, sweeps, change = np.zeros(6), 0, np.inf
    while change >= 0.01:
        before = values.copy()
        for state in range(6):
            q = rewards[state] + 0.8 * chances[state] @ (values if in_place else before)
            values[state] = q.max() if policy == "optimal" else q.mean()
        sweeps, change = sweeps + 1, np.abs(values - before).max()
    found = rltui.solve(
        rltui.from_arrays(chances, rewards, 0.8), policy, tolerance=0.01, in_place=in_place
    )
    np.testing.assert_allclose(found.values, values)
    assert found.sweeps == sweeps


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--method policy-iteration --in-place", "do not apply"),
        ("--method value-iteration --policy random", "follows no policy"),
        ("--explain", "no sweeps to show"),
        ("--tolerance -1", "--tolerance: "),
        ("--tolerance 0.1 --gamma 1", "gamma = 1"),
    ],
)
def test_plans_that_make_no_sense(cli, args, message):
    done = cli("solve", "racing-car", *args.split())
    assert done.status == 2
    assert message in done.err
