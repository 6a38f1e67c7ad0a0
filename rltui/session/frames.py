"""A frozen picture of a learning run: all that the screen needs, and nothing that will change."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rltui.agents.agent import Agent, Backup, Goal
from rltui.agents.counts import SIGHTINGS, Model
from rltui.agents.options import Options
from rltui.arrays import Flags, Floats, Records
from rltui.errors import InputError
from rltui.mdp.model import any_action, greedy, offered_by
from rltui.playback.playable import Focus
from rltui.run.curve import Sample
from rltui.run.error import Reference, Score, score
from rltui.run.estimates import (
    compute_state_values,
    compute_table,
    find_untried,
    get_candidate_actions,
)
from rltui.run.journal import TRAIL
from rltui.run.replay import Replay
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.trial import one_episode
from rltui.session.board import Board, Entry, Stride, window_for
from rltui.world.compass import MOVES

_MOST_ENTRIES_LIVE = 40_000  # Larger tables are scored, and models solved, only now and then.


class Detail(NamedTuple):
    """One state, action by action."""

    state: int
    values: Floats
    counters: Records
    untried: Flags
    visits: int
    seen: list[Counter[int]] | None  # For an agent with a model: how often each next state came.


@dataclass(frozen=True, eq=False)
class Frame:
    board: Board
    setup: Setup
    clock: Any  # A `journal.CLOCK` record.
    last: Any  # A `journal.STEP` record, or None before the first step.
    last_episode: Any  # A `journal.EPISODE` record, if the last step closed one.
    updated: Detail | None
    backup: Backup | None  # If the last step updated an earlier state than its own.
    chance: tuple[float, float] | None  # An actor's, of the last action: before the step, and now.
    inspected: Detail
    sightings: int | None  # How many its model holds, if it has one.
    curve: tuple[Sample, ...]
    score: Score | None
    scored_at: int
    marks: tuple[int, ...]  # The steps so far at which the world or the options changed.
    notes: tuple[str, ...]
    has_theorem: bool  # Whether step sizes that meet the two conditions make this agent converge.
    second_rule: str
    played: Records | None  # The steps of an episode of the learned policy, if one was asked for.

    @property
    def step(self) -> int:
        return self.board.step

    @property
    def agent(self) -> Agent:
        return self.setup.agent

    @property
    def options(self) -> Options:
        return self.setup.options

    def without_answer(self) -> "Frame":
        """Nothing is left that follows from the exact answer."""
        unknown = {"score": Score(np.nan, np.nan), "greedy_return": np.nan, "exact_return": np.nan}
        curve = tuple(sample._replace(**unknown) for sample in self.curve)  # type: ignore[arg-type]
        return replace(self, board=self.board.without_answer(), curve=curve, score=None, notes=())

    def without_last_steps(self) -> "Frame":
        board = replace(self.board, trail=(), updated=None, drawn_on=None, touched={})
        return replace(self, board=board)

    def playing(self, steps: int) -> "Frame":
        """With the agent so many steps into the episode that was played."""
        assert self.played is not None
        so_far = self.played[: max(steps, 0)]
        latest = so_far[-TRAIL:][["state", "action", "label", "next"]].tolist()
        board = replace(
            self.without_last_steps().board,
            agent=int(so_far[-1]["next"] if len(so_far) else self.played[0]["state"]),
            trail=tuple(_stride(*each) for each in latest),
            step=len(so_far),
            is_playing=True,
        )
        return replace(self, board=board)


def _stride(state: int, action: int, label: int, after: int) -> Stride:
    return Stride(state, action, MOVES[label], after)


def frame_of(replay: Replay, focus: Focus) -> Frame:
    run, task = replay.run, replay.run.task
    journal, outcome = run.state.journal, task.reference_so_far
    reference = outcome if isinstance(outcome, Reference) else None
    is_live = (
        reference is not None or task.world.is_estimate
    ) and run.state.values.size <= _MOST_ENTRIES_LIVE
    table = compute_table(run) if is_live else run.working_table()
    clock, last = journal.clock.copy()[0], journal.steps.copy()[0] if run.step else None
    backup, actor = next(iter(task.agent.backups(run.learner())), None), run.actor()
    updated = chance = None
    if last is not None:
        updated = _detail(run, table, backup.state if backup else last["state"])
        if actor and task.mdp.choices[last["state"]] > 1:
            chance = actor.before[last["action"]], actor.chances[last["state"], last["action"]]
    inspected = updated or _detail(run, table, clock["state"])
    if focus.inspected is not None and focus.inspected < task.mdp.states:
        inspected = _detail(run, table, focus.inspected)

    curve, model = replay.curve.until(run.step), _model(run)
    scored_at, scored = (curve[-1].step, curve[-1].score) if curve else (0, None)
    if reference and is_live:
        scored_at, scored = run.step, score(table, reference, _find_candidates(run))
    notes = reference.notes if reference else ()
    if task.world.settings.about and not task.world.terrain().end.any():
        # Its author meant it to have no end, and has something better to say.
        notes = tuple(note for note in notes if note != task.model.dead_end_note)
    if isinstance(outcome, InputError) and not task.world.is_estimate:
        notes = (outcome.problem,)
    changes = {event.step for event in replay.history.events if event.is_change}
    changes.update(task.world.settings.change_at)
    return Frame(
        board=_board(replay, table, reference, focus, backup),
        setup=task.setup,
        clock=clock,
        last=last,
        last_episode=journal.episodes.copy()[0] if run.step and not clock["length"] else None,
        updated=updated,
        backup=backup,
        chance=chance,
        inspected=inspected,
        sightings=int(model.used[SIGHTINGS]) if model else None,
        curve=curve,
        score=scored,
        scored_at=scored_at,
        marks=tuple(sorted(step for step in changes if step <= run.step)),
        notes=notes + task.given_notes,
        has_theorem=not (task.agent.actor or task.agent.caveat(task.tuning, task.options.alpha)),
        second_rule=task.second_rule,
        played=one_episode(task, _get_played_table(run), focus.playing) if focus.playing else None,
    )


def _find_candidates(run: Run) -> Flags:
    task, offered = run.task, run.task.mdp.offered()
    if not task.given:
        return offered
    untried = find_untried(run.state.values, run.state.counters, task.options.initial)
    return get_candidate_actions(task, offered, untried)


def _get_played_table(run: Run) -> Floats:
    """Return a table whose greedy policy is the one that the arrows show."""
    if actor := run.actor():
        return actor.chances
    table = compute_table(run)
    if run.task.given and not run.task.agent.predicts:
        return greedy(table, _find_candidates(run)) * 1.0
    return table


def _board(
    replay: Replay, table: Floats, reference: Reference | None, focus: Focus, backup: Backup | None
) -> Board:
    run = replay.run
    task, world, journal = run.task, run.task.world, run.state.journal
    window = window_for(focus, world, run.clock["state"])
    entries = window.cut(world, table).copy()
    counters = window.cut(world, run.state.counters).copy()
    initial = replay.history.first.options.initial  # A table of first values is shown at once.
    untried = find_untried(window.cut(world, run.state.values), counters, initial)
    offered, chances = offered_by(window.cut(world, task.mdp.choices), task.mdp.actions), None
    best: Flags | None
    if actor := run.actor():
        chances = window.cut(world, actor.chances).copy()
        values, q, best = entries[..., 0], None, greedy(chances, offered)
    elif task.agent.predicts:
        shows_policy = task.options.policy != "random"
        values, q = entries[..., 0], None
        best = window.cut(world, reference.best) if reference and shows_policy else None
    else:
        values, q = compute_state_values(task, entries, offered, untried), entries
        best = greedy(entries, get_candidate_actions(task, offered, untried))

    last, recent = journal.steps[0], journal.recent()
    arrivals = [*(state for state, _, _ in recent[1:]), int(last["next"])]
    trail = [_stride(*each, after) for each, after in zip(recent, arrivals, strict=False)]
    updated = drawn_on = None
    if run.step and last["n"]:
        action = None if q is None else int(last["action"])
        updated = Entry(backup.state if backup else int(last["state"]), float(last["new"]), action)
        if not (last["ended"] or np.isnan(last["next_value"])):
            drawn_on = Entry(int(last["next"]), float(last["next_value"]))
    return Board(
        world=world,
        map_index=task.map_index,
        mdp=task.mdp,
        reference=reference,
        goal=task.goal_name,
        window=window,
        values=values,
        known=any_action(~untried),
        q=q,
        best=best,
        shows_policy=q is None,
        untried=untried,
        follows_optimal=task.goal is Goal.POLICY and task.options.policy == "optimal",
        counters=counters,
        hides_answer=world.is_estimate,
        visits=window.cut(world, run.state.visits).copy(),
        chances=chances,
        step=run.step,
        agent=int(run.clock["state"]),
        trail=tuple(trail),
        updated=updated,
        drawn_on=drawn_on,
        touched=task.agent.touched(run.learner()) if task.agent.touched else {},
    )


def _model(run: Run) -> Model | None:
    model: Model | None = run.task.agent.model(run.learner())
    return model


def _detail(run: Run, table: Floats, state: int) -> Detail:
    state, seen = int(state), None
    if model := _model(run):
        seen = [Counter[int]() for _ in range(table.shape[1])]
        for action, counts in enumerate(seen):
            for sighting in model.seen_after(state * table.shape[1] + action):
                counts[int(sighting["next"])] += int(sighting["count"])
    counters, visits = run.state.counters[state].copy(), int(run.state.visits[state])
    untried = find_untried(run.state.values[state], counters, run.task.options.initial)
    return Detail(state, table[state].copy(), counters, untried, visits, seen)
