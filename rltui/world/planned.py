"""Planning as an exercise sets it: by a named method, for so many rounds or until it settles."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, cast, get_args

import numpy as np

from rltui import checks
from rltui.agents.options import Options
from rltui.arrays import Flags
from rltui.errors import InputError
from rltui.mdp.model import MDP
from rltui.mdp.planning import Method, Round, Sweeping
from rltui.mdp.user_tables import FirstValues
from rltui.world.results import ByChoice, Tables
from rltui.world.table import TableWorld
from rltui.world.world import World

_MOST_ENTRIES_KEPT, _MOST_SWEEPS_UNASKED = 20_000_000, 1_000_000


class Recipe(NamedTuple):
    method: Method
    most_rounds: int | None = None
    in_place: bool = False
    tolerance: float = 0.0

    @classmethod
    def of(
        cls, options: Options, method: object, sweeps: object, in_place: bool, tolerance: object
    ) -> "Recipe | None":
        """Check what a user asked for. None means the exact answer."""
        sweeps_differently = in_place or tolerance is not None or bool(options.initial)
        if method is None and sweeps is None and not sweeps_differently:
            return None
        usual = "value-iteration" if options.policy == "optimal" else "policy-evaluation"
        method = checks.one_of("method", method or usual, get_args(Method))
        if method == "policy-iteration" and sweeps_differently:
            raise InputError(
                "policy iteration evaluates each policy exactly, so in-place sweeps, a tolerance "
                "and first values do not apply; use value-iteration or policy-evaluation"
            )
        if method == "value-iteration" and options.policy != "optimal":
            raise InputError(
                "value iteration follows no policy; use policy-evaluation or policy-iteration"
            )
        return cls(
            cast(Method, method),
            None if sweeps is None else checks.whole("sweeps", sweeps),
            in_place,
            0.0 if tolerance is None else checks.number("tolerance", tolerance, 0),
        )

    @property
    def round_name(self) -> str:
        return "round" if self.method == "policy-iteration" else "sweep"

    def sweeping(self, options: Options, mdp: MDP) -> Sweeping:
        first = options.initial
        values = (
            first.state_values(mdp) if isinstance(first, FirstValues) else first + 0.0 * mdp.choices
        )
        return Sweeping(self.in_place, self.tolerance, values)


@dataclass(frozen=True, eq=False, repr=False)
class Planned(Tables):
    """The tables after a round.

    After a sweep, `q` holds the action values that the sweep computed `values` from, and `best` is
    greedy for `values`. In policy iteration, `best` is the policy that was evaluated.
    """

    recipe: Recipe
    sweeps: int  # Or rounds of policy iteration, after the first policy.
    change: float  # The most that the last sweep changed a value by.
    rounds: tuple["Planned", ...] = ()  # Every one from round 0, if they were asked for.


def build_planned(
    world: World, map_index: int, recipe: Recipe, round_index: int, result: Round
) -> Planned:
    by_choice = ByChoice(result.q, result.policy, get_untried_mask(world))
    model = world.model(map_index)
    return Planned(
        world, map_index, model, result.values, by_choice, recipe, round_index, result.change
    )


def get_untried_mask(world: World) -> Flags | None:
    """Return the actions without data, if `world` is estimated from given steps."""
    if not isinstance(world, TableWorld) or world.untried is None:
        return None
    return world.untried & world.mdp.offered()


def planned(world: World, options: Options, recipe: Recipe, keeps_rounds: bool) -> Planned:
    model = world.model()
    if recipe.most_rounds is None:  # A few steps have a finite sum even where all of them have not.
        world.check_bounded()
    room = _MOST_ENTRIES_KEPT // (model.mdp.states * model.mdp.actions + 100)
    most = _MOST_SWEEPS_UNASKED if recipe.most_rounds is None else recipe.most_rounds
    every = model.rounds(recipe.method, options.policy, recipe.sweeping(options, model.mdp))
    kept = deque[tuple[int, Round]](maxlen=None if keeps_rounds else 1)
    for each in enumerate(islice(every, most + 1)):
        kept.append(each)
        if len(kept) > max(room, 2):
            raise InputError(
                f"only {room:,} rounds of this world can be kept; ask for fewer sweeps"
            )
    if recipe.most_rounds is None and kept[-1][0] == most:
        raise InputError(f"the values have not settled in {most:,} sweeps; give a larger tolerance")
    rounds = tuple(build_planned(world, 0, recipe, index, result) for index, result in kept)
    return replace(rounds[-1], rounds=rounds if keeps_rounds else ())


def shortfall(result: Planned) -> str | None:
    """At γ = 1 the textbook's methods can come to rest short of V*."""
    recipe, world = result.recipe, result.world
    has_rested = recipe.most_rounds is None and not recipe.tolerance
    if world.settings.gamma < 1 or recipe.method == "policy-evaluation" or not has_rested:
        return None
    exact = result.map_model.optimum.values
    gap = np.abs(result.by_state - np.where(np.isfinite(exact), exact, 0))[np.isfinite(exact)]
    if gap.max(initial=0) <= 1e-6 * np.abs(exact[np.isfinite(exact)]).max(initial=1):
        return None
    return f"at gamma = 1 this method has stopped {gap.max():.3g} from V*"
