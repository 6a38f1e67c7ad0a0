"""A world, an agent and its options: all that decides a run."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from rltui import checks
from rltui.agents import registry
from rltui.agents.agent import Agent, Goal
from rltui.agents.options import NAMED_POLICIES, OPTIONS, Options, flag_of, names_a_file
from rltui.arrays import Floats
from rltui.errors import InputError, Place, at, unknown
from rltui.mdp.user_tables import FirstValues, FixedPolicy
from rltui.run.behavior import find_policy_mismatch
from rltui.world.experience import CombinedFirstValues, Experience
from rltui.world.settings import ADJUSTABLE, read_table
from rltui.world.world import World


class Setup(NamedTuple):
    world: World
    options: Options
    agent: Agent  # The one that the options name.
    given: Experience | None = None  # The steps to learn from, in place of sampled ones.

    @classmethod
    def plain(cls, world: World) -> "Setup":
        """With the usual options, whatever the world asks for."""
        return cls(world, Options(), registry.find(Options.agent))

    @classmethod
    def of(cls, world: World) -> "Setup":
        """With the options in the world's [learn] table, and else the usual ones."""
        readers = {name: option.read for name, option in OPTIONS.items()}
        readers["agent"] = _registered_agent
        for name, read in _FROM_FILES.items():
            readers[name] = partial(read, world, world.path.parent if world.path else Path())
        given = read_table(world.header, ("learn",), world.settings.learn, "option", readers)
        return cls.plain(world).with_values(given)

    def with_experience(self, given: Experience) -> "Setup":
        """A list without actions is one for TD(0), unless another agent that can use it is set."""
        setup = self._replace(given=given)
        return setup.with_values({"agent": "td"} if setup._lacks_actions() else {})

    def with_values(self, values: Mapping[str, Any], own_agent: Agent | None = None) -> "Setup":
        """Change options, adjustable settings and `passes`. This reads no file and loads no code.

        `own_agent` is the one meant by a name such as FILE.py:Class.
        """
        world, options, agent, given = self
        settings = {}
        for name, value in values.items():
            if name in ADJUSTABLE:
                settings[tuple(name.split("."))] = checks.number(name, value)
            elif name == "passes" and given:
                given = _with_passes(given, checks.whole(name, value, 1, 10**12), world)
            elif name == "passes":
                raise InputError("passes go through given steps, and there are none; use --from")
            else:
                options = options.changed(name, value)
        if "agent" in values:
            is_own = names_a_file(options.agent)
            agent = own_agent if own_agent and is_own else registry.find(options.agent)
        try:
            setup = Setup(
                world.with_settings(settings) if settings else world, options, agent, given
            )
        except InputError as error:  # Only the caller knows where these were written.
            raise InputError(error.problem) from None
        if setup._lacks_actions():
            what = "chance" if agent.actor else "value"
            raise InputError(
                f"{agent.label} learns the {what} of each action, and these steps name none; "
                "add a column of actions, or use td, td-lambda, n-step or mc"
            )
        return setup

    def changed(self, given: Mapping[str, Any], flags: bool = False) -> "Setup":
        """With values from the command line or Python, which may name files or code.

        With `flags`, errors name the options as the command line does.
        """
        setup = self
        for key, value in given.items():
            name, own_agent = key.rstrip("_"), None
            with at(Place(flag_of(name)) if flags else None):
                if name in _FROM_FILES:
                    value = _FROM_FILES[name](self.world, Path(), name, value)
                elif name == "agent" and isinstance(value, type):
                    from rltui.agents.custom import agent_of_class

                    value, own_agent = agent_of_class(value)
                elif name == "agent" and names_a_file(str(value)):
                    from rltui.agents.custom import load_agent

                    own_agent = load_agent(str(value))
                setup = setup.with_values({name: value}, own_agent)
        if "epsilon" in given:
            setup = setup._replace(options=replace(setup.options, is_epsilon_given=True))
        if (
            "policy" in given
            and setup.agent.goal is Goal.POLICY
            and (mismatch := setup.find_mismatch())
        ):
            hint = "give the policy that took these steps, or use an off-policy agent such as q"
            raise InputError(f"{mismatch}; {hint}", Place("--policy") if flags else None)
        return setup

    def find_mismatch(self) -> str | None:
        """Return why an on-policy agent would not learn its reference values from `given`."""
        world, options, agent, given = self
        if given and agent.goal is Goal.POLICY:
            return find_policy_mismatch(world, given, options.policy)
        # Only at ε = 1 is the ε-greedy policy known in advance. Expected SARSA is off-policy.
        is_on_policy = agent.goal is Goal.EPSILON_GREEDY and options.agent != "expected-sarsa"
        if given and is_on_policy and options.epsilon.is_constant and options.epsilon.a == 1:
            return find_policy_mismatch(world, given, "random")
        return None

    def first_values(self) -> Floats | float:
        """What a new table is filled with."""
        initial = self.options.initial
        if not isinstance(initial, FirstValues):
            return initial
        if self.agent.predicts and isinstance(initial, CombinedFirstValues):
            return initial.state_entries
        if self.agent.predicts and initial.entries.shape[1] > 1:
            raise InputError(
                f"{self.agent.label} has one value for each state, and {initial.short_name} has "
                "one for each action; give a table of state and value"
            )
        return initial.entries * 1.0

    def options_in_use(self) -> dict[str, Any]:
        """The options that make a difference to this run, as `Options.described` gives them."""
        unused = [name for name in ("max_steps", "initial") if not getattr(self.options, name)]
        unused += ["traces"] * (not self.options.accumulates)
        if self.given:
            unused += ["starts", "max_steps"]
            unused += ["epsilon"] * (self.agent.goal is not Goal.EPSILON_GREEDY)
            unused += ["policy"] * self.world.is_estimate
        return {
            name: value
            for name, value in self.options.described().items()
            if (name in self.agent.options or OPTIONS[name].for_all) and name not in unused
        }

    def options_left_out(self) -> set[str]:
        """The rare options that results need not list."""
        return {name for name in OPTIONS if OPTIONS[name].is_rare} - set(self.options_in_use())

    def _lacks_actions(self) -> bool:
        """Where there is only one action, a model can do without its name."""
        if not self.given or self.given.has_actions or self.agent.goal is Goal.POLICY:
            return False
        return len(self.world.actions) > 1 or (self.world.is_estimate and not self.agent.conclude)


