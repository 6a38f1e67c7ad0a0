"""Start the server: alone, or in a process of its own behind the teacher's app."""

import asyncio
import gc
import os
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, NoReturn

import asyncssh

from rltui.classroom.messages import Link, Listening, framed, receive
from rltui.classroom.teacher import TeacherApp
from rltui.errors import InputError
from rltui.moment.moment import Moment
from rltui.playback.player import Limits
from rltui.session.access import Disk
from rltui.session.recovery import Recovery
from rltui.ssh import keys
from rltui.ssh.following import Class
from rltui.ssh.fork_server import ForkServer
from rltui.ssh.guest import GuestApp
from rltui.ssh.server import Rules, Server
from rltui.ui.app import Appearance
from rltui.ui.launch import run_and_exit


class Plan(NamedTuple):
    """All that goes into the server's `Rules` but its secrets, which no guest may inherit."""

    host: str
    port: int
    key_path: Path | None
    is_open: bool
    authorized: asyncssh.SSHAuthorizedKeys | None
    most_guests: int
    most_apps: int
    login_seconds: float
    idle_seconds: float


def serve_alone(
    plan: Plan,
    guests: GuestApp,
    announce: Callable[[Listening], None],
    log: Callable[[str], object] = lambda text: None,
    group: Class | None = None,
) -> None:
    with closing(ForkServer(guests, group.link.close if group else lambda: None)) as fork_server:
        key = keys.host_key(plan.key_path)
        code = None if plan.is_open or plan.authorized else keys.new_join_code()
        entry = code or f"none: {'anyone may come in' if plan.is_open else 'authorized keys only'}"
        address = socket.gethostname() if plan.host in ("0.0.0.0", "::") else plan.host
        limits = plan.most_guests, plan.login_seconds, plan.idle_seconds, plan.most_apps
        server = Server(
            Rules(plan.host, plan.port, key, code, plan.authorized, *limits),
            fork_server,
            log,
            group,
        )
        fork_server.wait_until_ready()
        gc.set_threshold(1000)  # Importing is over, and connections leave cycles behind.
        asyncio.run(
            server.run(
                lambda port: announce(
                    Listening(f"ssh -p {port} {address}", entry, key.get_fingerprint())
                )
            )
        )


def lead_class(
    plan: Plan,
    guests: GuestApp,
    first: tuple[str, Moment],
    appearance: Appearance,
    announce: Callable[[Listening], None],
) -> NoReturn:
    """The server stops when the app ends, however it ends."""
    line, servers_end = socket.socketpair()
    sys.stdout.flush()
    if os.fork() == 0:
        line.close()
        _serve_class(plan, guests, servers_end)
    servers_end.close()
    joining = receive(line)
    if not isinstance(joining, Listening) or joining.problem:
        raise InputError(getattr(joining, "problem", "the server could not be started"))
    announce(joining)
    (name, moment), served = first, guests.access
    access = replace(served, disk=Disk(), recovery=Recovery.of_user(), limits=Limits())
    app = TeacherApp(moment, name, access, appearance)
    app.lead(line, joining, guests.lesson_names, guests.appearance.ascii)
    run_and_exit(app)


def _serve_class(plan: Plan, guests: GuestApp, line: socket.socket) -> NoReturn:
    """It leaves the teacher's terminal alone, and no guest inherits its line to the app."""
    try:
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        group = Class(Link(line), guests.appearance.ascii)
        serve_alone(plan, guests, lambda joining: line.sendall(framed(joining)), group=group)
    except InputError as error:
        line.sendall(framed(Listening(problem=str(error))))
    finally:
        os._exit(0)
