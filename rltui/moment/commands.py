"""Everything that a user can do to a run, as plain data. A log of these is the run."""

from typing import Literal

import numpy as np
from msgspec import Struct

from rltui.errors import InputError, quoted
from rltui.mdp.user_tables import FixedPolicy, UserTable
from rltui.playback.messages import GoTo, Order, Reset, StepNumber, Undo
from rltui.world.world import Cell, World


class Written(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A policy or first values, written out so that no file need be read for them."""

    name: str
    actions: str = ""  # On a map, a word for each cell: its actions, as in N+E, or "." for any.
    table: str = ""  # Or else the text of a file.

    @classmethod
    def of(cls, given: UserTable, world: World) -> "Written":
        entries = given.entries
        is_even = ((entries == 0) | (entries == entries.max(axis=1, keepdims=True))).all()
        if not (world.is_map and isinstance(given, FixedPolicy) and is_even):
            from rltui.world.text.table_writer import user_table_text

            return cls(given.short_name, table=user_table_text(given, world))
        bits = 1 << np.arange(len(world.actions))
        sets, which = np.unique((entries > 0) @ bits, return_inverse=True)
        words = ["+".join(np.array(world.actions)[each & bits > 0]) or "." for each in sets]
        return cls(given.short_name, " ".join(np.array(words, object)[which]))

    def read(self, option: str, world: World) -> UserTable:
        if option == "initial":
            from rltui.world.text.values import parse_first_values

            return parse_first_values(self.table, self.name, world)
        if self.table:
            from rltui.world.text.policies import parse_policy

            return parse_policy(self.table, self.name, world)
        words = self.actions.split()
        if len(words) != world.size or not world.is_map:
            raise InputError(
                f"the policy needs a table, or a word for each of {world.size:,} cells"
            )
        numbers = {word: index for index, word in enumerate(dict.fromkeys(words))}
        for word in numbers:
            if not {*word.split("+")} <= {*world.actions, "."}:
                raise InputError(f"the policy has {quoted(word)}; use {', '.join(world.actions)}")
        rows = np.array([np.isin(world.actions, word.split("+")) for word in numbers])
        return FixedPolicy(self.name, rows[[numbers[word] for word in words]])


# Learning options and adjustable settings, by name, as a user would type them.
Values = dict[str, str | int | float | Written]


class Change(Order, frozen=True, tag="set"):
    """For every agent, from the step that it is at."""

    values: Values


class SetKind(Order, frozen=True, tag="edit"):
    cell: Cell
    kind: Literal["wall", "floor", "start", "end"]


class SetReward(Order, frozen=True, tag="reward"):
    cell: Cell
    reward: float | None = None  # By default, the world's step reward.


class Drive(Order, frozen=True, tag="drive"):
    actions: tuple[str, ...]
    outcome: StepNumber | None = None  # Its place in the action's list. By default, luck decides.


class ChooseAgent(Order, frozen=True, tag="agent"):
    agent: str


class SideBySide(Order, frozen=True, tag="side-by-side"):
    """A second agent, with these values of its own, lives through all that the first does."""

    values: Values | None = None  # By default, there is no second agent.


class Restart(Order, frozen=True, tag="restart"):
    """Every agent starts again in the world as it was opened, or last saved."""


class Reload(Order, frozen=True, tag="reload"):
    """The world's file has been changed to this text."""

    text: str
    overrides: tuple[str, ...] = ()
    values: Values = {}  # The options that its [learn] table has changed.


class Saved(Order, frozen=True, tag="saved"):
    """A record that the world was written to its file as this text. It changes no run."""

    text: str


Command = (
    GoTo | Reset | Undo | Change | SetKind | SetReward | Drive | ChooseAgent | SideBySide
    | Restart | Reload | Saved
)  # fmt: skip


def as_values(options: dict[str, object], world: World) -> Values:
    """From options as `Options.values` gives them."""

    def plain(value: object) -> str | int | float | Written:
        if isinstance(value, UserTable):
            return Written.of(value, world)
        return value if isinstance(value, int | float) else "" if value is None else str(value)

    return {name: plain(value) for name, value in options.items()}
