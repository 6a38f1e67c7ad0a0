"""The settings that explain what one sees, worded for the bar at the top."""

from rltui.mdp.user_tables import FixedPolicy
from rltui.report.numbers import brief
from rltui.run.setup import Setup
from rltui.ui.panels.bars import Setting
from rltui.ui.panels.names import percent
from rltui.world.world import World


def world_settings(world: World) -> list[Setting]:
    values = world.adjustable()
    settings = [_setting("gamma", ("discount γ ", "discount γ ", "γ "), brief(values["gamma"], 8))]
    if "step_reward" in values:
        words = "each step pays ", "reward ", "R "
        settings.append(_setting("step_reward", words, brief(values["step_reward"])))
        settings.append(
            _setting(
                "slip.side", ("moves slip ", "slip ", "slip "), percent(sum(world.settings.slip))
            )
        )
    return settings


def run_settings(setup: Setup) -> list[Setting]:
    settings, options, used = world_settings(setup.world), setup.options, setup.options_in_use()
    if "epsilon" in used:
        epsilon = (
            str(options.epsilon) if not options.epsilon.is_constant else percent(options.epsilon.a)
        )
        settings.append(_setting("epsilon", ("explores ε ", "explores ε ", "ε "), epsilon))
    if "policy" in used:
        settings.append(policy_setting(options.policy, "follows " * (not setup.given)))
    spares = {"alpha": "step size α ", "lambda": "trace decay λ ", "planning": "replays "}
    spares |= {"n": "rewards n ", "bonus": "bonus κ ", "traces": "traces "}
    described = options.described()
    settings += [
        _setting(name, (words,) * 3, str(described[name]))._replace(spare=not setup.given)
        for name, words in spares.items()
        if name in used
    ]
    return settings


def policy_setting(policy: str | FixedPolicy, role: str) -> Setting:
    name = policy if isinstance(policy, str) else policy.short_name
    name = name if len(name) <= 20 else f"{name[:19]}…"
    return _setting("policy", (f"{role}policy π ", "policy π ", "π "), name)


def _setting(name: str, wordings: tuple[str, str, str], value: str) -> Setting:
    return Setting(f"screen.options('{name}')", wordings, value)
