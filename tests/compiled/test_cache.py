"""The cache of machine code, and the choice between it and the interpreter."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from rltui.compiled import cache, dispatch
from rltui.compiled.compiler import CompilationError, Compiler
from rltui.compiled.dispatch import Kernel, kernel
from rltui.compiled.signature import get_signature
from rltui.errors import InputError
from tests.support.execution import COMPILED, compile_mode
from tests.support.terminal import PATIENCE


@kernel
def triple(number):
    return 3 * number


@kernel
def parse_number(text):
    return eval(text)


@pytest.fixture(scope="module")
def compiler():
    compiler = Compiler()
    yield compiler
    compiler.close()


@pytest.fixture
def cache_root(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "get_root_directory", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def load_triple(compiler, cache_root, monkeypatch):
    """Return a function that loads `triple` as a new process would, and says if a worker ran."""
    worker_calls, call_worker = [], compiler._call_worker
    monkeypatch.setattr(
        compiler, "_call_worker", lambda request: worker_calls.append(1) or call_worker(request)
    )

    def load(number=2):
        worker_calls.clear()
        new_kernel, signature = Kernel(triple.function), get_signature((number,))
        compiler.request(new_kernel, signature).result()
        assert new_kernel.entry_points[signature](number) == 3 * number
        return bool(worker_calls)

    return load


def test_each_signature_is_compiled_once(load_triple):
    assert [load_triple(number) for number in (2, 0.5, 3, 1.5)] == [True, True, False, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:100] + bytes(200) + data[300:],
    ],
    ids=["emptied", "truncated", "zeroed", "holed"],
)
def test_damaged_entry_is_replaced(load_triple, cache_root, damage):
    load_triple()
    (file,) = cache_root.rglob("*.bin")
    file.write_bytes(damage(file.read_bytes()))
    assert load_triple()
    assert not load_triple()


def test_entry_for_another_processor_is_replaced(load_triple, cache_root):
    load_triple()
    (file,) = cache_root.rglob("*.bin")
    _, payload = pickle.loads(cache.read_entry(file))
    cache.write_entry(file, pickle.dumps(("another processor", payload)))
    assert load_triple()
    assert not load_triple()


def test_unwritable_cache_only_costs_compiling(load_triple, cache_root):
    cache_root.write_text("A file, so not even root can create the directory.")
    assert load_triple()
    assert load_triple()


def test_only_stale_versions_are_deleted(load_triple, cache_root):
    for name in ("stale", "recent"):
        (cache_root / name).mkdir(parents=True)
    os.utime(cache_root / "stale", (0, 0))
    load_triple()
    assert {path.name for path in cache_root.iterdir()} == {"recent", cache.compute_fingerprint()}


def test_compilation_failure_is_raised():
    with compile_mode(COMPILED), pytest.raises(CompilationError, match="eval"):
        parse_number(1)


def test_signature_distinguishes_what_machine_code_assumes():
    array = np.zeros((2, 2))
    read_only = array.copy()
    read_only.flags.writeable = False
    values = [array, array.T, array[0], array.astype(int), read_only, 1, 1.0, True, (1,), None]
    assert len(set(map(get_signature, values))) == len(values)
    assert get_signature(array) == get_signature(np.ones((3, 4)))


def test_repeated_medium_jobs_are_compiled_eventually(cache_root, monkeypatch):
    exit_handlers, decisions = [], []
    monkeypatch.setattr("atexit.register", exit_handlers.append)
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    for _ in range(4):  # Each stands for a process.
        new_kernel = Kernel(triple.function)
        new_kernel._budget = dispatch.Budget("job")
        new_kernel.expect_work(0.4 * dispatch.COMPILE_SECONDS)
        decisions.append(new_kernel._is_worth_loading(get_signature((2,))))
        new_kernel._budget.spent_seconds = 0.4 * dispatch.COMPILE_SECONDS
        exit_handlers.pop()()
    assert decisions == [False, False, True, True]


def test_small_jobs_import_neither_numba_nor_scipy():
    program = """
import sys, rltui
from rltui.cli import commands
rltui.solve("cliff"), rltui.train("dyna-maze", steps=500, agent="sarsa")
for line in "solve four-by-three", "train frozen-lake --steps 1000", "snapshot --steps 300":
    commands.main(line.split(), standalone_mode=False)
sys.exit(" ".join({"numba", "scipy"} & set(sys.modules)) or 0)
"""
    # A slow machine must not turn these into large jobs.
    program = "import time; time.thread_time = lambda: 0" + program
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, b"")


def test_misspelled_mode_is_refused():
    with compile_mode("nevr"), pytest.raises(InputError, match="RLTUI_COMPILE"):
        triple(np.int8(2))
