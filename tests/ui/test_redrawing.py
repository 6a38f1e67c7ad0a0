"""When the screen is drawn. The clock moves only with drawing, and to the next timer."""

from types import SimpleNamespace

import pytest

from rltui.ui import redrawing


class Screen:
    def __init__(self, monkeypatch, seconds_a_draw):
        self.now, self.drawn, self._timers, self._cost = 100.0, [], [], seconds_a_draw
        monkeypatch.setattr(redrawing, "time", SimpleNamespace(monotonic=lambda: self.now))
        self.redrawer = redrawing.Redrawer(None, SimpleNamespace(is_backed_up=False), self._draw)
        self.redrawer._after = lambda wait, act: self._timers.append((self.now + wait, act))
        self.redrawer.soon()
        self.fire()

    def _draw(self):
        self.drawn.append(round(self.now - 100, 3))
        self.now += self._cost

    def fire(self):
        while self._timers:
            self._timers.sort(key=lambda timer: timer[0])
            due, act = self._timers.pop(0)
            self.now = max(self.now, due) + 1e-9
            act()


@pytest.mark.parametrize(("cost", "gap"), [(0.004, 0.01), (0.04, 0.1), (0.15, 0.2), (3, 3)])
def test_a_runs_frames_leave_time_for_keys_but_never_stall(monkeypatch, cost, gap):
    screen = Screen(monkeypatch, cost)
    for _ in range(3):
        screen.redrawer.when_rested()
    screen.fire()
    assert screen.drawn == [0, gap]


def test_a_key_does_not_wait_for_the_rest(monkeypatch):
    screen = Screen(monkeypatch, 0.04)
    screen.redrawer.when_rested()
    screen.redrawer.soon()
    screen.fire()
    assert screen.drawn[:2] == [0, 0.04]


def test_nor_does_the_answer_to_an_order(monkeypatch):
    screen = Screen(monkeypatch, 0.04)
    screen.redrawer.later()
    screen.redrawer.when_rested()
    screen.fire()
    assert screen.drawn[:2] == [0, 0.04]
