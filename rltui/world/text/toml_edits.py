"""Change the settings above a map, and leave their comments, order and spellings alone."""

import difflib
import re
from collections.abc import Mapping
from typing import Any

import tomli

from rltui.errors import InputError
from rltui.world.header import Header, Key, toml_key
from rltui.world.settings import read_settings
from rltui.world.text.overrides import toml_value

_SECTIONS = ("tiles",), ("rewards",), ("learn",)  # Other tables are short enough for one line.
_OPENING_BRACE = re.compile(r"\A\{(?:[ \t]*#.*)?")  # With the comment on its line.


def edited_settings(header: Header, wanted: Mapping[str, Any]) -> str:
    """The header's text, changed only where it means something other than `wanted`."""
    if header.values == wanted:
        return header.text
    import tomlkit

    try:
        document = tomlkit.parse(f"{header.text}\n" if header.text else "")
        _update(document, (), header.values, wanted)
        text = tomlkit.dumps(document)
        tomli.loads(text)
    except ValueError:  # tomlkit cannot edit every layout that TOML allows.
        return fresh_settings(wanted)
    # The blank line above a section goes with it, but one above the divider stays.
    blank_lines = header.text[len(header.text.rstrip("\n")) :]
    if not header.text:
        return text.strip("\n")
    return _tidied(header.text.split("\n"), (text.rstrip("\n") + blank_lines).split("\n"))


def fresh_settings(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{toml_key(key)} = {toml_value(value)}" for key, value in values.items())


def _tidied(old: list[str], new: list[str]) -> str:
    """tomlkit adds blank lines, and puts new keys between a section and the comment above it."""
    lines: list[str] = []
    for change, start, _, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        added, at = new[first:last], len(lines)
        if change != "equal" and added and not added[-1].strip():
            added.pop()
        if change == "insert" and start < len(old) and old[start].lstrip().startswith("["):
            keys = [index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "#")]
            at = keys[-1] + 1 if keys else at
        lines[at:at] = added
    return "\n".join(lines)


def _update(table: Any, path: Key, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    import tomlkit

    for name in {**old, **new}:
        key, before, after = (*path, name), old.get(name), new.get(name)
        if before == after or _means_the_same(key, before, after):
            continue
        if after is None:
            del table[name]
        elif isinstance(before, dict) and isinstance(after, dict):
            written = table[name].as_string() if _is_inline(table[name]) else ""
            if "\n" in written:
                table[name] = _update_multiline_table(table[name], key, before, after)
                continue
            _update(table[name], key, before, after)
            if written and after.keys() != before.keys():
                table[name] = tomlkit.value(_spaced_like(written, table[name]))
        elif key in _SECTIONS:
            section = tomlkit.table()
            _update(section, key, {}, after)
            table[name] = section
        else:
            table[name] = tomlkit.value(toml_value(after))


def _update_multiline_table(
    table: Any, path: Key, old: Mapping[str, Any], new: Mapping[str, Any]
) -> Any:
    """Return an inline table of several lines (TOML 1.1) with its edits, and all its comments.

    New keys are inserted as text after the opening brace, since tomlkit would append them to the
    last line, which may be a comment.
    """
    import tomlkit

    _update(table, path, old, {name: value for name, value in new.items() if name in old})
    added = "".join(
        f"\n  {toml_key(name)} = {toml_value(value)},"
        for name, value in new.items()
        if name not in old and not _means_the_same((*path, name), None, value)
    )
    return tomlkit.value(_OPENING_BRACE.sub(lambda match: match[0] + added, table.as_string()))


def _is_inline(table: Any) -> bool:
    from tomlkit.items import InlineTable

    return isinstance(table, InlineTable)


def _spaced_like(written: str, table: Any) -> str:
    """tomlkit leaves the spaces in an inline table uneven when a key comes or goes."""
    equals, edge = " = " if " = " in written else "=", " " * written.startswith("{ ")
    pairs = (toml_key(key) + equals + table[key].as_string() for key in table)
    return f"{{{edge}{', '.join(pairs)}{edge}}}"


def _means_the_same(key: Key, before: Any, after: Any) -> bool:
    """As "1/2" and 0.5 do, or a default and nothing."""
    headers = (
        Header().with_values({} if each is None else {key: each}) for each in (before, after)
    )
    try:
        first, second = map(read_settings, headers)
    except InputError:
        return False
    return first == second
