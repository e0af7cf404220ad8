"""Threads, forks and Ctrl-C."""

import dataclasses
import multiprocessing
import resource
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ascops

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


def python(code):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("event", "name"),
    [
        ("call", "kept"),  # A lazy attribute.
        ("call", "threads"),
        ("module", "ascops_norm._plugin"),
        ("c_call", "exec_dynamic"),  # The import of a package's kernels.
    ],
)
def test_a_fork_while_another_thread_is_in_a_first_call(event, name):
    done = python(f"""
        import os, signal, sys, threading, numpy, ascops, ascops_loss
        # A plugin imports this. If that comes while the fork waits, Python runs only the second
        # half of the fork handlers that it registers, and prints their complaints.
        import concurrent.futures.thread

        def work():
            ascops_loss.nll_loss_and_grad(numpy.ones((2, 3), "f2"), [0, 1])
            ascops.get("Cast")

        def pause(frame, event, argument):
            called = argument.__name__ if event == "c_call" else frame.f_code.co_name
            here = (event, called), ("module", frame.f_globals.get("__name__"))
            if {(event, name)!r} in here and not inside.is_set():
                inside.set()
                forked.wait(1)  # The fork may be waiting for this thread.

        inside, forked = threading.Event(), threading.Event()
        threading.setprofile(pause)
        (thread := threading.Thread(target=work)).start()
        assert inside.wait(60)
        if os.fork() == 0:
            signal.alarm(30)
            work()
            os._exit(0)
        forked.set()
        thread.join()
        assert os.wait()[1] == 0
    """)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "call",
    [
        "ascops_norm.rms_norm(x, x[0])",
        "ascops_norm.rms_norm(x.T, x[:, 0])",  # NumPy lets go of the GIL to copy it.
        "ascops_random.normal(0, 1, x.shape, seed=1, dtype='float64')",
    ],
)
def test_the_program_may_end_while_a_daemon_thread_computes(call):
    for _ in range(3):
        done = python(f"""
            import threading, time, numpy, ascops_norm, ascops_random

            def loop():
                while True:
                    {call}
                    begun.set()

            class Late:  # It keeps the interpreter ending until the thread has come back.
                def __del__(self, sleep=time.sleep):
                    sleep(0.05)

            x, begun, time.late = numpy.ones((256, 1024), "f4"), threading.Event(), Late()
            threading.Thread(target=loop, daemon=True).start()
            assert begun.wait(60)
        """)
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("ub_bytes", [64, 1 << 14])
def test_a_plan_that_understates_its_ub(threads, ub_bytes):
    class Understated(type(ascops.get("RmsNorm"))):
        __module__ = "ascops_norm"  # Where its kernels are.

        def tiling(self, x, gamma, *, platform):
            roomy = dataclasses.replace(platform, ub_bytes=1 << 26)
            plan = ascops.get("RmsNorm").tiling(x, gamma, platform=roomy)
            launch = dataclasses.replace(plan.launches[0], ub_bytes=ub_bytes)
            return ascops.Plan(plan.variant, (launch,))

    x = np.full((3, 1 << 20), 2, np.float32)
    message = rf"\[Understated\] .* needs at least [\d,]+ bytes, and ub_bytes is {ub_bytes:,}"
    with ascops.using(ascops.CpuBackend(threads=threads)):
        with pytest.raises(ascops.TilingError, match=message):
            Understated()(x, x[0].copy(), out=(x, None))
        assert (x == 2).all()
        assert_same(ascops.get("RmsNorm")(x, x[0], epsilon=0)[0], x)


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
