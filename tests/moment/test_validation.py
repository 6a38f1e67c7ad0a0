"""Every field of a moment or slide, and every flag beside one, is honored or refused."""

import re
from pathlib import Path

import pytest

from rltui.errors import InputError
from rltui.moment import script as script_module
from rltui.moment.file import moment_text, read_moment
from rltui.playback.messages import GoTo, Reset

MAP = "world = 'S . G'\n"
TABLE = """world = '''
state,action,next,chance,reward
A,walk,B,1,0
B,jump,A,0.5,0
B,jump,end,0.5,1
'''
"""
STEPS = 'world = ""\nsteps = "state,action,reward,next\\nA,go,1,end\\n"\n'
FAILING_AGENT = """import numpy as np

class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.table = np.zeros((states, actions))

    def choose(self, state):
        return 0

    def update(self, state, action, reward, next_state, ended):
        raise KeyError("broken")
"""


def assert_refused(result, pattern):
    assert (result.status, result.out) == (2, "")
    assert re.search(pattern, result.err), result.err


def format_drive(action, outcome):
    return f'log = [{{ do = "drive", actions = ["{action}"], outcome = {outcome} }}]'


@pytest.mark.parametrize(
    ("line", "world", "pattern"),
    [
        (format_drive("E", 99), MAP, r"a.run:2:.*outcome must be from 0 to 0 .*not 99"),
        (format_drive("walk", 1), TABLE, r"outcome must be from 0 to 0 for 'walk' .*step 0"),
        (format_drive("jump", 0), TABLE, r"has no action 'jump'"),
        ("view = { cursor = [0, 3] }", MAP, r"a.run:2:.*cursor \(0, 3\) is off the map"),
        ("view = { corner = [1, 0] }", MAP, r"a.run:2:.*corner \(1, 0\) is off the map"),
        ("view = { step_size = 99 }", MAP, r"a.run:2:.*view.step_size"),
        ("view = { mode = 'edit' }", TABLE, r"a.run:2:.*applies only to a map"),
        ("view = { mode = 'drive' }", STEPS, r"a.run:2:.*does not apply to given steps"),
        ("view = { playing = 1 }", STEPS, r"a.run:2:.*playing needs a world"),
        ("compare = { agent = 'q, sarsaa' }", MAP, r"a.run:2:.*unknown agent 'sarsaa'"),
        ("steps_name = 'a.csv'", MAP, r"a.run:2:.*without steps"),
    ],
)
def test_invalid_moment_field_is_refused(cli, line, world, pattern):
    Path("a.run").write_text(f"format = 1\n{line}\n{world}")
    assert_refused(cli("snapshot", "a.run"), pattern)


@pytest.mark.parametrize(
    ("lines", "pattern"),
    [
        ("compare = { agent = 'q, sarsaa' }", "unknown agent 'sarsaa'"),
        ("compare = { agent = 'mine.py:Agent' }", "never runs code"),
        ("compare = { alpah = 0.5 }", "unknown option 'alpah'"),
        ("compare = { epsilon = '0.1, 7' }", "epsilon"),
        ("compare = { runs = 0 }", "runs must be"),
        ("compare = { length = '5 years' }", "unknown unit"),
        ("compare = { seed = '1,2,3,4,5,6,7' }", "7 curves"),
        ("until = 5\ncompare = { agent = 'q' }", "until does not apply"),
        ("view = { cursor = [9, 9] }", "off the map"),
        ("agent = 'td'\noptions = { agent = 'q' }", "conflicts with options.agent"),
        ("step = 2\npage = 'plan'\nplan = { step = 3 }", "conflicts with plan.step"),
        ("page = 'mean'\nview = { page = 'plan' }", "conflicts with view.page"),
        (format_drive("E", 99), "outcome must be"),
    ],
)
def test_invalid_later_slide_is_refused_with_its_line(cli, lines, pattern):
    Path("lesson.txt").write_text(f"[[slide]]\n{MAP}[[slide]]\n{lines}\n")
    assert_refused(cli("snapshot", "lesson.txt"), rf"^lesson.txt:4:1: .*{pattern}")


COMPARISON = "compare = {{ agent = '{}', alpha = '{}', runs = 2, length = '20' }}"


