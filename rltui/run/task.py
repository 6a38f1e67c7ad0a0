"""A setup on one map: how steps are sampled there, and what the agent should converge to.

It is worked out once for all the runs that share it.
"""

from collections.abc import Iterator

import numpy as np

from rltui.agents.actor_critic import compute_reward_scale
from rltui.agents.agent import UNDECIDED, Goal, Tuning
from rltui.agents.luck import thresholds_of
from rltui.arrays import Flags, Floats, Ints
from rltui.errors import InputError
from rltui.mdp import exact, reach
from rltui.mdp.model import MDP, highest
from rltui.mdp.refusals import UnknownAnswerError
from rltui.once import once, outcome_so_far
from rltui.run.error import NO_TARGET, ErrorTarget, Reference
from rltui.run.journal import FOREVER
from rltui.run.sampling import Environment, heads_of
from rltui.run.setup import Setup
from rltui.world.experience import Experience

STEPS_FOR_EACH_STATE, FEWEST_MAX_STEPS, MOST_ABSORBED_STEPS = 100, 10_000, 100
NO_WORLD = "the steps were given without a world"
NO_POLICY = np.empty((0, 0), np.uint32)


class Task:
    def __init__(self, setup: Setup, map_index: int, lasting: bool = False) -> None:
        """A `lasting` task stays on its map when the world would change."""
        self.setup, self.map_index = setup, map_index
        self.world, self.options, self.agent, self.given = setup
        self.model = self.world.model(map_index)
        self.mdp = mdp = self.model.mdp
        self.until = FOREVER if lasting else (*self.world.settings.change_at, FOREVER)[map_index]
        reward_scale = 1.0
        if self.agent.actor and self.options.alpha_ is None:  # A given α is used as it is.
            reward_scale = compute_reward_scale(
                mdp, self.given.steps.reward if self.given else None
            )
        from_options = {name: getattr(self.options, name) for name in Tuning._fields[:-1]}
        self.tuning = Tuning(**from_options, reward_scale=reward_scale)

        self.last_step = self.given.length if self.given else FOREVER
        anywhere = self.options.starts == "random"
        self.starts = np.flatnonzero(mdp.choices).astype(np.uint32) if anywhere else mdp.starts
        usual_limit = max(STEPS_FOR_EACH_STATE * mdp.states, FEWEST_MAX_STEPS)
        self.max_steps = self.options.max_steps or usual_limit

    @once
    def environment(self) -> Environment:
        outcomes, max_absorbed = self.mdp.outcomes, self.options.max_steps or MOST_ABSORBED_STEPS
        thresholds = thresholds_of(outcomes.chance, outcomes.first)
        return Environment(
            outcomes,
            thresholds,
            heads_of(thresholds, outcomes.first),
            self.mdp.noise,
            self.mdp.absorbing,
            self.starts,
            self.max_steps,
            max_absorbed,
            0 if len(self.mdp.noise) else self.max_steps,
        )

    @once
    def possible(self) -> MDP:
        """An MDP that has every outcome that the agent may meet."""
        return self.given.outcomes_seen(self.mdp) if self.given else self.mdp

    @property
    def goal(self) -> Goal:
        """An ε that dies away leaves the greedy policy, so then SARSA too converges to Q*."""
        epsilon = self.options.epsilon
        vanishes = self.agent.goal is Goal.EPSILON_GREEDY and epsilon.limit == 0
        return Goal.OPTIMAL if vanishes else self.agent.goal

    @property
    def goal_name(self) -> str:
        marks = {Goal.POLICY: "^π", Goal.OPTIMAL: "*", Goal.EPSILON_GREEDY: "^ε"}
        return self.agent.symbol + marks[self.goal]

    @property
    def second_rule(self) -> str:
        scale = self.tuning.reward_scale
        rule = self.agent.second_rule
        return rule if scale == 1 else rule.replace("δ", f"δ/{scale:g}")

    @once
    def policy_mismatch(self) -> str | None:
        """Why the given steps are not those of the policy that the options describe."""
        return self.setup.find_mismatch()

    @once
    def policy_thresholds(self) -> Ints:
        if "policy" not in self.agent.options or self.options.policy == "random" or self.given:
            return NO_POLICY
        policy = self.model.policy(self.options.policy)
        rows = np.arange(0, policy.size + 1, self.mdp.actions)
        return thresholds_of(policy.ravel(), rows).reshape(policy.shape)

    @property
    def reference_so_far(self) -> Reference | InputError | None:
        """None until it has been worked out. This never waits."""
        outcome: Reference | InputError | None = outcome_so_far(self, "reference")
        return outcome

    @once
    def reference(self) -> Reference:
        if self.world.is_estimate:
            raise UnknownAnswerError(NO_WORLD)
        if self.policy_mismatch:
            raise UnknownAnswerError(self.policy_mismatch)
        mdp, model, worse = self.mdp, self.model, None
        dead_end = None if self.given else model.dead_end_note  # First, while memory is free.
        if self.goal is Goal.POLICY:
            solution = earning = model.answer(self.options.policy)
            best = model.policy(self.options.policy) > 0
            reachable = reach.reachable(mdp, self.starts, best, self.max_steps)
            taken, wanted = best & reachable[:, None], reachable[:, None]
            table, values = solution.values[:, None], solution.values
        else:
            solution, earning = self._best_solution(), model.optimum
            reachable = reach.reachable(mdp, self.starts, mdp.offered(), self.max_steps)
            taken = wanted = mdp.offered() & reachable[:, None]
            table, values = solution.q, highest(solution.q, mdp.offered())
            best, worse = solution.best, taken & ~solution.best
            if self.agent.predicts:  # A critic, whose table says nothing of actions.
                table, wanted, worse = values[:, None], taken[:, :1], None
        entries: Ints = np.flatnonzero(wanted & np.isfinite(table)).astype(np.uint32)
        finite = np.append(values[np.isfinite(values) & (mdp.choices > 0)], 0)
        notes = dead_end, *self._warnings(taken, has_infinite=len(entries) < int(wanted.sum()))
        return Reference(
            table=table,
            values=values,
            best=best,
            worse=worse,
            reachable=reachable,
            target=ErrorTarget(entries, table.ravel()[entries]),
            spread=(float(finite.min()), _compute_median(np.abs(finite)), float(finite.max())),
            start_value=self.expected_return(earning),
            notes=tuple(filter(None, notes)),
        )

    @property
    def error_target(self) -> ErrorTarget:
        """The entries to measure the error on, or `NO_TARGET` if there is no exact answer."""
        try:
            return self.reference.target
        except InputError:
            return NO_TARGET

    @property
    def notes(self) -> tuple[str, ...]:
        try:
            return self.reference.notes + self.given_notes
        except UnknownAnswerError as error:
            why = (f"the error is not measured: {error.problem}",) * (not self.world.is_estimate)
            return why + self.given_notes

    @once
    def given_notes(self) -> tuple[str, ...]:
        if not (given := self.given):
            return ()
        if (
            self.world.is_estimate
            and isinstance(self.options.initial, float)
            and self.options.initial
        ):
            return self._note_on_dead_ends(given) + self._note_on_next_actions(given)
        return given.notes + self._note_on_next_actions(given)

    def _note_on_dead_ends(self, given: Experience) -> tuple[str, ...]:
        """Only with a first value for all does it matter whether such a state is an end."""
        steps = given.steps
        never_left = steps.next[steps.cut & ~np.isin(steps.next, steps.state)]
        names = map(self.world.state_name, never_left[:1].tolist())
        return tuple(
            f"{name} is never left, and keeps its first value; if it is an end, write end"
            for name in names
        )

    def _note_on_next_actions(self, given: Experience) -> tuple[str, ...]:
        is_open = given.steps.cut & (given.steps.next_action == UNDECIDED)
        if "a′" not in self.agent.target or not is_open.any():
            return ()
        note = f"the list has no next action after step {is_open.argmax() + 1:,}, so the agent"
        return (f"{note} chooses one; a column next_action can give it",)

    def expected_return(self, solution: exact.Solution) -> float:
        values = solution.values[self.starts]
        mean = float(values.mean())
        return 0.0 if abs(mean) < 1e-13 * np.abs(values).max() < np.inf else mean  # They cancel.

    def _best_solution(self) -> exact.Solution:
        if self.goal is Goal.OPTIMAL:
            return self.model.optimum
        with self.model.naming_states():
            return exact.solve_epsilon_greedy(self.mdp, self.options.epsilon.limit)

    def _warnings(self, taken: Flags, has_infinite: bool) -> Iterator[str]:
        if self.given:  # No theorem applies to a few steps.
            return
        if has_infinite:
            yield "some values are -inf: they are never learned, and not in the error"
        # A model is solved afresh, and the best ε-greedy policy leaves any loop that can be left.
        may_stick = self.agent.conclude is None and self.goal is not Goal.EPSILON_GREEDY
        at_random = self.goal is Goal.POLICY
        if self.mdp.gamma == 1 and may_stick and reach.has_free_loop(self.mdp, taken, at_random):
            yield "outside the theorem: at γ = 1 a free loop keeps any overestimate"
        if "epsilon" in self.agent.options and self.options.epsilon.a == 0:
            yield "outside the theorem: with ε = 0 some actions may never be tried"
        yield self.agent.caveat(self.tuning, self.options.alpha)


def _compute_median(values: Floats) -> float:
    """`np.median` imports NumPy's masked arrays, which adds 4% to a short command."""
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].mean())
