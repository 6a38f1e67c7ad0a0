"""Turn the text of arguments into checked values. Errors name the flag."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rltui import checks
from rltui.errors import InputError, Place, at, given_twice
from rltui.lesson import bundled as lessons
from rltui.lesson.signature import is_lesson

if TYPE_CHECKING:
    from rltui.run.setup import Setup
    from rltui.world.header import Key
    from rltui.world.world import World


def setup(
    world: str | None,
    gamma: str | None,
    assignments: Sequence[str],
    experience: str | None = None,
    **options: Any,
) -> "Setup":
    changes = overrides(gamma, assignments)
    loaded = None if world is None else world_of(world, *world_text(world), changes)
    return first_setup(loaded, experience, changes, given(options))


def first_setup(
    world: "World | None",
    experience: str | None,
    changes: Mapping["Key", Any],
    options: Mapping[str, Any],
) -> "Setup":
    """`changes` are for the world that given steps make, if they have none."""
    from rltui.run.setup import Setup

    if experience is None:
        if world is None:
            raise InputError("name a world, or give steps to learn from with --from FILE")
        return Setup.of(world).changed(options, flags=True)
    from rltui.world.text.experience import load_experience

    world, steps = load_experience(Path(experience), world, changes, options.get("initial"))
    return Setup.of(world).with_experience(steps).changed(options, flags=True)


def world_text(name: str) -> tuple[str, Path | None]:
    from rltui.moment.signature import MOST_BYTES, SUFFIX
    from rltui.world.text.reader import find_world

    if name in lessons.names() and not Path(name).is_file():
        return lessons.text(name), None
    return find_world(name, MOST_BYTES) if name.endswith(SUFFIX) else find_world(name)


def world_of(name: str, text: str, path: Path | None, changes: Mapping["Key", Any]) -> "World":
    from rltui.moment.signature import is_moment
    from rltui.world.text.reader import parse_world

    if is_lesson(text) or is_moment(name, text):
        what = "lesson" if is_lesson(text) else "saved moment"
        problem = f"this is a {what}; open it with `rltui`, `snapshot` or `serve`"
        raise InputError(problem, Place(name))
    return parse_world(text, name, changes, path)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def override_choices(gammas: Sequence[str], assignments: Sequence[str]) -> dict["Key", list[Any]]:
    """The different values that `--gamma` and `--set` give to each setting."""
    from rltui.world.text.overrides import parse_override

    pairs = [*map(parse_override, assignments)]
    pairs += [(("gamma",), number("--gamma", gamma, 0, 1)) for gamma in gammas]
    choices: dict[Key, list[Any]] = {}
    for key, value in pairs:
        if value not in choices.setdefault(key, []):
            choices[key].append(value)
    return choices


def overrides(gamma: str | None, assignments: Sequence[str]) -> dict["Key", Any]:
    choices = override_choices([] if gamma is None else [gamma], assignments)
    for key, values in choices.items():
        if len(values) > 1:
            raise given_twice(values, Place(f"--set {'.'.join(key)}"))
    return {key: values[0] for key, values in choices.items()}


def whole(flag: str, text: str, low: int = 0, high: int = 10**18) -> int:
    with at(Place(flag)):
        return checks.whole(flag.lstrip("-"), text, low, high)


def number(flag: str, text: str, low: float, high: float) -> float:
    with at(Place(flag)):
        return checks.number(flag.lstrip("-"), text, low, high)


def forget_environment(*prefixes: str) -> None:
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        del os.environ[name]


def parse_output_paths(names_by_flag: Mapping[str, str | None]) -> list[Path | None]:
    """Return each flag's path. Before any work is done, refuse an input or a repeated path."""
    from rltui import files

    paths: dict[str, Path] = {}
    for flag, name in names_by_flag.items():
        if name is None:
            continue
        with at(Place(flag)):
            if not name:
                raise InputError("name a file")
            files.validate_output(Path(name))
            for other_flag, other_path in paths.items():
                if not name.startswith("/dev/") and files.same_file(Path(name), other_path):
                    raise InputError(
                        f"{name} is already the file for {other_flag}; write to another path"
                    )
        paths[flag] = Path(name)
    return [paths.get(flag) for flag in names_by_flag]
