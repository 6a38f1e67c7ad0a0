"""`rltui solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rltui.cli import drawing, options, output, reading
from rltui.errors import InputError, Place, at, quoted

if TYPE_CHECKING:
    from rltui.world.world import World

_CHANGING_NOTE = "this world changes; this is the answer for its first map"


@click.command(epilog="Example: rltui solve corners --policy random --sweeps 3")
@options.world_argument()
@click.option(
    "--policy",
    metavar="P",
    default="optimal",
    help="Evaluate this, or begin policy iteration with it: random, optimal or a file.",
)
@click.option(
    "--method",
    type=options.OneOf(["value-iteration", "policy-iteration", "policy-evaluation"]),
    help="Plan by a textbook's method, in place of the exact solver.",
)
@click.option("--sweeps", metavar="K", help="Stop after K sweeps, or rounds of policy iteration.")
@click.option("--tolerance", metavar="T", help="Stop when a sweep changes every value by less.")
@click.option("--in-place", is_flag=True, help="Use each new value at once, within its sweep.")
@click.option("--initial", metavar="V", help="The values to sweep from: a number or a file.  [0]")
@click.option("--explain", is_flag=True, help="Print every sweep. Policy iteration always does.")
@click.option(
    "--vary", metavar="KEY=LOW:HIGH", help="List where the best policy changes as a setting moves."
)
@options.format_option
@options.figure_option
@options.blank_option
def solve(
    method: str | None,
    sweeps: str | None,
    tolerance: str | None,
    in_place: bool,
    explain: bool,
    vary: str | None,
    form: str,
    figure: str | None,
    blank: bool,
    **given: Any,
) -> None:
    """Print the exact V*, Q* and best actions, or a policy's values, or the rounds of planning."""
    from rltui.report import legend, results
    from rltui.world.planned import Recipe, planned, shortfall
    from rltui.world.results import solved

    output.die_on_interrupt()
    path = drawing.figure_path(figure, {"--blank": blank})
    rounds = None if sweeps is None else reading.whole("--sweeps", sweeps)
    least = None if tolerance is None else reading.number("--tolerance", tolerance, 0, 1e100)
    given["initial"] = given["initial"] or 0  # That of the world's [learn] table is for learning.
    world, chosen, *_ = reading.setup(**given)
    reading.parse_output_paths({"-o": figure})
    recipe = Recipe.of(chosen, method, rounds, in_place, least)
    if vary is not None:
        if recipe or explain or chosen.policy != "optimal":
            problem = "this follows the exact best policy; leave out --policy and planning options"
            raise InputError(problem, Place("--vary"))
        _vary(world, vary, form, path, blank)
        return
    if explain and not recipe:
        raise InputError("the exact solver has no sweeps to show; add --sweeps K or --tolerance T")
    with output.progress_bar("solving"):
        if recipe:
            keeps_rounds = explain or recipe.method == "policy-iteration"
            tables: Any = planned(world, chosen, recipe, keeps_rounds)
        else:
            tables = solved(world, chosen.policy)
        notes = [shortfall(tables) if recipe else None, tables.map_model.dead_end_note]
    output.notes(notes)
    if world.map_count > 1:
        output.notes([_CHANGING_NOTE])
    if form == "csv":
        output.notes([legend.as_note(tables)])
    if path:
        from rltui.figures.results import tables_figure

        tables_figure(tables, blank).write(path)
    output.result(results.formatted(tables, form))


def _vary(world: "World", text: str, form: str, path: Path | None, blank: bool) -> None:
    from rltui.report import ranges
    from rltui.world.varied import varied
    from rltui.world.varying import key_of

    setting, _, ends = text.rpartition("=")
    with at(Place("--vary")), output.progress_bar("solving") as report:
        if not setting or ends.count(":") != 1:
            raise InputError(f"{quoted(text)} is not KEY=LOW:HIGH, such as step_reward=-2:0")
        if (key := key_of(setting)) in world.header.overrides:
            raise InputError(f"{setting} is also given one value; leave that out")
        low, high = ends.split(":")
        result = varied(world, key, low, high, report)
    output.notes([*ranges.notes(result), _CHANGING_NOTE * (world.map_count > 1)])
    if path:
        from rltui.figures.ranges import ranges_figure

        ranges_figure(result, blank).write(path)
    output.result(ranges.formatted(result, form))
