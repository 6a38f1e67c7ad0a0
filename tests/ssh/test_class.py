"""Leading a class. Every connection goes to a server that the test started, on loopback."""

import re
import signal
from contextlib import ExitStack

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rltui.classroom.messages import Terminal
from rltui.classroom.painting import pictures_for
from rltui.classroom.tally import Tally
from rltui.lesson.file import read_lesson
from tests.support.server import Led
from tests.support.terminal import PATIENCE

pytestmark = pytest.mark.xdist_group("ssh")

LESSON = """\
[[slide]]
caption = "Look"
world = "maze.txt"

[[slide]]
caption = "What is cool worth?"
world = "racing-car"
question = { kind = "number", state = "cool" }

[[slide]]
caption = "Which?"
question = { kind = "choice", choices = ["This one", "That one"], answer = "That one" }

[[slide]]
caption = "SECRET"
"""


@pytest.fixture(scope="module")
def led(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret-folder")
    (folder / "maze.txt").write_text("S . .\n. # G")
    (folder / "quiz.txt").write_text(LESSON)
    with Led(folder / "quiz.txt", env={"XDG_STATE_HOME": str(folder)}, cwd=folder) as server:
        yield server


@pytest.fixture
def room(led):
    """The teacher on the first slide, and two followers."""
    with ExitStack() as stack:
        led.teacher.send("NNNn")
        led.teacher.expect("2/4")
        led.teacher.send("N")
        led.teacher.expect(r"step 0 (.|\n)*1/4(.|\n)* 0 following *\n")
        sizes = {}, {"size": (121, 37), "env": {"TERM": "xterm"}}
        guests = [stack.enter_context(led.ssh(**each)) for each in sizes]
        for guest in guests:
            guest.expect(r"1/4 Look(.|\n)*Following")
        led.teacher.expect("2 following")
        yield led.teacher, *guests
        assert not any(b"secret-folder" in guest.output for guest in guests)


def test_guests_follow_each_at_their_own_size_and_late_ones_catch_up(led, room):
    teacher, small, large = room
    teacher.send("sssv")
    for guest in (small, large):
        guest.expect(r"step 3 (.|\n)*\(Q\)")
    teacher.expect(r"step 3 (.|\n)*\(Q\)")
    assert small.text.splitlines()[:8] == teacher.text.splitlines()[:8]
    assert large.text.splitlines()[2].endswith("╮")
    assert b"38;5;" in small.output
    assert b"38;5;" not in large.output
    teacher.send("2s")
    with led.ssh() as late:
        late.expect(r"sample 1 ")
        late.resize(100, 30)
        late.expect(r"(?m)^╭.{98}╮$")
        late.send("q")
        assert (late.status(), late.is_restored()) == (0, True)


def test_a_guest_breaks_off_into_a_copy_and_comes_back(room):
    teacher, guest, other = room
    teacher.send("ss")
    guest.expect("step 2 ")
    guest.send("s")
    guest.expect(r"step 3 (.|\n)*1/4 Look(.|\n)*On your own")
    teacher.expect("1 following, 1 not")
    guest.send("ss")
    guest.expect("step 5 ")
    teacher.send("b")
    other.expect("step 1 ")
    guest.send("F")
    guest.expect(r"step 1 (.|\n)*Following")
    for each in (guest, other):
        each.send("2")
        each.expect("On your own")
    teacher.send("C")
    for each in (guest, other):
        each.expect(r"step 1 (.|\n)*Following")


def test_hiding_the_answer_ends_copies_and_refuses_new_ones(room):
    teacher, guest, other = room
    guest.send("s")
    guest.expect(r"Distance from(.|\n)*On your own")
    teacher.send("h")
    guest.expect(r"eturn of an episode(.|\n)*Following +No copies")
    output_length = len(guest.output)
    guest.send("3g99\rh4vq")
    assert guest.status() == 0
    assert b"On your own" not in guest.output[output_length:]
    other.expect("No copies")
    teacher.send("h")
    other.expect("explore a copy")
    other.send("s")
    other.expect("On your own")


def test_a_copy_cannot_compute_or_read_the_answer_to_a_question(room):
    teacher, guest, _ = room
    guest.send("s")
    guest.expect("On your own")
    guest.send("n")
    guest.expect("2/4 Not shown yet")
    guest.send("nn")
    guest.expect("4/4 Not shown yet")
    guest.send("L\r")
    teacher.send("n")
    guest.expect(r"What is cool worth(.|\n)*Following")
    guest.send("3g99\r")
    guest.expect("Not sent")
    assert b"SECRET" not in guest.output
    teacher.send("\r")
    guest.expect(r"= 3.5(.|\n)*explore a copy")
    guest.send("N")
    guest.expect(r"1/4 Look(.|\n)*On your own")
    guest.send("n")
    guest.expect("2/4 What is cool worth")
    guest.send("n")
    guest.expect("3/4 Not shown yet")


def test_a_letter_answers_and_the_wheel_and_invalid_bytes_do_nothing(room):
    teacher, guest, _ = room
    noise = b"\x1b[A\x1bOB\xfc\x1b[MC\x8eq\x1b[<64;3;3M\x1b[6~"
    guest.send(noise)
    teacher.send(b"\xfc\x1b[MC\x8eqnn")
    guest.expect(r"b\) That one(.|\n)*Press enter")
    guest.send(noise + b"b")
    guest.expect("Sent: That one")
    teacher.expect(r"1 of 2 answered +That one: 1(.|\n)*2 following")
    guest.send("\x1b[200~a\r\x1b[201~")
    teacher.expect("1 of 2 answered +This one: 1")
    assert b"On your own" not in guest.output


def test_a_copy_ignores_invalid_bytes_and_in_band_resize(room):
    _, guest, _ = room
    guest.send("s")
    guest.expect(r"step 1 (.|\n)*On your own")
    guest.send(b"\xfc\x1b[MCss\x1b[?2048;2$y\x1b[48;900;900;0;0ts\x1b[57413u")
    guest.expect(r"step 2 (.|\n)*20/s(.|\n)*On your own")
    guest.send("\x1a")
    guest.expect("no shell")
    guest.send("\x1b[1089::99;5u")
    assert (guest.status(), guest.is_restored()) == (0, True)
    assert not re.search(rb"\?2048|\?1016|\x1b\[[3-9]\d+;\d+H", guest.output)


def test_a_note_that_names_a_file_is_the_teachers_alone(room):
    teacher, guest, _ = room
    teacher.send("A\t/no/secret-folder/none.txt\r")
    teacher.expect("cannot write")
    teacher.send("2")
    guest.expect(r"\[2 Mean\]")


def test_guests_answer_and_the_teacher_reveals(room):
    teacher, right, wrong = room
    teacher.send("n")
    for guest, keys in [(right, "\r3.4\x7f5\r"), (wrong, "\rlots\r")]:
        guest.expect("Press enter to answer")
        guest.send(keys)
    right.expect("Sent: 3.5")
    wrong.expect("Not sent: the answer must be")
    wrong.send("\r2\r")
    teacher.expect("2 of 2 answered +3.5: 1 +2: 1")
    wrong.expect("Sent: 2")
    assert "3.5" not in wrong.text
    teacher.send("\r")
    right.expect(r"1 of 2 right(.|\n)*Your answer: ✓ Right")
    wrong.expect(r"= 3.5(.|\n)*Your answer: ✗ Not right")
    teacher.send("n")
    wrong.expect(r"b\) That one(.|\n)*Press enter")
    wrong.send("\rB\r")
    teacher.expect("1 of 2 answered +That one: 1")


def test_a_follower_who_stalls_holds_up_nobody(room):
    teacher, stalled, other = room
    stalled.process.send_signal(signal.SIGSTOP)
    for step in range(1, 30):
        teacher.send("sv")
        teacher.read(0)
        other.expect(f"step {step} ")
    stalled.process.send_signal(signal.SIGCONT)
    stalled.expect("step 29 ")


def test_the_teacher_suspends_and_quits_and_everyone_is_told(tmp_path):
    led = Led(env={"XDG_STATE_HOME": str(tmp_path)}, in_shell=True)
    with led, led.ssh() as one, led.ssh() as other:
        one.expect("Following")
        other.expect("Following")
        other.send("s")
        other.expect("On your own")
        led.teacher.send("\x1a")
        led.teacher.expect("Stopped")
        one.expect("The teacher's app is suspended")
        other.send("s")
        other.expect("step 2 ")
        with led.ssh(size=(90, 30)) as late:
            late.expect("suspended")
            late.send("sq")
            assert (late.status(), late.is_restored()) == (0, True)
        led.teacher.send("fg; exit\r")
        one.expect("explore a copy")
        processes = psutil.Process(led.process.pid).children(recursive=True)
        led.teacher.send("q")
        for guest in (one, other):
            assert (guest.status(), guest.is_restored()) == (0, True)
            assert "the server has stopped" in guest.text
        assert led.teacher.status() == 0
        _, alive = psutil.wait_procs(processes, timeout=PATIENCE // 10)
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_many_sizes_share_a_few_pictures_that_fit():
    terminals = {Terminal(40 + index, 15 + index * 7 % 45, "256") for index in range(150)}
    pictures = pictures_for(terminals)
    assert len(pictures) == 12
    for size, group in pictures.items():
        if size.columns >= 60 and size.rows >= 20:
            assert all(size.columns * size.rows > each.columns * each.rows / 2.5 for each in group)


TERMINALS = st.builds(
    Terminal,
    st.integers(1, 400),
    st.integers(1, 120),
    st.sampled_from(["true", "256", "16", "none"]),
)


@given(st.sets(TERMINALS, max_size=12) | st.sets(TERMINALS, min_size=13, max_size=40))
def test_every_terminal_gets_one_of_at_most_12_pictures(terminals):
    pictures = pictures_for(terminals)
    assert len(pictures) == min(len(terminals), 12)
    assert sorted(each for group in pictures.values() for each in group) == sorted(terminals)
    for size, group in pictures.items():
        for terminal in group:
            assert size.colours == terminal.colours
            assert size.columns <= terminal.columns
            assert size.rows <= terminal.rows
            assert (size.columns < 60 or size.rows < 20) == (
                terminal.columns < 60 or terminal.rows < 20
            )


@pytest.mark.parametrize(
    ("question", "typed", "right"),
    [
        ('kind = "action", state = [1, 1]', ["left", "W", "e", "exit", "x"], [True, True, False]),
        (
            'kind = "settings", best = { "(1,1)" = "E" }, change = ["gamma", "slip.side"]',
            ["0.9, 0.1", "slip.side = 0", "0.9", "1 2", "x=1", "1 0 0"],
            [True, True, False],
        ),
    ],
)
def test_a_tally(question, typed, right):
    (slide,) = read_lesson(f'[[slide]]\nworld = "bridge"\nquestion = {{ {question} }}', "l").slides
    tally = Tally(slide)
    receipts = [tally.add(guest, text) for guest, text in enumerate(typed)]
    assert [each.startswith("Sent") for each in receipts] == [
        at < len(right) for at in range(len(typed))
    ]
    assert [each.is_right for each in tally.marked()[1].values()] == right
