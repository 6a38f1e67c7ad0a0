"""Copies of a run to rewind from, within a fixed amount of memory."""

import time
from typing import NamedTuple

import numpy as np

from rltui.arrays import bytes_in
from rltui.run.history import Position
from rltui.run.run import Run, State

MOST, MOST_BYTES = 64, 48 * 2**20
_WORK_BETWEEN = 0.015  # Seconds of learning, and so of replaying.
_WORK_BETWEEN_LARGE = 1.0


class Checkpoint(NamedTuple):
    position: Position
    state: State


class Checkpoints:
    """They are dense near the present and sparse far from it."""

    def __init__(self, run: Run) -> None:
        self._room = min(MOST, MOST_BYTES // bytes_in(run.state))
        self._kept: list[Checkpoint] = []
        self._work = self._copying = 0.0

    def note_work(self, run: Run, position: Position, seconds: float) -> None:
        self._work += seconds
        if self._room:
            is_due = self._work > max(_WORK_BETWEEN, 15 * self._copying)
        else:  # Its one copy waits until the solver, which needs more memory still, is done.
            is_due = self._work > _WORK_BETWEEN_LARGE and run.task.reference_so_far is not None
        if is_due:
            self.add(run, position)

    def set_aside(self) -> None:
        """Get back within the budget while another run has the user's attention."""
        if not self._room:
            self.clear()

    def clear(self) -> None:
        self._kept, self._work = [], 0.0

    def add(self, run: Run, position: Position) -> None:
        """Even a run too large for the budget keeps one, or each step back would start at 0."""
        kept = [each for each in self._kept if each.position.step != run.step]
        if len(kept) >= max(self._room, 1):
            steps = np.array(
                [0, *(each.position.step for each in kept), max(kept[-1].position.step, run.step)]
            )
            gap_left = (steps[2:] - steps[:-2]) / np.abs(steps[1:-1] - run.step)
            del kept[int(gap_left.argmin())]
        self._kept = kept  # Frees the old copy before the new one is made.
        began = time.thread_time()
        self._kept = sorted(
            [*kept, Checkpoint(position, run.copy_of_state())], key=lambda each: each.position
        )
        self._work, self._copying = 0.0, time.thread_time() - began

    def latest(self, step: int) -> Checkpoint | None:
        return next((each for each in reversed(self._kept) if each.position.step <= step), None)

    def forget_after(self, position: Position) -> None:
        self._kept = [each for each in self._kept if each.position <= position]
