"""All that the app may reach outside itself. An SSH guest's has no files."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rltui import files
from rltui.errors import InputError
from rltui.lesson import bundled as lessons
from rltui.mdp.user_tables import FirstValues, FixedPolicy
from rltui.moment.moment import Moment
from rltui.playback.player import Limits
from rltui.session.recovery import Recovery
from rltui.world import bundled
from rltui.world.world import World

if TYPE_CHECKING:
    from rltui.lesson.file import Lesson

NO_FILES = "guests cannot save, export or open files, because those would be the server's"

Stamp = tuple[int, int] | None  # It changes whenever a file does. None if there is no such file.


class Disk:
    """The user's own files."""

    def path(self, typed: str) -> Path:
        if not typed.strip() or "\0" in typed:
            raise InputError("type the name of a file")
        try:
            return Path(typed.strip()).expanduser()
        except RuntimeError:
            raise InputError("there is no such home folder; type the whole path") from None

    def read(self, path: Path, most_bytes: int = files.MOST_BYTES) -> str:
        return files.read_exactly(self._regular(path), most_bytes)

    def load_policy(self, path: Path, world: World) -> FixedPolicy:
        from rltui.world.text.policies import load_policy

        return load_policy(self._regular(path), world)

    def load_first_values(self, path: Path, world: World) -> FirstValues:
        from rltui.world.text.values import load_first_values

        return load_first_values(self._regular(path), world)

    def write(self, path: Path, text: str, is_update: bool = False) -> None:
        files.write_text(path, text, is_update)

    def keep_copy(self, path: Path) -> Path:
        return files.keep_copy(self._regular(path))

    def stamp(self, path: Path) -> Stamp:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def _regular(self, path: Path) -> Path:
        """A pipe or a terminal would leave the app waiting."""
        if not self.stamp(path) or not path.is_file():
            raise InputError(f"there is no file {path}")
        return path


@dataclass(frozen=True)
class Access:
    disk: Disk | None = field(default_factory=Disk)
    recovery: Recovery | None = None  # Where to keep what is on screen, for `--resume`.
    served: Mapping[str, Moment] = field(default_factory=dict)  # Besides the bundled worlds.
    served_lessons: Mapping[str, "Lesson"] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)

    def files(self) -> Disk:
        if self.disk is None:
            raise InputError(NO_FILES)
        return self.disk

    def crash_report(self) -> str:
        """What to tell the user about the exception that is being handled."""
        if self.disk is None:
            return "rltui has stopped because of a fault. Sorry."
        return traceback.format_exc()

    def worlds(self) -> dict[str, str]:
        """Those that can be opened by name, each with a line about it."""
        served = {name: each.script.first.world.title for name, each in self.served.items()}
        return (
            served | {name: bundled.described(name)["about"] for name in bundled.names()} | served
        )

    def lessons(self) -> dict[str, str]:
        """Like `worlds`."""
        served = {name: each.title for name, each in self.served_lessons.items()}
        usual = {name: lessons.described(name)["about"] for name in lessons.names()}
        return served | usual | served

    def lesson(self, name: str) -> "Lesson":
        """A file is named by its whole path, and so is never taken for a bundled lesson."""
        from rltui.lesson.file import read_lesson

        if name in self.served_lessons:
            return self.served_lessons[name]
        if name in lessons.names():
            return read_lesson(lessons.text(name), name)
        path = files.relative_path(name)
        return read_lesson(self.files().read(path), str(path), path)
