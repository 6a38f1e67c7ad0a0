"""The panels that draw pictures, called directly."""

import functools
import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from rich.cells import cell_len

import rltui
from rltui.mean.playable import Averaging, MeanState
from rltui.moment.commands import SideBySide
from rltui.moment.moment import PlanState
from rltui.moment.script import Script
from rltui.playback.messages import GoTo
from rltui.playback.playable import Focus
from rltui.run.setup import Setup
from rltui.session.comparing import Compare, Comparing
from rltui.session.planning import Plan, Planning
from rltui.session.runs import Runs
from rltui.ui.palette import palette_for
from rltui.ui.panels.backup import backup_panel, largest_error_plot
from rltui.ui.panels.comparison import comparison_page
from rltui.ui.panels.curves import error_plot, return_plot
from rltui.ui.panels.means import mean_page
from rltui.ui.panels.step_size import model_cost_panel, step_size_panel

PALETTE = palette_for("none", light=False)


@functools.cache
def run(steps, world="four-by-three", rival=None, **options):
    runs = Runs(Script.opening(Setup.of(rltui.load(world)).with_values(options)))
    for order in [SideBySide({"agent": rival})] * bool(rival) + [GoTo(steps)]:
        list(runs.carry_out(order))
    while runs.background_work(Focus(shows_returns=True)):
        pass
    return runs.frame(Focus())


def cliff_race():
    return run(20_000, "cliff", "q", agent="sarsa", epsilon="0.1", alpha="0.5")


def plan(rounds, state=None, world="four-by-three", method="value-iteration", **settings):
    planning = Planning(
        Plan(rltui.load(world, **settings), 0, "random", None, PlanState(method, rounds))
    )
    list(planning.prepare())
    return planning.frame(Focus(state))


def mean(samples, **state):
    averaging = Averaging(MeanState(step=samples, **state))
    list(averaging.prepare())
    return averaging.frame(Focus())


@functools.cache
def compared():
    typed = {
        "runs": "3",
        "length": "200 steps",
        "agent": "q, sarsa",
        "alpha": "0.5, 1/n, 30/(29+n)",
    }
    comparing = Comparing(1)
    list(comparing.carry_out(Compare(Setup.of(rltui.load("four-by-three")), None, typed)))
    return comparing.frame(Focus())


def hidden(frame):
    return replace(frame, board=replace(frame.board, hides_answer=True, reference=None))


def scaled(frame, factor):
    def score(each):
        return each._replace(rms=each.rms * factor)

    curve = tuple(
        each._replace(
            all_discounted=each.all_discounted * factor,
            score=score(each.score),
            greedy_return=each.greedy_return * factor,
            exact_return=each.exact_return * factor,
        )
        for each in frame.curve
    )
    return replace(frame, curve=curve, score=score(frame.score))


def shown(panel, *arguments):
    """The last two arguments are the size, which it must fill exactly, with nothing cut off."""
    *data, width, height = arguments
    lines = ["".join(each.text for each in line) for line in panel(*data, PALETTE, width, height)]
    text = "\n".join(lines)
    assert [cell_len(line) for line in lines] == [width] * height, text
    assert "…" not in text, text
    return text


def test_the_error_plot_says_whether_it_is_getting_better():
    assert "best action right in 0 of 9 cells" in shown(error_plot, run(0), 48, 8)
    early, late = shown(error_plot, run(300), 48, 8), shown(error_plot, run(10**6), 48, 7)
    assert "Distance from the exact answer: 0.49" in early
    assert "began at 0.70 · right action in 6 of 9 cells" in early
    assert "300 steps" in early
    assert "log scale" not in early
    assert "log scale" in late
    assert "1M steps" in late


def test_sarsa_earns_more_than_q_learning_on_the_cliff():
    text = shown(return_plot, cliff_race(), 40, 7)
    assert re.search("1 SARSA: −24.6 +2 Q-learning: −51.8", text)
    assert "mean of last 25% of episodes" in text
    assert re.search(r"best −13.*\n.* 1 .*\n.* 2 ", text)


def test_a_settled_return_looks_settled():
    lines = shown(return_plot, run(10**6, "random-walk", agent="td"), 60, 10).splitlines()
    assert sum(bool(re.search("[⠁-⣿]", line[12:])) for line in lines) <= 2
    assert "exact 0.50" in "".join(lines)


def test_a_wanderer_does_not_flatten_the_greedy_return():
    text = shown(return_plot, run(20_000, "cliff"), 70, 10)
    assert "log scale" in text
    assert "greedy, with no exploring: −13" in text


def test_a_hidden_answer_is_not_shown():
    assert not re.search("best|greedy|exact", shown(return_plot, [hidden(*run(300))], 110, 16))
    frame = hidden(plan(3, 2))
    assert "exact" not in shown(backup_panel, frame, 56, 46)
    assert "0.93" not in shown(largest_error_plot, frame, 60, 10)
    assert not re.search("final error", shown(comparison_page, compared(), "returns", True, 80, 20))


def test_the_step_size_and_its_conditions():
    text = shown(step_size_panel, *run(300), 0, 32, 6)
    assert "α = 30/(29+n), now 0.97" in text
    assert "n = 2 updates so far" in text
    assert re.search("✓ keeps learning +Σα +1.97 → ∞.*\n.*✓ noise dies out +Σα² 1.94 < ∞", text)
    text = shown(step_size_panel, *run(0, alpha="1/sqrt(n)"), 0, 32, 6)
    assert "α = 1/√n, at first 1.00" in text
    assert "✗ may stay noisy" in text
    assert "not guaranteed" in text