@pytest.mark.parametrize(
    ("slide", "flags", "equivalent_slide"),
    [
        ("page = 'plan'\nstep = 1", "--steps 2", "page = 'plan'\nstep = 2"),
        ("page = 'mean'", "--steps 7", "page = 'mean'\nstep = 7"),
        (
            "page = 'mean'\nstep = 5",
            "--alpha 0.25 --seed 3",
            "page = 'mean'\nmean = { step = 5, alphas = ['0.25'], seed = 3 }",
        ),
        (
            COMPARISON.format("q, sarsa", "0.1, 0.2"),
            "--agent td --alpha 0.9",
            COMPARISON.format("td", "0.9"),
        ),
    ],
)
def test_flag_applies_to_the_slides_page(cli, slide, flags, equivalent_slide):
    Path("lesson.txt").write_text(f"[[slide]]\n{MAP}{equivalent_slide}\n")
    expected = cli("snapshot", "lesson.txt").out
    Path("lesson.txt").write_text(f"[[slide]]\n{MAP}{slide}\n")
    assert cli("snapshot", "lesson.txt").out != expected
    assert cli("snapshot", "lesson.txt", *flags.split()).out == expected


def test_steps_flag_is_refused_on_the_compare_page(cli):
    Path("lesson.txt").write_text("[[slide]]\ncompare = { agent = 'q' }\n")
    assert_refused(cli("snapshot", "lesson.txt", "--steps", 5), "^--steps: the compare page")


def test_added_slide_keeps_its_page_after_a_comparison(cli):
    keys = "4,down,down,down,down,down,[2],down,[9],enter,1,A,[Caption],enter"
    assert cli("snapshot", "racing-car", "--keys", keys).status == 0
    assert "[1 Learn]" in cli("snapshot", "my-lesson.txt").out


@pytest.mark.parametrize(
    "flags",
    [
        "--steps 5",
        "--keys s,v",
        "--keys d,up",
        "--keys 4,[agent.py:Agent],enter",
    ],
)
def test_snapshot_fails_with_the_line_of_the_agents_exception(cli, flags):
    Path("agent.py").write_text(FAILING_AGENT)
    result = cli("snapshot", "--agent", "agent.py:Agent", *flags.split(), "-o", "frame.svg")
    assert_refused(result, r"^agent.py:11: KeyError.*raise KeyError")
    assert not Path("frame.svg").exists()


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        ("x,enter,[missing/a.json],enter", "cannot write the file"),
        ("x,enter,[a.png],enter", "cannot be written as PNG"),
        ("w,[open],enter,[missing.txt],enter", "there is no file"),
    ],
)
def test_snapshot_fails_if_a_file_operation_fails(cli, keys, pattern):
    assert_refused(cli("snapshot", "--keys", keys), pattern)


def test_snapshot_shows_the_message_of_an_inapplicable_key(cli):
    result = cli("snapshot", "--keys", "U")
    assert result.status == 0
    assert "nothing has been reset" in result.out


def format_log(command_count):
    commands = (
        f'{{ do = "go", step = {index + 1} }}' if index % 2 == 0 else '{ do = "reset" }'
        for index in range(command_count)
    )
    return f"format = 1\nlog = [{', '.join(commands)}]\n{MAP}"


def test_log_past_the_limit_is_refused_before_parsing(monkeypatch):
    monkeypatch.setattr("tomli.loads", pytest.fail)
    with pytest.raises(InputError, match=r"a.run:2:1: .*up to 20,000 commands"):
        read_moment(format_log(20_001), "a.run")


def test_full_log_can_be_stepped_saved_and_reopened(monkeypatch):
    monkeypatch.setattr(script_module, "MAX_COMMANDS", 6)
    monkeypatch.setattr("rltui.moment.file.MAX_COMMANDS", 6)
    moment = read_moment(format_log(6), "a.run")
    script = moment.script.after(GoTo(42))
    reopened = read_moment(moment_text(moment._replace(script=script)), "a.run")
    assert reopened.script.log == script.log
    with pytest.raises(InputError, match="up to 6 commands"):
        script.after(Reset())


def test_histories_share_events_without_affecting_each_other():
    script = read_moment(f"format = 1\n{MAP}", "a.run").script
    base = script.shown.driven([0, 1])
    first, second = base.driven([2]), base.driven([3])
    actions = [[event.action for event in history.events] for history in (base, first, second)]
    assert actions == [[0, 1], [0, 1, 2], [0, 1, 3]]
    assert first.events._buffer is base.events._buffer  # Appending did not copy.
    assert not script.shown.events


def test_compare_refuses_an_option_that_no_agent_uses(cli):
    result = cli("compare", "cliff", "--n", 1, "--n", 2, "--runs", 2, "--steps", 5)
    assert_refused(result, "n has no effect on Q-learning")


def test_moment_opens_with_a_comparison_form_left_by_another_world():
    moment = read_moment(f"format = 1\n{TABLE}compare = {{ step_reward = '-1, -2' }}\n", "a.run")
    assert moment.compare["step_reward"] == "-1, -2"
