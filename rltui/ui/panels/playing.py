"""What is said while the learned policy is played."""

from rltui.report.numbers import brief, counted
from rltui.session.frames import Frame
from rltui.ui.lines import Line, heading, panel, paragraph, row
from rltui.ui.palette import Palette
from rltui.ui.panels.names import cell_name, tile_description


def playing_panel(frame: Frame, palette: Palette, width: int, height: int) -> list[Line]:
    inside = width - 2
    what = (
        "follows its policy"
        if "policy" in frame.agent.options
        else "always takes its best action so far"
    )
    rows = [
        heading(palette, inside, "Playing the policy"),
        *paragraph(
            f"From the start it {what}. It learns nothing from this.",
            None,
            inside,
            spare=1,
        ),
        row(spare=3),
        *paragraph(progress(frame), palette.strong, inside),
        row(spare=3),
        *paragraph("p plays again. esc goes back to learning.", palette.faint, inside, spare=2),
    ]
    return panel(palette, rows, width, height)


def progress(frame: Frame) -> str:
    assert frame.played is not None
    board, steps = frame.board, frame.played[: frame.board.step]
    earned = (
        f"{counted(len(steps), 'step')}, earning {brief(round(float(steps['reward'].sum()), 9))}"
    )
    if len(steps) < len(frame.played):
        return f"So far: {earned}."
    last = steps[-1]
    if not (last["ended"] or (board.world.is_map and board.mdp.absorbing[last["next"]])):
        return f"It reached no end in {earned}."
    where = f"{cell_name(board, last['next'])}, {tile_description(board, last['next']) or 'an end'}"
    return f"It reached {where}, in {earned}."
