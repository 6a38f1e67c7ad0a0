"""Updates worked out on paper. The world is a corridor, and the only action is east."""

import numpy as np
import pytest

import rltui
from rltui.agents.schedule import rate, read_schedule
from rltui.run.run import Run
from rltui.run.training import Length, Training
from rltui.world.compass import EXIT, MOVES
from tests.support.worlds import setup_of

CORRIDOR = "gamma = 0.5\nstep_reward = -1\nactions = ['E']\n---\nS . 8\n"


@pytest.mark.parametrize(
    ("agent", "options", "steps", "expected"),
    [
        ("td", {}, 3, [-0.5, -0.5, 4]),
        ("td", {}, 6, [-0.875, 0.25, 6]),
        ("q", {}, 6, [-0.875, 0.25, 6]),
        ("sarsa", {}, 6, [-0.875, 0.25, 6]),
        ("expected-sarsa", {}, 6, [-0.875, 0.25, 6]),
        ("td", {"initial": 2}, 3, [1, 1, 5]),
        ("td", {"alpha": "1/n"}, 6, [-1.25, 1, 8]),
        ("mc", {}, 2, [0, 0, 0]),
        ("mc", {}, 3, [0.25, 1.5, 4]),
        ("mc", {"max_steps": 2, "initial": 4}, 2, [1.75, 2.5, 4]),
        ("td-lambda", {"lambda": 0.5}, 3, [-0.375, 0.5, 4]),
        ("sarsa-lambda", {"lambda": 0.5}, 3, [-0.375, 0.5, 4]),
        ("model", {}, 3, [0.5, 3, 8]),
        ("dyna-q", {"planning": 1000}, 3, [0.5, 3, 8]),
    ],
)
def test_tables_on_paper(agent, options, steps, expected):
    result = rltui.train(
        rltui.parse(CORRIDOR), agent=agent, steps=steps, **{"alpha": 0.5, **options}
    )
    np.testing.assert_allclose(result.values[0], expected)


def steps_of(setup, count):
    return np.concatenate([part.steps for part in Training(setup, Length(count), keep_steps=True)])


@pytest.mark.parametrize("agent", ["q", "sarsa", "expected-sarsa"])
def test_every_step_follows_its_equation(agent):
    setup = setup_of("four-by-three", agent=agent, epsilon=0.3, max_steps=7)
    steps, q, n = steps_of(setup, 3000), np.zeros((12, 4)), np.zeros((12, 4))
    for step, following in zip(steps, steps[1:], strict=False):  # noqa: RUF007
        pair, row = (
            (step["state"], step["action"]),
            q[step["next"], : 1 if step["next"] in (3, 7) else 4],
        )
        later = {"q": row.max(), "expected-sarsa": 0.7 * row.max() + 0.3 * row.mean()}.get(agent)
        if agent == "sarsa":
            later = step["next_value"] if step["cut"] or step["ended"] else row[following["action"]]
            assert step["ended"] or np.isclose(later, row).any()
        n[pair] += 1
        q[pair] += 30 / (29 + n[pair]) * (step["reward"] + later * (not step["ended"]) - q[pair])
        assert (step["n"], step["new"]) == pytest.approx((n[pair], q[pair]))


def test_double_q_values_with_the_table_that_did_not_choose():
    run, mattered = Run(setup_of("four-by-three", agent="double-q", alpha=0.5, initial=1)), 0
    for number in range(1, 600):
        before = run.state.memory.tables.copy()
        run.advance(number)
        step, changed = run.state.journal.steps[0], np.argwhere(run.state.memory.tables != before)
        if len(changed) and not step["ended"]:
            offered = before[:, step["next"], : run.task.mdp.choices[step["next"]]]
            chooser, valuer = offered[changed[0, 0]], offered[1 - changed[0, 0]]
            assert step["next_value"] in valuer[chooser == chooser.max()]
            mattered += step["next_value"] not in (chooser.max(), valuer.max())
    assert mattered > 20


@pytest.mark.parametrize("agent", ["td-lambda", "sarsa-lambda"])
def test_a_second_visit_replaces_the_trace(agent):
    # Each step bumps and pays 1. With a trace of 1, V goes 0.5, 0.875, 1.15625.
    world = rltui.parse("S # G", gamma=0.5, step_reward=1, actions=["E"])
    result = rltui.train(world, agent=agent, alpha=0.5, lambda_=1, steps=3)
    assert result.values[0, 0] == 1.15625


@pytest.mark.parametrize("agent", ["td-lambda", "sarsa-lambda"])
def test_every_step_follows_its_replacing_traces(agent):
    setup = setup_of("four-by-three", agent=agent, alpha=0.3, lambda_=0.8)
    table, traces = np.zeros((2, 12, 4))
    for step in steps_of(setup, 500):
        entry = step["state"], step["action"] if agent == "sarsa-lambda" else 0
        assert step["old"] == pytest.approx(table[entry], abs=1e-4)  # Faint traces are dropped.
        traces[entry] = 1
        table += 0.3 * (step["target"] - step["old"]) * traces
        traces *= 0 if step["ended"] else 0.8


def test_counters_sum_the_step_sizes_that_were_used():
    run = Run(setup_of(CORRIDOR, agent="td", alpha="1/n"))
    run.advance(9)
    assert run.state.counters[0, 0].tolist() == pytest.approx((3, 1 / 3, 11 / 6, 49 / 36))
    run.switch(setup_of(CORRIDOR, agent="td", alpha=0.5))
    run.advance(12)
    assert run.state.counters[0, 0].tolist() == pytest.approx((4, 0.5, 14 / 6, 58 / 36))


