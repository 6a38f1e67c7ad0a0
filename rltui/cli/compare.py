"""`rltui compare`."""

import math
from functools import partial
from itertools import product
from typing import Any

import click

from rltui.agents.options import OPTIONS
from rltui.cli import drawing, options, output, reading


@click.command(
    epilog="Example: rltui compare cliff --agent sarsa --agent q --alpha 0.5 --epsilon 0.1 "
    "--runs 1000 --episodes 500"
)
@options.world_argument(repeatable=True)
@click.option("--runs", metavar="N", default="100", help="How many seeds to average over.  [100]")
@options.length_options
@options.learning_options(repeatable=True)
@click.option(
    "--threads", metavar="N", help="How many cores to use. The results are the same.  [all]"
)
@options.format_option
@options.figure_option
@click.option(
    "--measure",
    "measures",
    type=options.OneOf(["error", "return", "steps"]),
    multiple=True,
    help="What the figure shows. Repeatable.  [all]",
)
@output.prints_to_stderr()
def compare(
    world: str,
    gamma: tuple[str, ...],
    assignments: tuple[str, ...],
    runs: str,
    steps: str | None,
    episodes: str | None,
    threads: str | None,
    form: str,
    figure: str | None,
    measures: tuple[str, ...],
    **repeated: Any,
) -> None:
    """Average learning curves over many seeds.

    Learning options, --gamma and --set may repeat: each combination of values gives a curve.
    """
    from rltui.report import comparisons
    from rltui.run.compare import Comparison, Experiment, check_curve_count
    from rltui.run.setup import Setup
    from rltui.run.unused_options import validate_options_used

    path = drawing.figure_path(figure, {"--measure": measures})
    settings, file = reading.override_choices(gamma, assignments), reading.world_text(world)
    check_curve_count(math.prod(map(len, settings.values())))
    picks = (dict(zip(settings, pick, strict=True)) for pick in product(*settings.values()))
    choices = {name: repeated[name] for name in OPTIONS if repeated[name]}
    experiment = Experiment.of(
        [Setup.of(reading.world_of(world, *file, pick)) for pick in picks],
        choices,
        runs=runs,
        steps=steps,
        episodes=episodes,
        threads=threads,
        change=partial(Setup.changed, flags=True),
        flags=True,
    )
    validate_options_used(experiment.setups, choices)
    reading.parse_output_paths({"-o": figure})
    with output.progress_bar("comparing") as report:
        comparison = Comparison(experiment)
        for share in comparison:
            report(share)
    output.notes(comparison.notes())

    if path:
        from rltui.figures.curves import curves_figure

        curves_figure(comparison.results, measures).write(path)
    output.result(comparisons.formatted(comparison.results, form))
