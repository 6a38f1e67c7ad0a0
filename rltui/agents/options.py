"""The learning options. Commands, world files, forms and saved moments all go by this one list.

It is light to import, for `--help` and completion.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rltui import checks
from rltui.agents import registry
from rltui.agents.schedule import USUAL_STEP_SIZE, Schedule, read_schedule, read_step_size
from rltui.errors import InputError, unknown

if TYPE_CHECKING:
    from rltui.agents.agent import Agent
    from rltui.mdp.user_tables import FirstValues, FixedPolicy

NAMED_POLICIES = ("random", "optimal")
_STARTS = ("start", "random")
_TRACES = ("replacing", "accumulating")
MOST_N = 1024


class Option(NamedTuple):
    label: str
    metavar: str
    default: str  # As a user would type it. Empty for none.
    read: Callable[[str, Any], Any]  # From its name and a value as given, to a checked value.
    help: str
    words: tuple[str, ...] = ()  # What completion offers,
    files: str = ""  # and which files.
    for_all: bool = False  # If not, only the agents that name it use it.
    is_rare: bool = False  # If so, forms and results leave it out unless it is in use.


def names_a_file(agent: str) -> bool:
    """Whether an agent's name is FILE.py:Class."""
    return agent.rpartition(":")[0].endswith(".py")


def _agent(name: str, value: Any) -> str:
    if str(value).endswith(".py"):
        raise InputError(f"name the class too, as in {value}:MyAgent")
    return str(value) if names_a_file(str(value)) else checks.one_of(name, value, registry.MODULES)


def _step_size(name: str, value: Any) -> Schedule | None:
    return None if value is None or str(value) == "" else read_step_size(name, value)


def _policy(name: str, value: Any) -> Any:
    """Files and arrays are read before this, by whoever knows the world."""
    return value if hasattr(value, "chances") else checks.one_of(name, value, NAMED_POLICIES)


def _initial(name: str, value: Any) -> Any:
    return value if hasattr(value, "entries") else checks.number(name, value)


def _limit(name: str, value: Any) -> int | None:
    return None if value in (None, "") else checks.whole(name, value, 1)


def _listed(option: Option) -> Any:
    return field(default=option.read(option.label, option.default), metadata={"option": option})


@dataclass(frozen=True)
class Options:
    # fmt: off
    agent: str = _listed(Option(
        "Agent", "NAME", "q", _agent, f"{', '.join(registry.MODULES)}, or FILE.py:Class.",
        words=tuple(registry.MODULES), files="*.py", for_all=True))
    # As it was given, if it was. `alpha` is the one in use.
    alpha_: Schedule | None = _listed(Option(  # noqa: RUF009
        "Step size α", "A", "", _step_size,
        "The learning rate: a constant, or a/(b+n)^p such as 1/n or 1/n^0.7. "
        f"By default {USUAL_STEP_SIZE}, or 0.1 for actor-critic."))
    epsilon: Schedule = _listed(Option(  # noqa: RUF009
        "Exploration ε", "E", "1", read_schedule,
        "The chance of a random action: a constant from 0 to 1, or a schedule such as 1/n or "
        "0.05+0.95*0.99^episode."))
    policy: "str | FixedPolicy" = _listed(Option(  # noqa: RUF009
        "Policy", "P", "random", _policy,
        "What TD and Monte Carlo follow: random, optimal or a file.",
        words=NAMED_POLICIES, files="*.txt"))
    starts: str = _listed(Option(
        "Starts", "WHERE", "start", partial(checks.one_of, choices=_STARTS),
        "Where episodes begin: start, or random for any cell.", words=_STARTS, for_all=True))
    max_steps: int | None = _listed(Option(
        "Longest episode", "N", "", _limit, "Cut episodes off after so many steps.", for_all=True))
    lambda_: float = _listed(Option(
        "Trace decay λ", "L", "0.8", checks.chance,
        "How slowly the traces of td-lambda and sarsa-lambda fade, from 0 to 1."))
    traces: str = _listed(Option(
        "Traces", "KIND", "replacing", partial(checks.one_of, choices=_TRACES),
        "What a visit does to a trace: replacing sets it to 1, and accumulating adds 1.",
        words=_TRACES, is_rare=True))
    n: int = _listed(Option(
        "Rewards n", "N", "4", partial(checks.whole, low=1, high=MOST_N),
        "How many rewards n-step TD sums before it uses a value.", is_rare=True))
    planning: int = _listed(Option(
        "Planning steps", "N", "10", partial(checks.whole, high=100_000),
        "How many updates Dyna-Q and sweeping make from their model after each real step."))
    bonus: float = _listed(Option(
        "Bonus κ", "K", "0.001", partial(checks.number, low=0, high=1e6),
        "Dyna-Q+ adds κ √τ to a replayed reward, τ steps after its last real try.", is_rare=True))
    initial: "float | FirstValues" = _listed(Option(  # noqa: RUF009
        "First values", "V", "0", _initial,
        "What the table holds at step 0: a number for every entry, or a file of values.",
        files="*.txt", for_all=True))
    seed: int = _listed(Option(
        "Seed", "N", "0", partial(checks.whole, high=2**63 - 1),
        "A whole number that decides all the luck.", for_all=True))
    # fmt: on
    # Only then does ε override the default of a user's class. A moment lists every option, so
    # `changed` to the current value does not set it.
    is_epsilon_given: bool = field(default=False, compare=False)

    @property
    def alpha(self) -> Schedule:
        """The agent's default is never stored, so it cannot pass to another agent."""
        if self.alpha_ is not None:
            return self.alpha_
        return agent.default_alpha if (agent := _built_in(self.agent)) else USUAL_STEP_SIZE

    @property
    def not_in_labels(self) -> tuple[str, ...]:
        """What a label need not add to the agent's name, even if it differs from another's."""
        uses_alpha = (agent := _built_in(self.agent)) and "alpha" in agent.options
        return ("agent",) if uses_alpha or self.alpha_ is not None else ("agent", "alpha")

    @property
    def by_episode(self) -> bool:
        """Whether either schedule counts episodes."""
        return self.alpha.by_episode or self.epsilon.by_episode

    @property
    def accumulates(self) -> bool:
        return self.traces == "accumulating"

    def values(self) -> dict[str, Any]:
        """Each option as it was given, under its public name."""
        return {name: getattr(self, attribute) for name, attribute in _FIELDS.items()}

    def described(self, as_given: bool = False) -> dict[str, Any]:
        """Each value in use, as a number or as the text that would set it."""
        values = self.values() if as_given else self.values() | {"alpha": self.alpha}
        return {name: _plain(value) for name, value in values.items()}

    def changed(self, name: str, value: Any) -> "Options":
        """Check and apply one option. This reads no file."""
        if name not in OPTIONS:
            raise unknown("option", name, OPTIONS)
        changed = replace(self, **{_FIELDS[name]: OPTIONS[name].read(name, value)})
        is_new_epsilon = changed.epsilon != self.epsilon
        return replace(changed, is_epsilon_given=True) if is_new_epsilon else changed


_FIELDS = {each.name.rstrip("_"): each.name for each in fields(Options) if each.metadata}
OPTIONS: Mapping[str, Option] = {
    each.name.rstrip("_"): each.metadata["option"] for each in fields(Options) if each.metadata
}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@lru_cache
def _built_in(name: str) -> "Agent | None":
    return None if names_a_file(name) else registry.find(name)


def _plain(value: Any) -> Any:
    if isinstance(value, Schedule) and value.is_constant:
        return value.a
    return value if isinstance(value, int | float | None) else str(value)
