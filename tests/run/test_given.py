"""Learning from given steps, against answers that courses publish."""

import json
from pathlib import Path

import numpy as np
import pytest

import rltui
from rltui.agents.registry import MODULES
from tests.support.homework import FOUR_EPISODES, LAID_OUT, PREDICTOR
from tests.world.test_tables import Student


@pytest.fixture
def learn(cli):
    def run(steps, *args):
        Path("steps.txt").write_text(steps, encoding="utf-8")
        return cli("train", "--from", "steps.txt", "--format", "json", *args)

    return run


@pytest.mark.parametrize(
    ("agent", "alpha", "values"),
    [
        ("mc", "1/n", {"A": -10, "B": 8, "C": 4, "D": 10, "E": -2}),
        ("td", 0.5, {"A": -5, "B": -1, "C": 1.5625, "D": 8.75, "E": 1.75}),
    ],
)
def test_cs188s_values(learn, agent, alpha, values):
    found = learn(FOUR_EPISODES, "--gamma", 1, "--agent", agent, "--alpha", alpha).json
    assert found["values"] == pytest.approx(values)
    assert (found["error"], found["steps"], found["episodes"]) == (None, 12, 4)


def test_cs188s_q_values_and_model(learn):
    assert learn(FOUR_EPISODES, "--gamma", 1, "--alpha", 0.5).json["q"] == {
        "east": {"B": -0.75, "C": 1.5625, "E": 0},
        "exit": {"A": -5, "D": 8.75},
        "north": {"B": 0, "C": 0, "E": 1.75},
    }
    found = learn(FOUR_EPISODES, "--gamma", 1, "--agent", "model").json
    assert [tuple(each.values()) for each in found["model"] if each["state"] in "CD"] == [
        ("C", "east", "D", 3, 0.75, -1),
        ("C", "east", "A", 1, 0.25, -1),
        ("D", "exit", None, 3, 1, 10),
    ]
    assert found["values"] == pytest.approx({"A": -10, "B": 3, "C": 4, "D": 10, "E": 3})


def test_passes_give_the_batch_answers(learn):
    for agent, a in [("td", 0.75), ("mc", 0), ("model", 0.75)]:
        found = learn(PREDICTOR, "--gamma", 1, "--passes", 20_000, "--agent", agent).json
        assert found["values"] == pytest.approx({"A": a, "B": 0.75}, abs=0.002)


def test_a_list_without_actions_is_for_prediction(learn):
    assert learn(PREDICTOR).json["settings"]["agent"] == "td"
    for agent in ("q", "sarsa", "dyna-q"):
        assert "these steps name none" in learn(PREDICTOR, "--agent", agent).err


@pytest.mark.parametrize("agent", MODULES)  # It varies fastest, so workers compile different ones.
@pytest.mark.parametrize("world", ["four-by-three", "blocking-maze", "cliff", "maximisation-bias"])
def test_a_trace_teaches_what_its_run_learned(cli, agent, world):
    how = world, "--agent", agent, "--epsilon", 0.5, "--format", "json"
    first = cli("train", *how, "--steps", 1500, "--max-steps", 40, "--trace", "a").json
    again = cli("train", *how, "--from", "a", "--trace", "b").json
    # A model averages the rewards of a given list.
    if agent not in ("model", "dyna-q", "dyna-q-plus", "sweeping") or world != "cliff":
        assert (again["values"], again["error"]) == (first["values"], first["error"])
    assert (again["visits"], again["episodes"]) == (first["visits"], first["episodes"])
    kept = "step", "cell", "action", "reward", "next", "ended"
    one, other = (
        [[json.loads(line)[key] for key in kept] for line in Path(name).read_text().splitlines()]
        for name in "ab"
    )
    assert one == other


def test_a_trace_needs_no_world(cli):
    how = "--agent", "td", "--gamma", 0.9, "--format", "json"
    first = cli("train", "random-walk", *how, "--steps", 300, "--trace", "a").json
    values = cli("train", "--from", "a", *how).json["values"]
    assert [values[f"(0,{column})"] for column in range(7)] == first["values"][0]


@pytest.mark.parametrize("agent", ["td-lambda", "sarsa-lambda", "mc"])
@pytest.mark.parametrize(
    "steps",
    [
        "state action reward next\nA x 0 B\nC x 8 end",
        "episode state action reward next\n1 A x 0 C\n2 C x 8 end",
        "episode,state,action,reward,next\n1,A,x,0,B\n,B,x,0,C\n2,C,x,8,",
        "state action reward next\nA x 0 end\nC x 8",
    ],
)
def test_nothing_is_learned_across_a_gap(learn, agent, steps):
    found = learn(steps, "--agent", agent, "--alpha", 1).json
    assert (found["values"]["A"], found["values"]["C"], found["episodes"]) == (0, 8, 2)


