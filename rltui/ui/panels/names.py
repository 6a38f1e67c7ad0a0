"""How cells, actions and agents are written on the screen."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from rltui import checks
from rltui.errors import printable
from rltui.report.numbers import brief, with_sign
from rltui.session.board import Board
from rltui.session.frames import Frame
from rltui.world.compass import symbol

_LONGEST_ACTION = 20
_SIGNS = {"alpha": "α", "epsilon": "ε", "gamma": "γ", "step_reward": "R", "slip.side": "slip"}


def cell_name(board: Board, state: int) -> str:
    return board.world.state_name(state)


def action_name(board: Board, state: int, action: int) -> str:
    name = board.world.action_name(state, action, board.map_index)
    return symbol(name) if board.world.is_map else shortened(name, _LONGEST_ACTION)


def in_a_sentence(noun: str, name: str) -> str:
    """A name that is a number would be taken for a value."""
    return f"{noun} {name}" if checks.NUMBER.fullmatch(name) else name


def shortened(text: str, width: int) -> str:
    """Long names often differ only at their ends, so the middle goes."""
    if cell_len(text := printable(text)) <= width:
        return text
    tail = text[-(width // 3) :] if width > 5 and text[-(width // 3) :].isascii() else ""
    return set_cell_size(text, width - 1 - len(tail)).rstrip() + "…" + tail


def tile_description(board: Board, state: int) -> str:
    tile = board.world.tile_at(state, board.map_index)
    if not board.world.is_map:
        return {"floor": "", "absorbing": "never left"}.get(tile.kind, tile.kind)
    words = [f"jumps to {printable(tile.jump)}" if tile.jump else tile.kind]
    if tile.reward is not None:
        words.append(with_sign(tile.reward))
    return " ".join(words)


def owners(frames: Sequence[Frame]) -> list[str]:
    """Side by side, each grid is named by its agent and by what sets it apart."""
    if len(frames) == 1:
        return [""]
    first, second = (frame.options.described() | frame.board.world.adjustable() for frame in frames)
    names = []
    for number, frame, own in zip((1, 2), frames, (first, second), strict=True):
        apart = (
            f"{_SIGNS.get(key, key)}={str(own[key]).removesuffix('.0')}"
            for key in own
            if key not in frame.options.not_in_labels and first[key] != second[key]
        )
        names.append(printable(" ".join([str(number), frame.agent.label, *apart])))
    return names


def percent(share: float) -> str:
    """To two figures, unless that would round it up to all."""
    rounded = float(f"{100 * share:.2g}")
    return f"{brief(rounded if rounded < 100 else 100 * share, 6)}%"
