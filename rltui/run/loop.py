"""The one loop. A key press, full speed, `train`, `compare` and a rewind all come through here.

It takes a step from a source, lets the agent learn from it, and writes it in the journal.
"""

import functools
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rltui.agents.agent import Learner, Step, Update
from rltui.agents.luck import key_for
from rltui.arrays import Ints, Records
from rltui.compiled import inline
from rltui.compiled.dispatch import Kernel
from rltui.primitives import unlikely
from rltui.run.error import ErrorTarget, error_of
from rltui.run.given import given_start, given_step
from rltui.run.journal import (
    Drawn,
    Journal,
    Now,
    begin_episode,
    read_clock,
    record_step,
    tick,
)
from rltui.run.sampling import Choose, sample_start, sample_step

READING = np.dtype(
    [("error", "f8"), ("earned", "f8"), ("steps", "i8"), ("episodes", "i8"), ("terminated", "i8")]
)

# For estimates of the interpreter's time, which decide when the loop is compiled.
_TYPICAL_EPISODE_LENGTH = 20
_SECONDS_PER_UPDATE = 30e-6
_SECONDS_PER_ELEMENT = 0.5e-6


class Source(NamedTuple):
    """Where steps come from: two inline functions of the source's own data."""

    next_step: Callable[[Choose, Any, Learner, Now, int], Drawn]
    start: Callable[[Any, int, int], int]


SAMPLING, GIVEN = Source(sample_step, sample_start), Source(given_step, given_start)


class Reruns(NamedTuple):
    """Seeds to run one after another, each from step 0, without coming back to Python."""

    seeds: Ints
    state: Ints  # The memory that all of the run's arrays lie in,
    first_state: Ints  # and what it held at step 0.


NO_RERUNS = Reruns(*np.zeros((3, 0), np.uint64))

Loop = Kernel[Any, Learner, Journal, Ints, int, ErrorTarget, Reruns, Records, None]


@functools.cache
def loop_for(
    choose: Choose,
    learn: Callable[[Learner, Step], Update],
    refresh: Callable[[Learner], None],
    source: Source,
    calls_python: bool,
) -> Loop:
    next_step, start = source

    @inline
    def take(me: Learner, step: Step, now: Now) -> tuple[Now, Update]:
        update = learn(me, step)
        me.visits[step.state] += 1
        return tick(now, step, me.gamma), update

    @inline
    def run_to(data: Any, me: Learner, journal: Journal, stop: Ints, forced: int) -> None:
        """Run to a step or an episode, whichever comes first."""
        clock, last_step, last_episode = journal.clock[0], stop[0], stop[1]
        while clock["step"] < last_step and clock["episode"] < last_episode:
            now = read_clock(journal, last_step, last_episode)
            while True:
                drawn = next_step(choose, data, me, now, forced)
                if calls_python or unlikely(not drawn.is_routine):  # Python may raise at any step.
                    break
                now, _ = take(me, drawn.step, now)
            now, update = take(me, drawn.step, now)
            record_step(journal, now, drawn, update, me.gamma)
            if drawn.step.ended or drawn.step.cut:
                begin_episode(journal, start(data, me.key, now.step))

    def loop(
        data: Any,
        me: Learner,
        journal: Journal,
        stops: Ints,
        forced: int,
        target: ErrorTarget,
        reruns: Reruns,
        readings: Records,
    ) -> None:
        """Take a reading at each of `stops`: a row of them for this run, or for each rerun."""
        clock = journal.clock[0]
        for row in range(len(readings)):
            if len(reruns.seeds):
                for word in range(len(reruns.state)):
                    reruns.state[word] = reruns.first_state[word]
                me = Learner(*me[:-1], key_for(reruns.seeds[row]))
                begin_episode(journal, start(data, me.key, 0))
            for index in range(len(stops)):
                run_to(data, me, journal, stops[index], forced)
                if len(target.entries):
                    refresh(me)
                reading = readings[row, index]
                reading["error"] = error_of(me.values, target)[0]
                reading["steps"] = clock["step"] - clock["length"]
                reading["episodes"], reading["earned"] = clock["episode"], clock["all_earned"]
                reading["terminated"] = clock["terminated"]

    parts = (f"{each.__module__}.{each.__name__}" for each in (choose, learn, refresh, *source))
    variant = f"{learn.__module__.rpartition('.')[2]}_{zlib.crc32(' '.join(parts).encode()):08x}"
    # Without counting references, an exception from Python leaks none.
    return Kernel(
        loop,
        variant=variant,
        options={"nogil": not calls_python, "_nrt": False},
        estimate_seconds=_estimate_call_seconds,
        constructor=(loop_for, (choose, learn, refresh, source, calls_python)),
    )


def estimate_step_count(journal: Journal, last_step: int, last_episode: int) -> float:
    """Return about how many steps remain until the earlier of `last_step` and `last_episode`."""
    step, episode = int(journal.clock["step"][0]), int(journal.clock["episode"][0])
    episode_length = (step + _TYPICAL_EPISODE_LENGTH) / (episode + 1)
    return min(last_step - step, episode_length * (last_episode - episode))


def estimate_interpreted_seconds(agent_state: Learner, step_count: float) -> float:
    """Return about how long the interpreter needs for `step_count` steps, with their planning."""
    is_planning = hasattr(agent_state.memory, "model")
    return step_count * _SECONDS_PER_UPDATE * (1 + is_planning * agent_state.tuning.planning)


def _estimate_call_seconds(
    data: Any,
    agent_state: Learner,
    journal: Journal,
    stops: Ints,
    forced: int,
    target: ErrorTarget,
    reruns: Reruns,
    readings: Records,
) -> float:
    step_count = estimate_step_count(journal, *stops[-1].tolist())
    element_count = len(reruns.state) + len(stops) * len(target.entries)
    seconds = estimate_interpreted_seconds(agent_state, step_count)
    return len(readings) * (seconds + element_count * _SECONDS_PER_ELEMENT)
