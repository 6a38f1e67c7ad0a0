"""A student's own class. The first three are the examples in the manual."""

import itertools
import re
from pathlib import Path

import pytest

import rltui

EXAMPLE, SARSA, FIRST_VISIT = re.findall(
    r"```python\n(.*?)```",
    (Path(__file__).parents[2] / "docs/agents.md").read_text("utf-8"),
    re.DOTALL,
)
PREDICTOR = """
class MyAgent:
    converges_to = "policy"

    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma = [0.0] * states, gamma

    def update(self, state, action, reward, next_state, ended):
        target = reward + self.gamma * self.table[next_state] * (not ended)
        self.table[state] += 0.25 * (target - self.table[state])
"""
_numbers = itertools.count()


@pytest.fixture
def saved(folder):
    def save(code, class_name="MyAgent"):
        name = f"agent{next(_numbers)}.py"
        Path(name).write_text(code, encoding="utf-8")
        return f"{name}:{class_name}"

    return save


def test_the_example_converges_and_a_wrong_update_shows(saved, cli):
    def error(code):
        return cli(
            "train", "bridge", "--agent", saved(code), "--steps", 30000, "--format", "json"
        ).json["error"]["rms"]

    assert error(EXAMPLE) < 0.6
    assert error(EXAMPLE.replace(".max()", ".mean()")) > 2


def test_a_python_td_is_the_compiled_one_step_for_step(saved):
    theirs = rltui.train("corners", agent=saved(PREDICTOR), steps=2000)
    ours = rltui.train("corners", agent="td", alpha=0.25, steps=2000)
    assert (theirs.values.tolist(), theirs.error) == (ours.values.tolist(), ours.error)


def test_without_choose_it_is_epsilon_greedy(saved):
    code = EXAMPLE.replace("def choose", "def unused")
    assert rltui.train(rltui.parse("X S G"), agent=saved(code), steps=5000).error.max < 0.01


def test_printing_does_not_spoil_the_results(saved, cli):
    done = cli(
        "train",
        "bridge",
        "--agent",
        saved(EXAMPLE + "        print('here')"),
        "--steps",
        2,
        "--format",
        "json",
    )
    assert (done.json["steps"], done.err) == (2, "here\nhere\n")


def test_it_can_be_compared(saved):
    theirs, ours = rltui.compare("bridge", agent=[saved(EXAMPLE), "q"], runs=3, episodes=200)
    assert (
        theirs.error.mean[-1] < theirs.error.mean[0] == pytest.approx(ours.error.mean[0], rel=0.2)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("** -0.6", "** -oops", r"\.py:17: NameError.*in: alpha = "),
        ("def update(", "def update((", r"\.py:15: SyntaxError"),
        ("class MyAgent", "class MyAgnt", "did you mean 'MyAgnt'"),
        ("def update", "def learn", "needs update"),
        ("ended):", "ended, info):", "no value for the parameter 'info'; expected update"),
        ("self.rng.integers(self.actions)", "7", "choose returned '7'"),
        ("self.rng.integers(self.actions)", "None", "choose returned 'None'"),
        ("self.rng.integers(self.actions)", "np.arange(2)", r"choose returned '\[0 1\]'"),
        ("target = reward +", "target = np.nan +", "left nan .* at step 1"),
        (
            "self.table = np.zeros((states, actions))",
            "self.table = np.zeros(states)",
            "converges_to",
        ),
        ("self.table = ", "self.q = ", "no attribute 'table'"),
    ],
)
def test_mistakes_are_pointed_at(saved, cli, old, new, message):
    done = cli("train", "bridge", "--agent", saved(EXAMPLE.replace(old, new)))
    assert done.status == 2
    assert re.search(message, done.err)


async def test_in_the_app_it_rewinds_and_an_exception_pauses(saved, open_app):
    code = EXAMPLE + "        assert self.counts.sum() < 10\n"
    async with open_app(agent=saved(code)) as user:
        fifth = await user.go_to(5)
        assert "MyAgent" in fifth
        assert re.search(r"step 9 .*\.py:21: AssertionError", await user.go_to(50), re.DOTALL)
        assert await user.press("b,b,b,b") == fifth
        assert "TD(0)" in await user.press("t")


