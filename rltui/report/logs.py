"""The step-by-step trace, as JSON lines, and the episodes' returns, as CSV."""

import msgspec
import numpy as np

from rltui.report.encoding import to_csv
from rltui.run.setup import Setup
from rltui.run.training import Slice
from rltui.world.compass import EXIT, MOVES

RETURNS_HEADER = b"episode,steps,return\n"


class _Line(msgspec.Struct, gc=False):
    step: int
    cell: tuple[int, int] | str
    action: str | None
    moved: str | None
    reward: float
    next: tuple[int, int] | str | None
    ended: bool
    cut: bool
    n: int | None
    alpha: float
    old: float
    target: float
    new: float


def trace_lines(setup: Setup, part: Slice) -> bytes:
    world, steps = setup.world, part.steps
    exits, names = steps["label"] == EXIT, np.array([*world.all_actions, None], object)
    actions = np.empty(len(steps), int)
    maps = np.searchsorted(world.settings.change_at, np.arange(len(steps)) + part.first_step)
    for index in set(maps.tolist()):
        own = steps[maps == index]
        actions[maps == index] = world.actions_of(own["state"], own["action"], index)
    chosen = names[
        np.full_like(actions, -1) if setup.given and not setup.given.has_actions else actions
    ]
    arrivals = zip(world.state_keys(steps["next"]), exits.tolist(), strict=True)
    columns = [
        range(part.first_step, part.first_step + len(steps)),
        world.state_keys(steps["state"]),
        chosen,
        np.where(steps["label"] > 0, np.array(MOVES, object)[steps["label"]], chosen),
        steps["reward"].tolist(),
        (None if gone else cell for cell, gone in arrivals),
        steps["ended"].tolist(),
        steps["cut"].tolist(),
        (n or None for n in steps["n"].tolist()),
        *(steps[name].tolist() for name in ("alpha", "old", "target", "new")),
    ]
    return msgspec.json.Encoder().encode_lines(map(_Line, *columns))


def returns_rows(part: Slice) -> bytes:
    episodes = part.episodes
    numbers = np.arange(len(episodes)) + part.first_episode
    columns = {"episode": numbers, "steps": episodes["length"], "return": episodes["earned"]}
    return to_csv(columns, header=False).encode()
