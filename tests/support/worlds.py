"""Worlds for tests: random ones, and short ways to get at a run."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import rltui
from rltui.mdp.model import Listed
from rltui.run.setup import Setup
from rltui.world.compass import DIRECTIONS

TILES = """
[tiles]
A = { kind = "absorbing", reward = -0.5 }
Z = { kind = "absorbing", reward = 0 }
R = { reward = -3 }
J = { reward = -2, jump = "S" }
"""


def setup_of(world, **options):
    if isinstance(world, str):
        world = rltui.parse(world) if "\n" in world else rltui.load(world)
    return Setup.of(world).changed(options)


@st.composite
def world_texts(draw, gammas=(0, 0.5, 0.9, 0.99, 1)):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(2, 5))
    tile = st.sampled_from([*"......##SGXHAZRJ", "2.5", "-7"])
    cells = draw(st.lists(tile, min_size=rows * columns, max_size=rows * columns))
    cells[draw(st.integers(0, len(cells) - 1))] = "S"
    assume("." in cells)

    def one(*choices):
        return draw(st.sampled_from(choices))

    actions = draw(st.lists(st.sampled_from(list(DIRECTIONS)), min_size=1, unique=True))
    wind = draw(st.lists(st.sampled_from([0, 0, 1, 2, -1]), min_size=columns, max_size=columns))
    lines = [
        f"gamma = {one(*gammas)}",
        f"paid = {one('in-state', 'on-entry')!r}",
        f"step_reward = {one(0, -0.04, -1)}",
        f"diagonal_cost = {one(1, 1.5)}",
        one("", "bump_reward = -0.25"),
        one("", f"actions = {actions}"),
        one("", "slip = { side = 0.2 }", "slip = { side = '2/3', back = '1/6', stay = '1/6' }"),
        one("", f"wind = {wind}", f"wind = {wind}\ngust = 0.5"),
        TILES,
        "---",
        *(" ".join(cells[row * columns : (row + 1) * columns]) for row in range(rows)),
    ]
    return "\n".join(lines) + "\n"


def outcomes_of(mdp, state, action):
    """{(next state, reward, ended): chance}"""
    totals, columns = {}, (column.tolist() for column in mdp.outcomes_of(state, action))
    for _, chance, *what in zip(*columns, strict=True):
        totals[tuple(what)] = totals.get(tuple(what), 0) + chance
    return totals


def written_out(mdp):
    """Every pair's outcomes, with nothing shared."""
    row, first, chance, shift, reward, ended, _ = mdp.outcomes
    lists = (row[:, None] + np.arange(mdp.actions)).ravel()
    counts = np.diff(first)[lists].astype(int)
    pair = np.repeat(np.arange(len(lists)), counts)
    k = first[lists][pair] + np.arange(len(pair)) - (counts.cumsum() - counts)[pair]
    return Listed(pair, chance[k], pair // mdp.actions + shift[k], reward[k], ended[k])
