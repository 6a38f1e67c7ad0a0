"""End a submission's process, along with any that it started."""

import ctypes
import os
import signal
import sys
from contextlib import suppress


def stop_with_children(pid: int) -> None:
    """The process must lead a session of its own, or on Windows have called `tie_children`."""
    with suppress(OSError):  # They are gone already.
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def tie_children() -> None:
    """Have Windows end all that this process starts, however the process itself ends."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))  # It is closed only by exiting.
        limits = (ctypes.c_uint32 * 36)()  # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits.
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        extended_limits, this_process = 9, ctypes.c_void_p(-1)
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, this_process)
