"""Try out what an agent has learned, without exploring and without learning."""

from dataclasses import replace

from rltui.agents import registry
from rltui.agents.schedule import Schedule
from rltui.arrays import Floats, Records
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.task import Task

_FEWEST_STEPS, _MOST_STEPS = 100, 2048


def trial(task: Task, table: Floats, steps_kept: int = 1, **options: int | str) -> Run:
    """A new run that follows the table's greedy policy, or the one that the table evaluates."""
    name = "td" if "policy" in task.agent.options else "q"
    frozen = replace(task.options, agent=name, alpha_=Schedule(0.0), epsilon=Schedule(0.0))
    setup = Setup(task.world, frozen, registry.find(name)).with_values(options)
    lasting = Task(setup, task.map_index, lasting=True)
    run = Run(setup, steps_kept=steps_kept, tasks=lambda setup, index: lasting)
    run.state = run.state._replace(values=table)
    return run


def one_episode(task: Task, table: Floats, seed: int) -> Records:
    """Its steps, from the world's start. One that goes round in circles is stopped."""
    run = trial(task, table.copy(), _MOST_STEPS, seed=seed, starts="start")
    run.advance(min(max(2 * task.mdp.states, _FEWEST_STEPS), _MOST_STEPS), 1)
    return run.state.journal.steps[: run.step]
