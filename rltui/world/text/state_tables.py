"""Tables that have a row for a state, or for a state and an action: policies and values."""

import re
from itertools import chain

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.errors import InputError, Place, quoted
from rltui.mdp.names import NOT_OFFERED, a_few
from rltui.world.text import cells
from rltui.world.text.columns import Columns
from rltui.world.text.state_columns import is_action, parse_index, unescape_formula
from rltui.world.world import World

_PLACEHOLDERS = ("", ".", "_", "-", "–", "—", "untried")
_MAX_FILLER = -1e6


def states_in(table: Columns, column: str, world: World) -> Ints:
    states, codes = table.read(column, world.find_state)
    return np.array(states)[codes]


def _find_choices(
    table: Columns,
    states: Ints,
    wanted: Flags,
    world: World,
    may_be_unoffered: Flags | bool = False,
) -> Ints:
    """For the column of actions. Rows that are not `wanted` may hold anything."""
    words, codes = table.words("action")
    used = set(np.array(words, object)[codes[wanted]].tolist())
    actions, _ = table.read("action", lambda word: world.find_action(word) if word in used else 0)
    choices = world.choices_of(states, np.array(actions)[codes])
    if (is_wrong := wanted & (choices == NOT_OFFERED) & np.logical_not(may_be_unoffered)).any():
        row = int(is_wrong.argmax())
        raise not_offered(world, int(states[row]), words[codes[row]], table.place(row))
    return choices


def not_offered(
    world: World, state: int, action: str, place: Place | None, map_index: int = 0
) -> InputError:
    count, name = int(world.model(map_index).mdp.choices[state]), world.describe_state(state)
    if not count:
        kind = world.tile_at(state, map_index).kind
        what = {"end": "an end, where the episode is over", "wall": "a wall"}.get(kind, "a jump")
        return InputError(f"{name} is {what}, so no action is taken there", place)
    offered = (world.action_name(state, choice, map_index) for choice in range(count))
    return InputError(
        f"{name} has no action {quoted(action)}; it has {a_few(offered, count)}", place
    )


def parse_policy_table(table: Columns, world: World) -> Floats:
    """A state with several actions takes each with its `chance`, or else equally often."""
    table, mdp = _expand_actions(table, world), world.model().mdp
    states = states_in(table, "state", world)
    probabilities = cells.parse_probabilities(table)
    has_choice = world.terrain().has_choice[states]
    is_used = has_choice & (probabilities > 0)
    choices, weights = (
        _find_choices(table, states, is_used, world),
        np.zeros((mdp.states, mdp.actions)),
    )
    _refuse_repeats(table, world, states, np.where(is_used, choices, -1 - np.arange(len(table))))
    weights[states[is_used], choices[is_used]] = probabilities[is_used]
    totals = weights.sum(axis=1)
    # Printed probabilities are each rounded to four decimals.
    is_wrong = has_choice & (abs(totals[states] - 1) > 5e-5 * mdp.choices[states] + 1e-9)
    if "chance" in table.cells and is_wrong.any():
        state = int(states[is_wrong.argmax()])
        problem = f"the chances for {world.describe_state(state)} sum to {totals[state]:g}, not 1"
        raise InputError(problem, table.place(int(is_wrong.argmax())))
    if (is_missing := world.terrain().has_choice & (mdp.choices > 1) & (totals == 0)).any():
        name = world.describe_state(int(is_missing.argmax()))
        problem = f"the policy has no action for {name}; add a row for it"
        raise InputError(problem, Place(table.source))
    return weights


