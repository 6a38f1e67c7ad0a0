import itertools

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse.csgraph import dijkstra

import rltui
from rltui.mdp import exact
from rltui.mdp.model import uniform
from rltui.mdp.planning import Sweeping, rounds_of
from rltui.mdp.refusals import NoTotalError
from rltui.mdp.solver import maximise
from rltui.mdp.solver.ordering import as_numbered
from rltui.mdp.solver.problem import Problem
from tests.benchmarks import worlds
from tests.support.worlds import outcomes_of, world_texts, written_out

EIGHT_WAYS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


def backed_up(mdp, values):
    """Q from V, with none of the solver's code."""
    pair, chance, after, reward, ended = written_out(mdp)
    worth = chance * (reward + mdp.gamma * np.where(ended, 0, values[after]))
    q = np.bincount(pair, worth, mdp.states * mdp.actions).reshape(-1, mdp.actions)
    return np.where(mdp.offered(), q, -np.inf)


@given(world_texts())
def test_the_optimum_satisfies_bellman_and_its_policy_earns_it(text):
    mdp = rltui.parse(text).build_mdp()
    solution, live = exact.solve(mdp), mdp.choices > 0
    q = backed_up(mdp, solution.values)
    np.testing.assert_allclose(q.max(axis=1)[live], solution.values[live], atol=1e-9)
    np.testing.assert_allclose(q[mdp.offered()], solution.q[mdp.offered()], atol=1e-9)
    earned = exact.evaluate(mdp, exact.optimal_policy(mdp, solution)).values
    np.testing.assert_allclose(earned, solution.values, atol=1e-7)


@given(world_texts())
def test_a_policys_values_satisfy_its_equation(text):
    mdp = rltui.parse(text).build_mdp()
    values, policy = exact.evaluate(mdp, uniform(mdp.offered())).values, uniform(mdp.offered())
    expected = (policy * np.where(mdp.offered(), backed_up(mdp, values), 0)).sum(axis=1)
    np.testing.assert_allclose(values, expected, atol=1e-8, rtol=1e-10)


@given(world_texts(gammas=(0.5, 0.9)))
def test_both_textbook_methods_stop_at_the_optimum(text):
    mdp = rltui.parse(text).build_mdp()
    *_, improved = itertools.islice(rounds_of(mdp, "policy-iteration", None, Sweeping()), 50)
    *_, swept = itertools.islice(rounds_of(mdp, "value-iteration", None, Sweeping()), 400)
    np.testing.assert_allclose(improved.values, exact.solve(mdp).values, atol=1e-9)
    np.testing.assert_allclose(swept.values, exact.solve(mdp).values, atol=1e-9)


def test_the_best_epsilon_greedy_values_satisfy_their_equation():
    mdp = rltui.load("cliff").build_mdp()
    solution, live = exact.solve_epsilon_greedy(mdp, 0.1), mdp.choices > 0
    q = backed_up(mdp, solution.values)[live]
    np.testing.assert_allclose(0.9 * q.max(axis=1) + 0.1 * q.mean(axis=1), solution.values[live])
    assert solution.best[2 * 12 + 1].tolist() == [True, False, False, False]  # Away from the edge.


@pytest.mark.parametrize("seed", range(150))
def test_undiscounted_values_equal_the_best_of_every_policy(seed):
    """Rewards of both signs, with loops that gain, lose or pay nothing."""
    rng, states = np.random.default_rng(seed), 4
    chances = np.zeros((states + 1, 2, states + 1))
    for state, action in np.ndindex(states + 1, 2):
        targets = rng.choice(states + 1, rng.integers(1, 3), replace=False)
        chances[state, action, targets] = rng.dirichlet(np.full(len(targets), 5.0))
    rewards = rng.normal(-0.7, 1, (states + 1, 2)) * (rng.random((states + 1, 2)) < 0.7)
    rewards[states] = 0

    best, gains = np.full(states, -np.inf), False
    for policy in itertools.product(range(2), repeat=states):
        moves, total = chances[range(states), policy, :states], rewards[range(states), policy]
        for _ in range(24):  # The sum over 2²⁴ steps.
            total, moves = total + moves @ total, moves @ moves
        gains |= bool((total > 1e3).any())
        best = np.maximum(best, np.where(total < -1e3, -np.inf, total))

    mdp = rltui.from_arrays(chances, rewards, 1, terminal=[states])
    if gains:
        with pytest.raises(NoTotalError):
            exact.solve(mdp)
    else:
        np.testing.assert_allclose(exact.solve(mdp).values[:states], best, atol=1e-6)


