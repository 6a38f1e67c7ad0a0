"""Every agent, by the name that `--agent` takes. Light to import, for `--help` and completion."""

import importlib
from typing import TYPE_CHECKING

from rltui import checks

if TYPE_CHECKING:
    from rltui.agents.agent import Agent

MODULES = {
    "td": "td",
    "q": "q_learning",
    "model": "model_based",
    "mc": "monte_carlo",
    "td-lambda": "td_lambda",
    "n-step": "n_step",
    "sarsa": "sarsa",
    "expected-sarsa": "expected_sarsa",
    "sarsa-lambda": "sarsa_lambda",
    "mc-control": "mc_control",
    "double-q": "double_q",
    "dyna-q": "dyna_q",
    "dyna-q-plus": "dyna_q_plus",
    "sweeping": "sweeping",
    "actor-critic": "actor_critic",
}


def find(name: str) -> "Agent":
    module = MODULES[checks.one_of("agent", name, MODULES)]
    agent: Agent = importlib.import_module(f"rltui.agents.{module}").AGENT
    return agent
