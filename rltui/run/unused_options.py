"""Find the learning options that were given and that no agent would use."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rltui.agents.options import OPTIONS, Options, names_a_file
from rltui.errors import InputError
from rltui.run.setup import Setup

_PREDICTION_AGENTS = "td, td-lambda, n-step or mc"


def find_unused_options(setups: Sequence[Setup], names: Iterable[str]) -> list[str]:
    """Return those of `names` that the agent of none of `setups` reads.

    A user's class counts as reading every option, since its parameters are its own.
    """
    if any(names_a_file(setup.options.agent) for setup in setups):
        return []
    used = {name for setup in setups for name in setup.agent.options}
    return [
        name
        for name in (name.rstrip("_") for name in names)
        if name in OPTIONS and not OPTIONS[name].for_all and name not in used
    ]


def describe_unused_option(setups: Sequence[Setup], name: str) -> str:
    labels = dict.fromkeys(setup.agent.label for setup in setups)
    return f"{name} has no effect on {' or '.join(labels)}"


def validate_options_used(setups: Sequence[Setup], choices: Mapping[str, Sequence[Any]]) -> None:
    """Refuse an unused option if the result would pass for that option's effect.

    Values would pass for those of an unused `policy`, and identical curves for a finding about an
    unused option with several values in `choices`. Passing the default policy equals omitting it.
    """
    value_counts = {name.rstrip("_"): len(values) for name, values in choices.items()}
    has_default_policy = all(setup.options.policy == Options.policy for setup in setups)
    for name in find_unused_options(setups, choices):
        problem = describe_unused_option(setups, name)
        # With given steps, `policy` is their behavior policy.
        if name == "policy" and not (has_default_policy or setups[0].given):
            raise InputError(
                f"{problem}; to evaluate a policy, choose the agent {_PREDICTION_AGENTS}"
            )
        if value_counts[name] > 1:
            raise InputError(
                f"{problem}, so its curves would be the same; choose an agent that uses it"
            )
