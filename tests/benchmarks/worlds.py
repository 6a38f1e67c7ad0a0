"""Seeded worlds of any size, as text."""

import numpy as np


def open_field(size, seed=0):
    return np.zeros((size, size), bool)


def cluttered(size, seed=0):
    return np.random.default_rng(seed).random((size, size)) < 0.2


def maze(size, seed=0):
    """A depth-first maze with corridors one cell wide."""
    rng, rooms = np.random.default_rng(seed), (size + 1) // 2
    wall = np.ones((size, size), bool)
    wall[0, 0] = False
    stack, luck = [(0, 0)], iter(rng.random(rooms * rooms).tolist())
    while stack:
        row, column = stack[-1]
        around = [(row + 2, column), (row - 2, column), (row, column + 2), (row, column - 2)]
        fresh = [(r, c) for r, c in around if 0 <= r < size and 0 <= c < size and wall[r, c]]
        if fresh:
            r, c = fresh[int(next(luck) * len(fresh))]
            wall[r, c] = wall[(r + row) // 2, (c + column) // 2] = False
            stack.append((r, c))
        else:
            stack.pop()
    return wall


def world_text(wall, gamma=0.99, side=0.2, step_reward=-0.04):
    """A start in one corner and a goal in the opposite one."""
    cells = np.where(wall, "#", ".")
    last = (len(wall) - 1) // 2 * 2
    cells[:2, :2] = cells[last - 1 :, last - 1 :] = "."
    cells[0, 0], cells[last, last] = "S", "G"
    settings = f"gamma = {gamma}\nstep_reward = {step_reward}\nslip = {{ side = {side} }}\n"
    return settings + "---\n" + "".join("".join(row) + "\n" for row in cells.tolist())


def strewn(text, tile, share, seed=0):
    """With pits (X), or mud that costs 5 (M), on a share of the open cells."""
    rng, (settings, cells) = np.random.default_rng(seed), text.split("---\n")
    cells = (tile if cell == "." and rng.random() < share else cell for cell in cells)
    return f"{settings}[tiles]\nM = {{ reward = -5 }}\n---\n{''.join(cells)}"
