"""Who may come in, how many, and for how long."""

import asyncio
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import asyncssh

from rltui.errors import InputError
from rltui.ssh import keys
from rltui.ssh.following import Class
from rltui.ssh.fork_server import ForkServer
from rltui.ssh.visit import Process, Visit, refusal, turn_away

WRONG_CODE_SECONDS, MOST_TRIES = 1.0, 5
MOST_WAITING = 100  # Connections beyond the guests' own, such as those still logging in.


@dataclass(frozen=True)
class Rules:
    host: str
    port: int
    host_key: asyncssh.SSHKey
    code: str | None  # With neither a code nor keys, anyone may come in.
    authorized: asyncssh.SSHAuthorizedKeys | None
    most_guests: int
    login_seconds: float
    idle_seconds: float
    most_apps: int = 1000  # In a class, how many guests may be on their own at once.


class Server:
    def __init__(
        self,
        rules: Rules,
        fork_server: ForkServer,
        log: Callable[[str], object] = lambda text: None,
        group: Class | None = None,
    ) -> None:
        self.rules, self._fork_server, self._log, self._class = rules, fork_server, log, group
        self.connections: set[asyncssh.SSHServerConnection] = set()
        self._visits: dict[Visit, asyncssh.SSHServerConnection] = {}

    async def run(self, announce: Callable[[int], None]) -> None:
        """Serve until a signal comes, or the teacher's app ends. `announce` is given the port."""
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        listener = await self._listen()
        announce(listener.get_port())
        if self._class:
            listening = asyncio.create_task(self._class.listen())
            listening.add_done_callback(lambda _: stopping.set())
        await stopping.wait()

        listener.close()
        for visit in self._visits:
            visit.end("goodbye: the server has stopped")
        with suppress(TimeoutError):  # A stalled link cannot hold the server up.
            async with asyncio.timeout(2):
                busy = set(self._visits.values())
                await asyncio.gather(*(connection.wait_closed() for connection in busy))
        for connection in list(self.connections):
            connection.abort()

    def close_unless_visiting(self, connection: asyncssh.SSHServerConnection, reason: str) -> None:
        if connection not in self._visits.values():
            connection.disconnect(asyncssh.DISC_BY_APPLICATION, f"rltui: sorry, {reason}")

    def _has_room_for_an_app(self) -> bool:
        return sum(visit.has_app for visit in self._visits) < self.rules.most_apps

    async def _listen(self) -> asyncssh.SSHAcceptor:
        rules = self.rules
        try:
            return await asyncssh.listen(
                rules.host,
                rules.port,
                server_factory=lambda: _Login(self),
                process_factory=self._receive,
                server_host_keys=[rules.host_key],
                authorized_client_keys=rules.authorized,
                login_timeout=0,  # `_Login` keeps time, and says why.
                max_startups=None,  # The default drops some of a class that logs in together.
                keepalive_interval=60,
                keepalive_count_max=3,
                encoding=None,
                line_editor=False,
                agent_forwarding=False,
                x11_forwarding=False,
                gss_host=None,
                kbdint_auth=False,
            )
        except (OSError, UnicodeError) as error:
            is_name = isinstance(error, socket.gaierror | UnicodeError)
            reason = "no such address" if is_name else str(error).rpartition(": ")[2].lower()
            raise InputError(
                f"cannot listen on {rules.host} port {rules.port} ({reason}); "
                "choose another with --host or --port"
            ) from None

    async def _receive(self, process: Process) -> None:
        is_full = len(self._visits) >= self.rules.most_guests
        full = f"the server is full: it takes {self.rules.most_guests} at once; try again soon"
        if reason := refusal(process) or (is_full and full):
            turn_away(process, reason)
            return
        visit = Visit(process, self.rules.idle_seconds, self._class)
        connection = self._visits[visit] = process.get_extra_info("connection")
        who = (
            process.get_extra_info("username")[:40]
            + " from "
            + process.get_extra_info("peername", "?")[0]
        )
        self._log(f"{who} joined; {len(self._visits)} here")
        try:
            await visit.run(self._fork_server, self._has_room_for_an_app)
        except OSError:
            turn_away(process, "the server has no room for another guest just now")
        finally:
            del self._visits[visit]
            self._log(f"{who} left; {len(self._visits)} here")
            farewell = connection, "the visit is over"
            asyncio.get_running_loop().call_later(10, self.close_unless_visiting, *farewell)


class _Login(asyncssh.SSHServer):
    """One for each connection. asyncssh refuses all forwarding unless it is asked not to."""

    def __init__(self, server: Server) -> None:
        self._server, self._rules, self._tries = server, server.rules, 0

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection, server, seconds = conn, self._server, self._rules.login_seconds
        server.connections.add(conn)
        reason = f"logging in took over {seconds:g} seconds; connect again"
        if len(server.connections) > self._rules.most_guests + MOST_WAITING:
            seconds, reason = 0, "too many are connecting at once; try again soon"
        later = asyncio.get_running_loop().call_later
        self._deadline = later(seconds, server.close_unless_visiting, conn, reason)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self._connection)
        self._deadline.cancel()

    def begin_auth(self, username: str) -> bool:
        if self._rules.code:
            self._connection.send_auth_banner("rltui: the password is the join code.\n")
        return bool(self._rules.code or self._rules.authorized)

    def password_auth_supported(self) -> bool:
        return self._rules.code is not None

    async def validate_password(self, username: str, password: str) -> bool:
        self._tries += 1
        code, may_try = self._rules.code, self._tries <= MOST_TRIES
        if code and may_try and keys.is_join_code(password, code):
            return True
        await asyncio.sleep(WRONG_CODE_SECONDS)
        if self._tries >= MOST_TRIES:
            self._server.close_unless_visiting(self._connection, "that was too many wrong codes")
        return False
