"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
import os
import sys

import click

from rltui import __version__, files
from rltui.cli import (
    app,
    check,
    compare,
    lessons,
    mean,
    output,
    serve,
    snapshot,
    solve,
    train,
    worlds,
)
from rltui.cli.group import Commands
from rltui.compiled.policy import policy
from rltui.errors import InputError, printable

EXAMPLES = """\b
Examples:
  rltui                              watch the 4x3 world; press s, space or ?
  rltui tour                         five minutes for a newcomer; press n
  rltui cliff --agent sarsa --epsilon 0.1
  rltui worlds dyna-maze > my.txt    a file to start from; then: rltui my.txt
  rltui solve my.txt --gamma 0.99    the exact answer
  rltui train my.txt --steps 1e6 --format json
  rltui train --from episodes.txt --alpha 0.5 --explain
  rltui compare cliff --agent sarsa --agent q --epsilon 0.1 --runs 100 --episodes 500
  rltui serve                        let a class in over SSH

`rltui app --help` lists the learning options that `rltui WORLD` takes.
"""


@click.group(
    cls=Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="rltui", message="%(prog)s %(version)s")
def commands() -> None:
    """Watch reinforcement learning happen, beside the exact answer.

    WORLD is the path of a world file, or the name of a bundled world. The app also opens a
    lesson or a saved moment.
    """


for command in (
    app.app, lessons.lessons, worlds.worlds, solve.solve, train.train, snapshot.snapshot, mean.mean,
    compare.compare, check.check, serve.serve,
):  # fmt: skip
    commands.add_command(command)


def main() -> None:
    # Nothing here is large dense algebra, and idle BLAS threads slow starting and forking.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting among all that is imported, on the way in or out, would add a third to start-up.
    gc.set_threshold(50_000)
    output.use_utf_8()
    policy.on_compiling = output.announce_compiling
    try:
        with files.protect_inputs():
            status = commands.main(prog_name="rltui", standalone_mode=False)
    except InputError as error:
        print(error if error.place else f"rltui: {error}", file=sys.stderr)
        status = 2
    except click.ClickException as error:
        print(f"rltui: {printable(error.format_message())} See `rltui --help`.", file=sys.stderr)
        status = 2
    except click.Abort:
        status = 130
    except MemoryError:
        print("rltui: out of memory; try a smaller world", file=sys.stderr)
        status = 1
    except OSError as error:
        if not output.is_closed_pipe(error):
            raise
        output.discard_results()
        status = 1
    if "rltui.agents.custom" not in sys.modules:  # A user's objects may have files to flush.
        gc.freeze()
    sys.exit(status)
