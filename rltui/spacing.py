"""Where to keep a point of a history, so that a long one stays short."""


def next_round_number(step: int, each_doubling: int, least_gap: int = 1) -> int:
    """The next step on a scale that has so many marks, a power of two, for each doubling."""
    gap = max(1 << max(step.bit_length() - each_doubling.bit_length(), 0), least_gap)
    return (step // gap + 1) * gap
