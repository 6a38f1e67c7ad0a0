"""A few states as boxes, with an arrow for each way that one leads to another."""

import functools

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.cell import AGENT
from rltui.ui.grid.characters import Characters
from rltui.ui.lines import Line, line
from rltui.ui.panels.names import action_name, shortened
from rltui.ui.table.arcs import ENDS, STAYS, Arc, Arcs, Redaction, arcs_of, order_of
from rltui.ui.table.scene import Drawn, Scene, Text
from rltui.world.table import TableWorld

_NARROWEST, _WIDEST = 9, 30
_NARROWEST_FOR_ONE_ROW = 13  # That holds both the value and the best action.
_JOINTS = dict(
    zip(
        ("UD", "LR", "DR", "DL", "UR", "UL", "UDR", "UDL", "DLR", "ULR", "UDLR"),
        "│─╭╮╰╯├┤┬┴┼",
        strict=True,
    )
)


@functools.lru_cache(64)
def rank(world: TableWorld, width: int, height: int) -> int | None:
    """8 if every arrow fits with its label on one line, and less as it has to leave more out."""
    slot = min(width // world.size, _WIDEST)
    if slot < _NARROWEST:
        return None
    room = height - 3 - (slot < _NARROWEST_FOR_ONE_ROW)
    if sum((every := arcs_of(world, slot)).heights) <= room:
        return 7 if every.is_wrapped else 8
    room = height - 3 - (slot < 20)
    if all(sum(arcs_of(world, slot, state).heights) <= room for state in range(world.size)):
        return 6
    pairs = np.argwhere(world.mdp.offered()).tolist()
    return 5 if all(sum(arcs_of(world, slot, *pair).heights) <= room for pair in pairs) else None


def draw(scene: Scene, width: int, height: int) -> Drawn:
    world, palette = scene.world, scene.palette
    slot, order = min(width // world.size, _WIDEST), order_of(world)
    left, wanted = (width - slot * world.size + 1) // 2, 1 + (slot < 20)
    if sum(arcs_of(world, slot).heights) == height - 3 and slot >= _NARROWEST_FOR_ONE_ROW:
        wanted = 1
    if scene.readings.by_action is not None:
        wanted = min(world.mdp.actions, max(height - 6, 2))
    arcs, whose = _fitting_arcs(scene, slot, height - 2 - wanted)
    over, inside, under = arcs.heights
    spare = height - 2 - wanted - over - inside - under
    padding = min(max(spare, 0) // 3, 1)
    rows = wanted + inside + 2 * padding
    top = over + max(height - rows - 2 - over - under, 0) // 2
    canvas = Characters(CellSize(width, height), Style())
    middles = {state: left + at * slot + slot // 2 - 1 for at, state in enumerate(order)}
    for at, state in enumerate(order):
        texts: list[list[Text]] = [[]] * padding + _contents(scene, state, slot - 3, wanted)
        texts += [[]] * (wanted + padding - len(texts))
        if own := arcs.inside.get(state):
            texts += [
                [(text, _style(scene, own, actions, palette.aside))] for text, actions in own.rows
            ]
        _box(canvas, scene, state, left + at * slot, top, slot - 1, rows, texts)
    _arrows(canvas, scene, arcs.over, middles, slot, top - 1, -1)
    _arrows(canvas, scene, arcs.under, middles, slot, top + rows + 2, 1)

    seen = "share seen" if world.is_estimate else "chance"
    keys: list[Line] = [line((f"only from {whose}", palette.accent))] * bool(whose)
    if over or under:
        keys.append(line(("→", palette.text), (f" action, {seen}, reward", palette.faint)))
    for sign, meaning in [(STAYS, "stays"), (ENDS, "ends")]:
        if any(text.startswith(sign) for arc in arcs.inside.values() for text, _ in arc.rows):
            keys.append(line((sign, palette.text), (f" {meaning}", palette.faint)))
    states = np.array([order])
    return Drawn(list(canvas.lines()), keys, (left, 0), CellSize(slot, height), states, states)


def _fitting_arcs(scene: Scene, slot: int, room: int) -> tuple[Arcs, str]:
    """As many as there is room for, and whose they are if they are not everyone's."""
    world, state, trail = scene.world, scene.focus, scene.board.trail
    taken = [trail[-1].action] if trail and trail[-1].state == state else []
    action = [*taken, *scene.best_actions(state), 0][0]
    name = shortened(world.state_name(state), 10)
    redaction: Redaction = "means" if scene.board.hides_answer else "none"
    if scene.board.hides_model:
        redaction = "model"
    get_arcs = functools.partial(arcs_of, world, slot, redaction=redaction)
    choices = [(get_arcs(), ""), (get_arcs(state), name)]
    choices.append(
        (
            get_arcs(state, action),
            f"{name}, by {action_name(scene.board, state, action)}"
            if world.mdp.choices[state]
            else name,
        )
    )
    nothing = Arcs([], [], {}, False), ""
    return next((each for each in choices if sum(each[0].heights) <= room), nothing)


def _contents(scene: Scene, state: int, room: int, rows: int) -> list[list[Text]]:
    if not scene.world.mdp.choices[state]:
        return [[("end", scene.palette.aside)]]
    if scene.readings.by_action is not None:
        return [[each] for each in scene.action_lines(state, min(room, 18), rows)]
    number = scene.number(state, room)
    remark = scene.remark(state, room - (len(number[0]) + 1) * (rows == 1))
    return (
        [[number], [remark]] if rows > 1 else [[number, *[(" ", None), remark] * bool(remark[0])]]
    )


def _box(
    canvas: Characters,
    scene: Scene,
    state: int,
    x: int,
    y: int,
    width: int,
    rows: int,
    texts: list[list[Text]],
) -> None:
    palette, ground, terrain = scene.palette, scene.ground(state), scene.board.terrain
    border = palette.strong if state == scene.cursor else palette.faint
    corners, across, upright = ("╔╗╚╝", "═", "║") if terrain.end[state] else ("╭╮╰╯", "─", "│")
    if state == scene.cursor:
        corners, across, upright = "┏┓┗┛", "━", "┃"
    has_agent = state == scene.board.agent
    name = shortened(scene.world.state_name(state), width - 2 - 2 * has_agent)
    gap = " " * (cell_len(name) + 2 * has_agent <= width - 4)
    begin = x + (width - cell_len(name) - 2 * len(gap) - 2 * has_agent) // 2
    canvas.write(y, begin + len(gap), AGENT * has_agent, palette.agent)
    canvas.write(y, begin, gap)
    canvas.write(y, begin + len(gap) + has_agent, " " * has_agent + name + gap, palette.strong)
    if terrain.start[state] and not scene.world.is_estimate:
        canvas.write(y + rows + 1, x + (width - 7) // 2, " start ", palette.faint)
    for row, parts in enumerate(texts, y + 1):
        column = x + (width - sum(cell_len(text) for text, _ in parts)) // 2
        for text, style in parts:
            canvas.write(row, column, text, ground + style)
            column += cell_len(text)
    for row in range(y, min(y + rows + 2, canvas.size.height)):
        ends = corners[:2] if row == y else corners[2:] if row == y + rows + 1 else upright * 2
        for column in range(x, x + width):
            is_side, is_rule = column in (x, x + width - 1), ends[0] != upright
            glyph = ends[column != x] if is_side else across if is_rule else " "
            canvas.decorate(row, column, glyph, border if is_side or is_rule else ground)


def _style(scene: Scene, arc: Arc, actions: frozenset[int] | None, usual: Style) -> Style:
    """The last step stands out, and so does what leaves the state under the cursor."""
    last = scene.board.trail[-1] if scene.board.trail else None
    if last and (last.state, last.next) == arc[:2] and (actions is None or last.action in actions):
        return scene.palette.path[0]
    return scene.palette.accent if arc.state == scene.cursor != arc.to else usual


def _arrows(
    canvas: Characters,
    scene: Scene,
    arcs: list[Arc],
    middles: dict[int, int],
    slot: int,
    base: int,
    away: int,
) -> None:
    """`base` is the row next to the states, and `away` is -1 over them or 1 under them."""
    palette, arms, styles = scene.palette, dict[tuple[int, int], set[str]](), {}
    inwards, outwards, sign = ("D", "U", 1) if away < 0 else ("U", "D", -1)
    for arc in sorted(
        arcs, key=lambda arc: _style(scene, arc, None, palette.faint) != palette.faint
    ):
        # Arrows leave a state on the side that they go to, and arrive on the other.
        start, end, y = middles[arc.state] + sign, middles[arc.to] - sign, base + away * arc.depth
        style, (left, right) = _style(scene, arc, None, palette.faint), sorted((start, end))
        pieces = {(y, x): {"L", "R"} for x in range(left + 1, right)}
        pieces |= {(y, left): {"R", inwards}, (y, right): {"L", inwards}}
        for row in range(base, y, away):
            pieces |= {(row, x): {inwards, outwards} for x in (start, end)}
        for place, own in pieces.items():
            arms.setdefault(place, set()).update(own)
            styles[place] = style
        gap = right - slot + 3 if sign > 0 else left + 1  # The one beside the arrowhead.
        rows = arc.rows if away < 0 else arc.rows[::-1]
        for row, (text, actions) in zip(range(y, base - away, -away), rows, strict=False):
            x = gap + (slot - 3 - cell_len(text)) // 2
            canvas.write(row, x, text, _style(scene, arc, actions, palette.text))
    for (y, x), own in arms.items():
        is_head = y == base and any(x == middles[arc.to] - sign for arc in arcs)
        joint = "".join(side for side in "UDLR" if side in own)
        glyph = (
            ("▼" if away < 0 else "▲") if is_head else "│" if joint == "UDLR" else _JOINTS[joint]
        )
        canvas.decorate(y, x, glyph, styles[y, x])
