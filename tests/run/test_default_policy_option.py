"""A script may pass the default policy to every agent in a loop."""

import pytest

import rltui


def test_default_policy_for_a_control_agent_only_warns():
    with pytest.warns(UserWarning, match="policy has no effect"):
        result = rltui.train("racing-car", agent="q", policy="random", steps=20)
    assert result.q.tolist() == rltui.train("racing-car", agent="q", steps=20).q.tolist()
