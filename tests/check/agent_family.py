"""A generated family of agents: correct ones in many forms, and the same with one defect each."""

import itertools
import random
from typing import NamedTuple

from rltui.check.agents import grade_class
from rltui.check.methods import Assignment

TEMPLATE = """
import collections, math, random
import numpy as np

class Agent:
    converges_to = {goal!r}

    def __init__(self, states, actions, gamma, rng):
        self.gamma, self.rng, self.states, self.actions = gamma, rng, states, actions
        self.counts, self.step_count, self.episode_count = collections.Counter(), 0, 0
        self.episode = []
        columns = {columns}
        initial = lambda: {initial}
        self.table = {table}

    def get(self, s, a):
        a = {column}
        return {read}

    def get_row(self, s):
        return [self.get(s, a) for a in range({row_length})]

    def learn(self, s, a, target, ended=False):
        a = {column}
        self.counts[s, a] += 1
        n, t, k, old = self.counts[s, a], self.step_count, self.episode_count + 1, self.get(s, a)
        alpha = {alpha}
        {entry} = {new}

    {choose}

    def update(self, s, a, r, s2, ended, first, cut{next_action}):
        self.step_count += 1
        g = self.gamma
        {body}
        self.episode_count += ended or cut
"""
ONE_STEP_BODY = """row, r = self.get_row({next_state}), {reward}
        if {condition}:
            self.learn(s, a, {target} if {bootstraps} else {terminal_target}, ended)
        {epilogue}"""
MONTE_CARLO_BODY = """if {resets}:
            self.episode = []
        self.episode.append((s, {column}, {reward}))
        if ended:
            total, samples = {final_value}, []
            for index, (s, a, r) in {order}(list(enumerate(self.episode))):
                total = {accumulate}
                earlier, later = self.episode[:index], self.episode[index + 1 :]
                if ({is_counted}) and ({condition}):
                    samples.append((s, a, total))
            for sample in {sample_order}(samples):
                self.learn(*sample)"""
NEXT_VALUES = {
    "q": "max(row)",
    "td": "row[0]",
    "sarsa": "row[next_action]",
    "expected-sarsa": "(0.8 * max(row) + 0.2 * sum(row) / len(row))",
}
METHODS = [*NEXT_VALUES, "mc", "mc-control"]
STEP_SIZES = [
    "0.1", "0.5", "1", "0.001", "1 / n", "n ** -0.6", "1 / t", "1 / k", "10 / (9 + n)",
    "max(0.01, 0.99 ** t)", "0.5 * 0.9 ** k", "max(0, 0.5 - k / 200)",
]  # fmt: skip
INITIAL_VALUES = ["0.0", "10.0", "-5.0", "1000.0", "rng.normal()"]
_ROWS = "[[initial() for _ in range(columns)] for _ in range(states)]"
_NESTED = {"read": "self.table[s][a]", "entry": "self.table[s][a]"}
_PAIRS = {"read": "self.table[s, a]", "entry": "self.table[s, a]"}
_STATES = {"read": "self.table[s]", "entry": "self.table[s]"}
Q_TABLES = [
    _PAIRS | {"table": f"np.array({_ROWS})"},
    _PAIRS | {"table": f"np.array({_ROWS}, np.float32)"},
    _NESTED | {"table": _ROWS},
    _NESTED | {"table": "collections.defaultdict(lambda: [initial() for _ in range(columns)])"},
    _NESTED | {"table": "collections.defaultdict(lambda: collections.defaultdict(initial))"},
    _PAIRS | {"table": "collections.defaultdict(initial)"},
    _PAIRS
    | {"table": "{}; self.default = initial()", "read": "self.table.get((s, a), self.default)"},
]
V_TABLES = [
    _STATES | {"table": "np.array([initial() for _ in range(states)])"},
    _STATES | {"table": "np.array([initial() for _ in range(states)], np.float32)"},
    _STATES | {"table": "[initial() for _ in range(states)]"},
    _STATES | {"table": "collections.defaultdict(initial)"},
]
EXPLORATIONS = [
    "",
    "def choose(self, s): return self.rng.integers(self.actions)",
    "def choose(self, s): return int(np.argmax(self.get_row(s)))",
    "def choose(self, s): return random.choices(range(self.actions), "
    "[math.exp(q / 100) + 1e-9 for q in self.get_row(s)])[0]",
]
_FIRST_VISIT = "(s, a) not in [step[:2] for step in earlier]"
VISIT_RULES = [
    {"is_counted": _FIRST_VISIT},
    {"is_counted": "True"},
    {"is_counted": "True", "sample_order": "reversed"},
]
DEFAULTS = {
    "new": "old + alpha * (target - old)",
    "next_state": "s2",
    "reward": "r",
    "condition": "True",
    "target": "r + g * {value}",
    "bootstraps": "not ended",
    "terminal_target": "r",
    "epilogue": "",
    "resets": "first",
    "final_value": "0",
    "order": "reversed",
    "accumulate": "r + g * total",
    "sample_order": "list",
}

