"""Read the TOML above a map or a table, or say what its author was probably trying to write."""

import re

import tomli

from rltui.errors import InputError, Place
from rltui.world.header import Header

MOST_CHARACTERS = 200_000

# What slides and word processors put in place of a minus sign and a space.
AS_TYPED = str.maketrans("−–\u00a0\u2007\u2009\u202f\u3000", "--     ")

_STRING_OR_PASTED = re.compile(
    r'"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\'|#[^\n]*|(?P<bare>[^\x00-\x7f])',
    re.DOTALL,
)
_MISTAKES = [
    (r"^\s*([\w.]+)\s*:\s*(.*)", r"settings use '=', not ':'; write \1 = \2"),
    (
        r"(wind|change_at|actions|states)\s*=\s*([^\[\s].*)",
        r"a list needs brackets and commas; write \1 = [\2]",
    ),
    (r"=\s*([-+]?[0-9]+),([0-9]+)", r"this number has a decimal comma; write \1.\2"),
    (r"=\s*([0-9.]+\s*/\s*[0-9.(n][^,}\s]*)", r'a fraction needs quotes; write "\1"'),
    (r"=\s*([-+]?)\.([0-9]+)", r"a number needs a digit before its point; write \g<1>0.\2"),
    (r'^\s*(\w+)\s*=\s*"[^"]*$', r'text of several lines needs three quotes; write \1 = """…"""'),
    (r"[“”‘’]", 'these quotes are curly; use straight ones (")'),
    (r"(\w+)\s*=\s*([^\W\d][^,}=\"']*?)\s*(?:[,}]|$)", r'text needs quotes; write \1 = "\2"'),
    (r"^\s*([^\w\s\"'\[#][^\s=]*)\s*=", r'this name needs quotes; write "\1"'),
]


def read_header(
    source: str, text: str, most: int = MOST_CHARACTERS, what: str = "the part above '---'"
) -> Header:
    if len(text) > most:
        raise InputError(
            f"{what} is over the limit of {most:,} characters; shorten it",
            Place(source),
        )
    text = _STRING_OR_PASTED.sub(_as_typed, text)
    try:
        return Header(source, text, tomli.loads(text))
    except (ValueError, RecursionError) as error:
        raise _explained(source, text, error, what) from None


def _as_typed(match: re.Match[str]) -> str:
    return match[0].translate(AS_TYPED) if match["bare"] else match[0]


def _explained(source: str, text: str, error: Exception, what: str) -> InputError:
    reason, _, position = str(error).partition(" (at ")
    lines = text.rstrip().split("\n")
    numbers = [int(digits) for digits in re.findall("[0-9]+", position)]
    line, column = numbers if len(numbers) == 2 else (len(lines), 1)
    place, written = Place(source, line, column), lines[min(line, len(lines)) - 1][:200]
    if "overwrite" in reason or "twice" in reason:
        return InputError("this setting is given twice; keep one", place)
    for pattern, cure in _MISTAKES:
        if match := re.search(pattern, written):
            return InputError(match.expand(cure), place)
    return InputError(
        f"{what} is not valid TOML ({reason[:80].lower()}); each line should read like gamma = 0.9",
        place,
    )
