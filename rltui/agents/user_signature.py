"""Match the parameters of a user's `__init__`, `update` and `choose` to the values that rltui has.

A *role* is rltui's name for one such value. A parameter is bound by its name if that is recognized.
It is bound by position only where no name contradicts the documented order, and otherwise by the
words in its name, if they allow one assignment only.
"""

import dis
import inspect
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from itertools import product
from typing import Any, NamedTuple

from rltui.agents.user_errors import InterfaceError

POSITIONAL_ROLES = {
    "__init__": ("states", "actions", "gamma", "rng"),
    "update": ("state", "action", "reward", "next_state", "ended"),
    "choose": ("state",),
}
EXTRA_ROLES = ("next_action", "first", "cut")

# All patterns match a name in lower case, without underscores.
HYPERPARAMETER_PATTERNS = {
    "gamma": r"gamm?a|gam|g|γ|df|disc|discount(ing)?(factor|rate)?|gammadiscount|rewarddecay",
    "alpha": r"(init(ial)?|start)?(alpha|alfa|α|lr|lrate|eta|learn(ing)?rate|stepsize)(0|start)?",
    "epsilon": r"(init(ial)?|start)?(eps(ilon)?|ε|explor(e|ation)(rate|prob)?)(0|start|init)?",
}
SEED_PATTERN = r"(rng|random)?seed|randomstate"
_COUNT = r"(n|nb|no|num|number)?(of)?({})(space)?(n|num|count|size|dim)?"
_CONSTRUCTOR_PATTERNS = {
    "states": _COUNT.format("s|states?|obs|observations?"),
    "actions": _COUNT.format("a|acts?|actions?"),
    "rng": r"rng|rnd|rand|random|gen|generator|(np|numpy)(rng|random)|random(gen|generator)",
    "seed": SEED_PATTERN,
    **HYPERPARAMETER_PATTERNS,
    # These receive no value, but their names show that they are neither gamma nor rng.
    "other": r".*(decay|min|max|final|init|optimis|temperature|verbose|debug).*|lambda|lam|tau|q0",
}
_PATTERNS = {
    "__init__": _CONSTRUCTOR_PATTERNS,
    "update": {
        "reward": r"(next)?(r|rew|rwd|reward)(t|1|t1|tp1|next)?",
        "ended": r"d|(is|was|has)?(episode|next)?(done|end(ed)?|term(inal|inated)?|finished|over)",
        "first": r"(is)?(first(step)?|episodestart|newepisode)",
        "cut": r"(is|was)?(cut(off)?|trunc(ated|ation)?|timeout)",
        **HYPERPARAMETER_PATTERNS,
    },
    "choose": {
        "state": r"(cur|curr|current)?(s|st|state|obs|observation)",
        "epsilon": HYPERPARAMETER_PATTERNS["epsilon"],
    },
}
_NOUNS = {"state": "s|st|state|obs|observation", "action": "a|act|action"}
# In temporal order. `state` is the next state beside `prev_state`, and `s1` is so beside `s0`.
_TIME_PATTERNS = (
    r"(prev|previous|last|old|from)({0})|({0})(prev|old|tm1)",
    r"(cur|curr|current|this)?({0})(t|0|idx|index|id)?",
    r"({0})1",
    r"(n|next|nxt|new|to|succ|successor)({0})(idx|index|id)?|({0})(2|p|prime|next|new|t1|tp1|dash)",
)
_AMBIGUOUS_TIME, _NEXT_TIME = 2, 3

# These match one word of a name that is not recognized as a whole, such as `chosen_action`.
_STATE_WORD = r"(state|obs|observation|pos|position|cell|location|loc)s?"
_ACTION_WORD = r"(action|act|move)s?"
_NEXT_WORD = r"next|new|following|after|successor|prime|resulting"
_WORD_PATTERNS = {
    "__init__": {
        "states": _STATE_WORD,
        "actions": _ACTION_WORD,
        "gamma": r"gamma|discount",
        "rng": r"rng|generator",
    },
    "update": {
        "state": _STATE_WORD,
        "action": _ACTION_WORD,
        "reward": r"(reward|rew|payoff)s?",
        "next_state": rf"{_STATE_WORD}|{_NEXT_WORD}",
        "ended": r"dones?|dn|end(ed|s)?|terminals?|terminated|finished|over|absorbing",
        "next_action": _ACTION_WORD,
    },
    "choose": {},
}


