"""Which cells behave alike. A map of a million has only dozens of kinds, as a rule."""

from collections.abc import Iterable, Iterator

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.world.terrain import Terrain

Landing = tuple[Ints, Flags]  # As `Mover.land` gives it.


def kinds_of_cell(
    terrain: Terrain, landings: Iterable[Landing], on_entry: bool
) -> tuple[Ints, Ints]:
    """A state for each kind, and the kind of each state."""
    codes: Ints = np.zeros(len(terrain.tile), np.int64)
    possible = 1
    for trait in _traits(terrain, landings, on_entry):  # Each is one more digit of the code.
        digits = trait - trait.min()
        base = int(digits.max()) + 1
        if possible * base >= 2**63:
            codes, possible = _numbered(codes), len(codes)
        codes, possible = codes * base + digits, possible * base
    kinds = _numbered(codes)
    examples = np.empty(kinds.max() + 1, np.int32)
    examples[kinds] = np.arange(len(kinds))
    return examples, kinds


def _traits(terrain: Terrain, landings: Iterable[Landing], on_entry: bool) -> Iterator[Ints]:
    """Between them, these decide all of a cell's outcomes, relative to the cell."""
    states, may_jump = np.arange(len(terrain.tile), dtype=np.int32), terrain.jumps
    yield terrain.tile
    for landing, bumped in landings:
        yield 2 * (landing - states) + bumped
        if on_entry:
            yield terrain.tile[landing]
            may_jump = may_jump | terrain.jumps[landing]
    yield np.where(may_jump, states, -1)  # A jump leads to the same place from everywhere.


def _numbered(codes: Ints) -> Ints:
    # Without the counts, NumPy imports its masked arrays here, which delays the first frame.
    return np.searchsorted(np.unique(codes, return_counts=True)[0], codes)
