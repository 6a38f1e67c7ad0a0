"""The app: four pages over one session, and a careful way out."""

import asyncio
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args

from msgspec.structs import replace
from textual import events
from textual.binding import Binding
from textual.driver import Driver
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.screen import Screen

from rltui.errors import InputError
from rltui.moment.moment import Moment, PageName
from rltui.playback.messages import Crashed, Refused, Said
from rltui.session.access import Access
from rltui.session.requests import Opened, Posed
from rltui.session.session import Session
from rltui.ui import file_watch, keys
from rltui.ui.ascii import AsciiFilter
from rltui.ui.context import Context
from rltui.ui.dialogs.basic import Confirm
from rltui.ui.dialogs.help import Help
from rltui.ui.key_queue import KeyQueue
from rltui.ui.lessons import LessonActions
from rltui.ui.output_diff import OutputDiff, diffing
from rltui.ui.pages.page import Page
from rltui.ui.palette import colours_of, palette_for
from rltui.ui.redrawing import Redrawer
from rltui.ui.search import KeySearch
from rltui.ui.textual_internals import pass_on_resize
from rltui.ui.too_small import LEAST_HEIGHT, LEAST_WIDTH

_KEEP_SECONDS = 2.0
_KEPT_EACH_TIME = 4 * 2**20  # Characters. A moment that holds more is written less often.
_OPENING_POLL_SECONDS = 0.005
_KEYS_THAT_NEVER_WAIT = keys.bound_to("quit", "escape", "follow", "help") | {"ctrl+c", "ctrl+q"}
_KEYS_THAT_TURN = keys.bound_to("next_slide", "turn")


class Appearance(NamedTuple):
    """What the terminal can show."""

    ascii: bool = False
    colours: str | None = None  # "true", "256", "16" or "none"; by default, what the terminal has.


