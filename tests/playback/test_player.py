import threading
from types import SimpleNamespace

import pytest

from rltui.errors import InputError
from rltui.playback.messages import Move, Order, Progress
from rltui.playback.playable import Playable
from rltui.playback.player import FULL_SPEED, Limits, Player
from tests.support.terminal import PATIENCE


class Do(Order, frozen=True):
    work: object


class Counter(Playable):
    """Counts up to a limit, and is not ready until it is let go."""

    step = 0

    def __init__(self, limit=10**9):
        super().__init__()
        self.ready, self.limit, self.seeks = threading.Event(), limit, []

    def prepare(self):
        self.ready.wait(PATIENCE)
        yield from ()

    def carry_out(self, order):
        yield from order.work() or () if isinstance(order, Do) else super().carry_out(order)

    def frame(self, focus):
        return self.step

    def approach(self, step):
        self.seeks.append(step)
        self.step = min(self.step, step)

    def forward(self, step):
        self.step = min(step, self.limit)


def started(playable):
    told = threading.Semaphore(0)
    player = Player(playable, Limits(), told.release)
    player.start()

    def until(condition):
        while not condition():
            assert told.acquire(timeout=PATIENCE)
            player.take_news()

    return player, until


def test_keys_pressed_before_it_is_ready_are_kept_in_order_and_merged():
    player, _ = started(counter := Counter())
    for steps in [-1, *[1] * 500, -1, -1]:
        player.send(Move(steps))
    assert player.frame == 0
    counter.ready.set()
    player.wait_until_idle()
    assert (player.frame, counter.seeks) == (498, [0, 500, 498])
    player.close()


def test_running_stops_by_itself_at_the_end():
    player, until = started(counter := Counter(limit=1234))
    counter.ready.set()
    player.play(FULL_SPEED)
    until(lambda: player.rate is None and player.frame == 1234)
    player.close()


def test_a_long_job_shows_progress_and_can_be_cancelled():
    def endless():
        while True:
            yield Progress("working")

    player, until = started(counter := Counter())
    counter.ready.set()
    player.send(Do(endless))
    player.send(Move(5))
    player.send(Do(lambda: counter.seeks.append("saved")))
    until(lambda: player.progress)
    assert player.cancel()
    player.wait_until_idle()
    assert (player.progress, player.frame, counter.seeks) == (None, 0, ["saved"])
    player.close()


def test_a_refused_job_is_reported_and_the_rest_go_on():
    def refuse():
        raise InputError("no")

    player, _ = started(counter := Counter())
    counter.ready.set()
    player.send(Do(refuse))
    player.send(Move(2))
    player.wait_until_idle()
    assert ([str(each.error) for each in player.take_news()], player.frame) == (["no"], 2)
    player.close()


def test_a_fault_while_running_slowly_is_told():
    class Faulty(Counter):
        def forward(self, step):
            if step > 2:
                raise InputError("no further")
            self.step = step

    told, playable = threading.Semaphore(0), Faulty()
    player = Player(playable, Limits(), told.release)
    playable.ready.set()
    player.start()
    player.play(20)
    while not (news := player.take_news()):
        assert told.acquire(timeout=PATIENCE)
    assert ([str(each.error) for each in news], player.rate) == (["no further"], None)


def ten_seconds_of_play(monkeypatch, limits, rate, seconds_a_slice=0.0):
    """The step reached, and the time spent working. Our clock moves only with work and waits."""
    clock, reached = SimpleNamespace(now=100.0, used=0.0), []

    def passes(seconds):
        clock.now += seconds + 1e-9
        if clock.now > 110:
            reached.append((counter.step, clock.used))
            player.close()

    def advance(step):
        clock.used += seconds_a_slice
        passes(seconds_a_slice)
        return counter.forward(step) or True

    ours = SimpleNamespace(monotonic=lambda: clock.now, process_time=lambda: clock.used)
    ours.thread_time = ours.process_time
    monkeypatch.setattr("rltui.playback.player.time", ours)
    player = Player(counter := Counter(), limits, lambda: None)
    counter.ready.set()
    counter.advance, player._lock.wait = advance, passes
    player.play(rate)
    player._work()
    return reached[0]


@pytest.mark.parametrize("rate", [2, 10, 50, 3000])
def test_it_plays_at_the_speed_that_was_asked_for(rate, monkeypatch):
    step, _ = ten_seconds_of_play(monkeypatch, Limits(), rate)
    assert step == pytest.approx(10 * rate, rel=0.06)


@pytest.mark.parametrize("rate", [3000, FULL_SPEED])
def test_it_keeps_to_its_share_of_the_processor(rate, monkeypatch):
    _, used = ten_seconds_of_play(monkeypatch, Limits(share=0.25), rate, seconds_a_slice=0.03)
    assert used == pytest.approx(2.5, rel=0.06)


@pytest.mark.parametrize(("frame_seconds", "expected_count"), [(0, 293), (0.01, 20)])
def test_progress_frames_are_spaced_by_their_cost(monkeypatch, frame_seconds, expected_count):
    clock = SimpleNamespace(now=0.0, sleep=lambda seconds: None)
    clock.monotonic = clock.process_time = clock.thread_time = lambda: clock.now
    monkeypatch.setattr("rltui.playback.player.time", clock)
    frame_times = []

    def build_frame(focus):
        frame_times.append(clock.now)
        clock.now += frame_seconds

    def work_for_ten_seconds():
        while clock.now < 10:
            clock.now += 0.001
            yield Progress("working")

    player = Player(counter := Counter(), Limits(), lambda: None)
    counter.frame = build_frame
    player._finish(work_for_ten_seconds())
    assert len(frame_times) == pytest.approx(expected_count, rel=0.1)


def test_the_answer_to_an_order_is_told_even_if_the_last_frame_was_not_taken():
    told, playable = threading.Semaphore(0), Counter()
    player = Player(playable, Limits(), told.release)
    playable.ready.set()
    player.start()
    player.wait_until_idle()
    assert told.acquire(blocking=False)
    player.send(Move(1))
    player.wait_until_idle()
    assert told.acquire(blocking=False)
    player.close()
