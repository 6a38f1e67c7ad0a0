"""Produce traces from a user's class, by calling new instances of it with planned transitions."""

import math
import random
from collections.abc import Sequence

import numpy as np

from rltui.agents.user_errors import USER_EXCEPTIONS, reporting_errors_in, user_error
from rltui.agents.user_interface import UserClass, UserInstance
from rltui.agents.user_table import is_sparse, read_dense_table, read_sparse_table
from rltui.check.methods import SARSA, Assignment, Method
from rltui.check.plans import (
    Plan,
    PlannedStep,
    PlanOptions,
    generate_calibration_plan,
    generate_plans,
    generate_zero_reward_plan,
)
from rltui.check.records import Entry, Record, Trace, Transition
from rltui.check.rules import build_reference_rules
from rltui.errors import InputError

_DIVERGED_VALUE = 1e30
_MIN_STEP_SIZE = 1e-12
_CALIBRATION_REWARD = 1e9  # It changes a float32 table even at a tiny step size.
_REQUIRED_EPSILON = 0.3  # For an `epsilon` parameter with no default. At 1, max Q has no weight.


def record_traces(user_class: UserClass, method: Method, assignment: Assignment) -> list[Trace]:
    """Run the class with the sizes in `assignment`. An exception in its code is an `InputError`."""
    # An agent that carries something from step to step must be told of a truncation.
    is_stateless = user_class.takes_next_action if method is SARSA else not method.uses_returns
    with np.errstate(all="ignore"):
        first_run = _Run(user_class, method, assignment, assignment.gamma, seed=0)
        options = PlanOptions(
            assignment.states,
            assignment.actions,
            assignment.gamma,
            assignment.has_exits,
            first_run.find_zeroed_states(assignment.terminal_states),
            allows_truncation=is_stateless or user_class.sees_truncation,
        )

        def run_plan(plan: Plan, missing_value: float = math.nan) -> Trace:
            run = _Run(user_class, method, assignment, plan.gamma, plan.seed, missing_value)
            return run.execute_steps(plan.steps)

        calibration = run_plan(generate_calibration_plan(options, _CALIBRATION_REWARD))
        options = options._replace(reward_unit=_compute_reward_unit(calibration))
        missing_value = math.nan  # The value that the class assumes for an entry not in its dict.
        if np.isnan(calibration.initial_table).any():
            records = run_plan(generate_zero_reward_plan(options)).records
            if any(value for _, changes in records for value in changes.values()):
                options = options._replace(has_unknown_entries=True)
            else:
                missing_value = 0.0
        return [run_plan(plan, missing_value) for plan in generate_plans(options)]


def _compute_reward_unit(calibration: Trace) -> float:
    """Return a power of 10 near the initial values' magnitude divided by the step size."""
    initial = calibration.initial_table
    magnitude = np.fmax.reduce(np.abs(initial), None, initial=1)
    final = {entry: new for _, changes in calibration.records for entry, new in changes.items()}
    changes = [abs(new - np.nan_to_num(initial[entry])) for entry, new in final.items()]
    unit = magnitude * _CALIBRATION_REWARD / max(changes, default=np.nan)
    return float(10 ** np.clip(np.round(np.log10(unit)), 1, 12)) if 0 < unit < np.inf else 10.0


