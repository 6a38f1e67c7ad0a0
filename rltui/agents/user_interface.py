"""Construct and call a user's class, in the same way for running it and for grading it."""

import copy
import operator
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from rltui import checks
from rltui.agents.user_errors import (
    USER_EXCEPTIONS,
    InterfaceError,
    reporting_errors_in,
    user_error,
)
from rltui.agents.user_signature import (
    EXTRA_ROLES,
    HYPERPARAMETER_PATTERNS,
    POSITIONAL_ROLES,
    SEED_PATTERN,
    Signature,
    bind_signature,
    format_signature,
    match_role,
)
from rltui.errors import InputError, Place, at, quoted

UPDATE_ROLES = (*POSITIONAL_ROLES["update"], *EXTRA_ROLES)
# For a parameter that has no default of its own, when the option is not given either.
FALLBACK_HYPERPARAMETERS = {"alpha": 0.1, "epsilon": 1.0}
_GOALS = ("policy", "optimal", "epsilon-greedy")
_NEXT_ACTION_INDEX = UPDATE_ROLES.index("next_action")


class UserClass:
    """A user's class, with the signatures of its methods bound."""

    def __init__(self, definition: type, path: str) -> None:
        self.definition, self.path = definition, path
        with at(Place(path)):
            if not hasattr(definition, "update"):
                raise InterfaceError(f"{definition.__name__} needs {format_signature('update')}")
            goal = getattr(definition, "converges_to", "optimal")
            self.goal = checks.one_of("converges_to", goal, _GOALS)
            self.constructor = bind_signature(definition, "__init__")
            self.update = bind_signature(definition, "update")
            self.choose = bind_signature(definition, "choose")
        self.select_update_arguments = self.update.make_selector(UPDATE_ROLES)
        self.takes_next_action = "next_action" in self.update.parameters
        self.sees_truncation = not self.update.parameters.keys().isdisjoint({"first", "cut"})
        # Whether `update` accepts `next_action=None`. It is unknown until the first such call.
        self.accepts_no_next_action: bool | None = None

    @property
    def signatures(self) -> dict[str, Signature]:
        return {"__init__": self.constructor, "update": self.update, "choose": self.choose}

    def has_parameter(self, role: str) -> bool:
        return any(role in each.parameters for each in self.signatures.values())


