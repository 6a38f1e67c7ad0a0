"""What every page can do with worlds and files: choose, change, save and export."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.screen import Screen

from rltui import files
from rltui.errors import InputError
from rltui.moment.commands import Change
from rltui.moment.file import moment_text
from rltui.playback.messages import Order
from rltui.session import world_file
from rltui.session.access import Disk
from rltui.session.command_line import command_for
from rltui.session.recovery import get_world_name
from rltui.session.requests import Export, Open, ReturnTo, Save
from rltui.ui.context import Context
from rltui.ui.dialogs import forms
from rltui.ui.dialogs.basic import Confirm, Field, Form, Notice, Picker
from rltui.ui.textual_internals import screen_lines

_EXPORTS = {
    "json": ("Tables as JSON", "This page's results, as its command prints them."),
    "csv": ("Tables as CSV", "The same in rows, for a spreadsheet."),
    "svg": ("The screen as SVG", "A picture for slides."),
    "run": ("Moment, to reopen", "A small file that opens on this very screen, anywhere."),
}


class WorldActions(Screen[None]):
    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name)
        self.context, self.session = context, context.session

    def change_run(self, order: Order) -> None:
        """A change made after a rewind replaces those that came later, map edits among them."""
        send = partial(self.session.learning.send, order)
        if self.session.access.disk and self.session.script.drops_edits:
            question = "The map was edited at a later step. Go on from here, and lose your edits?"
            self.context.ask(Confirm("Unsaved edits", question), lambda _: send())
        else:
            send()

    def leave_world(self) -> None:
        self.context.change_view(mode="watch", cursor=None, corner=None, playing=0)

    def offer_drafts(self) -> None:
        if drafts := self._drafts():
            name = get_world_name(next(iter(drafts)))
            self.context.say(f"Your unsaved edits to {name} were kept. Press w to reopen them.")

    def action_options(self, first: str = "") -> None:
        """`first` names the field to begin in."""
        form = forms.options_form(self.session.script, self.session.access).beginning_at(first)
        self.context.ask(form, lambda values: self.change_run(Change(values)) if values else None)

    def action_choose_world(self) -> None:
        def go(order: Open | ReturnTo) -> None:
            self.leave_world()
            self.session.open(order)

        def chosen(order: Open) -> None:
            if order.name:
                go(ReturnTo(order) if order in left else order)
            else:
                self._ask_path(
                    "Open a world, a moment or a lesson",
                    "",
                    lambda path: go(Open("file", str(path))),
                )

        access, worlds = self.session.access, self.session.learning.frame.worlds
        drafts = {
            Open("draft", name): (
                f"Unsaved: {get_world_name(name)}",
                time.strftime("Edits kept on %d %b at %H:%M.", time.localtime(written)),
            )
            for name, written in self._drafts().items()
        }
        left = {
            world.opened_by: (Path(world.script.first.world.name).name, "")
            for world in worlds
            if world.opened_by.kind not in ("named", "lesson")
        }
        choices = drafts | left
        shows = not self.context.view.hide_answer  # What is said of a world may give it away.
        choices |= {
            Open("named", name): (name, about * shows) for name, about in access.worlds().items()
        }
        for world in (each for each in worlds if not each.place):
            label, about = choices[world.opened_by]
            if world.script.log or world.opened_by.kind != "named":
                about = f"Your run, at step {world.script.shown.step:,}. {about}"
            choices[world.opened_by] = label, about
        if access.disk:
            choices[Open("file", "")] = "Open a file…", "A world, a saved moment or a lesson."
        self.context.ask(Picker("Worlds", choices, next(iter(drafts), worlds[0].opened_by)), chosen)

    def action_save(self) -> None:
        def chosen(path: Path) -> None:
            order, warning = Save(path, disk.stamp(path)), None
            is_own = world.path and files.same_file(path, world.path)
            if not is_own:
                files.validate_output(path)
            if is_own and world_file.has_changed(disk, path, world.script):
                warning = (
                    f"{path} has been changed in an editor since rltui read it. Save over those "
                    "changes? The editor's text will be kept beside it, in a .bak file."
                )
            self._write(disk, order, warning)

        disk, world = self.session.access.files(), self.session.learning.frame.worlds[0]
        suggestion = world.path or f"my-{Path(world.script.first.world.name).stem}.txt"
        self._ask_path("Save the world", str(suggestion), chosen)

    def action_export(self) -> None:
        from rltui.report.svg.document import to_svg

        def chosen(kind: str) -> None:
            def named(path: Path) -> None:
                files.check_suffix(path, kind)
                files.validate_output(path)
                if kind == "svg":
                    exporter: Callable[[], str] = partial(to_svg, lines, context.picture_theme)
                elif kind == "run":
                    exporter = partial(moment_text, moment)
                else:
                    exporter = self.session.create_exporter(moment.view, kind)
                self._write(disk, Export(path, exporter))

            self._ask_path("Export", f"{Path(moment.script.first.world.name).stem}.{kind}", named)

        context, disk = self.context, self.session.access.files()
        lines, moment = screen_lines(self.app), context.moment()  # Before a dialog covers them.
        context.ask(Picker("Export", _EXPORTS), chosen)

    def action_show_command(self) -> None:
        disk = self.session.access.disk
        try:
            command = command_for(self.context.moment(), disk)
        except InputError as reason:
            cure = "Save the moment instead: press x." if disk else "Guests cannot save the moment."
            notice = Notice("No command gives this screen", f"That is because {reason}.", cure)
        else:
            self.app.copy_to_clipboard(command)
            note = "It is on your clipboard, if your terminal allows that."
            notice = Notice("The command for this screen", command, note)
        self.app.push_screen(notice)

    def _drafts(self) -> dict[str, float]:
        recovery = self.session.access.recovery
        in_use = {world.draft for world in self.session.learning.frame.worlds}
        kept = recovery.drafts() if recovery else {}
        return {name: written for name, written in kept.items() if name not in in_use}

    def _write(self, disk: Disk, order: Save | Export, warning: str | None = None) -> None:
        send = partial(self.session.learning.send, order)
        if warning:
            self.context.ask(Confirm("Changed in an editor", warning), lambda _: send())
        elif disk.stamp(order.path):
            question = Confirm("Overwrite?", f"{order.path} exists. Replace it?")
            self.context.ask(question, lambda _: send())
        else:
            send()

    def _ask_path(self, heading: str, suggestion: str, then: Callable[[Path], None]) -> None:
        field = Field("path", "File", suggestion, "A path, from the folder rltui was started in.")
        form = Form(heading, [field], lambda typed: self.session.access.files().path(typed["path"]))
        self.context.ask(form, then)
