"""Overrides of a world's settings, written as `--set` takes them: KEY=VALUE."""

import re
from collections.abc import Iterable
from typing import Any

import tomli

from rltui.errors import InputError, Place, quoted
from rltui.world.header import Key, toml_key, toml_scalar


def parse_override(assignment: str) -> tuple[Key, Any]:
    """A value that is not TOML is taken as plain text."""
    name, equals, text = (part.strip() for part in assignment.partition("="))
    key = tuple(part.strip("\"'") for part in re.findall(r"\"[^\"]+\"|'[^']+'|[^.]+", name))
    if not equals or not key:
        raise InputError(
            f"{quoted(assignment)} is not KEY=VALUE, such as slip.side=0.3", Place("--set")
        )
    try:
        value = tomli.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        value = text
    is_text = key in (("title",), ("about",)) or key[-1] == "jump"
    is_list_of_jumps = key[-1] == "jump" and isinstance(value, list)  # Refused with its own cure.
    return key, text if is_text and not is_list_of_jumps and not isinstance(value, str) else value


def parse_overrides(assignments: Iterable[str]) -> dict[Key, Any]:
    return dict(map(parse_override, assignments))


def override_text(key: Key, value: object) -> str:
    name = ".".join(f'"{part}"' if "." in part else part for part in key)
    return f"{name}={toml_value(value)}"


def toml_value(value: object) -> str:
    """On one line."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{toml_key(key)} = {toml_value(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return toml_scalar(value)
