"""Keep what is on screen in the user's state folder, so that it outlives the app."""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rltui import files
from rltui.errors import InputError
from rltui.moment.file import moment_text, read_moment
from rltui.moment.moment import Moment
from rltui.moment.script import OwnAgent
from rltui.moment.signature import MOST_BYTES, SUFFIX


def create_draft_name(world_name: str) -> str:
    """Return a unique name for the autosave of `world_name`."""
    return f"{world_name[:60]}.{os.urandom(4).hex()}"


def get_world_name(draft_name: str) -> str:
    return draft_name.rpartition(".")[0]


class Recovery:
    """One file holds the last moment, for `--resume`. Each world with unsaved edits also has a
    draft, which stays, however often rltui is started, until they are saved or given up.

    No two apps share a draft name: an app that opens a draft renames it. If the app that wrote
    the draft is still running, it finds its file missing and writes it again.
    """

    def __init__(self, folder: Path) -> None:
        self._last, self._drafts = folder / f"last{SUFFIX}", folder / "unsaved"
        self._written: dict[Path, Moment | None] = {}
        self._lock, self._is_closed = threading.Lock(), False

    @classmethod
    def of_user(cls) -> "Recovery":
        import platformdirs

        return cls(platformdirs.user_state_path("rltui"))

    def last(self, own: OwnAgent | None) -> Moment:
        if not self._last.is_file():
            raise InputError("there is nothing to resume: the app has not been used here yet")
        text = files.read_text(self._last, MOST_BYTES)
        moment = _parse_autosave(text, self._last, own)
        if not moment.draft:
            return moment
        new_name = create_draft_name(get_world_name(moment.draft))
        path = self._draft_path(moment.draft)
        with suppress(InputError):
            if files.read_text(path, MOST_BYTES) == text:  # Otherwise it holds other edits.
                self._rename_draft(moment.draft, new_name)
        return moment._replace(draft=new_name)

    def drafts(self) -> dict[str, float]:
        """When each was written, by name, newest first."""
        with suppress(OSError):
            found = {path.stem: path.stat().st_mtime for path in self._drafts.glob(f"*{SUFFIX}")}
            return dict(sorted(found.items(), key=lambda each: -each[1]))
        return {}

    def draft(self, name: str, own: OwnAgent | None) -> Moment:
        new_name = create_draft_name(get_world_name(name))
        path = self._rename_draft(name, new_name)
        moment = _parse_autosave(files.read_text(path, MOST_BYTES), path, own)
        return moment._replace(draft=new_name)

    def keep(self, last: Moment, drafts: Mapping[str, Moment | None], closing: bool) -> None:
        """Write whatever has changed. A draft of None is removed. Any thread may call this."""
        wanted = {self._draft_path(name): moment for name, moment in drafts.items()}
        last = drafts.get(last.draft or "") or last  # The method `last` compares the two files.
        with self._lock:
            if self._is_closed:  # An older moment must not overtake the last one.
                return
            self._is_closed = closing
            for path, moment in {**wanted, self._last: last}.items():
                has_changed = path not in self._written or self._written[path] != moment
                # Another app may have renamed the draft, or have written its own last moment.
                is_lost = closing if path == self._last else moment and not os.path.lexists(path)
                if has_changed or is_lost:
                    _write(path, moment)
                    self._written[path] = moment

    def _rename_draft(self, name: str, new_name: str) -> Path:
        """Return the path of the draft, which is unchanged if it cannot be renamed."""
        path = self._draft_path(name)
        try:
            return path.rename(self._draft_path(new_name))
        except OSError:
            return path

    def _draft_path(self, name: str) -> Path:
        return self._drafts / f"{Path(name).name}{SUFFIX}"


def _parse_autosave(text: str, path: Path, own: OwnAgent | None) -> Moment:
    moment = read_moment(text, str(path), own, for_recovery=True)
    if moment.path:
        files.record_input(moment.path)
    return moment


def _write(path: Path, moment: Moment | None) -> None:
    try:
        if moment is None:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use {path.parent}: {str(error.strerror).lower()}") from None
    files.write_text(path, moment_text(moment, for_recovery=True), is_update=True)
