"""Frozen lakes at γ = 1, where the best policy may wait for longer than doubles can count."""

from pathlib import Path

import numpy as np

# The start's value, from policy iteration in 768-bit floats.
HARD = {
    "gusty-lake-15": 0.956607138,
    "gusty-lake-20": 0.867979061,
    "gusty-lake-50": 0.065043915,
    "windy-lake-65": 0.114701848,
}


def hard(name):
    return (Path(__file__).with_name("maps") / f"{name}.txt").read_text(encoding="utf-8")


def seeded(size, seed, holes=0.05, slip="side = 0.2", hole="H", paid="on-entry", gusty=False):
    rng = np.random.default_rng(seed)
    cells = np.where(rng.random((size, size)) < holes, hole, "F")
    cells[0, 0], cells[-1, -1] = "S", "G"
    wind = f"wind = {rng.choice([0, 0, 1, 1, 2], size).tolist()}\ngust = '2/3'\n" if gusty else ""
    settings = f"gamma = 1\npaid = '{paid}'\nslip = {{ {slip} }}\n{wind}"
    return settings + "---\n" + "".join("".join(row) + "\n" for row in cells.tolist())
