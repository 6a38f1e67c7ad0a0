"""The Python API: load a world, solve it, train an agent, and get NumPy arrays."""

import inspect
import itertools
import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rltui import files
from rltui.api_arguments import (
    convert_options,
    flatten_settings,
    list_option_choices,
    list_setting_choices,
    split_settings,
    validate_flag,
    validate_setting_names,
)
from rltui.errors import InputError as InputError
from rltui.mdp.from_arrays import from_arrays as from_arrays
from rltui.mdp.from_table import from_table as from_table
from rltui.mdp.model import MDP
from rltui.mdp.toy_text import from_gymnasium as from_gymnasium
from rltui.notebook import Curve, Curves, Planned, Solved, Varied, recast
from rltui.notebook import Learned as Learned
from rltui.notebook import Tables as Tables
from rltui.report.learned import learned
from rltui.run.compare import Comparison, Experiment, check_curve_count
from rltui.run.setup import Setup
from rltui.run.training import Length, Training
from rltui.run.unused_options import (
    describe_unused_option,
    find_unused_options,
    validate_options_used,
)
from rltui.world.planned import Recipe, planned
from rltui.world.results import solved
from rltui.world.table import TableWorld
from rltui.world.text.experience import load_experience, read_experience
from rltui.world.text.reader import load_world, parse_world
from rltui.world.text.step_lists import step_list_text
from rltui.world.text.writer import text_for
from rltui.world.varied import varied
from rltui.world.varying import key_of
from rltui.world.world import World

if TYPE_CHECKING:
    from rltui.environment import WorldEnv

Source = World | MDP | str | os.PathLike[str]


def load(name: str | os.PathLike[str], **settings: Any) -> World:
    """A world from a path or a bundled name. Keywords override its settings, as `--set` does."""
    return _build_world(name, settings)


def parse(text: str, **settings: Any) -> World:
    """A world from the text of a world file."""
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}; join rows with '\\n'")
    return _validate_learn_table(parse_world(text, overrides=flatten_settings(settings)))


def save(source: Source, path: str | os.PathLike[str]) -> None:
    """Write a world, or any MDP, as a world file."""
    files.check_suffix(Path(path), "txt")
    world = _build_world(source, {})
    files.write_text(Path(path), text_for(world, Path(path)))


def solve(
    source: Source,
    policy: Any = "optimal",
    sweeps: int | None = None,
    *,
    method: str | None = None,
    tolerance: float | None = None,
    in_place: bool = False,
    initial: Any = 0,
    rounds: bool = False,
    **settings: Any,
) -> Tables:
    """Exact values: the best possible, or those of a policy.

    `policy` is "optimal", "random", a policy file, a dict, or an array with an action, or each
    action's chance, for each state. With `sweeps` or a `tolerance`, the result is that of sweeps
    from `initial` instead. `method` may be "policy-iteration", which begins with `policy`.
    That keeps each of its `rounds`, and sweeps do if asked. Other keywords, such as `gamma`,
    override the world's settings.
    """
    validate_setting_names("solve", settings, list(inspect.signature(solve).parameters)[:-1])
    validate_flag("in_place", in_place)
    validate_flag("rounds", rounds)
    world = _build_world(source, settings)
    options = (
        Setup.of(world).changed(convert_options({"policy": policy, "initial": initial})).options
    )
    if recipe := Recipe.of(options, method, sweeps, in_place, tolerance):
        result = planned(world, options, recipe, rounds or recipe.method == "policy-iteration")
        return recast(
            Planned, result, rounds=tuple(recast(Planned, each) for each in result.rounds)
        )
    if rounds:
        raise InputError(
            "rounds=True keeps the rounds of planning, and the exact solver has none; "
            "add sweeps, tolerance or method"
        )
    return recast(Solved, solved(world, options.policy))


def vary(source: Source, setting: str, low: float, high: float, **settings: Any) -> Varied:
    """The ranges of a setting, such as "slip.side", over which the best policy stays the same."""
    validate_setting_names("vary", settings, ())
    if (key := key_of(setting)) in flatten_settings(settings):
        raise InputError(f"{setting} is varied, so it cannot also be given a value")
    return recast(Varied, varied(_build_world(source, settings), key, low, high))


