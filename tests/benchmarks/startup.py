"""First runs: whole processes with an empty cache, beside warm runs and peers' scripts."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

from rltui.session.access import Access
from tests.benchmarks.measuring import answer_time, at_most, drain, row, wait_for
from tests.support.server import Served
from tests.support.terminal import RLTUI, Terminal

REPEAT_COUNT = 11
SLIDE_SECONDS = 10

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("quit")
Empty().run()
"""
MDPTOOLBOX_SCRIPT = """
import mdptoolbox.mdp
import numpy as np

cells = [(row, column) for row in range(3) for column in range(4) if (row, column) != (1, 1)]
terminal_rewards = {(0, 3): 1, (1, 3): -1}
moves = [(-1, 0), (0, 1), (1, 0), (0, -1)]
P, R = np.zeros((4, 12, 12)), np.zeros(12)
P[:, 11, 11] = 1
for state, (row, column) in enumerate(cells):
    R[state] = terminal_rewards.get((row, column), -0.04)
    for action in range(4):
        for turn, probability in [(0, 0.8), (1, 0.1), (-1, 0.1)]:
            down, right = moves[(action + turn) % 4]
            cell = row + down, column + right
            next_state = cells.index(cell) if cell in cells else state
            P[action, state, 11 if (row, column) in terminal_rewards else next_state] += probability
solver = mdptoolbox.mdp.ValueIteration(P, R, 1, epsilon=1e-6)
solver.run()
assert round(solver.V[cells.index((2, 0))], 3) == 0.705
print(solver.V)
"""
GYMNASIUM_SCRIPT = """
import gymnasium
import numpy as np

env, rng, q = gymnasium.make("FrozenLake-v1"), np.random.default_rng(0), np.zeros((16, 4))
state, _ = env.reset(seed=0)
for _ in range(1000):
    action = int(rng.integers(4)) if rng.random() < 0.5 else int(q[state].argmax())
    next_state, reward, terminated, truncated, _ = env.step(action)
    target = reward + 0.99 * q[next_state].max() * (not terminated)
    q[state, action] += 0.1 * (target - q[state, action])
    state = env.reset()[0] if terminated or truncated else next_state
print(q)
"""
SOLVE, TRAIN = "solve four-by-three", "train frozen-lake --steps 1000"
COMMANDS = SOLVE, TRAIN, "snapshot --steps 300"


@contextmanager
def empty_cache():
    """Yield the environment variables of a first run."""
    with tempfile.TemporaryDirectory() as directory:
        yield {"NUMBA_CACHE_DIR": directory}


def time_process(*command, env=None):
    start_time = time.perf_counter()
    subprocess.run(command, env=os.environ | (env or {}), capture_output=True, check=True)
    return time.perf_counter() - start_time


def time_cold_process(*command):
    with empty_cache() as env:
        return time_process(*command, env=env)


def compute_medians(measurements):
    """Call each function in turn, many times, so that all meet the same machine load."""
    samples = [[measure() for measure in measurements.values()] for _ in range(REPEAT_COUNT)]
    medians = map(statistics.median, zip(*samples, strict=True))
    return dict(zip(measurements, medians, strict=True))


def report_ratio(work, seconds, baseline_seconds, max_ratio):
    ratio = seconds / baseline_seconds
    measured = f"{ratio:.2f}× ({seconds:.2f} s against {baseline_seconds:.2f} s)"
    row(work, measured, f"≤ {max_ratio}×", ratio <= max_ratio)


