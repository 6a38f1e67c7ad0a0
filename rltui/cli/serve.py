"""`rltui serve`."""

import select
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rltui.cli import options, output, reading
from rltui.cli.app import appearance_here, require_terminal
from rltui.errors import InputError, Place, printable
from rltui.world import bundled

if TYPE_CHECKING:
    from rltui.classroom.messages import Listening


@click.command(epilog="Example: rltui serve homework.txt cliff --host 0.0.0.0")
@click.argument("worlds", metavar="[WORLD]...", nargs=-1, shell_complete=options.complete_world)
@options.settings_options()
@click.option(
    "--host", metavar="H", default="127.0.0.1", help="0.0.0.0 lets other machines in.  [127.0.0.1]"
)
@click.option("--port", metavar="P", default="2222", help="0 picks a free one.  [2222]")
@click.option("--host-key", metavar="FILE", help="Made if it is missing.  [in your state folder]")
@click.option("--authorized-keys", metavar="FILE", help="Let these keys in, and ask for no code.")
@click.option("--open", "is_open", is_flag=True, help="Let anyone in who can reach the port.")
@click.option("--lead", is_flag=True, help="Open the app here too, and have the guests follow it.")
@click.option("--max-guests", metavar="N", help="Guests at once.  [40, or 200 with --lead]")
@click.option(
    "--login-seconds", metavar="S", default="60", help="Time allowed for logging in.  [60]"
)
@click.option("--idle-minutes", metavar="M", default="60", help="Time allowed without a key.  [60]")
@options.look_options
def serve(
    worlds: tuple[str, ...],
    gamma: str | None,
    assignments: tuple[str, ...],
    host: str,
    port: str,
    host_key: str | None,
    authorized_keys: str | None,
    is_open: bool,
    lead: bool,
    max_guests: str | None,
    login_seconds: str,
    idle_minutes: str,
    theme: str | None,
    only_ascii: bool,
    hide_answer: bool,
) -> None:
    """Let a class run the app over SSH, each in a copy of their own or following you.

    A WORLD may be a lesson or a saved moment. Guests start in the first, and can choose among
    these and the bundled ones.
    """
    if sys.platform == "win32":
        raise InputError("serve needs Linux or macOS; on Windows, run it under WSL")
    if is_open and authorized_keys is not None:
        raise InputError("give --open or --authorized-keys, not both")
    if not host.strip():  # To a socket, no address means every address.
        raise InputError("name an address; 0.0.0.0 means all of them", Place("--host"))
    if lead:
        require_terminal("--lead")
    reading.forget_environment("TEXTUAL")  # Its debugging switches would apply to every guest.
    from rltui.cli import opening
    from rltui.ssh import keys
    from rltui.ssh.guest import GuestApp
    from rltui.ssh.starting import Plan, lead_class, serve_alone
    from rltui.ui.app import Appearance

    number = reading.whole("--port", port, 0, 65535)
    most = reading.whole("--max-guests", max_guests or ("200" if lead else "40"), 1, 1000)
    login = reading.number("--login-seconds", login_seconds, 0.001, 1e6)
    idle = 60 * reading.number("--idle-minutes", idle_minutes, 0.001, 1e6)
    moments = [
        (name, opening.arranged(opening.moment(name, gamma, assignments), None, theme, hide_answer))
        for name in worlds or [bundled.DEFAULT]
    ]
    for _, moment in moments:
        if not moment.bookmark:  # A slide may sweep a world that has no exact answer.
            moment.script.first.world.check_bounded()
    authorized = None
    if authorized_keys is not None:
        authorized = keys.authorized_keys(Path(authorized_keys), output.notes)

    guests = GuestApp(moments, Appearance(only_ascii), lead)
    key_path, most_apps = Path(host_key) if host_key else None, most if max_guests else 40
    plan = Plan(host, number, key_path, is_open, authorized, most, most_apps, login, idle)
    if lead:
        lead_class(plan, guests, moments[0], appearance_here(only_ascii), partial(_announce, host))

    def announce(joining: "Listening") -> None:
        _announce(host, joining)
        output.notes(["Ctrl-C stops the server"])

    serve_alone(plan, guests, announce, _log)


def _announce(host: str, joining: "Listening") -> None:
    output.result(
        f"Connect with:  {joining.command}\n"
        f"Join code:     {joining.code}\n"
        f"Host key:      {joining.fingerprint}\n"
    )
    if host in ("127.0.0.1", "localhost", "::1"):
        output.notes(["only this machine can connect; --host 0.0.0.0 lets others in"])


def _log(text: str) -> None:
    """If nobody reads the log, and it fills, the guests must not wait."""
    with suppress(OSError):
        if select.select([], [sys.stderr], [], 0)[1]:
            print(time.strftime("%H:%M:%S"), printable(text), file=sys.stderr)
