"""What the loop writes down: the clock, and the last few steps and episodes."""

from typing import NamedTuple

import numpy as np

from rltui.agents.agent import Step, Update
from rltui.arrays import Ints, Records, zeros_apart
from rltui.compiled import inline
from rltui.primitives import signed, unsigned

FOREVER = 2**62  # A step or an episode that is never reached.
TRAIL = 64

CLOCK = np.dtype(
    [
        *((name, "i8") for name in ("step", "episode", "state")),
        # Of the episode under way.
        *((name, "i8") for name in ("length", "absorbed")),
        *((name, "f8") for name in ("earned", "discounted", "discount")),
        # Sums over the episodes that are over.
        ("terminated", "i8"),  # How many reached a terminal state. The others were truncated.
        *((name, "f8") for name in ("all_earned", "all_discounted")),
        ("rewarded", "f8"),  # The sum of the rewards' sizes, to tell whether all were 0.
    ]
)
STEP = np.dtype(
    [
        *((name, "i8") for name in ("state", "action", "label", "next", "next_action", "n")),
        *(
            (name, "f8")
            for name in ("reward", "gamma", "alpha", "old", "next_value", "target", "new")
        ),
        *((name, "?") for name in ("ended", "cut")),
    ],
    align=True,
)
EPISODE = np.dtype([("length", "i8"), ("earned", "f8")])


class Now(NamedTuple):
    """The clock as the loop keeps it, in registers, from one recorded step to the next."""

    step: int
    state: int
    length: int
    earned: float
    discounted: float
    discount: float
    rewarded: float
    absorbed: int
    first_wanted: int  # The record of an earlier step would be written over before it was read.


class Drawn(NamedTuple):
    """A step that is about to be taken."""

    step: Step
    label: int  # Of its outcome.
    is_absorbed: bool  # It is in a state that is never left.
    is_routine: bool  # It needs no record, since it changes no more than `tick` does.


class Journal(NamedTuple):
    """Where a run is, and its recent past. All but the clock are rings, a power of two long."""

    clock: Records
    trail: Ints  # Each step's state, action and label in one number.
    steps: Records
    episodes: Records

    @classmethod
    def blank(cls, steps_kept: int, episodes_kept: int, has_trail: bool) -> "Journal":
        rings = zeros_apart(steps_kept, STEP), zeros_apart(episodes_kept, EPISODE)
        return cls(zeros_apart(1, CLOCK), zeros_apart(TRAIL if has_trail else 1, np.int64), *rings)

    def recent(self) -> list[tuple[int, int, int]]:
        """The state, action and label of the latest episode's last few steps, oldest first."""
        clock = self.clock[0]
        length = min(clock["length"] or self.episodes[0]["length"], TRAIL)
        packed = self.trail[np.arange(clock["step"] - length, clock["step"]) % TRAIL].tolist()
        return [(each & 0xFFFF_FFFF, each >> 32 & 0xFF_FFFF, each >> 56) for each in packed]


def unrolled(ring: Records, begin: int, end: int) -> Records:
    """Entries by their numbers, to be read before the run goes on. Nothing, if only one is kept."""
    if len(ring) == 1:
        return ring[:0]
    first, last = begin % len(ring), begin % len(ring) + end - begin
    return ring[first:last] if last <= len(ring) else ring[np.arange(first, last) % len(ring)]


@inline
def read_clock(journal: Journal, last_step: int, last_episode: int) -> Now:
    clock = journal.clock[0]
    may_stop = clock["episode"] + 1 == last_episode
    wants_all = len(journal.steps) > 1 or (may_stop and len(journal.trail) > 1)
    first_wanted = 0 if wants_all else last_step - len(journal.trail)
    counts = clock["step"], unsigned(clock["state"]), clock["length"]
    sums = clock["earned"], clock["discounted"], clock["discount"], clock["rewarded"]
    return Now(*counts, *sums, clock["absorbed"], first_wanted)


@inline
def tick(now: Now, step: Step, gamma: float) -> Now:
    return Now(
        now.step + 1,
        unsigned(step.next),
        now.length + 1,
        now.earned + step.reward,
        now.discounted + now.discount * step.reward,
        now.discount * gamma if now.discount > 1e-200 else 0.0,  # Tiny numbers multiply slowly.
        now.rewarded + abs(step.reward),
        now.absorbed,
        now.first_wanted,
    )


@inline
def record_step(journal: Journal, now: Now, drawn: Drawn, update: Update, gamma: float) -> None:
    """`now` is just after the step."""
    clock, step, label = journal.clock[0], drawn.step, drawn.label
    clock["absorbed"] += drawn.is_absorbed
    clock["step"], clock["state"], clock["length"] = now.step, now.state, now.length
    clock["earned"], clock["discounted"] = now.earned, now.discounted
    clock["discount"], clock["rewarded"] = now.discount, now.rewarded
    packed = signed(step.state) | signed(step.action) << 32 | signed(label) << 56
    journal.trail[unsigned(step.number & (len(journal.trail) - 1))] = packed
    line = journal.steps[unsigned(step.number & (len(journal.steps) - 1))]
    line["state"], line["action"], line["label"] = step.state, step.action, label
    line["reward"], line["next"], line["gamma"] = step.reward, step.next, gamma
    line["ended"], line["cut"] = step.ended, step.cut
    line["n"], line["alpha"], line["old"] = update.n, update.alpha, update.old
    line["next_value"], line["target"], line["new"] = update.next_value, update.target, update.new
    line["next_action"] = update.next_action
    if step.ended or step.cut:
        clock["terminated"] += step.ended
        close_episode(journal)


@inline
def close_episode(journal: Journal) -> None:
    clock = journal.clock[0]
    episode = journal.episodes[unsigned(clock["episode"] & (len(journal.episodes) - 1))]
    episode["length"], episode["earned"] = clock["length"], clock["earned"]
    clock["episode"] += 1
    clock["all_earned"] += clock["earned"]
    clock["all_discounted"] += clock["discounted"]


@inline
def begin_episode(journal: Journal, state: int) -> None:
    clock = journal.clock[0]
    clock["state"] = state
    clock["length"] = clock["absorbed"] = 0
    clock["earned"], clock["discounted"], clock["discount"] = 0.0, 0.0, 1.0
