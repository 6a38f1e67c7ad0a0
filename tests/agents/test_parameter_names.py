"""Compound parameter names are bound by their words; optional ones claim no assigned role."""

import pytest

from rltui.agents.user_errors import InterfaceError
from rltui.agents.user_signature import bind_signature

SWAPPED_ROLES = "state action next_state reward ended"
UPDATE_ROLES = "state action reward next_state ended"
CONSTRUCTOR_ROLES = "states actions gamma rng"


def bind_parameters(method, parameters):
    namespace = {}
    exec(f"class Agent:\n    def {method}(self, {parameters}): ...", namespace)
    return bind_signature(namespace["Agent"], method).parameters


@pytest.mark.parametrize(
    ("method", "parameters", "expected"),
    [
        ("update", "states, actions, next_states, rewards, dones", SWAPPED_ROLES),
        ("update", "state, action, resulting_state, reward_received, done", SWAPPED_ROLES),
        ("update", "pos, chosenMove, next_pos, reward, game_over", SWAPPED_ROLES),
        ("update", "start_state, action, reward, end_state, flag", UPDATE_ROLES),
        ("update", "s, a, r, s2, done, use_next_action=False", UPDATE_ROLES),
        ("update", "state, action, reward, next_state, ended, a=1", UPDATE_ROLES),
        ("__init__", "states, actions, gamma, rng, a=30, g=1, random=False", CONSTRUCTOR_ROLES),
        ("__init__", "max_states, max_actions, gamma, rng", CONSTRUCTOR_ROLES),
        ("__init__", "n, m, gamma", "states actions gamma"),
    ],
)
def test_parameters_are_bound_in_declaration_order(method, parameters, expected):
    bound = bind_parameters(method, parameters)
    assert list(bound) == expected.split()
    assert [each.name for each in bound.values()] == parameters.split(", ")[: len(bound)]


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("update", "x, u, other_state, gain, done"),
        ("update", "one_state, action, other_state, reward, done"),
        ("update", "state, action, next_state, reward, info"),
        ("__init__", "states, actions, step, discount_f"),
    ],
)
def test_ambiguous_signature_is_refused(method, parameters):
    with pytest.raises(InterfaceError, match="expected"):
        bind_parameters(method, parameters)
