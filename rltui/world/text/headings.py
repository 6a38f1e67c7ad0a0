"""The row that names a table's columns, in any of the ways that courses write it."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from rltui.errors import InputError, Place, quoted, unknown
from rltui.world.text.rows import BAR, SPACE, WIDE_GAP, Dialect, remove_trailing_comments

_SPELLINGS = {
    "state": "s from idstatefrom fromstate statefrom currentstate source src cell obs "
    "observation st states observations currentobs currentobservation prevstate oldstate",
    "action": "a idaction act at policy bestaction actions",
    "next": "s' to nextstate idstateto tostate stateto state' s2 sprime snext nexts newstate "
    "target dst successor nextobs st+1 sp stp1 snew news statenext stateprime state2 nextstates "
    "nextcell nextobservation nextobservations newobservation newobs obs' observation' obsnext "
    "observationnext obs2 destination",
    "chance": "p prob probability pr transitionprobability",
    "reward": "r rew rewards rt rt+1 rtp1 r'",
    "done": "ended ends terminal terminated dones terminals isdone isterminal isterminated term "
    "termination terminations",
    "truncated": "trunc truncation truncations istruncated cut timeout timeouts "
    "timelimit.truncated",
    "episode": "ep trial episodeid episodeindex episodenumber epsid",
    "next_action": "nextaction a' a2 aprime at+1 ap atp1 anext nexta actionnext action'",
    "value": "v q values qvalue utility u",
    # These are not read.
    "": "note notes comment comments remark remarks index unnamed:0 # step time timestep info",
    "t": "",  # A chance in a world, and the time in a list of steps.
}
_NAMES = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())}
_CONTENT = re.compile(r"^[^\n]*?[^\s,;][^\n]*", re.MULTILINE)
_SKIPPED = re.compile(r"\s*(?:#|```|~~~|sep=.$|[-=+|:─ ]+$)")


class Heading(NamedTuple):
    line: int  # 0 if the table has none, and these columns are assumed.
    separator: str
    written: tuple[str, ...]
    columns: tuple[str | None, ...]  # The usual names. "" is one to pass over, and None is unknown.
    row_name: str = "row"

    def checked(
        self, source: str, needed: Collection[str], allowed: Collection[str], row_name: str
    ) -> "Heading":
        usual, place = [*needed, *allowed], Place(source, self.line)
        if "t" in self.columns:
            meant = "chance" if "chance" in allowed and "chance" not in self.columns else ""
            columns = tuple(meant if name == "t" else name for name in self.columns)
            return self._replace(columns=columns).checked(source, needed, allowed, row_name)
        keys = list(map(_normalize_name, self.written))
        if {"done", "terminated", "truncated"} <= set(keys):  # `done` is implied by the other two.
            index = keys.index("done")
            names = (*self.written[:index], "", *self.written[index + 1 :])
            columns = (*self.columns[:index], "", *self.columns[index + 1 :])
            reduced = self._replace(written=names, columns=columns)
            return reduced.checked(source, needed, allowed, row_name)
        for written, name in zip(self.written, self.columns, strict=True):
            if name != "" and name not in usual:
                problem = unknown("column", written, usual).problem
                is_episode = name in ("episode", "next_action", "truncated")
                hint = "; if these are steps to learn from, give the file to --from" * is_episode
                raise InputError(problem + hint, place)
            if name and self.columns.count(name) > 1:
                both = [self.written[at] for at, each in enumerate(self.columns) if each == name]
                problem = f"{' and '.join(map(quoted, both))} both mean {name}; keep one"
                raise InputError(problem, place)
        for name in needed:
            if name not in self.columns:
                problem = f"the table has no column {name}; it needs {' and '.join(needed)}"
                raise InputError(problem, place)
        return self._replace(row_name=row_name)


def find_heading(text: str, begin: int, beside_state: Collection[str]) -> Heading | None:
    """If the first line from an offset, comments aside, names `state` and one of these columns."""
    for match in islice(_CONTENT.finditer(text, begin, begin + 1_000_000), 200):
        for heading in _readings(match[0][:2000], text.count("\n", 0, match.start()) + 1):
            if "state" in heading.columns and set(beside_state) & set(heading.columns):
                return heading
        if not _SKIPPED.match(match[0]):
            break
    return None


def _readings(line: str, number: int) -> Iterator[Heading]:
    """NumPy writes its heading as a comment, and a comment may mention states."""
    if line.lstrip().startswith("#"):
        heading = _heading(line.lstrip().removeprefix("#").strip(" "), number)
        if None not in heading.columns:
            yield heading
    elif not re.match(r"\s*\w+\s*=", line):  # A setting, such as a title, may mention states too.
        if not line.rstrip().endswith("#"):  # That is a column of row numbers.
            yield _heading(remove_trailing_comments(line, SPACE).rstrip(" "), number)
        yield _heading(line, number)


def _heading(line: str, number: int) -> Heading:
    line = re.sub(r"\b[Tt](?=\()", "P", line.replace("’", "'").replace("′", "'"))
    line = re.sub(r"(?<=[\w*]) ?\([^()]*\)", "", line)  # As in P(s'|s,a).
    separator = next((mark for mark in (BAR, ";", ",", "\t") if mark in line), SPACE)
    if separator == "\t" and "\t\t" in line.strip():
        separator = SPACE
    cells = Dialect(separator).split_line(line)
    if separator == SPACE:
        padded_cells = Dialect(WIDE_GAP).split_line(line)
        is_padded = len(padded_cells) > 1 and None not in map(get_column_name, padded_cells)
        cells = padded_cells if is_padded else _join_next_columns(cells)
    written = tuple(cell.strip('"*`$') for cell in cells)
    columns = tuple(map(get_column_name, written))
    if separator == "\t" and None in columns:  # Tabs and spaces are mixed.
        return _heading(line.replace("\t", " "), number)
    return Heading(number, separator, written, columns)


def _join_next_columns(words: list[str]) -> list[str]:
    """`next state` is one column, if another column is already `state`."""
    joined: list[str] = []
    names = list(map(get_column_name, words))
    for word, name in zip(words, names, strict=True):
        is_repeated = name in ("state", "action") and names.count(name) > 1
        if is_repeated and joined and joined[-1].casefold() == "next":
            joined[-1] += f"_{word}"
        else:
            joined.append(word)
    return joined


def get_column_name(written: str) -> str | None:
    """Return the canonical name of a column: "" if it is ignored, and None if it is unknown."""
    return _NAMES.get(_normalize_name(written))


def _normalize_name(written: str) -> str:
    return re.sub(r"[-_ {}\u00a0]", "", written).casefold()
