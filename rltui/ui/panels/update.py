"""The last step, in words and numbers."""

import math

from rich.style import Style

from rltui.agents.agent import Working
from rltui.errors import printable
from rltui.report.numbers import brief, count, counted, fit, operand, with_sign
from rltui.session.frames import Frame
from rltui.ui.lines import (
    Line,
    Row,
    clickable,
    first_that_fits,
    fitting,
    heading,
    line,
    panel,
    paragraph,
    row,
)
from rltui.ui.palette import Palette
from rltui.ui.panels.names import action_name, cell_name, in_a_sentence, percent
from rltui.world.compass import DIRECTIONS, MOVES, symbol

_AIMS = {
    "Q": "The agent wants all the reward it can get. It has to learn how by trying.",
    "V": "The agent has to learn what each {} is worth, by walking about.",
}


def last_step_panel(
    frame: Frame, has_more: bool, palette: Palette, width: int, height: int
) -> list[Line]:
    inside, last = width - 2, frame.last
    explain = {
        Working.TARGET: _target_rows,
        Working.RETURN: _target_rows,
        Working.STEPS: _target_rows,
        Working.COUNTS: _count_rows,
        Working.RESULT: _result_rows,
    }
    rows = [
        heading(palette, inside, "The last step"),
        *_what_happened(frame, palette, inside, height > 12),
    ]
    if last["n"]:
        rows += [row(spare=5), *explain[frame.agent.working](frame, palette, inside)]
    else:
        waiting = "Nothing is updated until the episode is over, when its return G is known."
        if frame.agent.working is Working.STEPS:
            waiting = f"Nothing is updated until {frame.options.n} rewards are known."
        rows += [row(spare=5), *paragraph(waiting, None, inside)]
    hint = [
        clickable(*each, "screen.toggle_detail")
        for each in [("i", palette.accent), (" more detail", palette.faint)]
    ]
    return panel(palette, rows, width, height, hint * has_more)


def opening_panel(
    frame: Frame, caption: str, offers_tour: bool, palette: Palette, width: int, height: int
) -> list[Line]:
    """In place of the last step, before there has been one."""
    inside, agent = width - 2, frame.agent
    noun, is_anywhere = frame.board.world.noun, frame.options.starts == "random"
    starts = f"Episodes start on any {noun}." * (is_anywhere and not frame.setup.given)
    rows = [
        heading(palette, inside, "Nothing learned yet"),
        fitting(
            inside,
            *(
                line("Press ", ("s", palette.accent), words)
                for words in (" to take one step.", " for a step.")
            ),
        ),
        *[_offer(palette, inside)] * offers_tour,
        row(spare=5),
        *paragraph(_AIMS["Q" if agent.actor else agent.symbol].format(noun), None, inside),
        *([row(spare=5), *paragraph(caption, None, inside, spare=1)] * bool(caption)),
        *paragraph(starts, None, inside, spare=3)[: 2 * bool(starts)],
        row(spare=7),
        *paragraph(f"{agent.label}: {agent.about}", palette.faint, inside, spare=7),
        row(spare=6),
        *[row((f"target = {agent.target}", palette.faint), spare=6)] * bool(agent.target),
        row((_rule(frame), palette.faint), spare=6),
        *[row((frame.second_rule, palette.faint), spare=6)] * bool(frame.second_rule),
    ]
    return panel(palette, rows, width, height)


def _offer(palette: Palette, width: int) -> Row:
    def worded(before: str, after: str) -> Line:
        parts = (before, palette.text), ("n", palette.accent), (after, palette.text)
        return [clickable(*each, "app.next_slide") for each in parts]

    return fitting(
        width,
        worded("New here? Press ", " for a short tour."),
        worded("New here? Press ", " for a tour."),
    )


def own_agent_panel(frame: Frame, palette: Palette, width: int, height: int) -> list[Line]:
    """In place of the step sizes, which are its own affair."""
    about = f"{frame.agent.about} It runs again whenever you save its file."
    rows = [heading(palette, width - 2, "Your agent"), *paragraph(about, None, width - 2)]
    return panel(palette, rows, width, height)


