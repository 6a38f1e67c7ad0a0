"""The ways an agent can move."""

import re
from typing import NamedTuple


class Direction(NamedTuple):
    down: int
    right: int
    arrow: str


DIRECTIONS = {
    "N": Direction(-1, 0, "↑"),
    "NE": Direction(-1, 1, "↗"),
    "E": Direction(0, 1, "→"),
    "SE": Direction(1, 1, "↘"),
    "S": Direction(1, 0, "↓"),
    "SW": Direction(1, -1, "↙"),
    "W": Direction(0, -1, "←"),
    "NW": Direction(-1, -1, "↖"),
    "stay": Direction(0, 0, "○"),
}
_POINTS = list(DIRECTIONS)[:8]

# What an outcome's label stands for. The first says nothing, and EXIT leads to no next state.
MOVES = ("", *DIRECTIONS, "exit", "jump")
EXIT = MOVES.index("exit")

_SPELLINGS = {
    "N": "north up u ^ ⬆",
    "NE": "northeast upright",
    "E": "east right r > ➡",
    "SE": "southeast downright",
    "S": "south down d v ⬇",
    "SW": "southwest downleft",
    "W": "west left l < ⬅",
    "NW": "northwest upleft",
    "stay": "o wait noop",
}
_BY_SPELLING = {
    word: name
    for name, words in _SPELLINGS.items()
    for word in (name.casefold(), DIRECTIONS[name].arrow, *words.split())
}


def direction_of(word: str) -> str | None:
    """The direction that a word such as `north`, `up` or `^` stands for."""
    return _BY_SPELLING.get(re.sub("[-_ \ufe0e\ufe0f]", "", word.casefold()))


def turned(name: str, degrees: int) -> str:
    """The direction after a clockwise turn."""
    return _POINTS[(_POINTS.index(name) + degrees // 45) % 8]


def is_diagonal(name: str) -> bool:
    return bool(DIRECTIONS[name].down and DIRECTIONS[name].right)


def symbol(action: str) -> str:
    """An action's arrow, if it is a direction, and else its name."""
    return DIRECTIONS[action].arrow if action in DIRECTIONS else action
