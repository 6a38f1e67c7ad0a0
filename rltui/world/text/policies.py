"""Policy files: a map of arrows in the shape of a world, or a table of states and actions."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rltui import files
from rltui.errors import InputError, Place, quoted
from rltui.mdp.user_tables import FixedPolicy
from rltui.world.compass import DIRECTIONS
from rltui.world.text.layouts import normalize_text, read_state_tables
from rltui.world.text.sheet import CHARACTERS, WORDS, Sheet, find_sheet_of_shape
from rltui.world.text.state_columns import parse_index
from rltui.world.text.state_tables import parse_policy_table
from rltui.world.tiles import normalised
from rltui.world.world import World

_MEANINGS = {
    **{direction.arrow: name for name, direction in DIRECTIONS.items()},
    "^": "N",
    ">": "E",
    "v": "S",
    "V": "S",
    "<": "W",
    "o": "stay",
    "O": "stay",
}
# A map must keep to one of these. Beside arrows or `R`, an `S` marks the start and is not south.
_NAME_SETS = (
    {name.casefold(): name for name in DIRECTIONS},
    {"u": "N", "r": "E", "d": "S", "l": "W", "stay": "stay"},
    {"up": "N", "right": "E", "down": "S", "left": "W", "stay": "stay"},
    {"north": "N", "east": "E", "south": "S", "west": "W", "stay": "stay"},
)
_EMOJI = str.maketrans("⬆➡⬇⬅", "↑→↓←")


def load_policy(path: Path, world: World) -> FixedPolicy:
    return replace(parse_policy(files.read_text(path), str(path), world), is_file=True)


def parse_policy(text: str, source: str, world: World) -> FixedPolicy:
    text = normalize_text(text)
    if not (tables := read_state_tables(text, source, world)):
        return parse_policy_map(text, source, world)
    if not tables.policy:
        problem = "the file has values but no policy; give each state's action in a column action"
        raise InputError(problem, Place(source))
    return FixedPolicy(source, parse_policy_table(tables.policy, world))


def parse_policy_map(text: str, source: str, world: World) -> FixedPolicy:
    """Each cell has an arrow, or several that tie, or else every cell has an index or a name."""
    sheet = fitted(Sheet.of(source, text, 1, _MEANINGS.__contains__), world, "policy", "arrows")
    names, width, has_choice = world.settings.actions, world.shape[1], world.terrain().has_choice
    numbers = {mark: names.index(name) for mark, name in _MEANINGS.items() if name in names}
    code_by_word = {word: code for code, word in enumerate(sheet.words)}
    codes = np.array([code_by_word[cell] for row in sheet.rows for cell in row])
    indices = np.array(list(map(parse_index, sheet.words)), object)
    candidates = [(indices[:, None] == np.arange(len(names))).astype(bool)]
    for name_set in _NAME_SETS:
        actions = np.array([name_set.get(word.strip().casefold(), "") for word in sheet.words])
        candidates.append(actions[:, None] == np.array(names))
    masks = next((each for each in candidates if each.any(axis=1)[codes[has_choice]].all()), None)
    if masks is None:
        masks = np.zeros_like(candidates[0])
        for word, code in code_by_word.items():
            arrows = normalised(word).translate(_EMOJI)
            if set(arrows) <= numbers.keys() and len(set(arrows)) == len(arrows):
                masks[code, [numbers[arrow] for arrow in arrows]] = True

    missing = has_choice & ~masks.any(axis=1)[codes]
    if missing.any():
        row, column = divmod(int(missing.argmax()), width)
        found = sheet.rows[row][column].strip()
        allowed = " ".join(mark for mark in numbers if mark not in "VO○")
        raise InputError(
            f"cell ({row}, {column}) needs one of this world's moves, and has "
            f"{quoted(found) if found else 'nothing'}; write one of {allowed}",
            sheet.place(row, column),
        )
    return FixedPolicy(source, masks[codes])


def fitted(sheet: Sheet, world: World, what: str, marks: str) -> Sheet:
    """The way of cutting the sheet that gives it the world's shape."""
    height, width = world.shape
    if fitting_sheet := find_sheet_of_shape(sheet, world.shape):
        return fitting_sheet
    if len(sheet.lines) != height:
        raise InputError(
            f"the {what} has {len(sheet.lines)} rows, and the world has {height}; "
            f"give a row of {marks} for each, and nothing else",
            Place(sheet.source),
        )
    is_packed = any(
        len(word) > 1 and _MEANINGS.keys() & word.translate(_EMOJI) for word in sheet.words
    )
    if sheet.separator == WORDS and is_packed:
        sheet = sheet.cut_by(CHARACTERS)
    row = next(r for r, cells in enumerate(sheet.rows) if len(cells) != width)
    raise InputError(
        f"row {row} has {len(sheet.rows[row])} cells, and the world has {width} columns; "
        "give one for each, with any mark where there is no choice to make",
        sheet.place(row, min(width, len(sheet.rows[row]))),
    )
