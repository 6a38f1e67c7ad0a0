"""Convert the Python API's keyword arguments to the plain values that files and commands give."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import fields
from itertools import islice
from typing import Any

import numpy as np

from rltui.agents.options import OPTIONS
from rltui.agents.schedule import Schedule
from rltui.errors import InputError, quoted, unknown
from rltui.run.compare import MOST_SETUPS
from rltui.world import synonyms
from rltui.world.header import Key
from rltui.world.settings import ADJUSTABLE, Settings
from rltui.world.world import World

_SETTING_NAMES = (
    *(field.name for field in fields(Settings) if field.name != "learn"),
    *("start", "states", "layout", "rewards"),  # Those of tables.
    *ADJUSTABLE,
)
_LIST_SETTINGS = ("actions", "wind", "change_at", "start", "states", "layout")
_TABLE_OPTIONS = ("policy", "initial")


def split_settings(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the settings that a world must be built with, and the keywords that a run takes."""
    settings = {
        name: value
        for name, value in keywords.items()
        if name in _SETTING_NAMES and name not in ADJUSTABLE
    }
    return settings, {name: value for name, value in keywords.items() if name not in settings}


def validate_setting_names(function: str, names: Iterable[str], parameters: Iterable[str]) -> None:
    """Refuse a keyword that is no setting of a world. `parameters` are suggested for a typo."""
    for name in names:
        if name.rstrip("_") in OPTIONS:
            raise InputError(f"{name} is an option of train and compare, not of {function}")
        if name not in _SETTING_NAMES:
            synonyms.refuse_synonym("keyword", name, synonyms.SETTINGS)
            raise unknown("keyword", name, [*parameters, *_SETTING_NAMES])


def validate_flag(name: str, value: object) -> None:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {quoted(value)}")


def flatten_settings(settings: Mapping[Any, Any], prefix: Key = ()) -> dict[Key, Any]:
    """Return overrides by key path: `slip={"side": 0.2}` becomes {("slip", "side"): 0.2}."""
    overrides: dict[Key, Any] = {}
    for name, value in settings.items():
        key = tuple(name.split(".")) if not prefix and name in ADJUSTABLE else (*prefix, str(name))
        if isinstance(value, Mapping) and value:
            overrides |= flatten_settings(value, key)
        else:
            overrides[key] = _convert_to_builtin(value)
    return overrides


def convert_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _convert_option(name, value) for name, value in options.items()}


def list_setting_choices(name: str, value: Any) -> list[Any]:
    """Return the values of a setting in `compare`. A list-valued one needs a list of lists."""
    values = _list_values(name, value)
    if name in _LIST_SETTINGS and (name == "layout" or not all(map(_is_sequence, values))):
        return [values if _is_sequence(value) else value]
    return values


def list_option_choices(name: str, value: Any, world: World) -> list[Any]:
    """Return the values of an option in `compare`.

    For `policy` and `initial`, an array or a tuple with an entry for each state is one table.
    """
    if name in _TABLE_OPTIONS and _is_one_table(value, world):
        return [_convert_option(name, value)]
    return [_convert_option(name, choice) for choice in _list_values(name, value)]


def _list_values(name: str, value: Any) -> list[Any]:
    if not _is_sequence(value):
        return [value]
    limit = None if name in _LIST_SETTINGS else MOST_SETUPS + 1  # Enough to be refused.
    values = list(islice(value, limit))
    if not values and name not in _LIST_SETTINGS:
        raise InputError(f"{name} is empty; give at least one value")
    return sorted(values, key=str) if isinstance(value, Set) else values


def _is_sequence(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(
        value, str | bytes | Mapping | Schedule | type
    )


def _is_one_table(value: object, world: World) -> bool:
    if isinstance(value, tuple):
        if any(isinstance(item, np.ndarray | Mapping | str) for item in value):
            return False
        return len(value) == world.size or any(map(_is_sequence, value))
    return isinstance(value, np.ndarray) and (value.ndim > 1 or value.shape == (world.size,))


def _convert_option(name: str, value: Any) -> Any:
    if name in _TABLE_OPTIONS and _is_sequence(value):
        return value if isinstance(value, np.ndarray) else list(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _convert_to_builtin(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_convert_to_builtin(item) for item in value]
    return value
