"""Each page exports its own results, without the exact answer while that is hidden."""

import csv
import json
from pathlib import Path

import pytest

COMPARE_KEYS = "4,[q],down,down,down,down,down,[2],down,[50 steps],enter"


async def export_results(user, file_format):
    Path(f"out.{file_format}").unlink(missing_ok=True)
    picker_keys = "x,enter" if file_format == "json" else "x,down,enter"
    assert "Wrote" in await user.press(f"{picker_keys},[out.{file_format}],enter")
    return Path(f"out.{file_format}").read_text("utf-8")


@pytest.mark.parametrize(
    ("world", "keys", "command"),
    [
        ("four-by-three", "s,s,s", "train four-by-three --steps 3"),
        ("four-by-three", "3,g,[5],enter", "solve four-by-three --sweeps 5"),
        ("racing-car", "3,o,down,down,[5],enter,s,s", "solve racing-car --sweeps 2 --initial 5"),
        ("racing-car", "2,o,[2,4,9],enter,s,s", "mean --samples 2,4"),
        ("racing-car", COMPARE_KEYS, "compare racing-car --agent q --runs 2 --steps 50"),
    ],
)
async def test_export_equals_command_output(open_app, cli, world, keys, command):
    expected = {name: cli(*command.split(), "--format", name).out for name in ("json", "csv")}
    async with open_app(world) as user:
        await user.press(keys)
        for file_format, text in expected.items():
            assert await export_results(user, file_format) == text


async def test_side_by_side_export_contains_both_agents(open_app):
    async with open_app("racing-car") as user:
        await user.press("c,[td],enter,g,[30],enter")
        expected = [frame.board.values[0, 0] for frame in user.frames]
        document = json.loads(await export_results(user, "json"))
        row = next(csv.DictReader((await export_results(user, "csv")).splitlines()))
    assert expected[0] != expected[1]
    assert [document["settings"]["agent"], document["versus"]["settings"]["agent"]] == ["q", "td"]
    assert [float(row["value"]), float(row["versus_value"])] == pytest.approx(expected)


@pytest.mark.parametrize("keys", ["s,s,c,[td],enter", COMPARE_KEYS])
async def test_export_omits_error_while_answer_is_hidden(open_app, keys):
    async with open_app("racing-car") as user:
        await user.press(keys)
        assert '"error"' in await export_results(user, "json")
        await user.press("h")
        for file_format in ("json", "csv"):
            text = await export_results(user, file_format)
            assert "error" not in text
            assert "value" in text or "return" in text


async def test_page_without_results_exports_nothing(open_app):
    async with open_app() as user:
        assert "no results to export" in await user.press("4,escape,x,enter,enter")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("keys", ["s,s", "3,s,s"])
async def test_unbounded_world_is_exported(open_app, keys):
    Path("w.txt").write_text("gamma = 1\nstep_reward = 1\n---\nS . G")
    async with open_app("w.txt") as user:
        await user.press(keys)
        expected = user.app.page.board().values[0, :2].tolist()
        assert json.loads(await export_results(user, "json"))["values"][0][:2] == expected


async def test_move_picker_omits_mean_rewards_while_answer_is_hidden(open_app):
    async with open_app("bandit") as user:
        assert "pays about" in await user.press("d,enter")
        screen = await user.press("escape,h,enter")
        assert "Drive from" in screen
        assert "pays about" not in screen


async def test_status_counts_truncated_episodes(open_app):
    async with open_app("cliff", size=(120, 30), max_steps=2) as user:
        assert "episode 3 (2 truncated)" in await user.press("s,s,s,s")
