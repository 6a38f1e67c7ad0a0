"""`rltui lessons`."""

import click

from rltui import checks
from rltui.cli import output
from rltui.lesson import bundled


@click.command(epilog="Example: rltui lessons tour > my-lesson.txt")
@click.argument(
    "name",
    required=False,
    shell_complete=lambda ctx, param, typed: [
        each for each in bundled.names() if each.startswith(typed)
    ],
)
def lessons(name: str | None) -> None:
    """List the bundled lessons, or print one's file. `rltui NAME` opens one."""
    if name is not None:
        output.result(bundled.text(checks.one_of("lesson", name, bundled.names())))
        return
    width = max(map(len, bundled.names()))
    rows = map(bundled.described, bundled.names())
    output.result("".join(f"{row['name']:{width}}  {row['about']}\n" for row in rows))