def train(
    source: Source | None = None,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    experience: Iterable[Any] | str | os.PathLike[str] | None = None,
    **options: Any,
) -> Learned:
    """Run an agent. The options are those of `rltui train`; write `lambda_` for `--lambda`.

    `agent` may be a class. `experience` is a file of steps to learn from, or the steps as rows of
    (state, action, reward, next). With those, the source may be left out.
    """
    settings, options = split_settings(options)
    if source is None and settings:
        raise InputError(f"{next(iter(settings))} is a setting of a world, and no source is given")
    world = None if source is None else _build_world(source, settings)
    options = convert_options(options)
    initial = options.get("initial")
    if isinstance(experience, str | os.PathLike):
        world, given = load_experience(Path(experience), world, initial=initial)
    elif experience is not None:
        text = step_list_text(experience, world)
        world, given = read_experience(text, "experience", world, initial=initial)
    if world is None:
        raise InputError("give a world to learn in, or experience to learn from")
    setup = Setup.of(world) if experience is None else Setup.of(world).with_experience(given)
    setup = setup.changed(options)
    validate_options_used([setup], {name: [value] for name, value in options.items()})
    if experience is not None and (unused := sorted(options.keys() & {"starts", "max_steps"})):
        raise InputError(f"{unused[0]} has no effect on experience, whose episodes are given")
    _warn_of_unused_options([setup], options)
    training = Training(setup, Length.for_setup(setup, steps, episodes))
    for _ in training:
        pass
    return recast(Learned, learned(training.run))


def compare(
    source: Source,
    *,
    runs: int,
    steps: int | None = None,
    episodes: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> Curves:
    """Learning curves over many seeds, one for each combination of the keywords' values.

    A keyword has several values if it is a list, a tuple, a range or a NumPy vector.
    """
    settings, options = split_settings(options)
    setting_choices = {name: list_setting_choices(name, value) for name, value in settings.items()}
    check_curve_count(math.prod(map(len, setting_choices.values())))
    bases = [
        Setup.of(_build_world(source, dict(zip(settings, values, strict=True))))
        for values in itertools.product(*setting_choices.values())
    ]
    choices = {
        name: list_option_choices(name, value, bases[0].world) for name, value in options.items()
    }
    experiment = Experiment.of(
        bases, choices, runs=runs, steps=steps, episodes=episodes, threads=threads
    )
    validate_options_used(experiment.setups, choices)
    _warn_of_unused_options(experiment.setups, options)
    comparison = Comparison(experiment)
    for _ in comparison:
        pass
    return Curves(recast(Curve, each) for each in comparison.results)


def make_env(source: Source, render_mode: str | None = None, **options: Any) -> "WorldEnv":
    """A Gymnasium environment. Keywords are `starts`, `max_steps` and the world's settings."""
    from rltui.environment import WorldEnv

    if "seed" in options:
        raise InputError("make_env takes no seed; call env.reset(seed=...), as in Gymnasium")
    if "gamma" in options:
        raise InputError("gamma has no effect on an environment; discount in your own agent")
    episode_options: dict[str, Any] = {
        name: options.pop(name) for name in ("starts", "max_steps") if name in options
    }
    validate_setting_names("make_env", options, ("starts", "max_steps"))
    setup = Setup.of(_build_world(source, options)).changed(convert_options(episode_options))
    return WorldEnv(setup.world, setup.options.starts, setup.options.max_steps, render_mode)


def _build_world(source: Source, settings: Mapping[str, Any]) -> World:
    """Return the world of `source`, with `settings` overriding its own."""
    overrides = flatten_settings(settings)
    if not isinstance(source, World | MDP):
        if not isinstance(source, str | os.PathLike):
            raise InputError(
                "source must be a World, an MDP, a path or a bundled name, not "
                f"{type(source).__name__}; use from_arrays, from_table or from_gymnasium"
            )
        return _validate_learn_table(load_world(source, overrides))
    world = TableWorld.of(source) if isinstance(source, MDP) else source
    if not overrides:
        return world
    is_adjustable = all(".".join(key) in world.adjustable() for key in overrides)
    if is_adjustable or not world.text or world.is_estimate:
        return _validate_learn_table(world.with_settings(overrides))
    overrides = {**world.header.overrides, **overrides}  # Tiles and rewards are applied in parsing.
    return _validate_learn_table(parse_world(world.text, world.name, overrides, world.path))


def _validate_learn_table(world: World) -> World:
    Setup.of(world)
    return world


def _warn_of_unused_options(setups: Sequence[Setup], names: Iterable[str]) -> None:
    """One set of options may serve a loop over agents, so an unused option is not an error."""
    for name in find_unused_options(setups, names):
        warnings.warn(describe_unused_option(setups, name), stacklevel=3)
