"""Run a user's own Python class as an agent. docs/agents.md describes the class."""

import copy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rltui.agents import custom_steps
from rltui.agents.agent import UNDECIDED, Agent, Change, Goal, Learner, Tuning, Working
from rltui.agents.custom_steps import Memory, no_choices
from rltui.agents.schedule import USUAL_STEP_SIZE, Schedule
from rltui.agents.user_code import load_class
from rltui.agents.user_errors import USER_EXCEPTIONS, reporting_errors_in, user_error
from rltui.agents.user_interface import UserClass, UserInstance
from rltui.agents.user_signature import POSITIONAL_ROLES
from rltui.agents.user_table import SparseTableAccessor, is_sparse, read_dense_table
from rltui.arrays import Floats, Ints
from rltui.errors import InputError, Place
from rltui.mdp.model import MDP, any_action
from rltui.primitives import PythonObject

_LARGEST = 1e150


def load_agent(name: str) -> Agent:
    """`name` is FILE.py:Class. The file is run afresh each time."""
    path, _, class_name = name.rpartition(":")
    if not class_name:
        raise InputError(f"name the class too, as in {path}:MyAgent")
    definition, sources = load_class(path, class_name)
    return _build_agent(UserClass(definition, path), sources)


def agent_of_class(definition: type) -> tuple[str, Agent]:
    """Its name, in the form FILE.py:Class, and the agent."""
    code = getattr(getattr(definition, "update", None), "__code__", None)
    path = str(getattr(code, "co_filename", definition.__module__))
    name = f"{Path(path).stem}.py:{definition.__name__}"
    return name, _build_agent(UserClass(definition, path), (Path(path),))


def _build_agent(user_class: UserClass, sources: tuple[Path, ...]) -> Agent:
    goal, definition = Goal(user_class.goal), user_class.definition
    uses_epsilon = goal is Goal.EPSILON_GREEDY or not hasattr(definition, "choose")
    return Agent(
        label=definition.__name__,
        about=(definition.__doc__ or "Your own agent.").strip().split("\n")[0],
        goal=goal,
        target="",
        rule=f"{definition.__name__}.update",
        working=Working.RESULT,
        options=("policy",) if goal is Goal.POLICY else ("epsilon",) * uses_epsilon,
        choose=custom_steps.choose,
        learn=custom_steps.learn,
        refresh=custom_steps.refresh,
        new_memory=partial(_create_memory, user_class),
        adapt=_apply_settings,
        caveat=partial(_get_step_size_warning, user_class),
        sources=sources,
    )


def _get_step_size_warning(user_class: UserClass, tuning: Tuning, alpha: Schedule) -> str:
    if alpha.is_constant or alpha == USUAL_STEP_SIZE or not user_class.has_parameter("alpha"):
        return ""
    return f"α = {alpha} is not passed to {user_class.definition.__name__}: only a constant is"


def _get_hyperparameters(learner: Learner) -> dict[str, float]:
    """Return gamma, and each of alpha and epsilon that an option has set to a constant."""
    hyperparameters = {"gamma": float(learner.gamma)}
    if learner.alpha.is_constant:
        hyperparameters["alpha"] = learner.alpha.a
    if learner.epsilon.is_constant and learner.tuning.is_epsilon_given:
        hyperparameters["epsilon"] = learner.epsilon.a
    return hyperparameters


def _create_memory(user_class: UserClass, learner: Learner, mdp: MDP) -> Memory:
    hyperparameters = _get_hyperparameters(learner)
    user = UserInstance(user_class, mdp.states, mdp.actions, hyperparameters, learner.key)
    instance, initial_values = Instance(user, mdp), learner.values.copy()
    instance.copy_table(learner.values, learner.choices)
    if initial_values.any():
        repeated = np.arange(initial_values.shape[1]) % np.maximum(learner.choices, 1)[:, None]
        instance.write_table(np.take_along_axis(initial_values, repeated, axis=1))
        instance.copy_table(learner.values, learner.choices)
    return Memory(
        instance,
        no_choices(),
        mdp.actions,
        predicts=user_class.goal == "policy",
        chooses=user.has_choose,
        wants_next_action=user_class.takes_next_action,
    )


def _apply_settings(learner: Learner, change: Change) -> Any:
    learner.memory.theirs.user.set_hyperparameters(_get_hyperparameters(learner))
    return learner.memory


