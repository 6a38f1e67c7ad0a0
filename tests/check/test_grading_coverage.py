"""Defects that show only on an entry's first update, in one state, or in a long episode."""

import pytest

from tests.check.agent_family import grade_source

Q_LEARNING = """
import math
import numpy as np

class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.counts = np.zeros((2, states, actions))
        self.gamma = gamma

    def update(self, s, a, r, s2, done):
        self.counts[s, a] += 1
        n = self.counts[s, a]
        target = r if done else r + self.gamma * self.table[s2].max()
        self.table[s, a] += ({alpha}) * (target - self.table[s, a])
"""
MONTE_CARLO_WITH_BOUNDED_BUFFER = """
from collections import deque
import numpy as np

class Agent:
    converges_to = "policy"

    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma, self.episode = np.zeros(states), gamma, deque(maxlen=50)

    def update(self, s, a, r, s2, done):
        self.episode.append((s, r))
        total = 0
        while done and self.episode:
            state, reward = self.episode.pop()
            total = reward + self.gamma * total
            self.table[state] += 0.1 * (total - self.table[state])
"""


@pytest.mark.parametrize("alpha", ["0.1 * (n > 1)", "0.1 * (s != 36)"])
def test_rarely_skipped_update_fails(alpha):
    mark = grade_source(Q_LEARNING.format(alpha=alpha), size=(49, 4))
    assert "skips" in mark.summary
    assert any("did not change" in line for line in mark.evidence)


def test_step_size_that_rises_from_zero_passes():
    assert grade_source(Q_LEARNING.format(alpha="math.log(n) / n")).passed


def test_monte_carlo_that_drops_the_start_of_long_episodes_fails():
    assert "skips" in grade_source(MONTE_CARLO_WITH_BOUNDED_BUFFER, "mc", size=(49, 4)).summary
