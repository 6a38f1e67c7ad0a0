"""A class of 30 on loopback, with the real OpenSSH client."""

import subprocess
import time
from contextlib import ExitStack

import psutil

from tests.benchmarks.app import steps_in, view_times
from tests.benchmarks.measuring import (
    answer_time,
    at_most,
    drain,
    fill_cache,
    percentile_95,
    reading,
    row,
    wait_for,
)
from tests.support.server import Served

GUESTS, BUSY, CONNECTIONS = 30, 5, 200


def arrive(server):
    began, terminal = time.perf_counter(), server.ssh()
    wait_for(terminal, b"quit")
    return terminal, time.perf_counter() - began


def run():
    fill_cache()
    with Served("--open", "--host-key", "key", stderr=subprocess.DEVNULL) as server:
        process = psutil.Process(server.process.pid)
        (fork_server,) = process.children()
        with ExitStack() as stack:
            arrivals = [arrive(server) for _ in range(GUESTS)]
            guests = [stack.enter_context(terminal) for terminal, _ in arrivals]
            at_most(
                f"Slowest first frame, of {GUESTS} guests in turn",
                max(s for _, s in arrivals),
                1,
                "s",
            )
            watcher, *others = guests
            for guest in guests:
                answer_time(guest, "s", b"step 1 ")
            drain(watcher, 1)
            row("Sent while paused", f"{len(drain(watcher, 3))} bytes", "0", not drain(watcher, 1))
            sizes = [len(watcher.send("s") or drain(watcher, 0.15)) for _ in range(100)]
            at_most("Most sent for one step, of 100, at 80×24", max(sizes) / 1000, 4, "kB")

            stack.enter_context(reading(others))
            for guest in others[:BUSY]:
                guest.send("f")
            times = view_times(watcher, 100)
            times += [
                answer_time(watcher, "s", f"step {step} ".encode()) for step in range(102, 202)
            ]
            at_most(
                f"Key to screen with {BUSY} guests at full speed", percentile_95(times), 150, "ms"
            )
            watcher.send("f")
            windows = [drain(watcher, 1) for _ in range(8)]
            at_most(
                "Most sent in a second at full speed, at 80×24",
                max(map(len, windows)) / 1000,
                100,
                "kB",
            )
            steps = steps_in(b"".join(windows[-4:]))
            row("A sixth guest's full speed", f"{(steps[-1] - steps[0]) / 4e6:.0f} million steps/s")
            most = max(child.memory_full_info().pss for child in fork_server.children())
            at_most(f"Most memory (PSS) for one of {GUESTS} guests", most / 1e6, 80, "MB")

        def held():
            time.sleep(2)
            return (
                len(fork_server.children()),
                process.num_fds() + fork_server.num_fds(),
                process.memory_info().rss,
            )

        _, descriptors, memory = held()
        for _ in range(CONNECTIONS):
            with arrive(server)[0]:
                pass
        children, descriptors_after, memory_after = held()
        measured = f"{children} processes, {descriptors_after - descriptors} descriptors"
        measured += f", {(memory_after - memory) / 1e6:+.1f} MB"
        row(
            f"Left after {CONNECTIONS} dropped connections",
            measured,
            "none",
            not children and descriptors_after == descriptors,
        )
