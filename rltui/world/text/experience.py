"""Read given experience: match a list of steps to a world, or make a world of its own names."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rltui import files
from rltui.agents.agent import UNDECIDED
from rltui.arrays import Flags, Ints
from rltui.errors import InputError
from rltui.mdp.names import NOT_OFFERED
from rltui.world.compass import EXIT
from rltui.world.experience import Experience, GivenSteps
from rltui.world.header import Key
from rltui.world.names import plain_name
from rltui.world.text import cells
from rltui.world.text.columns import Columns
from rltui.world.text.estimated_world import NO_STATE, estimated_world
from rltui.world.text.header import read_header
from rltui.world.text.state_tables import not_offered, states_in
from rltui.world.text.step_lists import is_trace, read_step_list
from rltui.world.text.values import names_in_values
from rltui.world.world import World

_GONE = -1


def load_experience(
    path: Path, world: World | None, overrides: Mapping[Key, Any] = {}, initial: object = None
) -> tuple[World, Experience]:
    text = files.read_text(path, files.MOST_TABLE_BYTES)
    world, experience = read_experience(text, str(path), world, overrides, initial)
    return world, replace(experience, is_file=True)


def read_experience(
    text: str,
    source: str,
    world: World | None,
    overrides: Mapping[Key, Any] = {},
    initial: object = None,
) -> tuple[World, Experience]:
    """`overrides` are for the world that is made if none is given. That also has any more states
    and actions that are named in `initial`, the first values."""
    text = files.with_plain_newlines(text.removeprefix("\ufeff"))
    top, table = read_step_list(source, text)
    header = read_header(source, top)
    if world is None:
        world = estimated_world(table, header.with_values(overrides))
        if more := _more_names(world, initial):
            world = estimated_world(table, world.header.with_values(more))
    elif not world.is_estimate and (others := header.values.keys() - {"title", "about"}):
        problem = "with a world, the settings are the world's; move this there, or use --set"
        raise InputError(problem, header.place(min(others)))
    steps, notes = _steps(table, world)
    is_unfinished = is_trace(text) and bool(
        steps.cut[-1] and not cells.parse_booleans(table, "truncated")[-1]
    )
    has_actions = "action" in table.cells
    return world, Experience(
        source, text, steps, has_actions, 1, notes, is_unfinished=is_unfinished
    )


def _more_names(world: World, initial: object) -> dict[Key, Any]:
    given = names_in_values(initial)
    if not any(given):
        return {}
    known = {"states": world.state_keys(np.arange(world.size)), "actions": list(world.actions)}
    more: dict[Key, Any] = {}
    for setting, names in zip(known, given, strict=True):
        plain = set(map(plain_name, known[setting]))
        if new := [
            name
            for name in names
            if plain_name(name) not in {*NO_STATE, "-"} and plain_name(name) not in plain
        ]:
            more[setting,] = known[setting] + new
    return more


def _steps(table: Columns, world: World) -> tuple[GivenSteps, tuple[str, ...]]:
    state, reward = states_in(table, "state", world), cells.parse_numbers(table, "reward")
    afters, codes = table.read("next", lambda word: _next_state(word, world))
    is_gone = (np.array(afters) == _GONE)[codes]
    after = np.where(is_gone, state, np.array(afters)[codes])
    ended, action = is_gone | cells.parse_terminated(table), np.zeros(len(table), np.int64)
    label, strays = np.zeros(len(table), np.int8), np.zeros(len(table), bool)

    maps = np.searchsorted(world.settings.change_at, np.arange(len(table)), side="right")
    for index in range(maps[-1] + 1):
        rows, terrain = np.flatnonzero(maps == index), world.terrain(index)
        action[rows] = _choices(table, "action", rows, state, world, index)
        ended[rows] |= terrain.end[after[rows]] & ~terrain.stood_on[after[rows]]
        if len(walls := rows[~ended[rows] & ~terrain.stood_on[after[rows]]]):
            name = world.describe_state(after[walls[0]])
            problem = (
                f"{name} cannot be stood on; a cell is (row,column), from (0,0) at the top left"
            )
            raise InputError(problem, table.place(walls[0]))
        if "action" in table.cells:
            parts = state[rows], action[rows], after[rows], is_gone[rows]
            label[rows], ends, strays[rows] = _as_the_world_has_them(world, index, *parts)
            ended[rows] |= ends
    label[is_gone] = EXIT

    goes_on = np.append(~ended[:-1] & (after[:-1] == state[1:]) & _in_one_episode(table), False)
    goes_on &= ~cells.parse_booleans(table, "truncated")
    cut, next_action = ~ended & ~goes_on, np.where(goes_on, np.roll(action, -1), UNDECIDED)
    if "next_action" in table.cells:
        words, codes = table.words("next_action")
        rows = np.flatnonzero(~ended & np.array([word not in ("", "-") for word in words])[codes])
        next_action[rows] = _choices(table, "next_action", rows, after, world, 0)
    steps = GivenSteps(
        state.astype(np.uint32),
        action.astype(np.uint32),
        reward,
        after.astype(np.uint32),
        ~np.roll(goes_on, 1),
        ended,
        cut,
        next_action.astype(np.int64),
        label,
    )
    if world.is_estimate or not strays.any():
        return steps, ()
    more = f", or the next {strays.sum() - 1:,} like it" * int(strays.sum() > 1)
    line = table.lines[strays.argmax()]
    return steps, (f"the world cannot give the step on line {line}{more}; it is learned as it is",)


def _next_state(word: str, world: World) -> int:
    """A world may have a state that is called `end`."""
    if word.casefold() not in NO_STATE:
        return world.find_state(word)
    try:
        return world.find_state(word)
    except InputError:
        return _GONE


def _choices(
    table: Columns, column: str, rows: Ints, states: Ints, world: World, map_index: int
) -> Ints:
    words, choices = [""], np.where(world.terrain(map_index).stood_on[states[rows]], 0, NOT_OFFERED)
    codes: Ints = np.zeros(len(table), int)
    if column in table.cells:
        words, codes = table.words(column)
        used = {words[code] for code in np.flatnonzero(np.bincount(codes[rows])).tolist()}
        actions, _ = table.read(column, lambda word: world.find_action(word) if word in used else 0)
        choices = world.choices_of(states[rows], np.array(actions)[codes[rows]], map_index)
    if len(wrong := rows[choices == NOT_OFFERED]):
        row = wrong[0]
        raise not_offered(world, states[row], words[codes[row]], table.place(row), map_index)
    return choices


def _as_the_world_has_them(
    world: World,
    map_index: int,
    state: Ints,
    action: Ints,
    after: Ints,
    is_gone: Flags,
) -> tuple[Ints, Flags, Flags]:
    """Each step's label, whether the world ends the episode there, and whether it is impossible."""
    mdp = world.model(map_index).mdp
    pair = state.astype(np.int64) * mdp.actions + action
    pair_count = mdp.states * mdp.actions
    listed, kept = mdp.written_out(np.flatnonzero(np.bincount(pair)))
    keys, step_keys = listed.pair * mdp.states + listed.next, pair * mdp.states + after
    order = np.argsort(keys, kind="stable")
    if (np.diff(keys[order]) == 0).any():  # Of outcomes that lead to one state, the likeliest.
        order = np.lexsort((-listed.chance, keys))
    sorted_keys = keys[order]
    position = np.minimum(np.searchsorted(sorted_keys, step_keys), len(keys) - 1)
    is_possible = sorted_keys[position] == step_keys
    label = np.where(is_possible, mdp.outcomes.label[kept[order]][position], 0)
    may_end = np.bincount(listed.pair[listed.ended], minlength=pair_count)[pair] > 0
    first = np.searchsorted(sorted_keys, sorted_keys)  # Of the outcomes that share a key.
    continuing = np.bincount(first, ~listed.ended[order], len(keys))
    must_end = is_possible & (continuing[position] == 0)
    return label, must_end, ~np.where(is_gone, may_end, is_possible)


def _in_one_episode(table: Columns) -> Flags:
    """For each row but the last, whether the next has the same `episode`, or leaves it blank."""
    if "episode" not in table.cells:
        return np.ones(len(table) - 1, bool)
    words, codes = table.words("episode")
    rows = np.flatnonzero(codes != (words.index("") if "" in words else -1))
    begins = np.zeros(len(table), bool)
    begins[rows] = np.diff(codes[rows], prepend=-1) != 0
    return ~begins[1:]
