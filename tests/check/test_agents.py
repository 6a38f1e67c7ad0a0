"""Correct agents pass, and wrong ones are told why. These are graded in this process, for speed."""

import re
from pathlib import Path

import pytest

import rltui
from rltui.check.methods import Assignment
from tests.check import agent_family
from tests.check.agent_family import grade_source, render_source
from tests.check.student_styles import IMPORTS, STYLES

DOCUMENTED_AGENTS = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/agents.md").read_text("utf-8"), re.S
)
IGNORES_ENDED = {"bootstraps": "True"}


def grade_parts(parts, method="q", **assignment):
    return grade_source(render_source(method, parts), method, **assignment)


@pytest.mark.parametrize("case", agent_family.generate_correct_cases(seed=0, count=50))
def test_generated_correct_agent_passes(case):
    mark = case.grade()
    assert mark.passed, mark.detail


@pytest.mark.parametrize("case", agent_family.generate_wrong_cases(seed=0))
def test_generated_wrong_agent_fails_with_its_cause(case):
    mark = case.grade()
    assert mark.mistake in {"discount", "end", "next-state", "max", "other"}, mark.detail
    assert mark.mistake == (case.mistake or mark.mistake), mark.detail
    assert case.cause in mark.summary
    assert any("update(state=" in line for line in mark.evidence)


@pytest.mark.parametrize("name", STYLES)
def test_student_style_passes_and_its_wrong_edit_fails(name):
    method, source, (old, new) = STYLES[name]
    mark = grade_source(IMPORTS + source, method, gamma=1)
    assert mark.passed, mark.detail
    assert old in source
    mark = grade_source(IMPORTS + source.replace(old, new), method, gamma=0.95)
    assert mark.mistake not in (None, "crash", "interface")


@pytest.mark.parametrize(("index", "method"), list(enumerate(["q", "sarsa", "mc"])))
def test_documented_agent_passes_only_as_its_method(index, method):
    source = re.sub(r"class \w+", "class Agent", DOCUMENTED_AGENTS[index])
    assert grade_source(source, method).passed
    assert ("--agent" in grade_source(source).detail) == (method != "q")


@pytest.mark.parametrize("alpha", ["1e-9", "10 / n", "math.log(n) / n", "self.rng.random()"])
def test_unusual_step_size_passes(alpha):
    parts = agent_family.Q_TABLES[1] | {"alpha": alpha, "initial": "100.0"}
    assert grade_parts(parts, "expected-sarsa").evidence == ()


def test_ignoring_ended_passes_only_while_terminal_rows_are_zero():
    assert grade_parts(IGNORES_ENDED).passed
    mark = grade_parts(IGNORES_ENDED, has_exits=True)
    assert (mark.mistake, "end in a state whose values are learned" in mark.detail) == ("end", True)
    mark = grade_parts(IGNORES_ENDED | {"initial": "1.0"})
    assert (mark.mistake, "does not start with 0" in mark.detail) == ("end", True)

    zeroes_last_row = IGNORES_ENDED | {"table": "np.ones((states, actions)); self.table[-1] = 0"}
    assert grade_parts(zeroes_last_row, size=(100, 4), terminal_states=(99,)).passed
    assert grade_parts(zeroes_last_row, terminal_states=(5, 11)).mistake == "end"


def test_zeroing_the_terminal_row_passes_only_without_exits():
    parts = {"epilogue": "if ended: self.table[s2] = 0", "initial": "1.0"}
    assert grade_parts(parts).passed
    assert not grade_parts(parts, has_exits=True).passed


def test_assignment_detects_termination_in_a_learned_state():
    def build_assignment(world):
        return Assignment.from_mdp(world.model().mdp, None, None)

    assert build_assignment(rltui.load("four-by-three")).has_exits
    cliff = build_assignment(rltui.load("cliff"))
    assert (cliff.has_exits, 47 in cliff.terminal_states) == (False, True)
    assert not build_assignment(rltui.load("racing-car")).has_exits
    # As in Taxi, the episode terminates in a state that other transitions also reach.
    table = {0: {0: [(1, 1, 5, True)], 1: [(1, 1, 0, False)]}, 1: {0: [(1, 0, 0, False)]}}
    assert Assignment.from_mdp(rltui.from_table(table, 0.5), None, None).has_exits


def test_expected_sarsa_is_held_to_a_given_epsilon():
    assert grade_parts({}, "expected-sarsa", epsilon=0.2).passed
    assert grade_parts({}, "expected-sarsa", epsilon=0.21).mistake == "max"


def test_failure_shows_numbers_that_follow_from_the_update():
    mark = grade_parts({"target": "r + {value}", "alpha": "0.25"})
    before, step, target, result = (
        [float(number) for number in re.findall(r"(?<=[ =\[])-?\d+(?:\.\d+)?", line)]
        for line in mark.evidence
        if not line.startswith("It was marked")
    )
    gamma, old, *next_row = before
    reward = step[2]
    assert target == [pytest.approx(reward + gamma * max(next_row))]
    actual = old + 0.25 * (reward + max(next_row) - old)
    assert result == pytest.approx([actual, 0.25, old + 0.25 * (target[0] - old)])


def test_two_defects_are_both_named():
    mark = grade_parts({"target": "r + min(row)"})
    assert mark.summary == "it leaves out γ, and it takes the min in place of the max"


def test_a_cause_that_explains_only_some_updates_is_not_named():
    mark = grade_parts({"target": "r + (g if self.step_count % 2 else 1) * {value}"})
    assert (mark.mistake, mark.summary) == ("other", "its target is not R + γ max Q(s′,·)")


@pytest.mark.parametrize(
    ("parts", "mistake", "cause"),
    [
        (
            {
                "table": "[[0.0] * actions] * states",
                "read": "self.table[s][a]",
                "entry": "self.table[s][a]",
            },
            "other",
            "the same list",
        ),
        ({"table": "np.full((states, actions), 0)"}, "other", "drops fractions"),
        ({"alpha": "1 / 0.1"}, "other", "diverges"),
        ({"alpha": "1 // n"}, "other", "skips"),
        ({"alpha": "1 / 0"}, "crash", "ZeroDivisionError"),
        ({"choose": "def choose(self, state): return 4"}, "crash", "choose returned '4'"),
        ({"table": "np.zeros(states)"}, "interface", "wrong shape"),
        ({"table": "{'start': [0] * actions}"}, "interface", "wrong shape"),
        ({"next_action": ", info"}, "interface", "expected update(self, state, action"),
    ],
)
def test_other_failures(parts, mistake, cause):
    mark = grade_parts(parts)
    assert (mark.mistake, cause in mark.summary) == (mistake, True), mark.detail


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (10**6, 50)])
def test_world_size_does_not_change_the_verdict(size):
    assert grade_parts({}, size=size).passed
    assert grade_parts({"value": "min(row)"}, size=size).mistake == "max"


def test_hard_coded_world_size_passes():
    assert grade_parts({"table": "np.zeros((500, 6))"}, size=(500, 6)).passed


def test_td_is_not_monte_carlo():
    assert "as TD does" in grade_source(render_source("td", {}), "mc").summary
    assert not grade_source(render_source("mc", {}), "td").passed
