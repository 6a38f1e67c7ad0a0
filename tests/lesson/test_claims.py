"""What each bundled slide says, checked against the numbers that it shows."""

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx  # noqa: PT013

import rltui
from rltui.exercise.questions import mark
from rltui.lesson import bundled
from rltui.lesson.file import read_lesson
from rltui.mdp.planning import Sweeping
from rltui.playback.messages import GoTo
from rltui.playback.playable import Focus
from rltui.run.compare import Comparison
from rltui.session.comparing import Compare
from rltui.session.runs import Runs

LESSONS = {name: read_lesson(bundled.text(name), name) for name in bundled.names()}
SLIDES = {slide.title: slide for lesson in LESSONS.values() for slide in lesson.slides}
N, E, S, W = range(4)


class Shown:
    """A slide's numbers, once `space` has run it to where it stops."""

    def __init__(self, slide):
        self.slide, self.moment = slide, slide.moment
        self.setup = slide.moment.script.shown.setup
        self.world = self.setup.world

    def runs(self, step=None):
        script = self.moment.script
        runs = Runs(script.after(GoTo(step or self.slide.until or script.shown.step)))
        for _ in runs.prepare():
            runs.background_work(Focus(shows_returns=True))
        while runs.background_work(Focus(shows_returns=True)):
            pass
        view = self.moment.view
        return runs.frame(
            Focus(view.cursor and self.world.state(view.cursor), playing=view.playing)
        )

    @property
    def run(self):
        return self.runs()[0]

    @property
    def exact(self):
        return rltui.solve(self.world)

    def best(self, *cell):
        return np.flatnonzero(self.exact.best[cell]).tolist()

    @property
    def rounds(self):
        plan = self.moment.plan
        rounds = self.world.model().rounds(plan.method, "random", Sweeping())
        return [
            each
            for _, each in zip(range((self.slide.until or plan.step) + 1), rounds, strict=False)
        ]

    def means(self, step=None):
        state = replace(self.moment.mean, step=step or self.slide.until or self.moment.mean.step)
        run = state.new_run()
        run.go_to(state.step)
        return run.now

    @property
    def curves(self):
        comparison = Comparison(Compare(self.setup, None, self.moment.compare).experiment())
        list(comparison)
        return comparison.results

    def accepts(self, right, *wrong):
        verdicts = [
            mark(self.slide.question, self.setup, 0, each).is_right for each in (right, *wrong)
        ]
        return verdicts == [True] + [False] * len(wrong)


def plays_to_the_goal(shown):
    return shown.run.played["reward"][-1] == 1


def transfers(shown):
    model, table = (run.score.rms for run in shown.runs())
    return model < 0.03 and table > 0.5


def highest_row_on_the_way(shown):
    best, (row, column), rows = shown.run.board.q.argmax(axis=2), (3, 0), []
    while (row, column) != (3, 11):
        down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][best[row, column]]
        row, column = row + down, column + right
        rows.append(row)
        assert len(rows) < 30
    return min(rows)


def spreads_a_cell_a_sweep(rounds):
    return [
        each.values[:4].round(2).tolist().count(round(-0.04 * at, 2))
        for at, each in enumerate(rounds)
    ][1:5] == [3, 2, 1, 0]


def estimates_are_close(run):
    seen, true = run.inspected.seen[N], run.board.mdp.chances(8, N, 9)
    return all(abs(seen[state] / seen.total() - chance) < 0.03 for state, chance in true.items())


