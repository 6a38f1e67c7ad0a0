"""Turn a world's map into an MDP. Each outcome's label is its place in `compass.MOVES`."""

import math

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.errors import InputError, Place
from rltui.mdp.model import MDP, Outcomes, offered_by, offsets
from rltui.world.compass import EXIT, MOVES, is_diagonal
from rltui.world.header import Header
from rltui.world.jumps import destinations
from rltui.world.likeness import kinds_of_cell
from rltui.world.moves import Mover, branches
from rltui.world.settings import Settings
from rltui.world.terrain import Terrain

MOST_OUTCOMES = 30_000_000


def check_size(header: Header, settings: Settings, terrain: Terrain) -> None:
    """Refuse, without building anything, a world whose table of outcomes would be too large."""
    for_each_cell = sum(len(branches(settings, action)) for action in settings.actions)
    jump_cells = np.bincount(terrain.tile[terrain.jumps], minlength=len(terrain.tiles))
    targets = destinations(header, settings, terrain)
    landings = sum(jump_cells[tile] * len(to) for tile, to in targets.items())
    for_each_landing = for_each_cell if settings.on_entry else len(settings.actions)
    _check_count(header, terrain.has_choice.sum() * for_each_cell + landings * for_each_landing)


def build_mdp(header: Header, settings: Settings, terrain: Terrain) -> MDP:
    choices = np.where(terrain.end, 1, len(settings.actions)).astype(np.int32) * terrain.stood_on
    starts = np.flatnonzero(terrain.start if terrain.start.any() else terrain.stood_on)
    mdp = MDP(
        actions=len(settings.actions),
        choices=choices,
        outcomes=_outcomes(header, settings, terrain, choices),
        gamma=settings.gamma,
        starts=starts.astype(np.uint32),
        absorbing=terrain.absorbing,
    )
    if terrain.jumps.any():  # Wind can funnel more onto a jump than `check_size` foresees.
        _check_count(header, mdp.size)
    return mdp


def _outcomes(header: Header, settings: Settings, terrain: Terrain, choices: Ints) -> Outcomes:
    """They are worked out for one example of each kind of cell."""
    actions, luck = len(settings.actions), [branches(settings, each) for each in settings.actions]
    mover = Mover(terrain.wall.reshape(terrain.shape), settings.wind)
    pushes = dict.fromkeys((way.direction, way.gust) for ways in luck for way in ways)
    landings = {push: mover.land(*push) for push in pushes}
    examples, kinds = kinds_of_cell(terrain, landings.values(), settings.on_entry)

    counts = offered_by(choices[examples], actions).astype(np.uint32)
    counts[terrain.has_choice[examples]] = [len(ways) for ways in luck]
    table = _Table(offsets(counts))

    def slots_of(cells: Flags, action: int) -> tuple[Ints, Ints]:
        """The examples among some cells, and where their outcomes for an action begin."""
        chosen = np.flatnonzero(cells[examples] & terrain.stood_on[examples])
        return examples[chosen], table.first[chosen * actions + action].astype(int)

    for action, ways in enumerate(luck):
        pays = _rewards(settings, terrain, settings.actions[action])
        walkers, slots = slots_of(terrain.has_choice, action)
        for way, (chance, direction, gust) in enumerate(ways):
            landing, bumped = landings[direction, gust]
            landing, bumped = landing[walkers], bumped[walkers]
            reward = pays[terrain.tile[landing if settings.on_entry else walkers]]
            if settings.bump_reward is not None:
                reward[bumped] = settings.bump_reward
            table.put(slots + way, chance, landing, reward, direction)

        # These cells do one thing whatever is chosen. Jumps are left in place until the end.
        for cells, move in [(terrain.absorbing, "stay"), (terrain.jumps, "jump")]:
            states, slots = slots_of(cells, action)
            table.put(slots, 1, states, pays[terrain.tile[states]], move)
    exits, slots = slots_of(terrain.end, 0)
    table.put(slots, 1, exits, _rewards(settings, terrain, "stay")[terrain.tile[exits]], "exit")
    table.spread_jumps(header, settings, terrain)

    origins = np.repeat(examples, np.diff(table.first[::actions]))
    ended = terrain.end[table.next] if settings.on_entry else table.labels == EXIT
    return Outcomes(
        row=(kinds * actions).astype(np.uint32),
        first=table.first,
        chance=table.chance,
        shift=table.next - origins,
        reward=table.reward,
        ended=ended,
        label=table.labels,
    )


class _Table:
    """The outcomes, while they are being filled in."""

    def __init__(self, first: Ints) -> None:
        self.first = first
        self.chance: Floats = np.empty(first[-1])
        self.next: Ints = np.empty(first[-1], np.int32)
        self.reward: Floats = np.empty(first[-1])
        self.labels: Ints = np.empty(first[-1], np.int8)

    def put(self, slots: Ints, chance: float, after: Ints, reward: Floats, move: str) -> None:
        self.chance[slots], self.next[slots], self.reward[slots] = chance, after, reward
        self.labels[slots] = MOVES.index(move)

    def spread_jumps(self, header: Header, settings: Settings, terrain: Terrain) -> None:
        """Replace each outcome that jumps with one for each cell that it may jump to."""
        targets = destinations(header, settings, terrain)
        if not targets:
            return
        is_jump = self.labels == MOVES.index("jump")
        jumps = np.flatnonzero(terrain.jumps[self.next] if settings.on_entry else is_jump)
        sizes = np.zeros(len(terrain.tiles), np.uint32)
        sizes[list(targets)] = [len(cells) for cells in targets.values()]
        tiles = terrain.tile[self.next[jumps]]
        copies = np.ones(len(self.next), np.uint32)
        copies[jumps] = sizes[tiles]
        _check_count(header, copies.sum())

        moved_to = offsets(copies)
        self.first = moved_to[self.first]
        self.chance = np.repeat(self.chance / copies, copies)
        self.next, self.labels = np.repeat(self.next, copies), np.repeat(self.labels, copies)
        self.reward = np.repeat(self.reward, copies)
        for tile, cells in targets.items():
            self.next[moved_to[jumps[tiles == tile], None] + np.arange(len(cells))] = cells


def _rewards(settings: Settings, terrain: Terrain, action: str) -> Floats:
    """What each tile pays when an action is chosen."""
    usual = settings.step_reward * (settings.diagonal_cost if is_diagonal(action) else 1)
    own = np.array([tile.reward for tile in terrain.tiles], float)
    return np.where(np.isnan(own), usual, own)


def _check_count(header: Header, outcomes: float) -> None:
    if outcomes > MOST_OUTCOMES:
        raise InputError(
            f"this world has about {math.ceil(outcomes):,} outcomes, over the limit of "
            f"{MOST_OUTCOMES:,}; use a smaller map, or fewer actions, slips, gusts or jump targets",
            Place(header.source),
        )
