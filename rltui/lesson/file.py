"""Read a lesson's file. It is TOML, and reading it runs no code."""

import re
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from rltui import files
from rltui.errors import InputError, Place, at
from rltui.lesson.signature import SIGNATURE
from rltui.lesson.slides import Slide, Sources, WrittenSlide, slide_of
from rltui.moment import mistakes
from rltui.world.text.header import read_header

FORMAT, MOST_BYTES, MOST_SLIDES = 1, 16 * 2**20, 1000
_SLIDE = re.compile(r"^[ \t]*\[\[[ \t]*slide[ \t]*\]\]", re.MULTILINE)


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    title: str = ""
    about: str = ""
    worlds: dict[str, str] = {}
    slide: list[dict[str, Any]] = []


class Lesson(NamedTuple):
    name: str  # As the user named it: a path, or a bundled lesson.
    title: str
    text: str
    slides: tuple[Slide, ...]
    path: Path | None


def read_lesson(text: str, name: str, path: Path | None = None) -> Lesson:
    """Files that it names are looked for beside `path`. With none, it can name no file."""
    text = files.with_plain_newlines(text.removeprefix("\ufeff"))
    values = dict(read_header(name, text, MOST_BYTES, "this lesson").values)
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise mistakes.wrong_format(
            version, FORMAT, mistakes.place_of(name, text, "format"), "lesson"
        )
    if isinstance(values.get("slide"), dict) or "slides" in values:
        match = SIGNATURE.search(text)
        line = match and text.count("\n", 0, match.start()) + 1
        raise InputError("begin each slide with a line [[slide]]", Place(name, line))
    document = _converted(values, _Document, name, text, 0)
    if not 1 <= len(document.slide) <= MOST_SLIDES:
        problem = f"a lesson has from 1 to {MOST_SLIDES:,} slides, each below a line [[slide]]"
        raise InputError(problem, Place(name))

    begins = [match.start() for match in _SLIDE.finditer(text)] + [0] * len(document.slide)
    sources, slides, world = Sources(document.worlds, path and path.parent), list[Slide](), None
    for entry, begin, end in zip(document.slide, begins, begins[1:], strict=False):
        own = text[: end or None]
        written = _converted(entry, WrittenSlide, name, own, begin)
        if written.world is None and written.steps is None:  # It stays in the world before.
            written = msgspec.structs.replace(written, world=world)
        world = written.world or world
        place = partial(mistakes.place_of, name, own, begin=begin)
        with at(partial(place, "slide")):
            slides.append(slide_of(written, sources, place))
    return Lesson(name, document.title or Path(name).stem, text, tuple(slides), path)


def _converted(values: dict[str, Any], kind: type, name: str, text: str, begin: int) -> Any:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise mistakes.not_valid(name, text, error, kind, begin) from None
