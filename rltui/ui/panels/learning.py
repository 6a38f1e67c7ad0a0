"""Which panels the first page shows: the calm ones, until detail is asked for or there is room."""

from collections.abc import Callable
from functools import partial

from rltui.moment.moment import View
from rltui.session.learning import LearnFrame
from rltui.ui.layout import Box, Layout
from rltui.ui.lines import Line
from rltui.ui.palette import Palette
from rltui.ui.panels import curves, step_size, update
from rltui.ui.panels.given import given_panel
from rltui.ui.panels.inspector import action_in_focus, inspector_panel
from rltui.ui.panels.playing import playing_panel

Panel = Callable[[Palette, int, int], list[Line]]


def learning_panels(
    frame: LearnFrame, view: View, is_pointing: bool, layout: Layout, palette: Palette
) -> tuple[list[tuple[Box, list[Line]]], bool]:
    """Return each panel's box and lines, and whether the plot of returns is among them."""
    runs, run = frame.runs, frame.runs[0]
    action, is_inspecting = action_in_focus(run, view.action), is_pointing or view.action != 0
    inspector = partial(inspector_panel, run, action)
    text: Panel = partial(update.last_step_panel, run, not layout.more)
    if run.board.is_playing:
        text = partial(playing_panel, run)
    elif (is_inspecting or view.detail) and not layout.more:
        text = inspector
    elif run.last is None:
        text = partial(update.opening_panel, run, frame.caption, not frame.place)

    has_model = run.sightings is not None
    counters: Panel = partial(update.own_agent_panel, run)
    if "alpha" in run.agent.options and not (has_model and view.detail):
        counters = partial(step_size.step_size_panel, run, action)
    elif has_model:
        counters = partial(step_size.model_cost_panel, run)

    return_plot = partial(curves.return_plot, runs)
    plots: list[Panel] = [partial(curves.error_plot, runs), return_plot]
    if run.setup.given:  # Its returns say nothing of the agent.
        plots[1 - run.board.hides_answer :] = []
        plots.insert(0, partial(given_panel, run))
    if (view.hide_answer and not run.setup.given) or (
        view.detail and len(layout.plots) < len(plots)
    ):
        del plots[0]
    plot_boxes = layout.plots if len(plots) >= len(layout.plots) else [Box.joined(*layout.plots)]
    if layout.text and not layout.counters and is_inspecting and not run.setup.given:
        plots[0] = counters

    placed: list[tuple[Box | None, Panel]]
    placed = [(layout.text, text), (layout.counters, counters), (layout.more, inspector)]
    placed += zip(plot_boxes, plots, strict=False)
    parts = [(box, panel(palette, box.width, box.height)) for box, panel in placed if box]
    return parts, any(box and panel is return_plot for box, panel in placed)
