"""What a follower's keys do, with and without an open question."""

import string

import pytest

from rltui.classroom.messages import OpenQuestion
from rltui.ssh.follower_input import FollowerExit, FollowerInput
from rltui.ui.terminal_input import InputDecoder

NUMBER = OpenQuestion(1, "a number")
CHOICE = OpenQuestion(2, "a letter", ("a", "b", "c"), ("SARSA", "Q-learning", "Backups"))


class Follower:
    def __init__(self, question):
        self.answers = []
        self.input = FollowerInput(lambda number, text: self.answers.append(text), question)

    def send(self, text):
        """Return the number of tokens in `text` that request a copy."""
        return sum(map(self.input.handle_token, InputDecoder(0.1).feed(text.encode())))


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        (CHOICE, "b", "b"),
        (CHOICE, "B\r", "B"),
        (CHOICE, "\rb\r", "b"),
        (CHOICE, "ac", "c"),
        (CHOICE, "backups\r", "backups"),
        (CHOICE, "q-learning\r", "q-learning"),
        (NUMBER, "-0.5\r", "-0.5"),
        (NUMBER, "+.5e1\n", "+.5e1"),
        (NUMBER, "\r\n3/4\r\n", "3/4"),
        (NUMBER, "1\x1b[A\x1bOB\x1b[3~2\r", "12"),
        (NUMBER, "19\x7f2\r", "12"),
        (NUMBER, "9\x1b\x1b[A4\r", "4"),
        (NUMBER, "\x1b[200~0.66\r\n\x1b[201~\r", "0.66"),
    ],
)
def test_typing_answers_the_open_question(question, text, expected):
    follower = Follower(question)
    assert follower.send(text) == 0
    assert follower.answers[-1] == expected
    assert not follower.input.is_editing


@pytest.mark.parametrize("question", [NUMBER, CHOICE])
def test_no_key_requests_a_copy_while_a_question_is_open(question):
    assert not any(Follower(question).send(key) for key in string.printable if key != "q")


def test_only_typed_characters_request_a_copy():
    follower = Follower(None)
    assert follower.send("\x1b[A\x1bOB\x1b[5~\x1b[I\x1b[200~quiz\x1b[201~\x1b\x1b[B") == 0
    assert follower.send("s3 \r") == 4


@pytest.mark.parametrize(
    ("question", "text"), [(None, "q"), (NUMBER, "q"), (CHOICE, "q\x03"), (NUMBER, "1\x04")]
)
def test_exit_keys(question, text):
    follower = Follower(question)
    follower.send(text[:-1])
    with pytest.raises(FollowerExit):
        follower.send(text[-1])


def test_the_rest_of_a_late_answer_is_discarded():
    follower = Follower(NUMBER)
    follower.send("0.")
    follower.input.set_question(None)
    assert [follower.send(key) for key in "66\rs"] == [0, 0, 0, 1]
    assert follower.answers == []
