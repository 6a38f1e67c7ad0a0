"""The state of the page that estimates a mean."""

import dataclasses
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rltui import checks
from rltui.agents.schedule import Schedule, read_step_size
from rltui.errors import InputError
from rltui.mean.run import DEFAULT_ALPHAS, Estimates, MeanRun
from rltui.mean.sources import SOURCES, Source, typed_samples
from rltui.playback.messages import Order, StepNumber
from rltui.playback.playable import Focus, Playable, Work

MOST_SHOWN = 6  # Step sizes on the screen at once.


class MeanState(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    source: str = "die"  # A name, or the samples themselves.
    alphas: tuple[str, ...] = DEFAULT_ALPHAS
    seed: int = 0
    step: StepNumber = 0

    def new_run(self) -> MeanRun:
        """This also checks it."""
        if not 1 <= len(self.alphas) <= MOST_SHOWN:
            raise InputError(f"the screen shows from 1 to {MOST_SHOWN} step sizes; give that many")
        if self.source[:1].isalpha():
            source = SOURCES[checks.one_of("source", self.source, SOURCES)]
        else:
            source = typed_samples(self.source)
        schedules = [read_step_size("alpha", text) for text in self.alphas]
        return MeanRun(source, schedules, checks.whole("seed", self.seed))


class Estimate(Order, frozen=True):
    state: MeanState


class NextSource(Order, frozen=True):
    pass


class MeanFrame(NamedTuple):
    state: MeanState
    source: Source
    schedules: tuple[Schedule, ...]
    history: list[Estimates]  # Up to the present.

    def without_answer(self) -> "MeanFrame":
        return self._replace(source=dataclasses.replace(self.source, true_mean=None))


class Averaging(Playable[MeanFrame]):
    def __init__(self, state: MeanState) -> None:
        super().__init__()
        self._state, self._run, self._has_begun = state, state.new_run(), False

    @property
    def step(self) -> int:
        return self._run.now.n

    def prepare(self) -> Work:
        self._state.new_run().go_to(1)  # Compiles the update.
        yield from self.carry_out(Estimate(self._state))

    def carry_out(self, order: Order) -> Work:
        match order:
            case Estimate(state):
                self._state, self._run, self._has_begun = state, state.new_run(), True
                yield from self.seek(state.step)
            case NextSource():
                following = dict(zip(SOURCES, [*SOURCES][1:], strict=False))
                source = following.get(self._state.source, MeanState().source)
                yield from self.carry_out(Estimate(replace(self._state, source=source, step=0)))
            case _:
                yield from super().carry_out(order)

    def frame(self, focus: Focus) -> MeanFrame:
        state = replace(self._state, step=self.step) if self._has_begun else self._state
        return MeanFrame(state, self._run.source, self._run.schedules, self._run.history())

    def approach(self, step: int) -> None:
        self._run.approach(step)

    def forward(self, step: int) -> None:
        self._run.go_to(step)
