"""The names in a table: which are one name spelt two ways, and the order that they go in."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from rltui import checks
from rltui.arrays import Ints

DITTO_MARKS = frozenset(['"', "”", "〃", "''"])

_INVISIBLE = "\0\u00ad\u200b\u200e\u200f\u2060\ufeff"
_MARKUP = re.compile(r"\x1b\[[0-9;]*m|</?(?:b|i|em|strong|code|span|br)/?>|&nbsp;")
_STRAY = re.escape(".,;:。、")
_MARKS = re.escape("\"'`*“”‘’«»")
# Each name stands between newlines. `s'`, `s*`, `A+` and a board such as `X..` have no stray mark.
_ENCLOSED = re.compile(rf"\n[{_MARKS}]++([^\n{_MARKS}]++)[{_MARKS}]++(?=\n)")
_STRAY_FIRST = re.compile(r'\n[#,;:"“”`](?=[\w(])')
_STRAY_LAST = re.compile(rf'[{_STRAY}"“”`](?<=[\w)].)(?=\n)')
_COMMENT_START = re.compile(r"(?:#|//|/\*|<!--|<-| [%;] ?| -- ).")
_NUMBERS = re.compile(rf"(?:[0-9]++\n|{checks.NUMBER.pattern}\n)*+")
_UNUSUAL_NUMBER = re.compile(rf"\n(?!-?[1-9][0-9]*+\n)({checks.NUMBER.pattern})(?=\n)")


def composed(text: str) -> str:
    """`é` is the same letter whether it was saved as one character or as two."""
    return unicodedata.normalize("NFC", text)


def plain_name(name: str) -> str:
    """The same for `Warm` and `warm`, for `(0, 1)` and `(0,1)`, and for `3` and `3.0`."""
    text = "".join(unicodedata.normalize("NFKC", name).split()).casefold().replace("−", "-")
    return repr(float(text) + 0.0) if checks.NUMBER.fullmatch(text) else text


def lookalikes(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of places, in order, whose names have one `plain_name` once stray marks are gone.

    All the names are changed as one text, since there may be a million.
    """
    written = "\n" + _lines(names)
    yield from _find_commented_names(names, written)
    text = unicodedata.normalize("NFKC", written).casefold().replace("−", "-")
    text = _MARKUP.sub("", text)
    for mark in f" \t{_INVISIBLE}":
        text = text.replace(mark, "")
    text = _STRAY_LAST.sub("", _STRAY_FIRST.sub("\n", _ENCLOSED.sub(r"\n\1", text)))
    text = _UNUSUAL_NUMBER.sub(lambda number: f"\n{plain_name(number[1]).removesuffix('.0')}", text)
    if any(undo(text) == written for undo in (str, str.upper, str.title)):
        return  # A change that can be undone has made no two names alike.
    if len(set(keys := text.split("\n")[1:-1])) < len(names):
        firsts = dict[str, int]()
        for place, key in enumerate(keys):
            if (first := firsts.setdefault(key, place)) != place:
                yield first, place


def _find_commented_names(names: Sequence[str], joined_names: str) -> Iterator[tuple[int, int]]:
    """Yield the indices of each pair such as `B` and `B #the long way`."""
    if not any(mark in joined_names for mark in "#/<%; "):
        return
    indices = {name: index for index, name in enumerate(names)}
    for index, name in enumerate(names):
        if (match := _COMMENT_START.search(name)) and (
            base_index := indices.get(name[: match.start()].rstrip() or name, index)
        ) != index:
            yield min(index, base_index), max(index, base_index)


def in_order(names: Sequence[str], others: Iterable[str] = ()) -> list[str]:
    """As they come or, if `names` are all numbers, by size and then any other words."""
    every = list(dict.fromkeys([*names, *others]))
    return [every[place] for place in order_of(every, len(names)).tolist()]


def order_of(names: Sequence[str], leading: int) -> Ints:
    """The places of different names `in_order`, where so many are not among the `others`."""
    if not _NUMBERS.fullmatch(_lines(names[:leading])):
        return np.arange(len(names))
    others = (name if checks.NUMBER.fullmatch(name) else "nan" for name in names[leading:])
    sizes = np.fromiter(map(float, chain(names[:leading], others)), float, len(names))
    return np.argsort(sizes, kind="stable")


def _lines(names: Sequence[str]) -> str:
    text = "\n".join([*names, ""])
    if text.count("\n") == len(names):
        return text
    return _lines([name.replace("\n", " ") for name in names])
