"""Add a moment to a lesson, as a slide that a teacher could have written."""

from pathlib import Path, PurePath

import msgspec

from rltui.agents.options import NAMED_POLICIES
from rltui.errors import InputError
from rltui.lesson.file import FORMAT, read_lesson
from rltui.lesson.signature import is_lesson
from rltui.lesson.slides import NO_CODE, WrittenSlide
from rltui.moment.commands import as_values
from rltui.moment.file import toml_lines, world_as_text
from rltui.moment.moment import Moment
from rltui.playback.messages import GoTo
from rltui.run.setup import Setup, names_a_table
from rltui.world import bundled
from rltui.world.text.overrides import override_text


def with_slide(original: str | None, path: Path, moment: Moment, caption: str) -> tuple[str, int]:
    """The text of a lesson with one more slide at its end, and how many it then has."""
    if original is not None and original.strip() and not is_lesson(original):
        raise InputError(f"{path} is not a lesson; name a lesson, or a new file")
    lines = ["", "[[slide]]", *toml_lines(msgspec.to_builtins(_written(moment, caption))), ""]
    text = original if original and original.strip() else f"format = {FORMAT}\n"
    newline = "\r\n" if "\r\n" in text else "\n"
    text += newline * (not text.endswith("\n")) + "\n".join(lines).replace("\n", newline)
    return text, len(read_lesson(text, str(path), path).slides)


def _written(moment: Moment, caption: str) -> WrittenSlide:
    script, (world, options, _, given) = moment.script, moment.script.first
    if any(history.first.agent.sources for history in script.histories.values()):
        raise InputError(NO_CODE)
    is_bundled = (
        world.name in bundled.list_accepted_names() and bundled.text(world.name) == world.text
    )
    learn, overrides = world.settings.learn, dict(world.header.overrides)
    # The slide holds what such files held, and must not look for them.
    if learn.get("policy", "random") not in NAMED_POLICIES:
        overrides["learn", "policy"] = "random"
    if names_a_table(learn.get("initial")):
        overrides["learn", "initial"] = 0
    usual = Setup.of(world).options.values() if overrides == world.header.overrides else {}
    own = {
        name: value
        for name, value in options.values().items()
        if name not in usual or usual[name] != value
    }
    only_goes = (
        len(script.log) == 1 and isinstance(script.log[0], GoTo) and moment.view.page == "learn"
    )
    return WrittenSlide(
        caption=caption,
        world=None
        if world.is_estimate
        else world.name
        if is_bundled
        else world_as_text(world).rstrip("\n") + "\n",
        name=None if is_bundled else PurePath(world.name).name,
        overrides=tuple(override_text(*each) for each in overrides.items()),
        steps=given.text.rstrip("\n") + "\n" if given else None,
        options=as_values(own | ({"passes": given.passes} if given else {}), world),
        log=() if only_goes else script.log,
        step=script.shown.step if only_goes else None,
        page=moment.view.page if moment.compare else None,  # `compare` alone implies its page.
        view=msgspec.structs.replace(moment.view, light=False),
        mean=moment.mean,
        plan=moment.plan,
        compare={**moment.compare} if moment.compare else None,
    )
