"""A slide's question, and its marking. All but a choice can be marked by the solver."""

from collections import deque
from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from rltui import checks
from rltui.errors import InputError, quoted
from rltui.exercise.marking import Typed, Verdict, shown
from rltui.mdp.exact import Solution
from rltui.mdp.names import NOT_OFFERED
from rltui.mdp.planning import Sweeping
from rltui.report.numbers import operand
from rltui.run.setup import Setup
from rltui.world.compass import symbol
from rltui.world.text.state_tables import not_offered
from rltui.world.world import World

State = str | int | tuple[int, int]
Answer = str | Mapping[str, str]  # A number, an action or a choice; or else settings, by name.

_MOST_TERMS = 4


class _Question(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True, kw_only=True):
    reason: str = ""  # The teacher's, which follows the solver's.


class Number(_Question, frozen=True, tag="number"):
    """The exact value of a state or of an action there; or any number, with its `answer`."""

    state: State | None = None
    action: str | int | None = None
    policy: Literal["optimal", "random", "slide"] = "optimal"
    sweeps: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    answer: float | None = None
    tolerance: Annotated[float, Meta(ge=0)] = 0


class Action(_Question, frozen=True, tag="action"):
    state: State


class Choice(_Question, frozen=True, tag="choice"):
    choices: Annotated[tuple[str, ...], Meta(min_length=2, max_length=20)]
    answer: str


class Settings(_Question, frozen=True, tag="settings"):
    """Find settings under which each of these actions is the one best in its state."""

    best: Annotated[dict[str, str | int], Meta(min_length=1)]
    change: tuple[str, ...] = ()  # By default, any that can be changed in the app.


Question = Number | Action | Choice | Settings


def check(question: Question, world: World) -> None:
    """Refuse a question that does not fit its slide. This solves nothing."""
    if world.is_estimate and not (
        isinstance(question, Choice) or getattr(question, "answer", None) is not None
    ):
        raise InputError("steps without a world have no exact answer; give the question an answer")
    match question:
        case Number(state=state, answer=answer) if (state is None) == (answer is None):
            raise InputError("a number needs a state, for the solver to mark, or else an answer")
        case Number(state=None) if (
            question.action is not None or question.sweeps or question.policy != "optimal"
        ):
            raise InputError(
                "action, policy and sweeps need a state; remove them, or remove answer"
            )
        case Number(state=state, action=action) if state is not None:
            _pair(world, state, action)
        case Action(state=state):
            _pair(world, state, None)
        case Choice(choices=choices, answer=answer):
            if len(set(choices)) < len(choices):
                raise InputError("two choices are the same; change one")
            checks.one_of("answer", answer, choices)
        case Settings(best=best, change=change):
            for state, action in best.items():
                _pair(world, state, action)
            for name in change:
                checks.one_of("setting", name, world.adjustable())


def choices_for(question: Action | Choice, world: World) -> list[str]:
    if isinstance(question, Choice):
        return list(question.choices)
    state, _ = _pair(world, question.state, None)
    return [world.action_name(state, each) for each in range(world.model().mdp.choices[state])]


def mark(question: Question, setup: Setup, map_index: int, answer: Answer) -> Verdict:
    """`setup` is the slide's own, whatever has been changed since."""
    if isinstance(question, Settings):
        assert not isinstance(answer, str)
        is_right, reason = _mark_settings(question, setup.with_values(answer).world, map_index)
        return Verdict(is_right, f"{reason} {question.reason * is_right}".strip())
    if isinstance(question, Number):
        value, reason = _number(question, setup, map_index)
        is_right = Typed.of("the answer", str(answer)).matches(value, question.tolerance)
    elif isinstance(question, Action):
        state, _ = _pair(setup.world, question.state, None)
        _, choice = _pair(setup.world, question.state, str(answer))
        optimum = setup.world.model(map_index).optimum
        is_right, reason = (
            bool(optimum.best[state, choice]),
            _ranking(setup.world, optimum, state, choice),
        )
    else:
        is_right = answer == question.answer
        reason = f"The answer is {quoted(question.answer)}." * (not is_right)
    return Verdict(is_right, f"{reason} {question.reason}".strip())


