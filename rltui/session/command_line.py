"""The command that opens the app on a moment, where one can."""

import re
import shlex
import sys
from pathlib import Path

from rltui.agents.options import flag_of
from rltui.errors import InputError, quoted
from rltui.mdp.user_tables import UserTable
from rltui.moment.moment import Moment, View
from rltui.run.setup import Setup
from rltui.session import world_file
from rltui.session.access import Disk
from rltui.world import bundled
from rltui.world.header import value_at
from rltui.world.text.overrides import override_text
from rltui.world.text.reader import parse_world, settings_in

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")
# What PowerShell or cmd would change, even between double quotes.
_UNQUOTABLE_ON_WINDOWS = re.compile(r'["“”„$`]|%.*%|\\$')


def command_for(moment: Moment, disk: Disk | None) -> str:
    """Raises `InputError`, with the reason, if no command gives this very screen."""
    script, view = moment.script, moment.view
    history, setup = script.shown, script.shown.setup
    tables = [each for each in setup.options.values().values() if isinstance(each, UserTable)]
    given = setup.given
    name = given.name if given and setup.world.is_estimate else _name(moment, disk)
    plain_view = View(
        step_size=view.step_size,
        measure=view.measure,
        light=view.light,
        hide_answer=view.hide_answer,
    )
    obstacles = {
        "the map has edits that are not in its file": script.is_edited,
        "something was changed or driven in mid-run": history.past_count,
        "two agents are side by side": script.rival is not None,
        "the policy or first values are not in a file": not all(each.is_file for each in tables),
        "the given steps are not in a file": given and not given.is_file,
        "a command opens only the first page, view and cursor": view != plain_view,
    }
    if reason := next((reason for reason, holds in obstacles.items() if holds), None):
        raise InputError(reason)

    written = settings_in(script.stored_text) if script.stored_text else {}
    overrides = {
        key: value
        for key, value in setup.world.header.overrides.items()
        if value_at(written, key) != value
    }
    words = ["rltui", f"./{name}" if name.startswith("-") else name][: 2 - setup.world.is_estimate]
    if given:
        words += ["--from", given.name] + ["--passes", str(given.passes)] * (given.passes > 1)
    for key, value in overrides.items():
        if key == ("gamma",):
            words += ["--gamma", repr(setup.world.settings.gamma).removesuffix(".0")]
        else:
            words += ["--set", override_text(key, value)]
    named = setup.world
    if not named.is_estimate:
        named = parse_world(script.stored_text, name, overrides, moment.path)
    if named.title != setup.world.title:  # It was saved under another name.
        words += ["--set", override_text(("title",), setup.world.title)]
    opened = Setup.of(named).with_experience(given) if given else Setup.of(named)
    usual = opened.options.described(as_given=True)
    for option, value in setup.options.described(as_given=True).items():
        if value != usual[option]:
            flag, text = flag_of(option), str(value).removesuffix(".0")
            words += [f"{flag}="] if value is None else [flag, text]  # PowerShell drops a bare "".
    words += ["--steps", str(history.step)] * (history.step > 0)
    words += ["--hide-answer"] * view.hide_answer
    words += ["--theme", "light"] * view.light
    return windows_command(words) if sys.platform == "win32" else shlex.join(words)


def windows_command(words: list[str]) -> str:
    """One line for both PowerShell and cmd. `subprocess.list2cmdline` quotes for neither."""
    return " ".join(map(_windows_word, words))


def _windows_word(word: str) -> str:
    if "'" not in word and "\\" not in word:
        word = word.replace('"', "'")  # Only TOML has these, and it takes either kind.
    if _UNQUOTABLE_ON_WINDOWS.search(word):
        raise InputError(f"PowerShell and cmd have no common way to quote {quoted(word)}")
    return word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"'


def _name(moment: Moment, disk: Disk | None) -> str:
    script, name = moment.script, moment.script.first.world.name
    if moment.path and disk and disk.stamp(moment.path):
        if world_file.has_changed(disk, moment.path, script):
            raise InputError("the world's file is not what is on screen")
        return str(moment.path)
    is_hidden = disk and disk.stamp(Path(name))  # By a file of the same name.
    if (
        name not in bundled.list_accepted_names()
        or is_hidden
        or bundled.text(name) != script.stored_text
    ):
        raise InputError("the world is in no file that a command could name")
    return name
