"""Where samples come from."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rltui import checks
from rltui.arrays import Floats
from rltui.errors import InputError
from rltui.run.journal import FOREVER


@dataclass(frozen=True, eq=False)
class Source:
    label: str
    # Each of these is given the samples' numbers, which count from 1.
    draw: Callable[["np.random.Generator", Floats], Floats]
    true_mean: Callable[[Floats], Floats] | None = None
    length: int = FOREVER


SOURCES = {
    "die": Source("die", lambda rng, n: rng.integers(1, 7, len(n)) * 1.0, lambda n: 0 * n + 3.5),
    "coin": Source("coin", lambda rng, n: rng.integers(0, 2, len(n)) * 1.0, lambda n: 0 * n + 0.5),
    "normal": Source("normal", lambda rng, n: rng.normal(5, 2, len(n)), lambda n: 0 * n + 5),
    "drifting": Source("drifting", lambda rng, n: rng.normal(n / 100), lambda n: n / 100),
}


def typed_samples(text: str) -> Source:
    """Numbers between commas, semicolons or spaces."""
    is_spaced = re.search(r"\d\s+[-+\d]", text)
    has_decimal_commas = ";" in text or (is_spaced and re.search(r"\d,\d", text))
    words = re.split(r"[;\s]+" if has_decimal_commas else r"[,\s]+", text.strip(" ,;\n"))
    if words == [""]:
        raise InputError("give at least one sample, as in 2,4,9")
    samples = np.array([checks.number("a sample", word) for word in words])
    return Source("typed", lambda rng, n: samples[n.astype(int) - 1], length=len(samples))
