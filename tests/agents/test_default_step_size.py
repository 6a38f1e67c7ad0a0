"""Each agent has its own default step size, and one that was given wins everywhere."""

import shlex
from pathlib import Path

import pytest

import rltui
from rltui.agents import registry
from rltui.agents.options import OPTIONS
from rltui.moment.file import moment_text, read_moment
from rltui.session.command_line import command_for

USUAL, OWN, ACTOR = "30/(29+n)", "0.1", "actor-critic"
TO_ACTOR, TO_Q = "a,[actor],enter", "a,[q],enter"


def alphas(user):
    return [str(frame.options.alpha) for frame in user.frames]


@pytest.mark.parametrize("world", ["cliff", "windy"])
def test_the_actor_does_not_stick_in_a_loop(world):
    for seed in range(5):
        assert rltui.train(world, agent=ACTOR, seed=seed).episodes > 5000


@pytest.mark.parametrize(
    ("options", "used"),
    [
        ({"agent": ACTOR}, 0.1),
        ({"agent": "q"}, USUAL),
        ({"agent": ACTOR, "alpha": USUAL}, USUAL),
        ({"alpha": USUAL, "agent": ACTOR}, USUAL),
    ],
)
def test_results_give_the_step_size_in_use(cli, options, used):
    assert rltui.train("cliff", steps=1, **options).settings["alpha"] == used
    flags = (f"--{name}={value}" for name, value in options.items())
    done = cli("train", "cliff", "--steps", 1, "--format", "json", *flags)
    assert done.json["settings"]["alpha"] == used
    assert ("stick" in done.err) == ("alpha" in options)


def test_a_worlds_step_size_wins_until_it_is_set_aside():
    world = rltui.parse(f'[learn]\nalpha = "{USUAL}"\n---\nS.G')
    assert rltui.train(world, agent=ACTOR, steps=1).settings["alpha"] == USUAL
    assert rltui.train(world, agent=ACTOR, alpha=None, steps=1).settings["alpha"] == 0.1


def test_the_help_names_every_default():
    for name in registry.MODULES:
        default = str(registry.find(name).default_alpha)
        assert (USUAL if default == USUAL else f"{default} for {name}") in OPTIONS["alpha"].help


def test_curves_are_labelled_with_the_step_sizes_that_they_use(cli):
    how = "compare", "cliff", "--runs", 1, "--steps", 9, "--agent", "q", "--agent", ACTOR
    printed = cli(*how, "--agent", "model").out
    assert f"Q-learning, alpha {USUAL}" in printed
    assert f"Actor-critic, alpha {OWN}" in printed
    assert "Model-based, alpha" not in printed
    assert "alpha" not in cli(*how, "--alpha", USUAL).out


async def test_a_default_stays_with_its_agent(open_app):
    async with open_app("cliff", size=(160, 48), agent=ACTOR) as user:
        assert f"step size α {OWN}" in await user.press("s")
        assert f"Step size α {OWN}" in " ".join((await user.press("o")).split())
        await user.press(f"enter,{TO_Q}")
        assert alphas(user) == [USUAL]
        await user.press(f"o,enter,t,{TO_ACTOR},b")
        assert alphas(user) == [OWN]
        assert f"Q-learning α={USUAL}" in await user.press("c,[q],enter")
        assert alphas(user) == [OWN, USUAL]
        assert "Model-based α" not in await user.press("c,c,[model],enter")


async def test_the_form_sets_a_step_size_for_all_and_clears_it(open_app):
    async with open_app("cliff") as user:
        await user.press(f"o,[{USUAL}],enter,{TO_ACTOR},s,s")
        assert alphas(user) == [USUAL]
        await user.press("o,backspace,enter")
        assert alphas(user) == [OWN]
        await user.press("b")
        assert alphas(user) == [USUAL]


async def test_the_comparing_page_gives_each_agent_its_own(open_app):
    async with open_app("cliff", size=(160, 48), agent=ACTOR) as user:
        screen = await user.press(f"4,[q; {ACTOR}]{',down' * 5},[2],down,[10],enter")
        assert f"Q-learning, α {USUAL}" in screen
        assert f"Actor-critic, α {OWN}" in screen


@pytest.mark.parametrize("given", [{}, {"alpha": USUAL}, {"alpha": OWN}])
async def test_a_moment_and_its_command_keep_what_was_given(open_app, given):
    async with open_app("cliff", agent=ACTOR, **given) as user:
        moment = user.picture.moment
    flags = ["--alpha", given["alpha"]] if given else []
    assert shlex.split(command_for(moment, None)) == ["rltui", "cliff", "--agent", ACTOR, *flags]
    async with open_app(read_moment(moment_text(moment), "a.run")) as user:
        assert alphas(user) == [given.get("alpha", OWN)]
        await user.press(TO_Q)
        assert alphas(user) == [given.get("alpha", USUAL)]


async def test_a_step_size_taken_out_of_the_file_gives_way_to_the_default(open_app):
    Path("w.txt").write_text("[learn]\nalpha = 0.3\n---\nS.G\n")
    async with open_app(rltui.load("w.txt"), agent=ACTOR) as user:
        assert alphas(user) == ["0.3"]
        Path("w.txt").write_text("S.G\n")
        await user.notice_files()
        assert alphas(user) == [OWN]
