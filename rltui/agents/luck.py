"""Random numbers that depend only on the seed, their purpose and the step.

With no generator to carry along, a run is the same however it is batched or rewound, and two
agents under one seed meet the same luck. The mixer is SplitMix64 (Steele, Lea and Flood, 2014).

A variate is a whole number below 2³¹ and not a float, because each step waits on the last one's
variates, and whole numbers compare faster. So chances are rounded to one part in 2³¹.
"""

import math

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.primitives import signed, unsigned, wrapped

CHOOSING, MOVING, STARTING, THINKING, PAYING, IMAGINING = range(6)
VARIATES = 2**31

_STRIDE, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


@inline
def key_for(seed: int) -> int:
    """Spread seeds out, so that runs with neighbouring seeds share nothing."""
    high, low = draw(seed, STARTING, 0)
    return high * VARIATES + low


@inline
def draw(key: int, purpose: int, index: int) -> tuple[int, int]:
    """Two independent variates."""
    bits = wrapped(wrapped(key) + wrapped((purpose << 60) + index) * _STRIDE)
    bits = wrapped((bits ^ bits >> 30) * _FIRST)
    bits = wrapped((bits ^ bits >> 27) * _SECOND)
    bits ^= bits >> 31
    return signed(bits >> 33), signed(bits) & (VARIATES - 1)


@inline
def normal(key: int, purpose: int, index: int) -> float:
    """A standard normal variate, by the Box–Muller transform."""
    radius, angle = draw(key, purpose, index)
    length = math.sqrt(-2 * math.log((radius + 0.5) / VARIATES))
    return length * math.cos(2 * math.pi * angle / VARIATES)


@inline
def uniform_index(count: int, variate: int) -> int:
    """A number from 0 up to `count`, each equally likely."""
    return variate * signed(count) >> 31


@inline
def pick(thresholds: Ints, begin: int, end: int, variate: int) -> int:
    """The index, from `begin` up to `end`, whose stretch between thresholds holds the variate."""
    # Counting the thresholds passed, with no early exit, leaves no branch to guess wrong.
    index = signed(begin)
    for candidate in range(unsigned(begin), unsigned(end - 1)):
        index += variate >= thresholds[candidate]
    return unsigned(index)


def thresholds_of(chances: Floats, first: Ints) -> Ints:
    """For `pick`: cumulative chances as whole numbers, in groups that begin at `first`."""
    totals = np.zeros(len(chances) + 1, np.uint32)
    np.multiply(chances, VARIATES, out=totals[1:], casting="unsafe")
    np.cumsum(totals, out=totals)  # It wraps round, and the subtraction unwraps it.
    totals[1:] -= np.repeat(totals[first[:-1]], np.diff(first))
    return totals[1:]
