"""`rltui train`."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import click

from rltui.cli import drawing, options, output, reading


@click.command(epilog="Example: rltui train four-by-three --agent td --alpha 1/n --steps 1e6")
@options.world_argument(required=False)
@options.length_options
@options.experience_options
@click.option("--explain", is_flag=True, help="Print each update, with its numbers filled in.")
@click.option("--trace", metavar="FILE", help="Write a line of JSON for each step.")
@click.option("--returns", metavar="FILE", help="Write a row of CSV for each episode.")
@options.learning_options()
@options.format_option
@options.figure_option
@options.blank_option
@output.prints_to_stderr()
def train(
    steps: str | None,
    episodes: str | None,
    explain: bool,
    trace: str | None,
    returns: str | None,
    form: str,
    figure: str | None,
    blank: bool,
    **given: Any,
) -> None:
    """Learn without a screen. Ctrl-C prints what was learned so far.

    A world's [learn] table overrides the defaults shown here.
    """
    from rltui import files
    from rltui.report import legend, results
    from rltui.report.learned import learned
    from rltui.report.working import Explainer
    from rltui.run.training import Length, Training
    from rltui.run.unused_options import (
        describe_unused_option,
        find_unused_options,
        validate_options_used,
    )

    output.die_on_interrupt()  # Until the first step, there is nothing to print.
    picture = drawing.figure_path(figure, {"--blank": blank})
    setup = reading.setup(**given)
    typed_options = reading.given(given)
    validate_options_used([setup], {name: [value] for name, value in typed_options.items()})
    length = Length.for_setup(setup, steps, episodes, flags=True)
    *paths, _ = reading.parse_output_paths({"--trace": trace, "--returns": returns, "-o": figure})
    with output.progress_bar("solving"):
        training = Training(setup, length, bool(trace) or explain, bool(returns))
        said = training.run.task.notes
    output.notes(said)
    unused_names = find_unused_options([setup], typed_options)
    output.notes(describe_unused_option([setup], name) for name in unused_names)

    with output.catching_interrupt() as interrupted, ExitStack() as stack:
        if trace or returns:
            from rltui.report import logs
        trace_file, returns_file = (
            path and stack.enter_context(files.replacing(path)) for path in paths
        )
        if returns_file:
            returns_file.write(logs.RETURNS_HEADER)
        # The working must not spoil JSON or CSV.
        write = output.result if form == "table" else partial(print, end="")
        explainer = Explainer(training.run, write) if explain else None
        write(explainer.opening() if explainer else "")
        with output.progress_bar("learning", is_hidden=explain) as report:
            for part in training.slices((explainer or training.run).advance):
                if trace_file:
                    trace_file.write(logs.trace_lines(setup, part))
                if returns_file:
                    returns_file.write(logs.returns_rows(part))
                if interrupted.is_set():
                    break
                report(training.done / length.amount)

    run = training.run
    output.notes(note for note in run.task.notes if note not in said)
    if interrupted.is_set():
        output.notes([f"interrupted at step {run.step:,}; this is what was learned so far"])
    elif run.step and not (run.clock["rewarded"] or setup.given):
        output.notes(["no reward was seen; try more steps, or --starts random"])
    result = learned(run)
    if form == "csv":
        output.notes([legend.as_note(result)])
        if result.truncated:
            output.notes([results.describe_episodes(result)])
    if picture:
        from rltui.figures.results import tables_figure

        tables_figure(result, blank).write(picture)
    write("\n" * explain)
    output.result(results.formatted(result, form))
    if interrupted.is_set():
        raise click.Abort
