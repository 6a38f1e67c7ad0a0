"""The list of given steps, around the one that comes next."""

from rich.cells import cell_len, set_cell_size

from rltui.report.numbers import brief, count
from rltui.session.frames import Frame
from rltui.ui.lines import Line, line
from rltui.ui.palette import Palette
from rltui.ui.panels.names import action_name, cell_name
from rltui.ui.panels.plots import captioned, each_in, figure
from rltui.world.compass import EXIT


def given_panel(frame: Frame, palette: Palette, width: int, height: int) -> list[Line]:
    given, done = frame.setup.given, frame.step
    assert given
    is_over = done >= given.length
    passes, coming = divmod(done - is_over, given.rows)
    coming, room = coming + is_over, max(height - 3, 1)
    top = max(min(coming - room // 2, given.rows - room), 0)
    shown = range(top, min(top + room, given.rows))
    table = [
        ["episode", "state", "action", "reward", "next"],
        *(_cells(frame, row, top) for row in shown),
    ]
    if not given.has_actions:
        table = [[*row[:2], *row[3:]] for row in table]
    if width < 46:
        table[0][0] = "ep."
    widths = [max(map(cell_len, each)) for each in zip(*table, strict=True)]
    while sum(widths) + len(widths) > width - 3:
        widths[widths.index(max(widths))] -= 1
    gap = " " * (2 if sum(widths) + 2 * len(widths) <= width - 2 else 1)
    head, *texts = (gap.join(map(set_cell_size, row, widths)) for row in table)

    body = [line((f"  {head}", palette.faint))]
    for row, text in zip(shown, texts, strict=True):
        style = (
            palette.text
            if row >= coming
            else palette.path[0]
            if row == coming - 1
            else palette.faint
        )
        body.append(line(("▶ " if row == coming else "  ", palette.accent), (text.rstrip(), style)))
    taken = f"{count(coming)} of {count(given.rows)} taken"
    of_passes = f", pass {count(passes + 1)} of {count(given.passes)}" * (given.passes > 1)
    titles = [
        f"The given steps: {taken}{of_passes}",
        f"Steps: {taken}{of_passes}",
        f"Steps{of_passes}",
    ]
    captions = ["that was the last" if is_over else "▶ comes next"]
    if frame.score:
        captions.insert(0, f"{captions[0]} · distance from exact {figure(frame.score.rms)}")
    return captioned(
        palette, each_in(titles, palette, True), body, each_in(captions, palette), width, height
    )


def _cells(frame: Frame, row: int, top: int) -> list[str]:
    given, board = frame.setup.given, frame.board
    assert given
    state, action, reward, after, first, _, cut, _, label = (part[row] for part in given.steps[:-1])
    return [
        str(given.episodes[row]) * bool(first or row == top),
        cell_name(board, int(state)),
        action_name(board, int(state), int(action)),
        brief(reward),
        "end" if label == EXIT else cell_name(board, int(after)) + " (cut)" * bool(cut),
    ]
