"""The settings above a table. Those that name states are checked once the states are known."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from rltui import checks
from rltui.errors import InputError, quoted
from rltui.world.header import Header, table
from rltui.world.names import composed
from rltui.world.settings import SHARED_READERS, Settings, read_table

MOST_CHARACTERS = 8_000_000  # A table's settings may list every state.

_POINTERS = {
    "discount discount_factor γ": "the discount is gamma",
    "starts start_state initial_state": "the state that episodes begin in is start",
    "terminal terminals terminal_states end ends goal": "a state that has no rows is an end",
    "reward": "each state's reward goes under [rewards]",
    "name": "a world's name is its title",
    "description": "a world's description is its about",
}


class TableSettings(NamedTuple):
    shared: Settings
    start: list[str] | None = None
    states: list[str] | None = None
    actions: list[str] | None = None
    layout: list[list[str]] | None = None
    rewards: Mapping[str, float] = {}

    def names(self) -> set[str]:
        """Every state and action that is mentioned."""
        lists = self.start, self.states, self.actions, self.rewards, *(self.layout or ())
        return {name for names in lists for name in names or ()}


def read_table_settings(header: Header) -> TableSettings:
    readers: dict[str, Callable[[str, Any], Any]] = {
        **dict.fromkeys(Settings.__dataclass_fields__, _refuse),
        **SHARED_READERS,
        "start": _names,
        "states": _distinct_names,
        "actions": _distinct_names,
        "layout": _layout,
        "rewards": partial(_rewards, header),
    }
    given = read_table(header, (), header.values, "setting", readers, _POINTERS)
    shared = Settings(**{name: given.pop(name) for name in SHARED_READERS if name in given})
    return TableSettings(shared, **given)


def _refuse(name: str, value: object) -> None:
    raise InputError(
        f"{name} is a setting of maps; a table gives its chances and rewards in its rows, "
        "so leave this out"
    )


def _name(what: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{what} takes names in quotes, not {quoted(value)}")
    return composed(str(value).strip())


def _names(name: str, value: object) -> list[str]:
    names = [_name(name, each) for each in (value if isinstance(value, list | tuple) else [value])]
    if not names:
        raise InputError(f"{name} is an empty list; name at least one, or leave it out")
    return names


def _distinct_names(name: str, value: object) -> list[str]:
    names = _names(name, value)
    if len(set(names)) < len(names):
        raise InputError(f"{name} has a name twice; list each once")
    return names


def _layout(name: str, value: Any) -> list[list[str]]:
    if not isinstance(value, list | tuple) or not all(isinstance(r, list | tuple) for r in value):
        raise InputError('layout must be a list of rows, such as [["A", "B"], ["", "C"]]')
    return [[_name(name, each) for each in row] for row in value]


def _rewards(header: Header, name: str, value: object) -> dict[str, float]:
    given = table(name, value, "[rewards] with goal = 1 below it")
    for key in given.keys() & {"title", "about", "layout"}:
        if not isinstance(given[key], int | float):
            raise InputError(f"{key} is a setting of the world; move it above [rewards]")
    for key in (key for key, each in given.items() if isinstance(each, dict)):
        whole = f"{key}.{next(iter(given[key]), '')}"
        raise InputError(f'a name with a dot in it needs quotes; write "{whole}" = …')
    readers = dict.fromkeys(given, lambda key, each: checks.number(f"the reward of {key}", each))
    rewards = read_table(header, (name,), given, "state", readers)
    return {composed(state): reward for state, reward in rewards.items()}
