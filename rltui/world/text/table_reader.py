"""Read a world whose body is a table of outcomes."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.errors import InputError, Place, at, quoted, unknown
from rltui.mdp.assembly import ChancesError, Rows, assemble
from rltui.mdp.model import MDP
from rltui.mdp.names import a_few
from rltui.world.compass import EXIT
from rltui.world.header import Header
from rltui.world.names import in_order, order_of, plain_name
from rltui.world.table import TableWorld
from rltui.world.text import cells, lookalikes
from rltui.world.text.columns import Columns, read_columns
from rltui.world.text.headings import Heading
from rltui.world.text.table_settings import TableSettings, read_table_settings

ONLY_ACTION = "go"  # In a table with no column of actions.
_MOST_PLACES = 100_000

_Named = tuple[list[str], Ints]  # The different names, and which one each row has.


def read_table_world(text: str, header: Header, heading: Heading, path: Path | None) -> TableWorld:
    source, settings = header.source, read_table_settings(header)
    allowed = "action", "chance", "reward", "done"
    heading = heading.checked(source, ("state", "next"), allowed, "outcome")
    table = read_columns(source, text, heading)
    lookalikes.check_hashes(table, settings.names())
    states, state, after = _states(table, settings)
    actions, action = read_actions(table, settings)
    if settings.actions is None:
        lookalikes.check_actions(table, actions, state, action)
    reward, noise = cells.parse_rewards(table)
    probability, terminated = cells.parse_probabilities(table), cells.parse_terminated(table)
    rows = Rows(state, action, probability, after, reward, terminated, noise)

    has_rows = np.bincount(state, minlength=len(states)) > 0
    rows, exits = _with_state_rewards(rows, header, settings, states, actions, has_rows)
    with at(partial(header.place, "start")):
        starts = _starts(settings.start, states, has_rows | exits)
    try:
        with at(Place(source)):
            mdp = assemble(rows, tuple(states), tuple(actions), settings.shared.gamma, starts)
    except ChancesError as error:
        raise _with_lines(error, table, rows, actions) from None
    with at(partial(header.place, "layout")):
        layout = read_layout(settings.layout, states)
    return TableWorld(
        name=source,
        header=header,
        settings=replace(settings.shared, actions=tuple(actions)),
        text=text,
        path=path,
        mdp=with_exits_labelled(mdp),
        layout=layout,
    )


def with_exits_labelled(mdp: MDP) -> MDP:
    """An outcome that ends the episode where it stands leads to no next state."""
    outcomes, names = mdp.outcomes, mdp.names
    assert names
    if "exit" in names.actions:
        is_exit = (names.offers[:, 0] == names.actions.index("exit")) & (mdp.choices == 1)
        listed, kept = mdp.written_out(np.flatnonzero(is_exit) * mdp.actions)
        outcomes.label[kept[listed.ended & (outcomes.shift[kept] == 0)]] = EXIT
    return mdp


def named(table: Columns, column: str) -> _Named:
    words, codes = table.words(column)
    if "" in words:
        row = int((codes == words.index("")).argmax())
        cure = "name one, such as end" if column == "next" else "write it out on every row"
        what = "next state" if column == "next" else column
        raise InputError(f"this row names no {what}; {cure}", table.place(row))
    return words, codes


def renumbered(
    table: Columns, what: str, words: list[str], codes: Ints, numbers: Mapping[str, int]
) -> Ints:
    try:
        return np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))[codes]
    except KeyError as error:
        with at(table.place(int((codes == words.index(error.args[0])).argmax()) % len(table))):
            raise unknown(what, error.args[0], numbers) from None


def numbers_of(names: list[str]) -> dict[str, int]:
    return dict(zip(names, range(len(names)), strict=True))


def states_as_written(table: Columns) -> tuple[list[str], Ints, Ints]:
    """The names as they come, first those that have rows, and each row's state and next state."""
    names, codes = table.words("state", "next")
    return names, codes[: len(table)], codes[len(table) :]


def _states(table: Columns, settings: TableSettings) -> tuple[list[str], Ints, Ints]:
    """Their names, and each row's state and next state."""
    names, state, after = states_as_written(table)
    if "" in names:
        named(table, "state")
        named(table, "next")
    if states := settings.states:
        codes = renumbered(table, "state", names, np.append(state, after), numbers_of(states))
        return states, codes[: len(table)], codes[len(table) :]
    lookalikes.check_states(table, names, state, after, settings.rewards)
    order = order_of(names, int(state.max()) + 1)
    if (order[1:] > order[:-1]).all():
        return names, state, after
    numbers = np.empty(len(names), np.int32)
    numbers[order] = np.arange(len(names))
    return [names[place] for place in order.tolist()], numbers.take(state), numbers.take(after)


