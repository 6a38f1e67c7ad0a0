"""The working of each update, with its numbers filled in, as a marker would want to see it."""

import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from rltui.agents.agent import UNDECIDED, Actor, Agent, Working
from rltui.arrays import Records
from rltui.errors import printable
from rltui.report.numbers import counted, plain
from rltui.run.journal import FOREVER, STEP, unrolled
from rltui.run.run import Run
from rltui.world.compass import EXIT
from rltui.world.world import World

_INDENT = " " * 4
_MOST_NAMES = 2**18

# A step of the journal, as Python's own numbers. A record's fields are several times slower.
_Step: Any = namedtuple("_Step", STEP.names or ())  # type: ignore[misc]


class _Names:
    """How the states, actions and entries of one map are written. Each is worked out once."""

    def __init__(self, world: World, map_index: int, agent: Agent) -> None:
        self._world, self._map_index, self._agent = world, map_index, agent
        kept = lru_cache(_MOST_NAMES)
        self.state, self.action = kept(world.state_name), kept(self._action)
        self.entry, self.target = kept(self._entry), kept(self._target)

    def _action(self, state: int, choice: int) -> str:
        return self._world.action_name(state, choice, self._map_index)

    def _entry(self, state: int, choice: int) -> str:
        if self._agent.predicts:
            return _one_bracket(f"V({self.state(state)})")
        return f"Q({self.state(state)}, {self.action(state, choice)})"

    def _target(self, after: int, next_action: int) -> str:
        target = self._agent.target.replace("s′,", "s′, ").replace("s′", "\0")
        if next_action != UNDECIDED:
            target = target.replace("a′", self.action(after, next_action))
        return _one_bracket(target.replace("\0", self.state(after)))