def test_the_model_is_n_times_as_long_a_bar_as_q():
    text = shown(model_cost_panel, *run(20_000, agent="model"), 56, 6)
    assert "n = 11 states" in text
    assert "294 so far" in text
    bars = re.findall(r"(█*)[▉-▏]? (484|44|11)\b", text.partition("\n")[2])
    assert [(len(bar), size) for bar, size in bars] == [(40, "484"), (3, "44"), (0, "11")]


def test_the_mean_page():
    text = shown(mean_page, mean(3, source="2,4,9"), 0, 80, 20)
    assert re.search(r"▸ 1/n +5.000 +0.33 +1.83 ✓ +1.36 ✓ +guaranteed", text)
    assert re.search(r"1/√n .* ✗ +not guaranteed", text)
    assert re.search(r"= 3.000 \+ 0.3333 × \(9 − 3.000\) += 5.000", text)
    assert re.search(r"= 0.6667 × 3.000 \+ 0.3333 × 9 += 5.000", text)
    assert "Σα runs off, Σα² levels off" in text
    assert "true" not in text


def test_a_backup_names_a_next_state_on_each_line():
    text = shown(backup_panel, plan(3, 2), 32, 10)
    terms = re.findall(r"\+ (\S+) × (\S+) +in (\(.,.\))", text)
    assert terms == [
        ("0.8", "1.000", "(0,3)"),
        ("0.1", "0.752", "(0,2)"),
        ("0.1", "(−0.080)", "(1,2)"),
    ]
    assert "→ 0.827 = −0.04 reward" in text
    assert "↑ 0.654  ↓ −0.012  ← −0.037" in text
    assert "New V = 0.827, was 0.752" in text
    assert shown(backup_panel, plan(3, 2), 32, 20).count(" in (") == 12
    assert "the episode ends" in shown(backup_panel, plan(3, 3), 32, 20)
    assert "end (3,3)" in shown(backup_panel, plan(3, 14, "frozen-lake"), 32, 20)


def test_a_comparison_names_its_smoothing():
    assert "moving mean of 11 steps" in shown(comparison_page, compared(), "returns", False, 80, 20)
    assert "moving mean" not in shown(comparison_page, compared(), "error", False, 80, 20)


def test_no_exact_answer_is_said_in_words():
    assert "No exact answer" in shown(largest_error_plot, plan(3, step_reward=0.1), 48, 8)


@pytest.mark.parametrize("panel", [error_plot, return_plot])
def test_curves_fit(panel):
    extremes = [[scaled(*run(300), factor)] for factor in (1e90, -1e-30, -np.inf, np.nan)]
    unmeasured = [replace(*run(300), curve=(), score=None)]
    runs = [run(0), run(300), run(10**6), run(20_000, "cliff"), run(0, rival="td"), cliff_race()]
    for frames in [*runs, *extremes, unmeasured]:
        for size in itertools.product([28, 33, 40, 44, 48, 61, 110], [6, 7, 8, 13, 16]):
            assert "steps" in shown(panel, frames, *size)


def test_counters_fit():
    runs = [run(0), run(10**6), run(300, agent="td", alpha="1000/(1000000+n)^0.75")]
    for size in itertools.product(range(28, 57), range(5, 9)):
        for frames in [*runs, run(300, alpha="0.1"), run(300, alpha="1/n^2")]:
            assert "Σα²" in shown(step_size_panel, *frames, 1, *size)
        for frames in [run(0, agent="model"), run(3000, "big-maze", agent="model")]:
            assert "so far" in shown(model_cost_panel, *frames, *size)


def test_backups_fit():
    frames = [plan(rounds, state) for rounds in (0, 3) for state in (2, 3, 5)]
    frames += [plan(1, 1, "teleports", "policy-iteration"), plan(9, 14, "frozen-lake")]
    frames += [plan(9, 60, "four-rooms"), plan(2, step_reward=-1e90), plan(2, step_reward=-1e-30)]
    for frame in frames:
        for size in itertools.product([30, 32, 37, 56], [8, 9, 10, 14, 20, 27, 46]):
            text = shown(backup_panel, frame, *size)
            assert all(line.count("(") == line.count(")") for line in text.splitlines())
            assert "Q" not in text or re.search("New V|V of this policy", text), text
        for size in itertools.product([28, 48, 110], [6, 8, 16]):
            assert frame.method.round_name in shown(largest_error_plot, frame, *size)


def test_pages_fit():
    six = ("1/n", "0.1", "1/n^2", "1/sqrt(n)", "30/(29+n)", "0.001")
    frames = [mean(0), mean(2000), mean(900, source="drifting", alphas=six)]
    frames += [mean(10**6, alphas=six[:1]), mean(3, source="1e90,-1e90,1e-30", alphas=six[:3])]
    for size in itertools.product([60, 71, 80, 103, 130, 200], [16, 17, 20, 31, 46]):
        for frame in frames:
            assert shown(mean_page, frame, len(frame.schedules) - 1, *size).count("μ ←") == 2
        assert "Press o" in shown(comparison_page, None, "error", False, *size)
        for measure in ("error", "returns", "lengths"):
            assert "6 SARSA, α 30/(29+n)" in shown(
                comparison_page, compared(), measure, False, *size
            )


def test_an_answer_that_is_being_worked_out_is_not_called_missing():
    frames = Runs(Script.opening(Setup.of(rltui.parse("S . . . . . . . +7")))).frame(Focus())
    said = "".join(part.text for each in error_plot(frames, PALETTE, 48, 8) for part in each)
    assert frames[0].board.reference is None
    assert "Working out the exact answer" in said
