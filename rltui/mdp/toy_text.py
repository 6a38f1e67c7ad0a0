"""The MDP behind one of Gymnasium's toy-text environments.

Its table says nothing of wrappers or of what else `step` does, so those are checked first.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rltui.errors import InputError
from rltui.mdp.from_table import from_table
from rltui.mdp.model import MDP

# These check, record, draw, cut off or restart episodes, and leave each step as it is.
_HARMLESS_WRAPPERS = {
    "Wrapper", "PassiveEnvChecker", "OrderEnforcing", "TimeLimit", "Autoreset",
    "RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering",
}  # fmt: skip
_CURE = "write its real table for from_table"


def from_gymnasium(env: Any, gamma: float) -> MDP:
    """The MDP of a Gymnasium toy-text environment, with its starts and its time limit."""
    core = getattr(env, "unwrapped", None)
    if core is None or not hasattr(core, "P"):
        raise InputError("this environment has no table of transitions; use a toy-text one")
    if not hasattr(core, "initial_state_distrib"):
        raise InputError(
            "this environment has no initial_state_distrib; "
            "name its starts with from_table(env.unwrapped.P, gamma, starts=...)"
        )
    wrappers = list(_wrappers(env))
    for wrapper in wrappers:
        _check_wrapper(wrapper)
    _check_core(core)
    space = getattr(core, "observation_space", None)
    spans_space = len(core.initial_state_distrib) == getattr(space, "n", None)
    first_state = int(getattr(space, "start", 0)) if spans_space else 0
    distribution = enumerate(core.initial_state_distrib, first_state)
    starts = {state: probability for state, probability in distribution if probability}
    mdp = from_table(core.P, gamma, starts=starts)
    limits = (getattr(wrapper, "_max_episode_steps", None) for wrapper in wrappers)
    return replace(mdp, max_steps=min(map(int, filter(None, limits)), default=None))


def _wrappers(env: Any) -> Iterator[Any]:
    while env is not env.unwrapped:
        yield env
        env = env.env


def _check_wrapper(wrapper: Any) -> None:
    if not _authors(wrapper) <= _HARMLESS_WRAPPERS:
        raise InputError(
            f"the wrapper {type(wrapper).__name__} may change rewards, observations or actions, "
            f"and the table would not show it; pass the environment without it, or {_CURE}"
        )


def _check_core(core: Any) -> None:
    """An environment written from scratch is taken at its table's word."""
    is_toy = any(".envs.toy_text." in each.__module__ for each in type(core).__mro__)
    if is_toy and None in _authors(core):
        raise InputError(
            f"{type(core).__name__} has a step or reset of its own, which the table that it "
            f"inherits would not show; {_CURE}"
        )
    if getattr(core, "fickle_passenger", False) and getattr(core, "fickle_probability", 1):
        raise InputError(
            "a fickle passenger's change of mind is in neither Taxi's table nor its states; "
            "make it with fickle_passenger=False"
        )


def _authors(env: Any) -> set[str | None]:
    """The Gymnasium classes that its `step` and `reset` come from. None stands for anyone else."""
    return {
        method.__qualname__.partition(".")[0]
        if method.__module__.startswith(("gymnasium.", "gym."))
        else None
        for method in (env.step, env.reset)
    }
