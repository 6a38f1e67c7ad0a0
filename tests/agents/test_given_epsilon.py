"""An ε that is given reaches a user's class, even if it equals rltui's default."""

import numpy as np
import pytest

import rltui


@pytest.mark.parametrize(("options", "expected"), [({}, 0.1), ({"epsilon": 1}, 1.0)])
def test_class_keeps_its_default_epsilon_unless_one_is_given(options, expected):
    received = set()

    class Agent:
        def __init__(self, states, actions, gamma, epsilon=0.1):
            self.table = np.zeros((states, actions))
            received.add(epsilon)

        def update(self, state, action, reward, next_state, ended): ...

    rltui.train("racing-car", agent=Agent, steps=1, **options)
    assert received == {expected}
