"""Start-up, loading, refusals and memory."""

import subprocess
import tracemalloc
from pathlib import Path

import rltui
from tests.benchmarks import worlds
from tests.benchmarks.measuring import at_most, best_time, command, command_time, row, world_file
from tests.support.terminal import RLTUI


def run():
    for argument in ("--help", "--version", "worlds"):
        at_most(f"`rltui {argument}`", command_time(argument), 0.15, "s")

    for size in (100, 316, 1000):
        path = world_file(worlds.cluttered, size)
        seconds, _ = best_time(lambda path=path: rltui.load(path).build_mdp())
        tracemalloc.start()
        rltui.load(path).build_mdp()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        row(f"Loading a {size}×{size} slippery world", f"{seconds:.2g} s, {peak:.0f} MB")

    Path("huge.txt").write_text((". " * 2800 + "\n") * 2800)
    Path("jumps.txt").write_text("[tiles]\nJ = { jump = '.' }\n---\n" + ("J." * 500 + "\n") * 1000)
    for name, what in [
        ("/dev/zero", "an endless file"),
        ("huge.txt", "8 million cells"),
        ("jumps.txt", "10¹² outcomes"),
    ]:
        seconds, done = best_time(
            lambda name=name: subprocess.run([RLTUI, "solve", name], capture_output=True)
        )
        assert done.returncode == 2
        row(
            f"Refusing {what}",
            f"{seconds:.2f} s, {command('solve', name):.0f} MB",
            "≤ 1 s",
            seconds <= 1,
        )

    few, many = (command("train", "frozen-lake-8x8", "--steps", steps) for steps in ("1e6", "1e9"))
    row(
        "Peak memory over 10⁶ and 10⁹ steps",
        f"{few:.0f} MB and {many:.0f} MB",
        "flat",
        many < few + 5,
    )
    largest = world_file(worlds.open_field, 1000)
    for arguments in (["solve"], ["train", "--steps", "1e8", "--starts", "random"]):
        peak = command(*arguments, largest, "--format", "json")
        row(
            f"Peak memory of `{arguments[0]}`, 1000×1000 slippery, as JSON",
            f"{peak:.0f} MB",
            "≤ 1000 MB",
            peak <= 1000,
        )

    cliff = "compare cliff --alpha 0.5 --epsilon 0.1 --runs 1000 --episodes 500"
    maze = f"train {world_file(worlds.maze, 30)} --agent model --starts random --steps 1e6"
    for work, arguments in [
        ("`compare`: 1,000 runs of 500 cliff episodes", cliff),
        ("`train --agent model`: 10⁶ steps on a slippery 30×30 maze", maze),
    ]:
        at_most(f"{work}, with start-up", command_time(*arguments.split()), 1.2, "s")