def read_actions(table: Columns, settings: TableSettings) -> tuple[list[str], Ints]:
    if "action" not in table.cells:
        return [ONLY_ACTION], np.zeros(len(table), np.int32)
    words, codes = named(table, "action")
    actions = list(settings.actions or in_order(words))
    return actions, renumbered(table, "action", words, codes, numbers_of(actions))


def _with_state_rewards(
    rows: Rows,
    header: Header,
    settings: TableSettings,
    states: list[str],
    actions: list[str],
    has_rows: Flags,
) -> tuple[Rows, Flags]:
    """R(s) is paid on leaving s. Returns the ends that exit too, and adds that to `actions`."""
    paid, exits = np.zeros(len(states)), np.zeros(len(states), bool)
    if not settings.rewards:
        return rows, exits
    numbers = numbers_of(states)
    for name, reward in settings.rewards.items():
        if name not in numbers:
            with at(header.place("rewards", name)):
                if name in ("gamma", "start"):
                    raise InputError(f"{name} is a setting of the world; move it above [rewards]")
                raise unknown("state", name, states)
        paid[numbers[name]], exits[numbers[name]] = reward, not has_rows[numbers[name]]
    if len(ends := np.flatnonzero(exits)):
        actions += ["exit"] * ("exit" not in actions)
        action, zeros = np.full(len(ends), actions.index("exit")), np.zeros(len(ends))
        rows = rows.joined(Rows(ends, action, zeros + 1, ends, zeros, zeros == 0, zeros))
    return rows._replace(reward=rows.reward + paid[rows.state]), exits


def _starts(given: list[str] | None, states: list[str], is_stood_on: Flags) -> Ints:
    if given is None:
        return np.flatnonzero(is_stood_on)
    numbers = numbers_of(states)
    for name in given:
        if name not in numbers:
            raise unknown("state", name, states)
        if not is_stood_on[numbers[name]]:
            raise InputError(f"{quoted(name)} has no rows, so it is an end; start somewhere else")
    return np.array([numbers[name] for name in given])


def read_layout(rows: list[list[str]] | None, states: list[str]) -> Ints | None:
    """Short rows end in gaps, and states that are left out go below."""
    if rows is None:
        return None
    numbers, width = numbers_of(states), max(map(len, rows), default=0)
    if len(rows) * width > _MOST_PLACES:
        raise InputError(f"a layout may have up to {_MOST_PLACES:,} places; leave it out")
    layout, placed = np.full((len(rows), width), -1, np.int32), set[str]()
    for y, row in enumerate(rows):
        for x, name in enumerate(row):
            if name in placed:
                raise InputError(f"the layout has {quoted(name)} twice; give it one place")
            if name and name not in numbers:
                raise unknown("state", name, states)
            if name:
                layout[y, x] = numbers[name]
                placed.add(name)
    left_out = [numbers[name] for name in states if name not in placed]
    width = width or 1
    below = np.array(left_out + [-1] * (-len(left_out) % width), np.int32).reshape(-1, width)
    return np.vstack([layout.reshape(-1, width), below])


def _with_lines(error: ChancesError, table: Columns, rows: Rows, actions: list[str]) -> InputError:
    own = np.flatnonzero((rows.state == error.state) & (rows.action == error.action))
    lines = f"line{'s' * (len(own) > 1)} {a_few(map(str, table.lines[own]), len(own))}"
    cure = "add the missing outcome, or correct a chance"
    offered = (actions[each] for each in np.unique(rows.action[rows.state == error.state]))
    alike = [name for name in offered if plain_name(name) == plain_name(actions[error.action])]
    if alike[1:]:
        cure = f"spell {' and '.join(map(quoted, alike))} alike, or correct a chance"
    elif "chance" not in table.cells:
        cure = "add a column of chances or, if these are steps to learn from, use --from"
    elif abs(error.total - 1) < 0.011:
        cure = "write a fraction such as 1/3, or more digits"
    elif error.total > 1:
        cure = "delete a row that is there twice, or correct a chance"
    problem = error.problem.replace("be at least 0 and ", "").replace("; they", ", but they")
    return InputError(f"{problem} on {lines}; {cure}", table.place(own[0]))