def parse_value_table(table: Columns, world: World) -> Floats:
    """Return [state, choice], or [state, 0] if there is no `action`, with NaN for no entry.

    A terminal state has its value in choice 0, even if it is never occupied.
    """
    mdp, terrain = world.model().mdp, world.terrain()
    states, has_actions = states_in(table, "state", world), "action" in table.cells
    is_terminal, has_choice = terrain.end[states], terrain.has_choice[states]
    words, codes = table.words("value")
    # Where no value is needed, the cell may be a label such as `#` or `G`.
    required = {words[code] for code in set(codes[has_choice].tolist())}
    nan_words = {word for word in required if word.casefold() == "nan"}
    numbers = cells.parse_numbers(
        table, "value", lambda cell: parse_value(cell, cell in required and cell not in nan_words)
    )
    is_nan = np.array([word in nan_words for word in words])[codes] & has_choice

    is_used = (mdp.choices[states] > 0) & ~is_terminal & (is_nan | ~np.isnan(numbers))
    choices: Ints = np.zeros_like(states)
    if has_actions:
        table = _resolve_actions(table, world)
        # An array has a filler for each action that a state does not offer.
        is_filler = is_nan | (numbers == 0) | (numbers <= _MAX_FILLER)
        choices = _find_choices(table, states, is_used, world, may_be_unoffered=is_filler)
        is_used &= choices != NOT_OFFERED
    if len(nan_rows := np.flatnonzero(is_used & is_nan)):
        raise InputError("value must be a finite number, not NaN", table.place(nan_rows[0]))
    is_unique = is_used if has_actions else is_used | is_terminal
    _refuse_repeats(table, world, states, np.where(is_unique, choices, -1 - np.arange(len(table))))
    values = np.full((mdp.states, mdp.actions if has_actions else 1), np.nan)
    values[states[is_used], choices[is_used]] = numbers[is_used]
    # Of a terminal state's entries, the largest in magnitude is written last.
    terminal_rows = np.flatnonzero(is_terminal & np.isfinite(numbers))
    terminal_rows = terminal_rows[np.argsort(abs(numbers[terminal_rows]))]
    values[states[terminal_rows], 0] = numbers[terminal_rows]
    return values


def parse_value(cell: str, is_required: bool, name: str = "value") -> float:
    """Return NaN for a placeholder or, unless a number `is_required`, for any label."""
    text = cell.strip().casefold().replace("−", "-")
    if text in ("-inf", "-infinity", "-∞"):
        return -np.inf
    if text in _PLACEHOLDERS or not (is_required or re.search("[0-9]", text)):
        return np.nan
    return cells.parse_number(name, cell)


def _resolve_actions(table: Columns, world: World) -> Columns:
    """Replace indices and escaped names in the `action` column with the world's names."""
    names = {word: _resolve_action(word, world) for word in table.words("action")[0]}
    if all(word == name for word, name in names.items()):
        return table
    columns = {name: table.get_cells(name) for name in table.cells}
    columns["action"] = list(map(names.__getitem__, columns["action"]))
    return Columns.from_cells(table.source, table.lines, columns)


def _resolve_action(word: str, world: World) -> str:
    if word in world.actions:
        return word
    if (index := parse_index(word)) is None:
        return unescape_formula(word)
    if any(map(str.isdigit, world.actions)) or index >= len(world.actions):
        return str(index)
    return world.actions[index]


def _expand_actions(table: Columns, world: World) -> Columns:
    """Give a row to each action of a cell that lists ties, such as `N E`, `a, b` or `↓←`."""
    table = _resolve_actions(table, world)
    if "chance" in table.cells:
        return table
    names = "|".join(map(re.escape, sorted(world.actions, key=len, reverse=True)))
    action_pattern = re.compile(rf"(?:{names})(?![^\s,])|[←-↙○]|[^\s,]+")
    ties = {}
    for word in table.words("action")[0]:
        actions = action_pattern.findall(re.sub(r" and [0-9,]+ more$", "", word))
        is_list = len(actions) > 1 and all(is_action(action, world) for action in actions)
        ties[word] = actions if is_list and not is_action(word, world) else [word]
    by_row = [ties[word] for word in table.get_cells("action")]
    rows = np.arange(len(table)).repeat(list(map(len, by_row)))
    states = table.get_cells("state")
    columns = {"state": [states[row] for row in rows.tolist()], "action": list(chain(*by_row))}
    return Columns.from_cells(table.source, table.lines[rows], columns)


def _refuse_repeats(table: Columns, world: World, states: Ints, choices: Ints) -> None:
    order = np.lexsort((choices, states))
    is_repeat = (np.diff(states[order]) == 0) & (np.diff(choices[order]) == 0)
    if is_repeat.any():
        first, second = order[is_repeat.argmax() :][:2]
        raise InputError(
            f"line {table.lines[first]} has given this for {world.describe_state(states[first])} "
            "already; keep one",
            table.place(second),
        )
