"""Timing rltui's solver in turns with its peers, by the processor time of one thread."""

import itertools
import math
import mmap
import os
import signal
import time
import traceback

import numpy as np

from tests.benchmarks.measuring import row
from tests.benchmarks.solver_peers import Model, quantecon, storm


def timed(work):
    began = time.thread_time()
    result = work()
    return time.thread_time() - began, result


def in_turns(*works, most=9):
    """The best time of each. They take turns, so that a busy machine slows them alike."""
    rounds = []
    while len(rounds) < most and np.sum(rounds) < 2.5:
        rounds.append([timed(work)[0] for work in works])
    return np.min(rounds, axis=0).tolist()


def fastest(methods, values, patience=None):
    """The time, name and function of the method that is soonest to agree with these values.

    If none does so within `patience` seconds, that is the time, and the others are None.
    """
    best = patience or math.inf, None, None
    for name, solve in methods:
        seconds, error = _tried(solve, values, min(1.2 * best[0] + 0.01, 3600))
        if error < 1.5e-6 and seconds < best[0]:
            best = seconds, name, solve
    return best


def race(name, mdp, solve, target, mixing=None, with_storm=True, factoring=False):
    """Print how many times as fast as the fastest peer this way of finding the values is."""
    model, values = Model.of(mdp, mixing), solve()[mdp.choices > 0]
    methods = quantecon(model, factoring or (not mdp.names and mdp.states <= 10**4))
    methods = itertools.chain(methods, storm(model) if with_storm else ())
    theirs, peer, rival = fastest(methods, values, None if mdp.gamma < 1 else 10)
    if not rival:
        return row(name, f"{in_turns(solve)[0]:.3g} s; no peer answered")
    if theirs < 1:
        ours, again = in_turns(solve, rival)
        theirs = min(theirs, again)
    else:
        (ours,) = in_turns(solve, most=3)
    measured = f"{theirs / ours:.2f}× ({ours:.3g} s against {theirs:.3g} s, {peer})"
    if not target or (mdp.names and theirs <= 0.005):
        return row(name, measured)
    return row(name, measured, f"≥ {target}×", theirs / ours >= target)


def _tried(solve, values, limit):
    """Its time and error. Storm cannot be interrupted, so each is tried in a new process."""
    result = np.frombuffer(mmap.mmap(-1, 16))
    result[:] = math.inf
    if not (child := os.fork()):
        try:
            # A new process pays for each page that it touches, so quick work is timed again.
            for _ in range(2):
                signal.setitimer(signal.ITIMER_VIRTUAL, limit)
                seconds, theirs = timed(solve)
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                result[:] = seconds, np.abs(np.asarray(theirs)[: len(values)] - values).max()
                if seconds > 0.3:
                    break
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    return result.tolist()
