"""The questions that pages ask, and how their answers are read."""

from collections.abc import Mapping
from functools import partial

from rltui import checks
from rltui.agents import registry
from rltui.agents.options import NAMED_POLICIES, OPTIONS
from rltui.errors import unknown
from rltui.mean.playable import MOST_SHOWN, MeanState
from rltui.mean.sources import SOURCES
from rltui.moment.commands import Values, Written
from rltui.moment.moment import PlanState
from rltui.moment.script import Script
from rltui.moment.validation import COMPARISON_DEFAULTS, split_list
from rltui.run.setup import Setup, names_a_table
from rltui.session.access import Access
from rltui.session.comparing import Compare
from rltui.session.planning import ChangeSweeps
from rltui.session.runs import LEARNED_POLICY
from rltui.ui.dialogs.basic import Field, Form
from rltui.world.settings import ADJUSTABLE
from rltui.world.world import World

_AGENTS = ", ".join(registry.MODULES)


def options_form(script: Script, access: Access) -> Form[Values]:
    """Its answer holds only what was changed."""
    setup = script.shown.setup
    fields = _fields(setup)
    for name, option in OPTIONS.items():
        if name == "agent" or (option.is_rare and name not in setup.agent.options):
            del fields[name]
    fields["alpha"] = fields["alpha"]._replace(if_empty=str(setup.agent.default_alpha))
    first = ["alpha", "epsilon", *setup.world.adjustable(), "policy", "starts", "seed"]
    if setup.given:
        advice = "How many times to go through the given steps."
        fields["passes"] = Field("passes", "Passes", str(setup.given.passes), advice)
        first.insert(1, "passes")
    in_order = [fields[name] for name in dict.fromkeys([*first, *fields])]
    return Form("Options, from this step on", in_order, partial(_changes, script, access, fields))


def plan_form(script: Script, access: Access, now: PlanState) -> Form[tuple[Values, ChangeSweeps]]:
    setup = script.shown.setup
    known = _fields(setup)
    fields = {name: known[name] for name in (*setup.world.adjustable(), "policy", "initial")}
    advice = "The policy to evaluate, or to begin policy iteration with: random, optimal or a file."
    fields["policy"] = fields["policy"]._replace(advice=advice)
    fields["initial"] = fields["initial"]._replace(
        advice="The values to sweep from: a number or a file."
    )
    order = "in place" if now.in_place else "synchronous"
    own = [
        Field("sweeps", "Sweeps", order, "synchronous, or in place to use each new value at once."),
        Field("tolerance", "Tolerance", _text(now.tolerance), "Stop when every change is smaller."),
    ]

    def read(typed: dict[str, str]) -> tuple[Values, ChangeSweeps]:
        sweeps = checks.one_of(
            "sweeps", typed["sweeps"].replace("-", " "), ("synchronous", "in place")
        )
        tolerance = checks.number("tolerance", typed["tolerance"] or 0, 0)
        return _changes(script, access, fields, typed), ChangeSweeps(
            sweeps == "in place", tolerance
        )

    return Form("Planning", [*fields.values(), *own], read)


def _changes(
    script: Script, access: Access, fields: Mapping[str, Field], typed: dict[str, str]
) -> Values:
    setup = script.shown.setup
    values: Values = {
        name: typed[name] for name, field in fields.items() if typed[name] != field.value
    }
    if "policy" in values:
        values["policy"] = _policy(typed["policy"], setup.world, access)
    if "initial" in values and names_a_table(typed["initial"]):
        first = access.files().load_first_values(access.files().path(typed["initial"]), setup.world)
        values["initial"] = Written.of(first, setup.world)
    checked = {name: value for name, value in values.items() if name != "policy"}
    script.with_values(setup, checked).first_values()
    return values