def _with_passes(given: Experience, passes: int, world: World) -> Experience:
    if passes > 1 and world.map_count > 1:
        raise InputError("this world changes as steps go by, so the list can be gone through once")
    return given if passes == given.passes else replace(given, passes=passes)


def _registered_agent(name: str, value: Any) -> str:
    if ".py" in str(value):
        raise InputError("a world file never runs code; name your agent with --agent")
    return checks.one_of(name, value, registry.MODULES)


def _policy(world: World, folder: Path, name: str, value: Any) -> str | FixedPolicy:
    if isinstance(value, FixedPolicy):
        return value
    if isinstance(value, np.ndarray | list | Mapping):
        from rltui.world.arrays import policy_from

        return policy_from(value, world)
    text = str(value)
    if text in NAMED_POLICIES:
        return text
    if not (Path(text).suffix or (folder / text).exists()):
        raise InputError(f"{unknown(name, text, NAMED_POLICIES).problem} (or name a policy file)")
    from rltui.world.text.policies import load_policy

    return load_policy(folder / text, world)


def _initial(world: World, folder: Path, name: str, value: Any) -> float | FirstValues:
    if isinstance(value, FirstValues):
        return value
    if isinstance(value, list | Mapping) or np.ndim(value):
        from rltui.world.arrays import first_values_from

        return first_values_from(value, world)
    if not names_a_table(value):
        return checks.number(name, value)
    from rltui.world.text.values import load_first_values

    return load_first_values(folder / value, world)


def names_a_table(initial: object) -> bool:
    """As opposed to being a number, or an attempt at one."""
    if not isinstance(initial, str):
        return isinstance(initial, PurePath)
    return not re.fullmatch(r"(?i)[-+−0-9.,/e ]*|[-+]?(nan|inf|infinity)", initial)


_FROM_FILES = {"policy": _policy, "initial": _initial}
