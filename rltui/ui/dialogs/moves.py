"""When driving: the list of actions, each with the ways that it can turn out."""

from itertools import islice

from rltui.moment.commands import Drive
from rltui.report.numbers import with_sign
from rltui.session.board import Board
from rltui.ui.dialogs.basic import Picker
from rltui.ui.panels.names import cell_name, percent
from rltui.world.compass import DIRECTIONS, EXIT, MOVES, symbol

_MOST_OUTCOMES, _MOST_LINES = 30, 2000


def move_picker(board: Board) -> Picker[Drive]:
    assert board.agent is not None
    world, mdp, state, moves = board.world, board.mdp, board.agent, dict[Drive, tuple[str, str]]()
    for choice in range(mdp.choices[state]):
        name, span = world.action_name(state, choice, board.map_index), mdp.span_of(state, choice)
        label = f"{name} {symbol(name)}" if world.is_map and name in DIRECTIONS else name
        if board.hides_model:
            moves[Drive((name,))] = label, "its outcomes are hidden"
            continue
        outcomes = range(span.start, span.stop)
        is_sure = len(outcomes) == 1
        moves[Drive((name,))] = label, _told(board, name, span.start) if is_sure else "luck decides"
        if not is_sure and len(moves) < _MOST_LINES:
            for index, kept in enumerate(islice(outcomes, _MOST_OUTCOMES)):
                chance = percent(mdp.outcomes.chance[kept]).rjust(6)
                moves[Drive((name,), index)] = chance, _told(board, name, kept)
    return Picker(f"Drive from {cell_name(board, state)}", moves)


def _told(board: Board, action: str, kept: int) -> str:
    assert board.agent is not None
    _, _, _, shift, reward, _, label = board.mdp.outcomes
    moved, after = MOVES[label[kept]], cell_name(board, board.agent + int(shift[kept]))
    slip = f"slips {symbol(moved)} and " * (moved in DIRECTIONS and moved != action)
    result = "ends" if label[kept] == EXIT else f"reaches {after}" if shift[kept] else "stays put"
    is_random = len(board.mdp.noise) and board.mdp.noise[kept]
    if is_random and board.hides_answer:
        return f"{slip}{result}; pays a random reward"
    return f"{slip}{result}; pays {'about ' * bool(is_random)}{with_sign(reward[kept])}"
