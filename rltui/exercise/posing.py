"""Make an exercise of a run's next step, or of a mean's next sample."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rltui import checks
from rltui.agents.agent import Goal, Working
from rltui.agents.schedule import Schedule, rate
from rltui.arrays import Floats
from rltui.errors import InputError
from rltui.exercise.marking import shown, shown_error
from rltui.exercise.update import UpdateExercise
from rltui.report.numbers import counted, operand
from rltui.run.run import Run
from rltui.run.task import Task
from rltui.world.compass import DIRECTIONS, EXIT, MOVES, symbol

_MOST_ACTIONS_SHOWN = 12


class Before(NamedTuple):
    """What a step is about to change. Which next state it reaches is not known yet."""

    task: Task
    learning: Floats  # The table that learns,
    valuing: Floats  # and the one that values the next state. Only Double Q's differ.
    visits: Any
    episode: int

    @classmethod
    def of(cls, run: Run) -> "Before":
        task, agent = run.task, run.task.agent
        if agent.working is not Working.TARGET:
            raise InputError(
                f"{agent.label} has no one-step update to work out; try TD(0) or Q-learning"
            )
        if run.step >= task.last_step:
            raise InputError("that was the last of the given steps; r goes back to the first")
        learning, valuing = agent.tables(run.learner(), run.step)
        copied = learning.copy()
        other = copied if valuing is learning else valuing.copy()
        return cls(task, copied, other, run.state.visits.copy(), run.episode + 1)


def of_step(before: Before, run: Run) -> UpdateExercise:
    """`run` has just taken the step."""
    task, step, agent = before.task, run.state.journal.steps[0], before.task.agent
    state, after, reward = int(step["state"]), int(step["next"]), float(step["reward"])
    gamma, old, future = float(step["gamma"]), float(step["old"]), float(step["next_value"])
    entry = f"{agent.symbol}{'₁' * (before.learning is not before.valuing)}"
    entry += f" of {_action(task, state, step['action'])}" * (not agent.predicts)
    next_values = _next_values(before, after) if not step["ended"] else np.zeros(0)
    updates = counted(int(step["n"]) - 1, "update")
    facts = [
        _what_happened(task, step),
        f"{entry} at {task.world.state_name(state)} is {shown(old)}, after {updates} so far.",
        *_about_next_state(before, run, step),
        f"γ = {shown(gamma)}, α = {task.options.alpha}"
        + f", episode {before.episode:,}" * task.options.alpha.by_episode,
    ]
    targets = [float(step["target"])]
    if before.learning is not before.valuing and len(next_values):
        own = before.learning[after, : len(next_values)]
        targets += (reward + gamma * next_values[own == own.max()]).tolist()
    working = f"{shown(reward)} + {shown(gamma)} × {operand(shown(future))} = {shown(targets[0])}"
    return UpdateExercise(
        facts=tuple(facts),
        rules=(f"target = {agent.target}", agent.rule.format(agent.symbol)),
        old=old,
        schedule=task.options.alpha,
        n=int(step["n"]),
        episode=before.episode,
        targets=tuple(targets),
        target_working=working,
        slack=shown_error(reward) + max(map(shown_error, next_values.tolist()), default=0),
        wrong_targets=dict(_wrong_targets(before, step, next_values)),
        wrong_counts={
            "That is the wrong n: it counts this entry's updates, not all the steps.": run.step,
            "That is the wrong n: each action has a count of its own.": int(before.visits[state])
            + 1,
        },
    )


def of_sample(schedule: Schedule, n: int, old: float, sample: float) -> UpdateExercise:
    facts = (
        f"The next sample is X = {shown(sample)}.",
        f"The estimate μ is {shown(old)}, after {counted(n - 1, 'sample')} so far.",
        f"α = {schedule}",
    )
    rules = ("μ ← μ + α (X − μ)",)
    return UpdateExercise(
        facts, rules, old, schedule, n, n, (sample,), "", shown_error(sample), {}, {}
    )


def _action(task: Task, state: int, choice: int) -> str:
    name = task.world.action_name(state, int(choice), task.map_index)
    return symbol(name) if task.world.is_map else name[:16]


def _next_values(before: Before, state: int) -> Floats:
    return before.valuing[state, : before.task.mdp.choices[state]]


def _what_happened(task: Task, step: Any) -> str:
    world, state, moved = task.world, int(step["state"]), MOVES[step["label"]]
    chose = _action(task, state, step["action"])
    slip = f", slips {symbol(moved)}" * (moved in DIRECTIONS and symbol(moved) != chose)
    deed = f"takes {chose}{slip} and " * (not task.given or task.given.has_actions)
    result = "ends" if step["label"] == EXIT else f"reaches {world.state_name(int(step['next']))}"
    ending = ", an end" * bool(step["ended"] and step["label"] != EXIT)
    paid = "R\u00a0=\u00a0" + shown(step["reward"])
    return f"At {world.state_name(state)} it {deed}{result}{ending}. {paid}."


def _about_next_state(before: Before, run: Run, step: Any) -> Iterator[str]:
    task, after = before.task, int(step["next"])
    agent, name = task.agent, task.world.state_name(after)
    if step["ended"]:
        return
    if agent.predicts:
        yield f"V at {name} is {shown(before.valuing[after, 0])}."
        return
    tables = (
        {"Q": before.valuing}
        if before.learning is before.valuing
        else {"Q₁": before.learning, "Q₂": before.valuing}
    )
    choices = np.arange(task.mdp.choices[after])
    if len(choices) > _MOST_ACTIONS_SHOWN:
        mean = shown(_next_values(before, after).mean())
        yield f"{name} has {len(choices):,} actions, with a mean Q of {mean}. The highest:"
        choices = np.sort(np.argsort(-before.learning[after, choices], kind="stable")[:4])
    for title, table in tables.items():
        pairs = (
            f"{_action(task, after, each)}\u00a0{shown(table[after, each])}" for each in choices
        )
        yield f"{title} at {name}: {', '.join(pairs)}."
    if "a′" in agent.target:
        choice = run.state.journal.steps[0]["next_action"]
        hidden = f", whose Q is {shown(before.valuing[after, choice])}" * bool(
            choice not in choices
        )
        yield f"Its next action is {_action(task, after, choice)}{hidden}."
    elif agent.goal is Goal.EPSILON_GREEDY:
        epsilon = rate(task.options.epsilon, int(before.visits[after]) + 1, before.episode)
        yield f"π is ε-greedy, with ε = {epsilon:.6g}."


def _wrong_targets(before: Before, step: Any, next_values: Floats) -> Iterator[tuple[str, float]]:
    task, state, after = before.task, int(step["state"]), int(step["next"])
    reward, gamma, future, old = (
        float(step[name]) for name in ("reward", "gamma", "next_value", "old")
    )
    here = float(_next_values(before, state).max())
    yield "You left out γ.", reward + future
    if other := _other_convention(task, state, after):
        name = "That is the other reward convention: "
        name += f"here a step pays for the {task.world.noun} it {other[0]}."
        yield name, other[1] + gamma * future
        if task.world.terrain(task.map_index).end[after]:
            yield f"{name} ", other[1] + gamma * reward * bool(step["ended"])
    if step["ended"]:
        yield "That is the wrong next value: after an end it is 0.", reward + gamma * old
        yield (
            "That is the wrong next value: nothing follows an end.",
            reward + gamma * float(before.valuing[after].max()),
        )
    for choice, value in enumerate(next_values.tolist() if len(next_values) > 1 else ()):
        yield (
            f"That is the wrong next value: you used that of {_action(task, after, choice)}.",
            reward + gamma * value,
        )
    if len(next_values) > 1:
        yield (
            "That is the wrong next value: you used the mean.",
            reward + gamma * float(next_values.mean()),
        )
    yield "That is the wrong next value: you used this entry's own.", reward + gamma * old
    yield (
        f"That is the wrong next value: you used the {task.world.noun} that it left.",
        reward + gamma * here,
    )
    yield "γ multiplies only the next value, not the reward.", gamma * (reward + future)
    yield "You left out the reward.", gamma * future
    yield "You left out the next value.", reward
    yield "That is the TD error: the target less the old value.", reward + gamma * future - old


def _other_convention(task: Task, state: int, after: int) -> tuple[str, float] | None:
    """How a step is paid for here, and what it would pay the other way."""
    world, settings = task.world, task.world.settings
    if world.is_map:
        reward = world.tile_at(state if settings.on_entry else after, task.map_index).reward
        how = "reaches" if settings.on_entry else "leaves"
        return how, settings.step_reward if reward is None else reward
    if rewards := world.header.values.get("rewards"):
        return "leaves", checks.number(
            "reward", rewards.get(world.state_keys(np.array([after]))[0], 0)
        )
    return None
