"""Characters as a reader sees them: an emoji or an accented letter may be several code points."""

from collections.abc import Sequence

_JOINING = r"[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LV}\p{GCB=LVT}]"


def graphemes(text: str) -> Sequence[str]:
    """The text itself if each code point stands alone, which is much quicker."""
    if text.isascii():
        return text
    import regex  # Few maps need it, and it is slow to import.

    return regex.findall(r"\X", text) if regex.search(_JOINING, text) else text
