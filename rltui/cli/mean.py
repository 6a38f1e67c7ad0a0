"""`rltui mean`."""

import click

from rltui.cli import drawing, options, output, reading
from rltui.cli.app import open_app
from rltui.errors import InputError, Place, at
from rltui.world import bundled


@click.command(epilog="Example: rltui mean --alpha 1/n --alpha 0.5 --samples 2,4,9")
@click.option(
    "--alpha",
    "alphas",
    metavar="A",
    multiple=True,
    help="A step size. Repeatable.  [1/n, 0.1, 1/n^2, 1/sqrt(n)]",
)
@click.argument("more_alphas", metavar="", nargs=-1)
@click.option(
    "--samples",
    metavar="X,Y,...",
    help="The numbers to average. Without them or -o, the screen opens.",
)
@click.option(
    "--source",
    type=options.OneOf(["die", "coin", "normal", "drifting"]),
    default="die",
    help="What the screen or the figure samples.",
)
@click.option("--seed", metavar="N", default="0", help="Decides those samples.")
@click.option("--steps", metavar="N", help="How many of them the figure has.  [1000]")
@options.format_option
@options.figure_option
@options.look_options
def mean(
    alphas: tuple[str, ...],
    more_alphas: tuple[str, ...],
    samples: str | None,
    source: str,
    seed: str,
    steps: str | None,
    form: str,
    figure: str | None,
    theme: str | None,
    only_ascii: bool,
    hide_answer: bool,
) -> None:
    """Estimate a mean incrementally, under several step sizes."""
    from rltui.agents.schedule import read_step_size
    from rltui.mean import report
    from rltui.mean.run import DEFAULT_ALPHAS, MeanRun
    from rltui.mean.sources import SOURCES, typed_samples

    path = drawing.figure_path(figure, {"--steps": steps})
    if more_alphas and not alphas:
        raise InputError("put commas between the samples, as in --samples 2,4,9")
    names = (*alphas, *more_alphas) or DEFAULT_ALPHAS
    with at(Place("--alpha")):
        schedules = [read_step_size("alpha", name) for name in names]
    if samples is None and not path:
        from rltui.cli import opening
        from rltui.mean.playable import MeanState
        from rltui.moment.moment import View

        state = MeanState(source, names, reading.whole("--seed", seed))
        with at(Place("--alpha")):
            state.new_run()
        view = View(page="mean", light=theme == "light", hide_answer=hide_answer)
        moment = opening.moment(bundled.DEFAULT, None, ())._replace(view=view, mean=state)
        open_app(moment, bundled.DEFAULT, only_ascii)

    if samples is None:
        run = MeanRun(SOURCES[source], schedules, reading.whole("--seed", seed))
        with output.progress_bar("averaging"):
            run.go_to(reading.whole("--steps", steps or "1000", 1, 10**9))
    elif steps is None:
        with at(Place("--samples")):
            run = MeanRun(typed_samples(samples), schedules)
        run.go_to(run.source.length)
    else:
        raise InputError("give --samples or --steps, not both")
    if path:
        from rltui.figures.means import means_figure

        means_figure(run, names, hide_answer).write(path)
    output.result(report.formatted(run, names, form))
