"""Each argument of the Python API is honored or refused."""

from pathlib import Path

import numpy as np
import pytest

import rltui
from rltui.world import bundled

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SHORT_RUNS = {"runs": 2, "steps": 20}
EXPERIENCE = [("A", "go", 1, "end")]


@pytest.mark.parametrize(
    ("function", "keywords", "message"),
    [
        (rltui.make_env, {"seed": 1}, r"env.reset\(seed="),
        (rltui.make_env, {"alpha": 0.1}, "alpha is an option of train and compare"),
        (rltui.make_env, {"lambda_": 0.1}, "lambda_ is an option of train and compare"),
        (rltui.make_env, {"gamma": 0.5}, "gamma has no effect"),
        (rltui.make_env, {"max_step": 5}, "did you mean 'max_steps'"),
        (rltui.solve, {"rounds": True}, "add sweeps, tolerance or method"),
        (rltui.solve, {"sweeps": 1, "in_place": "no"}, "in_place must be True or False"),
        (rltui.solve, {"sweeps": 9, "rounds": 3}, "rounds must be True or False"),
        (rltui.solve, {"epsilon": 0.1}, "not of solve"),
        (rltui.solve, {"sweep": 2}, "did you mean 'sweeps'"),
        (rltui.train, {"policy": "optimal"}, "policy has no effect on Q-learning"),
        (rltui.train, {"max_steps": np.array([1, 2])}, "max_steps must be a number"),
        (rltui.compare, {"n": range(1, 3), **SHORT_RUNS}, "n has no effect on Q-learning"),
        (rltui.compare, {"alpha": [], **SHORT_RUNS}, "alpha is empty"),
        (rltui.compare, {"seed": range(10**12), **SHORT_RUNS}, "more than 64 curves"),
        (rltui.compare, {"threads": 0, **SHORT_RUNS}, "threads must be"),
        (rltui.vary, {"setting": "gamma", "low": 0, "high": 1, "gamma": 1}, "gamma is varied"),
    ],
)
def test_an_argument_that_cannot_be_honored_is_refused(function, keywords, message):
    with pytest.raises(rltui.InputError, match=message):
        function("cliff", **keywords)


def test_arguments_that_do_not_fit_the_source_are_refused():
    with pytest.raises(rltui.InputError, match="max_steps has no effect on experience"):
        rltui.train(experience=EXPERIENCE, max_steps=5)
    with pytest.raises(rltui.InputError, match="paid is a setting of a world"):
        rltui.train(experience=EXPERIENCE, paid="on-entry")
    with pytest.raises(rltui.InputError, match="step_reward is a setting of maps"):
        rltui.solve(rltui.from_arrays([[[1]]], 1, 0.5), step_reward=1)
    with pytest.raises(rltui.InputError, match="not ndarray; use from_arrays"):
        rltui.solve(np.eye(3))
    with pytest.raises(rltui.InputError, match="reset takes no options"):
        rltui.make_env("cliff").reset(options={"start": 3})


def test_an_option_that_the_agent_does_not_use_is_reported():
    with pytest.warns(UserWarning, match="planning has no effect on Q-learning") as caught:
        rltui.train("cliff", planning=5, steps=1)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "settings",
    [
        {"gamma": np.float32(0.5)},
        {"gamma": np.array(0.5), "step_reward": np.int64(-1)},
        {"slip": {"back": 0.25}},
        {"paid": "on-entry", "tiles": {"G": {"reward": 5}}},
        {"wind": np.array([0, 1, 0])},
    ],
)
def test_every_function_takes_the_worlds_settings(folder, settings):
    text = "gamma = 0.9\n---\nS . .\n. . G"
    Path("map.txt").write_text(text, encoding="utf-8")
    changed = rltui.parse(text, **settings)

    def compute_results(source, **keywords):
        (curve,) = rltui.compare(source, **SHORT_RUNS, **keywords)
        return [
            rltui.solve(source, **keywords).q.tolist(),
            rltui.train(source, steps=200, **keywords).q.tolist(),
            curve.error.mean.tolist(),
        ]

    expected = compute_results(changed)
    assert expected[0] != compute_results("map.txt")[0]
    assert compute_results("map.txt", **settings) == expected
    assert compute_results(rltui.parse(text), **settings) == expected
    rltui.save(changed, "saved.txt")
    assert compute_results("saved.txt") == expected


