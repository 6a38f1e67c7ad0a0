"""What the marks on the grid mean, as far as there is room to say."""

from rich.style import Style

from rltui.ui.grid.cell import AGENT, LOOP, get_loop_style, ground_of
from rltui.ui.grid.path import Arm, bump_glyph, line_glyph, upright_glyph
from rltui.ui.grid.scene import Picture, Scene
from rltui.ui.lines import Line, length, line

_MOST_LANDMARKS = 6


def legend(scene: Scene, picture: Picture, width: int, rows: int) -> list[Line]:
    return packed(_items(scene, picture), width, rows)


def packed(items: list[Line], width: int, rows: int) -> list[Line]:
    """From one to `rows` lines. What matters most is placed first, on the last line."""
    lines: list[Line] = [[] for _ in range(rows)]
    for item in filter(None, items):
        for each in lines:
            if length(each) + 2 * bool(each) + length(item) <= width:
                each += [*line("  " * bool(each)), *item]
                break
    return [each for each in lines[:0:-1] if each] + lines[:1]


def _items(scene: Scene, picture: Picture) -> list[Line]:
    board, palette = scene.board, scene.palette

    def key(sign: str, style: Style, meaning: str) -> Line:
        return line((sign, style), (f" {meaning}", palette.faint))

    items = [key(AGENT, palette.agent, "agent")] * (board.agent is not None)
    if not scene.size.is_roomy or scene.size.width < 9:  # Else the cells say it themselves.
        special = [each for each in scene.landmarks.values() if each.is_framed or each.pays]
        numbered = next((each for each in special if not each.name), None)
        if numbered and (scene.size.height == 1 or scene.size.width <= len(numbered.pays) + 2):
            items.append(key(numbered.pays, ground_of(palette, 0, numbered), "ends, and pays that"))
        for each in [each for each in special if each.name][:_MOST_LANDMARKS]:
            items.append(
                key(each.name, ground_of(palette, len(palette.heat) // 2, each), each.explained)
            )
    is_walking = picture.shows_path and board.agent is not None
    path, slip = (line_glyph(Arm(0, slipped), False, palette.ascii) for slipped in (False, True))
    if scene.anatomy(picture.has_arrows).underlines_path:
        path, slip = "▁", upright_glyph(Arm(0, True))
    if is_walking:
        items.append(key(path, palette.path[0], "path"))
    if picture.route.loop:  # Second, so that it is never left out.
        meaning = "loop until a slip" if picture.route.can_slip_out else "loop"
        items.insert(1, key(LOOP, get_loop_style(palette), meaning))
    elif picture.route.actions:
        label = "greedy way" if board.is_evaluation else "best way"
        items.append(key("→", palette.route, "policy's way" if board.shows_policy else label))
    if is_walking and any(board.world.settings.slip):
        items.append(key(slip, palette.path[0], "slip"))
    if is_walking:
        items.append(key(bump_glyph(palette.ascii), palette.path[0], "bump"))
    items.insert(1 if picture.key else len(items), picture.key or picture.scale.legend(palette))
    if any(board.world.settings.wind or ()):
        items.insert(1, key("⇡", palette.accent, "wind"))
    if board.terrain.wall.any():
        items.append(key("░░", palette.wall, "wall"))
    return items
