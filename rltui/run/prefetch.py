"""Have machine code loaded in the background, before a run needs it.

A kernel's signature is the same on every world, so a tiny world stands in for the real one.
"""

import functools

from rltui.agents.schedule import Schedule
from rltui.compiled.dispatch import prefetching
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.task import Task
from rltui.world.text.reader import parse_world

_TINY_MAP = "step_reward = -1\nslip = { side = 0.2 }\n---\nS .\n. G\n"


def prefetch_loop(setup: Setup) -> None:
    """Prefetch the loop for the agent and the source of steps of `setup`, unless it is a user's."""
    if setup.agent.sources:  # Making a run would call the user's code.
        return
    if setup.given:
        _prefetch_run(setup._replace(options=setup.options.changed("policy", "random")))
    else:
        prefetch_agent(setup.options.agent, setup.options.by_episode)


@functools.cache
def prefetch_agent(agent: str, is_scheduled_by_episode: bool = False) -> None:
    """Prefetch the sampling loop of the built-in `agent`. A schedule by episode has its own."""
    alpha = Schedule(1.0, p=1.0, by_episode=is_scheduled_by_episode)
    _prefetch_run(_build_tiny_setup().with_values({"agent": agent, "alpha": alpha}))


@functools.cache
def prefetch_solver() -> None:
    """Prefetch the kernels that solve most maps."""
    with prefetching():
        for gamma in (0.9, 1):
            _ = Task(_build_tiny_setup().with_values({"gamma": gamma}), 0).reference


def _build_tiny_setup() -> Setup:
    return Setup.plain(parse_world(_TINY_MAP, "prefetch")).with_values({"policy": "random"})


def _prefetch_run(setup: Setup) -> None:
    with prefetching():
        Run(setup).advance(0)
