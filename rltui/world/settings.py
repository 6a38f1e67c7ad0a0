"""A world's settings, and the check that each must pass."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from rltui import checks
from rltui.agents.options import OPTIONS
from rltui.errors import InputError, at, quoted, unknown
from rltui.world import synonyms
from rltui.world.compass import DIRECTIONS
from rltui.world.header import Header, table
from rltui.world.tiles import BUILT_IN, KINDS, Legend, Tile, tile_choices

# The settings that may change in mid-run, each with its label and advice for a form.
ADJUSTABLE = {
    "gamma": ("Discount γ", "How much a later reward counts, from 0 to 1."),
    "slip.side": ("Slip sideways", "The chance of turning 90°, half each way, such as 0.2 or 2/3."),
    "slip.back": ("Slip backwards", "The chance of moving the opposite way."),
    "slip.stay": ("Slip and stay", "The chance of not moving."),
    "step_reward": ("Step reward", "What every tile pays that has no reward of its own."),
}

_WITHIN_EMOJI = r"(?<=[^\x00-\x7f])[\u200d\U000e0020-\U000e007f]"  # Joiners, and the tags of flags.


class Slip(NamedTuple):
    side: float = 0.0
    back: float = 0.0
    stay: float = 0.0


@dataclass(frozen=True)
class Settings:
    title: str = ""
    about: str = ""
    cells: str | None = None
    gamma: float = 0.9
    paid: str = "in-state"
    step_reward: float = 0.0
    bump_reward: float | None = None
    actions: tuple[str, ...] = ("N", "E", "S", "W")
    diagonal_cost: float = 1.0
    slip: Slip = field(default_factory=Slip)
    wind: tuple[int, ...] | None = None
    gust: float = 0.0
    change_at: tuple[int, ...] = ()
    tiles: Legend = field(default_factory=Legend)
    learn: dict[str, Any] = field(default_factory=dict)  # Checked by whoever learns.

    @property
    def on_entry(self) -> bool:
        return self.paid == "on-entry"

    def adjustable(self) -> dict[str, float]:
        return {name: attrgetter(name)(self) for name in ADJUSTABLE}


# The settings that maps and tables both have.
SHARED_READERS: dict[str, Callable[[str, Any], Any]] = {
    "title": checks.text,
    "about": checks.text,
    "gamma": checks.chance,
    "learn": partial(table, example="[learn] with alpha = 0.1 below it"),
}


def read_settings(header: Header) -> Settings:
    readers: dict[str, Callable[[str, Any], Any]] = {
        **SHARED_READERS,
        "cells": partial(checks.one_of, choices=("words", "characters")),
        "paid": partial(checks.one_of, choices=("in-state", "on-entry")),
        "step_reward": checks.number,
        "bump_reward": checks.number,
        "actions": _actions,
        "diagonal_cost": partial(checks.number, low=0, high=1e6),
        "slip": partial(_slip, header),
        "wind": _wind,
        "gust": checks.chance,
        "change_at": _change_at,
        "tiles": partial(_legend, header),
    }
    return Settings(**read_table(header, (), header.values, "setting", readers, synonyms.SETTINGS))


def read_table(
    header: Header,
    path: tuple[str, ...],
    values: Any,
    what: str,
    readers: Mapping[str, Callable[[str, Any], Any]],
    pointers: Mapping[str, str] = {},
) -> dict[str, Any]:
    """Check each entry of a table with its own reader, and point at the one that fails."""
    checked = {}
    for key, value in values.items():
        with at(partial(header.place, *path, key)):
            if key in readers:
                checked[key] = readers[key](key, value)
            elif path and key in (*Settings.__dataclass_fields__, "start", "layout"):
                raise InputError(f"{key} is a setting of the world; move it above [{path[0]}]")
            elif not path and key in OPTIONS:
                raise InputError(f"{key} is a learning option; put it below a line [learn]")
            else:
                synonyms.refuse_synonym(what, key, pointers)
                raise unknown(what, key, readers)
    return checked


def _list(name: str, value: object, example: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, such as {name} = {example}")
    return list(value)


def _actions(name: str, value: object) -> tuple[str, ...]:
    given = _list(name, value, '["N", "E", "S", "W"]')
    for action in given:
        synonyms.refuse_synonym("action", action, synonyms.ACTIONS)
    actions = tuple(checks.one_of("action", action, DIRECTIONS) for action in given)
    if not actions or len(set(actions)) < len(actions):
        raise InputError("actions must name at least one action, and none twice")
    return actions


def _slip(header: Header, name: str, value: object) -> Slip:
    given = table(name, value, "slip = { side = 0.2 }")
    readers = dict.fromkeys(Slip._fields, lambda key, value: checks.chance(f"slip.{key}", value))
    slip = Slip(**read_table(header, (name,), given, "kind of slip", readers))
    if sum(slip) > 1 + 1e-12:
        raise InputError(f"the chances in slip sum to {sum(slip):g}; lower them to 1 or less")
    return slip


def _wind(name: str, value: object) -> tuple[int, ...]:
    pushes = _list(name, value, "[0, 1, 1, 0]")
    return tuple(checks.whole(name, push, -(10**7), 10**7) for push in pushes)


def _change_at(name: str, value: object) -> tuple[int, ...]:
    given = value if isinstance(value, list | tuple) else [value]
    steps = tuple(checks.whole(name, step, low=1) for step in given)
    if list(steps) != sorted(set(steps)):
        raise InputError("change_at must list its steps in rising order, each once")
    return steps


def _legend(header: Header, name: str, value: object) -> Legend:
    given = table(name, value, '[tiles] with W = { kind = "wall" } below it')
    readers = dict.fromkeys(given, partial(_tile, header))
    return Legend(read_table(header, (name,), given, "tile", readers))


def _tile(header: Header, name: str, value: object) -> Tile:
    if name in Settings.__dataclass_fields__ and not isinstance(value, dict):
        raise InputError(f"{name} is a setting of the world; move it above [tiles]")
    visible = re.sub(_WITHIN_EMOJI, "", name)
    if not visible.isprintable() or name.split() != [name] or name == "---":
        raise InputError(f"{quoted(name)} cannot name a tile; use visible characters, and no space")
    if not isinstance(value, dict):
        raise InputError(f"tile {quoted(name)} must be a table; write {tile_choices(name)}")
    readers: dict[str, Callable[[str, Any], Any]] = {
        "kind": _kind,
        "reward": checks.number,
        "jump": _jump,
    }
    changes = read_table(header, ("tiles", name), value, "tile key", readers, synonyms.TILE_KEYS)
    return BUILT_IN.get(name, Tile(name))._replace(**changes)


def _kind(name: str, value: object) -> str:
    synonyms.refuse_synonym(name, value, synonyms.TILE_KINDS)
    return checks.one_of(name, value, KINDS)


def _jump(name: str, value: object) -> str:
    if isinstance(value, list | tuple | dict | bool):
        raise InputError(
            'jump takes the name of one tile, such as jump = "T"; draw that tile on every cell '
            "where the agent may land, and each is equally likely"
        )
    return checks.text(name, value)
