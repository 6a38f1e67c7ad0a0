"""The figure for a result of `solve` or `train`: which picture suits its world, and its words."""

from collections.abc import Sequence

import numpy as np

from rltui.figures import bars, charts, layouts, maps
from rltui.figures.cells import Scale
from rltui.figures.page import Page, Panel, page
from rltui.report import results
from rltui.report.grids import describe_policy
from rltui.report.numbers import MINUS
from rltui.world.planned import Planned
from rltui.world.results import Tables
from rltui.world.table import TableWorld
from rltui.world.world import World

_MOST_ROUNDS, _MOST_NUMBERED_BARS = 12, 12


def tables_figure(tables: Tables, blank: bool = False) -> Page:
    """A blank figure has the world, and room for the answers."""
    world, (_, *notes) = tables.world, results.summary(tables)
    v, q, best = results.names(tables)
    shown: Sequence[Tables] = [results.to_show(tables)]
    has_room = not world.is_map or maps.cell_side(world.shape, 1) >= maps.SMALLEST_WITH_ARROWS
    has_policy = shown[0].by_choice and len(world.actions) > 1 and has_room
    policy = f", and {'its' if best == 'policy' else 'the'} {describe_policy(q, best)}"
    titles = ["" if blank else v + policy * bool(has_policy)]
    if isinstance(tables, Planned) and tables.rounds:
        rounds = results.rounds_shown(tables)
        most = min(_MOST_ROUNDS, maps.most_panels(world))
        shown = kept = [*rounds[:-1][: most - 1], rounds[-1]]
        titles = [
            results.round_title(each).partition(",")[0] if blank else results.round_title(each)
            for each in kept
        ]
        notes += [f"Only the first {most - 1} and the last are shown"] * (len(rounds) > most)
    heading = [world.title, rules(world), *([] if blank else notes)]
    return page(heading, _panels(shown, titles, q, blank))


def rules(world: World, without: str = "") -> str:
    """What a reader needs to know, besides the picture, to work the answer out."""
    settings = world.settings
    given = {**world.adjustable(), "bump_reward": settings.bump_reward, "gust": settings.gust}
    words = [
        f"{name.replace('gamma', 'γ')} {value:.4g}".replace("-", MINUS).replace("_", " ")
        for name, value in given.items()
        if name != without and (value or name == "gamma")
    ]
    return ", ".join(words + [f"paid {settings.paid}"] * world.is_map).replace("slip.", "slip ")


def _panels(shown: Sequence[Tables], titles: Sequence[str], q: str, blank: bool) -> list[Panel]:
    first, count, titled = shown[0], len(shown), list(zip(titles, shown, strict=True))
    world, terrain = first.world, first.world.terrain(first.map_index)
    values = np.array([each.values.ravel() for each in shown])
    # An end's large reward would leave all the other cells one shade.
    scale = Scale.of(values[:, terrain.has_choice], values)

    def contents(tables: Tables) -> maps.Contents:
        best = tables.best if len(world.actions) > 1 else None
        return (
            maps.Contents()
            if blank
            else maps.Contents(results.get_estimated_values(tables), best, scale)
        )

    if not isinstance(world, TableWorld):
        side = maps.cell_side(world.shape, count)
        return [maps.map_panel(title, each, contents(each), side) for title, each in titled]

    grid, names = layouts.places(world), world.state_keys(np.flatnonzero(terrain.stood_on))
    most_bars = _MOST_NUMBERED_BARS if charts.are_numbers(names) else bars.MOST_BARS
    is_few = world.size <= most_bars
    if layouts.fits(grid) and (world.layout is not None or (blank and is_few)):
        return [
            layouts.layout_panel(title, each, contents(each), grid, count) for title, each in titled
        ]
    if not is_few:
        return [charts.chart_panel(title, each, scale, blank, count) for title, each in titled]
    panels = [bars.value_bars(title, each, scale) for title, each in titled]
    has_choices = first.by_choice and world.mdp.actions > 1
    if count == 1 and has_choices and world.mdp.choices.sum() <= bars.MOST_BARS:
        panels.append(bars.action_bars(f"{q}, with the highest in bold", first))
    return panels
