"""Tables, given steps, moments, lessons, figures and marking: small and large, at every door."""

import subprocess
from pathlib import Path

import numpy as np

import rltui
from tests.benchmarks import worlds
from tests.benchmarks.measuring import (
    EXAMPLE_AGENT,
    best_time,
    command_time,
    row,
    wait_for,
    world_file,
)
from tests.support.server import Served
from tests.support.terminal import RLTUI, Terminal

SIZES = {
    "small": {"states": 10, "side": 6, "steps": 100, "agents": 1},
    "large": {"states": 50_000, "side": 200, "steps": 500_000, "agents": 30},
}

COMMANDS = {
    "Solving a table": "solve {table}",
    "The same, as JSON": "solve {table} --format json",
    "The same, as LaTeX": "solve {table} --format latex",
    "The same, by policy iteration": "solve {table} --method policy-iteration",
    "The same, as a figure": "solve {table} -o figure.pdf",
    "10⁶ steps in a table": "train {table} --steps 1e6",
    "A map by policy iteration": "solve {map} --method policy-iteration",
    "A map's figure": "solve {map} -o figure.pdf",
    "A map's ranges of step reward": "solve {map} --vary step_reward=-0.05:-0.04",
    "Learning from given steps": "train --from {given}",
    "The same, explained": "train --from {given} --explain",
    "The same, by the model, as JSON": "train --from {given} --agent model --format json",
    "Learning from a trace of a map": "train {map} --from {trace}",
    "Marking a policy": "check {map} {policy}",
    "Marking agents": "check cliff {agents}",
    "A picture of a saved moment": "snapshot {moment} -o frame.svg",
}
CALLS = {
    "`solve` of a table file": lambda files: rltui.solve(files["table"]),
    "`save` of a table": lambda files: rltui.save(files["table"], "copy.txt"),
    "`train` from given steps": lambda files: rltui.train(experience=files["given"]),
    "A map's `plot`": lambda files: rltui.solve(files["map"]).plot(),
    "A table in a notebook": lambda files: rltui.solve(files["table"])._repr_html_(),
}
SCREENS = {
    "a table": "{table}",
    "given steps": "--from {given}",
    "a saved moment": "{moment}",
}


def write_files(name, states, side, steps, agents):
    rng = np.random.default_rng(11)
    files = {kind: f"{name}-{kind}.txt" for kind in ("table", "given", "trace", "policy")}
    files |= {"map": world_file(worlds.cluttered, side), "moment": f"{name}.run"}
    rows = (
        f"s{state} {action} s{after} 1/4 {rng.integers(-9, 9)}\n"
        for state in range(states)
        for action in ("wait", "work", "rest")
        for after in rng.choice(states, 4, replace=False)
    )
    heading = "gamma = 0.95\n---\nstate action next chance reward\n"
    Path(files["table"]).write_text(heading + "".join(rows))
    walk = rng.integers(states, size=steps + 1).tolist()
    rows = (f"s{walk[at]} a{at % 3} {at % 5} s{walk[at + 1]}\n" for at in range(steps))
    Path(files["given"]).write_text("state action reward next\n" + "".join(rows))
    grid = rltui.solve(files["map"])
    arrows = np.array([*"^>v<"])[np.nan_to_num(grid.q, nan=-np.inf).argmax(axis=-1)]
    Path(files["policy"]).write_text("\n".join(map(" ".join, arrows)))
    for each in range(agents):
        Path(f"agent{each}.py").write_text(EXAMPLE_AGENT)
    command_time("train", files["map"], "--steps", steps, "--trace", files["trace"], repeats=1)
    saving = "--steps", 20 * steps, "--save", files["moment"]
    command_time("snapshot", files["map"], *saving, repeats=1)
    return files | {"agents": " ".join(f"agent{each}.py" for each in range(agents))}


def time_to_step(terminal):
    """From now until the first frame, and then a step, have been drawn."""
    seconds = wait_for(terminal, b"quit", since=0)
    terminal.send("s")
    return seconds + wait_for(terminal, b"Reward", since=0)


def in_the_app(arguments):
    with Terminal(RLTUI, *arguments) as terminal:
        return time_to_step(terminal)


def over_ssh(arguments):
    served = Served("--open", "--host-key", "key", *arguments, stderr=subprocess.DEVNULL)
    with served, served.ssh() as guest:
        return time_to_step(guest)


def run():
    both = [write_files(name, **size) for name, size in SIZES.items()]

    def on_both(work, measure):
        row(work, " and ".join(f"{measure(files):.2g}" for files in both) + " s")

    for work, line in COMMANDS.items():
        on_both(work, lambda files, line=line: command_time(*line.format(**files).split()))
    for work, call in CALLS.items():
        on_both(f"Python: {work}", lambda files, f=call: best_time(lambda: f(files))[0])
    for what, line in SCREENS.items():
        for door, measure in {"The app": in_the_app, "A guest": over_ssh}.items():
            if measure is in_the_app or "--from" not in line:
                on_both(
                    f"{door}: opening {what} and taking a step",
                    lambda files, line=line, f=measure: f(line.format(**files).split()),
                )
