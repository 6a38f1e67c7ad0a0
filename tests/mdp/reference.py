"""V* and V^π by policy iteration in decimals of 300 digits. It shares no code with the solver.

It needs every loop to pay nothing or to lose. A discount of 10⁻¹²⁰ stands in for γ = 1.
"""

from decimal import Decimal, localcontext

import numpy as np

DIGITS, SLIGHT = 300, 120


def best_values(mdp):
    with localcontext(prec=DIGITS):
        table = _table(mdp)
        policy, least = dict.fromkeys(table, 0), Decimal(10) ** -(SLIGHT + 20)
        while True:
            values = _solved({state: table[state][policy[state]] for state in table})
            better = dict(policy)
            for state, actions in table.items():
                q = [pay + sum(p * values[to] for to, p in row.items()) for pay, row in actions]
                if max(q) > q[policy[state]] + least * (1 + abs(values[state])):
                    better[state] = q.index(max(q))
            if better == policy:
                return _array(mdp, values)
            policy = better


def policy_values(mdp, policy):
    with localcontext(prec=DIGITS):
        mixed = {}
        for state, actions in _table(mdp).items():
            weights = [Decimal(weight) for weight in policy[state].tolist()]
            total, row = 0, {}
            for weight, (pay, chances) in zip(weights, actions, strict=False):
                total += weight / sum(weights) * pay
                for to, chance in chances.items() if weight else ():
                    row[to] = row.get(to, 0) + weight / sum(weights) * chance
            mixed[state] = total, row
        return _array(mdp, _solved(mixed))


def _table(mdp):
    """{state: for each action, (expected reward, {next state: discounted chance})}"""
    gamma, table = min(Decimal(mdp.gamma), 1 - Decimal(10) ** -SLIGHT), {}
    for state, action in np.argwhere(mdp.offered()).tolist():
        _, chances, *rest = (column.tolist() for column in mdp.outcomes_of(state, action))
        whole, pay, row = sum(map(Decimal, chances)), 0, {}
        for chance, after, reward, ended in zip(chances, *rest, strict=True):
            pay += Decimal(chance) / whole * Decimal(reward)
            if not ended:
                row[after] = row.get(after, 0) + gamma * Decimal(chance) / whole
        table.setdefault(state, []).append((pay, row))
    return table


def _solved(chain):
    """Gaussian elimination: each state is put in terms of later ones."""
    reduced = {}
    for state, (pay, row) in chain.items():
        row = dict(row)
        while row and (first := min(row)) < state:
            share, (more, later) = row.pop(first), reduced[first]
            pay += share * more
            for to, chance in later.items():
                row[to] = row.get(to, 0) + share * chance
        leaves = 1 - row.pop(state, 0)
        reduced[state] = pay / leaves, {to: chance / leaves for to, chance in row.items()}
    values = {}
    for state, (pay, row) in reversed(reduced.items()):
        values[state] = pay + sum(chance * values[to] for to, chance in row.items())
    return values


def _array(mdp, values):
    return np.array([float(values.get(state, 0)) for state in range(mdp.states)])
