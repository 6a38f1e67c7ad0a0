"""A first setup, a log of commands, and what they add up to. No step is taken here."""

import functools
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from rltui import checks
from rltui.agents.agent import Agent
from rltui.agents.options import OPTIONS
from rltui.errors import InputError
from rltui.mdp.user_tables import UserTable
from rltui.moment import commands
from rltui.moment.commands import Command, Values, Written
from rltui.playback.messages import GoTo, Reset, Undo
from rltui.playback.playable import NOTHING_TO_UNDO
from rltui.run.history import History
from rltui.run.sampling import FREE_CHOICE
from rltui.run.setup import Setup
from rltui.world import editing
from rltui.world.settings import ADJUSTABLE
from rltui.world.text.overrides import parse_overrides
from rltui.world.text.reader import parse_world
from rltui.world.world import Cell, World

MAX_COMMANDS = 20_000
_MOST_CELLS_CHANGED = 10**8  # Each change keeps a world of its own, to rewind to.
_MOST_SET_ASIDE = 8
_MAX_MERGED_MOVES = 1000  # Merging a `Drive` copies its actions.
_NOT_FOR_GIVEN_STEPS = commands.Drive, commands.SetKind, commands.SetReward
STEPS_ARE_GIVEN = "these steps are given, so there is no driving or editing; s takes the next one"


class OwnAgent(NamedTuple):
    """The user's own class. Only the command line can name one."""

    name: str
    agent: Agent


@dataclass(frozen=True, eq=False)
class Script:
    first: Setup
    own: OwnAgent | None
    log: tuple[Command, ...]

    # The rest follows from those.
    agent: str  # The one that is shown.
    histories: Mapping[str, History]  # Each agent keeps its own run.
    stored: Setup  # The world as its file has it,
    stored_text: str  # and the text of that file.
    rival: Values | None = None
    set_aside: Mapping[str, tuple[History, ...]] = field(default_factory=dict)  # For `Undo`.
    is_edited: bool = False  # Whether the latest map differs from the stored one.
    cells_changed: int = 0

    @classmethod
    def opening(cls, first: Setup, own: OwnAgent | None = None) -> "Script":
        agent = first.options.agent
        own = OwnAgent(agent, first.agent) if first.agent.sources else own
        return cls(first, own, (), agent, {agent: History(first)}, first, first.world.text)

    @property
    def shown(self) -> History:
        return self.histories[self.agent]

    @property
    def drops_edits(self) -> bool:
        """Whether a change here would replace edits that were made at a later step."""
        return self.is_edited and not self.shown.setup.world.has_maps_of(self.shown.latest.world)

    def after(self, command: Command) -> "Script":
        """Raises `InputError` for a command that makes no sense here."""
        return self.apply_commands([command])

    def apply_commands(
        self,
        new_commands: Iterable[Command],
        error_context: Callable[[int], AbstractContextManager[object]] = nullcontext,
    ) -> "Script":
        """Apply `new_commands` in order, each inside `error_context(index)`."""
        script = self
        log = list(self.log)
        for index, command in enumerate(new_commands):
            if command != GoTo(script.shown.step):
                with error_context(index):
                    script = script._execute_command(command)
                    _append_command(log, command)
        return self if script is self else replace(script, log=tuple(log))

    def _execute_command(self, command: Command) -> "Script":
        """Return the state after `command`, with `log` unchanged."""
        script = self._carried_out(command)
        before, latest = self.shown.latest.world, script.shown.latest.world
        if latest is not before or script.stored is not self.stored:
            script = replace(script, is_edited=not latest.has_maps_of(script.stored.world))
        if script.rival and not isinstance(command, GoTo):
            script.rival_of(script.shown.setup)
        return script

    def with_own_agent(self, own: OwnAgent) -> "Script":
        """The same commands, given to a user's agent whose code has been loaded again."""
        first = self.first._replace(agent=own.agent) if self.first.agent.sources else self.first
        return self.replayed_from(first, own)

    def replayed_from(self, first: Setup, own: OwnAgent | None = None) -> "Script":
        return Script.opening(first, own).apply_commands(self.log)

    def rival_of(self, setup: Setup) -> Setup:
        return self.with_values(setup, self.rival or {})

    def with_values(self, setup: Setup, values: Mapping[str, Any]) -> Setup:
        return with_values(setup, values, self.own)

    def _carried_out(self, command: Command) -> "Script":
        shown = self.shown
        world, map_index = shown.setup.world, shown.setup.world.map_at(shown.step)
        if shown.setup.given and isinstance(command, _NOT_FOR_GIVEN_STEPS):
            raise InputError(STEPS_ARE_GIVEN)
        match command:
            case GoTo(step):
                return self._with(self.agent, shown._replace(step=step))
            case Reset():
                return self._with(self.agent, History(shown.latest), set_aside=True)
            case Undo():
                return self._undone()
            case commands.Change(values):
                if "agent" in values:
                    raise InputError('the agent is chosen with do = "agent", not set')
                settings = {name: value for name, value in values.items() if name in ADJUSTABLE}
                options = {name: value for name, value in values.items() if name not in settings}
                return self._changed(self.with_values(shown.setup, settings).world, options)
            case commands.SetKind(cell, kind):
                return self._changed(editing.with_kind(world, map_index, _state(world, cell), kind))
            case commands.SetReward(cell, reward):
                pays = None if reward is None else checks.number("reward", reward)
                return self._changed(
                    editing.with_reward(world, map_index, _state(world, cell), pays)
                )
            case commands.Drive(names, outcome):
                if outcome and outcome >= (count := _count_max_outcomes(world)):
                    raise InputError(
                        f"outcome must be from 0 to {count - 1} in this world, not {outcome}"
                    )
                actions = [world.find_action(name) for name in names]
                driven = shown.driven(actions, FREE_CHOICE if outcome is None else outcome)
                return self._with(self.agent, driven, set_aside=shown.has_future_events)
            case commands.ChooseAgent(name):
                first = self.with_values(shown.latest, {"agent": name})
                first.first_values()  # They may not suit this agent.
                chosen = self._with(name, self.histories.get(name) or History(first))
                return replace(chosen, agent=name)
            case commands.SideBySide(values):
                return replace(self, rival=values)
            case commands.Restart():
                return self._restarted(self.stored)
            case commands.Reload():
                return self._reloaded(command)
            case commands.Saved(text):
                stored = self.stored._replace(world=shown.latest.world)
                return replace(self, stored=stored, stored_text=text)

    def _with(self, agent: str, history: History, set_aside: bool = False) -> "Script":
        script, old = replace(self, histories={**self.histories, agent: history}), self.histories
        if not set_aside or old[agent] == history:
            return script
        kept = (*self.set_aside.get(agent, ()), old[agent])[-_MOST_SET_ASIDE:]
        return replace(script, set_aside={**self.set_aside, agent: kept})

    def _undone(self) -> "Script":
        """The present run goes to the back of the line, so undoing loses nothing either."""
        if not (kept := self.set_aside.get(self.agent)):
            raise InputError(NOTHING_TO_UNDO)
        set_aside = {**self.set_aside, self.agent: (self.shown, *kept[:-1])}
        return replace(self._with(self.agent, kept[-1]), set_aside=set_aside)

    def _changed(self, world: World, options: Mapping[str, Any] = {}) -> "Script":
        is_kept = world is not self.shown.setup.world and any(
            history.step for history in self.histories.values()
        )
        cells = self.cells_changed + is_kept * world.size * world.is_map
        if cells > _MOST_CELLS_CHANGED:
            raise InputError("that is too many changes to so large a map; save it and start again")
        script = replace(self, cells_changed=cells)
        for agent, history in self.histories.items():
            changed = history.changed(
                self.with_values(history.setup._replace(world=world), options)
            )
            script = script._with(agent, changed, set_aside=history.has_future_events)
        return script

    def _restarted(self, setup: Setup) -> "Script":
        script = self
        for agent in self.histories:
            first = self.with_values(setup, {"agent": agent})
            script = script._with(agent, History(first), set_aside=True)
        return script

    def _reloaded(self, command: commands.Reload) -> "Script":
        old = self.shown.latest
        overrides = parse_overrides(command.overrides)
        world = parse_world(command.text, old.world.name, overrides, old.world.path)
        values = {name: value for name, value in command.values.items() if name != "agent"}
        if world.fits(old.world) and not old.given:
            script = self._changed(world, values)
            stored = self.with_values(self.stored._replace(world=world), values)
        else:  # No table or policy can be carried over, or brought back.
            unfit = {
                name: OPTIONS[name].default
                for name, value in old.options.values().items()
                if isinstance(value, UserTable) and not world.fits(old.world)
            }
            stored = self.with_values(old._replace(world=world), unfit | values)
            if given := old.given:
                from rltui.world.text.experience import read_experience

                _, again = read_experience(given.text, given.name, world)
                again = replace(again, is_file=given.is_file)
                stored = stored._replace(given=again).with_values({"passes": given.passes})
            script = replace(self._restarted(stored), set_aside={}, rival=None)
        return replace(script, stored=stored, stored_text=command.text)


