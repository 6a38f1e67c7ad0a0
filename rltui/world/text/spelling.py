"""Choose the word for a tile, as the rest of a file would write it."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from rltui.world.text.graphemes import graphemes
from rltui.world.text.sheet import CHARACTERS, Sheet
from rltui.world.tiles import BUILT_IN, Legend, Tile

# For tiles that a map of characters has no name for.
_SPARE_NAMES = "RTUVWYZABCDEIJKLMNOPQ@$%&*!?~ΓΔΘΛΞΠΣΦΨΩБГДЖЗИЛПФЦЧШЩЭЮЯ"


class Meanings:
    """Tiles mean the same if they behave the same, unless a jump tells them apart by name."""

    def __init__(self, legend: Legend) -> None:
        self.legend = legend
        jumps = {tile.jump for tile in legend.defined.values() if tile.jump}
        self._targets = {legend.tile(name).name for name in jumps if legend.knows(name)}

    def of_tile(self, tile: Tile) -> Tile:
        return tile if tile.name in self._targets else tile._replace(name="")

    def of_word(self, word: str) -> Tile | None:
        word = word.strip() or "."
        return self.of_tile(self.legend.tile(word)) if self.legend.knows(word) else None


class Speller:
    """A cautious speller writes no blanks, and no digits among characters."""

    def __init__(self, legend: Legend, sheets: Iterable[Sheet], is_cautious: bool) -> None:
        self.new_tiles: dict[str, Tile] = {}
        self._legend, self._meanings, self._is_cautious = legend, Meanings(legend), is_cautious
        counts = Counter(chain.from_iterable(row for sheet in sheets for row in sheet.rows))
        self._synonyms: dict[Tile | None, list[str]] = {}
        for word, _ in counts.most_common():
            self._synonyms.setdefault(self._meanings.of_word(word), []).append(word)
        numbers = [word for word in counts if legend.is_number(word)]
        letters = [word for word in counts if word.upper() in BUILT_IN and word.isalpha()]
        self._writes_plus = any(word.startswith("+") for word in numbers)
        self._writes_point = bool(numbers) and all("." in word for word in numbers)
        self._writes_lower_case = bool(letters) and all(map(str.islower, letters))

    def word(self, tile: Tile, sheet: Sheet, may_be_blank: bool) -> str:
        meaning = self._meanings.of_tile(tile)
        for word in self._candidates(tile, sheet):
            if self._meanings.of_word(word) == meaning and self._fits(word, sheet, may_be_blank):
                return word
        return self._new_name(meaning) or tile.name

    def _candidates(self, tile: Tile, sheet: Sheet) -> Iterable[str]:
        is_number = self._legend.is_number
        written = self._synonyms.get(self._meanings.of_tile(tile), [])
        yield from (word for word in written if is_number(word) == is_number(tile.name))
        if is_number(tile.name):
            bare = tile.name.removeprefix("+")
            number = tile.name if self._writes_plus and sheet.separator != CHARACTERS else bare
            if self._writes_point:
                yield f"{number}.0"
            yield number
        elif self._writes_lower_case:
            yield tile.name.lower()
        yield tile.name
        yield from written
        yield from self._legend.defined
        yield from BUILT_IN

    def _fits(self, word: str, sheet: Sheet, may_be_blank: bool) -> bool:
        if not word.strip():
            blank = " " if sheet.separator == CHARACTERS else "" if sheet.is_spreadsheet else None
            return word == blank and may_be_blank and not self._is_cautious
        if sheet.separator != CHARACTERS:
            return True
        return len(graphemes(word)) == 1 and not (
            self._is_cautious and self._legend.is_number(word)
        )

    def _new_name(self, meaning: Tile) -> str | None:
        for name in _SPARE_NAMES:
            is_free = not self._legend.knows(name)
            if is_free and self.new_tiles.setdefault(name, meaning) == meaning:
                return name
        return None