class UserInstance:
    """An instance of a `UserClass`.

    `hyperparameters` has `gamma`, and `alpha` and `epsilon` if they override the class's defaults.
    """

    def __init__(
        self,
        user_class: UserClass,
        state_count: int,
        action_count: int,
        hyperparameters: Mapping[str, float],
        seed: int,
    ) -> None:
        self.user_class, self.path = user_class, user_class.path
        self._action_count = action_count
        self._store_hyperparameters(hyperparameters)
        values = {"states": state_count, "actions": action_count, **self._arguments["__init__"]}
        with reporting_errors_in(self.path):
            self.target = self._construct_instance(values, seed)
        self._validate_gamma(hyperparameters["gamma"])
        if "table" not in dir(self.target):
            problem = f"{type(self.target).__name__} has no attribute 'table'"
            raise InterfaceError(f"{problem}; keep the values in self.table", Place(self.path))
        self.has_choose = hasattr(self.target, "choose")
        self._choose_takes_only_state = (
            len(user_class.choose.parameters) == user_class.choose.positional_count == 1
        )

    def set_hyperparameters(self, hyperparameters: Mapping[str, float]) -> None:
        """Pass new values from now on, and assign the changed ones to the attributes for them."""
        with reporting_errors_in(self.path):
            for role, value in hyperparameters.items():
                if value != self._hyperparameters.get(role) and (
                    role == "gamma" or role in self.user_class.constructor.parameters
                ):
                    for name in self._find_attributes(role):
                        setattr(self.target, name, value)
        self._store_hyperparameters(hyperparameters)

    def call_choose(self, state: int) -> int:
        try:
            if self._choose_takes_only_state:
                action = self.target.choose(state)
            else:
                values = {"state": state, **self._arguments["choose"]}
                action = self.user_class.choose.call(self.target.choose, values)
        except USER_EXCEPTIONS as error:
            raise user_error(self.path, error) from error
        try:
            if 0 <= (index := operator.index(action)) < self._action_count:
                return index
        except TypeError:
            pass
        hint = f"return an action from 0 to {self._action_count - 1}"
        raise InputError(f"choose returned {quoted(action)}; {hint}", Place(self.path))

    def call_update(self, values: tuple[Any, ...]) -> None:
        """Call `update` with the `values` of `UPDATE_ROLES`. Its exceptions propagate."""
        user_class = self.user_class
        if user_class.takes_next_action and values[_NEXT_ACTION_INDEX] is None:
            if user_class.accepts_no_next_action is None and self._try_no_next_action(values):
                return
            if not user_class.accepts_no_next_action:
                values = (*values[:_NEXT_ACTION_INDEX], 0, *values[_NEXT_ACTION_INDEX + 1 :])
        if select_arguments := user_class.select_update_arguments:  # The same, without a dict.
            self.target.update(*select_arguments(values))
        else:
            self._call_update_by_role(values)

    def _call_update_by_role(self, values: tuple[Any, ...]) -> None:
        by_role = dict(zip(UPDATE_ROLES, values, strict=True), **self._arguments["update"])
        self.user_class.update.call(self.target.update, by_role)

    def _try_no_next_action(self, values: tuple[Any, ...]) -> bool:
        """Pass `next_action=None`, and undo the call if it raises.

        Code that tests for None needs it. Code that masks `table[next_state, next_action]` with
        `1 - ended` needs a valid index instead.
        """
        attributes = {}
        with suppress(Exception):  # Not every object can be copied.
            attributes = copy.deepcopy(vars(self.target), {id(self.target): self.target})
        try:
            self._call_update_by_role(values)
        except (TypeError, ValueError, LookupError):
            for name, value in attributes.items():
                setattr(self.target, name, value)
            self.user_class.accepts_no_next_action = False
            return False
        self.user_class.accepts_no_next_action = True
        return True

    def _store_hyperparameters(self, hyperparameters: Mapping[str, float]) -> None:
        self._hyperparameters = hyperparameters
        self._arguments = {
            method: {
                role: value
                for role, value in FALLBACK_HYPERPARAMETERS.items()
                if signature.is_required(role)
            }
            | dict(hyperparameters)
            for method, signature in self.user_class.signatures.items()
        }

    def _construct_instance(self, values: dict[str, Any], seed: int) -> Any:
        signature, definition = self.user_class.constructor, self.user_class.definition
        rng_parameter = signature.parameters.get("rng")
        values["rng"] = np.random.default_rng(seed)
        if rng_parameter is None or signature.is_required("seed"):
            values["seed"] = seed % 2**32
        try:
            return signature.call(definition, values)
        except TypeError:
            # A fourth parameter called `seed` may be meant for the generator, or for an integer.
            if rng_parameter is None or not match_role(rng_parameter.name, {"seed": SEED_PATTERN}):
                raise
            return signature.call(definition, values | {"rng": seed % 2**32})

    def _validate_gamma(self, gamma: float) -> None:
        """Ensure that the instance has received `gamma`, by a parameter or else by an attribute."""
        constructor = self.user_class.constructor
        if "gamma" in constructor.guessed_roles:
            if any(getattr(self.target, name) == gamma for name in self._find_attributes("gamma")):
                return
            problem = (
                f"cannot tell whether '{constructor.parameters['gamma'].name}' is the discount"
            )
        elif self.user_class.has_parameter("gamma"):
            return
        elif names := self._find_attributes("gamma"):
            with reporting_errors_in(self.path):
                for name in names:
                    setattr(self.target, name, gamma)
            return
        else:
            problem = "no parameter or attribute receives gamma"
        expected = format_signature("__init__")
        raise InterfaceError(f"{problem}; expected {expected}", Place(self.path))

    def _find_attributes(self, role: str) -> list[str]:
        """Return the attribute called `role`, or else the numeric ones with a synonym of it."""
        if hasattr(self.target, role):
            return [role]
        return [
            name
            for name in dir(self.target)
            if name != "G"  # It is the usual name of the return.
            and match_role(name, {role: HYPERPARAMETER_PATTERNS[role]})
            and isinstance(getattr(self.target, name, None), float | int)
        ]
