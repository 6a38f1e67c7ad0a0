"""Agents against plain versions of the book's pseudocode, and against the book's figures."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

import rltui
from rltui.agents.luck import IMAGINING, THINKING, VARIATES, draw, key_for
from rltui.run.run import Run
from tests.support.worlds import setup_of

GAMMA, ALPHA = 0.9, 0.3
CHOICES = [1 if state in (3, 7) else 4 for state in range(12)]  # Of the 4×3 world.
CORRIDOR = "gamma = 0.5\nstep_reward = -1\nactions = ['E']\n---\nS . 8\n"


def lived(count, world="four-by-three", **options):
    """A run, and its steps as (state, action, reward, next, ended, cut)."""
    how = {"gamma": GAMMA, "alpha": ALPHA, "epsilon": 0.4, "max_steps": 12} | options
    run = Run(setup_of(world, **how), steps_kept=4096)
    run.advance(count)
    steps = run.state.journal.steps[:count]
    return run, steps[["state", "action", "reward", "next", "ended", "cut"]].tolist()


def episodes_of(steps):
    ends = [index + 1 for index, step in enumerate(steps) if step[4] or step[5]]
    return [steps[begin:end] for begin, end in zip([0, *ends], [*ends, None], strict=True)]


def discounted(steps, rest):
    return sum(GAMMA**k * step[2] for k, step in enumerate(steps)) + GAMMA ** len(steps) * rest


@pytest.mark.parametrize("n", [1, 3, 1024])
def test_n_step_td(n):
    (run, steps), v = lived(2500, agent="n-step", n=n, initial=0.5), np.full(12, 0.5)
    for episode in filter(None, episodes_of(steps)):
        is_over = any(episode[-1][4:])
        for begin in range(len(episode) if is_over else len(episode) - n + 1):
            ahead = episode[begin : begin + n]
            state, (*_, after, ended, _) = ahead[0][0], ahead[-1]
            v[state] += ALPHA * (discounted(ahead, 0 if ended else v[after]) - v[state])
    np.testing.assert_allclose(run.table()[:, 0], v)


def test_a_smaller_n_updates_the_states_that_were_waiting():
    setup = setup_of("gamma = 1\nstep_reward = 1\nactions = ['E']\n---\nS....G", agent="n-step")
    run = Run(setup)
    run.advance(3)
    assert not run.table().any()
    run.switch(setup.with_values({"n": 2}))
    run.advance(4)
    assert run.table()[:4, 0].tolist() == [4, 3, 2, 0]


def test_monte_carlo_control():
    (run, steps), q = lived(2000, agent="mc-control"), np.zeros((12, 4))
    for episode in episodes_of(steps)[:-1]:
        *_, after, ended, _ = episode[-1]
        row, pairs = q[after, : CHOICES[after]], [step[:2] for step in episode]
        rest = 0 if ended else 0.6 * row.max() + 0.4 * row.mean()
        for pair in set(pairs):
            q[pair] += ALPHA * (discounted(episode[pairs.index(pair) :], rest) - q[pair])
    np.testing.assert_allclose(run.table(), q)


@pytest.mark.parametrize("agent", ["td-lambda", "sarsa-lambda"])
def test_accumulating_traces(agent):
    run, steps = lived(600, agent=agent, traces="accumulating", lambda_=0.9, max_steps=None)
    table, traces = np.zeros((2, *run.table().shape))
    actions = [step[1] for step in steps] + [run.state.memory[0][0] if "sarsa" in agent else 0]
    columns = np.array(actions) if "sarsa" in agent else np.zeros(601, int)
    for k, (state, _, reward, after, ended, _) in enumerate(steps):
        target = reward + (0 if ended else GAMMA * table[after, columns[k + 1]])
        traces[state, columns[k]] += 1
        table += ALPHA * (target - table[state, columns[k]]) * traces
        traces *= 0 if ended else GAMMA * 0.9
    np.testing.assert_allclose(run.table(), table, atol=1e-4)  # Faint traces are dropped.


@pytest.mark.filterwarnings("error")
def test_a_run_that_diverges_is_not_left_out_of_the_mean():
    how = {"agent": "td-lambda", "traces": "accumulating", "lambda_": 1, "alpha": 1}
    how |= {"policy": "random", "steps": 20_000}
    assert rltui.train("cliff", **how).error.rms == np.inf
    assert not np.isfinite(rltui.compare("cliff", runs=3, **how)[0].error.mean[-1])


def test_dyna_q_plus():
    run, steps = lived(400, agent="dyna-q-plus", planning=3, bonus=0.05)
    q, model, tried_at, visited = np.zeros((12, 4)), defaultdict(dict), Counter(), []

    def learn(pair, reward, after, ended):
        q[pair] += ALPHA * (
            reward + GAMMA * q[after, : CHOICES[after]].max() * (not ended) - q[pair]
        )

    for now, (state, action, *outcome, _) in enumerate(steps):
        pair, outcome = (state, action), tuple(outcome)
        learn(pair, *outcome)
        if outcome not in model[pair]:
            model[pair] = {outcome: 0} | dict.fromkeys(model[pair], 0)
        model[pair][outcome] += 1
        tried_at[pair] = now
        visited += [state] * (state not in visited)
        for turn in range(3 * now, 3 * now + 3):
            one, two = np.array(draw(key_for(0), THINKING, turn)) / VARIATES
            state = visited[int(one * len(visited))]
            pair = state, int(two * CHOICES[state])
            seen = list(Counter(model[pair]).elements()) or [(0, state, False)]
            reward, *rest = seen[draw(key_for(0), IMAGINING, turn)[0] * len(seen) // VARIATES]
            learn(pair, reward + 0.05 * (now - tried_at[pair]) ** 0.5, *rest)
    np.testing.assert_allclose(run.table(), q)


def test_the_bonus_keeps_q_above_q_star_and_says_so(cli):
    how = "train", "dyna-maze", "--agent", "dyna-q-plus", "--steps", 50_000, "--format", "json"
    plus, plain = cli(*how), cli(*how, "--bonus", 0)
    assert plain.json["error"]["max"] < 1e-6 < 0.05 < plus.json["error"]["rms"]
    assert "above Q*" in plus.err
    assert not plain.err


@pytest.mark.parametrize("planning", [0, 3])
def test_prioritised_sweeping(planning):
    run, steps = lived(500, agent="sweeping", planning=planning)
    q, model, queue = np.zeros((12, 4)), defaultdict(Counter), {}

    def target(pair):
        total = sum(
            count * (reward + (0 if ended else GAMMA * q[after, : CHOICES[after]].max()))
            for (reward, after, ended), count in reversed(model[pair].items())
        )
        return total / model[pair].total()

    def update(pair):
        q[pair] = target(pair)
        for other, seen in model.items():
            priority = abs(target(other) - q[other])
            if any(each[1] == pair[0] for each in seen) and priority > 1e-7 * abs(q[other]):
                queue[other] = max(priority, queue.get(other, 0))

    for state, action, *outcome, _ in steps:
        model[state, action][tuple(outcome)] += 1
        update((state, action))
        for _ in range(planning):
            if queue:
                del queue[first := max(sorted(queue), key=queue.get)]
                update(first)
    np.testing.assert_allclose(run.table(), q)


def test_sweeping_needs_fewer_steps_than_dyna_q():
    sweeping, dyna = rltui.compare(
        "dyna-maze", agent=["sweeping", "dyna-q"], alpha=1, planning=5, runs=10, steps=3000
    )
    assert sweeping.error.mean.mean() < dyna.error.mean.mean()


def test_sweeping_follows_a_new_discount_through_its_model():
    run = Run(setup := setup_of("dyna-maze", agent="sweeping", planning=1000))
    run.advance(20_000)
    run.switch(setup.with_values({"gamma": 0.5}))
    run.advance(20_020)
    assert np.nanmax(np.abs(run.table() - run.task.reference.table)) < 1e-6


def test_actor_critic():
    (run, steps), v, h = lived(2000, agent="actor-critic"), np.zeros(12), np.zeros((12, 4))

    def policy(state):
        weights = np.exp(h[state]) * (np.arange(4) < CHOICES[state])
        return weights / weights.sum()

    surprise = np.zeros(4)
    for state, action, reward, after, ended, _ in steps:
        error = reward + GAMMA * v[after] * (not ended) - v[state]
        gradient = np.eye(4)[action] - policy(state)
        v[state] += ALPHA * error
        h[state] += ALPHA * error * gradient
        surprise += gradient
    np.testing.assert_allclose(run.table()[:, 0], v)
    for state in {step[0] for step in steps}:
        np.testing.assert_allclose(run.actor().chances[state], policy(state))
    assert np.abs(surprise).max() < 3 * (2000 / 4) ** 0.5  # Actions were drawn from π.


def test_the_actor_finds_the_best_policy_and_reports_it(cli):
    found, exact = rltui.train("four-by-three", agent="actor-critic"), rltui.solve("four-by-three")
    assert (found.goal, found.q) == ("V*", None)
    assert (found.chances * exact.best).sum(axis=-1)[0, :3].min() > 0.85
    assert np.isnan(found.chances[[1, 0], [1, 3]]).all()  # A wall and an end.
    how = "train", "racing-car", "--agent", "actor-critic", "--gamma", 0.5
    printed = cli(*how, "--format", "json").json
    assert (
        printed["policy"]
        == cli("solve", "racing-car", "--gamma", 0.5, "--format", "json").json["policy"]
    )
    assert sum(each["cool"] for each in printed["chances"].values()) == pytest.approx(1)
    assert "chance_fast" in cli(*how, "--format", "csv").out
    assert "\nπ " in cli(*how).out


def test_the_actor_survives_huge_rewards_and_edits():
    run = Run(setup := setup_of("step_reward = -1e6\n---\nS#.\n..G", agent="actor-critic"))
    run.advance(500)
    run.switch(setup._replace(world=setup_of("step_reward = -1e6\n---\nS..\n.GG").world))
    np.testing.assert_allclose(run.actor().chances.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"agent": "n-step", "n": 4, "alpha": 0.3}, 0.268),
        ({"agent": "td-lambda", "lambda_": 0.9, "alpha": 0.2, "traces": "accumulating"}, 0.285),
    ],
)
def test_the_nineteen_state_walk(options, error):
    """Sutton & Barto's figures in sections 7.1 and 12.2, as read off a public reproduction."""
    cells = f"-1{' .' * 9} S{' .' * 9} 1"
    walk = rltui.parse(cells, gamma=1, paid="on-entry", actions=["W", "E"])
    (curve,) = rltui.compare(walk, runs=1000, episodes=10, **options)
    assert curve.error.mean.mean() == pytest.approx(error, abs=0.01)


