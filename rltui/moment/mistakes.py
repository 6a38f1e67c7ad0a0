"""Say where a saved moment is broken, and how to mend it."""

import difflib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from msgspec import inspect

from rltui.agents.options import OPTIONS
from rltui.errors import InputError, Place
from rltui.world.settings import ADJUSTABLE

_CURE = "mend that line, or get a fresh copy of the file"


def place_of(source: str, text: str, key: str, index: int | None = None, begin: int = 0) -> Place:
    """Where a key, or one command of the log, is written. `tomli` keeps no positions."""
    for name in (key, "slide") if begin else (key,):  # A slide may have left the key out.
        pattern = rf"^[ \t]*\[*(?:slide\.)?({re.escape(name)})[ \t]*[=.\]]"
        if match := re.compile(pattern, re.MULTILINE).search(text, begin):
            break
    if match and index is not None:
        starts = re.compile(r"^[ \t]*(\{|\[\[log\]\])", re.MULTILINE).finditer(text, match.start())
        match = next(islice(starts, index, None), match)
    if not match:
        return Place(source)
    offset = match.start(1)
    return Place(source, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def not_toml(source: str, text: str, error: Exception) -> InputError:
    reason, _, position = str(error).partition(" (at ")
    if numbers := re.findall("[0-9]+", position):
        problem = f"this is not TOML, as a saved moment is ({reason[:80].lower()}); {_CURE}"
        return InputError(problem, Place(source, *map(int, numbers)))
    problem = "the saved moment stops short; get a fresh copy of the file"
    return InputError(problem, Place(source, text.rstrip().count("\n") + 1))


def wrong_format(version: object, known: int, place: Place, what: str = "moment") -> InputError:
    if isinstance(version, int) and version > known:
        problem = f"this {what} has format {version}, and this rltui reads {known}; upgrade rltui"
        return InputError(problem, place)
    return InputError(f"a saved moment begins with format = {known}; {_CURE}", place)


def not_valid(
    source: str, text: str, error: Exception, document: type, begin: int = 0
) -> InputError:
    """From msgspec's "Expected `int`, got `str` - at `$.log[3].step`"."""
    reason, _, where = str(error).partition(" - at `$.")
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", str(error)):
        problem = f"the saved moment has no {missing[1]}; get a fresh copy of the file"
        return InputError(problem, Place(source))
    path = re.match(r"(\w+)(?:\[([0-9]+)\])?", where or reason.partition("`")[2])
    key, index = path.groups() if path else ("", None)
    place = place_of(source, text, key, int(index) if index and key == "log" else None, begin)
    said = reason[:120].replace("`", "'").replace("Object contains ", "").replace("enum ", "")
    about = f" in {where.rstrip('`')}" if where else ""
    cure = _cure_for(reason, where.rstrip("`").rpartition(".")[2], document)
    return InputError(f"{said[:1].lower()}{said[1:]}{about}; {cure}", place)


def _cure_for(reason: str, key: str, document: type) -> str:
    choices = dict(_keys(inspect.type_info(document)))
    if unknown := re.search("unknown field `(.*)`", reason):
        if unknown[1] in OPTIONS or unknown[1] in ADJUSTABLE:
            return f"put it in the options, as in options = {{ {unknown[1]} = … }}"
        if unknown[1] in ("side", "back", "stay"):
            return f'put the whole name in quotes, as in "slip.{unknown[1]}" = 0.2'
        nearest = difflib.get_close_matches(unknown[1][:80], choices, n=1)
        return f"did you mean '{nearest[0]}'?" if nearest else _CURE
    if missing := re.search("missing required field `(.*)`", reason):
        return f"add {missing[1]} = " + (" or ".join(map(repr, choices.get(missing[1], ()))) or "…")
    if choices.get(key):
        return f"choose from {', '.join(map(repr, choices[key]))}"
    return "write a whole number, such as 1000" if "`int`, got `float`" in reason else _CURE


def _keys(kind: inspect.Type) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Every key that may be written, each with its few allowed values if it has such."""
    match kind:
        case inspect.StructType(fields=fields):
            for field in fields:
                kinds = getattr(field.type, "types", [field.type])
                yield field.encode_name, sum((getattr(each, "values", ()) for each in kinds), ())
                yield from _keys(field.type)
        case inspect.VarTupleType(item_type=item):
            yield from _keys(item)
        case inspect.UnionType(types=commands):
            structs = [each for each in commands if isinstance(each, inspect.StructType)]
            if structs and structs[0].tag_field:
                yield structs[0].tag_field, tuple(each.tag for each in structs)
            for each in structs:
                yield from _keys(each)


@contextmanager
def inside_world(name: str, key: Place) -> Iterator[None]:
    """Count the lines of the world's own mistakes from the top of the moment."""
    try:
        yield
    except InputError as error:
        inner = error.place
        if inner and inner.source == name and inner.line and key.line:
            key = Place(key.source, key.line + inner.line, inner.column)
        elif inner and inner.line and not name:  # It is in a file of its own.
            raise InputError(f"{inner}: {error.problem}", key) from None
        raise InputError(error.problem, key) from None


@contextmanager
def inside_command(place: Callable[[], Place]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cure = "" if ";" in error.problem else f"; {_CURE}"
        raise InputError(error.problem + cure, place()) from None
