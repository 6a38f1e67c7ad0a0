"""`rltui snapshot`."""

import re
from pathlib import Path
from typing import Any

import click

from rltui.cli import options, output, reading
from rltui.errors import InputError, Place, at, quoted
from rltui.world import bundled

_LARGEST = 1000


@click.command(epilog="Example: rltui snapshot cliff --steps 5000 --keys v,v -o cliff.svg")
@options.world_argument(required=False)
@click.option("--steps", metavar="N", help="Go to this step before the keys.")
@click.option(
    "--keys", metavar="s,s,t", default="", help="Keys to press. [0.5] types those characters."
)
@click.option("--size", metavar="WxH", default="80x24", help="Columns and rows.  [80x24]")
@click.option(
    "-o", "--output", "file", metavar="FILE.svg", help="Write a picture; a .txt name gets text."
)
@click.option(
    "--animate", metavar="SECONDS", help="With -o FILE.svg, show each key's frame so long."
)
@click.option("--save", metavar="FILE.run", help="Also save the moment, to open it again.")
@click.option(
    "--colors",
    type=options.OneOf(["true", "256", "16", "none"]),
    default="true",
    help="The terminal to imitate.",
)
@click.option("--slide", metavar="N", help="Open a lesson at this slide.")
@options.experience_options
@options.learning_options()
@options.look_options
@output.prints_to_stderr()
def snapshot(
    world: str | None,
    steps: str | None,
    keys: str,
    size: str,
    file: str | None,
    animate: str | None,
    save: str | None,
    colors: str,
    theme: str | None,
    only_ascii: bool,
    hide_answer: bool,
    **given: Any,
) -> None:
    """Drive the real app with no terminal, and print one frame."""
    # Textual reads these as it is imported, and a frame must be the same on any machine.
    reading.forget_environment("TEXTUAL", "NO_COLOR")
    import asyncio

    from rltui import files
    from rltui.cli import opening
    from rltui.moment.file import moment_text
    from rltui.playback.player import Limits
    from rltui.report.svg.document import to_animated_svg
    from rltui.session.access import Access
    from rltui.ui.app import Appearance, RltuiApp
    from rltui.ui.snapshot import read_keys, take

    output.die_on_interrupt()
    world = bundled.DEFAULT if world is given["experience"] is None else world
    name, how = world or given["experience"], (_read_size(size), read_keys(keys))
    moment = opening.arranged(opening.moment(world, **given), steps, theme, hide_answer)
    first = moment.script.first
    output_names = {"-o": file, "--save": save}
    path, saved = reading.parse_output_paths(output_names)
    for flag, named, kinds in [("-o", path, ("svg", "txt")), ("--save", saved, ("run",))]:
        with at(Place(flag)):
            files.check_suffix(named or Path(), *kinds)

    seconds = animate is not None and reading.number("--animate", animate, 0.01, 60)
    if seconds and (not path or path.suffix == ".txt"):
        raise InputError("an animation needs a file; add -o FILE.svg", Place("--animate"))

    still = RltuiApp(
        moment, name, Access(limits=Limits(timed=False)), Appearance(only_ascii, colors)
    )
    pictures = asyncio.run(take(still, *how, every=bool(seconds)))
    picture = pictures[-1]
    reading.parse_output_paths(output_names)  # The keys may have opened more files.
    if (
        picture.moment.view.page == "learn"
        and not first.world.is_estimate
        and picture.moment.script.shown.setup.world is first.world
    ):
        first.world.check_bounded()  # As `train` does. Only sweeps mean anything in such a world.
    if saved:
        files.write_text(saved, moment_text(picture.moment))
    if path and seconds:
        frames = [each.lines for each in pictures]
        files.write_text(path, to_animated_svg(frames, picture.theme, seconds))
    elif path:
        files.write_text(path, picture.text if path.suffix == ".txt" else picture.svg)
    else:
        output.result(picture.text)


def _read_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})[xX×]([0-9]{1,4})", text)
    if not match or not all(1 <= int(side) <= _LARGEST for side in match.groups()):
        problem = f"{quoted(text)} is not a size such as 80x24, with each side up to {_LARGEST}"
        raise InputError(problem, Place("--size"))
    return int(match[1]), int(match[2])