def test_sarsas_next_action_is_the_lists(learn):
    Path("q.txt").write_text("state action value\nB good 10\nB bad -10")
    how = "--agent", "sarsa", "--alpha", 1, "--gamma", 1, "--epsilon", 0, "--initial", "q.txt"
    for steps in ("s a r s'\nA good 1 B\nB bad 0 end", "s a r s' a'\nA good 1 B bad\nA bad 0 end"):
        done = learn(steps, *how)
        assert (done.json["q"]["good"]["A"], done.err) == (-9, "")
    done = learn("s a r s'\nA good 1 B\nA bad 0 end", *how)
    assert done.json["q"]["good"]["A"] == 11
    assert "no next action after step 1" in done.err


@pytest.mark.parametrize(
    "rows",
    [
        "state action reward next\n(0,2) E -0.04 (0,3)\n(0,3) exit 1 end\n(1,2) N -0.04 (0,2)",
        "s,a,r,s'\n(0, 2),right,-0.04,(0, 3)\n(0, 3),>,1,\n(1, 2),^,-0.04,(0, 2)",
        'S;A;R;Next\n"0,2";East;-0,04;"0,3"\n"0,3";Exit;1;END\n"1,2";north;-0,04;"0,2"',
    ],
)
def test_steps_on_a_map(learn, rows):
    found = learn(rows, "four-by-three", "--alpha", 0.5, "--passes", 2).json
    assert found["q"]["E"][0][2:] == pytest.approx([0.22, 0.75])
    assert found["q"]["N"][1][2] == pytest.approx(0.08)
    assert found["error"]["rms"] > 0.5


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("(3,0) N 0 (2,0)", "3: cell (3, 0) is off the map"),
        ("(1,1) N 0 (0,1)", "3: cell (1, 1) is a wall"),
        ("(0,1) S 0 (1,1)", "3: cell (1, 1) cannot be stood on"),
        ("(0,1) exit 0 end", "3: cell (0, 1) has no action 'exit'"),
        ("(0,1) jump 0 end", "3: unknown action 'jump'"),
        ("A N 0 B", "3: 'A' is not a cell"),
        ("(0,1) N x (0,1)", "3: reward must be a finite number"),
    ],
)
def test_mistakes_in_steps(learn, row, message):
    done = learn(f"state action reward next\n(2,0) N 0 (1,0)\n{row}", "four-by-three")
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith(f"steps.txt:{message}")


def test_steps_that_the_world_cannot_give_are_learned_with_a_note(learn):
    rows = "".join(f"(2,0) N {reward} (0,{reward % 3})\n" for reward in range(300))
    done = learn(f"state action reward next\n{rows}", "four-by-three", "--agent", "model")
    assert "cannot give the step on line 2" in done.err
    assert [(each["count"], each["reward"]) for each in done.json["model"]] == [
        (100, pytest.approx(148.5 + column)) for column in range(3)
    ]


def test_the_list_is_never_written_over(learn):
    assert "steps.txt was read as an input" in learn(PREDICTOR, "--trace", "steps.txt").err
    assert Path("steps.txt").read_text() == PREDICTOR


def test_from_python():
    rows = [line.split() for line in FOUR_EPISODES.splitlines()]
    named = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    for source, experience, agent in [
        (None, rows[1:], "q"),
        (None, named, Student),
        (rltui.parse(LAID_OUT), rows[1:], Student),
    ]:
        found = rltui.train(source, experience=experience, agent=agent, alpha=0.5, gamma=1)
        assert found.q[found.states.index("C"), found.actions.index("east")] == 1.5625
        assert (found.error is None) == (source is None)
    numbered = rltui.train(
        "windy", experience=[(30, 1, -1, 31, False), ((3, 1), "E", -1, (3, 2), True)], alpha=1
    )
    assert numbered.q[3, :2, 1].tolist() == [-1, -1]
    for bad in ([], [("A",)], [("A", 1, "B"), ("A", "x", 1, "B")], 5):
        with pytest.raises(rltui.InputError):
            rltui.train(experience=bad)


@pytest.mark.parametrize("agent", [*MODULES])
def test_explaining_changes_nothing_and_shows_every_change(cli, agent):
    Path("steps.txt").write_text(FOUR_EPISODES, encoding="utf-8")
    how = "train", "--from", "steps.txt", "--agent", agent, "--alpha", 0.5, "--format", "json"
    plain, explained = cli(*how), cli(*how, "--explain")
    assert explained.out == plain.out
    assert "12. A, exit, reward -10 → end" in explained.err
    if agent == "model":
        assert "P̂(A | C, east) = 1/4 = 0.25, R̂ = -1" in explained.err
    elif agent != "double-q":  # That shows the mean of its two tables.
        entries = plain.json["q"]["east"] if "q" in plain.json else plain.json["values"]
        assert f" {entries['B']:.6g}\n" in explained.err
    sums = [
        line.rpartition("←")[2].split(" = ")[-2:]
        for line in explained.err.splitlines()
        if "×" in line
    ]
    for working, result in sums:
        text = working.translate(str.maketrans("×[]", "*()")).replace("^", "**")
        assert eval(text) == pytest.approx(float(result), abs=1e-4)
    assert len(sums) >= 12 * (agent not in ("model", "sweeping"))


