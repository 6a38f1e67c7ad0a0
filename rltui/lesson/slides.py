"""A slide as it is written, and the moment that it stands for."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from rltui import files
from rltui.agents.options import NAMED_POLICIES, names_a_file
from rltui.errors import InputError, Place, at, quoted, unknown
from rltui.exercise import questions
from rltui.exercise.questions import Question
from rltui.mean.playable import MeanState
from rltui.moment import mistakes
from rltui.moment.commands import Command, SideBySide, Values, Written
from rltui.moment.moment import GridView, Moment, PageName, PlanState, View
from rltui.moment.script import Script, validate_command_count, with_values
from rltui.moment.validation import COMPARISON_DEFAULTS, validate_comparison, validate_view
from rltui.playback.messages import GoTo
from rltui.run.setup import Setup, names_a_table
from rltui.world import bundled
from rltui.world.text.overrides import parse_overrides
from rltui.world.text.reader import parse_world
from rltui.world.world import World

NO_CODE = "a lesson never runs code; use one of rltui's own agents"

Steps = Annotated[float, Meta(ge=0, le=1e18, multiple_of=1)]  # So that 1e6 can be written.


class WrittenSlide(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    title: str = ""
    caption: str = ""
    world: str | None = None
    name: str | None = None
    overrides: tuple[str, ...] = ()
    steps: str | None = None
    agent: str | None = None
    options: Values = {}
    versus: Values | None = None
    log: tuple[Command, ...] = ()
    step: Steps | None = None
    until: Steps | None = None
    page: PageName | None = None
    view: GridView | View = View()
    cursor: tuple[int, int] | str | None = None
    hide_answer: bool | None = None
    mean: MeanState = MeanState()
    plan: PlanState = PlanState()
    compare: dict[str, str | int | float] | None = None
    question: Question | None = None


class Slide(NamedTuple):
    title: str
    caption: str
    moment: Moment
    until: int | None  # Where `space` stops.
    question: Question | None


class Sources(NamedTuple):
    """Where the names in a lesson lead."""

    worlds: Mapping[str, str]  # The lesson's own.
    folder: Path | None  # None if it has no file, and so can name none.

    def text_of(self, name: str, what: str) -> str:
        if self.folder and (self.folder / name).is_file():
            return files.read_text(self.folder / name, files.MOST_TABLE_BYTES)
        known = [*self.worlds, *bundled.names()] if what == "world" else []
        if "did you mean" in (error := unknown(what, name, known)).problem:
            raise error
        raise InputError(f"there is no {what} {name}; a file is looked for in the lesson's folder")


def slide_of(written: WrittenSlide, sources: Sources, place: Callable[[str], Place]) -> Slide:
    """`place` finds one of the slide's keys in the file."""
    with at(lambda: place("log")):
        validate_command_count(len(written.log))
    setup = _first_setup(written, sources, place)
    with mistakes.inside_command(lambda: place("log")):
        script = Script.opening(setup).apply_commands(written.log)
    if written.versus is not None:
        with at(lambda: place("versus")):
            script = script.after(SideBySide(_values(written.versus, sources, setup.world)))
    view, mean, plan = _view(written, setup.world, place), written.mean, written.plan
    _validate_keys(written, view.page, place)
    if written.step is not None and view.page == "mean":
        mean = replace(mean, step=int(written.step))
    elif written.step is not None and view.page == "plan":
        plan = replace(plan, step=int(written.step))
    elif written.step is not None:
        script = script.after(GoTo(int(written.step)))
    with at(lambda: place("mean")):
        mean.new_run()
    typed = {name: str(value) for name, value in (written.compare or {}).items()}
    compare = COMPARISON_DEFAULTS | typed if typed else None
    with at(lambda: place("compare")):
        if ".py" in typed.get("agent", ""):
            raise InputError(NO_CODE)
        validate_comparison(compare, script)
        if compare and view.page == "compare" and setup.world.is_estimate:
            raise InputError("compare takes new steps in a world; add world to this slide")
    with at(lambda: place("view")):
        validate_view(view, script)
    with at(lambda: place("question")):
        if written.question:
            questions.check(written.question, script.shown.setup.world)
    moment = Moment(script, view, mean, plan, compare)
    until = None if written.until is None else int(written.until)
    return Slide(written.title, " ".join(written.caption.split()), moment, until, written.question)


