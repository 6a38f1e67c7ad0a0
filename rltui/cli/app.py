"""`rltui [WORLD]`."""

import gc
import os
import sys
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

import click

from rltui.cli import options
from rltui.errors import InputError
from rltui.world import bundled

if TYPE_CHECKING:
    from rltui.moment.moment import Moment
    from rltui.ui.app import Appearance


@click.command(epilog="Example: rltui cliff --agent sarsa --epsilon 0.1")
@options.world_argument(required=False)
@click.option("--steps", metavar="N", help="Open at this step.")
@click.option("--resume", is_flag=True, help="Reopen what was on screen when the app last ended.")
@click.option("--slide", metavar="N", help="Open a lesson at this slide.")
@options.experience_options
@options.learning_options()
@options.look_options
def app(
    world: str | None,
    steps: str | None,
    resume: bool,
    theme: str | None,
    only_ascii: bool,
    hide_answer: bool,
    **given: Any,
) -> None:
    """Open the app on a world, a lesson or a saved moment. The word `app` may be left out.

    A world's [learn] table overrides the defaults shown here.
    """
    gc.disable()  # Even a few collections delay the first frame. The app resumes them.
    from rltui.cli import opening

    is_named = world is not None or given["experience"] is not None
    if resume and is_named:
        raise InputError("give a world or --resume, not both")
    name = world if resume or is_named else bundled.DEFAULT
    moment = opening.arranged(opening.moment(name, **given), steps, theme, hide_answer)
    open_app(moment, name or str(moment.path or moment.script.first.world.name), only_ascii)


def require_terminal(what: str) -> None:
    name, screen = _screen()
    if not (_is_terminal(sys.stdin) and _is_terminal(screen)) or os.environ.get("TERM") == "dumb":
        raise InputError(
            f"{what} needs a terminal on both standard input and {name} (over SSH, use "
            "`ssh -t`); without one, use `rltui snapshot` or `rltui train`"
        )


def appearance_here(only_ascii: bool) -> "Appearance":
    from rltui.ui.app import Appearance

    return Appearance(only_ascii or not _screen()[1].encoding.lower().startswith("utf"))


def _screen() -> tuple[str, TextIO]:
    """The stream that Textual draws on, and its name."""
    if sys.platform == "win32":
        return "standard output", sys.stdout
    return "standard error", sys.stderr


def _is_terminal(stream: TextIO | None) -> bool:
    if not stream or not stream.isatty():
        return False
    if sys.platform == "win32":  # There, `isatty` is true of NUL too.
        from textual.drivers.win32 import get_console_mode

        return bool(get_console_mode(stream))
    return True


def open_app(moment: "Moment", name: str, only_ascii: bool) -> NoReturn:
    require_terminal("the app")
    os.environ.setdefault("TEXTUAL_FPS", "120")  # A key waits for Textual's next tick.
    from rltui.session.access import Access
    from rltui.session.recovery import Recovery
    from rltui.ui.app import RltuiApp
    from rltui.ui.launch import run_and_exit

    run_and_exit(
        RltuiApp(moment, name, Access(recovery=Recovery.of_user()), appearance_here(only_ascii))
    )
