"""Tell a saved moment from a world, without importing what reads one."""

import re

from rltui.errors import InputError
from rltui.world.text.reader import parse_world

SUFFIX, MOST_BYTES = ".run", 256 * 2**20

_SIGNATURE = re.compile(r"^\ufeff?[ \t]*format[ \t]*=[ \t]*[0-9]", re.MULTILINE)


def is_moment(name: str, text: str) -> bool:
    """It goes by the text, because files get renamed on their way to a teacher."""
    if _SIGNATURE.search(text, 0, 10_000):
        return True
    try:
        return name.endswith(SUFFIX) and not parse_world(text)
    except InputError:
        return True
