"""Saved moments: TOML that holds its own world. Reading one opens no file and runs no code."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import msgspec
import tomli

from rltui.agents.options import names_a_file
from rltui.errors import InputError, Place, at, quoted
from rltui.mean.playable import MeanState
from rltui.moment import mistakes
from rltui.moment.commands import Command, Values, as_values
from rltui.moment.moment import Bookmark, Moment, PlanState, View
from rltui.moment.script import MAX_COMMANDS, OwnAgent, Script, validate_command_count, with_values
from rltui.moment.signature import MOST_BYTES
from rltui.moment.validation import COMPARISON_DEFAULTS, validate_saved_comparison, validate_view
from rltui.playback.messages import GoTo, StepNumber
from rltui.run.setup import Setup
from rltui.world.text.overrides import override_text, parse_overrides, toml_value
from rltui.world.text.reader import parse_world
from rltui.world.world import World

FORMAT = 1

_HEADING = "# A moment saved by rltui. To open it: rltui FILE.run"
_COMMAND_TAG = re.compile(r"""\bdo[ \t]*=[ \t]*["']""")
_NOT_LITERAL = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


class _Document(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    format: int
    name: str = "world"
    path: str | None = None
    draft: str | None = None
    bookmark: Bookmark | None = None
    overrides: tuple[str, ...] = ()
    options: Values = {}
    view: View = View()
    mean: MeanState = MeanState()
    plan: PlanState = PlanState()
    compare: dict[str, str] | None = None
    log: tuple[Command, ...] = ()
    step: StepNumber | None = None  # A final `go`. It is written only if the log is full.
    steps_name: str = "steps"
    steps: str | None = None  # Given experience. Then the world may be empty.
    world: str  # Last, so that a file that is cut short is always noticed.


def moment_text(moment: Moment, for_recovery: bool = False) -> str:
    """Unless it is for recovery, the text names none of the user's folders."""
    script, (world, options, _, given) = moment.script, moment.script.first
    passes = {"passes": given.passes} if given else {}
    document = _Document(
        format=FORMAT,
        name=world.name if for_recovery else PurePath(world.name).name,
        path=str(moment.path.absolute()) if for_recovery and moment.path else None,
        draft=moment.draft if for_recovery else None,
        bookmark=moment.bookmark if for_recovery else None,
        overrides=tuple(override_text(*each) for each in world.header.overrides.items()),
        options=as_values(options.values() | passes, world),
        view=moment.view,
        mean=moment.mean,
        plan=moment.plan,
        compare=moment.compare,
        log=script.log[:MAX_COMMANDS],
        step=script.shown.step if len(script.log) > MAX_COMMANDS else None,
        steps_name=given.short_name if given else "steps",
        steps=given.text if given else None,
        world=world_as_text(world),
    )
    values = msgspec.to_builtins(document)
    if script.own and not for_recovery:
        _rename_own_agent(values, PurePath(script.own.name).name)
    text = "\n".join([_HEADING, *toml_lines(values)]) + "\n"
    if len(text.encode()) > MOST_BYTES:
        raise InputError(f"the moment is over the limit of {MOST_BYTES >> 20} MB; save the world")
    return text


def read_moment(
    text: str, source: str, own: OwnAgent | None = None, for_recovery: bool = False
) -> Moment:
    """`own` stands in for any agent of the user's own that the moment names."""
    place = partial(mistakes.place_of, source, text)
    with at(partial(place, "log")):
        # Counting tags in the text refuses a very long log before the time is spent to parse it.
        validate_command_count(len(_COMMAND_TAG.findall(text)))
    document = _decoded(text, source, own)
    with at(partial(place, "log")):
        validate_command_count(len(document.log))
    if document.steps is None and document.steps_name != "steps":
        raise InputError("steps_name is given without steps; remove it", place("steps_name"))
    path = Path(document.path) if for_recovery and document.path else None
    first = _first_setup(document, path, place)
    with at(partial(place, "options")):
        script = Script.opening(with_values(first, document.options, own), own)
    script = script.apply_commands(
        document.log, lambda index: mistakes.inside_command(partial(place, "log", index))
    )
    if document.step is not None:
        script = script.after(GoTo(document.step))
    with at(partial(place, "mean")):
        document.mean.new_run()
    compare = COMPARISON_DEFAULTS | document.compare if document.compare else None
    moment = Moment(script, document.view, document.mean, document.plan, compare)
    if for_recovery:  # Unsaved edits must be recovered, whatever the other pages hold.
        return moment._replace(path=path, draft=document.draft, bookmark=document.bookmark)
    with mistakes.inside_command(partial(place, "view")):
        validate_view(document.view, script)
    with mistakes.inside_command(partial(place, "compare")):
        validate_saved_comparison(compare, script)
    return moment


def world_as_text(world: World) -> str:
    if world.text or world.is_estimate:
        return world.text
    from rltui.world.text.writer import world_text

    return world_text(world, "")


def _first_setup(document: _Document, path: Path | None, place: Callable[[str], Place]) -> Setup:
    overrides, world = parse_overrides(document.overrides), None
    if document.world or document.steps is None:
        with mistakes.inside_world(document.name, place("world")):
            world = parse_world(document.world, document.name, overrides, path)
    if world and document.steps is None:
        return Setup.plain(world)
    from rltui.world.text.experience import read_experience

    with mistakes.inside_world(document.steps_name, place("steps")):
        world, given = read_experience(document.steps or "", document.steps_name, world, overrides)
    return Setup.plain(world).with_experience(given)


def _decoded(text: str, source: str, own: OwnAgent | None) -> _Document:
    try:
        values = tomli.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise mistakes.not_toml(source, text, error) from None
    version = values.get("format")
    if version != FORMAT:
        raise mistakes.wrong_format(version, FORMAT, mistakes.place_of(source, text, "format"))
    named = _rename_own_agent(values, own.name if own else "")
    if named and not own:
        raise InputError(
            f"this moment uses the agent {quoted(PurePath(named).name)}, and a saved moment never "
            f"runs code; if you trust that file, add --agent {named}",
            Place(source),
        )
    try:
        return msgspec.convert(values, _Document)
    except msgspec.ValidationError as error:
        raise mistakes.not_valid(source, text, error, _Document) from None


def _rename_own_agent(values: Any, name: str) -> str | None:
    """Wherever an agent is FILE.py:Class. Returns one of the names that it replaced."""
    found = None
    for part in values.values() if isinstance(values, dict) else values:
        if isinstance(part, dict | list | tuple):
            found = _rename_own_agent(part, name) or found
    if isinstance(values, dict) and isinstance(values.get("agent"), str):
        agents = [each.strip() for each in values["agent"].split(",")]
        found = next(filter(names_a_file, agents), found)
        values["agent"] = ", ".join(name if names_a_file(each) else each for each in agents)
    return found


def toml_lines(values: dict[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        if key == "log":
            yield from ("log = [", *(f"  {toml_value(command)}," for command in value), "]")
        elif key in ("world", "steps") and "\n" in value and not _NOT_LITERAL.search(value):
            yield f"{key} = '''\n{value}'''"
        elif value != {}:
            yield f"{key} = {toml_value(value)}"
