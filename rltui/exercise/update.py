"""One update for a student to work out, and the marking of their target and new value."""

from collections.abc import Mapping
from dataclasses import dataclass

from rltui.agents.schedule import Schedule, rate
from rltui.exercise.marking import Typed, Verdict, shown, shown_error
from rltui.report.numbers import operand


@dataclass(frozen=True)
class UpdateExercise:
    facts: tuple[str, ...]  # All that is needed, and nothing that follows from it.
    rules: tuple[str, ...]
    old: float
    schedule: Schedule
    n: int  # Of this update.
    episode: int
    targets: tuple[float, ...]  # The agent's, and any that a tie allows as well.
    target_working: str  # Empty if the target is given, as a sample is.
    slack: float  # How far the target moves when the facts are rounded as they are shown.
    wrong_targets: Mapping[str, float]  # What each known slip would give, by its name.
    wrong_counts: Mapping[str, int]

    @property
    def alpha(self) -> float:
        return rate(self.schedule, self.n, self.episode)

    def mark(self, target_text: str, new_text: str) -> Verdict:
        new = Typed.of("the new value", new_text)
        target = Typed(self.targets[0], 0)
        if self.target_working:
            target = Typed.of("the target", target_text)
        right = min(self.targets, key=lambda each: abs(each - target.value))
        if not target.matches(right, self.slack):
            slip = _describe_mistake(target, self.wrong_targets, self.slack)
            follows = self._follows(new, target.value, target.rounding)
            said = [
                slip or "The target is wrong.",
                "Your update does follow from your target." * follows,
            ]
        elif self._follows(new, right, abs(target.value - right)):
            return Verdict(True, self._working(right))
        else:
            slip = _describe_mistake(
                new, self._wrong_updates(right), self.slack + shown_error(self.old)
            )
            said = [
                "The target is right." * bool(self.target_working),
                slip or "The update is wrong.",
            ]
        return Verdict(False, " ".join(filter(None, [*said, self._working(right)])))

    def _follows(self, new: Typed, target: float, target_error: float) -> bool:
        """They may have worked from the rounded facts, and from α to two figures."""
        slack = shown_error(self.old) + self.alpha * target_error + self.alpha * self.slack
        alphas = (self.alpha, *(float(f"{self.alpha:.{figures}g}") for figures in (4, 3, 2)))
        return any(new.matches(self.old + each * (target - self.old), slack) for each in alphas)

    def _wrong_updates(self, target: float) -> dict[str, float]:
        old, alpha, error = self.old, self.alpha, target - self.old
        counts = {
            f"That is the wrong n: this update counts too, so n = {self.n:,}.": self.n - 1,
            f"That is the wrong n: it is {self.n:,}, not {self.n + 1:,}.": self.n + 1,
            **self.wrong_counts,
        }
        return {
            name: old + rate(self.schedule, n, self.episode) * error
            for name, n in counts.items()
            if n > 0
        } | {
            "You left out α, and went all the way to the target.": target,
            "You did not take the old value off the target.": old + alpha * target,
            "You swapped α and 1 − α.": target - alpha * error,
            "You moved away from the target; the error is target − old.": old - alpha * error,
            "That is only the change; add it to the old value.": alpha * error,
        }

    def _working(self, target: float) -> str:
        alpha, old = shown(self.alpha), shown(self.old)
        update = f"{old} + {alpha} × ({shown(target)} − {operand(old)})"
        new = f"\nNew = {update} = {shown(self.old + self.alpha * (target - self.old))}"
        is_ours = self.target_working and target == self.targets[0]
        return f"\nTarget = {self.target_working}" * bool(is_ours) + new


def _describe_mistake(typed: Typed, mistakes: Mapping[str, float], slack: float) -> str | None:
    """Return the message of the only mistake that gives this number.

    Where several do, return the part before the colon if they all share it, and otherwise None.
    """
    messages = {text.strip() for text, value in mistakes.items() if typed.matches(value, slack)}
    if len(messages) > 1:
        messages = {text.partition(":")[0].removesuffix(".") + "." for text in messages}
    return messages.pop() if len(messages) == 1 else None
