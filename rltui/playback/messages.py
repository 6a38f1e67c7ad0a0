"""What passes between the screen and a player: orders one way, and news the other."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from rltui.errors import InputError

StepNumber = Annotated[int, Meta(ge=0, le=10**18)]


class Order(Struct, frozen=True, tag_field="do", forbid_unknown_fields=True, omit_defaults=True):
    """Something for a player to do. Those with a `tag` of their own can be saved in a log."""


class GoTo(Order, frozen=True, tag="go"):
    step: StepNumber


class Reset(Order, frozen=True, tag="reset"):
    pass


class Undo(Order, frozen=True, tag="undo"):
    """Bring back what a reset put aside."""


class Move(Order, frozen=True):
    steps: int  # Negative to go back.


class FinishEpisode(Order, frozen=True):
    pass


class Progress(NamedTuple):
    doing: str
    share: float | None = None  # None when there is no telling.


class News:
    """Something that happened while an order was carried out."""


@dataclass(frozen=True)
class Said(News):
    text: str


@dataclass(frozen=True)
class Refused(News):
    error: InputError
    order: Order | None = None  # None if it was raised while preparing, running or drawing.


@dataclass(frozen=True)
class Crashed(News):
    """A bug. The app raises it again on its own thread."""

    error: Exception