def measure_commands():
    measurements = {}
    for line in COMMANDS:
        command = RLTUI, *line.split()
        time_process(*command, env={"RLTUI_COMPILE": "always"})  # Fills the cache.
        measurements[line, "cold"] = lambda command=command: time_cold_process(*command)
        measurements[line, "warm"] = lambda command=command: time_process(*command)
    measurements["mdptoolbox"] = lambda: time_process(sys.executable, "-c", MDPTOOLBOX_SCRIPT)
    measurements["gymnasium"] = lambda: time_process(sys.executable, "-c", GYMNASIUM_SCRIPT)
    seconds = compute_medians(measurements)
    for line in COMMANDS:
        report_ratio(
            f"`{line}`, cold against warm", seconds[line, "cold"], seconds[line, "warm"], 1.2
        )
    solve, train = seconds[SOLVE, "cold"], seconds[TRAIN, "cold"]
    report_ratio("That `solve`, cold, against pymdptoolbox", solve, seconds["mdptoolbox"], 0.8)
    report_ratio("That `train`, cold, against Gymnasium", train, seconds["gymnasium"], 2)
    for line in ("train frozen-lake", "train frozen-lake --steps 1e7"):
        cold, warm = time_cold_process(RLTUI, *line.split()), time_process(RLTUI, *line.split())
        row(f"`{line}`, cold and warm", f"{cold:.1f} and {warm:.1f} s")


def time_launch(*command, env=None, presses_step=True):
    """Return the seconds until the first frame, and from there until the first step."""
    start_time = time.perf_counter()
    with Terminal(*command, env=env) as terminal:
        wait_for(terminal, b"quit")
        frame_seconds = time.perf_counter() - start_time
        step_seconds = answer_time(terminal, "s", b"step 1 ") if presses_step else 0
        terminal.send("q" if presses_step else "\x11")  # A killed app's worker would slow the next.
        terminal.status()
    return frame_seconds, step_seconds


def measure_launch():
    samples = []
    for _ in range(REPEAT_COUNT):
        with empty_cache() as env:
            baseline, _ = time_launch(sys.executable, "-c", EMPTY_APP, presses_step=False)
            samples.append((baseline, *time_launch(RLTUI, env=env), *time_launch(RLTUI)))
    baseline, *seconds = map(statistics.median, zip(*samples, strict=True))
    for cache, (frame, step) in {"cold": seconds[:2], "warm": seconds[2:]}.items():
        report_ratio(f"First frame, {cache}, against an empty Textual app", frame, baseline, 1.5)
        at_most(f"From the first frame to the first step, {cache}", step, 0.3, "s")


def measure_keys_while_compiling():
    with empty_cache() as env, Terminal(RLTUI, env=env) as terminal:
        wait_for(terminal, b"quit")
        end_time, latencies = time.perf_counter() + 15, []
        while time.perf_counter() < end_time:
            latencies.append(answer_time(terminal, "s", f"step {len(latencies) + 1} ".encode()))
            drain(terminal, 0.05)
    work = f"Slowest of {len(latencies)} steps in the first 15 s, while compiling"
    at_most(work, 1000 * max(latencies), 150, "ms")


def measure_lesson(name):
    slides, waits = Access().lesson(name).slides, []
    with empty_cache() as env, Terminal(RLTUI, name, env=env) as terminal:
        for number, slide in enumerate(slides, 1):
            start_time = time.perf_counter()
            terminal.send("n" if number > 1 else "")
            moment = slide.moment
            position = {"learn": moment.script.shown.step, "mean": moment.mean.step}[
                moment.view.page
            ]
            terminal.expect(rf"(?s)(step|sample) {position:,} .*▌{number}/{len(slides)} ")
            waits.append(time.perf_counter() - start_time)
            drain(terminal, SLIDE_SECONDS)
    at_most(f"Longest wait in `{name}`, cold, at {SLIDE_SECONDS} s a slide", max(waits), 1, "s")


def measure_server():
    with empty_cache() as env:
        start_time = time.perf_counter()
        options = {"env": os.environ | env, "stderr": subprocess.DEVNULL}
        with Served("--open", "--host-key", "key", **options) as server, server.ssh() as guest:
            wait_for(guest, b"quit")
            at_most(
                "`serve`, cold, until a guest sees the app",
                time.perf_counter() - start_time,
                3,
                "s",
            )
            at_most("That guest's first step", answer_time(guest, "s", b"step 1 "), 0.3, "s")


def run():
    measure_commands()
    measure_launch()
    measure_keys_while_compiling()
    measure_server()
    for name in ("tour", "lecture"):
        measure_lesson(name)