def _validate_keys(written: WrittenSlide, page: PageName, locate: Callable[[str], Place]) -> None:
    """Refuse a key that has no effect on `page`, or that conflicts with its nested form."""
    if written.until is not None and page == "compare":
        raise InputError("until does not apply to the compare page; remove it", locate("until"))
    view = written.view if isinstance(written.view, View) else View()
    page_steps = {"mean": written.mean.step, "plan": written.plan.step}
    nested_values = {
        ("agent", "options"): written.options.get("agent"),
        ("step", page): page_steps.get(page) or None,
        ("page", "view"): None if view.page == View().page else view.page,
        ("cursor", "view"): view.cursor,
        ("hide_answer", "view"): view.hide_answer or None,
    }
    for (key, table), nested_value in nested_values.items():
        value = getattr(written, key)
        if value is not None and nested_value is not None and value != nested_value:
            raise InputError(
                f"{key} conflicts with {table}.{key} = {quoted(nested_value)}; keep one",
                locate(key),
            )


def _first_setup(written: WrittenSlide, sources: Sources, place: Callable[[str], Place]) -> Setup:
    with at(lambda: place("overrides")):
        overrides = parse_overrides(written.overrides)
    world, given = None, None
    if written.world or written.steps is None:
        name, text = _named_text(written.world or bundled.DEFAULT, "world", sources, place)
        name = written.name or name
        with mistakes.inside_world(name if written.world == text else "", place("world")):
            # Any file that its [learn] table names is found from the lesson.
            path = sources.folder and sources.folder / name
            world = parse_world(text, name, overrides, path)
            setup = Setup.of(world)
    if written.steps is not None:
        from rltui.world.text.experience import read_experience

        name, text = _named_text(written.steps, "steps", sources, place)
        with mistakes.inside_world(name if written.steps == text else "", place("steps")):
            world, given = read_experience(
                text, name if world else written.name or name, world, overrides
            )
            setup = Setup.of(world).with_experience(given)
    assert world
    with at(lambda: place("agent")):
        setup = with_values(
            setup, _values({"agent": written.agent} if written.agent else {}, sources, world), None
        )
    with at(lambda: place("options")):
        setup = with_values(setup, _values(written.options, sources, world), None)
        setup.first_values()
    return setup


def _named_text(
    given: str, key: str, sources: Sources, place: Callable[[str], Place]
) -> tuple[str, str]:
    """A name of the lesson's own, a bundled one, a file, or else the text itself."""
    if "\n" in given:
        return key, given
    if given in sources.worlds:
        return given, sources.worlds[given]
    if key == "world" and given in bundled.list_accepted_names():
        return given, bundled.text(given)
    if " " in given and not Path(given).suffix[1:].isalpha():  # A map of one row.
        return key, given
    with at(lambda: place(key)):
        return given, sources.text_of(given, key)


def _values(values: Mapping[str, object], sources: Sources, world: World) -> Values:
    """With any file of a policy, or of first values, read in."""
    if names_a_file(str(values.get("agent"))) or str(values.get("agent")).endswith(".py"):
        raise InputError(NO_CODE)
    read = dict(values)
    for name, value in values.items():
        is_policy = name == "policy" and value not in NAMED_POLICIES
        if isinstance(value, str) and (is_policy or (name == "initial" and names_a_table(value))):
            text = value if "\n" in value else sources.text_of(value, f"file for {name}")
            read[name] = Written("given" if "\n" in value else Path(value).name, table=text)
    return read  # type: ignore[return-value]


def _view(written: WrittenSlide, world: World, place: Callable[[str], Place]) -> View:
    """A question hides the answer, unless the slide says otherwise."""
    view = View(grid=written.view) if isinstance(written.view, str) else written.view
    hides = view.hide_answer or written.question is not None
    page = written.page or ("compare" if written.compare and view == View() else view.page)
    view = replace(
        view, page=page, hide_answer=hides if written.hide_answer is None else written.hide_answer
    )
    if written.cursor is None:
        return view
    with at(lambda: place("cursor")):
        cursor = (
            written.cursor if isinstance(written.cursor, str) else "({},{})".format(*written.cursor)
        )
        return replace(view, cursor=world.cell(world.find_state(cursor)))
