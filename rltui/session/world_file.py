"""The file behind a world: taking in what an editor wrote, and saving without losing any of it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rltui import files
from rltui.errors import InputError
from rltui.mdp.user_tables import UserTable
from rltui.moment.commands import Reload, Saved, as_values
from rltui.moment.script import Script
from rltui.run.setup import Setup
from rltui.session.access import Disk, Stamp
from rltui.world.header import value_at
from rltui.world.text.overrides import override_text
from rltui.world.text.reader import parse_world, settings_in


class Written(NamedTuple):
    record: Saved
    copy: Path | None  # Where the text that it replaced was put, if the user had not seen that.


def has_changed(disk: Disk, path: Path, script: Script) -> bool:
    """Whether the world's file holds something other than what was last read or saved."""
    return disk.stamp(path) is not None and _unchanged_text(disk, path, script) is None


def reloading(disk: Disk, path: Path, script: Script) -> Reload:
    """Settings from the command line or the app stay, unless the file has changed them too."""
    text, now = _plain(disk.read(path, files.MOST_TABLE_BYTES)), script.shown.latest.world
    given = script.first.world.header.overrides
    kept = {
        key: value
        for key, value in now.header.overrides.items()
        if key[0] != "tiles" or key in given  # The others were made for edits to the old map.
    }
    world = parse_world(text, str(path), kept, path)
    before, after = settings_in(script.stored_text), settings_in(text)
    same = {key: new for key, new in kept.items() if value_at(before, key) == value_at(after, key)}
    world = world if same == kept else parse_world(text, str(path), same, path)

    tables = script.shown.latest.options.values()
    options = {
        name: value
        for name, value in Setup.of(world).options.values().items()
        if value_at(before, ("learn", name)) != value_at(after, ("learn", name))
        or (isinstance(tables[name], UserTable) and not world.fits(now))
    }
    overrides = tuple(override_text(*each) for each in same.items())
    return Reload(text, overrides, as_values(options, world))


def save(disk: Disk, own_path: Path | None, script: Script, path: Path, seen: Stamp) -> Written:
    """`seen` is the stamp that the file had when the user agreed to replace it."""
    world = replace(script.shown.latest.world, path=own_path)
    original = own_path and _unchanged_text(disk, own_path, script)
    from rltui.world.text.writer import text_for

    text = text_for(world, path, original or script.stored_text)
    is_update = own_path is not None and files.same_file(own_path, path)
    if not is_update:
        files.validate_output(path)  # Before a backup is made.
    is_edited_elsewhere = is_update and not original
    stamp = disk.stamp(path)
    copy = disk.keep_copy(path) if stamp and (is_edited_elsewhere or stamp != seen) else None
    disk.write(path, text, is_update)
    return Written(Saved(_plain(text)), copy)


def _unchanged_text(disk: Disk, path: Path, script: Script) -> str | None:
    """The file to the byte, if it still says what it did."""
    try:
        text = disk.read(path, files.MOST_TABLE_BYTES)
    except InputError:
        return None
    return text if _plain(text) == script.stored_text else None


def _plain(text: str) -> str:
    return files.with_plain_newlines(text.removeprefix("\ufeff"))
