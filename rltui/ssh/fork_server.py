"""A warmed process that forks each guest.

It is split off before the server has an event loop, a socket or a secret, so no guest inherits any.
"""

import gc
import json
import os
import signal
import socket
import traceback
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from rltui.compiled.dispatch import close_compilers
from rltui.errors import InputError
from rltui.ssh.guest import GuestApp

_MESSAGE_BYTES = 512
_READY = b"ready"


class ForkServer:
    def __init__(self, guest_app: GuestApp, close_others: Callable[[], object]) -> None:
        """`close_others` closes whatever else guests must not inherit."""
        self._line, theirs = socket.socketpair()
        self._is_ready, self._pid = False, os.fork()
        if self._pid == 0:
            self._line.close()
            close_others()
            _serve(guest_app, theirs)
        theirs.close()

    def wait_until_ready(self) -> None:
        answer = self._line.recv(4096)
        if answer != _READY:
            raise InputError(answer.decode(errors="replace") or "could not prepare the app")
        self._is_ready = True

    def start_guest(self, terminal: int, line: int, environment: Mapping[str, str]) -> None:
        message = json.dumps(environment).encode().ljust(_MESSAGE_BYTES)
        socket.send_fds(self._line, [message], [terminal, line])

    def close(self) -> None:
        """Returns once it has gone, and so has every guest whose terminal is closed."""
        self._line.close()
        if not self._is_ready:
            os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)


def _serve(guest_app: GuestApp, line: socket.socket) -> NoReturn:
    try:
        os.setsid()  # Ctrl-C is for the server, which then ends things in order.
        guest_app.warm_up()
        _give_way()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Guests need no reaping.
        line.sendall(_READY)
        # Forks hold the compiler's lock, and so are safe beside its thread.
        warnings.filterwarnings("ignore", ".*is multi-threaded", DeprecationWarning)
        guest_app.prefetch_kernels()
        while (request := socket.recv_fds(line, _MESSAGE_BYTES, 2))[0]:
            message, descriptors, *_ = request
            guest_app.prepare(json.loads(message))
            gc.freeze()  # Collecting would write to, and so copy, every shared page.
            with suppress(OSError):  # With no room for a process, the guest's terminal just closes.
                if os.fork() == 0:
                    try:
                        line.close()
                        guest_app.admit(descriptors[0], descriptors[1])
                    finally:
                        os._exit(1)
            for descriptor in descriptors:
                os.close(descriptor)
        close_compilers()
        with suppress(ChildProcessError):
            os.wait()  # With SIGCHLD ignored, this waits for them all.
    except InputError as error:
        line.sendall(str(error).encode())
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _give_way() -> None:
    """Everything else on the machine comes before the guests.

    Linux may share its cores out by session, so guests stay in this one, which gives way too.
    """
    os.nice(19)
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text("19")
