"""The results for a table world: each is a list, by the names of the states."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.mdp.names import a_few
from rltui.report.encoding import listed
from rltui.report.sheets import UNTRIED, Sheet, figures, format_q
from rltui.world.results import Tables

_MOST_ACTIONS_ACROSS, _MOST_PAIRS_LISTED, _MOST_TIES = 8, 400, 12


def document(tables: Tables, visits: Ints | None) -> dict[str, Any]:
    names = tables.states
    parts: dict[str, Any] = {"values": dict(zip(names, listed(tables.values), strict=True))}
    if tables.by_choice:
        parts["q"] = q = {name: dict[str, Any]() for name in tables.actions}
        state, choice, action = pairs(tables)
        entries = listed(tables.by_choice.q[state, choice])
        for at, name, value in zip(state.tolist(), action, entries, strict=True):
            q[name][names[at]] = value
        parts["policy"] = dict(zip(names, _best_actions(tables), strict=True))
        if (untried := tables.by_choice.untried) is not None:
            parts["untried"] = dict(zip(names, _list_actions(tables, untried), strict=True))
    if visits is not None:
        parts["visits"] = dict(zip(names, visits.tolist(), strict=True))
    return parts


def columns(tables: Tables, visits: Ints | None) -> dict[str, Any]:
    fields: dict[str, Any] = {"state": tables.states, "value": tables.values}
    if tables.by_choice:
        q = np.where(tables.map_model.mdp.offered(), tables.by_choice.q, np.nan)
        for name, each in zip(tables.actions, tables.world.by_action(q, np.nan).T, strict=True):
            fields[f"q_{name}"] = each
        fields["policy"] = list(map(" ".join, _best_actions(tables)))
    if visits is not None:
        fields["visits"] = visits
    untried = tables.by_choice.untried if tables.by_choice else None
    if untried is not None and untried.any():
        fields["untried"] = list(map(" ".join, _list_actions(tables, untried)))
    return fields


def sheets(tables: Tables, visits: Ints | None, v: str, q: str, best: str) -> Iterator[Sheet]:
    """`v`, `q` and `best` are what the values and the policy are called."""
    mdp = tables.map_model.mdp
    by_state: dict[str, Any] = {"state": tables.states, v: figures(tables.values)}
    if visits is not None:
        by_state["visits"] = map(str, visits.tolist())
    if tables.by_choice:
        by_state[best if best == "policy" else f"{best} action"] = _ties(tables)
    rows = [list(by_state), *zip(*by_state.values(), strict=True)]
    yield Sheet("", rows, left=(0, len(by_state) - 1) if tables.by_choice else (0,))

    if tables.by_choice and mdp.actions > 1 and mdp.choices.sum() <= _MOST_PAIRS_LISTED:
        texts = np.where(mdp.offered(), format_q(tables.by_choice.q, tables.by_choice.untried), "")
        if len(tables.actions) <= _MOST_ACTIONS_ACROSS:
            across = zip(tables.states, tables.world.by_action(texts, "").tolist(), strict=True)
            rows = [[name, *each] for name, each in across if any(each)]
            yield Sheet("", [[q, *tables.actions], *rows], left=(0,))
        else:
            state, choice, action = pairs(tables)
            down = zip(tables.world.state_keys(state), action, texts[state, choice], strict=True)
            yield Sheet("", [["state", "action", q], *down], left=(0, 1))


def policy_sheet(tables: Tables, title: str) -> Sheet:
    rows = zip(tables.states, _ties(tables), strict=True)
    return Sheet(title, [["state", "best action"], *rows], left=(0, 1))


def _ties(tables: Tables) -> list[str]:
    choice_counts = tables.map_model.mdp.choices.tolist()
    return [
        a_few(actions, len(actions), _MOST_TIES) or (f"({UNTRIED})" if choice_count else "(end)")
        for actions, choice_count in zip(_best_actions(tables), choice_counts, strict=True)
    ]


def pairs(tables: Tables) -> tuple[Ints, Ints, list[str]]:
    """Each state and choice that is on offer, with the action's name."""
    state, choice = np.nonzero(tables.map_model.mdp.offered())
    actions = tables.world.actions_of(state, choice).tolist()
    return state, choice, list(map(tables.actions.__getitem__, actions))


def _best_actions(tables: Tables) -> list[list[str]]:
    assert tables.by_choice
    return _list_actions(tables, tables.by_choice.best)


def _list_actions(tables: Tables, action_mask: Flags) -> list[list[str]]:
    state, choice = np.nonzero(action_mask)
    names: list[list[str]] = [[] for _ in range(tables.world.size)]
    for at, action in zip(
        state.tolist(), tables.world.actions_of(state, choice).tolist(), strict=True
    ):
        names[at].append(tables.actions[action])
    return names
