"""`rltui check`."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rltui.agents import registry
from rltui.cli import options, output, reading
from rltui.errors import InputError

if TYPE_CHECKING:
    from rltui.check.marking import Expected


@click.command(epilog="Example: rltui check frozen-lake handed-in/*.py --agent q --format csv")
@options.world_argument()
@click.argument(
    "submissions", metavar="SUBMISSION...", nargs=-1, required=True, type=click.Path(readable=False)
)
@click.option(
    "--agent",
    metavar="NAME",
    type=options.OneOf(list(registry.MODULES)),
    help="What the agents are meant to be: q, td, sarsa, expected-sarsa, mc or mc-control.  "
    "[q, or td for V]",
)
@click.option(
    "--policy", metavar="P", help="Whose values they are: random, optimal or a file.  [optimal]"
)
@click.option("--epsilon", metavar="E", help="The ε that Expected SARSA must use.  [any]")
@click.option("--tolerance", metavar="T", help="How far a value may be off.  [its rounding]")
@click.option("--timeout", metavar="SECONDS", default="10", help="For each agent.  [10]")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@options.format_option
def check(submissions: Sequence[str], watch: bool, form: str, **given: Any) -> int:
    """Mark agents, policies and tables of values, and say what is wrong.

    A SUBMISSION is FILE.py:Class, a FILE.py with one agent in it, or a file that holds a policy or
    values. The status is 0 if all pass, and else 1.

    An agent is run with your rights. This is not a sandbox.
    """
    from rltui.check.watching import saves

    if not watch:
        return _check_once(submissions, _expected(**given), form)
    _expected(**given)  # Bad usage ends the command. Later, a half-edited world should not.
    for _ in saves(lambda: _watched(submissions, given)):
        if form == "table":
            click.clear()
        try:
            _check_once(submissions, _expected(**given), form)
        except InputError as error:
            print(error, file=sys.stderr)
        output.notes([f"checked at {time.strftime('%X')}; save to check again, or press Ctrl-C"])
    return 0


def _check_once(submissions: Sequence[str], expected: "Expected", form: str) -> int:
    from rltui.check import marking, results

    names, marked = list(marking.expanded(submissions)), []
    with (
        output.progress_bar("marking") as report,
        closing(marking.marks_of(names, expected)) as marks,
    ):
        for name, mark in zip(names, marks, strict=True):
            marked.append((name, mark))
            report(len(marked) / len(names))
    output.result(results.formatted(marked, form))
    return 0 if all(mark.passed for _, mark in marked) else 1


def _expected(
    agent: str | None, epsilon: str | None, tolerance: str | None, timeout: str, **given: Any
) -> "Expected":
    from rltui.check.marking import Expected

    setup = reading.setup(agent=agent, **given)
    is_prediction = given["policy"] is not None or (
        agent is not None and "policy" in setup.agent.options
    )
    return Expected(
        setup.world,
        agent,
        setup.options.policy if is_prediction else "optimal",
        None if epsilon is None else reading.number("--epsilon", epsilon, 0, 1),
        None if tolerance is None else reading.number("--tolerance", tolerance, 0, 1e100),
        reading.number("--timeout", timeout, 0.01, 86_400),
    )


def _watched(submissions: Sequence[str], given: dict[str, Any]) -> Iterator[Path]:
    """An agent may import any Python file beside it."""
    from rltui.check.marking import expanded, file_and_class

    parts = [file_and_class(each) for each in expanded(submissions)]
    yield from (Path(name) for name in (given["world"], given["policy"]) if name)
    yield from (Path(path) for path, _ in parts)
    for folder in {Path(path).parent for path, name in parts if name is not None}:
        yield from folder.glob("*.py")