CLAIMS = {
    # tour
    "An agent in a world": lambda s: s.world.actions == ("W", "E") and s.exact.values[0, 3] == 1,
    "A reward": lambda s: s.run.board.values.tolist() == [[0, 0, 0, 1]] and s.run.last["ended"],
    "Values spread": lambda s: s.run.board.values[0] == approx([0, 0.81, 0.9, 1]),
    "A guess to make": lambda s: (
        s.run.board.values[0] == approx([0, 0.81, 0.9, 1]) and s.accepts("0.73", "0.72", "0.7")
    ),
    "A harder world": lambda s: (
        (s.world.settings.slip.side, s.world.settings.step_reward) == (0.2, -0.04)
    ),
    "Is it right?": lambda s: s.best(2, 0) == s.best(1, 0) == [N] and s.best(0, 0) == [E],
    "Getting there": lambda s: s.run.score[2:] == (9, 9),
    "Using what it knows": lambda s: plays_to_the_goal(s) and len(s.run.played["reward"]) == 6,
    "Over to you": lambda s: s.run.step == 300,
    # planning
    "A Markov decision process": lambda s: (
        rltui.solve(s.world, sweeps=1).q[:2].tolist() == [[1, 2], [1, -10]]
    ),
    "Rewards shape the policy": lambda s: s.best(2, 2) == [W],
    "When steps cost more": lambda s: s.best(1, 2) == [E] and s.world.settings.step_reward == -2,
    "The discount": lambda s: s.best(0, 1) == [E] and s.world.settings.gamma == 0.9,
    "Make it impatient": lambda s: (
        s.accepts({"gamma": "0.56"}, {"gamma": "0.57"}, {"gamma": "0"})
        and s.accepts({"gamma": "0.01"})
    ),
    "A Bellman backup": lambda s: s.rounds[-1].values.tolist() == [2, 1, 0],
    "Do one yourself": lambda s: s.accepts("2.75", "2", "3.5"),
    "Value iteration": lambda s: (
        spreads_a_cell_a_sweep(s.rounds)
        and np.nanmax(abs(s.rounds[-1].values - s.exact.values.ravel())) < 0.001
    ),
    "From values to a policy": lambda s: (
        s.accepts("W", "N", "S") and np.nanmax(abs(s.run.board.values - s.exact.values)) < 0.005
    ),
    "Policy evaluation": lambda s: s.rounds[-1].values[[3, 12]] == approx([-22, -22], abs=0.01),
    "Policy iteration": lambda s: (
        len(s.rounds) == 5 and np.nanmax(abs(s.rounds[-1].values - s.exact.values.ravel())) < 1e-9
    ),
    "Cross the bridge": lambda s: (
        s.best(1, 1) == [W] and s.accepts({"slip.side": "0.1"}, {"slip.side": "0.2"})
    ),
    # lecture
    "The problem": lambda s: s.world.settings.paid == "in-state" and s.world.settings.slip.side,
    "Learn a model": lambda s: s.run.score.rms < 0.1,
    "The estimates converge": lambda s: estimates_are_close(s.run),
    "A model is large": lambda s: (
        (s.run.board.mdp.choices > 0).sum() == 11 and s.run.board.mdp.actions == 4
    ),
    "But a model can be reused": lambda s: transfers(s) and s.world.settings.gamma == 0.5,
    "With new rewards too": lambda s: s.runs()[0].score.rms < 0.1 and s.runs()[1].score.rms > 3,
    "A mean, one sample at a time": lambda s: (
        s.means().estimators["mean"][0] == approx(s.means().sample_average)
    ),
    "Two conditions": lambda s: (
        s.means(10**6).estimators[0][["sum", "squares"]].tolist()
        == approx((14.39, np.pi**2 / 6), abs=0.01)
    ),
    "Steps that shrink too fast": lambda s: (
        s.means().estimators[0][["mean", "sum"]].tolist() == approx((4.66, 1.64), abs=0.005)
    ),
    "Steps that never shrink": lambda s: (
        0.2 < np.std([s.means(n).estimators["mean"][0] for n in range(1000, 2001, 50)]) < 0.6
    ),
    "Sufficient, not necessary": lambda s: s.means().estimators["mean"][0] == approx(3.5, abs=0.06),
    "TD(0)": lambda s: s.run.last["target"] == -0.04 + s.run.last["next_value"],
    "A step size for each state": lambda s: (
        s.run.board.visits[1, 0] > 10 * s.run.board.visits[1, 2] > 0
    ),
    "It converges": lambda s: s.run.score.largest < 0.01,
    "Only where the policy goes": lambda s: (
        s.run.board.visits[0].all() and not s.run.board.visits[1:].any()
    ),
    "When the mean moves": lambda s: s.means().estimators["mean"] == approx([10, 20], abs=0.2),
    "When the world changes": lambda s: (
        s.runs()[0].score.rms > 0.8 and s.runs()[1].score.rms < 0.05
    ),
    "Q-learning": lambda s: s.run.last["next_value"] == s.run.board.q[1, 2].max(),
    "Explore at random": lambda s: s.run.score[2:] == (9, 9) and s.setup.options.epsilon.a == 1,
    "It learns a policy that it does not follow": lambda s: (
        s.run.clock["all_earned"] < 0
        and s.run.curve[-1].greedy_return == approx(s.run.curve[-1].exact_return)
    ),
    "The policy at work": plays_to_the_goal,
    # control
    "Greed gets stuck": lambda s: (
        s.best(0) == [2] and s.run.board.counters["n"][0, 0].tolist() == [0, 0, 0, 200]
    ),
    "ε-greedy": lambda s: s.run.board.q[0, 0].argmax() == 2,
    "Over many runs": lambda s: (
        np.argsort([each.mean_return.mean for each in s.curves]).tolist() == [2, 0, 1]
    ),
    "Random moves are not enough": lambda s: (
        (s.run.board.visits[0] > 0).tolist() == [True, True, *[False] * 4]
    ),
    "Optimism": lambda s: s.run.board.visits[0, 5] > 100 and s.exact.q.max() < 2000,
    "The cliff": lambda s: highest_row_on_the_way(s) == 2,
    "SARSA": lambda s: highest_row_on_the_way(s) < 2,
    "Who earns more?": lambda s: s.accepts("SARSA", "Q-learning"),
    "SARSA does": lambda s: np.diff([each.returns.mean[-100:].mean() for each in s.curves]) < -15,
    "Ten bad bets": lambda s: s.accepts("-0.1", "0"),
    "The luckiest looks good": lambda s: s.run.board.q[0, 0, 0] > 0 == s.run.board.q[0, 0, 1],
    "Double Q-learning": lambda s: (
        [each.lengths.mean.max() > 1.9 for each in s.curves] == [True, False]
    ),
    "News travels slowly": lambda s: (
        (s.run.clock["episode"], s.run.clock["length"], (s.run.board.values > 0).sum()) == (2, 0, 2)
    ),
    "Dyna-Q": lambda s: (
        [run.clock[["episode", "length"]].tolist() for run in (s.runs(615)[0], s.run)]
        == [(1, 0), (2, 0)]
        and (s.run.board.values > 0).sum() == 40
    ),
    "Thinking saves walking": lambda s: (
        s.curves[2].lengths.mean[2] < 20 and s.curves[0].lengths.mean[9] > 100
    ),
}


def test_every_slide_has_its_check():
    assert [slide.title for lesson in LESSONS.values() for slide in lesson.slides] == list(CLAIMS)


@pytest.mark.parametrize("title", CLAIMS)
def test_what_a_slide_says_is_true(title):
    assert CLAIMS[title](Shown(SLIDES[title]))


def test_the_lecture_needs_only_n_and_space():
    assert not any(slide.question for slide in LESSONS["lecture"].slides)
    for slide in SLIDES.values():
        assert ("Press space" in slide.caption) == (slide.until is not None), slide.title
