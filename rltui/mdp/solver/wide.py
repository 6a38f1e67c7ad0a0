"""Values with as many digits as a problem needs.

Over 10⁵⁰ steps, a gain of 10⁻⁵⁰ a step matters, and it shows only in the difference between two
values. That difference fits a double. So a wide number is never multiplied: it can have a double
added to it, and be taken from another.

It is the sum of its limbs, which are doubles. Each but the last is a whole number of its unit.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Floats
from rltui.compiled import inline

_LIMB = 2.0**50  # The bits to spare keep sums of limbs exact.
_SMALLEST_UNIT = 1e-265  # Any finer, and what is left of a double's range would not hold a limb.


class Wide(NamedTuple):
    limbs: Floats  # [state, limb], the largest first. The sink has a row too.
    units: Floats  # Powers of 2.

    @classmethod
    def zeros(cls, states: int, size: float) -> "Wide":
        """With room for numbers of about this size. They are given more if they outgrow it."""
        unit = max(math.ldexp(1, math.frexp(size)[1] - 30), 2.0**-880)
        return cls(np.zeros((states + 1, 2)), np.array([unit]))

    @classmethod
    def of(cls, values: Floats) -> "Wide":
        wide = cls.zeros(len(values), np.abs(values).max())
        add(wide.limbs[:-1].T, wide.units, values)
        return wide

    @property
    def grain(self) -> float:
        """Safely more than the last limb loses to rounding."""
        return float(self.units[-1]) * 2.0**-44

    def rounded(self) -> Floats:
        total: Floats = functools.reduce(np.add, self.limbs[:-1, ::-1].T)
        return total

    def finer(self, grain: float) -> "Wide":
        """The same numbers, with limbs down to this grain, or as near as doubles go."""
        wide = self
        while wide.grain > grain and wide.units[-1] > _SMALLEST_UNIT:
            limbs = np.column_stack([wide.limbs, np.zeros(len(wide.limbs))])
            wide = Wide(limbs, np.append(wide.units, wide.units[-1] / _LIMB))
            last, limbs[:, -2] = limbs[:, -2].copy(), 0
            add(limbs.T, wide.units, last)
        return wide

    def plus(self, limbs: Floats) -> "Wide":
        """The sum with numbers that have the same units."""
        limbs, units = self.limbs + limbs, self.units
        while np.abs(limbs[:, 0]).max() > _LIMB * units[0]:
            limbs = np.column_stack([np.zeros(len(limbs)), limbs])
            units = np.append(units[0] * _LIMB, units)
            carry(limbs.T, units)
        carry(limbs.T, units)
        return Wide(limbs, units)


@inline
def add(number: Floats, units: Floats, amount: Any) -> None:
    """Add to one number's limbs or, from NumPy, to [limb, state]. It leaves the carrying to do."""
    for limb in range(len(units)):
        part = np.rint(amount / units[limb]) * units[limb]
        number[limb] += part
        amount = amount - part
    number[len(units)] += amount


@inline
def carry(number: Floats, units: Floats) -> None:
    for limb in range(len(units) - 1, -1, -1):
        part = np.rint(number[limb + 1] / units[limb]) * units[limb]
        number[limb + 1] -= part
        number[limb] += part


@inline
def difference(limbs: Floats, state: int, other: int) -> float:
    """Right to four roundings, and the grain: leading limbs that cancel do so exactly."""
    total = 0.0
    for limb in range(limbs.shape[1]):
        total += limbs[state, limb] - limbs[other, limb]
    return total