def test_an_end_shows_what_was_learned_on_leaving_it(saved):
    world = rltui.parse("S -10", actions=["E", "W"])
    assert rltui.train(world, agent=saved(EXAMPLE), episodes=1).values[0, 1] == -10


EAST = """
import numpy as np

class MyAgent:
    def __init__(self, states, actions, gamma, rng):
        self.table = np.zeros((states, actions))

    def update(self, state, action, reward, next_state, ended):
        self.table[:, 1] = 1
"""
MONTE_CARLO = """
class MyAgent:
    converges_to = "policy"

    def __init__(self, states, actions, gamma, rng):
        self.table, self.visited = [0.0] * states, []

    def update(self, state, action, reward, next_state, ended):
        self.visited.append(state)
        if ended:
            self.table = [reward if s in self.visited else v for s, v in enumerate(self.table)]
            self.visited = []
"""


def test_it_acts_on_its_whole_table(saved):
    world = rltui.parse("S . . . . . . G")
    assert rltui.train(world, agent=saved(EAST), epsilon=0, episodes=1).steps in (8, 9)


async def test_it_is_scored_on_its_whole_table_everywhere(saved, open_app):
    agent = saved(MONTE_CARLO)
    trained = rltui.train("random-walk", agent=agent, episodes=2)
    (curve,) = rltui.compare("random-walk", agent=agent, runs=1, episodes=2)
    assert curve.error.mean[-1] == trained.error.rms
    async with open_app("random-walk", agent=agent) as user:
        await user.go_to(32)
        for sample in user.frame.curve:
            assert (
                sample.score.rms
                == rltui.train("random-walk", agent=agent, steps=sample.step).error.rms
            )


def test_python_runs_the_code_as_it_is_now(folder):
    def learned():
        return rltui.train(rltui.parse("S.G"), agent="mine.py:MyAgent", steps=1).q[0, 0, 1]

    Path("mine.py").write_text(EAST)
    assert learned() == 1
    Path("mine.py").write_text("from my_helper import WORTH\n" + EAST.replace("= 1", "= WORTH"))
    for worth in (2, 3):
        Path("my_helper.py").write_text(f"WORTH = {worth}", encoding="utf-8")
        assert learned() == worth


def test_each_agent_gets_the_helper_that_lies_beside_it(folder):
    for worth in (4, 5):
        Path(f"{worth}").mkdir()
        Path(f"{worth}/ours.py").write_text(f"WORTH = {worth}", encoding="utf-8")
        Path(f"{worth}/a.py").write_text(
            "from ours import WORTH\n" + EAST.replace("= 1", "= WORTH")
        )
    for worth in (4, 5, 4):
        assert rltui.train("bridge", agent=f"{worth}/a.py:MyAgent", steps=1).q[1, 1, 1] == worth


async def test_the_app_runs_the_code_as_it_is_now(open_app):
    Path("mine.py").write_text(EAST)
    async with open_app("S.G\n", agent="mine.py:MyAgent") as user:
        await user.press("s,s")
        Path("mine.py").write_text(EAST.replace("= 1", "= 2"))
        await user.press("r,s")
        assert user.frame.board.values[0, 0] == 2
        Path("mine.py").write_text(EAST.replace("= 1", "= = 3"))
        assert "mine.py:9: SyntaxError" in await user.notice_files()
        Path("mine.py").write_text(EAST.replace("= 1", "= 30"))
        assert "SyntaxError" not in await user.notice_files()
        assert (user.frame.step, user.frame.board.values[0, 0]) == (1, 30)


async def test_it_is_told_a_new_gamma(saved, open_app):
    code = EAST.replace("= 1", "= self.gamma").replace(
        "self.table = ", "self.gamma, self.table = gamma, "
    )
    async with open_app(agent=saved(code)) as user:
        await user.press("s,o,down,down,[0.25],enter,s")
        assert user.frame.board.values[0, 0] == 0.25


@pytest.mark.parametrize("world", ["cliff", "river-swim"])
def test_the_manuals_sarsa_is_the_compiled_one_step_for_step(saved, world):
    how = {"steps": 2000, "epsilon": 0.3, "max_steps": 30}
    theirs = rltui.train(world, agent=saved(SARSA, "Sarsa"), **how)
    ours = rltui.train(world, agent="sarsa", alpha="1/n^0.6", **how)
    assert theirs.q == pytest.approx(ours.q, nan_ok=True)


