"""Working out the next update by hand."""

import re
from dataclasses import replace

import pytest

from rltui.agents.registry import MODULES, find
from rltui.agents.schedule import read_schedule
from rltui.errors import InputError
from rltui.exercise import posing, questions
from rltui.run.run import Run
from tests.support.worlds import setup_of

NUMBER = r"(−?[0-9][0-9.e−]*[0-9]|−?[0-9])"


def exercise_at(step, world="four-by-three", **options):
    run = Run(setup_of(world, **{"gamma": 0.9, **options}))
    run.advance(step)
    before = posing.Before.of(run)
    run.advance(step + 1)
    return posing.of_step(before, run), run.state.journal.steps[0]


def numbers_in(text):
    return [float(each.replace("−", "-")) for each in re.findall(f"[ \u00a0]{NUMBER}", text)]


@pytest.mark.parametrize(
    "agent", [name for name in MODULES if find(name).working.value == "target"]
)
def test_the_facts_alone_lead_to_an_answer_that_is_accepted(agent):
    for step in range(300, 340):
        exercise, last = exercise_at(step, agent=agent, epsilon=0.3, bonus=0)
        happened, entry, *rest, _ = exercise.facts
        reward, (old, updates) = numbers_in(happened)[-1], numbers_in(entry)
        rows = [numbers_in(each) for each in rest]
        future = max(rows[0]) if rest else 0
        if rest and "sarsa" in agent and agent != "expected-sarsa":
            names = re.findall(r"(\S+)\u00a0", rest[0])
            future = rows[0][names.index(rest[1].split()[-1][:-1])]
        elif rest and agent == "expected-sarsa":
            future = 0.7 * future + 0.3 * sum(rows[0]) / len(rows[0])
        elif rest and agent == "double-q":
            future = rows[1][rows[0].index(future)]
        target = reward + 0.9 * future
        alpha = 0.1 if agent == "actor-critic" else 30 / (30 + updates)
        new = old + alpha * (target - old)
        assert new == pytest.approx(last["new"], abs=2e-4) or agent == "double-q"
        for form in (".3g", ".4f", ".10g"):
            assert exercise.mark(f"{target:{form}}", f"{new:{form}}").is_right, exercise
        assert not exercise.mark(f"{target:.4f}", f"{new + 0.03:.4f}").is_right
        assert not exercise.mark(f"{target + 0.03:.4f}", f"{new:.4f}").is_right


def test_slips_are_named():
    exercise, last = exercise_at(2000, alpha="1/n")
    reward, old, future, target, n = (
        last[name] for name in ("reward", "old", "next_value", "target", "n")
    )
    other = numbers_in(exercise.facts[2])[1]
    assert other != future

    def said(target, new=0.0):
        verdict = exercise.mark(f"{target:.6f}", f"{new:.6f}")
        assert not verdict.is_right
        return verdict.reason

    assert "You left out γ. Your update does follow" in said(
        reward + future, old + (reward + future - old) / n
    )
    assert "wrong next value: you used that of →" in said(reward + 0.9 * other)
    assert "γ multiplies only" in said(0.9 * (reward + future))
    assert "TD error" in said(target - old)
    assert "did not take the old value off" in said(target, old + target / n)
    assert "The target is wrong." in said(7)
    assert "wrong n: this update counts too" in said(target, old + (target - old) / (n - 1))


def test_a_mistake_is_named_only_if_no_other_explains_the_number():
    ambiguous_count = 0
    for step in range(40):
        exercise, last = exercise_at(step, "S . G\n", alpha="1/n")
        if last["next_value"] and 0 in numbers_in(exercise.facts[2]):
            # R alone follows from the action whose Q is 0, and from leaving out the next value.
            reason = exercise.mark(f"{last['reward']:.6f}", "9").reason
            assert reason.startswith("The target is wrong.")
            ambiguous_count += 1
    assert ambiguous_count

    # At n = 2, α = 1 follows from n − 1, and from leaving out α.
    exercise = posing.of_sample(read_schedule("alpha", "1/n"), 2, 0.5, 3)
    assert exercise.mark("", "3").reason.startswith("The update is wrong.")
    mistakes = {"Wrong next value: you used ↑.": 1, "Wrong next value: you used ↓.": 1}
    exercise = replace(exercise, target_working="3", wrong_targets=mistakes)
    assert exercise.mark("1", "9").reason.startswith("Wrong next value. ")


def test_a_number_question_with_an_answer_refuses_solver_options():
    for option in ({"action": "N"}, {"sweeps": 2}, {"policy": "random"}):
        with pytest.raises(InputError, match="need a state"):
            questions.check(questions.Number(answer=1, **option), setup_of("cliff").world)


def test_the_other_reward_convention_is_named():
    for paid, wrong in [("in-state", "1"), ("on-entry", "-0.1")]:
        world = f'paid = "{paid}"\nstep_reward = -0.1\nactions = ["E"]\n---\nS G'
        assert "other reward convention" in exercise_at(0, world)[0].mark(wrong, wrong).reason


@pytest.mark.parametrize(
    ("typed", "is_right"),
    [
        ("0.667", True),
        ("0.67", True),
        ("0,67", True),
        ("2/3", True),
        ("0.7", False),
        ("0.65", False),
        ("1", False),
    ],
)
def test_rounding(typed, is_right):
    schedule = setup_of("cliff", alpha="1/n").options.alpha
    assert posing.of_sample(schedule, 3, 0.5, 1).mark("", typed).is_right == is_right


async def test_the_result_is_hidden_until_it_is_marked_and_a_score_is_kept(open_app):
    async with open_app() as user:
        await user.go_to(299)
        assert "0.79" not in await user.press("u")
        assert user.frame.step == 299
        assert "the target must be" in await user.press("[x],enter,[0.79],enter")
        screen = await user.press("up,backspace,[0.82],enter")
        assert ("1 of 1 right" in screen, "✓ Right." in screen, user.frame.step) == (
            True,
            True,
            300,
        )
        assert "1 of 2 right" in await user.press("enter,[9],enter,[9],enter")
        await user.press("escape,2,u")
        assert "X = 6" in user.screen
        assert "2 of 3 right" in await user.press("[6],enter")
        assert "no one-step update" in await user.press("escape,1,a,[Monte],enter,u")
