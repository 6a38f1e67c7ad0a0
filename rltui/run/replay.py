"""A run that follows a history, and can go to any step of it, back or forth."""

import functools
import time

import numpy as np

from rltui.errors import InputError, quoted
from rltui.mdp.names import NOT_OFFERED
from rltui.run.checkpoints import Checkpoints
from rltui.run.curve import Curve
from rltui.run.history import Event, History, Position
from rltui.run.journal import FOREVER
from rltui.run.run import Run
from rltui.run.task import Task

LARGE = 100_000  # States. The exact answers of larger worlds are not kept for rewinding to.


class Replay:
    """Its run, curve and checkpoints are caches: each follows from the history alone."""

    def __init__(self, history: History, validates_moves: bool = False) -> None:
        """With `validates_moves`, an impossible driven move raises `InputError`. Otherwise a
        possible one is substituted, as it must be for a second agent that is in another state."""
        self.history = history
        self._validates_moves = validates_moves
        self._tasks = functools.lru_cache(16 if history.first.world.size < LARGE else 1)(Task)
        self.run, self._passed = Run(history.first, tasks=self._tasks), 0
        self.curve, self.checkpoints = Curve(self.run), Checkpoints(self.run)
        self._arrive()

    @property
    def step(self) -> int:
        return self.run.step

    @property
    def position(self) -> Position:
        return Position(self.step, self._passed)

    def follow(self, history: History) -> None:
        """Take up another history with the same first setup, and keep all that still holds."""
        shared, self.history = history.last_shared_with(self.history), history
        if shared:
            self.curve.forget_from(shared)
            self.checkpoints.forget_after(shared)
            if self.position > shared:
                self._go_back(shared.step)
            self._arrive()

    def approach(self, step: int) -> None:
        """Skip to the nearest known state that is not past `step`. `forward` does the rest."""
        checkpoint = self.checkpoints.latest(step)
        if step < self.step or (checkpoint and self.step < checkpoint.position.step):
            self._go_back(step)
            self._arrive()

    def forward(self, last_step: int, last_episode: int = FOREVER) -> None:
        """It stops early if the curve is backed up."""
        run, began = self.run, time.perf_counter()
        self._arrive()  # Again, in case a user's agent raised an error last time.
        while run.step < min(last_step, run.task.last_step) and run.episode < last_episode:
            event = self._next_event()
            if event and event.step == run.step:
                if self._validates_moves:
                    self.validate_move(event.action, event.outcome)
                run.drive(event.action, event.outcome)
                self._passed += 1
            else:
                ahead = event.step if event else FOREVER
                run.advance(
                    min(last_step, ahead, self.curve.due(run), run.task.until), last_episode
                )
            if self._arrive() and self.curve.is_backed_up:
                break
        self.checkpoints.note_work(run, self.position, time.perf_counter() - began)

    def validate_move(self, action: int, outcome: int) -> None:
        """Raise `InputError` unless the current state offers `action` with the index `outcome`."""
        task = self.run.task
        world = task.world
        state = int(self.run.clock["state"])
        action_name = world.all_actions[action]
        choice = int(world.choices_of(np.array([state]), np.array([action]), task.map_index)[0])
        if choice == NOT_OFFERED:
            from rltui.world.text.state_tables import not_offered

            raise not_offered(world, state, action_name, None, task.map_index)
        span = task.mdp.span_of(state, choice)
        if outcome >= span.stop - span.start:
            raise InputError(
                f"outcome must be from 0 to {span.stop - span.start - 1} for {quoted(action_name)} "
                f"in {world.describe_state(state)} at step {self.step:,}, not {outcome}"
            )

    def _next_event(self) -> Event | None:
        events = self.history.events
        return events[self._passed] if self._passed < len(events) else None

    def _go_back(self, step: int) -> None:
        if checkpoint := self.checkpoints.latest(step):
            self._passed = checkpoint.position.events
            self.run.restore(checkpoint.state, self.history.setup_after(self._passed))
        else:
            self.run, self._passed = Run(self.history.first, tasks=self._tasks), 0

    def _arrive(self) -> bool:
        """Make the changes that are due at this step. Returns whether the curve took a sample."""
        run, sampled = self.run, False
        while (event := self._next_event()) and event.is_change and event.step == run.step:
            sampled |= self.curve.sample(run, self.position)
            run.switch(event.setup)
            self._passed += 1
        last = self.history.events[self._passed - 1] if self._passed else None
        has_changed = last is not None and last.is_change and last.step == run.step
        if has_changed or self.curve.is_due(run):
            sampled |= self.curve.sample(run, self.position)
        return sampled