def with_values(setup: Setup, values: Mapping[str, Any], own: OwnAgent | None) -> Setup:
    """As a command gives them. The only code that they can name is `own`."""
    values = {
        name: value.read(name, setup.world) if isinstance(value, Written) else value
        for name, value in values.items()
    }
    return setup.with_values(values, own.agent if own and own.name == values.get("agent") else None)


def _state(world: World, cell: Cell) -> int:
    if not world.has_cell(cell):
        rows, columns = world.shape
        raise InputError(f"cell {cell} is off the map; it has {rows} rows and {columns} columns")
    return world.state(cell)


@functools.lru_cache(1)
def _count_max_outcomes(world: World) -> int:
    """Return the largest number of outcomes of any state-action pair, on any map of `world`."""
    mdps = (world.model(map_index).mdp for map_index in range(world.map_count))
    return max(int(np.diff(mdp.outcomes.first).max()) for mdp in mdps)


def validate_command_count(command_count: int) -> None:
    if command_count > MAX_COMMANDS:
        raise InputError(f"a log can have up to {MAX_COMMANDS:,} commands; start a new run")


def _append_command(log: list[Command], command: Command) -> None:
    """Append `command` to `log`, merging consecutive `GoTo`s and consecutive `Drive`s.

    A final `GoTo` does not count towards `MAX_COMMANDS`, so that stepping is never refused.
    """
    match log[-1] if log else None, command:
        case GoTo(), GoTo():
            log[-1] = command
        case commands.Drive(earlier, None), commands.Drive(later, None) if (
            len(earlier) < _MAX_MERGED_MOVES
        ):
            log[-1] = commands.Drive(earlier + later)
        case _:
            if not isinstance(command, GoTo):
                validate_command_count(len(log) + 1)
            log.append(command)
