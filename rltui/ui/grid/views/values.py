"""The views with one number in a cell: learned, exact, and the difference."""

import numpy as np

from rltui.report.numbers import count, fit
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.route import NO_ROUTE, find_route
from rltui.ui.grid.scene import Face, Picture, Scene


def draw_learned(scene: Scene) -> Picture:
    board, has_arrows = scene.board, scene.board.best is not None
    values, known = scene.learned(board.values), scene.learned(board.known)
    # An end that pays on entry is worth 0 from the start.
    known = known | (scene.fixed(board.terrain.end) & ~scene.fixed(board.terrain.stood_on))
    best = None if board.best is None else scene.learned(board.best)
    route = NO_ROUTE
    if board.best is not None and board.window[2:] == board.world.shape:
        route = find_route(board, board.best & (board.known | (board.q is None))[..., None])
    arrows = scene.arrows(best, route, known | (board.q is None))
    faces = map(Face, scene.numbers(values, known, has_arrows), arrows, _extras(scene))

    is_learned = board.counters is not None
    symbol = "max Q" if board.q is not None and is_learned else "V"
    named = f"{'learned ' * is_learned}value ({symbol})"
    titles = (f"{named} and {board.arrow_label}", f"value and {board.arrow_label}") * has_arrows + (
        named,
        "value",
    )
    return Picture(titles, scene.scale, values, known, list(faces), has_arrows, route, True)


def draw_exact(scene: Scene) -> Picture:
    board, reference = scene.board, scene.board.reference
    if reference is None:
        return draw_learned(scene)._replace(titles=("learned; no exact answer yet", "learned"))
    values, has_arrows = scene.fixed(reference.values), board.best is not None
    everywhere = np.ones(len(values), bool)
    route = find_route(board, reference.best) if has_arrows else NO_ROUTE
    arrows = scene.arrows(scene.fixed(reference.best) if has_arrows else None, route)
    faces = list(map(Face, scene.numbers(values, everywhere, has_arrows), arrows))
    symbol = {"Q*": "V*", "Q^ε": "max Q^ε"}.get(board.goal, board.goal)
    titles = f"the exact answer ({symbol})", "exact answer"
    return Picture(titles, scene.scale, values, everywhere, faces, has_arrows, route)


def draw_error(scene: Scene) -> Picture:
    """A cell shows the entry that is furthest out, and ✗ if a greedy action there is not best."""
    board, reference = scene.board, scene.board.reference
    if reference is None:
        return draw_exact(scene)
    errors, counts, wrong = map(scene.learned, board.errors())
    has_marks = board.q is not None
    marks = ["✗" * each for each in wrong.tolist()]
    faces = list(map(Face, scene.numbers(errors, counts, has_marks), marks))
    titles = ("error; ✗ is a wrong best action", "error; ✗ wrong action") * has_marks
    titles += "error: learned − exact", "error"
    return Picture(titles, Scale.spanning(errors[counts]), errors, counts, faces, has_marks)


def _extras(scene: Scene) -> list[tuple[tuple[str, str], ...]]:
    """What a large cell adds below its number."""
    board, shape = scene.board, scene.anatomy(True)
    if not shape.extra_rows:
        return [()] * len(scene.has_choice)
    room, rows = min(shape.arrow_room, 6), []
    if shape.big_numbers and shape.extra_rows > 2:
        name = "value" if board.counters is None else "learned"
        rows.append([(name, fit(each, room)) for each in scene.learned(board.values).tolist()])
    if board.reference:
        rows.append(
            [("exact", fit(each, room)) for each in scene.fixed(board.reference.values).tolist()]
        )
    if board.visits is not None:
        rows.append(
            [("visits", count(each, room)) for each in scene.learned(board.visits).tolist()]
        )
    known = scene.learned(board.known).tolist()
    return [tuple(each) if is_known else () for is_known, *each in zip(known, *rows, strict=True)]
