"""The state of the page that compares agents over many seeds."""

from collections.abc import Mapping
from typing import NamedTuple

from rltui.errors import InputError
from rltui.moment.script import OwnAgent
from rltui.moment.validation import create_experiment
from rltui.playback.messages import Order, Progress
from rltui.playback.playable import Focus, Playable, Work
from rltui.run.compare import Averages, Comparison, Experiment
from rltui.run.setup import Setup


class Compare(Order, frozen=True):
    base: Setup
    own: OwnAgent | None
    typed: Mapping[str, str]  # `runs`, `length`, and lists of values for options and settings.

    def experiment(self, threads: int | None = None) -> Experiment:
        """This also checks it."""
        if self.base.world.is_estimate:
            raise InputError("comparing takes new steps in a world, and these steps came with none")
        return create_experiment(self.base, self.own, self.typed, threads)


class Results(NamedTuple):
    experiment: Experiment
    curves: list[Averages]


class Comparing(Playable[Results | None]):
    def __init__(self, threads: int | None) -> None:
        super().__init__()
        self._threads = threads
        self._results: Results | None = None

    def frame(self, focus: Focus) -> Results | None:
        return self._results

    def carry_out(self, order: Order) -> Work:
        assert isinstance(order, Compare)
        self._results, experiment = None, order.experiment(self._threads)
        comparison = Comparison(experiment)
        for share in comparison:
            yield Progress("comparing", share)
        self._results = Results(experiment, comparison.results)