def equation(frame: Frame, palette: Palette, width: int) -> list[Line]:
    """The update on two lines: in symbols, and then with its numbers."""
    agent, last, rule = frame.agent, frame.last, _rule(frame)
    symbols = line((rule.replace("target", agent.target) if agent.target else rule, palette.strong))
    if last is None or not last["n"]:
        return [symbols, []]
    old, new = fit(last["old"]), (fit(last["new"]), palette.updated)
    if agent.working not in (Working.TARGET, Working.RETURN, Working.STEPS):
        return [symbols, line(f"{old} → ", new)]
    before, after = (
        line(f"{old} + {fit(last['alpha'], 5)} × ("),
        line(f" − {operand(old)}) = ", new),
    )
    targets = _sum(frame, palette, " "), line(fit(last["target"]))
    return [symbols, first_that_fits(width, *(before + each + after for each in targets))]


def _rule(frame: Frame) -> str:
    return printable(frame.agent.rule.replace("{0}", frame.agent.symbol))


def _paid(frame: Frame, reward: float) -> float:
    """A random reward has no end of decimals."""
    return round(float(reward), 3 if len(frame.board.mdp.noise) and abs(reward) > 0.01 else 9)


def _deed(frame: Frame) -> str:
    board, last, given = frame.board, frame.last, frame.setup.given
    chose, moved = action_name(board, last["state"], last["action"]), MOVES[last["label"]]
    place = cell_name(board, last["next"])
    if board.world.is_map:
        chose = (
            "exit"
            if moved == "exit" and board.terrain.end[last["state"]]
            else symbol(board.world.actions[last["action"]])
        )
        if moved == "jump":
            return f"it jumped to {place}"
        if board.mdp.absorbing[last["state"]]:
            return "it is held for ever"
    if moved == chose == "exit":
        return "it took the exit"
    result = "stayed put" if last["next"] == last["state"] else f"reached {place}"
    result = "finished" if moved == "exit" else result
    if (given and not given.has_actions) or not (board.world.is_map or board.world.actions[1:]):
        return f"it {result}"
    slip = f", slipped {symbol(moved)}" if moved in DIRECTIONS and symbol(moved) != chose else ""
    return f"it {'took' if given else 'chose'} {in_a_sentence('action', chose)}{slip} and {result}"


def _what_happened(frame: Frame, palette: Palette, width: int, in_full: bool) -> list[Row]:
    board, last = frame.board, frame.last
    deed = _deed(frame)
    reward = with_sign(_paid(frame, last["reward"])).join(["Reward\u00a0", "."])
    where = in_a_sentence("state", cell_name(board, last["state"]))
    if in_full and board.world.shape[0] > 1:  # So that nobody reads (1,2) as x and y.
        where = "row {}, column {}".format(*board.world.cell(last["state"]))
    rows = paragraph(f"At {where} {deed}. {reward}", None, width)
    if (episode := frame.last_episode) is not None:
        how = "ended" if last["ended"] else "cut off"
        steps, earned = counted(episode["length"], "step"), brief(_paid(frame, episode["earned"]))
        wordings = (
            f"Episode {how}: {steps}, return {earned}.",
            f"Episode {how}; return {earned}.",
            f"Episode {how}.",
        )
        rows.append(fitting(width, *(line((each, palette.good)) for each in wordings), spare=1))
    return rows


def _entry(frame: Frame) -> str:
    board, state = frame.board, frame.backup.state if frame.backup else frame.last["state"]
    if board.q is None:
        return f"V of {cell_name(board, state)}"
    return f"Q of {action_name(board, state, frame.last['action'])} at {cell_name(board, state)}"


def _sum(frame: Frame, palette: Palette, gap: str) -> Line:
    """Reward + γ × the next value, which has the colour that it has on the grid."""
    last = frame.last
    if math.isnan(last["next_value"]):
        return line(fit(last["target"]))
    style = palette.drawn_on if frame.board.drawn_on else Style()
    reward, gamma = brief(_paid(frame, last["reward"])), brief(last["gamma"])
    if backup := frame.backup:
        reward, gamma = brief(round(backup.earned, 3)), brief(round(backup.discount, 3))
    terms = gap.join([reward, "+", gamma, "×", ""])
    return line(terms, (operand(fit(last["next_value"])), style))


