"""Correct agents in the styles that students use, each with an edit that makes it wrong."""

from typing import NamedTuple

IMPORTS = """
import math, random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
import numpy as np
"""


class Style(NamedTuple):
    method: str
    source: str
    wrong_edit: tuple[str, str]


STYLES = {
    "tutorial": Style(
        "q",
        """
class Agent:
    def __init__(self, state_size, action_size, learning_rate=0.8, discount_factor=0.95,
                 exploration_rate=1.0, exploration_decay=0.995):
        self.table = np.zeros([state_size, action_size])
        self.lr, self.df, self.eps = learning_rate, discount_factor, exploration_rate
        self.decay, self.action_size = exploration_decay, action_size
    def choose(self, state):
        if random.uniform(0, 1) < self.eps:
            return random.randint(0, self.action_size - 1)
        return np.argmax(self.table[state, :])
    def update(self, state, action, reward, new_state, done):
        if done:
            self.eps *= self.decay
        future = np.max(self.table[new_state, :]) * (not done)
        self.table[state, action] = (1 - self.lr) * self.table[state, action] + self.lr * (
            reward + self.df * future)
""",
        ("(1 - self.lr)", "(1 - self.df)"),
    ),
    "pair_dict": Style(
        "q",
        """
class Agent:
    def __init__(self, n_actions, epsilon, alpha, gamma):
        self.table, self.moves = {}, list(range(n_actions))
        self.epsilon, self.alpha, self.gamma = epsilon, alpha, gamma
    def q(self, s, a):
        return self.table.get((s, a), 0.0)
    def choose(self, obs):
        if random.random() < self.epsilon:
            return random.choice(self.moves)
        return max(self.moves, key=lambda a: self.q(obs, a))
    def update(self, state1, action1, reward, state2, is_terminal):
        best = 0 if is_terminal else max(self.q(state2, a) for a in self.moves)
        old = self.q(state1, action1)
        self.table[state1, action1] = old + self.alpha * (reward + self.gamma * best - old)
""",
        (
            "= old + self.alpha",
            "= reward if (state1, action1) not in self.table else old + self.alpha",
        ),
    ),
    "lazy_rows": Style(
        "q",
        """
class Agent:
    def __init__(self, nS, nA, gamma=0.99, seed=None):
        self.table, self.nA, self.gamma = {}, nA, gamma
        self.random = np.random.RandomState(seed)
    def ensure(self, s):
        if s not in self.table:
            self.table[s] = self.random.uniform(-1, 1, self.nA)
    def choose(self, s):
        self.ensure(s)
        return int(self.table[s].argmax())
    def update(self, s, a, r, s_, done):
        self.ensure(s), self.ensure(s_)
        y = r if done else r + self.gamma * self.table[s_].max()
        self.table[s][a] += 0.3 * (y - self.table[s][a])
""",
        ("if s not in self.table:", "if True:"),
    ),
    "dataclass": Style(
        "q",
        """
@dataclass
class Agent:
    num_states: int
    num_actions: int
    step_size: float = 0.25
    discount: float = 1.0
    table: list = field(init=False)
    def __post_init__(self):
        self.table = [[0] * self.num_actions for _ in range(self.num_states)]
    def update(self, obs, action, reward, terminated, truncated, next_obs):
        best = -math.inf
        for value in self.table[next_obs]:
            if value > best:
                best = value
        if terminated:
            best = 0
        error = reward + self.discount * best - self.table[obs][action]
        self.table[obs][action] += self.step_size * error
""",
        ("-math.inf", "-999"),
    ),
    "softmax": Style(
        "q",
        """
class Base:
    def __init__(self, n_actions, n_states, gamma, temperature=0.05):
        self.table = np.ones((n_states, n_actions), dtype=np.float32)
        self.visits = np.zeros((n_states, n_actions), dtype=int)
        self.gamma, self.temperature = gamma, temperature
    def choose(self, state):
        weights = np.exp(self.table[state].astype(float) / self.temperature)
        return np.random.choice(len(weights), p=weights / weights.sum())
class Agent(Base):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
    def update(self, prev_state, action, reward, state, done):
        self.visits[prev_state, action] += 1
        target = reward + (1.0 - done) * self.gamma * np.amax(self.table[state])
        delta = target - self.table[prev_state, action]
        self.table[prev_state, action] += delta / self.visits[prev_state, action]
""",
        ("target = reward + (1.0 - done) *", "target = (1.0 - done) * reward + (1.0 - done) *"),
    ),
    "textbook": Style(
        "q",
        """
class Agent:
    def __init__(self, S, A, γ, α=0.5):
        self.table, self.γ, self.α = np.zeros((S, A)), γ, α
    def update(self, S, A, R, S_prime):
        Q = self.table
        Q[S, A] = Q[S, A] + self.α * (R + self.γ * max(Q[S_prime]) - Q[S, A])
""",
        ("- Q[S, A])", "- max(Q[S]))"),
    ),
    "decay_on_success": Style(
        "q",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table = rng.random((states, actions)) * 0.01
        self.gamma, self.alpha, self.log = gamma, 0.9, []
    def update(self, s, a, r, ns, done):
        td = r - self.table[s, a]
        if not done:
            td += self.gamma * self.table[ns, self.table[ns].argmax()]
        self.table[s, a] += self.alpha * td
        self.log.append(td)
        if done and r > 0:
            self.alpha = max(0.05, self.alpha * 0.9)
""",
        ("self.log.append(td)", "self.gamma *= 0.9999"),
    ),
    "sarsa_five_tuple": Style(
        "sarsa",
        """
class Agent:
    def __init__(self, n_states, n_actions, lr=0.1, gamma=0.9, eps=0.1):
        self.table = [[0.0] * n_actions for _ in range(n_states)]
        self.n, self.lr, self.gamma = Counter(), lr, gamma
    def update(self, s, a, r, s2, a2, done):
        self.n[s, a] += 1
        target = r + self.gamma * self.table[s2][a2] * (1 - done)
        self.table[s][a] += (target - self.table[s][a]) / self.n[s, a]
""",
        ("[s2][a2]", "[s2][a2 - 1]"),
    ),
    "sarsa_optional": Style(
        "sarsa",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma = defaultdict(lambda: np.full(actions, 2.0)), gamma
    def update(self, state, action, reward, next_state, done=False, next_action=None):
        if next_action is not None:
            reward += self.gamma * self.table[next_state][next_action]
        self.table[state][action] += 0.2 * (reward - self.table[state][action])
""",
        ("is not None:", ":"),
    ),
    "sarsa_commits": Style(
        "sarsa",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma, self.rng = np.zeros((states, actions)), gamma, rng
        self.pending, self.epsilon = None, 0.05
    def sample(self, s):
        if self.rng.random() < self.epsilon:
            return self.rng.integers(self.table.shape[1])
        return self.table[s].argmax()
    def choose(self, s):
        action, self.pending = self.pending, None
        return self.sample(s) if action is None else action
    def update(self, s, a, r, s2, done):
        if not done:
            self.pending = self.sample(s2)
            r += self.gamma * self.table[s2, self.pending]
        self.table[s, a] += 0.5 * (r - self.table[s, a])
""",
        ("self.table[s2, self.pending]", "self.table[s2, self.sample(s2)]"),
    ),
    "sarsa_waits": Style(
        "sarsa",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma, self.last, self.t = np.ones((states, actions)), gamma, None, 0
    def nudge(self, s, a, target):
        self.table[s, a] += (target - self.table[s, a]) / math.sqrt(self.t)
    def update(self, state, action, reward, next_state, ended, first):
        self.t += 1
        if self.last and not first:
            s, a, r = self.last
            self.nudge(s, a, r + self.gamma * self.table[state, action])
        self.last = state, action, reward
        if ended:
            self.nudge(state, action, reward)
""",
        (" and not first", ""),
    ),
    "sarsa_in_choose": Style(
        "sarsa",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma, self.last = np.zeros((states, actions)), gamma, None
    def choose(self, state):
        action = random.randrange(4) if random.random() < 0.2 else self.table[state].argmax()
        if self.last:
            s, a, r = self.last
            delta = r + self.gamma * self.table[state, action] - self.table[s, a]
            self.table[s, a] += 0.4 * delta
        return action
    def update(self, s, a, r, s2, ended):
        self.last = None if ended else (s, a, r)
        if ended:
            self.table[s, a] += 0.4 * (r - self.table[s, a])
""",
        ("self.table[state, action] -", "self.table[state, a] -"),
    ),
    "expected_probabilities": Style(
        "expected-sarsa",
        """
class Agent:
    def __init__(self, n_states, n_actions, gamma, epsilon=1.0, alpha=0.05):
        self.table, self.nA = defaultdict(lambda: np.zeros(n_actions)), n_actions
        self.gamma, self.alpha, self.epsilon, self.episode = gamma, alpha, epsilon, 1
    def probabilities(self, s):
        p = np.ones(self.nA) * self.epsilon / self.nA
        p[np.argmax(self.table[s])] += 1 - self.epsilon
        return p
    def choose(self, s):
        return np.random.choice(self.nA, p=self.probabilities(s))
    def update(self, s, a, r, s_next, done):
        future = 0 if done else np.dot(self.table[s_next], self.probabilities(s_next))
        self.table[s][a] += self.alpha * (r + self.gamma * future - self.table[s][a])
        if done:
            self.episode += 1
            self.epsilon = 1 / self.episode
""",
        ("self.probabilities(s_next))", "self.probabilities(s))"),
    ),
    "expected_ties": Style(
        "expected-sarsa",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma = np.zeros((states, actions)), gamma
    def update(self, s, a, r, s2, done):
        row, expected = self.table[s2], 0
        greedy = np.flatnonzero(row == row.max())
        for b, q in enumerate(row):
            expected += q * (0.1 / len(row) + (0.9 / len(greedy) if b in greedy else 0))
        self.table[s, a] += 0.5 * (r + (0 if done else self.gamma * expected) - self.table[s, a])
""",
        ("0.9 / len(greedy)", "0.9"),
    ),
    "td_without_action": Style(
        "td",
        """
class Agent:
    def __init__(self, gamma, alpha=0.1):
        self.table, self.gamma, self.alpha = defaultdict(float), gamma, alpha
    def update(self, state, reward, next_state, done):
        target = reward if done else reward + self.gamma * self.table[next_state]
        self.table[state] += self.alpha * (target - self.table[state])
""",
        ("- self.table[state])", "- self.table[next_state])"),
    ),
    "mc_lists_of_returns": Style(
        "mc",
        """
class Agent:
    def __init__(self, n_states, n_actions, discount):
        self.table, self.discount = np.full(n_states, 0.5), discount
        self.returns, self.states, self.rewards = defaultdict(list), [], []
    def update(self, state, action, reward, next_state, done):
        self.states.append(state), self.rewards.append(reward)
        if not done:
            return
        for s in set(self.states):
            start = self.states.index(s)
            G = sum(r * self.discount**i for i, r in enumerate(self.rewards[start:]))
            self.returns[s].append(G)
            self.table[s] = np.mean(self.returns[s])
        self.states, self.rewards = [], []
""",
        ("np.mean", "np.median"),
    ),
    "mc_sums_and_counts": Style(
        "mc-control",
        """
class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.sums, self.counts = np.zeros((states, actions)), np.zeros((states, actions))
        self.gamma, self.trajectory = gamma, deque()
    @property
    def table(self):
        return self.sums / np.maximum(self.counts, 1)
    def update(self, state, action, reward, next_state, terminated, truncated):
        self.trajectory.append((state, action, reward))
        G = 0.0
        while (terminated or truncated) and self.trajectory:
            s, a, r = self.trajectory.pop()
            G = self.gamma * G + r
            self.sums[s, a] += G
            self.counts[s, a] += 1
""",
        ("deque()", "deque(maxlen=10)"),
    ),
    "mc_seen_set": Style(
        "mc-control",
        """
class Agent:
    def __init__(self, n_states, n_actions, gamma=1.0, alpha=0.02):
        self.table = {s: {a: 0.0 for a in range(n_actions)} for s in range(n_states)}
        self.gamma, self.alpha, self.steps = gamma, alpha, []
    def finish(self):
        returns, G = [], 0
        for _, _, r in reversed(self.steps):
            G = r + self.gamma * G
            returns.insert(0, G)
        seen = set()
        for (s, a, _), G in zip(self.steps, returns):
            if (s, a) not in seen:
                seen.add((s, a))
                self.table[s][a] += self.alpha * (G - self.table[s][a])
        self.steps = []
    def update(self, state, action, reward, next_state, ended, first):
        if first:
            self.finish()
        self.steps.append((state, action, reward))
        if ended:
            self.finish()
""",
        ("seen = set()", "seen = self.__dict__.setdefault('seen', set())"),
    ),
}