def test_settings_apply_to_an_mdp_an_environment_and_vary():
    assert rltui.solve(rltui.from_arrays([[[1]]], 1, 0.9), gamma=0.5).values.tolist() == [2]
    env = rltui.make_env(rltui.parse("S . G"), step_reward=-3, max_steps=np.int64(1))
    env.reset(seed=0)
    assert env.step(1)[:4] == (1, -3, False, True)
    (only_range,) = rltui.vary("racing-car", "rewards.warm", 0, 0.1, gamma=0).ranges
    assert only_range.tables.values[0] == 2


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("alpha", np.linspace(0.1, 0.5, 3), [0.1, 0.3, 0.5]),
        ("alpha", (0.1, "1/n"), [0.1, "1/n"]),
        ("alpha", np.float32(0.5), [0.5]),
        ("alpha", {0.5, 0.25}, [0.25, 0.5]),
        ("n", range(1, 4), [1, 2, 3]),
        ("n", 2 ** np.arange(3), [1, 2, 4]),
        ("gamma", np.array([0.5, 0.9]), [0.5, 0.9]),
        ("initial", np.linspace(0, 1, 2), [0, 1]),
        ("initial", np.zeros((3, 4)), ["array"]),
        ("policy", ("random", "optimal"), ["random", "optimal"]),
        ("policy", [np.zeros((3, 4), int), np.ones((3, 4), int)], ["array", "array"]),
        ("paid", ["in-state", "on-entry"], ["in-state", "on-entry"]),
    ],
)
def test_compare_has_a_labelled_curve_for_each_value(name, values, expected):
    curves = rltui.compare("four-by-three", agent="n-step", **SHORT_RUNS, **{name: values})
    assert [curve.settings[name] for curve in curves] == pytest.approx(expected)
    assert len({curve.label for curve in curves}) == len(expected)
    assert len({tuple(curve.error.mean) for curve in curves}) == len(expected)


def test_a_label_names_the_agent_and_what_varies():
    curves = rltui.compare("cliff", alpha=np.linspace(0.1, 0.5, 3), **SHORT_RUNS)
    assert curves[1].label == "Q-learning, alpha 0.3"
    assert "Q-learning, alpha 0.3 | Q-learning, alpha 0.5>" in repr(curves)
    curves = rltui.compare("cliff", agent=("sarsa", "q"), **SHORT_RUNS)
    assert [curve.label for curve in curves] == ["SARSA", "Q-learning"]


def test_every_repr_is_short():
    assert repr(rltui.load("cliff")) == "<World 'Cliff': 4×12 cells; actions N, E, S, W; gamma 1>"
    world = rltui.load("racing-car", title="long " * 1000)
    curves = rltui.compare(world, seed=range(30), runs=1, steps=1)
    ranges = rltui.vary(world, "gamma", 0.1, 0.2)
    for result in [
        *map(rltui.load, bundled.names()),
        rltui.from_table({state: {0: [(1, state, 0)]} for state in range(1000)}, 0.5),
        rltui.make_env(world),
        rltui.solve(world),
        rltui.solve(world, sweeps=50, rounds=True),
        rltui.train(world, steps=1),
        *(world, curves, curves[0], ranges, ranges.ranges),
    ]:
        assert len(repr(result)) < 500


def test_both_spellings_of_maximization_bias_open_the_bundled_world(cli):
    Path("lesson.txt").write_text(
        'format = 1\n[[slide]]\nworld = "maximization-bias"\ncaption = "Bias"\n', encoding="utf-8"
    )
    expected = rltui.load("maximisation-bias")
    assert rltui.load("maximization-bias").text == expected.text
    assert rltui.make_env("maximization-bias").action_names == expected.actions
    assert cli("worlds", "maximization-bias").out == expected.text
    assert cli("solve", "maximization-bias") == cli("solve", "maximisation-bias")
    assert expected.title in cli("snapshot", "lesson.txt").out


def test_toml_1_1_is_read_on_every_python(cli):
    assert rltui.parse("slip = { side = 0.2, }\n---\nS.G").settings.slip.side == 0.2
    with_comma = cli("solve", "cliff", "--set", "slip={side=0.2,}", "--format", "json")
    assert with_comma.json == cli("solve", "cliff", "--set=slip={side=0.2}", "--format=json").json
