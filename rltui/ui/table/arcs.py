"""Where the arrows of a diagram go, and what is written on them.

  ╭─ fast 50% +2 ─╮     Those that lead right go over the states, and those that lead left go
  │               ▼     under. A longer one passes outside a shorter. An outcome that stays
cool            warm    where it is, or just ends, is written inside its state.
  ▲               │
  ╰─ slow 50% +1 ─╯
"""

import functools
from collections.abc import Iterator
from itertools import groupby, product
from typing import Literal, NamedTuple

import numpy as np
from rich.cells import cell_len

from rltui import checks
from rltui.report.numbers import brief, with_sign
from rltui.ui.panels.names import percent, shortened
from rltui.world.table import TableWorld

STAYS, ENDS = "↺", "■"
MOST_STATES, _MOST_OUTCOMES = 12, 3000

# What the labels leave out: the means of noisy rewards, or all probabilities and rewards.
Redaction = Literal["none", "means", "model"]


class Label(NamedTuple):
    actions: frozenset[int]
    words: tuple[str, ...]  # The action, the chance and the reward, where each is worth saying.

    def rows(self, room: int) -> list[str]:
        tight = " ".join(self.words).replace(" ", "", 1)
        if tight[:1] in (STAYS, ENDS) and cell_len(tight) == room:
            return [tight]
        rows = [""]
        for word in (shortened(word, max(room, 2)) for word in self.words):
            if rows[-1] and cell_len(f"{rows[-1]} {word}") > room:
                rows.append("")
            rows[-1] = f"{rows[-1]} {word}".lstrip()
        return rows


class Arc(NamedTuple):
    state: int
    to: int
    rows: tuple[tuple[str, frozenset[int]], ...]  # Each line of its labels, and whose it is.
    depth: int = 0  # How many rows lie between its line and the states.


class Arcs(NamedTuple):
    over: list[Arc]
    under: list[Arc]
    inside: dict[int, Arc]
    is_wrapped: bool

    @property
    def heights(self) -> tuple[int, int, int]:
        """The rows that are needed over the states, inside them and under them."""
        over, under = (max((arc.depth + 1 for arc in side), default=0) for side in self[:2])
        return over, max((len(arc.rows) for arc in self.inside.values()), default=0), under


def can_draw(world: TableWorld) -> bool:
    return world.layout is None and world.size <= MOST_STATES and world.mdp.size <= _MOST_OUTCOMES


@functools.lru_cache(8)
def order_of(world: TableWorld) -> tuple[int, ...]:
    """From left to right. Named states are moved while that makes the arrows shorter."""
    order, links = list(range(world.size)), list(_labels(world, "none"))
    if all(map(checks.NUMBER.fullmatch, world.names.states)):
        return tuple(order)

    def cost(states: list[int]) -> float:
        spans = (states.index(to) - states.index(state) for state, to in links)
        return sum(abs(span) + 0.6 * (span < 0) for span in spans)

    def moved(at: int, to: int) -> list[int]:
        rest = order[:at] + order[at + 1 :]
        return [*rest[:to], order[at], *rest[to:]]

    while True:
        best = min((moved(*each) for each in product(range(world.size), repeat=2)), key=cost)
        if cost(best) > cost(order) - 0.1:
            return tuple(order)
        order = best


@functools.lru_cache(256)
def arcs_of(
    world: TableWorld,
    slot: int,
    state: int | None = None,
    action: int | None = None,
    redaction: Redaction = "none",
) -> Arcs:
    """For states `slot` columns apart: every arc, or just a state's, or just one action's."""
    place = {each: at for at, each in enumerate(order_of(world))}
    arcs, is_wrapped = [], False
    for (origin, to), labels in _labels(world, redaction).items():
        wanted = [
            each for each in labels if state in (None, origin) and action in (None, *each.actions)
        ]
        if action is not None and origin != to:  # The legend names the one action.
            wanted = [each._replace(words=each.words[1:]) for each in wanted]
        room = slot - 3 if origin == to else slot - 4
        rows = tuple((row, each.actions) for each in wanted for row in each.rows(room))
        is_wrapped |= len(rows) > len(wanted)
        arcs += [Arc(origin, to, rows)] * bool(rows)
    over, under = (
        [arc for arc in arcs if sign * (place[arc.to] - place[arc.state]) > 0] for sign in (1, -1)
    )
    inside = {arc.state: arc for arc in arcs if arc.state == arc.to}
    return Arcs(_stacked(over, place), _stacked(under, place), inside, is_wrapped)


def _stacked(arcs: list[Arc], place: dict[int, int]) -> list[Arc]:
    """The shortest are nearest to the states. The row next to the states is for arrowheads."""
    used = [0] * len(place)  # For each gap between two states.
    stacked = []
    for arc in sorted(arcs, key=lambda arc: abs(place[arc.to] - place[arc.state])):
        left, right = sorted((place[arc.state], place[arc.to]))
        rows = max(max(used[left:right]) + len(arc.rows), 2)
        used[left:right] = [rows] * (right - left)
        stacked.append(arc._replace(depth=rows - 1))
    return stacked


@functools.lru_cache(8)
def _labels(world: TableWorld, redaction: Redaction) -> dict[tuple[int, int], list[Label]]:
    """For each state and next state. Three or more actions that are alike share a label."""
    found: dict[tuple[int, int], list[Label]] = {}
    outcomes = _outcomes(world, redaction)
    for states, label in dict.fromkeys(outcomes) if redaction == "model" else outcomes:
        found.setdefault(states, []).append(label)
    for states, labels in found.items():
        found[states] = []
        for _, group in groupby(labels, lambda each: (each.words[0][:1] == ENDS, each.words[1:])):
            first, *others = alike = list(group)
            if len(others) > 1:
                names = f"{first.words[0]}…{others[-1].words[0].lstrip(f'{STAYS}{ENDS} ')}"
                alike = [
                    Label(
                        frozenset().union(*(each.actions for each in alike)),
                        (names, *first.words[1:]),
                    )
                ]
            found[states] += alike
    return found


def _outcomes(world: TableWorld, redaction: Redaction) -> Iterator[tuple[tuple[int, int], Label]]:
    mdp = world.mdp
    drawn = mdp.offered() if world.untried is None else mdp.offered() & ~world.untried
    listed, kept = mdp.written_out(np.flatnonzero(drawn))
    noise = mdp.noise[kept] if len(mdp.noise) else np.zeros(len(kept))
    for pair, chance, to, reward, ended, spread in zip(
        *(each.tolist() for each in (*listed, noise)), strict=True
    ):
        state, action = divmod(pair, mdp.actions)
        name = shortened(world.action_name(state, action), 20) * (len(world.actions) > 1)
        sign = "" if state != to else ENDS if ended else STAYS
        pays = with_sign(reward, 5) * bool(reward or spread) + f"±{brief(spread, 4)}" * bool(spread)
        probability = percent(chance) * (chance < 1)
        if redaction == "model":
            probability, pays = "", "?"
        elif redaction == "means" and spread:
            pays = f"?±{brief(spread, 4)}"
        stops = "ends" * bool(ended and state != to and mdp.choices[to])
        words = (
            f"{sign} {name}".strip(),
            *filter(None, [probability, pays, stops]),
        )
        yield (state, to), Label(frozenset([action]), words)
