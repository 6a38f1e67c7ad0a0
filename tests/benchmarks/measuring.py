"""Timing, and the rows of the report."""

import re
import selectors
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import rltui
from rltui.agents.registry import MODULES
from tests.benchmarks import worlds
from tests.support.terminal import RLTUI

_MANUAL = (Path(__file__).parents[2] / "docs" / "agents.md").read_text("utf-8")
EXAMPLE_AGENT = re.search(r"```python\n(.*?)```", _MANUAL, re.DOTALL)[1]


def row(work, measured, target="", is_met=None):
    verdict = "" if is_met is None else " ✓" if is_met else " **missed**"
    print(f"| {work} | {measured} | {target}{verdict} |", flush=True)


def at_least(work, ratio, target, detail):
    row(work, f"{ratio:,.1f}× ({detail})", f"≥ {target}×", ratio >= target)


def at_most(work, figure, limit, unit):
    row(work, f"{figure:.3g} {unit}", f"≤ {limit:g} {unit}", figure <= limit)


def best_time(work, repeats=3):
    """The shortest of a few tries, and the last result. Slow work is tried once."""
    times = []
    while len(times) < repeats and sum(times) < 5:
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def command(*arguments):
    """Run rltui. Returns the most memory it held, in MB."""
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen([RLTUI, *map(str, arguments)], **quiet)
    peak = 0
    while process.poll() is None:
        peak = max(peak, peak_megabytes(process.pid))
        time.sleep(0.002)
    assert process.returncode in (0, 2), arguments
    return peak


def command_time(*arguments, repeats=3):
    how = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    return best_time(lambda: subprocess.run([RLTUI, *map(str, arguments)], **how), repeats)[0]


def fill_cache():
    """Compile all that a server prefetches, so that its guests are measured without a compiler."""
    for agent in MODULES:
        rltui.train("four-by-three", agent=agent, steps=1)
    for gamma in (0.9, 1):
        rltui.train("cliff", gamma=gamma, steps=1)


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000 if "VmHWM" in status else 0


def world_file(kind, size, **settings):
    path = Path(f"{kind.__name__}-{size}.txt")
    path.write_text(worlds.world_text(kind(size), **settings))
    return path


def drain(terminal, seconds):
    """Read for a while. Returns what came."""
    begin, end = len(terminal.output), time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0:
        terminal.read(left)
    return bytes(terminal.output[begin:])


@contextmanager
def reading(terminals):
    """Keep reading these on another thread, as their screens would."""

    def read():
        with selectors.DefaultSelector() as selector:
            for terminal in terminals:
                selector.register(terminal.master, selectors.EVENT_READ, terminal)
            while not stop.is_set():
                for key, _ in selector.select(0.1):
                    key.data.read(0)

    stop, reader = threading.Event(), threading.Thread(target=read)
    reader.start()
    try:
        yield
    finally:
        stop.set()
        reader.join()


def wait_for(terminal, *signs, since=None):
    """Seconds until one of these bytes is written. No emulator slows the reading."""
    began, begin = time.perf_counter(), len(terminal.output) if since is None else since
    while not any(sign in terminal.output[begin:] for sign in signs):
        terminal.read(0.1)
        assert time.perf_counter() - began < 120, (signs, terminal.text.strip())
    return time.perf_counter() - began


def answer_time(terminal, key, *signs):
    while terminal.read(0):
        pass
    terminal.send(key)
    return wait_for(terminal, *signs)


def percentile_95(times):
    return 1000 * sorted(times)[int(0.95 * (len(times) - 1) + 0.5)]
