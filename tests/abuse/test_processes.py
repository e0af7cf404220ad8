"""Threads, forks and Ctrl-C."""

import multiprocessing
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops import _registry

from .judge import REFUSED, assert_same, attempt, plain

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def run_all(cases):
    results = [op(*map(plain, case.inputs), **case.attrs) for op, case in cases.items()]
    # Large enough to wake the launcher's threads.
    x = np.arange(1 << 17, dtype=np.float32).reshape(128, -1)
    return [*results, ascops.get("RmsNorm")(x, x[0])]


def in_a_fork(function):
    child = multiprocessing.get_context("fork").Process(target=function)
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode


def test_many_threads_share_the_operators_and_their_caches(cases):
    expected, cast = run_all(cases), ascops.get("Cast")

    def work(number):
        with ascops.using(ascops.CpuBackend(threads=1 + number % 3)):
            assert_same(run_all(cases), expected)
        for size in range(40 * number, 40 * number + 40):  # More kinds than a cache holds.
            x = np.arange(size, dtype=np.float32)
            assert_same(cast(x, dst_type="float16"), x.astype(np.float16))
            with pytest.raises(ascops.DTypeError):
                cast(x, dst_type="int8")
        assert_same(run_all(cases), expected)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(12) as pool:
            list(pool.map(work, range(12)))
    finally:
        sys.setswitchinterval(interval)


def test_a_fork_while_another_thread_computes(cases):
    expected, stop = run_all(cases), threading.Event()

    def keep_busy():
        while not stop.is_set():
            assert_same(run_all(cases), expected)

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            codes = [in_a_fork(lambda: assert_same(run_all(cases), expected)) for _ in range(3)]
        finally:
            stop.set()
    busy.result()
    assert codes == [0, 0, 0]


def test_a_fork_while_another_thread_looks_an_operator_up():
    inside, forked = threading.Event(), threading.Event()

    def look_up():
        with _registry._lock:
            inside.set()
            forked.wait()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(look_up)
        inside.wait()
        try:
            assert in_a_fork(lambda: ascops.get("Cast")) == 0
        finally:
            forked.set()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_that_the_system_refuses():
    def starve():
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (64 << 20),) * 2)
        x, cast = np.broadcast_to(np.float16(1), 1 << 27), ascops.get("Cast")
        assert attempt(cast, x, dst_type="float32") is REFUSED
        assert attempt(cast.launch, cast.tiling(x, dst_type="float32"), [x], [None]) is REFUSED

    assert in_a_fork(starve) == 0


@pytest.mark.parametrize("backend", ["cpu", "checked"])
def test_ctrl_c_ends_verify_without_a_traceback(backend):
    command = [sys.executable, "-m", "ascops", "verify", "--backend", backend, "--cases", "20"]
    command += ["Cast"] * 5000
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert "Cast" in process.stdout.readline()
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Traceback" not in errors
