"""A world that is a table of outcomes: from a file, or an MDP such as `from_arrays` makes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rltui import checks
from rltui.arrays import Flags, Ints
from rltui.errors import InputError, printable, quoted, unknown
from rltui.mdp.model import MDP
from rltui.mdp.names import NOT_OFFERED, Names
from rltui.world.compass import EXIT
from rltui.world.header import Header, Key
from rltui.world.names import plain_name
from rltui.world.settings import Settings
from rltui.world.terrain import Terrain
from rltui.world.tiles import Tile
from rltui.world.world import World

_TILES = Tile(""), Tile("", "start"), Tile("", "absorbing"), Tile("", "end")
_LONGEST_NAME = 24


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class TableWorld(World):
    noun, is_map = "state", False

    mdp: MDP
    layout: Ints | None = None  # [row, column]: a state, or -1 for a gap.
    untried: Flags | None = None  # [state, choice], in an estimate. These just end, and pay 0.

    @classmethod
    def of(cls, mdp: MDP) -> "TableWorld":
        assert mdp.names
        learn = {"max_steps": mdp.max_steps} if mdp.max_steps else {}
        settings = Settings(gamma=mdp.gamma, actions=mdp.names.actions, learn=learn)
        header = Header(values={"gamma": mdp.gamma} | ({"learn": learn} if learn else {}))
        return cls(name="MDP", header=header, settings=settings, mdp=mdp)

    @property
    def names(self) -> Names:
        assert self.mdp.names
        return self.mdp.names

    def build_mdp(self, map_index: int = 0) -> MDP:
        return self.mdp

    def terrain(self, map_index: int = 0) -> Terrain:
        return self._terrain

    @property
    def table_shape(self) -> tuple[int, ...]:
        return (self.mdp.states,)

    def state_name(self, state: int) -> str:
        name = printable(self.names.states[state])
        return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 9]}…{name[-8:]}"

    def describe_state(self, state: int) -> str:
        name = self.names.states[state]
        return f"state {name if name.isdigit() else quoted(name)}"

    def state_keys(self, states: Ints) -> list[Any]:
        return list(map(self.names.states.__getitem__, states.tolist()))

    def find_state(self, word: str) -> int:
        found = self._state_numbers.get(word)
        if found is None and len(alike := self._by_plain_name.get(plain_name(word), [])) == 1:
            found = alike[0]
        if found is None:
            raise unknown("state", word, self.names.states)
        return found

    @property
    def all_actions(self) -> tuple[str, ...]:
        return self.actions

    def actions_of(self, states: Ints, choices: Ints, map_index: int = 0) -> Ints:
        return self.names.offers[states, choices]

    def choices_of(self, states: Ints, actions: Ints, map_index: int = 0) -> Ints:
        return self.names.choices_of(states, actions)

    def by_action(self, by_choice: NDArray[Any], absent: Any) -> NDArray[Any]:
        """An end has its one value under every action."""
        offers, is_end = self.names.offers, self.mdp.choices == 0
        spread = np.full((len(offers), len(self.actions)), absent, by_choice.dtype)
        state, choice = np.nonzero(offers != NOT_OFFERED)
        spread[state, offers[state, choice]] = by_choice[state, choice]
        spread[is_end] = by_choice[is_end, :1]
        return spread

    def fits(self, other: World) -> bool:
        return isinstance(other, TableWorld) and self.names.are_like(other.names)

    def adjustable(self) -> dict[str, float]:
        return {"gamma": self.mdp.gamma}

    def with_settings(self, changes: Mapping[Key, Any]) -> "TableWorld":
        for key in changes:
            if key != ("gamma",) and key[0] != "learn":
                raise InputError(f"{'.'.join(key)} is a setting of maps, and this world is a table")
        header = self.header.with_values(changes)
        gamma = checks.chance("gamma", header.values.get("gamma", self.mdp.gamma))
        settings = replace(self.settings, gamma=gamma, learn=header.values.get("learn", {}))
        return replace(self, header=header, settings=settings, mdp=replace(self.mdp, gamma=gamma))

    @cached_property
    def _state_numbers(self) -> dict[str, int]:
        return {name: state for state, name in enumerate(self.names.states)}

    @cached_property
    def _by_plain_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for state, name in enumerate(self.names.states):
            found.setdefault(plain_name(name), []).append(state)
        return found

    @cached_property
    def _terrain(self) -> Terrain:
        """An end that pays is stood on, for the one step that exits."""
        mdp, kinds = self.mdp, np.zeros(self.mdp.states, np.int32)
        is_stood_on, outcomes = mdp.choices > 0, mdp.outcomes
        first_label = outcomes.label.take(outcomes.first[outcomes.row], mode="clip")
        is_end = ~is_stood_on | ((mdp.choices == 1) & (first_label == EXIT))
        if len(mdp.starts) < np.count_nonzero(~is_end) or len(mdp.starts) == 1:
            kinds[mdp.starts] = 1
        kinds[mdp.absorbing & (kinds == 0)], kinds[is_end] = 2, 3
        terrain = Terrain.of(_TILES, kinds[None], on_entry=True)
        return terrain._replace(stood_on=is_stood_on, has_choice=~is_end)