def solution(question: Question, setup: Setup, map_index: int) -> str:
    """The right answer and its reason, to show a class."""
    world, reason = setup.world, ""
    if isinstance(question, Number):
        _, reason = _number(question, setup, map_index)
    elif isinstance(question, Action):
        reason = _ranking(
            world, world.model(map_index).optimum, *_pair(world, question.state, None)
        )
    elif isinstance(question, Choice):
        reason = f"It is {quoted(question.answer)}."
    return f"{reason} {question.reason}".strip()


def _pair(world: World, state: State, action: str | int | None) -> tuple[int, int]:
    found = world.find_state("({},{})".format(*state) if isinstance(state, tuple) else str(state))
    pair = np.array([found]), np.array([0 if action is None else world.find_action(str(action))])
    choice = 0 if action is None else int(world.choices_of(*pair)[0])
    if choice == NOT_OFFERED or not world.model().mdp.choices[found]:
        raise not_offered(world, found, str(action), None)
    return found, choice


def _called(world: World, state: int, choice: int) -> str:
    name = world.action_name(state, choice)
    return symbol(name) if world.is_map else name


def _number(question: Number, setup: Setup, map_index: int) -> tuple[float, str]:
    """The answer, and its Bellman backup."""
    if question.answer is not None or question.state is None:
        return question.answer or 0.0, f"It is {shown(question.answer or 0.0)}."
    world, model = setup.world, setup.world.model(map_index)
    policy = setup.options.policy if question.policy == "slide" else question.policy
    state, choice = _pair(world, question.state, question.action)
    if question.sweeps:
        rounds = model.rounds(
            "value-iteration" if policy == "optimal" else "policy-evaluation", policy, Sweeping()
        )
        swept = deque(islice(rounds, question.sweeps + 1), maxlen=1)[0]
        solution, source = swept, swept.source
    else:
        solution = model.answer(policy)  # type: ignore[assignment]
        source = solution.values
    if question.action is None and policy != "optimal":
        chances = model.policy(policy)[state]
        terms = [(chances[each], solution.q[state, each]) for each in np.flatnonzero(chances)]
        return solution.values[
            state
        ], f"V = Σ π Q = {_sum(terms)} = {shown(solution.values[state])}."

    choice = int(solution.best[state].argmax()) if question.action is None else choice
    listed, value = model.mdp.outcomes_of(state, choice), solution.q[state, choice]
    terms = [
        (chance, source[after])
        for after, chance in model.mdp.chances(state, choice, 99, True).items()
    ]
    is_certain = [chance for chance, _ in terms] == [1]
    mean = operand(shown(terms[0][1])) if is_certain else f"({_sum(terms)})"
    future = f" + {shown(model.mdp.gamma)} × {mean}" * bool(terms)
    backup = (
        f"{shown(float(listed.chance @ listed.reward))}{future}{f' = {shown(value)}' * bool(terms)}"
    )
    opening = "The best action is" if question.action is None else "For"
    return value, f"{opening} {_called(world, state, choice)}: Q = {backup}."


def _sum(terms: list[tuple[float, float]]) -> str:
    parts = [f"{shown(chance)} × {operand(shown(value))}" for chance, value in terms[:_MOST_TERMS]]
    return " + ".join(parts + ["…"] * (len(terms) > _MOST_TERMS))


def _ranking(world: World, optimum: Solution, state: int, choice: int) -> str:
    """The best actions' Q, and that of one other."""
    q, best = optimum.q[state], np.flatnonzero(optimum.best[state]).tolist()
    names = " and ".join(_called(world, state, each) for each in best[:_MOST_TERMS])
    verb = "are" if best[1:] else "is"
    text = f"At {world.state_name(state)}, {names} {verb} best, with Q* = {shown(q[best[0]])}"
    others = [each for each in np.argsort(-q).tolist() if each not in best and q[each] == q[each]]
    for other in ([choice] if choice in others else others)[:1]:
        text += f"; {_called(world, state, other)} has {shown(q[other])}"
    return f"{text}."


def _mark_settings(question: Settings, world: World, map_index: int) -> tuple[bool, str]:
    optimum, reasons = world.model(map_index).optimum, list[str]()
    for name, action in question.best.items():
        state, choice = _pair(world, name, action)
        reasons.append(_ranking(world, optimum, state, choice))
        if np.flatnonzero(optimum.best[state]).tolist() != [choice]:
            return False, f"{reasons[-1]} It must be {_called(world, state, choice)} alone."
    return True, reasons[0]
