"""Exact answers for MDPs that are not maps, as `rltui.solve` gives them."""

import itertools
from functools import partial

import rltui
from rltui.mdp.exact import solve
from rltui.mdp.model import uniform
from rltui.mdp.solver.problem import Mixing
from tests.benchmarks import worlds
from tests.benchmarks.measuring import row
from tests.benchmarks.racing import in_turns, race
from tests.mdp import tables

# A shape is states × actions × outcomes.
RANDOM = {
    "Random 4,000×4×5": lambda: tables.random_sparse(4000),
    "Random 100,000×4×5": lambda: tables.random_sparse(100_000),
    "Random 20,000×3×2": lambda: tables.random_sparse(20_000, 3, 2),
    "Random 2,000×50×20": lambda: tables.random_sparse(2000, 50, 20),
    "Random 20,000×(1 to 12)×5": lambda: tables.random_sparse(20_000, 12).uneven(),
    "Random 20,000×4×5 with 20 ends": lambda: tables.random_sparse(20_000).with_ends(20),
    "Dense 1,000×10": lambda: tables.random_dense(1000),
    "Jack's car rental": tables.car_rental,
}


def against_peers(name, arrays, gamma, target=1, policy="optimal", **how):
    mdp = arrays.mdp(gamma)
    mixing = Mixing.following(uniform(mdp.offered())) if policy == "random" else None
    race(f"{name}, γ {gamma}", mdp, lambda: rltui.solve(mdp, policy).values, target, mixing, **how)


def growth(name, make, sizes):
    """The most that the time for each outcome grows by, from one size to the next."""
    costs = []
    for size in sizes:
        mdp, solve = make(size)
        costs.append(in_turns(solve, most=5)[0] / mdp.size * 1e9)
    worst = max(later / cost for cost, later in itertools.pairwise(costs))
    listed = ", ".join(f"{cost:.0f} at {size:,}" for size, cost in zip(sizes, costs, strict=True))
    row(f"{name}: ns for each outcome", listed, "≤ 2× the last", worst <= 2)


def random_mdp(states):
    mdp = tables.random_sparse(states, seed=states).mdp(0.999)
    return mdp, partial(rltui.solve, mdp)


def cluttered_mdp(side):
    mdp = rltui.parse(worlds.world_text(worlds.cluttered(side, side))).build_mdp()
    return mdp, partial(solve, mdp)


def run():
    for name, make in RANDOM.items():
        arrays = make()
        for gamma in (0.9, 0.99, 0.999):
            # Storm has no rule for stopping early, and is slow to be given a model.
            against_peers(name, arrays, gamma, with_storm=gamma == 0.9 or bool(arrays.terminal))
    sparse, ending = tables.random_sparse(20_000), tables.random_sparse(20_000).with_ends(20)
    against_peers("Random 20,000×4×5, the random policy", sparse, 0.999, policy="random")
    against_peers("Random 20,000×4×5 with 20 ends", ending, 1)
    for gamma in (0.9, 0.999):
        against_peers(
            "Random 20,000×4×1", tables.random_sparse(20_000, 4, 1), gamma, factoring=True
        )
    against_peers("A forest of 20,000 ages", tables.forest(20_000), 0.999, None, factoring=True)
    against_peers("A queue of 50,000 places", tables.queue(50_000), 0.999, None, factoring=True)
    for heads in (0.4, 0.55):
        against_peers(f"The gambler, to 1,000, heads {heads}", tables.gambler(1000, heads), 1, None)

    growth("Random n×4×5, γ 0.999", random_mdp, (400, 4096, 4097, 40_000, 400_000))
    growth("Cluttered n×n, γ 0.99", cluttered_mdp, (20, 64, 65, 200, 632))
