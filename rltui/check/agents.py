"""Grade a user's class: record what it does on random transitions, and judge the records."""

from collections.abc import Iterator

from rltui.agents.user_code import load_class
from rltui.agents.user_errors import InterfaceError
from rltui.agents.user_interface import UserClass
from rltui.agents.user_signature import EXTRA_ROLES
from rltui.agents.user_table import TableShapeError
from rltui.check.driver import record_traces
from rltui.check.judge import judge_traces
from rltui.check.marks import Mark
from rltui.check.methods import EXPECTED_SARSA, METHODS, SARSA, TD, Assignment, Method, Q
from rltui.check.records import Trace
from rltui.errors import InputError

# With fewer states or actions, some mistakes would be indistinguishable. More are only slower.
_MIN_STATES, _MAX_STATES = 5, 64
_MIN_ACTIONS, _MAX_ACTIONS = 4, 9
_MAX_HARD_CODED_ENTRIES = 22_500


def mark_agent(path: str, name: str, assignment: Assignment) -> Mark:
    """Grade the class `name` in `path`. This runs its code, so call it in a child process."""
    try:
        definition, _ = load_class(path, name)
    except InputError as error:
        return _report_error(error)
    return grade_class(definition, path, assignment)


def grade_class(definition: type, path: str, assignment: Assignment) -> Mark:
    try:
        user_class = UserClass(definition, path)
        default_method = TD if user_class.goal == "policy" else Q
        method = METHODS[assignment.agent] if assignment.agent else default_method
        traces = _record_at_test_size(user_class, method, assignment)
    except InputError as error:
        return _report_error(error)
    mark = judge_traces(traces, method, assignment.epsilon)
    if mark.passed:
        return mark
    return mark._replace(evidence=(*mark.evidence, *_list_hints(user_class, method, assignment)))


def _record_at_test_size(
    user_class: UserClass, method: Method, assignment: Assignment
) -> list[Trace]:
    state_count = min(max(assignment.states, _MIN_STATES), _MAX_STATES)
    # A class may zero its last row as `table[-1]`, so the last state stays the last.
    terminal_states = tuple(
        state_count - 1 if state == assignment.states - 1 else state
        for state in assignment.terminal_states
        if state == assignment.states - 1 or state < state_count - 1
    )
    resized = assignment._replace(
        states=state_count,
        actions=min(max(assignment.actions, _MIN_ACTIONS), _MAX_ACTIONS),
        terminal_states=terminal_states,
    )
    try:
        return record_traces(user_class, method, resized)
    except TableShapeError:  # The class may have the world's size hard-coded.
        if (
            assignment.states < 2
            or assignment.states * assignment.actions > _MAX_HARD_CODED_ENTRIES
        ):
            raise
        return record_traces(user_class, method, assignment)


def _report_error(error: InputError) -> Mark:
    if isinstance(error, TableShapeError):
        return Mark("interface", "its table has the wrong shape", (f"{error}.",))
    return Mark("interface" if isinstance(error, InterfaceError) else "crash", str(error))


def _list_hints(user_class: UserClass, method: Method, assignment: Assignment) -> Iterator[str]:
    roles = user_class.update.parameters.keys()
    if method is SARSA and "next_action" not in roles:
        yield "To be told the next action, give update a parameter next_action, with no default."
    if not assignment.agent and (user_class.goal == "epsilon-greedy" or roles & EXTRA_ROLES):
        yield f"It was marked as {method.label}. If it is meant as another, name that with --agent."
    if method is EXPECTED_SARSA and assignment.epsilon is not None:
        yield f"It was marked at ε = {assignment.epsilon:g}."