@pytest.mark.parametrize("gamma", [0.9, 0.99, 1])
@pytest.mark.parametrize("kind", [worlds.open_field, worlds.cluttered, worlds.maze])
def test_large_worlds_are_right_to_a_millionth(kind, gamma):
    mdp = rltui.parse(worlds.world_text(kind(81, seed=1), gamma)).build_mdp()
    solution, live = exact.solve(mdp), mdp.choices > 0
    values, finite = solution.values, live & np.isfinite(solution.values)
    residual = np.abs(backed_up(mdp, values).max(axis=1)[finite] - values[finite]).max()
    longest_stay = 1 / (1 - gamma) if gamma < 1 else (1 - values[finite].min()) / 0.04
    assert residual * longest_stay < 1e-6
    earned = exact.evaluate(mdp, exact.optimal_policy(mdp, solution)).values
    np.testing.assert_allclose(earned, values, atol=1e-6)


def test_shortest_paths_equal_dijkstras():
    text = worlds.world_text(worlds.cluttered(30), 1, side=0, step_reward=-1)
    world = rltui.parse(text, actions=EIGHT_WAYS, diagonal_cost=2**0.5, tiles={"G": {"reward": 0}})
    mdp, lengths = world.build_mdp(), np.zeros((900, 900))
    for state, action in np.argwhere(mdp.offered()):
        ((after, reward, _),) = outcomes_of(mdp, state, action)
        lengths[after, state] = min(lengths[after, state] or np.inf, -reward)
    expected = -dijkstra(lengths, indices=world.state((28, 28)))
    np.testing.assert_allclose(exact.solve(mdp).values[mdp.choices > 0], expected[mdp.choices > 0])


def test_ties_are_all_reported():
    assert rltui.solve(rltui.parse("S.\n.G")).best[0, 0].tolist() == [False, True, True, False]


def test_tiny_values_still_tell_the_best_action():
    far = rltui.solve(rltui.parse("S" + "." * 5000 + "G"))
    assert far.values[0, 0] == pytest.approx(0.9**5001, rel=1e-9, abs=0)
    assert far.best[0, 0].tolist() == [False, True, False, False]


def test_zero_is_exact_and_a_tiny_value_is_not_zero():
    """States 0 and 1 can pass back and forth for nothing, or take 1 and then lose 10."""
    table = {
        0: {0: [(1, 1, 0, False)], 1: [(1, 2, 1, False)]},
        1: dict.fromkeys((0, 1), ((1, 0, 0, False),)),
        **{state: dict.fromkeys((0, 1), ((1, state, -10, True),)) for state in range(2, 8)},
    }
    assert rltui.solve(rltui.from_table(table, 0.5)).values[:2].tolist() == [0, 0]
    assert rltui.solve(rltui.parse("X.S" + "." * 1000 + "G")).values[0, 2] > 0


def test_gamma_close_to_one():
    values = rltui.solve(rltui.load("teleports", gamma=0.999999)).values
    assert values[0, 1] == pytest.approx(10 / (1 - 0.999999**5), rel=1e-9)


def test_a_long_random_walk():
    world = rltui.parse("H" + "." * 999 + "H", gamma=1, step_reward=-1, actions=["E", "W"])
    distance = np.arange(1001)
    np.testing.assert_allclose(
        rltui.solve(world, "random").values[0], -distance * (1000 - distance), atol=1e-6, rtol=0
    )


def test_a_policy_that_never_ends_is_worth_minus_infinity():
    world = rltui.parse("S.G", gamma=1, step_reward=-1)
    assert rltui.solve(world, [[3, 3, 0]]).values.tolist() == [[-np.inf, -np.inf, 1]]


def test_only_the_trapped_cells_are_worth_minus_infinity():
    values = rltui.solve(rltui.parse(".#S.G", gamma=1, step_reward=-1)).values
    np.testing.assert_array_equal(values, [[-np.inf, np.nan, -1, 0, 1]])


def test_a_free_loop_beats_a_bad_end():
    assert rltui.solve(rltui.parse("S.X", gamma=1)).values.tolist() == [[0, 0, -1]]


def test_the_optimal_policy_does_not_idle_among_ties():
    result = rltui.train(rltui.parse("S..\n..G", gamma=1), agent="td", policy="optimal", steps=400)
    assert result.episodes == 100


