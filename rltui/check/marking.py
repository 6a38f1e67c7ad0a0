"""Mark a list of submissions of any kind."""

import glob
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rltui.check.answers import Answer, read_answer
from rltui.check.marks import Mark
from rltui.check.methods import METHODS, Assignment
from rltui.check.policies import mark_policy
from rltui.check.processes import agent_markers
from rltui.check.values import mark_values
from rltui.errors import InputError, Place
from rltui.mdp.exact import Solution
from rltui.mdp.names import a_few
from rltui.mdp.user_tables import FixedPolicy
from rltui.world.world import World


class Expected(NamedTuple):
    """What the submissions are meant to be."""

    world: World
    agent: str | None
    policy: str | FixedPolicy
    epsilon: float | None
    tolerance: float | None
    seconds: float


def file_and_class(submission: str) -> tuple[str, str | None]:
    """The class is empty for a Python file that names none, and None for any other file."""
    path, _, name = submission.rpartition(":")
    if path.lower().endswith(".py"):
        return path, name
    return submission, "" if submission.lower().endswith(".py") else None


def expanded(submissions: Iterable[str]) -> Iterator[str]:
    """A shell finds no files for *.py:Agent, and so passes it on as it is."""
    for submission in submissions:
        path, _ = file_and_class(submission)
        found = [] if os.path.lexists(path) else sorted(glob.glob(path))  # noqa: PTH207
        yield from (each + submission[len(path) :] for each in found or [path])


def marks_of(submissions: Sequence[str], expected: Expected) -> Generator[Mark]:
    """In the order given."""
    parts = [file_and_class(each) for each in submissions]
    if expected.agent not in (None, *METHODS) and any(name is not None for _, name in parts):
        raise InputError(
            f"agents cannot be marked as {expected.agent}, which can be written in many right "
            "ways; use q, td, sarsa, expected-sarsa, mc or mc-control",
            Place("--agent"),
        )
    model = expected.world.model()  # While it is held, its exact answers are shared.
    solution = cache(lambda: model.answer(expected.policy))
    assignment = Assignment.from_mdp(model.mdp, expected.agent, expected.epsilon)
    with agent_markers(assignment, expected.seconds) as start:
        started = [None if name is None else start(path, name) for path, name in parts]
        for future, (path, _) in zip(started, parts, strict=True):
            yield future.result() if future else _mark_file(path, expected, solution)


def _mark_file(path: str, expected: Expected, solution: Callable[[], Solution]) -> Mark:
    """A world with no exact answer raises its error, since that is not the student's fault."""
    world, is_optimal = expected.world, expected.policy == "optimal"
    try:
        answer = read_answer(path, world)
    except InputError as error:
        return Mark("other", str(error))
    marks = [
        mark_values(world, values, solution(), is_optimal, expected.tolerance)
        for values in answer.value_tables
    ]
    if answer.policy and (is_optimal or not marks):
        policy_mark = mark_policy(world, answer.policy.chances(world.model().mdp))
        if answer.is_ambiguous:
            return _select_reading(answer, marks[0], policy_mark, world)
        marks.insert(0, policy_mark)
    failure = next((mark for mark in marks if not mark.passed), None)
    if failure and answer.is_positional:
        return failure._replace(evidence=(*failure.evidence, _describe_indices(world)))
    return failure or Mark(None, ", and ".join(mark.summary for mark in marks))


def _select_reading(answer: Answer, value_mark: Mark, policy_mark: Mark, world: World) -> Mark:
    """Numbers that are valid actions are a policy, unless they are evidently values."""
    values, has_choice = answer.value_tables[0], world.terrain().has_choice
    rewards = [tile.reward for tile in world.terrain().tiles if tile.reward]
    fillers = [-1, *range(len(world.actions)), *rewards]
    has_other_values = not np.isin(np.nan_to_num(values[~has_choice]), fillers).all()
    if value_mark.passed or (has_other_values and values.shape[1] == 1):
        return value_mark
    hint = "To say which they are, write a table with the header `state value` or `state action`."
    if not np.nan_to_num(values[has_choice]).any():
        if policy_mark.passed and len(world.actions) > 1:
            return Mark("other", "a table of zeros could be values or a policy", (hint,))
        return value_mark
    evidence = (f"Read as values, {value_mark.summary}.", hint, _describe_indices(world))
    return Mark(
        policy_mark.mistake,
        f"read as actions, {policy_mark.summary}",
        () if policy_mark.passed else (*policy_mark.evidence, *evidence),
    )


def _describe_indices(world: World) -> str:
    states = "row by row" if world.is_map else "in the order that `rltui solve` prints them"
    actions = a_few(world.actions, len(world.actions))
    return f"Indices count from 0: states {states}, and actions in the order {actions}."