class Signature(NamedTuple):
    """The parameters of one method that have a role, in the order of their declaration."""

    parameters: dict[str, Parameter]  # By role.
    positional_count: int  # How many of them can be passed by position.
    guessed_roles: frozenset[str] = frozenset()  # Bound by position, to optional parameters.

    def is_required(self, role: str) -> bool:
        return role in self.parameters and self.parameters[role].default is Parameter.empty

    def call(self, function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
        """Call `function` with `values`, by role. A role that has no value keeps its default."""
        args: list[Any] = []
        kwargs = {}
        for index, (role, parameter) in enumerate(self.parameters.items()):
            if role in values and index == len(args) < self.positional_count:
                args.append(values[role])
            elif role in values:
                kwargs[parameter.name] = values[role]
        return function(*args, **kwargs)

    def make_selector(self, roles: Sequence[str]) -> Callable[[Any], Any] | None:
        """Return a function from the values of `roles` to the positional arguments, if they do."""
        if not 1 < len(self.parameters) == self.positional_count:
            return None
        if not self.parameters.keys() <= set(roles):
            return None
        return operator.itemgetter(*map(roles.index, self.parameters))


def match_role(name: str, patterns: Mapping[str, str]) -> str | None:
    normalized = name.lower().replace("_", "")
    return next((role for role in patterns if re.fullmatch(patterns[role], normalized)), None)


def bind_signature(user_class: type, method: str) -> Signature:
    """Assign roles to the parameters of `method`, or raise `InterfaceError`."""
    parameters = _list_parameters(user_class.__mro__, method)
    roles = {each.name: match_role(each.name, _PATTERNS[method]) for each in parameters}
    if method == "update":
        for noun in _NOUNS:
            roles |= _match_temporal_roles(noun, list(roles))
    roles |= dict.fromkeys(_find_shadowed_parameters(parameters, roles), "other")
    hints = {each.name: _find_role_hints(method, each, roles) for each in parameters}
    by_position = _match_positional_roles(method, parameters, roles, hints)
    roles |= by_position or _match_hinted_roles(hints)

    def make_error(problem: str) -> InterfaceError:
        actual = ", ".join(["self", *(each.name for each in parameters)])
        return InterfaceError(
            f"cannot call {method}({actual}): {problem}; expected {format_signature(method)}"
        )

    bound: dict[str, Parameter] = {}
    for parameter in parameters:
        role, is_required = roles[parameter.name], parameter.default is Parameter.empty
        if role is None or role == "other":
            if is_required:
                raise make_error(f"rltui has no value for the parameter '{parameter.name}'")
        elif role in bound:
            if is_required or role in POSITIONAL_ROLES[method]:
                raise make_error(f"'{bound[role].name}' and '{parameter.name}' both mean {role}")
        elif role not in EXTRA_ROLES or is_required or _accepts_extra(user_class, parameter):
            bound[role] = parameter
    for role in {"update": ("state", "reward"), "choose": ("state",)}.get(method, ()):
        if role not in bound:
            raise make_error(f"no parameter receives {role}")

    positional_count = 0
    for declared, parameter in zip(parameters, bound.values(), strict=False):
        if declared is not parameter or parameter.kind is Parameter.KEYWORD_ONLY:
            break
        positional_count += 1
    guessed = (role for role in by_position.values() if bound[role].default is not Parameter.empty)
    return Signature(bound, positional_count, frozenset(guessed))


def format_signature(method: str) -> str:
    text = f"{method}(self, {', '.join(POSITIONAL_ROLES[method])})"
    return f"{text}, optionally with next_action, first or cut" if method == "update" else text


def _list_parameters(classes: Sequence[type], method: str) -> list[Parameter]:
    """Return the named parameters after `self`, with the inherited ones in place of `*args`."""
    documented = [Parameter(role, Parameter.POSITIONAL_ONLY) for role in POSITIONAL_ROLES[method]]
    owners = [each for each in classes if method in vars(each) and each is not object]
    if not owners:
        return [] if method == "__init__" and object in classes else documented
    try:
        declared = list(inspect.signature(getattr(owners[0], method)).parameters.values())
    except (TypeError, ValueError):  # It is not written in Python.
        return documented
    is_static = isinstance(vars(owners[0])[method], staticmethod | classmethod)
    if declared and not is_static and declared[0].kind is not Parameter.VAR_POSITIONAL:
        del declared[0]

    parameters: list[Parameter] = []
    names = {each.name for each in declared}
    for parameter in declared:
        if parameter.kind is Parameter.VAR_POSITIONAL:
            inherited = _list_parameters(owners[1:], method)[len(parameters) :]
            parameters += [each for each in inherited if each.name not in names]
        elif parameter.kind is not Parameter.VAR_KEYWORD:
            parameters.append(parameter)
    return parameters


def _match_temporal_roles(noun: str, names: Sequence[str]) -> dict[str, str]:
    """Find the parameters for `noun` ("state" or "action") and for its successor."""
    times = {}
    for name in names:
        # A trailing underscore stands for a prime, as in `s_`.
        normalized = re.sub("_$", "prime", name.lower()).replace("_", "")
        for time, pattern in enumerate(_TIME_PATTERNS):
            if re.fullmatch(pattern.format(_NOUNS[noun]), normalized):
                times[name] = time
        if noun == "state" and name in ("next", "nxt", "successor"):
            times[name] = _NEXT_TIME
    if noun == "state" and list(times.values()) == [_AMBIGUOUS_TIME]:
        return {}
    earliest = min(times.values(), default=0)
    return {
        name: noun if time == earliest != _NEXT_TIME else f"next_{noun}"
        for name, time in times.items()
    }


def _find_shadowed_parameters(
    parameters: Sequence[Parameter], roles: Mapping[str, str | None]
) -> list[str]:
    """Return the optional parameters whose role another has a better claim to, as `g=1` has."""
    required = {roles[each.name] for each in parameters if each.default is Parameter.empty}
    return [
        each.name
        for each in parameters
        if each.default is not Parameter.empty
        and (role := roles[each.name])
        and (role in required or (role != each.name and roles.get(role) == role))
    ]


def _find_role_hints(
    method: str, parameter: Parameter, roles: Mapping[str, str | None]
) -> set[str]:
    """Return the unassigned roles that the words of an unrecognized name suggest."""
    is_required = parameter.default is Parameter.empty
    if roles[parameter.name] not in ((None, "other") if is_required else (None,)):
        return set()
    words = [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", parameter.name)]

    def has_word(pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words)

    hints = {role for role, pattern in _WORD_PATTERNS[method].items() if has_word(pattern)}
    hints -= {"state", "action"} if has_word(_NEXT_WORD) else {"next_action"}
    if "next_action" in hints and not has_word(_STATE_WORD):
        hints.discard("next_state")
    if not is_required:  # Any other option with such a word, as `use_next_action`, is the class's.
        hints &= {"gamma", "ended"}
    return hints.difference(roles.values())


def _match_hinted_roles(hints: Mapping[str, set[str]]) -> dict[str, str]:
    """Give each name that has `hints` a different role, if there is exactly one way to do so."""
    names = [name for name in hints if hints[name]]
    assignments = [
        each for each in product(*(hints[name] for name in names)) if len(set(each)) == len(each)
    ]
    return dict(zip(names, assignments[0], strict=True)) if len(assignments) == 1 else {}


def _match_positional_roles(
    method: str,
    parameters: Sequence[Parameter],
    roles: Mapping[str, str | None],
    hints: Mapping[str, set[str]],
) -> dict[str, str]:
    """Bind unrecognized names by position, if the recognized ones are in the documented order."""
    expected = POSITIONAL_ROLES[method]
    candidates = [
        each
        for each in parameters
        if roles[each.name] not in EXTRA_ROLES and each.kind is not Parameter.KEYWORD_ONLY
    ]
    # In a shorter list, only a recognized last name shows that no position before it is omitted.
    if len(candidates) < len(expected) and not (candidates and roles[candidates[-1].name]):
        return {}
    matches = {}
    for parameter, role in zip(candidates, expected, strict=False):
        named_role = roles[parameter.name]
        if hints[parameter.name]:
            if role not in hints[parameter.name]:
                return {}
            matches[parameter.name] = role
        elif named_role is None and role not in roles.values():
            # An unknown option with a default, such as `bonus=0.1`, is not the generator.
            if role != "rng" or parameter.default is Parameter.empty or parameter.default is None:
                matches[parameter.name] = role
        elif (named_role, role) == ("seed", "rng") and role not in roles.values():
            matches[parameter.name] = role
        elif named_role != role and role != "rng":
            return {}
    return matches


def _accepts_extra(user_class: type, parameter: Parameter) -> bool:
    """Whether `update` reads an optional parameter whose default, None or False, means "not given".

    Passing an unused `next_action` would change when actions are chosen, and so seeded results.
    """
    if parameter.default is not None and parameter.default is not False:
        return False
    function = inspect.unwrap(user_class.update)  # type: ignore[attr-defined]
    if not inspect.isfunction(function) or parameter.name not in function.__code__.co_varnames:
        return True
    return any(
        parameter.name in (each.argval if isinstance(each.argval, tuple) else (each.argval,))
        for each in dis.get_instructions(function)
        if each.opname != "DELETE_FAST"
    )