class RltuiApp(LessonActions):
    TITLE = "rltui"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    COMMANDS = {KeySearch}
    HORIZONTAL_BREAKPOINTS = [(0, "-too-narrow"), (LEAST_WIDTH, "-wide-enough")]
    VERTICAL_BREAKPOINTS = [(0, "-too-short"), (LEAST_HEIGHT, "-tall-enough")]
    BINDINGS = [*keys.bindings("app"), Binding("ctrl+c", "quit", priority=True, system=True)]

    role = ""  # In a class that is being led, it has more keys.

    class NewFrame(Message):
        pass

    def __init__(
        self,
        moment: Moment,
        name: str,
        access: Access | None = None,
        appearance: Appearance = Appearance(),  # noqa: B008
    ) -> None:
        """`name` is what the user called the moment, or its world."""
        colours, self.access = appearance.colours or colours_of(os.environ), access or Access()
        self._own_filters: list[LineFilter] = [NoColor()] * (colours == "none")
        self._own_filters += [AsciiFilter()] * appearance.ascii
        palettes = partial(palette_for, colours, ascii=appearance.ascii)
        self._diff, self.key_queue = OutputDiff(), KeyQueue(self, self._until_opened)
        self.redrawer = Redrawer(self, self.key_queue, self._redraw)
        self.session = Session(
            moment, name, self.access, lambda: self.post_message(self.NewFrame())
        )
        self.context = Context(self, self.session, moment.view, palettes, self.redrawer)
        self.pages: dict[PageName, Page[Any]] = {}
        self._farewell: Confirm | None = None
        self._keeps_edits, self._chances_to_keep = True, 0

        theme, self.DEFAULT_MODE = self.context.palette.theme, moment.view.page  # type: ignore[misc]
        super().__init__(ansi_color=theme.ansi)
        # Setting the theme in the usual way would parse every style sheet twice before a frame.
        self.register_theme(theme)
        self.set_reactive(RltuiApp.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())
        self.animation_level = "none"

    @property
    def page(self) -> Page[Any]:
        """The one on screen, perhaps behind a dialog."""
        name = self.context.view.page
        if name not in self.pages:
            self.pages[name] = _page_class(name)(name, self.context)
        return self.pages[name]

    def get_default_screen(self) -> Screen[Any]:
        return self.page

    def on_mount(self) -> None:
        if not self.is_headless:  # Textual would discard what a user's agent prints.
            sys.stdout = sys.stderr = self.context.printout
        self._key_task = asyncio.create_task(self.key_queue.release_keys())
        self._key_task.add_done_callback(
            lambda task: task.cancelled() or self.call_later(task.result)
        )
        for name in get_args(PageName):
            self.add_mode(name, self.get_default_screen)
        self.app_resume_signal.subscribe(self, lambda _: self._repaint())
        if self.access.disk:
            self.file_watch = file_watch.FileWatch(self.context, self.access.disk)
            self.set_interval(file_watch.SECONDS, self._check_files)
        if self.access.recovery:
            self.set_interval(_KEEP_SECONDS, self._keep_in_background)
            self.call_after_refresh(self.page.offer_drafts)

    def on_unmount(self) -> None:
        self._key_task.cancel()
        self.session.close()

    async def on_event(self, event: events.Event) -> None:
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if not (is_new_key and self.key_queue.holds_back(cast(events.Key, event))):
            await super().on_event(event)

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        """Actions only change state, or refuse. Whatever they change is drawn afterwards."""
        try:
            was_handled = await super().run_action(*args, **kwargs)
        except InputError as error:
            self.context.note, was_handled = error, True
        if self.page.player.rate and self.page.player.waiting:
            self.redrawer.later()
        else:
            self.redrawer.soon()
        return was_handled

    def on_rltui_app_new_frame(self) -> None:
        if self.page.player.rate:
            self.redrawer.when_rested()
        else:
            self.redrawer.soon()

    def on_resize(self) -> None:
        self._diff.forget()
        pass_on_resize(self)

    def action_page(self, name: PageName) -> None:
        is_new = name not in self.pages
        self.context.change_view(page=name, playing=0)
        self.switch_mode(name)
        if is_new and name == "compare" and not self.session.comparison:
            self.page.action_options()

    def action_toggle_light(self) -> None:
        self.context.change_view(light=not self.context.view.light)

    def action_toggle_answer(self) -> None:
        hides = not self.context.view.hide_answer
        self.context.change_view(hide_answer=hides)
        self.context.say("The exact answer is hidden. h shows it." if hides else None)

    def action_help(self) -> None:
        self.push_screen(
            Help(keys.described(self.context.view.page, self.role), self.context.palette)
        )

    def action_suspend_process(self) -> None:
        if self.access.disk is None:
            raise InputError("a guest has no shell to go back to; q leaves")
        super().action_suspend_process()

    async def action_quit(self) -> None:
        def give_up_edits(_: bool) -> None:
            self._keeps_edits = False
            self.exit()

        is_asking = self._farewell is not None and self.screen is self._farewell
        unsaved = [each for each in self.session.unsaved(self.context.view).values() if each]
        if is_asking or not (unsaved and self.access.disk):
            self.exit()
            return
        titles = " and ".join(each.script.first.world.title for each in unsaved)
        question = f"Quit, and lose your edits to {titles}? ctrl+s saves the world on screen."
        self._farewell = Confirm("Unsaved edits", question)
        self.context.ask(self._farewell, give_up_edits)

    def keep(self, closing: bool) -> None:
        """Write down what `--resume` needs, and any unsaved edits. Any thread may call this."""
        if recovery := self.access.recovery:
            drafts = self.session.unsaved(self.context.view)
            kept = drafts if self._keeps_edits else dict.fromkeys(drafts)
            recovery.keep(self.context.moment(), kept, closing)

    def before_redraw(self) -> None:
        """For the apps of a class."""

    def crash_report(self) -> str:
        return self.access.crash_report()

    def delay_update(self, delay: float = 0.0) -> None:
        """Textual would hold the screen still for 50 ms at each change of page."""

    def get_driver_class(self) -> type[Driver]:
        return diffing(super().get_driver_class(), self._diff)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._own_filters  # Each palette is already right for its terminal.

    def _redraw(self) -> None:
        if not self.is_running:  # It was put off, and the page has been taken down meanwhile.
            return
        context = self.context
        for news in self.session.take_news():
            match news:
                case Refused(error) if self.session.is_failure(news):
                    context.report_failure(error)
                case Said(text) | Refused(text):
                    context.note = text
                case Opened(moment):
                    self.session.take_up(moment)
                    # A slide keeps the light theme, which was chosen for the projector.
                    light = moment.view.light or bool(moment.bookmark and context.view.light)
                    context.view, context.verdict = replace(moment.view, light=light), None
                    for page in self.pages.values():
                        page.take_up()
                case Posed(name, exercise) if (
                    name == context.view.page and self.screen is self.page
                ):
                    self.page.pose(exercise)
                case Crashed(error):
                    raise error
        if self.theme != context.palette.theme.name:
            self.register_theme(context.palette.theme)
            self.theme = context.palette.theme.name
        if self.current_mode != context.view.page:
            self.switch_mode(context.view.page)
        self.session.keep_up(context.view.page)
        self.before_redraw()
        if self.page.is_mounted:
            self.page.redraw()

    async def _until_opened(self) -> bool:
        """A moment brings its own view and pauses the run, which would undo any key before it."""
        session = self.session
        player, has_waited = session.learning, session.is_opening
        while session.is_opening:
            latest = self.key_queue.latest
            if latest in _KEYS_THAT_NEVER_WAIT or (latest in _KEYS_THAT_TURN and player.progress):
                session.is_opening = False
            elif player.has_orders:
                await asyncio.sleep(_OPENING_POLL_SECONDS)
            else:
                self._redraw()
                break
        return has_waited

    def _repaint(self) -> None:
        self._diff.forget()
        self.screen.refresh(layout=True)

    def _check_files(self) -> None:
        if self.screen_stack[-1:] == [self.page]:  # There is none while the app closes.
            self.file_watch.check()

    async def _keep_in_background(self) -> None:
        first, self._chances_to_keep = self.session.script.first, self._chances_to_keep + 1
        size = len(first.world.text) + len(first.given.text if first.given else "")
        if self._chances_to_keep % (1 + size // _KEPT_EACH_TIME):
            return
        try:
            await asyncio.to_thread(self.keep, closing=False)
        except InputError as error:
            if self.session.script.is_edited:
                self.context.say(InputError(f"save your edits; they cannot be kept: {error}"))


def _page_class(name: PageName) -> type[Page[Any]]:
    """Each is imported when it is first shown, so that the first frame comes sooner."""
    match name:
        case "learn":
            from rltui.ui.pages.learn import LearnPage

            return LearnPage
        case "mean":
            from rltui.ui.pages.mean import MeanPage

            return MeanPage
        case "plan":
            from rltui.ui.pages.plan import PlanPage

            return PlanPage
        case "compare":
            from rltui.ui.pages.compare import ComparePage

            return ComparePage
