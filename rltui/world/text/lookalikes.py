"""Refuse a slip of spelling that would make a new state or action without a word."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.errors import InputError, quoted
from rltui.world.names import DITTO_MARKS, lookalikes, plain_name
from rltui.world.text.columns import Columns
from rltui.world.text.rows import SPACE, WIDE_GAP


def check_states(
    table: Columns,
    names: Sequence[str],
    state: Ints,
    after: Ints,
    paying: Collection[str] = (),
    are_steps: bool = False,
) -> None:
    """In a world, two states may look alike if each has rows and is a next state."""
    _refuse_dittos(table, "state", names, state, after)
    _validate_unquoted_spaces(table)
    if not (pairs := list(_pairs(names))):
        return
    has_rows, is_reached = (np.bincount(each, minlength=len(names)) > 0 for each in (state, after))
    for known, slip, is_stray in pairs:
        if not (has_rows[known] or has_rows[slip]):
            # Two ends are both worth 0, unless one is `paying`.
            if is_stray or names[known] in paying or names[slip] in paying:
                raise _refusal(table, "state", names[slip], names[known], after == slip)
        elif are_steps and has_rows[known] and has_rows[slip]:
            raise _refusal(table, "state", names[slip], names[known], state == slip)
        else:
            end = f"has no rows, so it would be {'another state' if are_steps else 'an end'}"
            for is_fine, uses, fault in [
                (has_rows, after, end),
                (is_reached, state, "is never a next state"),
            ]:
                for one, other in (slip, known), (known, slip):
                    if not is_fine[one]:
                        raise _refusal(table, "state", names[one], names[other], uses == one, fault)


def check_actions(
    table: Columns, names: Sequence[str], state: Ints, action: Ints, are_steps: bool = False
) -> None:
    """A world in which one state offers both `a` and `A` shows that it tells them apart."""
    _refuse_dittos(table, "action", names, action)
    pairs = list(_pairs(names))
    if pairs and not are_steps:
        merged, offset = np.arange(len(names)), state.astype(np.int64) * len(names)
        merged[[slip for _, slip, _ in pairs]] = [known for known, _, _ in pairs]
        if len(np.unique(offset + merged[action])) < len(np.unique(offset + action)):
            pairs = [pair for pair in pairs if pair[2]]
    for known, slip, _ in pairs:
        raise _refusal(table, "action", names[slip], names[known], action == slip)


def check_hashes(table: Columns, declared: Collection[str]) -> None:
    """`#A …` is a row of a state `#A`, or a row of `A` that was meant to be commented out."""
    if len(table.hash_rows) in (0, len(table)):
        return
    rows, first = np.array(table.hash_rows), table.heading.columns[0]
    if first in ("state", "next", "action"):
        other = "state" if first == "next" else "next"
        if first != "action" and any(name.startswith("#") for name in table.words(other)[0]):
            return
        words, codes = table.words(first)
        rows = rows[np.array([word not in declared for word in words])[codes[rows]]]
    if len(rows):
        raise InputError(
            "this line could be a comment or a row; put a space after the # of a comment, "
            "or quotes round a name that begins with #",
            table.place(rows[0]),
        )


def validate_hash_rows(table: Columns) -> None:
    """Apply `check_hashes` if the first column has no names, so that no lookup would fail."""
    if table.heading.columns[0] not in ("state", "next", "action"):
        check_hashes(table, ())


def validate_episode_ends(table: Columns, unvisited: Collection[str]) -> None:
    """Refuse a next state that has no rows, if it is probably `end` or a comment."""
    names = ["end", *sorted(unvisited)]
    suspects = {names[later] for first, later in lookalikes(names) if first == 0}
    if table.heading.separator == SPACE and not table.hash_rows:
        suspects |= {name for name in unvisited if re.match(r"(?:#|//)[^\W\d]", name)}
    words, codes = table.words("next")
    for name in sorted(suspects):
        raise _refusal(table, "state", name, "end", codes == words.index(name))


def _validate_unquoted_spaces(table: Columns) -> None:
    """Where cells are two spaces apart, `B extra` is a name or a row with a cell too many."""
    if table.heading.separator != WIDE_GAP:
        return
    states = {"end", *table.words("state")[0]}
    next_states, codes = table.words("next")
    for code, name in enumerate(next_states):
        if name not in states and not states.isdisjoint(name.split()):
            raise InputError(
                f"this row has more cells than the table has columns, unless {quoted(name)} is "
                "one name; put quotes round it if so, and put # before a comment",
                table.place(int((codes == code).argmax())),
            )


def _refuse_dittos(table: Columns, what: str, names: Sequence[str], *columns: Ints) -> None:
    for ditto in sorted(DITTO_MARKS.intersection(names)):
        row = (np.array(columns) == names.index(ditto)).any(axis=0).argmax()
        raise InputError(
            f"{ditto} looks like a ditto mark; write the {what} out on every row, "
            f"or list it in a setting {what}s = [...]",
            table.place(int(row)),
        )


def _pairs(names: Sequence[str]) -> Iterator[tuple[int, int, bool]]:
    """A name, its likely misspelling, and whether stray marks are what tells them apart."""
    for first, later in lookalikes(names):
        one, other = plain_name(names[first]), plain_name(names[later])
        yield (later, first, True) if len(one) > len(other) else (first, later, one != other)


def _refusal(
    table: Columns, what: str, slip: str, known: str, is_in_row: Flags, fault: str = ""
) -> InputError:
    shown, other = (quoted(_visible(name)) for name in (slip, known))
    problem = f"{fault}, but it looks like" if fault else f"would be another {what} than"
    return InputError(
        f"{shown} {problem} {other}; spell them alike, or list both in a setting {what}s = [...]",
        table.place(int(is_in_row.argmax())),
    )


def _visible(name: str) -> str:
    return "".join(each if each.isprintable() else f"<U+{ord(each):04X}>" for each in name[:41])
