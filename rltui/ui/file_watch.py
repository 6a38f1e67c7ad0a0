"""Notice when an editor changes the world's file, or the files of the user's agent."""

from pathlib import Path

from rltui.session import world_file
from rltui.session.access import Disk, Stamp
from rltui.session.requests import ReloadAgent, ReloadWorld
from rltui.ui.context import Context
from rltui.ui.dialogs.basic import Confirm

SECONDS = 0.3


class FileWatch:
    def __init__(self, context: Context, disk: Disk) -> None:
        self._context, self._disk = context, disk
        self._seen: dict[Path, Stamp] = {}
        self._dealt_with = {path: disk.stamp(path) for path in self._agent_files()}

    def check(self) -> None:
        player = self._context.session.learning
        frame, path = player.frame, player.frame.worlds[0].watched
        for source in self._agent_files():
            self._dealt_with.setdefault(source, self._disk.stamp(source))
        if [source for source in self._agent_files() if self._has_settled_anew(source)]:
            player.send(ReloadAgent())
        if not path or not self._has_settled_anew(path):
            return
        if (
            not frame.place
            and frame.script.is_edited
            and world_file.has_changed(self._disk, path, frame.script)
        ):
            question = Confirm(
                "Unsaved edits", "The file has changed. Reload it, and lose your edits?"
            )
            self._context.ask(question, lambda _: player.send(ReloadWorld()))
        else:
            player.send(ReloadWorld())

    def _agent_files(self) -> tuple[Path, ...]:
        own = self._context.session.script.own
        return own.agent.sources if own else ()

    def _has_settled_anew(self, path: Path) -> bool:
        """A file is left until it has looked the same twice, since it may be half written."""
        before = self._seen.get(path)
        stamp = self._seen[path] = self._disk.stamp(path)
        if stamp is None or stamp != before or stamp == self._dealt_with.get(path):
            return False
        self._dealt_with[path] = stamp
        return True