@pytest.mark.parametrize(
    ("agent", "options", "plain", "more"),
    [
        ("td-lambda", {"lambda": 0}, "td", {}),
        ("sarsa-lambda", {"lambda": 0, "epsilon": 0.2}, "sarsa", {"epsilon": 0.2}),
        ("dyna-q", {"planning": 0}, "q", {}),
    ],
)
def test_special_cases_are_the_simpler_agent(agent, options, plain, more):
    first = rltui.train("dragons", agent=agent, steps=5000, **options)
    np.testing.assert_array_equal(
        first.values, rltui.train("dragons", agent=plain, steps=5000, **more).values
    )


def test_a_cut_is_no_ending():
    world = rltui.parse("[tiles]\nA = { kind = 'absorbing', reward = 1 }\n---\nA")
    for agent in ("td", "q", "mc", "td-lambda", "sarsa", "double-q", "dyna-q", "model"):
        result = rltui.train(world, agent=agent, max_steps=5, steps=200_000)
        assert result.values[0, 0] == pytest.approx(10, abs=0.01), agent


def test_ties_are_broken_evenly():
    setup = setup_of("S.\n.G", epsilon=0)
    firsts = []
    for seed in range(2000):
        run = Run(setup, seed=seed)
        run.advance(1)
        firsts.append(run.state.journal.steps[0]["action"])
    np.testing.assert_allclose(np.bincount(firsts) / 2000, 0.25, atol=0.04)


def test_nothing_is_carried_across_a_reset():
    steps = steps_of(setup_of("gamma = 1\n---\nS.G", alpha=0.9), 20_000)
    assert steps["new"].max() <= 1


def test_slipping_is_independent_of_exploring():
    steps = steps_of(setup_of("four-by-three", epsilon=0.5), 300_000)
    for action in range(4):
        moved = steps["label"][(steps["action"] == action) & (steps["label"] != EXIT)]
        assert np.mean(moved != MOVES.index("NESW"[action])) == pytest.approx(0.2, abs=0.01)


def test_each_state_has_its_own_count():
    steps = steps_of(setup_of("dyna-maze", agent="td", alpha="1/n"), 5000)
    _, firsts = np.unique(steps["state"], return_index=True)
    assert firsts.max() > 100
    assert (steps["alpha"][firsts] == 1).all()


def test_random_explorers_share_their_luck():
    agents = ("q", "td", "model", "sarsa", "double-q", "dyna-q", "mc")
    lives = [
        steps_of(setup_of("dragons", agent=agent), 2000)[["state", "action", "next"]].tolist()
        for agent in agents
    ]
    assert all(life == lives[0] for life in lives)


@pytest.mark.parametrize(
    ("text", "fourth", "diverges", "converges"),
    [
        ("0.1", 0.1, True, False),
        ("1/10", 0.1, True, False),
        ("1e-2", 0.01, True, False),
        ("1/n", 0.25, True, True),
        ("1/n^2", 1 / 16, False, True),
        ("1/n**0.7", 4**-0.7, True, True),
        ("1/n^(2/3)", 4 ** (-2 / 3), True, True),
        ("1/sqrt(n)", 0.5, True, False),
        ("1/√(5+n)", 1 / 3, True, False),
        ("30 / (29 + n)", 30 / 33, True, True),
        ("1/(n+1)", 0.2, True, True),
        ("2/(4+n)^0.6", 2 / 8**0.6, True, True),
    ],
)
def test_schedules(text, fourth, diverges, converges):
    schedule = read_schedule("alpha", text)
    assert rate(schedule, 4, 4) == pytest.approx(fourth)
    assert (schedule.sum_diverges, schedule.squares_converge) == (diverges, converges)
    assert read_schedule("alpha", str(schedule)) == schedule


@pytest.mark.parametrize(
    "text",
    ["1.5", "-0.1", "0", "2/n", "1/m", "n", "nan", "1/(n-1)", "0,1", " ", "__import__('os')"],
)
def test_bad_step_sizes(text):
    with pytest.raises(rltui.InputError, match="alpha"):
        rltui.train("cliff", alpha=text)


@pytest.mark.parametrize(
    ("text", "third"),
    [
        ("1/t", 1 / 5),
        ("10/(9+K)", 10 / 14),
        ("1/sqrt(v)", 5**-0.5),
        ("1/episode", 1 / 3),
        ("0.1 + 0.9*0.5^episode", 0.1 + 0.9 / 8),
        ("0.9 * 0.5**episode + 0.1", 0.1 + 0.9 / 8),
        ("max(0.2, 0.5^episode)", 0.2),
        ("0.1+0.9*exp(-episode/2)", 0.1 + 0.9 * np.exp(-1.5)),
    ],
)
def test_schedules_as_courses_write_them(text, third):
    schedule = read_schedule("epsilon", text)
    assert rate(schedule, 5, 3) == pytest.approx(third)
    assert read_schedule("epsilon", str(schedule)) == schedule


def test_a_schedule_by_episode_holds_for_the_whole_episode():
    steps = steps_of(setup_of("random-walk", alpha="0.1+0.9*0.5^episode"), 200)
    episode = 1 + steps["ended"].cumsum() - steps["ended"]
    np.testing.assert_allclose(steps["alpha"], 0.1 + 0.9 * 0.5**episode)


def test_an_epsilon_that_decays_by_episode_ends_at_its_floor():
    how = {"agent": "sarsa", "epsilon": "0.2+0.8*0.99^episode"}
    found = rltui.train("maximisation-bias", episodes=200_000, **how)
    assert found.visits[1] / found.episodes == pytest.approx(0.1, abs=0.01)
    assert (found.goal, found.error.rms < 0.1) == ("Q^ε", True)