class Instance(PythonObject):
    """The user's object, as the loop calls it. Its table is the only true one."""

    def __init__(self, user: UserInstance, mdp: MDP) -> None:
        self.user, self.path, self.choose = user, user.path, user.call_choose
        self._predicts = user.user_class.goal == "policy"
        self._actions, self._is_map = mdp.actions, not mdp.names
        self._shape = (mdp.states,) if self._predicts else (mdp.states, mdp.actions)
        signature = user.user_class.update
        self._has_documented_signature = (
            tuple(signature.parameters) == POSITIONAL_ROLES["update"]
            and len(signature.parameters) == signature.positional_count
        )
        with reporting_errors_in(self.path):
            table = user.target.table
            self._sparse = SparseTableAccessor(table, self._shape) if is_sparse(table) else None
        self._exits: dict[int, int] = {}  # The action that last left each end.
        # The repeats of each state and action in this episode, for an agent that learns at its end.
        self._repeated: dict[tuple[int, int], range] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Instance":
        other = copy.copy(self)
        other.user = copy.copy(self.user)
        other.choose = other.user.call_choose
        with reporting_errors_in(self.path):  # Not every object can be copied for stepping back.
            other.user.target = copy.deepcopy(self.user.target, memo)
        other._exits, other._repeated = dict(self._exits), dict(self._repeated)
        return other

    def update(
        self,
        state: int,
        action: int,
        reward: float,
        after: int,
        ended: bool,
        next_action: int,
        first: bool,
        cut: bool,
        number: int,
        choices: int,
        was_chosen: bool,
    ) -> tuple[float, float]:
        """Returns the entry as it was before, and as it is now."""
        target, predicts, sparse = self.user.target, self._predicts, self._sparse
        try:
            # Dense tables are read inline, since a call costs a tenth of a light agent's step.
            if sparse:
                old = self._read_entry(state, action)
            else:
                old = float(target.table[state] if predicts else target.table[state][action])
            if self._has_documented_signature:
                target.update(state, action, reward, after, ended)
            else:
                known = None if next_action == UNDECIDED else next_action
                self.user.call_update((state, action, reward, after, ended, known, first, cut))
            if sparse:
                new = self._read_entry(state, action)
            else:
                new = float(target.table[state] if predicts else target.table[state][action])
            if choices < self._actions and not predicts:
                self._exits[state] = action
                if not (self._is_map and was_chosen):
                    self._repeat(state, action, choices)
            if self._repeated and (ended or cut):
                self._level_repeats()
        except USER_EXCEPTIONS as error:
            raise user_error(self.path, error) from error
        if not abs(new) < _LARGEST:
            problem = f"update left {new} in the table for state {state}, at step {number + 1:,}"
            raise InputError(problem, Place(self.path))
        return old, new

    def copy_row(self, values: Floats, state: int) -> None:
        try:
            table = self.user.target.table
            values[state] = self._sparse.read_row(table, state) if self._sparse else table[state]
        except USER_EXCEPTIONS as error:
            raise user_error(self.path, error) from error

    def copy_table(self, values: Floats, choices: Ints) -> None:
        with reporting_errors_in(self.path):
            if self._sparse:
                self._sparse.read_all(self.user.target.table, values)
            else:
                values[:] = read_dense_table(self.user.target.table, self._shape)
        for state, action in self._exits.items():
            if choices[state] == 1:  # An end has one entry.
                values[state] = values[state, action]
        if (lost := any_action(np.isnan(values)) & (choices > 0)).any():
            raise InputError(f"the table holds nan for state {lost.argmax()}", Place(self.path))

    def write_table(self, values: Floats) -> None:
        with reporting_errors_in(self.path):
            table = self.user.target.table
            if self._sparse:
                for (state, action), value in np.ndenumerate(values):
                    self._sparse.write_entry(table, state, action, float(value))
            else:
                table[:] = values.reshape(self._shape).tolist()

    def _read_entry(self, state: int, action: int) -> float:
        table = self.user.target.table
        if self._sparse:
            return self._sparse.read_entry(table, state, 0 if self._predicts else action)
        return float(table[state] if self._predicts else table[state][action])

    def _repeat(self, state: int, action: int, choices: int) -> None:
        repeats = range(action % choices, self._actions, choices)
        self._copy_entry(state, action, repeats)
        if self.user.user_class.sees_truncation:
            self._repeated[state, action] = repeats

    def _level_repeats(self) -> None:
        for (state, action), repeats in self._repeated.items():
            self._copy_entry(state, action, repeats)
        self._repeated.clear()

    def _copy_entry(self, state: int, action: int, repeats: range) -> None:
        table, value = self.user.target.table, self._read_entry(state, action)
        for repeat in repeats:
            if not self._sparse:
                table[state][repeat] = value
            elif self._sparse.read_entry(table, state, repeat) != value:
                self._sparse.write_entry(table, state, repeat, value)
