"""The judge needs only records, whatever produced them."""

import pickle
import random

import numpy as np
import pytest

from rltui.check.judge import judge_traces
from rltui.check.methods import Q
from rltui.check.records import Record, Trace, Transition


def record_training_loop(seed, compute_next_value):
    """Run a plain Q-learning loop on a random MDP whose state 4 is terminal."""
    rng, table, records, state = random.Random(seed), np.zeros((5, 3)), [], 0
    for step in range(600):
        action, reward, next_state = rng.randrange(3), rng.gauss(0, 1), rng.randrange(5)
        target = reward + 0.9 * compute_next_value(table[next_state])
        table[state, action] += 20 / (20 + step) * (target - table[state, action])
        transition = Transition(state, action, reward, next_state, terminated=next_state == 4)
        records.append(Record(transition, {(state, action): float(table[state, action])}))
        state = next_state % 4
    return pickle.loads(pickle.dumps(Trace(seed, 0.9, np.zeros((5, 3)), records)))


@pytest.mark.parametrize("seed", range(3))
def test_judge_grades_records_from_a_training_loop(seed):
    assert judge_traces([record_training_loop(seed, np.max)], Q).passed
    mark = judge_traces([record_training_loop(seed, np.mean)], Q)
    assert mark.summary == "it takes the mean in place of the max"
