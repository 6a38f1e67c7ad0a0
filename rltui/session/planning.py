"""Planning by the textbook's methods, a round at a time, beside the exact answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace as replace_fields

from rltui.arrays import Floats
from rltui.errors import InputError
from rltui.mdp.planning import Method, Round, Sweeping, restrict_policy
from rltui.mdp.user_tables import FirstValues, FixedPolicy
from rltui.moment.moment import PlanState
from rltui.playback.messages import Order
from rltui.playback.playable import Focus, Playable, Work
from rltui.run.error import Reference
from rltui.run.setup import Setup
from rltui.run.task import Task
from rltui.session.board import Board, window_for
from rltui.spacing import next_round_number
from rltui.world.planned import get_untried_mask
from rltui.world.results import restrict_to_tried
from rltui.world.world import World


class Wording(NamedTuple):
    label: str
    round_name: str
    rule: str
    about: str


METHODS: dict[Method, Wording] = {
    "value-iteration": Wording(
        "Value iteration",
        "sweep",
        "V(s) ← max Q(s,·)",
        "Each sweep backs up every {noun} from {source}.",
    ),
    "policy-iteration": Wording(
        "Policy iteration",
        "round",
        "π(s) ← argmax Q(s,·)",
        "Each round makes the policy greedy, then evaluates it.",
    ),
    "policy-evaluation": Wording(
        "Policy evaluation",
        "sweep",
        "V(s) ← Σ π Q(s,·)",
        "Each sweep averages over the policy's actions, from {source}.",
    ),
}


class Plan(Order, frozen=True):
    """Plan on this map. By default, by the same method and for as many rounds as now."""

    world: World
    map_index: int
    policy: str | FixedPolicy  # To evaluate, or to begin policy iteration with.
    initial: FirstValues | None
    state: PlanState | None = None

    def is_about(self, other: "Plan") -> bool:
        return replace_fields(self, state=None) == replace_fields(other, state=None)


class SwitchMethod(Order, frozen=True):
    method: Method | None = None  # By default, the next.


class ChangeSweeps(Order, frozen=True):
    in_place: bool
    tolerance: float


@dataclass(frozen=True, eq=False)
class PlanFrame:
    board: Board
    method: Wording
    policy: str | FixedPolicy
    chances: Floats | None  # The inspected state's, under a policy that is being evaluated.
    round: Round | None  # None until the first has been worked out.
    inspected: int
    errors: tuple[tuple[int, float], ...]  # Each round's number, and its largest error.
    is_finished: bool
    state: PlanState
    trouble: InputError | None  # Why there is no exact answer.

    def without_answer(self) -> "PlanFrame":
        board = self.board.without_answer()
        if board.best is not None and not (board.step or board.shows_policy):
            # These arrows are a backup that no one has asked for. In a bandit they are the answer.
            board = replace(board, best=np.zeros_like(board.best))
        return replace(self, board=board, errors=())


class Planning(Playable[PlanFrame]):
    def __init__(self, first: Plan) -> None:
        super().__init__()
        self._first = self._plan = first
        self._how = first.state or PlanState()
        self._task = _task(first, self._how)
        self._step, self._is_finished = 0, False
        self._round: Round | None = None
        self._start_error: InputError | None = None  # Why round 0 could not be computed.
        self._chances: Floats | None = None
        self._errors: list[tuple[int, float]] = []

    @property
    def step(self) -> int:
        return self._step

    def prepare(self) -> Work:
        yield from self.carry_out(self._first)

    def carry_out(self, order: Order) -> Work:
        match order:
            case Plan():
                self._plan, self._how = order, order.state or self._state()
                self._begin()
                yield from self.seek(self._how.step)
            case SwitchMethod(method):
                names = list(METHODS)
                following = names[(names.index(self._how.method) + 1) % len(names)]
                self._how = replace_fields(self._how, method=method or following)
                self._begin()
            case ChangeSweeps(in_place, tolerance):
                state = replace_fields(self._state(), in_place=in_place, tolerance=tolerance)
                yield from self.carry_out(replace_fields(self._plan, state=state))
            case _:
                yield from super().carry_out(order)

    def approach(self, step: int) -> None:
        if step < self._step:  # Rounds are cheaper to do again than to keep.
            self._begin()

    def forward(self, step: int) -> None:
        while self._step < step and not self._is_finished:
            following = next(self._rounds, None)
            self._is_finished = following is None
            if following:
                self._round, self._step = following, self._step + 1
                if not self._errors or self._step == next_round_number(self._errors[-1][0], 64):
                    self._errors.append((self._step, self._error()))

    def frame(self, focus: Focus) -> PlanFrame:
        world, mdp, current = self._task.world, self._task.mdp, self._round
        start, known = int(mdp.starts[0]), self._task.reference_so_far
        window = window_for(focus, world, start)
        values = window.cut(world, current.values if current else np.zeros(mdp.states))
        board = Board(
            world=world,
            map_index=self._task.map_index,
            mdp=mdp,
            reference=known if isinstance(known, Reference) else None,
            goal="V^π" if self._chances is not None else "V*",
            window=window,
            values=values,
            known=np.full(values.shape, current is not None),
            q=window.cut(world, current.q) if current else None,
            best=window.cut(world, current.policy) if current else None,
            shows_policy=self._how.method == "policy-iteration",
            is_evaluation=self._how.method == "policy-evaluation",
            follows_optimal=self._chances is not None and self._plan.policy == "optimal",
            hides_answer=world.is_estimate,
            step=self._step,
        )
        errors = (*self._errors, (self._step, self._error())) if current else ()
        pointed = focus.inspected
        inspected = start if pointed is None else min(pointed, mdp.states - 1)
        has_begun = current is not None or self._start_error is not None
        answer_error = known if isinstance(known, InputError) and not world.is_estimate else None
        return PlanFrame(
            board=board,
            method=METHODS[self._how.method],
            policy=self._plan.policy,
            chances=None if self._chances is None else self._chances[inspected],
            round=current,
            inspected=inspected,
            errors=errors,
            is_finished=self._is_finished,
            state=self._state() if has_begun else self._first.state or self._state(),
            trouble=self._start_error or answer_error,
        )

    def _state(self) -> PlanState:
        """It is known to be finished only once a further round has been tried."""
        return replace_fields(self._how, step=self._step + self._is_finished)

    def _begin(self) -> None:
        plan, how = self._plan, self._how
        task = _task(plan, how)
        if (task.setup, task.map_index) != (self._task.setup, self._task.map_index):
            self._task = task
        initial = plan.initial.state_values(task.mdp) if plan.initial else None
        untried = get_untried_mask(plan.world)
        action_mask = None if untried is None else restrict_to_tried(task.mdp.offered(), untried)
        sweeping = Sweeping(how.in_place, how.tolerance, initial, action_mask)
        self._rounds: Iterator[Round] = iter(())
        self._round = self._chances = self._start_error = None
        self._step, self._is_finished, self._errors = -1, False, []
        try:
            self._rounds = task.model.rounds(how.method, plan.policy, sweeping)
            if how.method == "policy-evaluation":
                self._chances = task.model.policy(plan.policy)
                if action_mask is not None:
                    self._chances = restrict_policy(self._chances, action_mask)
            self.forward(0)
        except InputError as error:
            self._start_error = error
            raise
        finally:
            self._step = 0

    def _error(self) -> float:
        with suppress(InputError):
            exact = self._task.reference.values
            if self._round:
                finite = np.isfinite(exact)
                return float(np.abs(self._round.values[finite] - exact[finite]).max(initial=0))
        return np.nan


def _task(plan: Plan, how: PlanState) -> Task:
    """One that is measured in every state: against V*, or the values of the policy."""
    evaluated = {"agent": "td", "policy": plan.policy} if how.method == "policy-evaluation" else {}
    setup = Setup.plain(plan.world).with_values({"starts": "random", **evaluated})
    return Task(setup, plan.map_index)
