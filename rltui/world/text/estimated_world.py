"""The world of a list of steps that comes with none: its names, and the chances that it shows."""

from dataclasses import replace

import numpy as np

from rltui.errors import InputError, Place, at
from rltui.mdp.assembly import MOST_ENTRIES, Rows, assemble
from rltui.world.header import Header
from rltui.world.names import in_order, plain_name
from rltui.world.table import TableWorld
from rltui.world.text import cells, lookalikes, table_reader
from rltui.world.text.columns import Columns
from rltui.world.text.table_settings import read_table_settings

NO_STATE = ("end", "")


def estimated_world(table: Columns, header: Header) -> TableWorld:
    """Each state offers every action, but `exit` is offered only where it is taken."""
    settings = read_table_settings(header)
    for name in header.values.keys() & {"start", "rewards"}:
        problem = f"a list of steps says this for itself; leave {name} out"
        raise InputError(problem, header.place(name))
    lookalikes.check_hashes(table, settings.names())
    left, (reached, codes) = table_reader.named(table, "state"), table.words("next")
    is_gone = np.array([name.casefold() in NO_STATE and name not in left[0] for name in reached])
    named = [name for name, gone in zip(reached, is_gone, strict=True) if not gone]
    if settings.states is None:
        lookalikes.check_states(table, *table_reader.states_as_written(table), are_steps=True)
        lookalikes.validate_episode_ends(table, set(named).difference(left[0]))
    states = settings.states or in_order(left[0], named)
    numbers = table_reader.numbers_of(states)
    state = table_reader.renumbered(table, "state", *left, numbers)
    gone = dict.fromkeys(set(reached) - set(named), 0)
    after = table_reader.renumbered(table, "state", reached, codes, numbers | gone)
    after, ended = (
        np.where(is_gone[codes], state, after),
        is_gone[codes] | cells.parse_terminated(table),
    )
    actions, action = table_reader.read_actions(table, settings)
    if settings.actions is None:
        lookalikes.check_actions(table, actions, state, action, are_steps=True)
    if "next_action" in table.cells and settings.actions is None:
        known = {*map(plain_name, actions), "", "-"}
        actions += [name for name in table.words("next_action")[0] if plain_name(name) not in known]
    if len(states) * len(actions) > MOST_ENTRIES // 10:
        problem = f"{len(states):,} states times {len(actions):,} actions is too many; give a world"
        raise InputError(problem, Place(table.source))

    is_exit = np.array([name.casefold() == "exit" for name in actions])
    tries = np.zeros((len(states), len(actions)), int)
    np.add.at(tries.ravel(), state * len(actions) + action, 1)
    ended |= is_exit[action] & (tries.sum(axis=1) == 0)[after]  # As in `D exit 10 x`.
    goes_on = np.bincount(after[~ended], minlength=len(states)) > 0
    only_exits = tries[:, is_exit].any(axis=1) & ~tries[:, ~is_exit].any(axis=1)
    is_end = (np.bincount(after, minlength=len(states)) > 0) & ~goes_on & ~tries.any(axis=1)
    untried = np.nonzero(
        (tries == 0) & (~is_exit | is_exit.all()) & ~(only_exits | is_end)[:, None]
    )

    keys = ((state.astype(np.int64) * len(actions) + action) * len(states) + after) * 2 + ended
    # Asking `unique` for the indices would make it use a stable sort, which is slower.
    _, which, times = np.unique(keys, return_inverse=True, return_counts=True)
    rows = np.empty(len(times), int)
    rows[which] = np.arange(len(keys))
    mean = np.bincount(which, cells.parse_numbers(table, "reward")) / times
    chance, none = times / tries[state[rows], action[rows]], np.zeros(len(untried[0]))
    seen = Rows(state[rows], action[rows], chance, after[rows], mean, ended[rows])
    unseen = Rows(untried[0], untried[1], none + 1, untried[0], none, none == 0)
    with at(Place(table.source)):
        mdp = assemble(
            seen.joined(unseen), tuple(states), tuple(actions), settings.shared.gamma, state[:1]
        )
    assert mdp.names
    with at(lambda: header.place("layout")):
        layout = table_reader.read_layout(settings.layout, states)
    return TableWorld(
        name=table.source,
        header=header,
        settings=replace(settings.shared, actions=tuple(actions)),
        mdp=table_reader.with_exits_labelled(mdp),
        layout=layout,
        untried=np.take_along_axis(tries, mdp.names.offers, axis=1) == 0,
        is_estimate=True,
    )
