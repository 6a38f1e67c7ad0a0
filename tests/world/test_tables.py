"""Table worlds: reading them as people write them, refusing mistakes, and writing them."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rltui
from rltui import InputError
from rltui.agents.registry import MODULES
from rltui.report.results import document
from rltui.world.text import columns
from tests.support.homework import LAID_OUT, RACING

TOP, BODY = RACING.split("---\n")
ROWS = [line.split() for line in BODY.splitlines()]
ANSWER = {
    "values": {"cool": 3.5, "warm": 2.5, "overheated": 0},
    "q": {"slow": {"cool": 2.75, "warm": 2.5}, "fast": {"cool": 3.5, "warm": -10}},
    "policy": {"cool": ["fast"], "warm": ["slow"], "overheated": []},
}


def answer(world):
    def rounded(part):
        if isinstance(part, dict):
            return {key: rounded(each) for key, each in part.items()}
        return round(part, 9) if isinstance(part, float) else part

    return rounded(document(rltui.solve(world)))


def cut_by(separator, rows=ROWS, before="", after=""):
    return "".join(before + separator.join(row) + after + "\n" for row in rows)


def headed(heading):
    return heading + "\n" + BODY.partition("\n")[2]


BODIES = [
    BODY,
    *(cut_by(mark) for mark in (",", ", ", " , ", ";", "\t", "\t\t", " \t", "\u00a0")),
    cut_by(",", after=",,") + ",,,,,,\n" * 3,
    cut_by(",", before=","),
    cut_by('","', before='"', after='"'),
    cut_by(";").replace("0.5", "0,5"),
    cut_by("\t", after="\t").replace("1/2", "50%").replace("-10", "−10"),
    cut_by(" | ", [ROWS[0], ["---"] * 5, *ROWS[1:]], "| ", " |"),
    cut_by(" ", [row[::-1] for row in ROWS], before="   "),
    cut_by(",", [[str(at - 1) * bool(at), *row] for at, row in enumerate(ROWS)]),
    "# Racing\n\n" + BODY.replace("\nwarm", "\n\n# hot\nwarm"),
    BODY.replace("reward\n", "reward\n-----  ------\n"),
    "sep=;\n" + cut_by(";"),
    headed("S A S' P R"),
    headed("s a s' T R"),
    BODY.replace("-10", "-10  # Ouch."),
    headed("s a s′ T(s,a,s') R(s, a, s')"),
    headed("State Action Next State Probability Reward"),
    headed("idstatefrom idaction idstateto probability reward"),
    headed("# from a to prob r"),
    cut_by(",", [["From", "A", "next_state", "Prob", "R"], *ROWS[1:]]),
]


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_a_table_may_be_written_in_many_ways(body):
    assert answer(rltui.parse(f"{TOP}---\n{body}")) == ANSWER
    assert answer(rltui.parse("\ufeff" + body.replace("\n", "\r\n"), gamma=0.5)) == ANSWER


def test_settings_that_went_through_a_spreadsheet():
    top = 'gamma = 0.5,,,,\n"start = ""cool""",,,,\n---,,,,\n'
    assert answer(rltui.parse(top + cut_by(","))) == ANSWER


@pytest.mark.parametrize(
    "rows",
    [
        'state next reward\n"very hot" (0, 1) normal(2, 1)',
        "state  next  reward\nvery hot  (0, 1)  2",
        "state,next,reward\nvery hot,(0, 1),normal(2,1)",
        'state,next,reward\nvery hot,"(0, 1)","Normal (2, 1)"',
        "state;next;reward\nvery hot;(0, 1);normal(2,0;1,0)",
    ],
)
def test_cells_may_hold_spaces_and_commas(rows):
    values = answer(rltui.parse(rows))["values"]
    assert {name.replace(" ", ""): value for name, value in values.items()} == {
        "veryhot": 2,
        "(0,1)": 0,
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "1/2     2\nwarm",
            "0.4 2\nwarm",
            r":6: .*state 'cool', action 'fast'.* 0.9 on lines 6, 7",
        ),
        ("1       1", "1.5 1", ":5: chance must be from 0 to 1"),
        ("-10", "lots", ":10: reward must be a finite number"),
        ("-10", "nan", ":10: reward must be a finite number"),
        ("-10", "normal(1,-1)", ":10: the standard deviation must be from 0"),
        ("-10", "uniform(0,1)", r":10: a reward is a number or normal"),
        ("1       -10", "1", ":10: this row has 4 cells"),
        ("overheated  1", "too hot 1", ":10: this row has 6 cells.*quotes"),
        ("overheated", "Warm", ":10: 'Warm' has no rows.*looks like 'warm'"),
        ("reward", "rewrd", ":4: unknown column 'rewrd'; did you mean 'reward'"),
        ("chance", "r", ":4: 'r' and 'reward' both mean reward"),
        ("next ", "nxt ", ":4: unknown column 'nxt'; did you mean 'next'"),
        ('"cool"', '"col"', ":2:1: unknown state 'col'; did you mean 'cool'"),
        ('"cool"', '"overheated"', ":2:1: .*is an end"),
        ("gamma", "step_reward", ":1:1: step_reward is a setting of maps"),
        ("---", "[rewards]\nhot = 1\n---", ":4:1: unknown state 'hot'"),
        ("---", "[rewards]\ncool = 1\ngamma = 1\n---", ":5:1: gamma is a setting.*above"),
        ("---", 'layout = [["cool", "cool"]]\n---', ":3:1: the layout has 'cool' twice"),
        ("---", 'layout = ["cool"]\n---', ":3:1: layout must be a list of rows"),
        ("---", 'states = ["cool", "warm"]\n---', ":11: unknown state 'overheated'"),
        (BODY.partition("\n")[2], "", ":4: the table has no rows"),
    ],
)
def test_mistakes_get_place_and_cure(old, new, message):
    with pytest.raises(InputError, match=f"^world{message}"):
        rltui.parse(RACING.replace(old, new, 1))


