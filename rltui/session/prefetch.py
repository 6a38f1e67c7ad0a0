"""Decide which machine code the app loads in the background, and in what order."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rltui.agents import registry
from rltui.compiled.dispatch import prefetching
from rltui.compiled.policy import policy
from rltui.moment.moment import Moment
from rltui.moment.script import Script
from rltui.moment.validation import split_list
from rltui.run import prefetch
from rltui.run.setup import Setup
from rltui.session.opening import InLesson

if TYPE_CHECKING:
    from rltui.lesson.slides import Slide

# Below these, the interpreter opens a slide without a noticeable wait.
_MIN_STEP_COUNT, _MIN_STATE_COUNT = 3000, 500


class Prefetcher:
    """Prefetches for the run on screen and for a lesson's later slides, when either changes."""

    def __init__(self) -> None:
        self._previous_inputs: tuple[object, ...] = ()

    def update(self, script: Script, position: InLesson | None) -> None:
        """Queue what `script` and the slides from `position` on will need. It does not wait."""
        setup = script.shown.setup
        inputs = setup.agent, setup.options.by_episode, setup.given, position and position.bookmark
        if not policy.prefetches or inputs == self._previous_inputs:
            return
        self._previous_inputs = inputs
        slides = position.lesson.slides[position.bookmark.slide :] if position else ()
        prefetch_for_moments([Moment(script)], slides)


def prefetch_for_moments(moments: Sequence[Moment], slides: Sequence["Slide"]) -> None:
    """Prefetch for `moments` and `slides`. The slides that would be slow to open come first."""
    for slide in slides:
        _prefetch_for_opening(slide.moment, slide.until or 0)
    for moment in moments:
        for setup in _iterate_setups(moment.script):
            prefetch.prefetch_loop(setup)
    for agent in ("q", "td"):  # One key switches between these.
        prefetch.prefetch_agent(agent)
    for slide in slides:
        for setup in _iterate_setups(slide.moment.script):
            prefetch.prefetch_loop(setup)


def _prefetch_for_opening(moment: Moment, last_step: int) -> None:
    """Prefetch what `moment` needs to open, and to run to `last_step`, without a wait."""
    script = moment.script
    if script.first.world.size >= _MIN_STATE_COUNT:
        prefetch.prefetch_solver()
    if max(script.shown.step, last_step) >= _MIN_STEP_COUNT or moment.compare:
        for setup in _iterate_setups(script):
            prefetch.prefetch_loop(setup)
    for agent in split_list((moment.compare or {}).get("agent", "")):
        if agent in registry.MODULES:
            prefetch.prefetch_agent(agent)
    if moment.mean.step >= _MIN_STEP_COUNT:
        with prefetching():
            moment.mean.new_run().go_to(1)


def _iterate_setups(script: Script) -> Iterator[Setup]:
    yield script.shown.setup
    if script.rival is not None:
        yield script.rival_of(script.shown.setup)
