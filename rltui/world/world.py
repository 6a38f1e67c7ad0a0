"""What every world has, grid or not: an MDP, names for its states and actions, and places."""

import bisect
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np
import tomli
from numpy.typing import NDArray

from rltui.arrays import Ints
from rltui.errors import InputError, Place, printable, quoted, unknown
from rltui.mdp.model import MDP
from rltui.mdp.names import a_few
from rltui.world.compass import direction_of
from rltui.world.header import Header, Key, value_at
from rltui.world.model import MapModel
from rltui.world.settings import Settings
from rltui.world.terrain import Terrain
from rltui.world.tiles import Tile

Cell = tuple[int, int]  # row, column

_building = threading.Lock()


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class World(ABC):
    """A world never changes: editing one makes another.

    It has one map, or a map for each stretch between the steps in `change_at`. State
    row × columns + column has that cell, and the states of a table are all in row 0.
    """

    noun: ClassVar[str]  # What the screen calls a state.
    is_map: ClassVar[bool]

    name: str  # As the user named it: a path, or a bundled world.
    header: Header
    settings: Settings
    text: str = ""  # The file that it was read from, with plain newlines.
    path: Path | None = None  # None unless that file is the user's own.
    is_redrawn: bool = False  # Whether a cell has been edited since.
    is_estimate: bool = False  # It is made from given steps alone, and has no exact answer.

    @abstractmethod
    def build_mdp(self, map_index: int = 0) -> MDP:
        """Most callers want `model`, which shares the result."""

    @abstractmethod
    def terrain(self, map_index: int = 0) -> Terrain: ...

    @property
    @abstractmethod
    def table_shape(self) -> tuple[int, ...]:
        """The shape of an array of results that has an entry for each state."""

    @abstractmethod
    def state_name(self, state: int) -> str:
        """Short, for the screen."""

    @abstractmethod
    def describe_state(self, state: int) -> str:
        """For a sentence."""

    @abstractmethod
    def state_keys(self, states: Ints) -> list[Any]:
        """For JSON."""

    @abstractmethod
    def find_state(self, word: str) -> int:
        """The state that a user's file means by this."""

    @property
    @abstractmethod
    def all_actions(self) -> tuple[str, ...]:
        """`actions`, and any `exit` that they leave out."""

    @abstractmethod
    def actions_of(self, states: Ints, choices: Ints, map_index: int = 0) -> Ints:
        """Places in `all_actions`, from the numbers that each state gives its own actions."""

    @abstractmethod
    def choices_of(self, states: Ints, actions: Ints, map_index: int = 0) -> Ints:
        """The reverse, with NOT_OFFERED for an action that the state does not offer."""

    @abstractmethod
    def by_action(self, by_choice: NDArray[Any], absent: Any) -> NDArray[Any]:
        """An array [state, choice] as [state, action], with a column for each of `actions`."""

    @abstractmethod
    def fits(self, other: "World") -> bool:
        """Whether a table of values for one world can be used in the other."""

    @abstractmethod
    def adjustable(self) -> dict[str, float]:
        """The settings that may change in mid-run, with their values."""

    @abstractmethod
    def with_settings(self, changes: Mapping[Key, Any]) -> "World":
        """Change settings that leave the states and actions as they are."""

    def with_tile(self, map_index: int, state: int, wanted: Tile) -> "World":
        """Put a tile at one place. Its name is chosen by the world."""
        raise InputError("only a map has cells to edit")

    @property
    def title(self) -> str:
        return self.settings.title or Path(self.name).stem

    @cached_property
    def caption(self) -> str:
        """Its `about`, unless it is no longer the world that those words were written for."""
        written, overrides = tomli.loads(self.header.text), self.header.overrides
        changed = {key[0] for key, value in overrides.items() if value_at(written, key) != value}
        holds = "about" in changed or changed <= {"title", "learn"}
        return self.settings.about if holds and not self.is_redrawn else ""

    @property
    def actions(self) -> tuple[str, ...]:
        return self.settings.actions

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of cells."""
        return self.terrain().shape

    @property
    def size(self) -> int:
        """How many states there are."""
        return self.shape[0] * self.shape[1]

    @property
    def map_count(self) -> int:
        return len(self.settings.change_at) + 1

    def map_at(self, step: int) -> int:
        return bisect.bisect_right(self.settings.change_at, step)

    def cell(self, state: int) -> Cell:
        return divmod(int(state), self.shape[1])

    def state(self, cell: Cell) -> int:
        return cell[0] * self.shape[1] + cell[1]

    def has_cell(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def tile_at(self, state: int, map_index: int = 0) -> Tile:
        terrain = self.terrain(map_index)
        return terrain.tiles[int(terrain.tile[state])]

    def action_name(self, state: int, choice: int, map_index: int = 0) -> str:
        action = self.actions_of(np.array([state]), np.array([choice]), map_index)[0]
        return self.all_actions[int(action)]

    def find_action(self, word: str) -> int:
        """Its place in `all_actions`. Any letter case will do, and any word for a direction."""
        for spelling, known in self._actions_by_spelling:
            if (found := known.get(spelling(word))) is not None:
                return found
        raise unknown("action", word, self.all_actions)

    def has_maps_of(self, other: "World") -> bool:
        return self.map_count == other.map_count and all(
            self.terrain(index).looks_like(other.terrain(index)) for index in range(self.map_count)
        )

    def model(self, map_index: int = 0) -> MapModel:
        """Models are large, so each is shared for as long as anyone holds it, and no longer."""
        with _building:
            model = self._models.get(map_index) or self._new_model(map_index)
            self._models[map_index] = model
        return model

    def check_bounded(self) -> None:
        """Refuse a world in which, on any of its maps, reward can be gained for ever."""
        if self.settings.gamma == 1:
            for index in range(self.map_count):
                self.model(index).check_bounded()

    def __repr__(self) -> str:
        size = "{}×{} cells".format(*self.shape) if self.is_map else f"{self.size:,} states"
        actions = a_few(self.actions, len(self.actions), 4)
        summary = f"{size}; actions {actions}; gamma {self.settings.gamma:g}"
        return printable(f"<World {quoted(self.title)}: {summary}>")

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles leave out what is cached."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _actions_by_spelling(self) -> list[tuple[Callable[[str], Any], dict[Any, int | None]]]:
        """A spelling that two actions share means neither."""
        tables = []
        for spelling in (str, str.casefold, direction_of):
            known: dict[Any, int | None] = {None: None}
            for action, key in enumerate(map(spelling, self.all_actions)):
                known[key] = None if key in known else action
            tables.append((spelling, known))
        return tables  # type: ignore[return-value]

    @cached_property
    def _models(self) -> WeakValueDictionary[int, MapModel]:
        return WeakValueDictionary()

    def _new_model(self, map_index: int) -> MapModel:
        gamma = self.header.place("gamma")  # The setting to blame if there is no exact answer.
        place = gamma if gamma.source == self.name else Place(self.name)
        mdp = self.build_mdp(map_index)
        return MapModel(mdp, self.describe_state, place if self.text else None)