@pytest.mark.parametrize(
    "text",
    [
        "step_reward = 0.01\n---\nS.G",
        "[tiles]\nA = { kind = 'absorbing', reward = 1 }\n---\nS.A",
        "step_reward = -1\n[tiles]\nB = { reward = 1.5, jump = 'S' }\n---\nBSG",
    ],
)
def test_endless_gain_is_refused(text):
    with pytest.raises(rltui.InputError, match=r"gamma = 1.*for ever at cell \(0, \d\)"):
        rltui.solve(rltui.parse(text, gamma=1))


def test_a_loop_that_breaks_even():
    settings = "gamma = 1\nstep_reward = -1\n[tiles]\nB = { reward = 1, jump = 'S' }\n---\n"
    assert rltui.solve(rltui.parse(settings + "BSG")).values.tolist() == [[1, 0, 1]]
    with pytest.raises(rltui.InputError, match="cancel for ever"):
        rltui.solve(rltui.parse(settings + "BS."))


def test_episodes_far_longer_than_floating_point_can_count():
    """Against a drift of 9 to 1, the last of n cells takes (9ⁿ − 1)·9/6.4 − n/0.8 steps."""
    settings = {"gamma": 1, "step_reward": -1, "actions": ["S"], "slip": {"back": 0.1}}
    values = rltui.solve(rltui.parse("H\n" + ".\n" * 60, **settings)).values
    assert values[-1, 0] == pytest.approx(-(9**60 - 1) * 9 / 6.4 + 60 / 0.8, rel=1e-12)
    with pytest.raises(rltui.InputError, match="too long"):
        rltui.solve(rltui.parse("H\n" + ".\n" * 400, **settings))


def test_a_long_corridor_with_much_slip():
    world = rltui.parse("S" + "." * 3000 + "H", gamma=1, step_reward=-1, slip={"back": 0.3})
    assert rltui.solve(world).values[0, 1000] == pytest.approx(-2001 / 0.4, abs=1e-6)


@pytest.mark.parametrize(
    ("slip", "rows", "cell", "value"),
    [
        (
            {"side": 0.1},
            ".X..X...............XX.. ....X...X.X.X........... X..........X.........XXX "
            "...XX.......X........... .X.X.....X...X.......X.G",
            (0, 0),
            0.611,
        ),
        (
            {"back": 0.1},
            "...........H. .....H....... .H...HH...H.H .....H.H.H..H ..HH....H..H. ...HH........ "
            "............. H...H....H..G",
            (0, 0),
            0.99986,
        ),
    ],
)
def test_lakes_where_the_best_policy_waits_a_very_long_time(slip, rows, cell, value):
    """The values are from policy iteration in exact fractions."""
    world = rltui.parse(rows.replace(" ", "\n"), gamma=1, slip=slip)
    mdp = world.build_mdp()
    solution = exact.solve(mdp)
    assert solution.values[world.state(cell)] == pytest.approx(value, abs=5e-4)
    earned = exact.evaluate(mdp, exact.optimal_policy(mdp, solution)).values
    np.testing.assert_allclose(earned, solution.values, atol=1e-6)


def test_a_large_reward_elsewhere_does_not_make_a_loss_look_balanced():
    text = "[tiles]\nA = { kind = 'absorbing' }\n---\nA S 1e7"
    world = rltui.parse(text, gamma=1, step_reward=-0.01, paid="on-entry")
    assert rltui.solve(world, "random").values[0, 0] == -np.inf


def test_a_remote_way_out_is_found_when_steps_are_free():
    settings = {"gamma": 1, "actions": ["S"], "slip": {"back": 0.1}}
    values = rltui.solve(rltui.parse("G\n" + ".\n" * 60, **settings), "random").values
    np.testing.assert_allclose(values, 1)


def test_near_ties_do_not_add_up_over_a_billion_steps():
    rows = (
        "S.....H..... .H........H. .........H.. ....H....... ....HH...... ..H......... "
        ".........HH. ............ ............ H........... ............ .......H...G "
    )
    luck = {"slip": {"side": 0.02}, "wind": [1, 0, 1, 0, 0, 1, 2, 1, 2, 2, 2, 0], "gust": 0.5}
    mdp = rltui.parse(rows.replace(" ", "\n"), gamma=1, paid="on-entry", **luck).build_mdp()
    solution = exact.solve(mdp)
    earned = exact.evaluate(mdp, exact.optimal_policy(mdp, solution)).values
    np.testing.assert_allclose(earned, solution.values, atol=1e-6, rtol=0)


