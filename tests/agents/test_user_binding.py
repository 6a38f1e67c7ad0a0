"""Parameters are bound by name, and dicts are tables: each variant learns the same values."""

import itertools
import random

import numpy as np
import pytest

import rltui
from rltui.agents.user_errors import InterfaceError
from rltui.agents.user_interface import UserClass, UserInstance
from rltui.run.run import Run
from tests.support.worlds import setup_of

TEMPLATE = """
from collections import defaultdict
import numpy as np

class Agent:
    converges_to = {goal!r}

    def __init__(self, {constructor}):
        {setup}
        self.table, self.{gamma_attribute}, self.actions, self.n = {table}, gamma, actions, 0
        self.alpha = {alpha}

    def update(self, {update}):
        {unpack}
        self.n += 1
        target = r + self.{gamma_attribute} * {next_value}
        {entry} = {old} + self.alpha * (target - {old}) / self.n**0.1
"""
DEFAULTS = {
    "goal": "optimal",
    "constructor": "states, actions, gamma, rng",
    "setup": "",
    "gamma_attribute": "gamma",
    "table": "np.zeros((states, actions))",
    "alpha": "0.5",
    "update": "s, a, r, s2, done",
    "unpack": "",
    "next_value": "(0 if done else max(self.table[s2][b] for b in range(self.actions)))",
    "entry": "self.table[s][a]",
    "old": "self.table[s][a]",
}
PAIR_KEYS = {
    "next_value": "(0 if done else max(self.table.get((s2, b), 0) for b in range(self.actions)))",
    "entry": "self.table[s, a]",
    "old": "self.table.get((s, a), 0)",
}
SYNONYMS = [
    ["state", "s", "obs", "observation", "current_state", "S", "s_t"],
    ["action", "a", "act", "A"],
    ["reward", "r", "rew", "R"],
    ["next_state", "s_next", "s2", "s_", "sp", "new_state", "next_obs", "nextState", "s_prime"],
    ["ended", "done", "terminated", "terminal", "is_done"],
]


def build_class(**parts):
    namespace = {}
    exec(TEMPLATE.format(**DEFAULTS | parts), namespace)
    return namespace["Agent"]


def train_class(world="racing-car", options=None, **parts):
    result = rltui.train(world, agent=build_class(**parts), steps=300, **options or {})
    return np.nan_to_num(result.values if parts.get("goal") == "policy" else result.q).tolist()


def test_update_parameters_bind_by_name_in_any_order():
    rng = random.Random(0)
    for order in itertools.permutations(range(5)):
        names = [rng.choice(each) for each in SYNONYMS]
        signature = ", ".join(names[index] for index in order)
        definition = build_class(
            update=signature, unpack=f"self.received = {', '.join(names)}; return"
        )
        user = UserInstance(UserClass(definition, "agent.py"), 3, 2, {"gamma": 0.5}, seed=0)
        user.call_update((0, 1, 2.5, 2, False, None, True, False))
        assert user.target.received == (0, 1, 2.5, 2, False), signature


@pytest.mark.parametrize(
    "parts",
    [
        {"constructor": "states, actions, alpha=0.5, epsilon=0.1, gamma=0.99", "alpha": "alpha"},
        {"constructor": "discount, n_actions, num_states, lr=0.5", "alpha": "lr",
         "setup": "gamma, actions, states = discount, n_actions, num_states"},
        {"constructor": "*, gamma, actions, states"},
        {"constructor": "states, actions, gamma, bonus=0.5", "alpha": "bonus"},
        {"constructor": "n, m, y, z", "setup": "states, actions, gamma = n, m, y; z.random()"},
        {"constructor": "states, actions, y=0.1, z=None", "setup": "gamma = y; z.random()"},
        {"constructor": "states, actions, gamma, seed", "setup": "seed.random()"},
        {"constructor": "states, actions, gamma, seed=0", "setup": "np.random.RandomState(seed)"},
        {"constructor": "states, actions", "setup": "gamma = 0.1", "gamma_attribute": "discount"},
        {"constructor": "*args", "setup": "states, actions, gamma, _ = args"},
        {"update": "x, u, r, y, z", "unpack": "s, a, s2, done = x, u, y, z"},
        {"update": "old_state, a, r, state, done", "unpack": "s, s2 = old_state, state"},
        {"update": "s0, a, r, done, s1", "unpack": "s, s2 = s0, s1"},
        {"update": "s, a, r, s2, done, truncated, gamma", "unpack": "assert gamma == self.gamma"},
        {"update": "*args", "unpack": "s, a, r, s2, done = args"},
    ],
)  # fmt: skip
def test_signature_variant_learns_the_same_values(parts):
    assert train_class(**parts) == train_class()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"constructor": "env, alpha, gamma"}, r"parameter 'env'; expected __init__\(self, states"),
        ({"constructor": "actions, n, gamma, rng"}, "parameter 'n'"),
        ({"constructor": "states, actions, y=0.1, z=1", "setup": "gamma = 0.1"}, "whether 'y'"),
        ({"constructor": "states, actions", "setup": "gamma = 0.1", "gamma_attribute": "y"},
         "no parameter or attribute receives gamma"),
        ({"update": "s, a, x, r, done"}, r"parameter 'x'; expected update\(self, state, action"),
        ({"update": "s, a, r, x"}, "parameter 'x'"),
        ({"update": "x, a, r, state, done"}, "parameter 'x'"),
        ({"update": "s, a, r, s2, done, terminated"}, "'done' and 'terminated' both mean ended"),
        ({"update": "episode"}, "parameter 'episode'"),
    ],
)  # fmt: skip
def test_ambiguous_signature_is_refused(parts, message):
    with pytest.raises(InterfaceError, match=message):
        train_class(**parts)