def test_a_map_whose_tiles_are_named_like_columns_is_still_a_map():
    world = rltui.parse("[tiles]\nto = { reward = 2 }\n---\nS to G\n. . .")
    assert world.shape == (2, 3)


def test_the_limits(monkeypatch):
    wide = "state action next\n" + "".join(f"s {action} e\n" for action in range(5500))
    with pytest.raises(InputError, match="state 's' has 5,500 actions"):
        rltui.parse(wide)
    monkeypatch.setattr(columns, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="over the limit of 5 rows"):
        rltui.parse(RACING)


def test_rewards_of_states_agree_with_the_map_that_has_them():
    table = "[rewards]\na = -0.04\nb = -0.04\nc = 1\n---\nstate next\na b\nb c"
    drawn = rltui.solve(rltui.parse("S . G", step_reward=-0.04)).values[0]
    np.testing.assert_allclose(rltui.solve(rltui.parse(table)).values, drawn)
    found = answer(rltui.parse(LAID_OUT))
    assert (found["q"]["exit"], found["policy"]["A"]) == ({"A": -10, "D": 10}, ["exit"])


def test_the_gambler():
    """Sutton and Barto's Example 4.3."""
    found = answer("gambler")
    assert [found["values"][state] for state in ("25", "50", "75")] == [0.16, 0.4, 0.64]
    assert (found["policy"]["51"], found["policy"]["75"]) == (["1", "49"], ["25"])
    assert list(found["values"]) == [str(state) for state in range(101)]
    assert "26" not in found["q"]["27"]


def test_maximisation_bias(cli):
    """Sutton and Barto's Figure 6.5: the share of lefts peaks at 0.94, and at 0.52 for Double Q."""
    for agent, peak in [("q", 0.94), ("double-q", 0.52)]:
        how = {"alpha": 0.1, "epsilon": 0.1, "runs": 4000, "episodes": 100}
        (curve,) = rltui.compare("maximisation-bias", agent=agent, **how)
        assert (curve.lengths.mean - 1).max() == pytest.approx(peak, abs=0.025)


def test_random_rewards_have_their_mean_and_spread(cli):
    Path("w.txt").write_text("state next reward\na end normal(3,2)")
    cli("train", "w.txt", "--steps", 40_000, "--returns", "r.csv")
    paid = np.loadtxt("r.csv", delimiter=",", skiprows=1)[:, 2]
    assert (paid.mean(), paid.std()) == pytest.approx((3, 2), abs=0.03)
    assert np.mean(abs(paid - 3) > 2 * 1.96) == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("agent", MODULES)
def test_every_agent_learns_a_table_with_random_rewards_and_uneven_actions(agent):
    text = LAID_OUT.replace("C east D .8 -1", "C east D .8 normal(-1,1)")
    result = rltui.train(
        rltui.parse(text, gamma=0.9), agent=agent, epsilon=0.5, alpha="4/(3+n)", steps=10**6
    )
    assert result.error.max < 0.15


class Student:
    def __init__(self, states, actions, gamma, rng):
        self.table, self.gamma = np.zeros((states, actions)), gamma

    def update(self, state, action, reward, after, ended):
        target = reward + self.gamma * self.table[after].max() * (not ended)
        self.table[state, action] += 0.5 * (target - self.table[state, action])


class Chooser(Student):
    def __init__(self, states, actions, gamma, rng):
        super().__init__(states, actions, gamma, rng)
        self.choose = lambda state: rng.integers(actions)


@pytest.mark.parametrize("agent", [Student, Chooser])
def test_a_users_agent_never_sees_a_value_for_an_action_that_is_not_there(agent):
    rows = "s a s' r\nA x B -1\nA y B -2\nA z B -3\nB x C -1\nB z C -2\nC y end -5"
    assert rltui.train(rltui.parse(rows), agent=agent, steps=3000).error.max < 1e-9


