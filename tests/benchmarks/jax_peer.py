"""TD(0) and Q-learning as a jitted `lax.scan`, with the same step sizes and counters as ours.

It is given every advantage tried: single precision, random numbers drawn a block at a time,
dense padded tables, and one array for all the counters.
"""

import jax
import jax.numpy as jnp
import numpy as np

from tests.support.worlds import written_out

BLOCK = 4096


def padded(mdp):
    """Cumulative chance, next state, reward and ended, each [state, action, outcome]."""
    outcomes = written_out(mdp)
    counts = np.bincount(outcomes.pair, minlength=mdp.states * mdp.actions)
    first = counts.cumsum() - counts
    slots = np.arange(counts.max())
    index = np.clip(first[:, None] + np.minimum(slots, counts[:, None] - 1), 0, mdp.size - 1)
    cumulative = np.cumsum(outcomes.chance[index] * (slots < counts[:, None]), axis=1)
    columns = cumulative, outcomes.next[index].astype(np.int32), outcomes.reward[index]
    return [
        jnp.asarray(column.reshape(mdp.states, mdp.actions, -1))
        for column in (*columns, outcomes.ended[index])
    ]


def learner(mdp, agent, epsilon, steps):
    """A function from a random key to the learned table. For worlds paid on entry."""
    cumulative, after, reward, ended = padded(mdp)
    start, actions, predicts = int(mdp.starts[0]), mdp.actions, agent == "td"

    def step(carry, luck):
        table, state = carry
        action = (luck[0] * actions).astype(jnp.int32)
        if not predicts and epsilon < 1:
            row = table[state, :, 0]
            tied = row == row.max()
            greedy = (jnp.cumsum(tied) <= luck[0] * tied.sum()).sum()
            action = jnp.where(luck[2] < epsilon, action, greedy)
        way = (luck[1] >= cumulative[state, action, :-1]).sum()
        to, over, column = (
            after[state, action, way],
            ended[state, action, way],
            action * (not predicts),
        )
        target = reward[state, action, way] + mdp.gamma * table[to, :, 0].max() * ~over
        value, n, total, squares = table[state, column]
        alpha = 30 / (30 + n)
        entry = jnp.stack(
            [value + alpha * (target - value), n + 1, total + alpha, squares + alpha**2]
        )
        return (table.at[state, column].set(entry), jnp.where(over, start, to)), None

    def block(carry, key):
        draws = 3 if not predicts and epsilon < 1 else 2
        return jax.lax.scan(step, carry, jax.random.uniform(key, (BLOCK, draws)))[0], None

    def learn(key):
        table = jnp.zeros((mdp.states, 1 if predicts else actions, 4))
        keys = jax.random.split(key, steps // BLOCK)
        return jax.lax.scan(block, (table, jnp.int32(start)), keys)[0][0][:, :, 0]

    return learn
