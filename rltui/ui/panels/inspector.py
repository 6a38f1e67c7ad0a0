"""One cell, action by action: learned against exact and, for a model, P̂ against P."""

from collections import Counter

import numpy as np
from rich.cells import cell_len, set_cell_size

from rltui.mdp.model import greedy
from rltui.report.numbers import count, fit
from rltui.session.board import Board
from rltui.session.frames import Frame
from rltui.ui.lines import Line, Row, heading, panel, paragraph, row
from rltui.ui.palette import Palette
from rltui.ui.panels.names import action_name, cell_name, shortened, tile_description
from rltui.world.results import restrict_to_tried

_MOST_OUTCOMES = 6
_WHY_NO_VALUE = {
    "wall": "A wall has no value.",
    "end": "The episode ends on arrival, so V = 0 here.",
    "jump": "The jump is part of the step that lands here, so this cell has no value.",
}


def inspector_panel(
    frame: Frame, focus: int, palette: Palette, width: int, height: int
) -> list[Line]:
    most = 9 if frame.board.world.is_map else max(height - 8, 2)
    return panel(palette, _rows(frame, palette, width - 2, focus, most), width, height)


def action_in_focus(frame: Frame, offset: int) -> int:
    """`offset` is how many actions past the likeliest one the user has asked to inspect."""
    detail = frame.inspected
    choices = max(int(frame.board.mdp.choices[detail.state]), 1)
    was_just_taken = frame.last is not None and frame.last["state"] == detail.state
    action = frame.last["action"] if was_just_taken else detail.values[:choices].argmax()
    return (int(action) + offset) % choices


def _rows(frame: Frame, palette: Palette, width: int, focus: int, most: int) -> list[Row]:
    """`focus` is the action to say most about, and at `most` so many are listed."""
    board, detail, reference = frame.board, frame.inspected, frame.board.reference
    state, choices = detail.state, int(board.mdp.choices[detail.state])
    name = f"{board.world.noun.capitalize()} {cell_name(board, state)}"
    title = heading(palette, width, name, tile_description(board, state))
    if not choices:
        return [title, *never_stood_on(board, state, palette, width)]

    columns = 1 if board.q is None else choices
    first = max(min(focus - most // 2, columns - most), 0)
    listed = {
        action: "" if board.q is None else action_name(board, state, action)
        for action in range(first, min(first + most, columns))
    }
    left = max(min(max(map(cell_len, listed.values())), width - 20), 4)
    form = "{}{:>8}{:>9}{:>8}{:>7}" if width - left >= 32 else "{}{:>8}{:>9}{:.0}{:>7}"
    if width - left < 24:
        form = "{}{:>8}{:>7}{:.0}{:>5}"
    if board.hides_answer:
        form = "{}{:>8}{:.0}{:.0}{:>9}"
    names = ("V" if board.q is None else "Q").ljust(left), "learned ", "exact ", "error", "tries"
    rows = [title, row((form.format(*names), palette.faint), spare=1)]
    candidates, untried = np.ones(columns, bool), detail.untried[:columns]
    if frame.setup.given:
        candidates = restrict_to_tried(candidates, untried)
    chosen = greedy(detail.values[:columns], candidates) & (columns > 1)
    for action, called in listed.items():
        n, value = int(detail.counters["n"][action]), detail.values[action]
        exact = reference.table[state, action] if reference else np.nan
        is_best = reference is not None and columns > 1 and reference.best[state, action]
        learned = fit(value) + ("*" if chosen[action] and not untried[action] else " ")
        text = form.format(
            set_cell_size(shortened(called, left), left),
            "untried" if untried[action] and (detail.seen or frame.setup.given) else learned,
            fit(exact) + ("*" if is_best else " "),
            fit(value - exact),
            count(n),
        )
        usual = palette.text if n else palette.faint
        rows.append(row((text, palette.strong if action == focus or columns == 1 else usual)))
    if len(listed) < columns:
        rows.append(row((f"tab: {columns - len(listed):,} more actions", palette.faint)))
    rows += [row(("* marks the best action.", palette.faint), spare=8)] * (columns > 1)
    if reference and not reference.reachable[state]:
        rows += paragraph("Never visited from the starts, so never learned.", palette.bad, width)
    rows.append(row(spare=9))
    if detail.seen:
        for action in sorted(listed, key=lambda action: action != focus):
            spare = 0 if action == focus else 7
            rows += _chances(board, state, action, detail.seen[action], palette, spare)
    else:
        rows += _chances(board, state, focus, None, palette, spare=7)
    return rows


def never_stood_on(board: Board, state: int, palette: Palette, width: int) -> list[Row]:
    tile = board.world.tile_at(state, board.map_index)
    text = _WHY_NO_VALUE.get(tile.kind, _WHY_NO_VALUE["jump"])
    return paragraph(text, palette.faint, width)


def _chances(
    board: Board, state: int, action: int, seen: Counter[int] | None, palette: Palette, spare: int
) -> list[Row]:
    """Where an action really leads and, if the agent has a model, where it has been seen to."""
    chances, name = board.mdp.chances(state, action, most=100), action_name(board, state, action)
    # The true probabilities are the exact answer that a model estimates.
    is_hidden = board.hides_model or (board.hides_answer and seen is not None)
    is_known, world = not (board.world.is_estimate or is_hidden), board.world
    if not is_known and seen is None:
        return []
    estimated = " chance" if seen is None else "  seen model" + "  true" * is_known
    left = 10 if seen is not None or world.is_map else max(cell_len(name) + 9, 14)
    title = "exit to" if name == "exit" else f"{name} leads to"
    title = title if cell_len(title) <= left else shortened(f"{name} to", left)
    rows = [row((set_cell_size(title, left) + estimated, palette.faint), spare=spare)]
    for after in list(dict.fromkeys([*(chances if is_known else ()), *(seen or ())]))[
        :_MOST_OUTCOMES
    ]:
        figures = [fit(chances.get(after, 0), 5, 2)] * is_known
        if seen is not None:
            estimate = fit(seen[after] / seen.total(), 5, 2) if seen else "?"
            figures = [count(seen[after], 5), estimate, *figures]
        place = "the end" if name == "exit" else shortened(cell_name(board, after), left)
        rows.append(
            row(set_cell_size(place, left), *(f"{each:>6}" for each in figures), spare=spare)
        )
    return rows
