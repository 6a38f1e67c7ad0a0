"""Share a page's body out between the grids and the panels, so that cells are as telling as can be.

beside              tall                wide
grid  | text        grid | text         grid
plots | counters         | plot         text | plots
                         | counters
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rltui.ui.grid.camera import CellSize
from rltui.ui.lines import Line

# From the size of a grid's box to how much it can say, as `CellSize.rank`; None if only in part.
Sizing = Callable[[int, int], int | None]

_COUNTERS_HEIGHT, _TEXT_HEIGHT = 6, 14


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def split_down(self, height: int) -> tuple["Box", "Box"]:
        rest = self._replace(y=self.y + height, height=self.height - height)
        return self._replace(height=height), rest

    def split_across(self, width: int) -> tuple["Box", "Box"]:
        rest = self._replace(x=self.x + width, width=self.width - width)
        return self._replace(width=width), rest

    def joined(self, last: "Box") -> "Box":
        """From this box's top left to another's bottom right."""
        return Box(self.x, self.y, last.x + last.width - self.x, last.y + last.height - self.y)

    def halves(self, if_wider_than: int = 0) -> tuple["Box", ...]:
        return self.split_across(self.width // 2) if self.width > if_wider_than else (self,)


class Layout(NamedTuple):
    grids: tuple[Box, ...]
    plots: tuple[Box, ...] = ()
    text: Box | None = None
    counters: Box | None = None
    more: Box | None = None  # For a second panel of text.

    def as_two(self) -> tuple[Box, Box]:
        """For a page that has just one panel of text and one plot."""
        assert self.text
        text, plot, counters = self.text, self.plots[0].joined(self.plots[-1]), self.counters
        if counters and counters.x == text.x and counters.y == text.y + text.height:
            return text.joined(self.more or counters), plot
        if counters and plot.x == text.x:  # The text needs the room more than the plot does.
            return text.joined(counters).split_down(text.height + counters.height)
        return text, plot.joined(counters) if counters else plot


def arranged(
    width: int, height: int, grids: int, sizing: Sizing, zoom: bool = False, has_list: bool = False
) -> Layout:
    """Of those whose cells are equally telling, the first is taken.

    A list takes the first plot's place, and that of any counters below it. It needs some height.
    """

    def merit(layout: Layout) -> float:
        """Where no layout shows the whole world, the tallest grid is best."""
        rank = sizing(*layout.grids[0][2:])
        if rank is None:
            return layout.grids[0].height / (height + 1)
        lacks_counters = layout.text and not (layout.counters or has_list)
        return min(rank, CellSize(6, 2).rank) if lacks_counters else rank

    whole = Box(0, 0, width, height)
    if zoom:
        return max(map(Layout, _pairs(whole) if grids > 1 else [(whole,)]), key=merit)
    layouts = list(_for_two(whole) if grids > 1 else _for_one(whole))
    if has_list:
        layouts = [
            each for each in map(_with_list, layouts) if each.plots[0].height >= 9
        ] or layouts
    return max(layouts, key=merit)


def assembled(parts: list[tuple[Box, list[Line]]], height: int) -> list[Line]:
    """The boxes cover the body without a gap."""
    lines: list[Line] = [[] for _ in range(height)]
    for box, part in sorted(parts, key=lambda each: each[0].x):
        for whole, piece in zip(lines[box.y : box.y + box.height], part, strict=False):
            whole += piece
    return lines


def _with_list(layout: Layout) -> Layout:
    plots, counters = layout.plots, layout.counters
    if counters and counters.x == plots[0].x and not plots[1:]:
        return layout._replace(plots=(plots[0].joined(counters),), counters=None)
    return layout


def _for_one(whole: Box) -> Iterator[Layout]:
    side_width = _side_width(whole.width)
    main, side = whole.split_across(whole.width - side_width)
    counters_height = _COUNTERS_HEIGHT - (whole.height < 20)
    for plot_height in _plot_heights(whole):
        grid, plots = main.split_down(whole.height - plot_height)
        if whole.height >= 32:
            text, rest = side.split_down(_TEXT_HEIGHT + 1)
            yield Layout((grid,), plots.halves(75), text, *rest.split_down(counters_height + 1))
        else:
            yield Layout(
                (grid,), plots.halves(75), *side.split_down(whole.height - counters_height)
            )

    text_height = min(max(whole.height - 12, 9), _TEXT_HEIGHT + 1)
    text, rest = side.split_down(text_height)
    if rest.height >= 11:
        plots, counters = rest.split_down(rest.height - _COUNTERS_HEIGHT + (rest.height < 14))
        stacked = plots.split_down(plots.height // 2) if plots.height >= 16 else (plots,)
        yield Layout((main,), stacked, text, counters)
    else:
        yield Layout((main,), (rest,), text)

    for below in (_TEXT_HEIGHT, 11, 9):
        if below < 0.6 * whole.height:
            grid, strip = whole.split_down(whole.height - below)
            plots, text = strip.split_across(whole.width - side_width)
            if plots.width >= 70:
                plots, counters = plots.split_across(plots.width - min(side_width, 36))
                yield Layout((grid,), plots.halves(75), text, counters)
            else:
                yield Layout((grid,), (plots,), text)


def _for_two(whole: Box) -> Iterator[Layout]:
    for plot_height in _plot_heights(whole):
        grids, plots = whole.split_down(whole.height - plot_height)
        for pair in _pairs(grids):
            yield Layout(pair, plots.halves())
    grids, plots = whole.split_across(whole.width - _side_width(whole.width))
    yield Layout(_pairs(grids)[1], plots.split_down(whole.height // 2))


def _pairs(box: Box) -> list[tuple[Box, ...]]:
    return [box.halves(), box.split_down(box.height // 2)]


def _side_width(width: int) -> int:
    return 30 if width < 76 else 32 if width < 110 else 40 if width < 150 else 46


def _plot_heights(whole: Box) -> range:
    """Tallest first."""
    tallest = whole.height * 2 // 5 if whole.height < 24 else max(whole.height // 4, 9)
    return range(max(tallest, 6), 5, -1)
