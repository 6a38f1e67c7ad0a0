"""`rltui worlds`."""

import csv
import io
import json

import click

from rltui import checks
from rltui.cli import output
from rltui.cli.options import complete_world, format_option
from rltui.world import bundled


@click.command(epilog="Example: rltui worlds cliff > my-cliff.txt")
@click.argument("name", required=False, shell_complete=complete_world)
@format_option
def worlds(name: str | None, form: str) -> None:
    """List the bundled worlds, or print one's file to start from."""
    if name is not None:
        output.result(bundled.text(checks.one_of("world", name, bundled.list_accepted_names())))
        return
    rows = [bundled.described(each) for each in bundled.names()]
    if form == "json":
        output.result(json.dumps(rows) + "\n")
    elif form == "csv":
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([rows[0], *(row.values() for row in rows)])
        output.result(text.getvalue())
    elif form != "table":
        from rltui.report.markup import marked_up
        from rltui.report.sheets import Sheet

        cells = [["name", "about"], *([row["name"], row["about"]] for row in rows)]
        output.result(marked_up(form, [], [Sheet("", cells, left=(0, 1))]))
    else:
        width = max(len(row["name"]) for row in rows)
        output.result("".join(f"{row['name']:{width}}  {row['about']}\n" for row in rows))
