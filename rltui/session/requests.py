"""Orders about worlds and files. Unlike commands, they are no part of a run, and are not logged."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rltui.moment.moment import Moment, PageName
from rltui.playback.messages import News, Order
from rltui.session.access import Stamp

if TYPE_CHECKING:
    from rltui.exercise.update import UpdateExercise


class Open(Order, frozen=True):
    """A world that is open already is returned to, but a saved moment opens as it was saved.
    The bundled world that is on screen is started again."""

    kind: Literal["named", "file", "draft", "lesson"]
    name: str


class ReturnTo(Order, frozen=True):
    """Go back to a file or draft that is open already, as it was left."""

    opened_by: Open


class Save(Order, frozen=True):
    path: Path
    seen: Stamp  # The file's stamp when the user agreed to replace it.


class Export(Order, frozen=True):
    path: Path
    format_content: Callable[[], str]  # Called on the Learn page's worker thread.


class ReloadWorld(Order, frozen=True):
    pass


class TurnSlide(Order, frozen=True):
    slides: int  # Negative to go back.


class AddSlide(Order, frozen=True):
    path: Path
    moment: Moment
    caption: str


class PoseStep(Order, frozen=True):
    """Make an exercise of the next step, and leave it untaken."""

    step_size: int = 0  # On the mean page, whose.


class ReloadAgent(Order, frozen=True):
    pass


@dataclass(frozen=True)
class Opened(News):
    """A saved moment or a slide was opened, and the other pages should follow it."""

    moment: Moment


@dataclass(frozen=True)
class Posed(News):
    page: PageName  # The page that requested it, which may no longer be on screen.
    exercise: "UpdateExercise"