@pytest.mark.parametrize(("agent", "rewards"), [("dyna-q-plus", 365), ("dyna-q", 297)])
def test_the_shortcut_maze(agent, rewards):
    """Sutton & Barto's figure in section 8.3, as read off a public reproduction."""
    maze = rltui.load("shortcut-maze", change_at=[3000])
    how = {"alpha": 1, "epsilon": 0.1, "planning": 50, "starts": "start", "max_steps": None}
    runs = [rltui.train(maze, agent=agent, steps=6000, seed=seed, **how) for seed in range(10)]
    assert np.mean([run.episodes for run in runs]) == pytest.approx(rewards, abs=12)


@pytest.mark.parametrize(
    ("agent", "line"),
    [
        ("n-step", "G over 2 steps from (0,0) = -1 + 0.5 × (-1) + 0.5^2 × 0 = -1.5"),
        ("mc-control", "G from the first visit to (0,1), E = -1 + 0.5 × 8 = 3"),
        ("sweeping", "Planning moves Q((0,0), E) from -1.5 to 0.5"),
    ],
)
def test_the_working_is_shown(cli, agent, line):
    Path("w.txt").write_text(CORRIDOR)
    printed = cli("train", "w.txt", "--agent", agent, "--n", 2, "--steps", 3, "--explain")
    assert line in printed.out + printed.err


