"""Short rows, long rows, comments and column names, in every separator."""

import random

import pytest

import rltui
from rltui import InputError
from rltui.world.text.experience import read_experience
from rltui.world.text.policies import parse_policy
from rltui.world.text.values import parse_values

SEPARATORS = [",", ";", "\t", " ", "  ", " | "]


def read_steps(text):
    """Return (state, reward, next state, how the step ends its episode) for each step."""
    world, experience = read_experience(text, "steps", None)
    steps, names = experience.steps, world.names.states
    return [
        (names[state], reward, names[next_state], "terminated" if ended else "truncated" * int(cut))
        for state, reward, next_state, ended, cut in zip(
            steps.state, steps.reward, steps.next, steps.ended, steps.cut, strict=True
        )
    ]


def join_rows(rows, separator):
    return "".join(separator.join(row.split()) + "\n" for row in rows)


def test_aligned_blank_episode_continues_the_episode():
    text = """\
episode  state  reward  next
1        3      0       4
         4      0       5
         5      1
2        3      0       2
"""
    assert read_steps(text) == [
        ("3", 0, "4", ""),
        ("4", 0, "5", ""),
        ("5", 1, "5", "terminated"),
        ("3", 0, "2", "truncated"),
    ]


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize(
    "rows",
    [
        ["episode state reward next", "1 3 0 4", "4 0 5"],
        ["step state reward next", "1 3 0 4", "4 0 5"],
        ["state action reward next", "1 go 0 2", "2 go 1"],
        ["state action reward next", "A go 0 B", "B 0 A"],
        ["state action reward next done", "A go 0 B no", "B go 1 yes"],
        ["state action reward next", "A go 0 B", "B go 0 A extra"],
    ],
)
def test_row_with_uncertain_columns_is_refused(rows, separator):
    with pytest.raises(InputError, match=r"steps:3: this row (has \d cells|is a cell short)"):
        read_steps(join_rows(rows, separator))


def test_extra_word_is_not_joined_to_the_last_name():
    with pytest.raises(InputError, match=r":2: this row has more cells .* 'B extra'"):
        read_steps("state  reward  next\nA  0  B extra\nB  1  end")


def test_dropping_one_cell_never_shifts_the_columns():
    """An aligned table with a blank cell is refused, or means what it does as CSV."""
    rng, accepted_count = random.Random(0), 0
    for _ in range(300):
        header = rng.sample(["episode", "state", "action", "reward", "next", "done"], 6)
        rows = [[str(rng.randrange(2)) for _ in header] for _ in range(3)]
        rng.choice(rows)[rng.randrange(6)] = ""
        align = rng.choice([str.ljust, str.rjust])
        aligned = "\n".join("".join(align(cell, 9) for cell in row) for row in [header, *rows])
        try:
            steps = read_steps(aligned)
        except InputError:
            continue
        accepted_count += 1
        assert steps == read_steps("\n".join(map(",".join, [header, *rows]))), aligned
    assert accepted_count > 100


def test_cell_coordinates_do_not_make_up_for_a_missing_cell():
    with pytest.raises(InputError, match=":2: this row has 2 cells"):
        rltui.parse("state,action,next\n(0,0),B")


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("comment", ["  # the long way", " # a, b; c", '\t# 5" wide', " # note"])
def test_trailing_comment_is_ignored_in_every_kind_of_file(separator, comment):
    def format_table(*rows):
        return join_rows(rows, separator).replace("\n", f"{comment}\n")

    text = format_table("state action reward next", "A go 0 B", "A stop 0 end", "B go 10 end")
    world = rltui.parse(text)
    assert world.names.states == ("A", "B", "end")
    assert read_steps(text)[0] == ("A", 0, "B", "truncated")
    assert parse_values(format_table("state value", "A 9", "B 10"), "v", world)[0] == 9
    assert parse_values(format_table("A 9", "B 10"), "v", world)[0] == 9
    policy = parse_policy(format_table("state action", "A stop"), "p", world)
    assert policy.entries[0].tolist() == [0, 1]


@pytest.mark.parametrize(
    "cell", ["B #long", "B# long", "B // long", "B % long", "end #done", "end."]
)
def test_other_comment_styles_make_no_new_state(cell):
    with pytest.raises(InputError, match=r":2: .* '(B|end)'"):
        read_steps(f"state,reward,next\nA,0,{cell}\nB,10,end")


def test_hash_in_a_quoted_or_numbered_name_is_text():
    world = rltui.parse('state,next\n"a # b",room #2\nroom #2,C#')
    assert world.names.states == ("a # b", "room #2", "C#")


@pytest.mark.parametrize("text", ["state,value\ncool,3,5\nwarm,2,5", "cool,3\nwarm,2,5"])
def test_extra_cell_in_values_is_refused(text):
    with pytest.raises(InputError, match=":2: this row has 3 cells"):
        parse_values(text, "values", rltui.load("racing-car"))


@pytest.mark.parametrize(
    "header",
    [
        "s,a,r,sp",
        "observation,action,reward,next_observation",
        "obs,act,rew,new_obs",
        "observations,actions,rewards,next_observations",
        "s_t,a_t,r_{t+1},s_{t+1}",
    ],
)
def test_common_column_names(header):
    assert read_steps(f"{header}\n1,1,6,2") == [("1", 6, "2", "truncated")]


@pytest.mark.parametrize(
    ("columns", "truncating", "terminating"),
    [
        ("terminated,truncated", "False,True", "True,True"),
        ("done,truncated", "True,True", "True,False"),
        ("terminated,truncated,done", "0,1,1", "1,0,1"),
    ],
)
def test_truncated_column_truncates_the_episode(columns, truncating, terminating):
    text = f"state,reward,next,{columns}\na,2,a,{truncating}\na,4,b,{terminating}"
    assert read_steps(text) == [("a", 2, "a", "truncated"), ("a", 4, "b", "terminated")]


@pytest.mark.parametrize("row_count", [0, 2, 40_000])
def test_unclosed_quote_is_reported_at_its_line(row_count):
    with pytest.raises(InputError, match=r":3: a quote .* is not closed"):
        rltui.parse('state,next,note\na,b,\nb,c,"open' + "\nc" * row_count + "\ncdef" * row_count)


@pytest.mark.parametrize(
    "text",
    [
        "# a small decision\nHome : [Park, Work]\nPark = 2\nWork = 5",
        "# Transitions (MDP)\n3 3 4\n0 0 1 0.5 go\n0 0 2 0.5 go\n1 0 1 1\n2 0 2 1",
        "// exported\n2 2\n0 1 1\n1 1 1",
        "home -> park\npark -> work",
    ],
)
def test_foreign_world_format_is_named(text):
    with pytest.raises(InputError, match="neither a map nor a table"):
        rltui.parse(text)


def test_row_that_begins_with_a_hash_is_refused_with_a_world_too():
    text = "episode,state,action,reward,next\n1,cool,slow,1,cool\n#1,cool,fast,2,warm"
    with pytest.raises(InputError, match=":3: this line could be a comment or a row"):
        read_experience(text, "steps", rltui.load("racing-car"))


@pytest.mark.parametrize("reward", ["-1.200,5", "-1 200,5", "-1\u202f200.5"])
def test_grouped_thousands(reward):
    assert read_steps(f"state;reward;next\na;{reward};end")[0][1] == -1200.5


def test_gymnasium_tuples_may_include_truncated():
    steps = [("a", "go", 2, "a", False, True), ("a", "go", 4, "b", True, False)]
    assert rltui.train(experience=steps, agent="td").episodes == 2