class _Run:
    """One instance. Its table is only read, because `table` may be a property that copies."""

    def __init__(
        self,
        user_class: UserClass,
        method: Method,
        assignment: Assignment,
        gamma: float,
        seed: int,
        missing_value: float = math.nan,
    ) -> None:
        self._method, self._path = method, user_class.path
        self._seed, self._gamma = seed, gamma
        self._rule = build_reference_rules(method, assignment.epsilon)[0]
        hyperparameters = {"gamma": gamma}
        if assignment.epsilon is not None:
            hyperparameters["epsilon"] = assignment.epsilon
        elif any(each.is_required("epsilon") for each in user_class.signatures.values()):
            hyperparameters["epsilon"] = _REQUIRED_EPSILON
        random.seed(seed)  # An agent that ignores `rng` still gets the same grade each time.
        np.random.seed(seed)
        shape = assignment.states, assignment.actions
        self._user = UserInstance(user_class, *shape, hyperparameters, seed)
        self._shape = shape[:1] if method.predicts else shape
        self._calls_choose = self._user.has_choose and not method.predicts
        # SARSA that is not told its next action has to take the one that it chooses.
        self._follows_choose = (
            self._calls_choose and method is SARSA and not user_class.takes_next_action
        )

        self._table = np.full((shape[0], 1 if method.predicts else shape[1]), missing_value)
        self._sparse_entries: dict[Entry, float] = {}
        with reporting_errors_in(self._path):
            table = self._user.target.table
            self._is_sparse = is_sparse(table)
            if self._is_sparse:
                self._read_changes()
            else:
                self._table[:] = read_dense_table(table, self._shape)
        self._initial_table = self._table.copy()
        self._initial_magnitude = float(np.fmax.reduce(np.abs(self._table), None, initial=1))

    def find_zeroed_states(self, states: Sequence[int]) -> list[int]:
        """Return `states` if the class starts them at zero, and other states at other values."""
        is_zero = np.count_nonzero(self._initial_table, axis=1) == 0
        zeroed = [state for state in states if is_zero[state]]
        return zeroed if len(zeroed) == len(states) and not is_zero.all() else []

    def execute_steps(self, steps: Sequence[PlannedStep]) -> Trace:
        records: list[Record] = []
        is_first, alpha = True, 1.0
        for index, (transition, probe, goal) in enumerate(steps):
            chosen = self._choose_action(transition.state)
            if self._follows_choose:
                transition = transition._replace(next_action=None)
                if not is_first:
                    if chosen is None:
                        break
                    transition = transition._replace(action=chosen)
                    previous, changes = records[-1]
                    records[-1] = Record(previous._replace(next_action=chosen), changes)
            if probe is not None:
                reward = self._compute_probe_reward(transition, probe, steps, index)
                if math.isfinite(reward):
                    transition = transition._replace(reward=reward)
            elif goal is not None and math.isfinite(old := self._get_value(transition)):
                transition = transition._replace(reward=old + (goal - old) / alpha)

            state, action, reward, next_state, terminated, truncated, next_action = transition
            try:
                self._user.call_update(
                    (
                        state,
                        action,
                        reward,
                        next_state,
                        terminated,
                        next_action,
                        is_first,
                        truncated,
                    )
                )
                changes = self._read_changes()
            except USER_EXCEPTIONS as error:
                if self._follows_choose and self._may_overflow(error, next_state):
                    break
                raise user_error(self._path, error) from error
            records.append(Record(transition, changes))
            if not all(abs(value) < _DIVERGED_VALUE for value in changes.values()):
                break
            if goal is not None and abs(reward - old) > 1e-3 * abs(goal):
                measured = (self._get_value(transition) - old) / (reward - old)
                alpha = measured if measured > _MIN_STEP_SIZE else alpha
            is_first = terminated or truncated
        return Trace(self._seed, self._gamma, self._initial_table, records)

    def _choose_action(self, state: int) -> int | None:
        """Call `choose`, as every run does before `update`."""
        try:
            return self._user.call_choose(state) if self._calls_choose else None
        except InputError as error:
            if self._may_overflow(error.__cause__, state):
                return None
            raise

    def _may_overflow(self, error: BaseException | None, state: int) -> bool:
        """Whether the test's large values can explain `error`, as they can in a softmax."""
        is_numerical = error is None or isinstance(error, ArithmeticError | ValueError)
        return is_numerical and bool((np.abs(self._table[state]) > self._initial_magnitude).any())

    def _compute_probe_reward(
        self, transition: Transition, probe: int, steps: Sequence[PlannedStep], index: int
    ) -> float:
        """Return the reward for which the reference target equals the entry's value, or NaN."""
        if transition.terminated:
            return self._get_value(transition)
        if not self._method.uses_returns:
            row = self._table[transition.next_state].tolist()
            if math.isnan(sum(row)):
                return math.nan
            next_value = self._rule.bound_next_value(row, transition.next_action)[probe]
            return self._get_value(transition) - self._gamma * next_value

        # The return from a later probe equals that entry's value, so the sum stops there.
        later_return, discount = 0.0, 1.0
        while not steps[index].transition.ends_episode:
            index += 1
            discount *= self._gamma
            later, later_probe, _ = steps[index]
            if later_probe is not None:
                later_return += discount * self._get_value(later)
                break
            later_return += discount * later.reward
        return self._get_value(transition) - later_return

    def _get_value(self, transition: Transition) -> float:
        action = 0 if self._method.predicts else transition.action
        value: float = self._table.item(transition.state, action)
        return value

    def _read_changes(self) -> dict[Entry, float]:
        table = self._user.target.table
        if self._is_sparse:
            entries = read_sparse_table(table, self._shape)
            changes = {
                entry: value
                for entry, value in sorted(entries.items() - self._sparse_entries.items())
                if value != self._table.item(entry)
            }
            self._sparse_entries = entries
        else:
            values = read_dense_table(table, self._shape)
            states, actions = (values != self._table).nonzero()
            changes = {
                entry: values.item(entry)
                for entry in zip(states.tolist(), actions.tolist(), strict=True)
            }
        for entry, value in changes.items():
            self._table[entry] = value
        return changes
