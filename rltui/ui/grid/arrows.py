"""Best actions as glyphs."""

import functools

from rltui.world.compass import DIRECTIONS

_PAIRS = {"NS": "↕", "EW": "↔"}


@functools.lru_cache(1024)
def arrows(actions: tuple[str, ...], chosen: int, room: int) -> str:
    """`chosen` has a bit for each action. Where all of them tie, there is no arrow."""
    names = [name for name in DIRECTIONS if name in actions and chosen >> actions.index(name) & 1]
    if len(names) == len(actions) > 1:
        return ""
    if len(names) <= room:
        return "".join(DIRECTIONS[name].arrow for name in names)
    # Any one of them is a best action. A fork made of lines would be taken for the path.
    return _PAIRS.get("".join(names)) or DIRECTIONS[names[0]].arrow