def test_the_manuals_monte_carlo_is_the_compiled_one(saved):
    agents = [saved(FIRST_VISIT, "MonteCarlo"), "mc"]
    theirs, ours = rltui.compare(
        "corners", agent=agents, alpha="1/n", max_steps=9, runs=2, steps=600
    )
    assert theirs.error.mean == pytest.approx(ours.error.mean)


LISTENER = """
import numpy as np

class MyAgent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.actions, self.rng = np.zeros((states, actions)), actions, rng

    def choose(self, state):
        return self.rng.integers(self.actions)

    def update(self, s, a, r, s2, next_action, done, *, cut, first):
        print(a, next_action, first, done, cut)
"""


def test_the_next_action_is_the_one_that_is_taken(saved, cli):
    err = cli("train", "recycling-robot", "--agent", saved(LISTENER), "--steps", 50).err
    steps = [line.split() for line in err.splitlines() if not line.startswith("note")]
    assert [step[1] for step in steps[:-1]] == [step[0] for step in steps[1:]]


def test_given_steps_say_what_comes_next(saved, cli):
    Path("steps.txt").write_text("state action reward next\nA x 0 B\nB y 1 end\nB y 0 A\nB x 0 end")
    err = cli("train", "--from", "steps.txt", "--agent", saved(LISTENER)).err
    assert re.match(
        "0 1 True False False\n1 None False True False\n1 . True False True\n0 None True True", err
    )


@pytest.mark.parametrize(
    "parameters",
    [
        "first, state, action, reward, next_state, ended",
        "state, action, reward, next_state, ended, *, first",
        "state, action, reward, next_state, ended, scale=1, *, cut, first",
    ],
)
def test_an_extra_may_stand_anywhere(saved, parameters):
    code = EXAMPLE.replace("state, action, reward, next_state, ended", parameters)
    theirs = saved(code + "        assert first is True or self.counts.sum() > 1")
    errors = [
        rltui.train("bridge", agent=each, steps=200).error for each in (theirs, saved(EXAMPLE))
    ]
    assert errors[0] == errors[1]


def test_a_parameter_with_a_default_keeps_it(saved):
    code = EXAMPLE.replace("ended):", "ended, next_action=7, **more):")
    theirs = saved(code + "        assert (next_action, more) == (7, {})")
    errors = [
        rltui.train("bridge", agent=each, steps=200).error for each in (theirs, saved(EXAMPLE))
    ]
    assert errors[0] == errors[1]


def test_repeats_are_made_equal_when_an_episode_is_over(saved):
    code = """
import numpy as np

class MyAgent:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.taken = np.zeros((states, actions)), []

    def choose(self, state):
        return 1

    def update(self, state, action, reward, next_state, ended, first):
        self.taken.append((state, action))
        if ended:
            self.table[self.taken[0]] = reward
        assert len(self.taken) < 3 or self.table[0].tolist() == [5, 5]
"""
    world = rltui.parse('start = "A"\n---\ns a next r\nA go B 0\nB x C 5\nB y C 5')
    assert rltui.train(world, agent=saved(code), episodes=2).values[0] == 5


CHOOSING_SARSA = (
    SARSA.replace("self.gamma = gamma", "self.gamma, self.rng = gamma, rng")
    + """
    def choose(self, state):
        return self.rng.integers(4)
"""
)


@pytest.mark.parametrize(("code", "name"), [(CHOOSING_SARSA, "Sarsa"), (FIRST_VISIT, "MonteCarlo")])
async def test_stepping_back_keeps_what_an_agent_was_told(saved, open_app, monkeypatch, code, name):
    monkeypatch.setattr("rltui.run.checkpoints.Checkpoints.note_work", _always_keep_one)
    agent = saved(code, name)
    async with open_app("corners", agent=agent) as user:
        for step in (37, 90, 60):
            await user.go_to(step)
        trained = rltui.train("corners", agent=agent, steps=60)
        assert user.frame.board.values[1:3].tolist() == trained.values[1:3].tolist()


def _always_keep_one(checkpoints, run, position, seconds):
    checkpoints.add(run, position)