class Explainer:
    """Advances a new run, and writes the working of each step. The journal must keep the steps."""

    def __init__(self, run: Run, write: Callable[[str], None]) -> None:
        self._run, self._write = run, write
        self._agent, self._given = run.task.agent, run.task.given
        self._before, actor = run.working_table().copy(), run.actor()
        self._preferences = actor.preferences.copy() if actor else np.zeros(0)
        self._number = 0  # Of the step that is being explained, from 1.
        self._episode: list[Any] = []  # Its steps so far.
        self._explain: Callable[[Any], Iterable[str]] = {
            Working.TARGET: self._moved_to_target,
            Working.RETURN: self._moved_to_returns,
            Working.STEPS: self._moved_earlier_states,
            Working.COUNTS: self._counted,
            Working.RESULT: self._result,
        }[self._agent.working]
        self._enter_map()

    def opening(self) -> str:
        agent = self._agent
        target = f", with target = {agent.target}" * bool(agent.target)
        rule = agent.rule.replace("{0}", agent.symbol).replace("−", "-")
        second = f"; {self._task.second_rule}".replace("−", "-") * bool(agent.second_rule)
        return printable(f"{agent.label}: {rule}{target}{second}") + "\n"

    def advance(self, last_step: int, last_episode: int) -> None:
        """By no more steps than the journal keeps."""
        run = self._run
        for begin, episode in run.strides(last_step, last_episode, *_stride(self._agent)):
            if is_new_map := run.task is not self._task:
                self._learner = run.learner()
            steps = unrolled(run.state.journal.steps, begin, run.step).tolist()
            lines = self._lines(map(_Step._make, steps), episode)
            self._write("\n".join(map(printable, lines)) + "\n")
            if is_new_map:  # The steps were taken on the old one.
                self._enter_map()

    def _enter_map(self) -> None:
        self._task, self._learner = self._run.task, self._run.learner()
        self._names = _Names(self._task.world, self._task.map_index, self._agent)

    def _lines(self, steps: Iterable[Any], episodes_over: int) -> list[str]:
        lines: list[str] = []
        for step in steps:
            if not self._episode:
                lines += "", self._episode_title(episodes_over + 1)
            self._number += 1
            self._episode.append(step)
            lines.append(f"{self._number}. {self._event(step)}")
            lines += map(_INDENT.__add__, self._explain(step))
            if step.ended or step.cut:
                self._episode, episodes_over = [], episodes_over + 1
        return lines

    def _episode_title(self, number: int) -> str:
        if not self._given or self._given.passes == 1:
            return f"Episode {number}"
        passes, episode = divmod(number - 1, int(self._given.episodes[-1]))
        return f"Pass {passes + 1}, episode {episode + 1}"

    def _event(self, step: Any) -> str:
        names, has_action = self._names, not self._given or self._given.has_actions
        action = f", {names.action(step.state, step.action)}" if has_action else ""
        after = "end" if step.label == EXIT else names.state(step.next)
        close = " (the episode is cut off)" if step.cut else ""
        if step.ended and after != "end":
            close = " (an end)"
        return f"{names.state(step.state)}{action}, reward {plain(step.reward)} → {after}{close}"

    def _moved_to_target(self, step: Any) -> Iterator[str]:
        entry, given = self._names.entry(step.state, step.action), self._given
        if step.ended:
            target, figures = "R", plain(step.reward)
        else:
            target = self._names.target(step.next, step.next_action)
            figures = f"{plain(step.reward)} + {plain(step.gamma)} × {_operand(step.next_value)}"
        if (
            given
            and step.next_action != UNDECIDED
            and given.steps.next_action[(self._number - 1) % given.rows] == UNDECIDED
        ):
            yield "The list has no next action here, so the agent chose one."
        if "₁" in self._agent.rule:
            entry = entry.replace("Q", "Q₁", 1)
        yield from _update(entry, target, figures, step.old, step.alpha, step.new)
        if self._agent.touched:
            yield from self._other_changes(step)
        if self._agent.actor:
            yield from self._moved_preferences(step, self._agent.actor(self._learner))

    def _moved_preferences(self, step: Any, actor: Actor) -> Iterator[str]:
        state, count = step.state, self._learner.choices[step.state]
        if count < 2:
            return
        name = self._names.state(state)
        actions = [self._names.action(state, choice) for choice in range(count)]
        scale = f"{plain(step.alpha)} × {_operand(step.target - step.old)}"
        reward_scale = self._task.tuning.reward_scale
        divisor = "" if reward_scale == 1 else f"/{reward_scale:g}"
        olds, news = self._preferences[state].tolist(), actor.preferences[state].tolist()
        for choice, (action, old, new, chance) in enumerate(
            zip(actions, olds, news, actor.before.tolist(), strict=False)
        ):
            entry, taken = f"H({name}, {action})", int(choice == step.action)
            figures = (
                f"{plain(old)} + {scale}{divisor} × [{taken} - {plain(chance)}] = {plain(new)}"
            )
            yield f"{entry} ← {entry} + α δ{divisor} [{taken} - π] = {figures}"
        self._preferences[state] = actor.preferences[state]
        chances = map("{} {}".format, actions, map(plain, actor.chances[state].tolist()))
        yield f"π at {name} is now {', '.join(chances)}"

    def _moved_earlier_states(self, step: Any) -> Iterator[str]:
        gamma, names = plain(step.gamma), self._names
        for each in self._agent.backups(self._learner):
            terms = [*each.rewards.tolist(), *[each.rest] * (not step.ended)]
            text = plain(terms[0]) + "".join(
                f" + {gamma}{f'^{power}' * (power > 1)} × {_operand(term)}"
                for power, term in enumerate(terms[1:], 1)
            )
            total, steps = plain(each.earned + each.discount * each.rest), len(each.rewards)
            origin = f"G over {counted(steps, 'step')} from {names.state(each.state)}"
            yield f"{origin} = {text}" + f" = {total}" * (len(terms) > 1)
            entry = names.entry(each.state, 0)
            yield from _update(entry, "G", total, each.old, each.alpha, each.new)

    def _other_changes(self, step: Any) -> list[str]:
        """Those that traces or replays made."""
        assert self._agent.touched
        me, before = self._learner, self._before
        before[step.state, 0 if self._agent.predicts else step.action] = step.new
        touched = [state for state in reversed(self._agent.touched(me)) if state >= 0]
        states = np.array(touched, int)
        rows, choices = (me.values.take(states, 0) != before.take(states, 0)).nonzero()
        if not len(rows):
            return []
        at = states[rows], choices
        entries = map(self._names.entry, at[0].tolist(), choices.tolist())
        olds, news = before[at], me.values[at]
        before[at] = news
        changes = entries, map(plain, olds.tolist()), map(plain, news.tolist())
        if "lambda" not in self._agent.options:
            how = "Planning" if self._agent.working is Working.COUNTS else "Replaying"
            return [
                f"{how} moves {entry} from {old} to {new}"
                for entry, old, new in zip(*changes, strict=True)
            ]
        alphas, error = me.counters["alpha"][at], step.target - step.old
        with np.errstate(all="ignore"):  # The table may have diverged.
            traces = (news - olds) / alphas / error
        factors, delta = (map(plain, each.tolist()) for each in (alphas, traces)), _operand(error)
        return [
            f"{entry} ← {entry} + α e δ = {old} + {alpha} × {trace} × {delta} = {new}"
            for entry, old, new, alpha, trace in zip(*changes, *factors, strict=True)
        ]

    def _moved_to_returns(self, step: Any) -> Iterator[str]:
        """Each entry's first visit, once the episode is over."""
        if not (step.ended or step.cut):
            return
        me, names, predicts = self._learner, self._names, self._agent.predicts
        rest, gamma, alphas = me.memory.rest.item(0), step.gamma, me.counters["alpha"]
        yield "The returns G, from the last step back:"
        firsts = {}
        for each in reversed(self._episode):
            later, rest = rest, each.reward + gamma * rest
            firsts[each.state, 0 if predicts else each.action] = each.reward, later, rest
        for at, (reward, later, total) in firsts.items():
            old, new = self._before.item(at), me.values.item(at)
            self._before[at] = new
            name = names.state(at[0]) + ("" if predicts else f", {names.action(*at)}")
            sum_text = f"{plain(reward)} + {plain(gamma)} × {_operand(later)}"
            yield f"G from the first visit to {name} = {sum_text} = {plain(total)}"
            yield from _update(names.entry(*at), "G", plain(total), old, alphas.item(at), new)

    def _counted(self, step: Any) -> Iterator[str]:
        me, names, state = self._learner, self._names, step.state
        model, index = self._agent.model(me), state * me.values.shape[1] + step.action
        pair = f"{names.state(state)}, {names.action(state, step.action)}"
        tries = model.tries.item(index)
        for after, ended, times, mean in _outcomes(model.seen_after(index)):
            name = "end" if ended and after == state else names.state(after)
            share = f"{times}/{tries} = {plain(times / tries)}"
            yield f"P̂({name} | {pair}) = {share}, R̂ = {plain(mean)}"
        if self._agent.touched:  # Its updates are few enough to list.
            yield from self._result(step)
            yield from self._other_changes(step)

    def _result(self, step: Any) -> Iterator[str]:
        entry = self._names.entry(step.state, step.action)
        yield f"{entry} goes from {plain(step.old)} to {plain(step.new)}"


