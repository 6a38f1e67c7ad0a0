"""The methods that an agent can be graded as, and the parameters of a grading task."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from rltui.mdp.model import MDP

MAX_TERMINAL_STATES = 500


class Method(NamedTuple):
    label: str
    target: str
    predicts: bool = False  # Its table is V, and not Q.
    uses_returns: bool = False


Q = Method("Q-learning", "R + γ max Q(s′,·)")
TD = Method("TD(0)", "R + γ V(s′)", predicts=True)
SARSA = Method("SARSA", "R + γ Q(s′,a′)")
EXPECTED_SARSA = Method("Expected SARSA", "R + γ Σ π Q(s′,·)")
METHODS = {
    "q": Q,
    "td": TD,
    "sarsa": SARSA,
    "expected-sarsa": EXPECTED_SARSA,
    "mc": Method("Monte Carlo", "G, the return", predicts=True, uses_returns=True),
    "mc-control": Method("Monte Carlo control", "G, the return", uses_returns=True),
}


class Assignment(NamedTuple):
    """All that the grading of an agent needs to know. It is sent to another process as JSON."""

    agent: str | None  # One of METHODS. With None, the class says whether it is q or td.
    states: int
    actions: int
    gamma: float
    has_exits: bool  # Whether an episode can terminate in a state whose values are learned.
    epsilon: float | None  # For Expected SARSA. With None, any positive value is accepted.
    terminal_states: tuple[int, ...] = ()  # The last MAX_TERMINAL_STATES of them.

    @classmethod
    def from_mdp(cls, mdp: "MDP", agent: str | None, epsilon: float | None) -> "Assignment":
        has_exits = np.any(mdp.outcomes.ended & (mdp.outcomes.shift == 0))
        if mdp.names:  # In a table, such as Taxi's, any transition can terminate the episode.
            transitions, _ = mdp.written_out(np.flatnonzero(mdp.offered()))
            has_exits = np.any(mdp.choices[transitions.next[transitions.ended]])
        terminal_states = np.flatnonzero(mdp.choices == 0)[-MAX_TERMINAL_STATES:]
        return cls(
            agent,
            mdp.states,
            mdp.actions,
            float(mdp.gamma),
            bool(has_exits),
            epsilon,
            tuple(terminal_states.tolist()),
        )
