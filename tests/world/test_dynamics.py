from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings

import rltui
from rltui.world.compass import DIRECTIONS
from tests.support.worlds import outcomes_of, world_texts


def by_the_manual(world, cell, action):
    """docs/worlds.md, followed a cell at a time."""
    rules, (height, width) = world.settings, world.shape
    cells = list(np.ndindex(height, width))

    def tile(place):
        return world.tile_at(world.state(place))

    def is_wall(place):
        return place in cells and tile(place).kind == "wall"

    def pays(place):
        cost = rules.diagonal_cost if len(action) == 2 else 1
        return rules.step_reward * cost if tile(place).reward is None else tile(place).reward

    def carried(place):
        targets = [each for each in cells if tile(each).name == tile(place).jump] or [place]
        return [(world.state(each), 1 / len(targets)) for each in targets]

    def walk(place, down, right):
        for _ in range(abs(down or right)):
            ahead = place[0] + np.sign(down), place[1] + np.sign(right)
            place = place if ahead not in cells or is_wall(ahead) else ahead
        return place

    if tile(cell).kind == "absorbing" or tile(cell).jump:
        return {(state, pays(cell), False): share for state, share in carried(cell)}
    (row, column), (down, right, _), (side, back, stay) = cell, DIRECTIONS[action], rules.slip
    slips = [
        (down, right, 1 - side - back - stay),
        (right, -down, side / 2),
        (-right, down, side / 2),
    ]
    wind, found = rules.wind[column] if rules.wind else 0, Counter()
    gusts = [(wind, 1 - rules.gust), (wind + 1, rules.gust / 2), (wind - 1, rules.gust / 2)]
    for dy, dx, slip in [*slips, (-down, -right, back), (0, 0, stay)]:
        for push, gust in gusts if wind else [(0, 1)]:
            corners = [(row + dy, column + dx), (row + dy, column), (row, column + dx)]
            kept = not any(map(is_wall, corners))
            landing = walk(walk(cell, 0, dx * kept), dy * kept - push, 0)
            reward = pays(landing if rules.on_entry else cell)
            if landing == cell and (dy - push, dx) != (0, 0) and rules.bump_reward is not None:
                reward = rules.bump_reward
            for state, share in carried(landing) if rules.on_entry else [(world.state(landing), 1)]:
                ended = rules.on_entry and world.tile_at(state).kind == "end"
                found[state, reward, ended] += slip * gust * share
    return {outcome: chance for outcome, chance in found.items() if chance > 1e-12}


@settings(max_examples=200)
@given(world_texts())
def test_moves_follow_the_manual_and_chances_sum_to_one(text):
    world = rltui.parse(text)
    mdp = world.build_mdp()
    for state, action in np.argwhere(mdp.offered()):
        ours, tile = outcomes_of(mdp, state, action), world.tile_at(state)
        assert sum(ours.values()) == pytest.approx(1, abs=1e-12)
        if tile.kind == "end":
            assert ours == {(state, tile.reward, True): 1}
        else:
            name = world.settings.actions[action]
            assert ours == pytest.approx(by_the_manual(world, world.cell(state), name))


def test_slip_does_not_vanish_when_the_move_is_blocked():
    mdp = rltui.parse("S.\n.G", slip={"side": 0.2}).build_mdp()
    assert mdp.chances(0, 0, most=9) == pytest.approx({0: 0.9, 1: 0.1})


def test_a_chain_of_jumps():
    text = "[tiles]\nA = { jump = 'B', reward = 5 }\nB = { jump = 'G', reward = 7 }\n---\nSA#BG"
    assert outcomes_of(rltui.parse(text, paid="on-entry").build_mdp(), 0, 1) == {(4, 5, True): 1}
    assert outcomes_of(rltui.parse(text).build_mdp(), 1, 0) == {(3, 5, False): 1}


def test_starts_are_shared_or_anywhere():
    assert rltui.parse("S.#sG").build_mdp().starts.tolist() == [0, 3]
    assert rltui.parse("..#.G").build_mdp().starts.tolist() == [0, 1, 3, 4]
    assert rltui.parse("..#.G", paid="on-entry").build_mdp().starts.tolist() == [0, 1, 3]
