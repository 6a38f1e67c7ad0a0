"""A teacher who leads a class on loopback, with the real OpenSSH client."""

import statistics
import subprocess
import time
from contextlib import ExitStack

import psutil

from tests.benchmarks.app import view_times
from tests.benchmarks.measuring import (
    at_most,
    command_time,
    drain,
    fill_cache,
    percentile_95,
    reading,
    row,
    wait_for,
)
from tests.support.server import Led, Served

FOLLOWERS, BUSY, AT_ONCE = 100, 40, 30
SIZES = [(80, 24), (120, 30), (100, 28), (160, 48), (200, 50), (132, 43), (90, 25)]
UP = "\x1b[A"
# The form's last fields are the runs, their length and γ. So many outlast the measurement.
WORK = {"at full speed": "f", "comparing": f"4{UP * 2}1e7 steps{UP}2000\r"}


def memory(server):
    process = psutil.Process(server.process.pid)
    return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)])


def join(stack, server, count, sign, sizes=SIZES[:1]):
    guests = [stack.enter_context(server.ssh(size=sizes[at % len(sizes)])) for at in range(count)]
    for guest in guests:
        wait_for(guest, sign, since=0)
    return guests


def following(led):
    led.teacher.send("s")
    wait_for(led.teacher, b"step 1 ")
    before = memory(led)
    with ExitStack() as stack:
        guests = join(stack, led, FOLLOWERS // 2, b"Following", SIZES)
        guests += join(stack, led, FOLLOWERS // 2, b"Following", SIZES)
        times = []
        for step in range(2, 62):
            marks, began = [len(each.output) for each in guests], time.perf_counter()
            led.teacher.send("s")
            for guest, mark in zip(guests, marks, strict=True):
                wait_for(guest, f"step {step} ".encode(), since=mark)
            times.append(time.perf_counter() - began)
            drain(led.teacher, 0.2)
        work = f"The teacher's step on the last of {FOLLOWERS} screens, of {len(SIZES)} sizes"
        at_most(work, percentile_95(times), 500, "ms")
        at_most(
            "Memory (PSS) for each follower", (memory(led) - before) / FOLLOWERS / 1e6, 20, "MB"
        )


def teachers_times(led):
    keys = percentile_95(view_times(led.teacher, 60))
    command = [
        "compare",
        "cliff",
        "--alpha",
        "0.5",
        "--epsilon",
        "0.1",
        "--runs",
        "1000",
        "--episodes",
        "500",
    ]
    return keys, statistics.median(command_time(*command, repeats=1) for _ in range(5))


def crowded(led):
    idle = teachers_times(led)
    for name, keys in WORK.items():
        with ExitStack() as stack:
            guests = join(stack, led, BUSY, b"Following")
            for guest in guests:
                guest.send("s")
                wait_for(guest, b"On your own")
            stack.enter_context(reading(guests))
            for guest in guests:
                guest.send(keys)
            drain(led.teacher, 5)
            busy = teachers_times(led)
            load = psutil.cpu_percent(1)
            for what, unit, now, then in zip(
                ("keys", "command"), ("ms", "s"), busy, idle, strict=True
            ):
                measured = (
                    f"{now / then:.1f}× ({now:.2g} against {then:.2g} {unit}; load {load:.0f}%)"
                )
                row(
                    f"The teacher's {what}, with {BUSY} guests {name}",
                    measured,
                    "≤ 2×",
                    now <= 2 * then,
                )
        drain(led.teacher, 2)


def arriving(server, sign, how):
    with ExitStack() as stack:
        began = time.perf_counter()
        join(stack, server, AT_ONCE, sign)
        work = f"Last first frame, of {AT_ONCE} guests in the same instant, {how}"
        at_most(work, time.perf_counter() - began, 1, "s")


def share(server):
    (fork_server,) = psutil.Process(server.process.pid).children()
    for name, keys in WORK.items():
        with ExitStack() as stack:
            (guest,) = join(stack, server, 1, b"quit")
            app = max(fork_server.children(), key=psutil.Process.create_time)
            guest.send(keys)
            drain(guest, 2)
            app.cpu_percent()
            drain(guest, 6)
            row(f"A lone guest's share of a core, {name}", f"{app.cpu_percent():.0f}%")


def run():
    fill_cache()
    with Led("--host-key", "key") as led:
        arriving(led, b"Following", "following")
        following(led)
        crowded(led)
    with Served("--open", "--host-key", "key", stderr=subprocess.DEVNULL) as server:
        arriving(server, b"quit", "each with an app")
        time.sleep(2)
        share(server)
