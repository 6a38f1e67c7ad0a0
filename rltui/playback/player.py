"""Runs a playable on threads of its own. A key only sends an order, so no key ever waits."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic, NamedTuple

from rltui.errors import InputError
from rltui.playback.messages import Crashed, FinishEpisode, Move, News, Order, Progress, Refused
from rltui.playback.playable import F, Focus, Playable, Work
from rltui.run.journal import FOREVER

FULL_SPEED = math.inf
_LONG = 0.25  # Seconds. An order that takes longer shows its progress, and can be cancelled.
# A frame's cost grows with the run's history. Frames that only show progress are this many times
# that cost apart, so that they add a fixed fraction to the time of long work.
_PROGRESS_FRAME_COST_RATIO = 50
_MAX_PROGRESS_FRAME_SECONDS = 1.0


class Limits(NamedTuple):
    """How much of the machine and the link a player may use."""

    frames_a_second: float = 30
    share: float | None = None  # Of one core, for the whole process, while it works at length.
    threads: int | None = None
    timed: bool = True  # If not, no time ever passes, so "running" takes no steps.


class Player(Generic[F]):
    def __init__(self, playable: Playable[F], limits: Limits, tell: Callable[[], object]) -> None:
        """`tell` is called, from any thread, when there is a new frame. Until `take_news`, it is
        called again only for an order. The public attributes may be read at any time."""
        self._playable, self._limits, self._tell, self._focus = playable, limits, tell, Focus()
        self.frame = playable.frame(self._focus)
        self.progress: Progress | None = None
        self.rate: float | None = None  # Steps a second; None when paused.
        self.measured_rate = 0.0

        self._lock = threading.Condition()
        self._orders: deque[Order] = deque()
        self._news: deque[News] = deque()
        self._unpublished: list[News] = []  # News waits for the frame that it is about.
        self._calls = self._calls_answered = 0  # For background work, which any order may leave.
        self._working = self._is_on_order = self._stale = True  # Until it has prepared.
        self._started = self._told = self._cancelled = self._closed = False
        self._next_tick = self._next_frame = self._owed = 0.0
        self._next_progress_frame = 0.0
        self._has_background_update = False
        self._debt = 0.0, time.monotonic(), time.process_time()
        self._timing, self._until = (0.0, 0), FOREVER

    @property
    def waiting(self) -> tuple[Order, ...]:
        """The orders that have not been begun."""
        with self._lock:
            return tuple(self._orders)

    @property
    def has_orders(self) -> bool:
        """Whether it has yet to prepare, or to finish an order and publish the result."""
        with self._lock:
            return not self._closed and (self._is_on_order or bool(self._orders))

    @property
    def is_idle(self) -> bool:
        has_background_work = self._calls_answered < self._calls
        is_busy = self._orders or self._working or self._stale or has_background_work
        return self._closed or not is_busy

    def start(self) -> None:
        if not self._started:
            self._started = True
            for work in (self._work, self._work_in_background):
                threading.Thread(target=self._guarded, args=[work], daemon=True).start()

    def send(self, order: Order) -> None:
        """Moves in one direction that wait in line become one."""
        with self._lock:
            last = self._orders[-1] if self._orders else None
            if isinstance(order, Move) and isinstance(last, Move) and last.steps * order.steps > 0:
                self._orders[-1] = Move(last.steps + order.steps)
            else:
                self._orders.append(order)
            self._lock.notify_all()

    def play(self, rate: float | None, until: int = FOREVER) -> None:
        """It pauses at `until`, if that lies ahead."""
        with self._lock:
            self._until = until if self._playable.step < until else FOREVER
            self.rate, self.measured_rate, self._next_tick, self._owed = rate, 0.0, 0.0, 0.0
            self._timing = time.monotonic(), self._playable.step
            self._lock.notify_all()

    def look(self, focus: Focus) -> None:
        if focus != self._focus:
            self._focus = focus
            self._call_for_background_work()
            self._refresh()

    def cancel(self) -> bool:
        """Give up a long order, and any steps behind it. Returns whether there was one."""
        with self._lock:
            if self.progress:
                self._cancelled = True
                self._drop(Move, FinishEpisode)
            return self.progress is not None

    def take_news(self) -> list[News]:
        self._told = False
        return [self._news.popleft() for _ in range(len(self._news))]

    def wait_until_idle(self) -> None:
        with self._lock:
            self._lock.wait_for(lambda: self.is_idle or not self._started)

    def close(self) -> None:
        """The last frame stays as it is."""
        with self._lock:
            self._closed = self._cancelled = True
            self._lock.notify_all()

    def _drop(self, *kinds: type[Order]) -> None:
        with self._lock:
            self._orders = deque(each for each in self._orders if not isinstance(each, kinds))

    def _refresh(self) -> None:
        with self._lock:
            self._stale = True
            self._lock.notify_all()

    def _work(self) -> None:
        job: Callable[[], None] | None = partial(self._finish, self._playable.prepare())
        while job:
            try:
                job()
            except InputError as error:
                self._report_error(error)
            is_due = self._stale and time.monotonic() >= self._next_frame
            if job in (self._tick, self._publish):
                shows = is_due and not self._orders  # Drawing would only delay the order's answer.
            else:
                shows = is_due or not self._orders
            if shows:
                self._publish()
            with self._lock:
                if job != self._publish:
                    self._call_for_background_work()
                self._working = self._is_on_order = False
                self._lock.notify_all()
            job = self._next_job()

    def _next_job(self) -> Callable[[], None] | None:
        with self._lock:
            while not self._closed:
                now, is_playing = time.monotonic(), self.rate and self._limits.timed
                tick = self._next_tick if is_playing else math.inf
                frame = self._next_progress_frame if self._has_background_update else math.inf
                frame = self._next_frame if self._stale else frame
                if self._orders or min(tick, frame) <= now:
                    self._working, self._cancelled = True, False
                    if self._orders:
                        self._stale, self._is_on_order, order = True, True, self._orders.popleft()
                        return partial(self._finish, self._playable.carry_out(order), order)
                    return self._tick if tick <= now else self._publish
                self._lock.wait(None if math.isinf(min(tick, frame)) else min(tick, frame) - now)
        return None

    def _finish(self, work: Work, order: Order | None = None) -> None:
        began = time.monotonic()
        try:
            for report in work:
                if isinstance(report, News):
                    self._unpublished.append(report)
                    continue
                if self._cancelled:
                    break
                self._call_for_background_work()
                due = self._next_progress_frame if self.progress else began + _LONG
                if time.monotonic() > max(due, self._next_frame):
                    if isinstance(order, FinishEpisode):  # A key held down must not queue more.
                        self._drop(FinishEpisode)
                    self.progress = report
                    self._publish()
                if self.progress:
                    time.sleep(self._rest())
        except InputError as error:
            self._report_error(error, order)
        finally:
            work.close()
            self.progress = None

    def _report_error(self, error: InputError, order: Order | None = None) -> None:
        self.rate = None
        self._stale = True
        self._unpublished.append(Refused(error, order))

    def _tick(self) -> None:
        playable, rate, now = self._playable, self.rate or 1, time.monotonic()
        if rate == FULL_SPEED:
            moved = playable.advance(self._until)
            self._next_tick = time.monotonic() + self._rest()
        else:
            # Steps that could not be taken in time are dropped, so slow agents owe nothing.
            interval = max(1 / rate, 1 / self._limits.frames_a_second)
            steps, self._owed = divmod(self._owed + rate * interval + 1e-9, 1)
            moved = playable.advance(min(playable.step + int(steps), self._until))
            on_time = now - self._next_tick < interval
            self._next_tick = (self._next_tick if on_time else now) + interval
            self._next_tick = max(self._next_tick, now + self._rest())
        since, step = self._timing
        if now - since > 0.5:
            self.measured_rate = max(playable.step - step, 0) / (time.monotonic() - since)
            self._timing = time.monotonic(), playable.step
        if not moved or playable.step == self._until:
            self.rate = None
        self._stale = True

    def _rest(self) -> float:
        """How long to wait so as to stay within the share. Time not used is not saved up."""
        if self._limits.share is None:
            return 0.0
        now, used = time.monotonic(), time.process_time()
        owed, then, used_then = self._debt
        owed = min(max(owed + (used - used_then) / self._limits.share - (now - then), 0), 2)
        self._debt = owed, now, used
        return min(owed, _LONG)

    def _publish(self) -> None:
        if self._closed:
            return
        self._stale = self._has_background_update = False
        now, interval = time.monotonic(), 1 / self._limits.frames_a_second
        self._next_frame = min(max(self._next_frame + interval, now), now + interval)
        cpu_start = time.thread_time()
        try:
            self.frame = self._playable.frame(self._focus)
        except InputError as error:
            self.rate = None
            self._unpublished.append(Refused(error))
        delay = _PROGRESS_FRAME_COST_RATIO * (time.thread_time() - cpu_start)
        self._next_progress_frame = max(
            self._next_frame, now + min(delay, _MAX_PROGRESS_FRAME_SECONDS)
        )
        self._news.extend(self._unpublished)
        self._unpublished.clear()
        if self._is_on_order or not self._told:
            self._told = True
            self._tell()

    def _call_for_background_work(self) -> None:
        with self._lock:
            self._calls += 1
            self._lock.notify_all()

    def _work_in_background(self) -> None:
        while True:
            with self._lock:
                self._lock.wait_for(lambda: self._calls_answered < self._calls or self._closed)
                calls = self._calls
            while not self._closed and self._playable.background_work(self._focus):
                with self._lock:
                    self._has_background_update = True
                    self._lock.notify_all()
            if self._has_background_update:
                self._refresh()
            with self._lock:
                self._calls_answered = calls
                self._lock.notify_all()
                if self._closed:
                    return

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            self._news.append(Crashed(error))
            self.close()
            self._tell()