def rival_form(script: Script) -> Form[Values]:
    setup = script.shown.setup
    other = (
        script.agent if "policy" in setup.agent.options else "model" if script.agent == "q" else "q"
    )
    known = _fields(setup)
    fields = [Field("agent", "Second agent", other, f"One of {_AGENTS}.")] + [
        Field(name, each.label, "", _rival_advice(each))
        for name, each in known.items()
        if name in ("alpha", "epsilon", *_rare_options(setup), *ADJUSTABLE)
    ]

    def read(typed: dict[str, str]) -> Values:
        values: Values = {name: text for name, text in typed.items() if text or name == "agent"}
        script.with_values(setup, values)
        return values

    return Form("Side by side, on the same luck", fields, read)


def _rival_advice(first: Field) -> str:
    return f"Empty for the first's, {first.value}. " * bool(first.value) + first.advice


def reward_form(now: float | None) -> Form[tuple[float | None]]:
    field = Field("reward", "Reward", _text(now), "What this cell pays; empty for the step reward.")

    def read(typed: dict[str, str]) -> tuple[float | None]:
        return (checks.number("reward", typed["reward"]) if typed["reward"] else None,)

    return Form("Edit the cell", [field], read)


def mean_form(now: MeanState) -> Form[MeanState]:
    sources = f"{', '.join(SOURCES)}, or numbers such as 2, 4, 9."
    fields = [
        Field("source", "Samples from", now.source, sources),
        Field(
            "alphas", "Step sizes", ", ".join(now.alphas), f"Up to {MOST_SHOWN}, between commas."
        ),
        Field("seed", "Seed", str(now.seed), "Any whole number."),
    ]

    def read(typed: dict[str, str]) -> MeanState:
        alphas, seed = tuple(split_list(typed["alphas"])), checks.whole("seed", typed["seed"])
        state = MeanState(typed["source"] or now.source, alphas, seed)
        state.new_run()
        return state

    return Form("Estimate a mean", fields, read)


def compare_form(script: Script, before: Mapping[str, str]) -> Form[dict[str, str]]:
    setup, several = script.shown.latest, "Give several, with commas between, for a curve of each."
    known = _fields(setup)
    known["alpha"] = known["alpha"]._replace(if_empty=known["alpha"].value or "each agent's own")
    fields = [
        Field("agent", "Agents", "q, model", f"Any of {_AGENTS}."),
        *(
            known[name]._replace(advice=several)
            for name in ("alpha", "epsilon", "lambda", "planning", *_rare_options(setup))
        ),
        Field("runs", "Runs", COMPARISON_DEFAULTS["runs"], "How many seeds to average over."),
        Field(
            "length",
            "Length",
            COMPARISON_DEFAULTS["length"],
            "A number of steps or of episodes: 500 episodes.",
        ),
        Field("gamma", known["gamma"].label, "", f"Empty for the world's own. {several}"),
    ]

    def read(typed: dict[str, str]) -> dict[str, str]:
        Compare(setup, script.own, typed).experiment()
        return typed

    shown = [field._replace(value=before.get(field.key, field.value)) for field in fields]
    return Form("Compare over many seeds", shown, read)


def _fields(setup: Setup) -> dict[str, Field]:
    """One for each option and each adjustable setting."""
    options = {
        name: Field(name, OPTIONS[name].label, _text(value), OPTIONS[name].help)
        for name, value in setup.options.described(as_given=True).items()
    }
    advice = f"{options['policy'].advice} {LEARNED_POLICY} is Q-learning's so far."
    options["policy"] = options["policy"]._replace(advice=advice)
    return options | {
        name: Field(name, ADJUSTABLE[name][0], _text(value), ADJUSTABLE[name][1])
        for name, value in setup.world.adjustable().items()
    }


def _rare_options(setup: Setup) -> list[str]:
    return [name for name in setup.agent.options if OPTIONS[name].is_rare]


def _policy(typed: str, world: World, access: Access) -> str | Written:
    names, disk = (*NAMED_POLICIES, LEARNED_POLICY), access.disk
    if typed in names:
        return typed
    if disk is None or not disk.stamp(disk.path(typed)):
        raise unknown("policy", typed, names)
    return Written.of(disk.load_policy(disk.path(typed), world), world)


def _text(value: object) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
