"""Commands and the app on a pseudo-terminal, with an empty cache."""

import signal

import psutil
import pytest

from rltui.compiled import cache
from rltui.compiled.policy import policy
from rltui.moment.moment import Bookmark
from rltui.run import prefetch
from rltui.session.access import Access
from rltui.session.opening import InLesson
from rltui.session.prefetch import Prefetcher
from tests.mdp import lakes
from tests.support.terminal import RLTUI, Terminal


@pytest.fixture
def cold_environment(tmp_path):
    return {"NUMBA_CACHE_DIR": str(tmp_path)}


def wait_for_workers(terminal):
    process = psutil.Process(terminal.process.pid)
    while not (workers := process.children()):
        assert terminal.process.poll() is None
        terminal.read(0.05)
    return workers


def test_app_steps_while_compiling_and_quits_cleanly(cold_environment, tmp_path):
    with Terminal(RLTUI, env=cold_environment) as terminal:
        terminal.expect("step 0 ")
        wait_for_workers(terminal)
        terminal.send("f")
        terminal.expect("Compiling, first time only")
        workers = wait_for_workers(terminal)
        terminal.send("q")
        assert terminal.status() == 0
    assert not any(worker.is_running() for worker in workers)
    assert all(cache.read_entry(path) for path in tmp_path.rglob("*.bin"))


def test_interrupt_while_compiling_prints_what_was_learned(cold_environment):
    with Terminal(RLTUI, "train", "bridge", "--steps", "1e12", env=cold_environment) as terminal:
        terminal.expect("note: compiling")
        workers = wait_for_workers(terminal)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.status() == 130
    assert b"this is what was learned so far" in terminal.output
    assert not any(worker.is_running() for worker in workers)


def test_slow_solve_shows_progress_and_stops_on_interrupt(cold_environment, tmp_path):
    (tmp_path / "lake.txt").write_text(lakes.seeded(200, 0), encoding="utf-8")
    with Terminal(RLTUI, "solve", "lake.txt", env=cold_environment, cwd=tmp_path) as terminal:
        terminal.expect(r"solving .* \d+ s")
        workers = wait_for_workers(terminal)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.status() == -signal.SIGINT
    assert terminal.output.rfind(b"?25h") > terminal.output.rfind(b"?25l")  # The cursor is visible.
    psutil.wait_procs(workers, 5)  # An orphan stays a zombie where PID 1 does not reap it.
    assert not any(worker.is_running() and worker.status() != "zombie" for worker in workers)


def test_lesson_prefetches_its_slowest_slides_first(monkeypatch):
    agents = []
    monkeypatch.setattr(policy, "prefetches", True)
    monkeypatch.setattr(prefetch, "prefetch_agent", lambda agent, *_: agents.append(agent))
    position = InLesson(Access().lesson("lecture"), Bookmark("lecture", 0))
    Prefetcher().update(position.moment.script, position)
    assert position.moment.script.agent == "q"
    assert list(dict.fromkeys(agents)) == ["model", "q", "td"]