def _target_rows(frame: Frame, palette: Palette, width: int) -> list[Row]:
    last, strong, faint = frame.last, palette.strong, palette.faint
    target, old, error = fit(last["target"]), fit(last["old"]), fit(last["target"] - last["old"])
    rows = [
        row(
            (f"target = {frame.agent.target}", faint),
            spare=0 if math.isnan(last["next_value"]) else 3,
        )
    ]
    sums = [line("= ", (target, strong))]
    if not math.isnan(last["next_value"]):
        words = "New guess = reward + γ × next value", "New guess: reward + γ × next"
        if frame.backup:
            rewards = counted(len(frame.backup.rewards), "reward")
            words = f"New guess = {rewards} + γⁿ × next value", f"Guess: {rewards} + γⁿ × next"
        rows.insert(0, fitting(width, *map(line, words), spare=2 * bool(frame.chance)))
        sums[:0] = (
            _sum(frame, palette, gap) + line(f"{gap}={gap}", (target, strong)) for gap in (" ", "")
        )
    share, n = percent(last["alpha"]), count(last["n"], 5)
    moves = (
        f"moves α = {share} of the way there",
        f"moves α = {share} of the way",
        f"moves α = {share}",
    )
    change = line(f"{old} → ", (fit(last["new"]), palette.updated))
    return [
        *rows,
        fitting(width, *(line("  ") + each for each in sums[:1]), *sums),
        row(spare=4),
        fitting(width, line(f"The value {_entry(frame)}"), line(_entry(frame))),
        fitting(width, *(line(f"{each}:") for each in moves)),
        fitting(
            width,
            line("  ") + change + line((f"  update n = {n}", faint)),
            line("  ") + change + line((f"  n = {n}", faint)),
            change,
        ),
        *(_chance_rows(frame, palette, width) or [Row(_slider(last["alpha"], palette, width), 2)]),
        row(spare=7),
        fitting(
            width,
            *(
                line((f"TD error{each} = {error}", faint))
                for each in (f" = {target} − {operand(old)}", "")
            ),
            spare=6,
        ),
        row((_rule(frame), faint), spare=6),
        *[row((frame.second_rule, faint), spare=3)] * bool(frame.second_rule),
    ]


def _chance_rows(frame: Frame, palette: Palette, width: int) -> list[Row]:
    if not frame.chance:
        return []
    old, new = (f"{each:.1%}" for each in frame.chance)
    name = action_name(frame.board, frame.last["state"], frame.last["action"])
    starts = f"Chance of {name}: ", "Its chance: "
    return [fitting(width, *(line(f"{each}{old} → ", (new, palette.updated)) for each in starts))]


def _slider(alpha: float, palette: Palette, width: int) -> Line:
    room = min(width - 15, 24)
    done = round(alpha * room)
    track = ("├" + "━" * done, palette.accent), ("─" * (room - done) + "┤", palette.border)
    return line(("  old ", palette.faint), *track, (" guess", palette.faint))


def _count_rows(frame: Frame, palette: Palette, width: int) -> list[Row]:
    last, detail = frame.last, frame.updated
    assert detail
    assert detail.seen
    seen = detail.seen[last["action"]]
    times, tries = seen[last["next"]], seen.total()
    told = f"Its model has seen that in {count(times)} of {count(tries)} tries:"
    return [
        *paragraph(told, None, width),
        row("  P̂(s′|s,a) = ", (fit(times / tries, 5), palette.strong)),
        row(spare=4),
        row("Planning on the model gives", spare=1),
        row((f"Q = {frame.agent.target}", palette.faint), spare=3),
        *_result_rows(frame, palette, width)[1:],
        *[row((frame.second_rule, palette.faint), spare=3)] * bool(frame.second_rule),
    ]


def _result_rows(frame: Frame, palette: Palette, width: int) -> list[Row]:
    old, new = fit(frame.last["old"]), (fit(frame.last["new"]), palette.updated)
    return [
        row((_rule(frame), palette.faint), spare=1),
        fitting(width, line(f"The value {_entry(frame)}:"), line(f"{_entry(frame)}:")),
        row(f"  {old} → ", new),
    ]
