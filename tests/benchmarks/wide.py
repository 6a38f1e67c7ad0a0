"""Everything else, through Python, on a small world and on a large one."""

import time
from pathlib import Path

import gymnasium

import rltui
from rltui.agents.registry import MODULES
from rltui.mdp.exact import solve
from rltui.moment.commands import SetKind
from rltui.moment.script import Script
from rltui.playback.messages import GoTo, Move
from rltui.playback.playable import Focus
from rltui.report import logs, results
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.training import Length, Training
from rltui.session.frames import frame_of
from rltui.session.runs import Runs
from rltui.ui.grid.box import GridOptions, grid_box
from rltui.ui.grid.cell import paint
from rltui.ui.grid.heat import shared_scale
from rltui.ui.grid.views import VIEWS
from rltui.ui.palette import palette_for
from tests.benchmarks import worlds
from tests.benchmarks.measuring import EXAMPLE_AGENT, best_time, row


def on_both(name, measure, unit):
    row(name, " and ".join(f"{measure(world):.3g}" for world in (SMALL, LARGE)) + f" {unit}")


def step_rate(agent, steps):
    def measure(world):
        options = {"agent": agent, "epsilon": 0.3, "starts": "random", "max_steps": 200}
        run = Run(Setup.of(world).changed(options))
        run.advance(steps)
        return steps / best_time(lambda: run.advance(run.step + steps))[0] / 1e6

    return measure


def trace_rate(world):
    def write():
        return sum(
            len(logs.trace_lines(Setup.plain(world), part))
            for part in Training(Setup.plain(world), Length(10**6), True)
        )

    return 1 / best_time(write)[0]


def runs_on(world, **options):
    return Runs(Script.opening(Setup.of(world).changed(options)))


def edit_time(world):
    runs = runs_on(world)
    list(runs.carry_out(GoTo(1)))
    return best_time(lambda: list(runs.carry_out(SetKind((0, 2), "wall"))))[0]


def rewind_time(world):
    """The first step back, after five seconds at full speed."""
    runs, end = runs_on(world, starts="random"), time.monotonic() + 5
    list(runs.prepare())
    while time.monotonic() < end:
        runs.advance(10**18)
        while runs.background_work(Focus(shows_returns=True)):
            pass
    return best_time(lambda: list(runs.carry_out(Move(-1))), 1)[0]


def view_time(view):
    def measure(world):
        replay = runs_on(world, starts="random", max_steps=200).shown
        replay.run.advance(10**7)
        _ = replay.run.task.reference
        board, palette = frame_of(replay, Focus()).board, palette_for("true", False)
        options, scale = GridOptions(view), shared_scale([board])

        def draw():
            paint.cache_clear()
            grid_box(board, "", options, scale, palette, 154, 36)

        return 1000 * best_time(draw)[0]

    return measure


def environment_rate(env):
    def play():
        env.reset(seed=0)
        for step in range(200_000):
            if any(env.step(step % 4)[2:4]):
                env.reset()

    return 0.2 / best_time(play)[0]


SMALL, LARGE = (
    rltui.parse(worlds.world_text(worlds.cluttered(size, seed=7))) for size in (12, 700)
)


def run():
    row("On slippery, cluttered worlds of", "12×12 and 700×700 cells")
    for agent in MODULES:
        on_both(f"`{agent}`", step_rate(agent, 2 * 10**6), "million steps/s")
    Path("mine.py").write_text(EXAMPLE_AGENT)
    on_both("The manual's Python agent", step_rate("mine.py:MyAgent", 50_000), "million steps/s")
    on_both("Learning with `--trace`", trace_rate, "million lines/s")
    on_both("V*", lambda world: best_time(lambda: solve(world.build_mdp()))[0], "s")
    on_both(
        "V^π of the random policy",
        lambda world: best_time(lambda: rltui.solve(world, "random"))[0],
        "s",
    )
    on_both(
        "The same at γ = 1",
        lambda world: best_time(
            lambda: rltui.solve(world.with_settings({("gamma",): 1}), "random")
        )[0],
        "s",
    )
    on_both(
        "Q^ε",
        lambda world: best_time(lambda: rltui.train(world, agent="sarsa", epsilon=0.1, steps=0))[0],
        "s",
    )
    for form in ("table", "json", "csv"):

        def write(world, form=form):
            tables = rltui.solve(world)
            return best_time(lambda: list(results.formatted(tables, form)))[0]

        on_both(f"Writing the answer as {form}", write, "s")
    for name in VIEWS:
        on_both(f"Drawing the {name} view afresh, at 200×50", view_time(name), "ms")
    on_both("The first step back after 5 s at full speed", rewind_time, "s")
    on_both("Editing a cell", edit_time, "s")
    on_both(
        "The Gymnasium environment",
        lambda world: environment_rate(rltui.make_env(world)),
        "million steps/s",
    )
    row(
        "Gymnasium's own FrozenLake, unwrapped",
        f"{environment_rate(gymnasium.make('FrozenLake-v1').unwrapped):.3g} million steps/s",
    )
