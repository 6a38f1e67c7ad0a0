"""A table as people type it gives the clean table's answer, or a message that names the cause."""

import pytest

import rltui
from rltui import InputError
from tests.support.homework import RACING
from tests.world.test_tables import ANSWER, BODY, TOP, answer


def states(rows):
    return rltui.parse(rows, gamma=0.5).names.states


@pytest.mark.parametrize(
    "slip", ["warm.", "warm,", "warm:", ";warm", "'warm'", "“warm”", "`warm`", "**warm**", 'warm"']
)
def test_a_stray_mark_makes_no_new_state(slip):
    with pytest.raises(InputError, match=r":10: .* has no rows.* looks like 'warm'"):
        rltui.parse(RACING.replace("overheated", slip))
    with pytest.raises(InputError, match=r":10: .* is never a next state.* looks like 'warm'"):
        rltui.parse(RACING.replace(BODY.splitlines()[-1], f"{slip} fast overheated 1 -10"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a x b\nb\u200b x c", r":2: 'b' has no rows.* looks like 'b<U\+200B>'"),
        ("a x b\nA y b", ":3: 'A' is never a next state"),
        ("a x end.\nb x end", ":2: 'end.' would be another state than 'end'"),
        ("a go. b\nb go c", ":2: 'go.' would be another action than 'go'"),
        ("a go b\nb Go c", ":3: 'Go' would be another action than 'go'"),
        ("a go b\na go. c", ":3: 'go.' would be another action than 'go'"),
        ("1 x 2\n2.0 x 3", ":2: '2' has no rows"),
        ("a x b\n#a y b", ":3: this line could be a comment or a row"),
        ("a x b\n  #c y b", ":3: this line could be a comment or a row"),
    ],
)
def test_slips_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        rltui.parse(f"state action next\n{rows}")


def test_an_end_that_pays_may_not_have_a_lookalike():
    rows = "state next\na goal\nb Goal"
    assert states(rows) == ("a", "b", "goal", "Goal")
    with pytest.raises(InputError, match=":6: 'Goal' would be another state than 'goal'"):
        rltui.parse(f"[rewards]\ngoal = 1\n---\n{rows}")


@pytest.mark.parametrize(
    "pair", ["s s'", "s s*", "A A+", "1 -1", "5 .5", "X. X..", "X.O .XO", "#1 #2", "win win!"]
)
def test_marks_that_mean_something_are_kept(pair):
    assert states(f"state next\n{pair}\nother end")[::2] == tuple(pair.split())


def test_names_that_are_plainly_meant_are_kept():
    assert states("state next\na A\nA a") == ("a", "A")
    assert states('state next\n"#a" b\nb c') == ("#a", "b", "c")
    assert states('start = "#a"\n---\nstate next\n#a b\nb c') == ("#a", "b", "c")
    assert rltui.parse("state action next\ns a t\ns A t").actions == ("a", "A")


def test_a_hash_before_a_column_that_is_not_read():
    with pytest.raises(InputError, match=":3: this line could be a comment"):
        rltui.parse("step,state,next\n1,a,b\n#2,b,c")
    assert states("step,state,next\n#1,a,b\n#2,b,c") == ("a", "b", "c")


@pytest.mark.parametrize(
    "text", [f"```toml\n{RACING}```\n", f"{TOP}---\n```\n{BODY}```", f"\n~~~\n{RACING}~~~\n"]
)
def test_a_markdown_fence_is_passed_over(text):
    assert answer(rltui.parse(text)) == ANSWER


@pytest.mark.parametrize("slip", ["b\0", "\x1b[32mb\x1b[0m", "<i>b</i>&nbsp;"])
def test_what_a_paste_leaves_behind_makes_no_new_state(slip):
    with pytest.raises(InputError, match=r":2: .* has no rows.* looks like 'b'"):
        rltui.parse(f"state,next\na,{slip}\nb,c")


def test_an_accent_may_be_saved_either_way():
    top = 'start = "e\u0301"\n[rewards]\n"e\u0301" = 1\n---\n'
    assert states(f"{top}state next\né a\na e\u0301") == ("é", "a")


def test_chances_that_a_misspelt_action_has_parted():
    with pytest.raises(InputError, match="on line 6; spell 'Fast' and 'fast' alike"):
        rltui.parse(RACING.replace("fast", "Fast", 1))


def test_a_note_may_have_several_lines():
    rows = 'state,next,reward,note\na,b,1,"one,\n\n""two"""\nb,"c\n",2,\n'
    assert states(rows) == ("a", "b", "c")
    with pytest.raises(InputError, match=":7: reward must be"):
        rltui.parse(f"{rows}c,d,x,")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('a,"very\nhot",\nb,c,', ":2: the next 'very hot' has a line break in it"),
        ('a,b,\nb,"c,\nc,d,', ":3: a quote .* is not closed"),
        ('a,b,"\nb,c,"\nc,d,', ":2: a quote .* is not closed"),
        ("a,b,\n#to do", ":3: .*if it is a comment, put a space after the #"),
    ],
)
def test_quotes_and_comments_that_would_swallow_rows(rows, message):
    with pytest.raises(InputError, match=message):
        rltui.parse(f"state,next,note\n{rows}")


def test_numbered_states_go_by_size_and_then_words():
    assert states("state next\n10 lost\n-1.5 3\n2 won") == ("-1.5", "2", "3", "10", "lost", "won")


def test_hashes_may_be_a_name():
    assert states("state next\n.. ##\n## end") == ("..", "##", "end")


@pytest.mark.parametrize("ditto", ['"', "〃", "''"])
def test_a_ditto_mark_is_not_a_state(ditto):
    with pytest.raises(rltui.InputError, match=r":3: .*(every row|is not closed)"):
        rltui.parse(f"state action next\ncool slow cool\n{ditto} fast end\n")


def test_a_state_that_is_really_a_ditto_mark_can_be_saved(tmp_path):
    rltui.save(rltui.from_table({'"': {"〃": [(1, '"', 1, False)]}}, 0.5), tmp_path / "a.txt")
    assert rltui.solve(tmp_path / "a.txt").values.tolist() == pytest.approx([2])