# Each defect, with its expected `mistake` and a part of its cause, where those are determined.
COMMON_DEFECTS = [
    ({"new": "old + alpha * target"}, "other", "does not subtract"),
    ({"new": "old - alpha * (target - old)"}, "other", "wrong sign"),
    ({"new": "old"}, "other", "never updates"),
    ({"new": "math.nan"}, "other", "not finite"),
    ({"new": "old + alpha * max(target - old, 0)"}, "other", "skips"),
    ({"new": "old + alpha * min(max(target - old, -10), 10)"}, "other", ""),
    ({"new": "old + alpha * (target - old) * (1 if target > old else 0.5)"}, "other", ""),
    ({"new": "old + alpha * (target - old) * (abs(target - old) > 0.1)", "initial": "0"}, None, ""),
    ({"new": "old + alpha * (target - 0.99 * old)"}, None, ""),
    ({"new": "min(old + alpha * (target - old), 2000.0)"}, None, ""),
    ({"new": "old + alpha * (target - old) * (t % 7 != 0)"}, "other", "skips"),
    ({"new": "old + alpha * (target + (t > 1000) - old)", "alpha": "0.1"}, None, ""),
    ({"reward": "min(max(r, -100), 100)"}, None, ""),
    ({"reward": "r or -1"}, None, ""),
    ({"reward": "r + 0.01"}, None, ""),
    ({"condition": "r != 0"}, "other", "the reward is 0"),
    ({"condition": "s != 0"}, "other", "in state 0"),
    ({"condition": "s != self.states - 1"}, "other", "skips updates in state"),
]  # fmt: skip
ONE_STEP_DEFECTS = [
    ({"target": "r + {value}"}, "discount", "leaves out γ"),
    ({"target": "r + g * g * {value}"}, "discount", "twice"),
    ({"target": "r + 0.9 * {value}"}, "discount", "γ = 0.9,"),
    ({"target": "g * (r + {value})", "terminal_target": "g * r"}, "discount", "the reward too"),
    ({"target": "r - g * {value}"}, "other", "next value has the wrong sign"),
    ({"target": "r + g * abs({value})"}, None, ""),
    ({"target": "r"}, "next-state", "not in its target"),
    ({"next_state": "s"}, "next-state", "present state"),
    ({"reward": "abs(r)"}, "other", "absolute"),
    ({"reward": "int(r)"}, "other", "integer"),
    ({"bootstraps": "not (ended or cut)"}, "other", "cut-off for an end"),
    ({"bootstraps": "not ended and s2"}, "other", "next_state is 0"),
    ({"bootstraps": "not ended and s2 != s"}, "other", "next_state equals state"),
    ({"terminal_target": "0"}, "end", "at an end"),
    ({"condition": "not ended"}, "other", "skips updates at an end"),
    ({"condition": "not cut"}, "other", "cut off"),
    ({"condition": "not first"}, "other", "skips"),
    ({"condition": "s != s2"}, "other", "next_state equals state"),
    ({"new": "target if ended else old + 0.1 * (target - old)"}, "other", "larger at an end"),
    ({"epilogue": "ended or self.learn(s2, a, r)"}, "other", ""),
]  # fmt: skip
CONTROL_DEFECTS = [
    ({"condition": "a != 0"}, "other", "for action 0"),
    ({"condition": "a != self.actions - 1"}, "other", "for action 3"),
]
NEXT_VALUE_DEFECTS = {
    "q": [
        ("sum(row) / len(row)", "the mean"),
        ("min(row)", "the min"),
        ("row[a]", "same action"),
        ("int(np.argmax(row))", "argmax"),
        ("max(0, *row)", "larger of 0"),
        ("max(row[1:])", "without the first"),
        ("max(row[:-1])", "without the last"),
        ("max(row, key=abs)", "target is not"),
        ("sorted(row)[-2]", "target is not"),
        ("(0.99 * max(row) + 0.01 * min(row))", "target is not"),
        ("row[int(np.argmax(self.get_row(s)))]", "target is not"),
    ],
    "sarsa": [("max(row)", "the max"), ("row[a]", "same action"), ("row[next_action or 1]", None)],
    "expected-sarsa": [
        ("max(row)", "the max"),
        ("row[a]", "same action"),
        ("(0.8 * max(row) + 0.2 * sum(row))", None),
        ("(0.8 * max(row) + 0.2 * (sum(row) - max(row)) / len(row))", None),
        ("sum(q * (0.8 * (q == max(row)) + 0.2 / len(row)) for q in row)", None),
    ],
}
MONTE_CARLO_DEFECTS = [
    ({"accumulate": "r + total"}, "discount", "leaves out γ"),
    ({"accumulate": "g * (r + total)"}, "discount", "the reward too"),
    ({"accumulate": "g * r + total"}, "discount", "only the reward"),
    ({"accumulate": "r + 0.9 * total"}, "discount", "γ = 0.9,"),
    ({"accumulate": "r"}, "other", "later rewards"),
    ({"accumulate": "total + g**index * r"}, None, ""),
    ({"order": "list"}, "other", "before a step"),
    ({"final_value": "1"}, None, ""),
    ({"resets": "not self.episode or self.episode_count % 5"}, None, ""),
    ({"resets": "self.step_count == 1"}, "other", "not in this episode"),
    ({"resets": "first or len(self.episode) == 12"}, "other", ""),
    ({"is_counted": _FIRST_VISIT.replace("earlier", "later"), "alpha": "0.1"}, "other", "last"),
    ({"condition": "index > 0"}, "other", ""),
    ({"condition": "later"}, "other", ""),
]  # fmt: skip


