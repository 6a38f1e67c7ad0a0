"""Seeded MDPs that are not maps, as the arguments of `from_arrays`."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

import rltui


class Arrays(NamedTuple):
    chances: object  # [state, action, next], or sparse with a row for each state and action.
    rewards: np.ndarray  # [state, action]; -inf where the action is not offered.
    terminal: tuple = ()

    def mdp(self, gamma):
        return rltui.from_arrays(self.chances, self.rewards, gamma, terminal=self.terminal)

    def table(self):
        """For `from_table`."""
        chances, (states, actions) = sparse.csr_array(self.chances), self.rewards.shape
        first, rewards = (
            chances.indptr.tolist(),
            self.rewards.ravel().repeat(np.diff(chances.indptr)),
        )
        columns = chances.data, chances.indices, rewards, np.isin(chances.indices, self.terminal)
        outcomes = list(zip(*(column.tolist() for column in columns), strict=True))
        lists = (outcomes[begin:end] for begin, end in itertools.pairwise(first))
        return {
            state: {action: next(lists) for action in range(actions)} for state in range(states)
        }

    def with_ends(self, count):
        """The last few states are terminal, and every step costs."""
        states = len(self.rewards)
        rewards = self.rewards - self.rewards.max() - 1e-3
        rewards[-count:] = 0
        return self._replace(rewards=rewards, terminal=tuple(range(states - count, states)))

    def uneven(self, seed=0):
        """Each state offers only its first few actions."""
        states, actions = self.rewards.shape
        offered = np.arange(actions) <= np.random.default_rng(seed).integers(
            0, actions, (states, 1)
        )
        return self._replace(rewards=np.where(offered, self.rewards, -np.inf))


def from_lists(after, chances, rewards, terminal=()):
    """`after` and `chances` are [state, action, outcome]."""
    (states, actions, outcomes), chances = after.shape, np.broadcast_to(chances, after.shape)
    pairs = np.repeat(np.arange(states * actions), outcomes)
    matrix = sparse.csr_array((chances.ravel(), (pairs, after.ravel())), (states * actions, states))
    return Arrays(matrix, rewards, terminal)


def random_sparse(states, actions=4, outcomes=5, seed=0):
    rng = np.random.default_rng(seed)
    after = rng.integers(0, states, (states, actions, outcomes))
    chances = rng.dirichlet(np.ones(outcomes), (states, actions))
    return from_lists(after, chances, rng.random((states, actions)))


def random_band(states, back, forward, outcomes=5, seed=0):
    """Each of three actions leads at most so many places back or forward."""
    rng = np.random.default_rng(seed)
    shifts = rng.integers(-back, forward + 1, (states, 3, outcomes))
    after = (np.arange(states)[:, None, None] + shifts).clip(0, states - 1)
    return from_lists(after, rng.dirichlet(np.ones(outcomes), (states, 3)), rng.random((states, 3)))


def random_dense(states, actions=10, seed=0):
    rng = np.random.default_rng(seed)
    chances = rng.random((states, actions, states))
    chances /= chances.sum(axis=2, keepdims=True)
    return Arrays(chances, rng.random((states, actions)))


def car_rental(cars=20, moved=5):
    """Sutton & Barto, 2nd ed., Example 4.2. A state is the cars at each of two sites."""
    (first, first_pay), (second, second_pay) = _site(cars, 3, 3), _site(cars, 4, 2)
    here, there, move = np.ogrid[: cars + 1, : cars + 1, -moved : moved + 1]
    left, right = np.clip(here - move, 0, cars), np.clip(there + move, 0, cars)
    chances = first[left][..., :, None] * second[right][..., None, :]
    rewards = first_pay[left] + second_pay[right] - 2 * abs(move)
    rewards[(move > here) | (-move > there)] = -np.inf
    states = (cars + 1) ** 2
    return Arrays(chances.reshape(states, -1, states), rewards.reshape(states, -1))


def _site(cars, asked, returned):
    """From the cars there in the morning: the chances of those at night, and the takings."""
    counts = np.arange(cars + 1)
    renting, returning = np.zeros((2, cars + 1, cars + 1))
    for have in counts:
        renting[have, : have + 1] = stats.poisson.pmf(have - counts[: have + 1], asked)
        renting[have, 0] = stats.poisson.sf(have - 1, asked)
        returning[have, have:] = stats.poisson.pmf(counts[have:] - have, returned)
        returning[have, cars] = stats.poisson.sf(cars - have - 1, returned)
    return renting @ returning, 10 * (counts - renting @ counts)


def gambler(goal, heads=0.4):
    """Sutton & Barto, 2nd ed., Example 4.3."""
    money, stake = np.ogrid[: goal + 1, 1 : goal // 2 + 1]
    after = np.stack([money + stake, money - stake], axis=2).clip(0, goal)
    offered = stake <= np.minimum(money, goal - money)
    rewards = np.where(offered, heads * (money + stake == goal), -np.inf)
    return from_lists(after, [heads, 1 - heads], rewards, (0, goal))


def forest(ages, fire=0.05):
    """Wait, and risk a fire, or cut. Older trees fetch more."""
    age = np.arange(ages)
    after = np.zeros((ages, 2, 2), int)
    after[:, 0, 0] = np.minimum(age + 1, ages - 1)
    return from_lists(after, [1 - fire, fire], np.stack([0 * age, np.sqrt(age)], axis=1))


def queue(places):
    """Faster service costs more, and so does a longer queue."""
    length, speed = np.arange(places)[:, None], np.array([0.2, 0.35, 0.5])
    after = (length + np.array([1, -1, 0])).clip(0, places - 1)[:, None].repeat(3, axis=1)
    chances = np.stack([0 * speed + 0.3, speed, 0.7 - speed], axis=1)
    return from_lists(after, chances, -length / places - speed**2)