def _stride(agent: Agent) -> tuple[int, int]:
    """How many steps and episodes may go by before working that is not in the journal is lost."""
    if agent.working is Working.RETURN:
        return FOREVER, 1
    is_in_journal = agent.working is Working.TARGET and not (agent.touched or agent.actor)
    return (FOREVER if is_in_journal else 1), FOREVER


def _outcomes(seen: Records) -> Iterator[tuple[int, bool, int, float]]:
    """Each next state, oldest first: whether it ended there, how often, and its mean reward."""
    counts: dict[tuple[int, bool], int] = {}
    paid: dict[tuple[int, bool], list[float]] = {}
    keys = list(zip(seen["next"].tolist(), seen["ended"].tolist(), strict=True))
    for key, count, reward in zip(
        keys, seen["count"].tolist(), seen["reward"].tolist(), strict=True
    ):
        counts[key] = counts.get(key, 0) + count
        paid.setdefault(key, []).append(count * reward)
    for key in dict.fromkeys(reversed(keys)):
        total = paid[key][0] if len(paid[key]) == 1 else np.add.reduce(paid[key])
        yield key[0], key[1], counts[key], total / counts[key]


def _update(
    entry: str, target: str, figures: str, old: float, alpha: float, new: float
) -> tuple[str, str]:
    step = f"{plain(alpha)} × [{figures} - {_operand(old)}]"
    return (
        f"{entry} ← {entry} + α [{target} - {entry}]",
        f"{' ' * len(entry)} = {plain(old)} + {step} = {plain(new)}",
    )


def _operand(value: float) -> str:
    return f"({plain(value)})" if value < 0 else plain(value)


def _one_bracket(text: str) -> str:
    """V(2,0), and not V((2,0))."""
    return re.sub(r"V\((\([^()]*\))\)", r"V\1", text) if "V((" in text else text
