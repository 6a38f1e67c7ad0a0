import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import rltui
from tests.support.terminal import PATIENCE, RLTUI, Terminal


def test_worlds(cli):
    assert cli("worlds").out.startswith("four-by-three ")
    Path("copy.txt").write_text(cli("worlds", "cliff").out, encoding="utf-8")
    assert cli("solve", "copy.txt").out == cli("solve", "cliff").out
    assert {"cliff", "windy"} < {world["name"] for world in cli("worlds", "--format", "json").json}


def test_solve_as_json(cli):
    Path("w.txt").write_text(".#S.G")
    answer = cli(
        "solve", "w.txt", "--gamma", "1", "--set", "step_reward=-1", "--format", "json"
    ).json
    assert answer["values"] == [["-inf", None, -1, 0, 1]]
    assert answer["q"]["W"] == [["-inf", None, -2, -2, 1]]
    assert answer["policy"] == [[["N", "E", "S", "W"], None, ["E"], ["E"], ["exit"]]]


def test_solve_as_a_table_and_as_csv(cli):
    assert "2  0.7053  0.6553  0.6114   0.3879" in cli("solve", "four-by-three").out
    rows = list(csv.DictReader(cli("solve", "four-by-three", "--format", "csv").out.splitlines()))
    assert len(rows) == 11
    assert (rows[7]["row"], rows[7]["column"], rows[7]["policy"]) == ("2", "0", "N")
    assert float(rows[7]["value"]) == rltui.solve("four-by-three").values[2, 0]


def test_set_takes_toml_or_plain_text(cli):
    changes = ["paid=on-entry", "slip.side=2/3", "tiles.G.reward=10", "title=12", 'actions=["E"]']
    Path("w.txt").write_text("SG")
    done = cli("solve", "w.txt", *(part for change in changes for part in ("--set", change)))
    assert "12: gamma 0.9, paid on-entry" in done.out
    assert f"{10 / 3 / (1 - 0.6):.4f}" in done.out


def test_train_with_its_trace_and_returns(cli):
    Path("w.txt").write_text("actions = ['E']\nstep_reward = -1\n---\nSG")
    options = "--episodes 20000 --alpha 1/n --trace t.jsonl --returns r.csv --format json"
    result = cli("train", "w.txt", *options.split()).json
    assert (result["steps"], result["episodes"], result["visits"]) == (
        40000,
        20000,
        [[20000, 20000]],
    )
    assert result["settings"]["alpha"] == "1/n"
    assert result["error"]["max"] == pytest.approx(0.9 / 20000)
    lines = list(map(json.loads, Path("t.jsonl").read_text().splitlines()))
    assert [line["step"] for line in lines] == list(range(1, 40001))
    assert lines[1]["action"] == "exit"
    assert lines[1]["next"] is None
    assert lines[2] == {
        "step": 3, "cell": [0, 0], "action": "E", "moved": "E", "reward": -1, "next": [0, 1],
        "ended": False, "cut": False, "n": 2, "alpha": 0.5, "old": -1,
        "target": pytest.approx(-0.1), "new": pytest.approx(-0.55),
    }  # fmt: skip
    rows = Path("r.csv").read_text().splitlines()
    assert (rows[0], rows[-1], len(rows)) == ("episode,steps,return", "20000,2,0.0", 20001)


def test_a_prediction_agent_has_no_q(cli):
    assert not {"q", "policy"} & set(cli("train", "random-walk", "--format", "json").json)


def test_mean(cli):
    answer = cli("mean", "--alpha", "1/n", "0.5", "--samples", "2,4,9", "--format", "json").json
    assert answer["sample_average"] == 5
    keys = ("alpha", "estimate", "sum_diverges", "squares_converge")
    assert [[each[key] for key in keys] for each in answer["schedules"]] == [
        ["1/n", 5, True, True],
        ["0.5", 5.75, True, False],
    ]


def test_compare_as_csv_and_as_a_table(cli):
    options = [
        "--agent",
        "q",
        "--agent",
        "sarsa",
        "--alpha",
        "0.5",
        "--alpha",
        "1/n",
        "--runs",
        "3",
        "--episodes",
        "5",
    ]
    rows = list(
        csv.DictReader(cli("compare", "bridge", *options, "--format", "csv").out.splitlines())
    )
    assert [(row["agent"], row["alpha"]) for row in rows[::5]] == [
        ("q", "0.5"), ("q", "1/n"), ("sarsa", "0.5"), ("sarsa", "1/n"),
    ]  # fmt: skip
    assert "4 SARSA, alpha 1/n" in cli("compare", "bridge", *options).out


