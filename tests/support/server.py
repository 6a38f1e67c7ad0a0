"""`rltui serve` on loopback, and the real OpenSSH client."""

import re
import shlex
import signal
import subprocess

from tests.support.terminal import INTERACTIVE_SHELL, PATIENCE, RLTUI, Terminal


class Served:
    def __init__(self, *arguments, **how):
        command = [RLTUI, "serve", "--port", "0", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how)
        self.announcement = "".join(self.process.stdout.readline() for _ in range(3))
        self.port = int(re.search(r"ssh -p (\d+) 127.0.0.1", self.announcement)[1])
        self.code = re.search(r"Join code: +(\S+)", self.announcement)[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.process.stdout.close()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(PATIENCE)

    def ssh_command(self, *options):
        quiet = [
            "StrictHostKeyChecking=no",
            "UserKnownHostsFile=/dev/null",
            "IdentitiesOnly=yes",
            "IdentityAgent=none",
        ]
        settings = [part for each in quiet for part in ("-o", each)]
        return ["ssh", "-F", "/dev/null", *settings, "-p", str(self.port), *options, "127.0.0.1"]

    def ssh(self, *options, **how):
        return Terminal(*self.ssh_command(*options), **how)


class Led(Served):
    """With the teacher's app on a terminal of its own."""

    def __init__(self, *arguments, in_shell=False, **how):
        command = [RLTUI, "serve", "--lead", "--open", "--port", "0", *map(str, arguments)]
        self.teacher = Terminal(*(INTERACTIVE_SHELL if in_shell else command), **how)
        if in_shell:
            self.teacher.send(shlex.join(command) + "\r")
        self.process = self.teacher.process
        self.port = int(self.teacher.expect(r"ssh -p (\d+) 127.0.0.1  0 following")[1])

    def __exit__(self, *_):
        self.teacher.__exit__()

    def ssh(self, *options, **how):
        """The teacher's terminal is read while a guest's is, as a real one would be."""
        guest = super().ssh(*options, **how)
        own_read = guest.read

        def read(seconds):
            self.teacher.read(0)
            return own_read(min(seconds, 0.01))

        guest.read = read
        return guest
