"""Validate the parts of a moment that depend on its world: the view and the comparison form."""

import re
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rltui import checks
from rltui.errors import InputError
from rltui.moment.commands import Reload
from rltui.moment.moment import Moment, View
from rltui.moment.script import OwnAgent, Script, with_values
from rltui.run.setup import Setup
from rltui.world.text.reader import parse_world

if TYPE_CHECKING:
    from rltui.run.compare import Experiment

COMPARISON_DEFAULTS = {"runs": "50", "length": "20000 steps"}
_MAX_CURVES = 6
_MAX_RUNS = 10_000


def split_list(text: str) -> list[str]:
    """Split `text` at commas and semicolons."""
    return [part for part in re.split(r"\s*[,;]\s*", text) if part]


def create_experiment(
    base: Setup, own: OwnAgent | None, form: Mapping[str, str], threads: int | None = None
) -> "Experiment":
    """Parse the Compare page's `form`: `runs`, `length`, and a list of values for each option."""
    from rltui.run.compare import Experiment

    choices = {
        name: split_list(text)
        for name, text in form.items()
        if text and name not in COMPARISON_DEFAULTS
    }
    amount, _, unit = form.get("length", "").partition(" ")
    unit = checks.one_of("unit", unit.strip() or "steps", ("steps", "episodes"))
    experiment = Experiment.of(
        [base._replace(given=None)],
        choices,
        runs=checks.whole("runs", form.get("runs", ""), 1, _MAX_RUNS),
        steps=amount if unit == "steps" else None,
        episodes=amount if unit == "episodes" else None,
        threads=threads,
        change=partial(with_values, own=own),
    )
    if (curve_count := len(experiment.setups)) > _MAX_CURVES:
        raise InputError(f"that makes {curve_count} curves; the screen shows up to {_MAX_CURVES}")
    return experiment


def validate_comparison(form: Mapping[str, str] | None, script: Script) -> None:
    """Raise `InputError` if `form` is invalid for the latest setup of `script`. Nothing is run."""
    if form:
        create_experiment(script.shown.latest, script.own, form)


def validate_saved_comparison(form: Mapping[str, str] | None, script: Script) -> None:
    """Like `validate_comparison`, but accept a `form` that would be valid for an ordinary map.

    A moment of format 1 may hold a form that was filled in for a world that was open earlier.
    """
    try:
        validate_comparison(form, script)
    except InputError:
        if not _is_valid_for_a_map(form or {}, script.own):
            raise


def _is_valid_for_a_map(form: Mapping[str, str], own: OwnAgent | None) -> bool:
    try:
        create_experiment(Setup.plain(parse_world("S . G")), own, form)
    except InputError:
        return False
    return True


def validate_view(view: View, script: Script) -> None:
    """Raise `InputError` if a field of `view` does not apply to the world of `script`."""
    # A reload can resize the world or change its kind while the view stays as it was.
    if any(isinstance(command, Reload) for command in script.log):
        return
    if errors := _find_view_errors(view, script.shown.setup):
        raise InputError(next(iter(errors.values())))


def normalize_moment(moment: Moment) -> Moment:
    """Reset whatever an earlier world left in `moment` that would fail validation."""
    errors = _find_view_errors(moment.view, moment.script.shown.setup)
    view = replace(moment.view, **{field: getattr(View(), field) for field in errors})
    try:
        validate_comparison(moment.compare, moment.script)
    except InputError:
        return moment._replace(view=view, compare=None)
    return moment._replace(view=view)


def _find_view_errors(view: View, setup: Setup) -> dict[str, str]:
    """Return an error message for each invalid field of `view`."""
    world = setup.world
    errors = {}
    for field, cell in (("cursor", view.cursor), ("corner", view.corner)):
        if cell and not world.has_cell(cell):
            row_count, column_count = world.shape
            errors[field] = (
                f"{field} {cell} is off the map; it has {row_count} rows and {column_count} columns"
            )
    if view.mode != "watch" and setup.given:
        errors["mode"] = f"mode '{view.mode}' does not apply to given steps; remove it"
    elif view.mode == "edit" and not world.is_map:
        errors["mode"] = "mode 'edit' applies only to a map; remove it"
    if view.playing and world.is_estimate:
        errors["playing"] = "playing needs a world, and the given steps have none; remove it"
    return errors