def test_every_format_keeps_names_as_text(cli):
    Path("w.txt").write_text('state,action,next,reward\n=1+1,"a,b",-2,1\n-2,\x1b[2J,[red]end,2\n')
    assert cli("solve", "w.txt", "--format", "json").json["q"]["a,b"] == {"=1+1": 2.8}
    rows = cli("solve", "w.txt", "--format", "csv").out.splitlines()
    assert rows[0] == 'state,value,"q_a,b",q_\ufffd[2J,policy'
    assert [row.partition(",")[0] for row in rows[1:]] == ["'=1+1", "-2", "[red]end"]
    assert "\x1b" not in cli("train", "w.txt", "--steps", 9, "--explain").out


@pytest.mark.parametrize(
    "policy",
    [
        "state action\ncool slow\nwarm slow",
        "cool,SLOW\nwarm,slow\noverheated,",
        "Action\tState\nslow\twarm\nslow\tcool\n-\toverheated",
    ],
)
def test_policy_tables(policy, folder):
    Path("p.txt").write_text(policy, encoding="utf-8")
    assert rltui.solve("racing-car", "p.txt").values.tolist() == pytest.approx([2, 2, 0])


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("high wait", "no action for state 'low'"),
        (
            "high recharge\nlow wait",
            ":1: state 'high' has no action 'recharge'; it has search, wait",
        ),
        ("high wait\nlow wait\nhigh wait", ":3: line 1 has given this"),
        (
            "state action p\nhigh wait 0.5\nlow wait 1",
            ":2: the chances for state 'high' sum to 0.5",
        ),
    ],
)
def test_mistakes_in_policy_tables(policy, message, folder):
    Path("p.txt").write_text(policy, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        rltui.solve("recycling-robot", "p.txt")


NAMES = st.text("ab A,;\"'#()-=|0.1é\t", min_size=1, max_size=4).filter(
    lambda name: name == name.strip()
)


@settings(max_examples=300)
@given(
    st.lists(NAMES, min_size=3, max_size=3, unique=True),
    st.lists(NAMES, min_size=2, max_size=2, unique=True),
    st.integers(0, 99),
)
def test_a_saved_mdp_opens_as_it_was(tmp_path_factory, states, actions, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "saved.txt"
    available = rng.random((3, 2)) < 0.6
    available[seed % 3, 1] = True
    mdp = rltui.from_arrays(
        rng.dirichlet([1, 1, 1], (3, 2)), rng.normal(size=(3, 2)), 0.9,
        states=states, actions=actions, available=available, starts=[states[seed % 3]],
    )  # fmt: skip
    rltui.save(mdp, path)
    before, after = (rltui.train(source, steps=50) for source in (mdp, path))
    assert (after.states, after.actions) == (tuple(states), tuple(actions))
    np.testing.assert_allclose(after.q, before.q)
    np.testing.assert_allclose(after.error, before.error)


@pytest.mark.parametrize("name", ["Taxi", "FrozenLake", "CliffWalking"])
def test_gymnasiums_worlds_can_be_saved(name, folder):
    newest = max(each for each in gymnasium.registry if re.fullmatch(rf"{name}-v\d", each))
    mdp = rltui.from_gymnasium(gymnasium.make(newest), 0.95)
    rltui.save(mdp, "w.txt")
    np.testing.assert_allclose(rltui.solve("w.txt").q, rltui.solve(mdp).q, atol=1e-9)
    assert (
        rltui.train("w.txt", steps=5000).visits.tolist()
        == rltui.train(mdp, steps=5000).visits.tolist()
    )


@pytest.mark.parametrize("name", ["cliff", "bandit", "racing-car"])
def test_a_saved_world_has_its_changes_and_keeps_the_rest_of_its_text(name, folder):
    rltui.save(rltui.load(name, gamma=0.25), "w.txt")
    assert Path("w.txt").read_text("utf-8") == re.sub(
        "gamma = .*", "gamma = 0.25", rltui.load(name).text
    )


def test_the_environment_of_a_table():
    env = rltui.make_env("recycling-robot")
    state, info = env.reset(seed=0)
    assert (state, info["action_mask"].tolist()) == (0, [1, 1, 0])
    assert env.step(env.action_names.index("wait"))[:3] == (0, 1, False)
    bandit, paid = rltui.make_env("bandit"), []
    for seed in range(500):
        bandit.reset(seed=seed)
        paid.append(bandit.step(2)[1])
    assert (np.mean(paid), np.std(paid)) == pytest.approx((1.5, 1), abs=0.12)


def test_thousands():
    assert rltui.solve(rltui.parse('state,next,reward\na,b,"1,200.5"')).values[0] == 1200.5
    with pytest.raises(InputError, match=r":2: other numbers have a decimal comma, so 1.200"):
        rltui.parse("state;next;chance;reward\na;b;0,5;1.200\na;c;0,5;10")


@pytest.mark.parametrize("slip", ["Café", "café.", "ｃafé"])
def test_a_state_that_is_misspelt_in_one_row_is_refused(slip):
    rows = f"state action next reward\ncafé go end 1\n{slip} stay café 2\n"
    with pytest.raises(InputError, match=r":3: .* is never a next state, but it looks like 'café'"):
        rltui.parse(rows)
    assert rltui.parse(f'states = ["café", "{slip}", "end"]\n---\n{rows}').size == 3
