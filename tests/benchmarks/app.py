"""The app on a real pseudo-terminal."""

import itertools
import random
import re

import psutil

from tests.benchmarks import worlds
from tests.benchmarks.measuring import (
    answer_time,
    at_most,
    command_time,
    drain,
    peak_megabytes,
    percentile_95,
    row,
    wait_for,
    world_file,
)
from tests.benchmarks.startup import time_launch
from tests.support.terminal import RLTUI, Terminal

VIEW_SIGNS = [
    (b"each action", b"max Q:"),
    (b"most-tried",),
    (b"exact answer (V*)",),
    (b"wrong",),
    (b"value and best", b"(max Q) and"),
]


def view_times(terminal, count):
    times = []
    for signs in itertools.islice(itertools.cycle(VIEW_SIGNS), count):
        drain(terminal, random.uniform(0.03, 0.08))
        times.append(answer_time(terminal, "v", *signs))
    return times


def switch_times(terminal, count):
    times = []
    for sign in itertools.islice(itertools.cycle([b"[TD(0)]", b"[Q-learning]"]), count):
        drain(terminal, random.uniform(0.1, 0.2))
        times.append(answer_time(terminal, "t", sign))
    return times


def steps_in(output):
    return [int(digits.replace(b",", b"")) for digits in re.findall(rb"step ([\d,]+)  ", output)]


def full_speed(world, size):
    start_up = command_time("train", world, "--steps", 1)
    train_rate = 5e8 / (command_time("train", world, "--steps", "5e8", repeats=1) - start_up)
    with Terminal(RLTUI, str(world), size=size) as terminal:
        wait_for(terminal, b"quit")
        terminal.send("f")
        drain(terminal, 6)
        steps = steps_in(drain(terminal, 5))
        share, name = (steps[-1] - steps[0]) / 5 / train_rate, f"{world} at {size[0]}×{size[1]}"
        measured = f"{share:.0%} of `train`, {len(steps) / 5:.0f} frames/s"
        row(f"Full speed, {name}", measured, "≥ 70%, ≥ 20", share >= 0.7 and len(steps) >= 100)
        if size == (200, 50):
            for key, times in [("v", view_times(terminal, 100)), ("t", switch_times(terminal, 60))]:
                work = f"Key to screen (`{key}`) at full speed, {world}"
                at_most(work, percentile_95(times), 50, "ms")
            peak = peak_megabytes(terminal.process.pid)
            work = f"Peak memory of the app with both agents, {world}"
            row(work, f"{peak:.0f} MB", "≤ 1000 MB", peak <= 1000)


def run():
    largest = world_file(worlds.cluttered, 1000)
    frame, step = time_launch(RLTUI, str(largest))
    at_most("First frame of a 1000×1000 slippery world", frame, 2, "s")
    at_most("First step after launch on it", frame + step, 1.5, "s")
    full_speed("four-by-three", (80, 24))
    larger = [world_file(worlds.cluttered, size) for size in (34, 100)]
    larger += largest, world_file(worlds.open_field, 1000)
    for world in ("four-by-three", "four-rooms", *larger):
        full_speed(world, (200, 50))

    for agent in ("q", "dyna-q"):
        with Terminal(RLTUI, "four-rooms", "--agent", agent) as terminal:
            wait_for(terminal, b"quit")
            answer_time(terminal, "g", b"Go to")
            answer_time(terminal, "1e8\r", b"step 100,000,000 ")
            drain(terminal, 1)
            worst = max(
                answer_time(terminal, "b", f"step {10**8 - back:,} ".encode())
                for back in range(1, 21)
            )
            at_most(f"Slowest of 20 steps back after 10⁸ steps, `{agent}`", 1000 * worst, 100, "ms")

    with Terminal(RLTUI) as terminal:
        drain(terminal, 4)
        process = psutil.Process(terminal.process.pid)
        process.cpu_percent()
        drain(terminal, 10)
        at_most("Processor use while paused", process.cpu_percent(), 0.5, "%")
