"""Tiles, and the legend that tells which one a word on the map means."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from rltui import checks
from rltui.world.header import toml_key

KINDS = ("floor", "wall", "start", "end", "absorbing")


class Tile(NamedTuple):
    name: str
    kind: str = "floor"
    reward: float | None = None  # None: the world's step_reward
    jump: str | None = None

    def entry(self) -> dict[str, str | float]:
        """The tile as it is defined under [tiles]."""
        keys = {"kind": self.kind, "reward": self.reward, "jump": self.jump}
        return {key: value for key, value in keys.items() if value is not None}


BUILT_IN = {
    tile.name: tile
    for tile in [
        Tile("."),
        Tile("_"),
        Tile("F"),
        Tile("#", "wall"),
        Tile("S", "start"),
        Tile("G", "end", 1.0),
        Tile("X", "end", -1.0),
        Tile("H", "end", 0.0),
    ]
}


def tile_choices(name: str) -> str:
    """How to define a tile. It lists the kinds, since only the author knows which is meant."""
    return (
        f'{toml_key(name[:40])} = {{ kind = "…" }}, with one of {", ".join(KINDS)}, '
        "and a reward if it pays one"
    )


def normalised(word: str) -> str:
    """One spelling for words that look the same: no variation selectors, and accents composed."""
    return unicodedata.normalize("NFC", word.replace("\ufe0e", "").replace("\ufe0f", ""))


@dataclass(frozen=True)
class Legend:
    defined: Mapping[str, Tile] = field(default_factory=dict)  # The entries under [tiles].

    def named(self, word: str) -> Tile | None:
        for name in (word, word.upper()) if len(word) == 1 else (word,):
            if tile := self.defined.get(name) or BUILT_IN.get(name):
                return tile
        if word.isascii():
            return None
        word = normalised(word)
        tiles = self._by_normalised_name
        return tiles.get(word) or (tiles.get(word.upper()) if len(word) == 1 else None)

    def is_number(self, word: str) -> bool:
        return checks.NUMBER.fullmatch(word) is not None and self.named(word) is None

    def knows(self, word: str) -> bool:
        return checks.NUMBER.fullmatch(word) is not None or self.named(word) is not None

    def is_floor(self, word: str) -> bool:
        tile = self.named(word)
        return tile is not None and tile.kind == "floor"

    def tile(self, word: str) -> Tile:
        """The tile for a word that the legend knows."""
        return self.named(word) or self.end_paying(float(word))

    def end_paying(self, reward: float) -> Tile:
        """The tile that a number stands for. All spellings of a number share one name."""
        if abs(reward) > checks.LARGEST:
            checks.number("a reward", reward)
        name = f"{reward + 0.0:+}".removesuffix(".0") if reward else "0"
        while name in self.defined:
            name = f"{name}0" if "." in name else f"{name}.0"
        return Tile(name, "end", reward + 0.0)

    def like(self, wanted: Tile) -> Tile | None:
        """A tile that the legend knows and that behaves as this one does, whatever its name."""
        for tile in {**BUILT_IN, **self.defined}.values():
            if tile[1:] == wanted[1:]:
                return tile
        if wanted.kind == "end" and wanted.reward is not None:
            return self.end_paying(wanted.reward)
        return None

    def unused_name(self) -> str:
        names = chain("RTUVWYZABCDEIJKLMNOPQ", (f"R{number}" for number in count(1)))
        return next(name for name in names if not self.knows(name))

    @cached_property
    def _by_normalised_name(self) -> dict[str, Tile]:
        return {normalised(name): tile for name, tile in {**BUILT_IN, **self.defined}.items()}