@pytest.mark.parametrize(
    ("text", "arguments", "note"),
    [
        ("S#G", ["solve"], "no end can be reached from cell (0, 0)"),
        ("S#G", ["train"], "no end can be reached from cell (0, 0)"),
        ("S.G", ["train", "--agent", "actor-critic", "--alpha", "1/n"], "try α = 0.1"),
        ("S.G", ["train", "--gamma", "1"], "outside the theorem"),
        ("S" + "." * 500 + "G", ["train", "--steps", "9"], "no reward was seen"),
    ],
)
def test_notes_go_to_stderr(cli, text, arguments, note):
    Path("w.txt").write_text(text, encoding="utf-8")
    done = cli(*arguments, "w.txt", "--format", "json")
    assert done.json["values"]
    assert note in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve bad.txt", "bad.txt:1:2: unknown tile '?'"),
        ("solve clif", "did you mean 'cliff'"),
        ("slove cliff", "did you mean 'solve'"),
        ("worlds wndy", "did you mean 'windy'"),
        ("train cliff --agent sarsaa", "--agent: unknown agent 'sarsaa'; did you mean 'sarsa'"),
        ("train cliff --alpah 1", "--alpha"),
        ("train cliff --epsilon 2", "--epsilon: epsilon must be from 0 to 1"),
        ("train cliff --steps -1", "--steps: steps must be a whole number"),
        ("train cliff --steps 1 --episodes 1", "not both"),
        ("train cliff --policy optmal", "did you mean 'optimal'"),
        ("train cliff --format jsno", "did you mean 'json'"),
        ("train cliff --trace no/such/t.jsonl", "cannot write the file"),
        ("train good.txt --trace good.txt", "good.txt was read as an input"),
        ("train good.txt --trace a --returns ./a", "already the file for --trace"),
        ("solve cliff --gamma nan", "--gamma: gamma must be a finite number"),
        ("solve cliff --set slip.sde=1", "--set slip.sde: unknown kind of slip"),
        ("solve cliff --set gamma", "not KEY=VALUE"),
        ("train teleports --gamma 1", "gained for ever at cell (0, "),
        ("snapshot teleports --gamma 1", "gained for ever at cell (0, "),
        ("snapshot --keys s,spce", "did you mean 'space'"),
        ("snapshot -o f.png", "cannot be written as PNG; end the name with .svg or .txt"),
        ("train cliff --seed 1 --seed 2", "--seed: it is given as '1' and '2'"),
        ("cliff --agent td --agent q", "--agent: it is given as 'td' and 'q'"),
        ("solve cliff --gamma 0.5 --set gamma=0.9", "gamma: it is given as"),
        ("solve cliff --set gust=0.5 --set gust=0.9", "--set gust: it is given as"),
        ("compare cliff --runs 1 --runs 2", "--runs: it is given as"),
        ("--resume", "nothing to resume"),
        ("snapshot --size big", "--size"),
        ("snapshot good.txt -o good.txt", "was read as an input"),
        ("mean --samples 1,x", "--samples: a sample must be a finite number"),
        ("mean --samples 1,5;2,5", "decimal comma"),
        ("mean --samples 2 4 9", "put commas between"),
        ("compare cliff --runs 0", "--runs"),
        ("cliff", "`rltui snapshot` or `rltui train`"),
    ],
)
def test_bad_input(cli, arguments, message):
    Path("bad.txt").write_text("S?G")
    Path("good.txt").write_text("S.G")
    done = cli(*arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert Path("good.txt").read_text() == "S.G"
    assert sorted(file.name for file in Path().iterdir()) == ["bad.txt", "good.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk(command):
    with Path("/dev/full").open("w") as full:
        done = command("solve", "cliff", stdout=full)
    assert (done.status, done.err) == (
        2,
        "rltui: cannot write the result: no space left on device\n",
    )
    assert "no space left" in command("train", "cliff", "--trace", "/dev/full").err


def test_a_closed_pipe_is_quiet(command):
    reader, writer = os.pipe()
    os.close(reader)
    assert command("solve", "big-maze", stdout=writer).err == ""
    os.close(writer)


def test_ctrl_c_prints_what_was_learned(folder):
    with Terminal(
        RLTUI, "train", "bridge", "--steps", "1e15", "--returns", "r.csv", size=(100, 50)
    ) as terminal:
        terminal.expect(r"learning .* 0%")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.status() == 130
        episodes = terminal.expect(r"steps, ([\d,]+) episodes")[1]
    with Path("r.csv").open("rb") as file:
        file.seek(-60, os.SEEK_END)
        assert file.read().split()[-1].startswith(episodes.replace(",", "").encode() + b",")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("rltui cl", "cliff"),
        ("rltui sol", "solve"),
        ("rltui solve dy", "dyna-maze"),
        ("rltui cliff --agent dou", "double-q"),
    ],
)
def test_shell_completion(command, words, expected):
    asking = {
        "_RLTUI_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert command(env={**os.environ, **asking}).out == f"plain,{expected}\n"


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import rltui.cli", {"numpy", "textual", "rich", "termios"}),
        ("import rltui; rltui.train('cliff')", {"textual", "asyncssh", "gymnasium"}),
        ("import rltui.ui.app, rltui.ui.launch", {"numba", "scipy", "asyncssh"}),
    ],
)
def test_each_interface_loads_only_what_it_needs(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=PATIENCE)
    assert not unwanted & set(loaded.split())


def test_version_through_python_dash_m():
    printed = subprocess.check_output([sys.executable, "-m", "rltui", "--version"], text=True)
    assert printed == f"rltui {rltui.__version__}\n"


def test_a_policy_that_always_ends_is_within_the_theorem(cli):
    assert cli("train", "random-walk").err == ""


def test_compare_gives_a_curve_for_each_value_of_a_setting(cli):
    varied = "--gamma 0.5 --gamma 0.9 --set slip.side=0 --set slip.side=0.4 --runs 2 --steps 500"
    curves = cli("compare", "four-by-three", *varied.split(), "--format", "json").json["curves"]
    assert len(curves) == 4
    for curve in curves:
        gamma, side = curve["settings"]["gamma"], curve["settings"]["slip.side"]
        world = rltui.load("four-by-three", gamma=gamma, slip={"side": side})
        assert curve["error"] == rltui.compare(world, runs=2, steps=500)[0].error.mean.tolist()
    assert "slip.side 0.4, gamma 0.5" in cli("compare", "four-by-three", *varied.split()).out


def test_a_few_sweeps_have_a_value_even_where_reward_can_be_gained_for_ever(cli):
    gaining = "four-by-three", "--set", "step_reward=0.1"
    answer = cli("solve", *gaining, "--sweeps", 3, "--format", "json").json
    assert answer["values"][2][0] == pytest.approx(0.3)
    assert "0.300, was 0.200" in cli("snapshot", *gaining, "--keys", "3,s,s,s").out
