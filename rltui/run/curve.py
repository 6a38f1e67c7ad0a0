"""How a run has fared so far: samples at fixed step numbers, so that batching cannot move them."""

from collections import deque
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.errors import InputError
from rltui.mdp.exact import Solution, expect_solves
from rltui.mdp.model import greedy, uniform
from rltui.run.error import Score, score
from rltui.run.history import Position
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.task import Task
from rltui.run.trial import trial
from rltui.spacing import next_round_number
from rltui.world.model import MapModel

MOST_STATES_EVALUATED = 2500  # Above this, the greedy policy's return is estimated by trying it.
_MAX_DEFERRED_SIZE = 2500  # Entries in a table whose greedy policy is kept, to evaluate on demand.
_TRIAL_STEPS = 200_000
_MOST_WAITING_BYTES = 16 * 2**20


class Sample(NamedTuple):
    step: int
    episodes: int
    all_discounted: float  # The sum of those episodes' returns.
    score: Score
    greedy_return: float  # NaN for an agent that only predicts, or until it has been evaluated.
    exact_return: float


class Curve:
    """Tables are copied as the run passes, and measured later, so that no step waits for that."""

    def __init__(self, run: Run) -> None:
        self._least_gap = 1 << (int(run.state.values.size**1.5) // 4000).bit_length()
        self._table_bytes = run.state.values.nbytes
        self._taken: list[_Point] = []
        self._pending: deque[_Point] = deque()  # The points of `_taken` that are not yet measured.
        self._unevaluated: deque[_Point] = deque()  # Those measured, but for the greedy return.
        self._last_greedy: tuple[MapModel, Flags, Solution] | None = None

    def due(self, run: Run) -> int:
        """The next round step."""
        return next_round_number(run.step, 16, self._least_gap)

    def is_due(self, run: Run) -> bool:
        """Whether this step is a round one, or the first on its map."""
        is_first = run.step in (0, *run.task.world.settings.change_at)
        return is_first or next_round_number(run.step - 1, 16, self._least_gap) == run.step

    @property
    def is_backed_up(self) -> bool:
        """Whether so many copies await measuring that the run should wait too."""
        return (len(self._pending) - 1) * self._table_bytes > _MOST_WAITING_BYTES

    def sample(self, run: Run, position: Position) -> bool:
        """Returns False if the run has been here before, and so the sample has been taken."""
        if self._taken and self._taken[-1].position >= position:
            return False
        point = _Point(run, position)
        self._taken.append(point)
        self._pending.append(point)
        return True

    def measure_one(self, defers_return: bool = False) -> bool:
        """Measure one sample, and return whether any was waiting. Another thread may call this.

        With `defers_return`, a small table's greedy return is left for `evaluate_one`.
        """
        pending = self._pending  # `forget_from` may replace the deque meanwhile.
        if not pending:
            return False
        self._measure(pending[0], defers_return)
        pending.popleft()
        return True

    def evaluate_one(self) -> bool:
        """Fill in one sample's `greedy_return`, and return whether any was waiting.

        That takes a solve, and few screens show it. Call it on the thread of `measure_one`.
        """
        if not self._unevaluated:
            return False
        point = self._unevaluated.popleft()
        if point.sample and point.greedy_policy:
            setup, map_index, action_mask = point.greedy_policy
            greedy_return = self._evaluate_policy(Task(setup, map_index), action_mask)
            point.sample = point.sample._replace(greedy_return=greedy_return)
        return True

    def until(self, step: int) -> tuple[Sample, ...]:
        return tuple(
            each.sample for each in self._taken if each.sample and each.position.step <= step
        )

    def forget_from(self, position: Position) -> None:
        for point in self._taken:
            if point.position >= position:
                point.greedy_policy = None
        self._taken = [each for each in self._taken if each.position < position]
        self._pending = deque(point for point in self._taken if point.unmeasured)

    def _measure(self, point: "_Point", defers_return: bool) -> None:
        if unmeasured := point.unmeasured:
            task, table = unmeasured
            try:
                scored = score(table, task.reference, task.mdp.offered())
                greedy_return = self._greedy_return(point, task, table, defers_return)
                exact_return = task.reference.start_value
                point.sample = Sample(*point.totals, scored, greedy_return, exact_return)
            except InputError:  # There is no exact answer to measure against; the screen says why.
                pass
            point.unmeasured = None

    def _greedy_return(self, point: "_Point", task: Task, table: Floats, defers: bool) -> float:
        if task.reference.worse is None or task.given:
            return np.nan
        if task.mdp.states > MOST_STATES_EVALUATED:
            return _tried_return(task, table)
        action_mask = greedy(table, task.mdp.offered())
        if not defers or table.size > _MAX_DEFERRED_SIZE:
            return self._evaluate_policy(task, action_mask)
        point.greedy_policy = task.setup, task.map_index, action_mask
        self._unevaluated.append(point)
        return np.nan

    def _evaluate_policy(self, task: Task, chosen: Flags) -> float:
        """Return the expected return of acting uniformly among the `chosen` actions."""
        last = self._last_greedy
        if last and last[0] is task.model and np.array_equal(last[1], chosen):
            return task.expected_return(last[2])
        expect_solves(task.mdp, len(self._pending) + len(self._unevaluated))
        try:
            solution = task.model.evaluate(uniform(chosen))
        except InputError:
            return np.nan
        self._last_greedy = task.model, chosen, solution
        return task.expected_return(solution)


class _Point:
    def __init__(self, run: Run, position: Position) -> None:
        self.position = position
        self.totals = run.step, run.episode, float(run.clock["all_discounted"])
        self.unmeasured: tuple[Task, Floats] | None = run.task, _copy_of(run)
        self.sample: Sample | None = None
        self.greedy_policy: tuple[Setup, int, Flags] | None = None  # With its map's index.


def _copy_of(run: Run) -> Floats:
    """A table that is all zeros, as at step 0, takes no memory until it is written to."""
    values = run.working_table()
    return values.copy() if run.step or values.any() else np.zeros(values.shape)


def _tried_return(task: Task, table: Floats) -> float:
    """The mean return of the greedy policy, over many steps."""
    run = trial(task, table)
    run.advance(_TRIAL_STEPS)
    if not run.episode:
        return float(run.clock["discounted"])
    return float(run.clock["all_discounted"] / run.episode)