def test_results_list_a_rare_option_only_where_it_matters():
    rare = {"n", "bonus", "traces"}
    assert not rare & set(rltui.train("cliff", agent="td-lambda", steps=1).settings)
    assert rare & set(rltui.train("cliff", agent="n-step", steps=1).settings) == {"n"}
    curves = rltui.compare("cliff", agent=["td", "n-step"], runs=1, steps=1)
    assert [rare & set(curve.settings) for curve in curves] == [{"n"}, {"n"}]


@pytest.mark.parametrize(
    ("name", "value"), [("n", 0), ("n", 1025), ("n", 1.5), ("bonus", -1), ("traces", "dutch")]
)
def test_bad_options(name, value):
    with pytest.raises(rltui.InputError, match=name):
        rltui.train("cliff", **{name: value})


@pytest.mark.parametrize(
    ("agent", "keys", "words"),
    [
        ("n-step", "s", "Nothing is updated until 4"),
        ("n-step", "s,s,s,s", "4 rewards + γⁿ"),
        ("n-step", "c,tab,tab,tab,[1],enter", "n-step TD n=1"),
        ("actor-critic", "s", "25.0% → "),
        ("actor-critic", "s", "H ← H + α δ ∇ ln π"),
        ("dyna-q-plus", "s", "R + κ √τ"),
        ("sweeping", "s", "|target − Q| first"),
        ("actor-critic", "s,v", "chance of each action"),
    ],
)
async def test_the_screen_shows_what_is_its_own(open_app, agent, keys, words):
    async with open_app("four-by-three", agent=agent) as user:
        assert words in await user.press(keys)
