"""A model of the world made of counts: P̂(s′|s,a) = times seen / times tried.

Only what was seen is stored. Each sighting is on two linked lists: its pair's and its next
state's. Sighting 0 is unused, so that 0 can end a list.
"""

from typing import Any, NamedTuple

import numpy as np

from rltui.agents.agent import Change, Learner, Step
from rltui.agents.luck import VARIATES
from rltui.agents.parts import best_value
from rltui.arrays import Floats, Ints, Records
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import MDP, Listed, Outcomes, offered_by
from rltui.primitives import signed

_SIGHTING = np.dtype(
    [
        ("count", "i8"),
        ("reward", "f8"),
        ("pair", "u4"),
        ("next", "u4"),
        ("same_pair", "u4"),
        ("same_next", "u4"),
        ("ended", "?"),
    ],
    align=True,
)
SIGHTINGS, PAIRS = 0, 1  # Places in `Model.used`.


class Model(NamedTuple):
    sightings: Records
    by_pair: Ints  # Where each pair's list begins.
    by_next: Ints  # Where each state's list of ways in begins.
    tries: Ints  # For each pair.
    tried: Ints  # The pairs, in the order they were first tried.
    used: Ints
    averages: bool  # Where rewards are random, a sighting keeps their mean.

    def seen(self) -> Records:
        return self.sightings[1 : self.used[SIGHTINGS] + 1]

    def seen_after(self, pair: int) -> Records:
        found = [self.by_pair[pair]]
        while found[-1]:
            found.append(self.sightings["same_pair"][found[-1]])
        return self.sightings[found[:-1]]


def new_model(mdp: MDP) -> Model:
    """An empty model. The MDP gives only its size, and whether its rewards are random."""
    pairs = mdp.states * mdp.actions
    return Model(
        sightings=np.zeros(mdp.size + 1, _SIGHTING),
        by_pair=np.zeros(pairs, np.uint32),
        by_next=np.zeros(mdp.states, np.uint32),
        tries=np.zeros(pairs, np.int64),
        tried=np.zeros(pairs, np.uint32),
        used=np.zeros(2, np.int64),
        averages=len(mdp.noise) > 0,
    )


@inline
def remember(model: Model, pair: int, step: Step) -> None:
    if model.tries[pair] == 0:
        model.tried[model.used[PAIRS]] = pair
        model.used[PAIRS] += 1
    model.tries[pair] += 1
    index = model.by_pair[pair]
    while index:
        seen = model.sightings[index]
        is_paid_alike = model.averages or seen["reward"] == step.reward
        if seen["next"] == step.next and seen["ended"] == step.ended and is_paid_alike:
            seen["count"] += 1
            seen["reward"] += (step.reward - seen["reward"]) / seen["count"]
            return
        index = seen["same_pair"]
    model.used[SIGHTINGS] += 1
    new = model.sightings[model.used[SIGHTINGS]]
    new["count"], new["pair"] = 1, pair
    new["next"], new["reward"], new["ended"] = step.next, step.reward, step.ended
    new["same_pair"], new["same_next"] = model.by_pair[pair], model.by_next[step.next]
    model.by_pair[pair] = model.by_next[step.next] = model.used[SIGHTINGS]


@inline
def recall(model: Model, pair: int, variate: int) -> Any:
    """One of a pair's sightings, each as likely as it has been so far."""
    skip, seen = int(variate / VARIATES * model.tries[pair]), model.sightings[model.by_pair[pair]]
    while skip >= seen["count"]:
        skip -= seen["count"]
        seen = model.sightings[seen["same_pair"]]
    return seen


@inline
def start_afresh(model: Model, pair: int) -> None:
    """Count only the pair's newest sighting. The others stay listed, so each is new only once."""
    newest = model.sightings[model.by_pair[pair]]
    model.tries[pair], index = newest["count"], newest["same_pair"]
    while index:
        model.sightings[index]["count"] = 0
        index = model.sightings[index]["same_pair"]


@inline
def expected_target(me: Learner, model: Model, pair: int) -> float:
    """Σ P̂(s′|s,a) [R̂ + γ max Q(s′,·)]"""
    total, index = 0.0, model.by_pair[pair]
    while index:
        seen, after = model.sightings[index], model.sightings[index]["next"]
        next_value = 0.0 if seen["ended"] else best_value(me.values, after, me.choices[after])
        total += seen["count"] * (seen["reward"] + me.gamma * next_value)
        index = seen["same_pair"]
    target: float = total / model.tries[pair]
    return target


def adapted(model: Model, change: Change) -> Model:
    """Make room for new kinds of outcome, and take in rewards that were announced.

    This is transfer: what leads where is still known, so new rewards need no new experience.
    """
    before, after, seen = change.before, change.after, model.seen()
    sightings = np.zeros(len(seen) + after.size + 1, _SIGHTING)
    sightings[1 : len(seen) + 1] = seen
    if change.announced:
        _reprice(sightings[1 : len(seen) + 1], before.outcomes, after.outcomes, after.actions)
    return model._replace(sightings=sightings, averages=model.averages or len(after.noise) > 0)


def estimated_mdp(model: Model, me: Learner) -> MDP:
    """The MDP that the counts describe. A pair never tried ends, paying its first value."""
    states, actions = me.values.shape
    offered = offered_by(me.choices, actions).ravel()
    seen, untried = model.seen(), np.flatnonzero(offered & (model.tries == 0))
    seen = seen[offered[seen["pair"]]]
    pair = np.concatenate([seen["pair"], untried])
    order = np.argsort(pair, kind="stable")

    def column(known: Records, unknown: float | Floats) -> Records:
        return np.concatenate([known, np.full(len(untried), unknown, known.dtype)])[order]

    outcomes = Listed(
        pair=pair[order],
        chance=column(seen["count"] / model.tries[seen["pair"]], 1),
        next=column(seen["next"], 0),
        reward=column(seen["reward"], me.values.flat[untried]),
        ended=column(seen["ended"] | (me.choices[seen["next"]] == 0), True),
    )
    starts, absorbing = np.zeros(0, np.uint32), np.zeros(states, bool)
    return MDP(actions, me.choices, outcomes.packed(states, actions), me.gamma, starts, absorbing)


@kernel
def _reprice(sightings: Records, before: Outcomes, after: Outcomes, actions: int) -> None:
    for seen in sightings:
        state, action = divmod(signed(seen["pair"]), actions)
        old_list, new_list = before.row[state] + action, after.row[state] + action
        old, new = before.first[old_list], after.first[new_list]
        count = before.first[old_list + 1] - old
        if count != after.first[new_list + 1] - new:
            continue
        move = signed(seen["next"]) - state, seen["ended"]
        for k in range(count):
            was = before.shift[old + k], before.ended[old + k]
            now = after.shift[new + k], after.ended[new + k]
            if move == was and move == now and before.reward[old + k] == seen["reward"]:
                seen["reward"] = after.reward[new + k]
                break
