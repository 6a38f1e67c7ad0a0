"""The ways in which an MDP can have no exact answer."""

from rltui.errors import InputError


class NoTotalError(InputError):
    """At γ = 1, the rewards that follow some state have no finite sum."""

    def __init__(self, state: int, trouble: str, where: str = "") -> None:
        super().__init__(
            f"with gamma = 1, {trouble} at {where or f'state {state}'}, so it has no value; "
            "set gamma below 1, or change the rewards"
        )
        self.state = state
        self.trouble = trouble


class UnknownAnswerError(InputError):
    """There is an exact answer, but it cannot be had. That is no reason not to learn."""


class TooLongError(UnknownAnswerError):
    def __init__(self) -> None:
        super().__init__("episodes last too long for their values to be computed; lower gamma")
