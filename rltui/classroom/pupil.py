"""The app of a guest who has broken off from the class, into a copy of the teacher's moment."""

from dataclasses import replace

from rltui.classroom.messages import Copy
from rltui.lesson.file import Lesson
from rltui.lesson.slides import Slide
from rltui.moment.moment import Moment
from rltui.session.access import Access
from rltui.ui import keys
from rltui.ui.app import RltuiApp
from rltui.ui.lines import Line, first_that_fits, line
from rltui.ui.palette import Palette

REJOINS = 75  # An exit status.


class PupilApp(RltuiApp):
    BINDINGS = keys.bindings("pupil")
    role = "pupil"

    def on_mount(self) -> None:
        self.context.banner = self._banner
        self.context.redraw()

    def action_follow(self) -> None:
        self.exit(return_code=REJOINS)

    def _banner(self, palette: Palette, width: int) -> list[Line]:
        said = " On your own: the class does not see this. ", " On your own. "
        rest = (" F", palette.accent), (" follows the teacher again", palette.text)
        return [first_that_fits(width, *(line((each, palette.agent), *rest) for each in said))]


def withhold_unrevealed_slides(access: Access, copy: Copy, moment: Moment) -> Access:
    """Return `access` with placeholders, which show `moment`, for slides that could leak answers.

    In each served lesson and the lesson on screen, those are the slides from the first question
    or hidden answer onward, except `copy.revealed_slides`.
    """
    placeholder = Slide(
        "Not shown yet", "The teacher has not revealed this slide.", moment, None, None
    )

    def redact_lesson(name: str) -> Lesson:
        lesson = access.lesson(name)
        slides = []
        may_leak = False
        for index, slide in enumerate(lesson.slides):
            may_leak = may_leak or slide.question is not None or slide.moment.view.hide_answer
            is_withheld = may_leak and (name, index) not in copy.revealed_slides
            slides.append(placeholder if is_withheld else slide)
        return lesson._replace(slides=tuple(slides))

    names = list(access.served_lessons)
    if copy.bookmark:
        names.append(copy.bookmark[0])
    return replace(access, served_lessons={name: redact_lesson(name) for name in names})
