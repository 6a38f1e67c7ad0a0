"""Steps a second, beside JAX and a plain Gymnasium loop, on the slippery 8×8 frozen lake."""

import os
import runpy
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import gymnasium
import jax
import numpy as np
import psutil

import rltui
from tests.benchmarks import jax_peer
from tests.benchmarks.measuring import EXAMPLE_AGENT, at_least, best_time, command_time, row

LAKE = "frozen-lake-8x8"
OURS, JAX, GYMNASIUM, EACH_SEED = 10**9, 2**23, 300_000, 2**17
LISTS = """
import random

class MyAgent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma = [[0.0] * actions for _ in range(states)], gamma

    def choose(self, state):
        return random.randrange(4)

    def update(self, state, action, reward, after, ended):
        target = reward + (0 if ended else self.gamma * max(self.table[after]))
        self.table[state][action] += 0.1 * (target - self.table[state][action])
"""


def gymnasium_loop(agent, epsilon, gamma):
    env, rng = gymnasium.make("FrozenLake8x8-v1").unwrapped, np.random.default_rng(0)
    table, counts = np.zeros((2, 64, 1 if agent == "td" else 4))
    state, _ = env.reset(seed=0)
    for _ in range(GYMNASIUM):
        # A row that has learned nothing is all ties, which are broken at random.
        action = int(table[state].argmax()) if epsilon < 1 else 0
        if epsilon == 1 or not table[state, action] or rng.random() < epsilon:
            action = int(rng.integers(4))
        after, reward, ended, _, _ = env.step(action)
        entry = state, 0 if agent == "td" else action
        counts[entry] += 1
        target = reward + gamma * table[after].max() * (not ended)
        table[entry] += 30 / (29 + counts[entry]) * (target - table[entry])
        state = env.reset()[0] if ended else after
    return table


def check_agreement(tables, world, options, steps):
    """After the same number of steps, the peer's mean value is where ours is."""
    ours = [
        rltui.train(world, steps=steps, seed=seed, **options).values.mean() for seed in range(20)
    ]
    theirs = np.asarray(tables).max(axis=-1).mean()
    assert abs(theirs - np.mean(ours)) < 4 * np.std(ours), (options, theirs, ours)


@contextmanager
def on_one_core():
    cores = os.sched_getaffinity(0)
    for thread in psutil.Process().threads():
        os.sched_setaffinity(thread.id, {min(cores)})
    yield
    for thread in psutil.Process().threads():
        os.sched_setaffinity(thread.id, cores)


def scan_seconds(agent, epsilon):
    scan = jax.jit(jax_peer.learner(rltui.load(LAKE).build_mdp(), agent, epsilon, JAX))
    return best_time(lambda: scan(jax.random.key(0)).block_until_ready())[0]


def measure(name, options):
    world, key = rltui.load(LAKE), jax.random.key(0)
    mdp, agent, epsilon = world.build_mdp(), options["agent"], options["epsilon"]
    flags = [part for option, value in options.items() for part in (f"--{option}", value)]
    command_time("train", LAKE, *flags)
    ours = OURS / command_time("train", LAKE, "--steps", OURS, *flags)

    scan = jax.jit(jax_peer.learner(mdp, agent, epsilon, JAX))
    seconds, table = best_time(lambda: scan(key).block_until_ready())
    with on_one_core():  # This can spare it passing work between its threads.
        seconds = min(seconds, best_time(lambda: scan(key).block_until_ready())[0])
    check_agreement(table, world, options, JAX)
    detail = f"{ours / 1e6:.0f} against {JAX / seconds / 1e6:.0f} million steps/s"
    at_least(
        f"{name}: `train` against a JAX scan",
        ours * seconds / JAX,
        3 if epsilon == 1 else 4,
        detail,
    )

    with on_one_core(), ProcessPoolExecutor(1, get_context("spawn")) as process:
        theirs = JAX / process.submit(scan_seconds, agent, epsilon).result()
    detail = f"{ours / theirs:.1f}× (against {theirs / 1e6:.0f} million)"
    row(f"{name}: the same, with JAX started on one core", detail)

    seconds, table = best_time(lambda: gymnasium_loop(agent, epsilon, mdp.gamma), 2)
    check_agreement(table, world, options, GYMNASIUM)
    detail = f"against {GYMNASIUM / seconds / 1e6:.2f} million"
    at_least(f"{name}: `train` against Gymnasium", ours * seconds / GYMNASIUM, 300, detail)

    many = jax.jit(jax.vmap(jax_peer.learner(mdp, agent, epsilon, EACH_SEED)))
    seconds, tables = best_time(lambda: many(jax.random.split(key, 256)).block_until_ready(), 4)
    check_agreement(tables, world, options, EACH_SEED)
    theirs = 256 * EACH_SEED / seconds
    compare = "compare", LAKE, "--runs", 256, "--steps", OURS // 256, *flags
    both, one = (OURS / command_time(*compare, "--threads", n, repeats=2) for n in (2, 1))
    detail = f"{both / 1e6:.0f} against {theirs / 1e6:.0f} million steps/s"
    at_least(f"{name}: `compare`, 256 seeds, against JAX `vmap`", both / theirs, 3, detail)
    detail = f"against {one / 1e6:.0f} million"
    at_least(f"{name}: `compare`, two threads against one", both / one, 1.7, detail)


def python_agent():
    """The bare loop has no world at all."""
    for name, code in {
        "The manual's Python agent": EXAMPLE_AGENT,
        "One on plain lists": LISTS,
    }.items():
        Path("mine.py").write_text(code)
        theirs, steps = runpy.run_path("mine.py")["MyAgent"], 200_000

        def bare(theirs=theirs, steps=steps):
            agent = theirs(64, 4, 0.99, np.random.default_rng(0))
            for step in range(steps):
                agent.update(step & 63, agent.choose(step & 63), 0.0, 5, False)

        rltui.train(LAKE, agent=theirs, steps=1)
        ours = best_time(partial(rltui.train, LAKE, agent=theirs, steps=steps))[0]
        ratio, work = ours / best_time(bare)[0], f"{name}, against its own calls in a bare loop"
        row(work, f"{ratio:.1f}× the time ({ours / steps * 1e6:.1f} µs a step)", "≤ 2×", ratio <= 2)


def short_runs():
    many, one = (command_time("compare", "cliff", "--runs", n, "--steps", 1) for n in ("1e5", 1))
    row("`compare cliff --runs 1e5 --steps 1`", f"{many:.2f} s (one run takes {one:.2f} s)")
    seconds, _ = best_time(lambda: rltui.compare("cliff", runs=100_000, steps=1))
    row("The same from Python", f"{seconds:.2f} s")


def run():
    python_agent()
    short_runs()
    for name, agent, epsilon in [
        ("TD(0)", "td", 1),
        ("Q-learning, ε = 1", "q", 1),
        ("Q-learning, ε = 0.1", "q", 0.1),
    ]:
        measure(name, {"agent": agent, "epsilon": epsilon, "starts": "start"})
