"""Turn the arguments of `rltui`, `snapshot` and `serve` into the moment that the app opens on."""

import os
from collections.abc import Sequence
from dataclasses import replace as replace_fields
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from rltui.agents.options import flag_of, names_a_file
from rltui.cli import reading
from rltui.errors import InputError, Place, at
from rltui.lesson.signature import is_lesson
from rltui.moment.commands import Change, ChooseAgent, as_values
from rltui.moment.file import read_moment
from rltui.moment.moment import Bookmark, Moment
from rltui.moment.script import OwnAgent, Script
from rltui.moment.signature import is_moment
from rltui.moment.validation import validate_comparison
from rltui.playback.messages import GoTo
from rltui.session.recovery import Recovery
from rltui.world.settings import ADJUSTABLE
from rltui.world.text.reader import parse_world


def moment(
    name: str | None,
    gamma: str | None,
    assignments: Sequence[str],
    experience: str | None = None,
    slide: str | None = None,
    **options: Any,
) -> Moment:
    """From a world, given steps or a saved moment. With none, it is the one last on screen."""
    overrides, given = reading.overrides(gamma, assignments), reading.given(options)
    text, path = reading.world_text(name) if name is not None else ("", None)
    is_slides = is_lesson(text)
    if slide is not None and not is_slides:
        raise InputError("only a lesson has slides", Place("--slide"))
    if not (is_slides or is_moment(name, text)) if name else experience is not None:
        world = parse_world(text, name, overrides, path) if name else None
        setup = reading.first_setup(world, experience, overrides, given)
        return Moment(Script.opening(setup), path=path if path and path.is_file() else None)
    if experience is not None:
        raise InputError(
            "a saved moment or a lesson has its own steps; give a world", Place("--from")
        )

    agent, own = given.pop("agent", None), None
    if agent and names_a_file(agent):
        from rltui.agents.custom import load_agent

        own = OwnAgent(agent, load_agent(agent))
    if name and is_slides:
        saved = _slide(text, name, path, slide)
        saved = saved._replace(script=replace_fields(saved.script, own=own))
    else:
        saved = read_moment(text, name, own) if name else Recovery.of_user().last(own)
    script = saved.script
    if own and own.name in (*script.histories, (script.rival or {}).get("agent")):
        agent = None  # The flag only supplies the class that the moment names.
    if agent:
        with at(Place(flag_of("agent"))):
            script = script.after(ChooseAgent(agent))
    settings = {".".join(key): value for key, value in overrides.items()}
    saved = saved._replace(script=_changed(script, settings, given))
    return _apply_page_options(saved, given | settings | ({"agent": agent} if agent else {}))


def arranged(moment: Moment, steps: str | None, theme: str | None, hide_answer: bool) -> Moment:
    if steps is not None:
        moment = _set_page_step(moment, reading.whole("--steps", steps))
    view = moment.view
    light = theme == "light" if theme else view.light
    view = replace(view, light=light, hide_answer=hide_answer or view.hide_answer)
    return moment._replace(view=view)


def _set_page_step(moment: Moment, step: int) -> Moment:
    """Go to the step, sample or sweep `step` on the page that `moment` opens on."""
    match moment.view.page:
        case "learn":
            return moment._replace(script=moment.script.after(GoTo(step)))
        case "mean":
            return moment._replace(mean=replace(moment.mean, step=step))
        case "plan":
            return moment._replace(plan=replace(moment.plan, step=step))
    raise InputError("the compare page has no step to go to; remove the flag", Place("--steps"))


def _apply_page_options(moment: Moment, options: dict[str, Any]) -> Moment:
    """Apply `options` to the opening page's own form, which would otherwise override them."""
    if moment.view.page == "mean":
        mean = moment.mean
        if options.get("alpha"):
            mean = replace(mean, alphas=(options["alpha"],))
        if "seed" in options:
            mean = replace(mean, seed=reading.whole("--seed", options["seed"]))
        return moment._replace(mean=mean)
    if moment.view.page == "compare" and moment.compare:
        own = moment.script.own
        if own and own.name in moment.compare.get("agent", ""):
            options = {name: value for name, value in options.items() if name != "agent"}
        # An empty field takes its value from the Learn page, where `options` have been applied.
        form = moment.compare | {name: "" for name in options if name in moment.compare}
        validate_comparison(form, moment.script)
        return moment._replace(compare=form)
    return moment


def _slide(text: str, name: str, path: Path | None, number: str | None) -> Moment:
    from rltui.lesson.file import read_lesson

    slides = read_lesson(text, name, path).slides
    index = reading.whole("--slide", number or "1", 1, len(slides)) - 1
    return slides[index].moment._replace(
        bookmark=Bookmark(os.path.realpath(name) if path else name, index)
    )


def _changed(script: Script, settings: dict[str, Any], options: dict[str, Any]) -> Script:
    """Options given beside a moment take effect at its step, as if they were typed into the app."""
    for name in settings.keys() - ADJUSTABLE.keys():
        problem = f"a saved moment can change only {', '.join(ADJUSTABLE)}"
        raise InputError(problem, Place(f"--set {name}"))
    setup = script.shown.setup.changed(options | settings, flags=True)
    values = setup.options.values() | setup.world.adjustable() | {"passes": options.get("passes")}
    changed = as_values({name: values[name] for name in options | settings}, setup.world)
    return script.after(Change(changed)) if changed else script
