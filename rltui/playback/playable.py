"""Something that a `Player` can step through and show."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import Generic, NamedTuple, TypeVar

from rltui.errors import InputError
from rltui.pace import Pace
from rltui.playback.messages import GoTo, Move, News, Order, Progress, Reset, Undo

F = TypeVar("F")
Work = Generator[Progress | News, None, None]  # It can be stopped wherever it yields progress.

SLICE_SECONDS = 0.008
NOTHING_TO_UNDO = "nothing has been reset, so there is nothing to bring back"


class Focus(NamedTuple):
    """Where the user is looking, so that a frame need hold only that part of a large world."""

    inspected: int | None = None  # A state; by default, the one last updated.
    centre: tuple[int, int] | None = None  # A cell; by default, the agent's.
    reach: tuple[int, int] = (60, 150)  # The most rows and columns that the screen can show.
    playing: int = 0  # If not 0, the seed of an episode of the learned policy to show.
    shows_returns: bool = False  # Whether the plot of returns is on any screen.


class Playable(ABC, Generic[F]):
    """Only `background_work` may be called from a second thread."""

    def __init__(self) -> None:
        self.pace = Pace(SLICE_SECONDS)
        self._before_reset: int | None = None

    @abstractmethod
    def frame(self, focus: Focus) -> F:
        """All that the screen needs, and nothing that will change."""

    def prepare(self) -> Work:
        """Slow work to do once, after the first frame and before the first order."""
        yield from ()

    def background_work(self, focus: Focus) -> bool:
        """Do some slow work that no step waits for. Returns whether there was any."""
        return False

    def carry_out(self, order: Order) -> Work:
        match order:
            case Move(steps):
                yield from self.carry_out(GoTo(max(self.step + steps, 0)))
            case GoTo(step):
                yield from self.seek(step)
            case Reset():
                self._before_reset = self.step or self._before_reset
                yield from self.seek(0)
            case Undo():
                if self._before_reset is None:
                    raise InputError(NOTHING_TO_UNDO)
                step, self._before_reset = self._before_reset, self.step
                yield from self.seek(step)
            case _:
                raise NotImplementedError(order)

    @property
    def step(self) -> int:
        return 0

    def approach(self, step: int) -> None:
        """Get, at once, to a step that is not past this one."""

    def forward(self, step: int) -> None:
        """Go on to this step, or to the end if that comes first."""

    def advance(self, step: int) -> bool:
        """Go on towards a step for one slice of time. Returns whether it moved."""
        before = self.step
        with self.pace.slice(lambda: self.step) as size:
            self.forward(min(step, before + size))
        return self.step > before

    def seek(self, step: int) -> Work:
        self.approach(step)
        begin = self.step
        while self.step < step and self.advance(step):
            yield Progress(f"going to step {step:,}", (self.step - begin) / (step - begin))