def test_constant_alpha_option_overrides_the_default():
    parts = {"constructor": "states, actions, gamma, alpha=0.5", "alpha": "alpha"}
    assert train_class(options={"alpha": 0.25}, **parts) == train_class(alpha="0.25")
    assert train_class(options={"alpha": "1/n"}, **parts) == train_class()
    parts["constructor"] = "states, actions, gamma, alpha"
    assert train_class(**parts) == train_class(alpha="0.1")


def test_choose_receives_epsilon_by_name():
    class Agent(build_class()):
        received = set()

        def choose(self, eps, observation):
            self.received.add(eps)
            return observation % 2

    rltui.train("racing-car", agent=Agent, steps=5, epsilon=0.25)
    assert Agent.received == {0.25}


def test_changed_settings_reach_attributes_with_other_names():
    definition = build_class(
        constructor="states, actions, gamma, lr=0.5", alpha="lr", gamma_attribute="discount"
    )
    setup = setup_of("racing-car").changed({"agent": definition})
    run = Run(setup)
    run.switch(setup.with_values({"gamma": 0.25, "alpha": 0.125}))
    instance = run.state.memory.theirs.user.target
    assert (instance.discount, instance.alpha) == (0.25, 0.125)


@pytest.mark.parametrize("world", ["four-by-three", "recycling-robot"])
@pytest.mark.parametrize(
    "parts",
    [
        {"table": "defaultdict(lambda: np.zeros(actions))"},
        {"table": "defaultdict(lambda: defaultdict(float))"},
        {"table": "{s: {a: 0.0 for a in range(actions)} for s in range(states)}"},
        {"table": "[defaultdict(float) for _ in range(states)]"},
        {"table": "defaultdict(float)"} | PAIR_KEYS,
        {"table": "{}"} | PAIR_KEYS,
    ],
)
def test_dict_table_learns_the_same_values(world, parts):
    options = {"epsilon": 0.3}
    assert train_class(world, options, **parts) == train_class(world, options)
    options["initial"] = 2
    if parts["table"] == "{}":
        with pytest.raises(InterfaceError, match="cannot write an initial value"):
            train_class(world, options, **parts)
    else:
        assert train_class(world, options, **parts) == train_class(world, options)


def test_missing_entry_has_the_default_of_a_defaultdict():
    options = {"epsilon": 0.1}
    sparse = train_class("cliff", options, table="defaultdict(lambda: [5.0] * actions)")
    assert sparse == train_class("cliff", options, table="np.full((states, actions), 5.0)")


def test_dict_of_state_values_is_a_table():
    parts = {"goal": "policy", "next_value": "self.table[s2] * (1 - done)"}
    parts["entry"] = parts["old"] = "self.table[s]"
    sparse = train_class(table="defaultdict(float)", **parts)
    assert sparse == train_class(table="np.zeros(states)", **parts)


@pytest.mark.parametrize("table", [DEFAULTS["table"], "[[0.0] * actions for _ in range(states)]"])
@pytest.mark.parametrize("parameter", ["a2", "a2=None"])
def test_sarsa_may_mask_the_next_value_or_test_for_none(table, parameter):
    parts = {"table": table, "update": f"s, a, r, s2, done, {parameter}"}
    masked = train_class(next_value="self.table[s2][a2] * (1 - done)", **parts)
    assert masked == train_class(next_value="(0 if a2 is None else self.table[s2][a2])", **parts)
    assert masked != train_class()
