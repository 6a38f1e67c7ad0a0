"""A moment: all that decides what is on screen."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from rltui.mdp.planning import Method
from rltui.mean.playable import MOST_SHOWN, MeanState
from rltui.moment.script import Script
from rltui.playback.messages import StepNumber

PageName = Literal["learn", "mean", "plan", "compare"]
GridView = Literal["values", "q", "counters", "exact", "error"]
Measure = Literal["error", "returns", "lengths"]


class View(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the user is looking at things. None of it changes a number."""

    page: PageName = "learn"
    grid: GridView = "values"
    mode: Literal["watch", "drive", "edit"] = "watch"  # What the arrows do.
    cursor: tuple[StepNumber, StepNumber] | None = None
    corner: tuple[StepNumber, StepNumber] | None = None  # Where the grid was scrolled to by then.
    action: int = 0  # How many actions past the likeliest one is inspected.
    detail: bool = False  # The cell's table and the returns, in place of the calmer panels.
    zoom: bool = False  # Only the grid and one equation.
    hide_answer: bool = False
    playing: StepNumber = 0  # How many times in a row the learned policy has been played.
    step_size: Annotated[int, Meta(ge=0, lt=MOST_SHOWN)] = 0  # Whose update page 2 shows.
    measure: Measure = "error"  # What the comparison plots.
    light: bool = False


class PlanState(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    method: Method = "value-iteration"
    step: StepNumber = 0
    in_place: bool = False
    tolerance: Annotated[float, Meta(ge=0)] = 0.0


class Bookmark(NamedTuple):
    lesson: str  # A bundled or served lesson's name, or a path.
    slide: int  # From 0.


class Moment(NamedTuple):
    script: Script
    view: View = View()
    mean: MeanState = MeanState()
    plan: PlanState = PlanState()
    compare: dict[str, str] | None = None  # The comparison's form, as it was filled in.

    # These three are stored only for recovery, never in a file that is handed round.
    path: Path | None = None  # The world's own file.
    draft: str | None = None  # The name under which its unsaved edits are kept.
    bookmark: Bookmark | None = None  # The slide that it began as.
