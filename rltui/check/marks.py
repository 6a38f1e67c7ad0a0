"""What is said of a submission."""

from typing import Literal, NamedTuple

MOST_LISTED = 20

Mistake = Literal[
    "discount", "end", "next-state", "max", "other",
    "interface", "crash", "timeout", "policy", "values",
]  # fmt: skip


class Mark(NamedTuple):
    mistake: Mistake | None
    summary: str  # Short enough for a row of a table.
    evidence: tuple[str, ...] = ()  # Whole sentences.

    @property
    def passed(self) -> bool:
        return self.mistake is None

    @property
    def detail(self) -> str:
        return " ".join([self.summary + "." * bool(self.evidence), *self.evidence])


def and_more(count: int) -> list[str]:
    return [f"There are {count - MOST_LISTED:,} more."] * (count > MOST_LISTED)
