"""One map of a world as an MDP, with the exact answers that everything on that map shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rltui.arrays import Floats
from rltui.errors import Place, at
from rltui.mdp import exact, reach
from rltui.mdp.model import MDP, uniform
from rltui.mdp.planning import Method, Round, Sweeping, rounds_of
from rltui.mdp.refusals import NoTotalError
from rltui.mdp.user_tables import FixedPolicy
from rltui.once import once


class MapModel:
    def __init__(self, mdp: MDP, describe_state: Callable[[int], str], place: Place | None) -> None:
        self.mdp, self._describe_state, self._place = mdp, describe_state, place

    @once
    def optimum(self) -> exact.Solution:
        with self.naming_states():
            return exact.solve(self.mdp)

    @once
    def optimal_policy(self) -> Floats:
        with self.naming_states():
            return exact.optimal_policy(self.mdp, self.optimum)

    @once
    def dead_end_note(self) -> str | None:
        """Says so if there is a start from which no episode can ever end."""
        if self.mdp.names and not self.mdp.outcomes.ended.any():  # A table of a task with no end.
            return None
        stuck = reach.stuck_starts(self.mdp)
        if not len(stuck):
            return None
        start = self._describe_state(stuck[0])
        return f"no end can be reached from {start}, so episodes are only cut off"

    def policy(self, policy: str | FixedPolicy) -> Floats:
        if isinstance(policy, FixedPolicy):
            return policy.chances(self.mdp)
        return self.optimal_policy if policy == "optimal" else uniform(self.mdp.offered())

    def answer(self, policy: str | FixedPolicy) -> exact.Solution:
        return self.optimum if policy == "optimal" else self.evaluate(self.policy(policy))

    def rounds(self, method: Method, policy: str | FixedPolicy, how: Sweeping) -> Iterator[Round]:
        """From the optimal policy, policy iteration would show nothing, so it begins at random."""
        is_used = method == "policy-evaluation" or (
            method != "value-iteration" and policy != "optimal"
        )
        with self.naming_states():
            yield from rounds_of(self.mdp, method, self.policy(policy) if is_used else None, how)

    def evaluate(self, policy: Floats) -> exact.Solution:
        with self.naming_states():
            return exact.evaluate(self.mdp, policy)

    def check_bounded(self) -> None:
        with self.naming_states():
            exact.check_bounded(self.mdp)

    @contextmanager
    def naming_states(self) -> Iterator[None]:
        """Put the solver's refusals in the world's own terms."""
        with at(self._place):
            try:
                yield
            except NoTotalError as error:
                where = self._describe_state(error.state)
                raise NoTotalError(error.state, error.trouble, where) from None
