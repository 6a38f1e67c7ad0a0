"""Exact answers, beside QuantEcon's DiscreteDP, Storm and SciPy's Dijkstra.

Set MOVING_AI to a folder of Moving AI maps (NAME.map, with NAME*.scen) to check their path lengths.
"""

import itertools
import os
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from threadpoolctl import threadpool_limits

import rltui
from rltui.mdp.exact import solve
from rltui.world import editing
from tests.benchmarks import loading, racing, solver_peers, solving_tables, worlds
from tests.benchmarks.measuring import at_least, at_most, best_time, command_time, row, world_file
from tests.mdp import lakes
from tests.support.worlds import written_out

KINDS = {"open": worlds.open_field, "cluttered": worlds.cluttered, "maze": worlds.maze}
SETTINGS = {
    "γ 0.99, step −0.04, slip 0.2": {"gamma": 0.99},
    "γ 0.9, goal only, slip 0.2": {"gamma": 0.9, "step_reward": 0},
}
STREWN = [
    (316, 0.05, "pits", 0.99, -0.04),
    (200, 0.15, "pits", 0.99, -0.04),
    (200, 0.3, "pits", 0.9, -0.04),
    (200, 0.05, "pits", 0.99, -1),
    (200, 0.05, "pits", 0.9, 0),
    (316, 0.3, "mud", 0.99, -0.04),
    (200, 0.3, "mud", 0.9, -0.04),
    (200, 0.3, "mud", 0.9, 0),
]
OCTILE = """gamma = 1
step_reward = -1
diagonal_cost = 1.4142135623730951
actions = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]
[tiles]
"@" = { kind = "wall" }
T = { kind = "wall" }
G = { reward = 0 }
---
"""


def against_peers(name, text, target, with_storm=False):
    mdp = rltui.parse(text).build_mdp()
    racing.race(name, mdp, lambda: solve(mdp).values, target, with_storm=with_storm)


def quantecon_time(mdp):
    methods = solver_peers.quantecon(solver_peers.Model.of(mdp))
    return racing.fastest(methods, solve(mdp).values[mdp.choices > 0])[0]


def check_path_lengths(path):
    lines = path.read_text().splitlines()[4:]
    world = rltui.parse(OCTILE + "\n".join(lines))
    scenarios = [
        line.split("\t")
        for file in path.parent.glob(f"{path.stem}*.scen")
        for line in file.read_text().splitlines()[1:]
    ]
    worst = 0
    for *_, x, y, goal_x, goal_y, length in scenarios:
        goal = world.state((int(goal_y), int(goal_x)))
        mdp = editing.with_reward(
            editing.with_kind(world, 0, goal, "end"), 0, goal, 0.0
        ).build_mdp()
        worst = max(worst, abs(solve(mdp).values[world.state((int(y), int(x)))] + float(length)))
    row(
        f"{path.stem}: {len(scenarios)} published path lengths",
        f"all within {worst:.1g}",
        "1e-6",
        worst < 1e-6,
    )
    if mdp.states < 10**5:
        return
    pair, _, after, reward, _ = written_out(mdp)
    before = pair // mdp.actions
    moves = before != after
    graph = sparse.csr_array(
        (-reward[moves], (after[moves].astype(int), before[moves])), (mdp.states,) * 2
    )
    (ours, solution), (theirs, distance) = (
        best_time(lambda: solve(mdp), 5),
        best_time(lambda: dijkstra(graph, indices=goal), 5),
    )
    np.testing.assert_allclose(-solution.values[mdp.choices > 0], distance[mdp.choices > 0])
    row(
        f"{path.stem}, γ 1, against SciPy's Dijkstra",
        f"{ours / theirs:.1f}× its time ({ours:.3g} s)",
        "≤ 3×",
        ours <= 3 * theirs,
    )


def solving_time(text):
    mdp = rltui.parse(text).build_mdp()
    return best_time(lambda: solve(mdp), 2)[0]


def time_lakes():
    """At γ = 1, where the best policy may wait for a remote chance."""
    for name in lakes.HARD:
        at_most(f"{name}, γ 1", solving_time(lakes.hard(name)), 3, "s")
    kinds = list(itertools.product((0.03, 0.1, 0.2), ("side = 0.2", "side = '2/3'", "back = 0.1")))
    for size, gusty, limit in [(25, True, 3), (100, False, 10), (300, False, 60)]:
        texts = (lakes.seeded(size, seed, *kind, gusty=gusty) for seed, kind in enumerate(kinds))
        name = (
            f"Slowest of {len(kinds)} {'gusty' if gusty else 'windless'} {size}×{size} lakes, γ 1"
        )
        at_most(name, max(map(solving_time, texts)), limit, "s")


@threadpool_limits.wrap(limits=1)
def run():
    if not solver_peers.stormpy:
        row("Storm", "not measured, because `stormpy` is not installed")
    solving_tables.run()
    loading.run()

    for size in (100, 316, 1000):
        for kind, make in KINDS.items():
            wall = make(size, seed=size)
            for label, settings in SETTINGS.items():
                against_peers(
                    f"{size}×{size} {kind}, {label}", worlds.world_text(wall, **settings), 3
                )
    against_peers(
        "512×512 maze, γ 0.99, step −0.04, slip 0.2", worlds.world_text(worlds.maze(512)), 30
    )

    for size, share, kind, gamma, step in STREWN:
        field = worlds.world_text(worlds.open_field(size), gamma, step_reward=step)
        name = f"{size}×{size} with {share:.0%} {kind}, γ {gamma}, step {step}, slip 0.2"
        against_peers(
            name.replace("-", "−"),
            worlds.strewn(field, {"pits": "X", "mud": "M"}[kind], share),
            2,
            with_storm=True,
        )
    text = worlds.world_text(worlds.open_field(316), side="'2/3'", step_reward=0)
    against_peers("316×316 open, γ 0.99, goal only, slip 2/3", text, 3)

    time_lakes()

    path = world_file(worlds.maze, 400)
    mdp = rltui.load(path).build_mdp()
    theirs, start_up = quantecon_time(mdp), command_time("solve", "bridge")
    for form in ("table", "json", "csv"):
        ours = command_time("solve", path, "--format", form) - start_up
        detail = f"{ours:.2g} s against {theirs:.3g} s"
        at_least(
            f"`solve` as {form} on a 400×400 maze, less start-up, against its solve alone",
            theirs / ours,
            3,
            detail,
        )

    folder = os.environ.get("MOVING_AI")
    for map_file in sorted(Path(folder).glob("*.map")) if folder else ():
        check_path_lengths(map_file)
