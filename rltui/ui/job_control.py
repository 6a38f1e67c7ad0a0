"""Suspend the shell job that contains this process. POSIX only."""

import errno
import os
import signal


def has_job_control() -> bool:
    """Return whether a shell could resume this process group after it stops.

    A job-control shell puts each job in a new process group, with SIGTSTP enabled. The command
    of `ssh -t` or of a terminal window stays in the session leader's group, and a command
    substitution inherits an ignored SIGTSTP.
    """
    return os.getpgrp() != os.getsid(0) and signal.getsignal(signal.SIGTSTP) != signal.SIG_IGN


def is_in_background() -> bool:
    """Return whether another process group owns the controlling terminal on standard input."""
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:  # An SSH guest's terminal is not its controlling terminal.
        return False


def wait_until_foreground() -> None:
    """After `bg`, stop the job again until `fg`: tcdrain raises SIGTTOU in the background."""
    import termios  # Windows has none.

    while is_in_background():
        try:
            termios.tcdrain(0)
            break
        except termios.error as error:
            if error.args[0] != errno.EINTR:  # The process group is orphaned.
                break


def stop_job() -> None:
    """Stop the whole process group, as the terminal does for ctrl+z, and return once continued.

    The shell waits for its own child, which may be `uv run` or a wrapper script. The kernel
    discards the signal in an orphaned process group, so this cannot stop one for ever.
    """
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    try:
        os.killpg(os.getpgrp(), signal.SIGTSTP)
    finally:
        signal.signal(signal.SIGTSTP, handler)
