"""Any world as a Gymnasium environment. It needs the `gymnasium` extra."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rltui import checks
from rltui.agents.luck import VARIATES
from rltui.arrays import as_views
from rltui.errors import InputError, printable, quoted
from rltui.run.sampling import Environment, is_out_of_time, outcome_of
from rltui.run.setup import Setup
from rltui.run.task import Task
from rltui.world.text.overrides import override_text, parse_overrides
from rltui.world.text.reader import parse_world
from rltui.world.text.writer import world_text
from rltui.world.world import World


class WorldEnv(gymnasium.Env[int, int]):
    """An observation is a state number, and an action is a place in `action_names`.

    At an end that pays in-state, every action exits. Where states offer different actions,
    `info["action_mask"]` says which, and any other is taken as the state's first.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}

    def __init__(
        self, world: World, starts: str, max_steps: int | None, render_mode: str | None = None
    ) -> None:
        if render_mode is not None:
            checks.one_of("render_mode", render_mode, self.metadata["render_modes"])
        self._source, self._options = world, {"starts": starts, "max_steps": max_steps}
        self.render_mode, self.action_names = render_mode, world.actions
        self._state: int | None = None
        self._steps = self._length = self._absorbed = 0
        self._enter_map()
        self.observation_space: Any = gymnasium.spaces.Discrete(self._task.mdp.states)
        self.action_space: Any = gymnasium.spaces.Discrete(len(world.actions))

    @cached_property
    def spec(self) -> EnvSpec:  # type: ignore[override]
        """Its arguments are plain data, so that it can be stored as JSON and made again."""
        world = self._source
        overrides = [override_text(*each) for each in world.header.overrides.items()]
        source = [world.text or world_text(world, ""), *overrides]
        arguments = {"source": source, **self._options, "render_mode": self.render_mode}
        return EnvSpec("rltui/World-v0", f"{__name__}:from_spec", kwargs=arguments)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """A seed also takes a world that changes back to its first map."""
        if options:
            raise InputError(f"reset takes no options, and was given {quoted(list(options))}")
        super().reset(seed=seed)
        if seed is not None and self._steps:
            self._steps = 0
            self._enter_map()
        starts = self._world.starts
        self._state = starts[int(self.np_random.random() * len(starts))]
        self._length = self._absorbed = 0
        return self._state, self._info(self._state)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        state, world, actions = self._state, self._world, len(self.action_names)
        if state is None or not self._choices[state]:
            raise gymnasium.error.ResetNeeded("call reset() to begin an episode")
        # Asking the space about every plain int would double the cost of a step.
        if not (0 <= action < actions if type(action) is int else action in self.action_space):
            raise gymnasium.error.InvalidAction(f"actions are 0 to {actions - 1}, not {action!r}")
        outcomes, variate = world.outcomes, int(self.np_random.random() * VARIATES)
        chosen = int(action) if self._choices[state] > 1 else 0
        if self._offers is not None:
            chosen = int((self._offers[state] == action).argmax())
        outcome = outcome_of(world, state, chosen, variate)
        self._state = after = state + outcomes.shift[outcome]
        reward, ended = outcomes.reward[outcome], outcomes.ended[outcome]

        if len(world.noise):
            reward += world.noise[outcome] * self.np_random.standard_normal()
        self._steps, self._length = self._steps + 1, self._length + 1
        self._absorbed += world.absorbing[state]
        cut = is_out_of_time(world, self._length, self._absorbed)
        if self._steps == self._task.until:
            self._enter_map()
            cut = cut or not self._choices[after]
        return after, reward, ended, cut and not ended, self._info(after)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if not self._source.is_map:
            return "\n" if self._state is None else f"{self._source.state_name(self._state)}\n"
        terrain = self._source.terrain(self._task.map_index)
        names = np.array([printable(tile.name) for tile in terrain.tiles], object)
        cells, width = names[terrain.tile], max(map(len, names))
        if self._state is not None:
            cells[self._state] = "@"
        rows = cells.reshape(terrain.shape)
        return "".join(" ".join(name.rjust(width) for name in row) + "\n" for row in rows)

    def __getstate__(self) -> dict[str, Any]:
        """For copying and pickling. The map's own tables are found again from the world."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(value, Task | Environment | memoryview)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._enter_map()

    def _info(self, state: int) -> dict[str, Any]:
        if self._offers is None:
            return {}
        mask = np.zeros(len(self.action_names), np.int8)
        mask[self._offers[state, : self._choices[state]]] = 1
        return {"action_mask": mask}

    def _enter_map(self) -> None:
        setup = Setup.plain(self._source).with_values(self._options)
        self._task = Task(setup, self._source.map_at(self._steps))
        self._world: Environment = as_views(self._task.environment)
        mdp, count = self._task.mdp, len(self._source.actions)
        self._choices = mdp.choices.data
        differ = mdp.names and ((mdp.choices > 0) & (mdp.choices < count)).any()
        self._offers = mdp.names.offers if mdp.names and differ else None


def from_spec(source: Sequence[str], **arguments: Any) -> WorldEnv:
    """`source` is a world's text, and then its overrides."""
    return WorldEnv(parse_world(source[0], overrides=parse_overrides(source[1:])), **arguments)