@pytest.mark.parametrize(("edge", "step_reward"), [("A", -1), ("X", 0)])
def test_a_danger_that_spreads_a_column_at_a_time(edge, step_reward):
    """Any move east may slip west, so from every column but the goal's the edge is a risk."""
    text = "[tiles]\nA = { kind = 'absorbing' }\n---\n" + f"{edge}......\n" * 5 + f"{edge}.....G"
    world = rltui.parse(text, gamma=1, step_reward=step_reward, slip={"back": 0.2})
    ruin = (1 - 0.25 ** np.arange(1, 7)) / (1 - 0.25**6)  # The gambler's chance of the far side.
    values = rltui.solve(world).values[0, 1:]
    if edge == "A":
        assert np.isneginf(values).tolist() == [True] * 5 + [False]
    else:
        np.testing.assert_allclose(values, 2 * ruin - 1)


@pytest.mark.parametrize("gamma", [0.99, 0.994])
def test_circling_among_mud_settles_without_factoring(gamma, monkeypatch):
    monkeypatch.setattr(maximise, "bracketed", None)
    cells = np.where(np.random.default_rng(4).random((150, 150)) < 0.3, "M", ".")
    text = "[tiles]\nM = { reward = -5 }\n---\n" + "\n".join(map("".join, cells))
    mdp = rltui.parse(text, gamma=gamma, step_reward=-0.04, slip={"side": 0.2}).build_mdp()
    assert_right_to_a_millionth(mdp)


def assert_right_to_a_millionth(mdp):
    values, live = exact.solve(mdp).values, mdp.choices > 0
    residual = np.abs(backed_up(mdp, values).max(axis=1)[live] - values[live]).max()
    longest_stay = 1 / (1 - mdp.gamma) if mdp.gamma < 1 else (1 - values.min()) / 0.04
    assert residual * longest_stay < 1e-6


@pytest.mark.parametrize(
    ("tile", "share", "gamma"),
    [("X", 0.05, 0.99), ("X", 0.02, 0.9), ("X", 0.05, 1), ("M", 0.4, 0.98), ("M", 0.05, 0.9)],
)
def test_scattered_pits_or_mud_settle_with_no_search_for_an_order(tile, share, gamma, monkeypatch):
    monkeypatch.setattr(maximise, "best_first", None)
    monkeypatch.setattr(maximise, "bracketed", None)
    text = worlds.strewn(worlds.world_text(worlds.open_field(75), gamma), tile, share, seed=1)
    assert_right_to_a_millionth(rltui.parse(text).build_mdp())


@pytest.mark.parametrize(("rows", "columns"), [(3, 50), (21, 9), (40, 37)])
def test_a_sweep_as_numbered_takes_each_cell_after_those_above_and_to_its_left(rows, columns):
    cells = np.where(np.random.default_rng(rows).random((rows, columns)) < 0.1, "#", ".")
    cells[0, 0] = "S"
    mdp = rltui.parse("slip = { side = 0.2 }\n---\n" + "\n".join(map("".join, cells))).build_mdp()
    order = as_numbered(mdp.choices > 0, Problem.of(mdp).width)
    assert sorted(order) == np.flatnonzero(mdp.choices).tolist()
    turn = np.full(mdp.states, np.nan)
    turn[order] = np.arange(len(order))
    for axis in (0, 1):
        assert not (np.diff(turn.reshape(rows, columns), axis=axis) < 0).any()


def test_a_maze_beside_pits_that_cannot_be_reached(monkeypatch):
    """Ends seem near, so sweeps begin in no order, and must go on in the best."""
    monkeypatch.setattr(maximise, "bracketed", None)
    monkeypatch.setattr(maximise, "_AMONG_ENDS", 4)
    settings, cells = worlds.world_text(worlds.maze(101), 0.999).split("---\n")
    text = settings + "---\n" + cells.replace("\n", "#X\n")
    assert_right_to_a_millionth(rltui.parse(text).build_mdp())


def test_tiny_values_far_from_the_goal_keep_their_figures_among_pits():
    far = rltui.solve(rltui.parse("S#X\n" + ".#X\n" * 2000 + "G#X"))
    assert far.values[0, 0] == pytest.approx(0.9**2001, rel=1e-9, abs=0)