@pytest.mark.parametrize(
    "text", ["0.1 0.2 0.3 1\n0.4 # 0.5 -1\n. . . 0.6", "0.1,0.2,0.3,1\n0.4,,0.5,-1\n0,0,0,0.6"]
)
def test_first_values_on_a_map(cli, text):
    Path("v.txt").write_text(text, encoding="utf-8")
    for agent in ("td", "q", "double-q", "model"):
        found = cli(
            "train",
            "four-by-three",
            "--initial",
            "v.txt",
            "--agent",
            agent,
            "--steps",
            0,
            "--format",
            "json",
        ).json
        assert found["values"] == [[0.1, 0.2, 0.3, 1], [0.4, None, 0.5, -1], [0, 0, 0, 0.6]]


def test_first_values_from_python_and_their_mistakes(folder):
    for initial in ({"warm": {"fast": 3}}, [[0, 0], [0, 3], [0, 0]]):
        for agent in ("q", Student):
            assert rltui.train("racing-car", initial=initial, agent=agent, steps=0).q[
                1
            ].tolist() == [0, 3]
    for initial, message in [
        ({"warm": {"fast": 3}}, "has one for each action"),
        ({"hot": 1}, "unknown state"),
        ([1, np.nan, 0], "finite"),
        ([1, 2], "shape"),
        ("0,5", "decimal comma"),
        ("missing.txt", "cannot read"),
    ]:
        with pytest.raises(rltui.InputError, match=message):
            rltui.train("racing-car", initial=initial, agent="td")


def test_an_exit_to_a_state_that_is_never_left_is_an_end(learn):
    steps = "state action reward next\n" + "A go -1 B\nB exit -10 x\n" * 2
    assert learn(steps, "--alpha", 0.5, "--gamma", 1, "--initial", 5).json["values"] == {
        "A": 0.5,
        "B": -6.25,
        "x": 0,
    }
    assert "x is never left" in learn(steps.replace("exit", "go"), "--initial", 5).err


def test_one_update_of_a_given_table_needs_no_world(learn):
    Path("q.txt").write_text(
        "state action value\nA left 1\nA right 2\nB left 3\nB right 4\nC left 5"
    )
    how = "--initial", "q.txt", "--alpha", 0.5, "--gamma", 1
    assert learn("s a r s'\nA left 1 B", *how).json["q"] == {
        "left": {"A": 3, "B": 3, "C": 5},
        "right": {"A": 2, "B": 4, "C": 0},
    }
    assert learn("s a r s' a'\nA left 1 B right", "--agent", "sarsa", "--alpha", 1).json["q"][
        "right"
    ] == {"A": 0, "B": 0}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("B east -1 C\nC East -1 end", ":3: 'East' would be another action than 'east'"),
        ("B east -1 end\nb east -1 end", ":3: 'b' would be another state than 'B'"),
        ("1 go 1 2\n2 go 3\n3 go 2 end", ":3: this row is a cell short"),
        ('A go "1,200" end', ":2: 1,200 could be 1200 or 1.200"),
    ],
)
def test_steps_that_could_mean_two_things(learn, rows, message):
    assert message in learn(f"state action reward next\n{rows}").err


def test_the_fifth_part_of_a_step_from_python():
    found = rltui.train(
        experience=np.array([(0, 0, 1.5, 1, 2), (1, 2, 5, 0, 0)]), agent="sarsa", alpha=1
    )
    assert (found.actions, found.q[0, 0]) == (("0", "2"), 1.5)
    with pytest.raises(rltui.InputError, match="could be done or the next action"):
        rltui.train(experience=[(0, 0, 1, 1, 1), (1, 1, 5, 0, 0)])


@pytest.mark.parametrize("world", ["four-by-three", "recycling-robot"])
def test_printed_csv_can_be_the_first_values(cli, world):
    Path("q.csv").write_text(cli("solve", world, "--format", "csv").out, encoding="utf-8")
    assert (
        cli("train", world, "--initial", "q.csv", "--steps", 0, "--format", "json").json["error"][
            "max"
        ]
        == 0
    )


def test_an_episode_after_a_gap_is_counted_from_its_own_start(learn):
    steps = "state action reward next\nA go 1 B\nC go 2 D\nD go 4 end\n"
    learn(steps, "--returns", "returns.csv")
    rows = Path("returns.csv").read_text(encoding="utf-8").split()[1:]
    assert [[float(cell) for cell in row.split(",")[1:3]] for row in rows] == [[1, 1], [2, 6]]
