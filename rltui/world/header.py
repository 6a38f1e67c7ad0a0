"""The TOML above a world's map: its values, `--set` overrides, and where each key stands."""

import copy
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rltui.errors import InputError, Place

Key = tuple[str, ...]

_COMMENT_OR_PROSE = re.compile(
    r"""(?P<blank>\#.*|(?<==)\s*("(?:\\.|[^"\\\n])*"|'.*?'))|".*?"|'.*?'"""
)


@dataclass(frozen=True)
class Header:
    source: str = ""
    text: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    overrides: Mapping[Key, Any] = field(default_factory=dict)  # Already part of `values`.

    def with_values(self, changes: Mapping[Key, Any]) -> "Header":
        values = copy.deepcopy(dict(self.values))
        for key, value in changes.items():
            table = values
            for part in key[:-1]:
                if not isinstance(table.get(part), dict):
                    table[part] = {}
                table = table[part]
            table[key[-1]] = value
        kept = {key: value for key, value in self.overrides.items() if key not in changes}
        return Header(self.source, self.text, values, {**kept, **changes})

    def place(self, *key: str) -> Place:
        """Where a key is written. `tomli` keeps no positions, so this searches the text."""
        for overridden in self.overrides:
            if overridden[: len(key)] == key or key[: len(overridden)] == overridden:
                return Place(f"--set {'.'.join(overridden)}")
        # Comments and prose are blanked out, or a key could be found in them.
        text = _COMMENT_OR_PROSE.sub(_blanked, self.text)
        offset = None
        for part in key:
            name = rf"""(?:^|[{{,.\[])[ \t]*(["']?{re.escape(part)}["']?)[ \t]*[=.\]]"""
            if match := re.compile(name, re.MULTILINE).search(text, offset or 0):
                offset = match.start(1)
        if offset is None:
            return Place(self.source)
        line = self.text.count("\n", 0, offset) + 1
        return Place(self.source, line, offset - self.text.rfind("\n", 0, offset))


def value_at(values: Any, key: Key) -> Any:
    for part in key:
        values = values.get(part) if isinstance(values, Mapping) else None
    return values


def toml_key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else toml_scalar(name)


def toml_scalar(value: object) -> str:
    """TOML spells numbers and strings as JSON does, but for one character."""
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def table(name: str, value: object, example: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table, such as {example}")
    return value


def _blanked(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0]) if match["blank"] else match[0]
