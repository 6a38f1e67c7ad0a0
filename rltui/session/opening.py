"""What the learning page has open: a world, a saved moment or a lesson, and where it came from."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rltui import files
from rltui.errors import InputError
from rltui.lesson.signature import is_lesson
from rltui.moment import file as moment_file
from rltui.moment.moment import Bookmark, Moment
from rltui.moment.script import OwnAgent, Script
from rltui.moment.signature import MOST_BYTES, is_moment
from rltui.run.setup import Setup
from rltui.session.access import Access
from rltui.session.recovery import create_draft_name
from rltui.session.requests import Open
from rltui.world import bundled
from rltui.world.text.reader import parse_world
from rltui.world.world import World

if TYPE_CHECKING:
    from rltui.lesson.file import Lesson
    from rltui.lesson.slides import Slide


class InLesson(NamedTuple):
    lesson: "Lesson"
    bookmark: Bookmark

    @property
    def slide(self) -> "Slide":
        return self.lesson.slides[self.bookmark.slide]

    @property
    def moment(self) -> Moment:
        return self.slide.moment._replace(bookmark=self.bookmark)

    def at(self, slide: int) -> "InLesson":
        nearest = min(max(slide, 0), len(self.lesson.slides) - 1)
        return self._replace(bookmark=self.bookmark._replace(slide=nearest))


class OpenWorld(NamedTuple):
    opened_by: Open
    script: Script
    path: Path | None  # Its file.
    draft: str
    handed: World | None  # The edited world that its saved moment holds.
    place: InLesson | None = None

    @classmethod
    def of(cls, order: Open, moment: Moment, place: InLesson | None = None) -> "OpenWorld":
        draft = moment.draft or create_draft_name(Path(moment.script.first.world.name).name)
        is_handed = moment.script.is_edited and not moment.draft
        handed = moment.script.shown.latest.world if is_handed else None
        return cls(order, moment.script, moment.path, draft, handed, place)

    @property
    def watched(self) -> Path | None:
        """The file whose changes are taken in."""
        return self.place.lesson.path if self.place else self.path


def first_open(moment: Moment, access: Access, name: str) -> OpenWorld:
    """`name` is what the user called the moment, or its world."""
    if bookmark := moment.bookmark:
        with suppress(InputError):  # A lesson that is resumed may have gone.
            place = InLesson(access.lesson(bookmark.lesson), bookmark).at(bookmark.slide)
            return OpenWorld.of(Open("lesson", bookmark.lesson), moment, place)
    is_bundled = name in bundled.list_accepted_names() and not moment.script.first.given
    is_named = not moment.path and (name in access.served or is_bundled)
    return OpenWorld.of(
        Open("named", name) if is_named else Open("file", os.path.realpath(name)), moment
    )


def resolved(order: Open, access: Access) -> Open:
    """One order for each thing that can be open, however it was named."""
    if order.kind != "file":
        return order
    name = os.path.realpath(order.name)
    with suppress(InputError):
        if is_lesson(access.files().read(Path(name))):
            return Open("lesson", name)
    return Open("file", name)


def load(order: Open, access: Access, own: OwnAgent | None) -> tuple[Moment, InLesson | None]:
    name = order.name
    if order.kind == "lesson":
        place = InLesson(access.lesson(name), Bookmark(name, 0))
        return place.moment, place
    if order.kind == "draft" and access.recovery:
        return access.recovery.draft(name, own), None
    if order.kind == "named" and name in access.served:
        return access.served[name], None
    path = None if order.kind == "named" else files.relative_path(name)
    text = access.files().read(path, MOST_BYTES) if path else bundled.text(name)
    if path and is_moment(name, text):
        return moment_file.read_moment(text, str(path), own), None
    world = parse_world(text, str(path or name), path=path)
    return Moment(Script.opening(Setup.of(world), own), path=path), None
