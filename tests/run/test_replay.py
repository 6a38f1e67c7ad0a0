from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rltui
from rltui.agents.luck import thresholds_of
from rltui.agents.registry import MODULES
from rltui.run import checkpoints
from rltui.run.history import History, Position
from rltui.run.replay import Replay
from rltui.run.run import Run
from rltui.run.sampling import heads_of, outcome_of
from tests.support.worlds import setup_of

CHANGING = (
    "slip = { side = 0.2 }\nchange_at = [40, 90]\n---\nS..\n.XG\n---\nS#.\n..G\n---\nG#S\n..X\n"
)


def contents(part):
    if isinstance(part, tuple):
        return [contents(each) for each in part]
    return repr(np.asarray(part).tolist())


@pytest.mark.parametrize("agent", MODULES)
@settings(max_examples=15)
@given(st.lists(st.integers(0, 200)))
def test_batching_changes_nothing(agent, stops):
    setup = setup_of(CHANGING, agent=agent, epsilon=0.3, max_steps=9)
    whole, pieces = Run(setup), Run(setup)
    whole.advance(200)
    for stop in [*sorted(stops), 200]:
        pieces.advance(stop, pieces.episode + 1)
        pieces.advance(stop)
    assert contents(pieces.state) == contents(whole.state)


def go_to(replay, step):
    replay.approach(step)
    replay.forward(step)
    while replay.curve.measure_one():
        pass
    return contents(replay.run.state), replay.run.task.setup, repr(replay.curve.until(step))


@pytest.mark.parametrize("agent", MODULES)
def test_any_step_can_be_returned_to(agent):
    setup = setup_of(CHANGING, agent=agent, epsilon=0.3)
    replay, seen = Replay(History(setup)), {}
    changes = {20: [{"gamma": 0.5}], 61: [{"alpha": 0.1, "seed": 5}, {"step_reward": -1}]}
    for step in range(120):
        go_to(replay, step)
        for values in changes.get(step, []):
            here = replay.history._replace(step=step)
            replay.follow(here.changed(here.setup.with_values(values)))
        seen[step] = go_to(replay, step)
        if step in (30, 31, 61, 100):
            replay.follow(replay.history._replace(step=step).driven([2]))
        if step % 25 == 7:
            replay.checkpoints.add(replay.run, replay.position)
    for each in (replay, Replay(replay.history)):
        for step in np.random.default_rng(0).permutation(120).tolist():
            assert go_to(each, step) == seen[step]


def test_a_change_after_a_rewind_replaces_the_future():
    setup = setup_of("four-by-three")
    changed = History(setup, step=50).changed(setup.with_values({"alpha": 0.5}))
    replay, driven = Replay(changed), changed._replace(step=10).driven([0])
    go_to(replay, 70)
    replay.follow(driven)
    assert go_to(replay, 60) == go_to(Replay(driven), 60)
    assert replay.run.task.setup == setup


def test_checkpoints_stay_within_their_budget_and_near_the_present():
    run = Run(setup_of("four-by-three"))
    kept = checkpoints.Checkpoints(run)
    for step in range(1, 2001):
        run.advance(step)
        kept.add(run, Position(step, 0))
    found = {checkpoint.position.step for step in range(2001) if (checkpoint := kept.latest(step))}
    assert len(found) == checkpoints.MOST
    assert found >= set(range(1995, 2001))
    assert min(found) < 500


def test_the_map_changes_after_exactly_that_many_steps():
    run = Run(setup_of(CHANGING))
    stages = []
    for step in (39, 40, 89, 90):
        run.advance(step)
        stages.append(run.task.map_index)
    assert stages == [0, 1, 1, 2]


def test_an_agent_that_is_walled_in_starts_again():
    setup = setup_of("actions = ['E']\nchange_at = [1]\n---\nS.G\n---\nS#G")
    run = Run(setup)
    run.advance(1)
    assert (run.clock["state"], run.episode) == (0, 1)


@pytest.mark.parametrize(
    ("text", "options", "steps"),
    [
        ("S#G", {}, 10_000),
        ("S#" + "." * 198, {}, 20_000),
        ("actions = ['E']\n[tiles]\nA = { kind = 'absorbing' }\n---\nS.A", {}, 102),
        ("[tiles]\nA = { kind = 'absorbing' }\n---\nA", {"max_steps": 500}, 500),
    ],
)
def test_every_episode_is_over_in_the_end(text, options, steps):
    assert rltui.train(rltui.parse(text), episodes=1, **options).steps == steps


def test_a_run_too_large_for_the_budget_keeps_one_recent_copy(monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_BYTES", 1)
    run = Run(setup_of("four-by-three"))
    kept = checkpoints.Checkpoints(run)
    run.advance(10)
    kept.note_work(run, Position(run.step, 0), seconds=5)
    assert kept.latest(10) is None  # The solver may still need the room.

    _ = run.task.reference
    for step in (20, 30):
        run.advance(step)
        kept.note_work(run, Position(run.step, 0), seconds=5)
    assert (kept.latest(29), kept.latest(30).position.step) == (None, 30)
    kept.set_aside()
    assert kept.latest(30) is None


@pytest.mark.parametrize("stop", [{"last_step": 290}, {"last_episode": 4}])
def test_the_path_is_the_same_whether_or_not_every_step_is_recorded(stop):
    setup = setup_of("S......\n......G", agent="td", starts="start")
    quick, recorded = Run(setup), Run(setup, steps_kept=1024)
    for run in (quick, recorded):
        run.advance(**stop)
    path = quick.state.journal.recent()
    steps = recorded.state.journal.steps[recorded.step - len(path) : recorded.step]
    assert len(path) > 3
    assert path == steps[["state", "action", "label"]].tolist()
    assert quick.clock == recorded.clock


@given(st.lists(st.integers(0, 3), min_size=1, max_size=7).filter(any), st.integers(0, 2**31 - 1))
def test_an_outcome_is_drawn_by_its_chance_in_a_list_of_any_length(weights, variate):
    chances = np.array(weights) / sum(weights)
    first = np.array([0, 1, 1 + len(weights), 2 + len(weights)], np.uint32)
    thresholds = thresholds_of(np.array([1, *chances, 1]), first)
    outcomes = SimpleNamespace(row=[0], first=first)
    world = SimpleNamespace(
        outcomes=outcomes, thresholds=thresholds, heads=heads_of(thresholds, first)
    )
    drawn = outcome_of(world, 0, 1, variate) - 1
    assert chances[:drawn].sum() - 1e-8 <= variate / 2**31 <= chances[: drawn + 1].sum() + 1e-8


def test_deferred_greedy_returns_equal_immediate_ones():
    history = History(setup_of(CHANGING, epsilon=0.3))
    immediate, deferred = Replay(history), Replay(history)
    go_to(immediate, 120)
    deferred.forward(120)
    while deferred.curve.measure_one(defers_return=True):
        pass
    assert all(np.isnan(sample.greedy_return) for sample in deferred.curve.until(120))
    while deferred.curve.evaluate_one():
        pass
    assert deferred.curve.until(120) == immediate.curve.until(120)