class Case(NamedTuple):
    method: str
    parts: dict[str, str]
    gamma: float
    has_exits: bool
    mistake: str | None = None
    cause: str = ""

    def grade(self, **assignment):
        options = {"gamma": self.gamma, "has_exits": self.has_exits, "agent": self.method}
        return grade_source(render_source(self.method, self.parts), **options | assignment)


def grade_source(
    source, agent=None, gamma=0.9, has_exits=False, epsilon=None, size=(12, 4), **more
):
    namespace = {}
    exec(compile(source, "agent.py", "exec"), namespace)
    assignment = Assignment(agent, *size, gamma, has_exits, epsilon, **more)
    return grade_class(namespace["Agent"], "agent.py", assignment)


def render_source(method, parts):
    predicts = method in ("td", "mc")
    parts = {
        **DEFAULTS,
        **(V_TABLES if predicts else Q_TABLES)[0],
        **VISIT_RULES[0],
        "alpha": "0.5",
        "initial": "0.0",
        "choose": "",
        "value": NEXT_VALUES.get(method),
        "goal": "policy" if predicts else "optimal",
        "columns": "actions",
        "column": "0" if predicts else "a",
        "row_length": "1" if predicts else "self.actions",
        "next_action": ", next_action" if method == "sarsa" else "",
        **parts,
    }
    parts["target"] = parts["target"].format(**parts)
    body = ONE_STEP_BODY if method in NEXT_VALUES else MONTE_CARLO_BODY
    return TEMPLATE.format(body=body.format(**parts), **parts)


def sample_case(rng, method):
    parts = {
        **rng.choice(V_TABLES if method in ("td", "mc") else Q_TABLES),
        **rng.choice(VISIT_RULES),
        "alpha": rng.choice(STEP_SIZES),
        "initial": rng.choice(INITIAL_VALUES),
        "choose": rng.choice(EXPLORATIONS),
    }
    return Case(method, parts, rng.choice((0, 0.5, 0.9, 0.99, 1)), rng.random() < 0.5)


def generate_correct_cases(seed, count):
    rng = random.Random(seed)
    return [
        sample_case(rng, method) for method in itertools.islice(itertools.cycle(METHODS), count)
    ]


def generate_wrong_cases(seed):
    """Apply each defect to a random correct agent of a method that can have it."""
    rng = random.Random(seed)
    groups = [
        (METHODS, COMMON_DEFECTS),
        (list(NEXT_VALUES), ONE_STEP_DEFECTS),
        (["q", "sarsa", "expected-sarsa", "mc-control"], CONTROL_DEFECTS),
        (["mc", "mc-control"], MONTE_CARLO_DEFECTS),
        *(
            ([method], [({"value": code}, cause and "max", cause or "") for code, cause in defects])
            for method, defects in NEXT_VALUE_DEFECTS.items()
        ),
    ]
    cases = []
    for methods, defects in groups:
        for defect, mistake, cause in defects:
            case = sample_case(rng, rng.choice(methods))
            cases.append(case._replace(parts=case.parts | defect, mistake=mistake, cause=cause))
    return cases
