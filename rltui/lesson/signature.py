"""Tell a lesson from a world or a moment, without loading what reads one."""

import re

# Near misses count too, so that they get a lesson's messages.
SIGNATURE = re.compile(r"^\ufeff?[ \t]*\[+[ \t]*slides?[ \t]*\]", re.MULTILINE | re.IGNORECASE)


def is_lesson(text: str) -> bool:
    return SIGNATURE.search(text, 0, 2**20) is not None
