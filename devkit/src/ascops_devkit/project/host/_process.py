"""The process that runs host code. It answers each request with a line of JSON."""

import contextlib
import json
import os
import select
import signal
import struct
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascops import KernelError
from ascops_devkit.checker._findings import Access, Finding, report
from ascops_devkit.checker._lines import lines_of
from ascops_devkit.project.host._headers import FOLDER

_LOG_BYTES = 4096
_MOST_LINES = 8
_SIGNALS = {
    signal.SIGFPE: ("divides an integer by zero", "refuse the call, or handle a divisor of 0"),
    signal.SIGSEGV: (
        "reads or writes through a bad pointer, or fills its stack",
        "check pointers and indices: a getter returns null for what the call lacks",
    ),
    signal.SIGABRT: ("aborts", "return ge::GRAPH_FAILED to refuse a call"),
}


class Process:
    """Started when it is needed, and again after a crash or in a forked child."""

    def __init__(self, build: Callable[[], Path], seconds: float) -> None:
        self._build, self._seconds = build, seconds
        self._path: Path | None = None
        self._children: dict[int, _Child] = {}
        # By process id: a forked child must use neither its parent's pipes nor its lock.
        self._locks: dict[int, threading.Lock] = {}

    def ask(self, what: str, request: bytes) -> tuple[Any, str]:
        """The reply, and what the code logged or printed meanwhile."""
        pid = os.getpid()
        with self._locks.setdefault(pid, threading.Lock()):
            child = self._children.pop(pid, None) or _Child(self._program(), self._seconds)
            try:
                # Code that waits uses no CPU time. The margin is for a busy machine.
                reply = child.ask(request, patience=5 + 10 * self._seconds)
                log = child.take_log()
                if "signal" in reply:
                    finding = _finding(what, child.path, reply, log, self._seconds)
                    raise KernelError(report("the host code", [finding]), [finding])
            except BaseException:  # After an interrupt, the next reply would be this request's.
                child.end()
                raise
            self._children[pid] = child
            return reply, log

    def close(self) -> None:
        if child := self._children.pop(os.getpid(), None):
            child.end()

    def _program(self) -> Path:
        if not self._path or not self._path.exists():  # The cache may have dropped it.
            self._path = self._build()
        return self._path


class _Child:
    def __init__(self, path: Path, seconds: float) -> None:
        self.path = path
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed by _end)
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [path],
            bufsize=0,
            stdin=pipe,
            stdout=pipe,
            stderr=self._log,
            env=os.environ | {"ASCOPS_HOST_MICROSECONDS": str(max(1, round(seconds * 1e6)))},
            process_group=0,  # Ctrl-C is for the interpreter, which then ends it.
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin.fileno(), self._process.stdout.fileno()
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)
        self.end = weakref.finalize(self, _end, self._process, self._log, os.getpid())

    def ask(self, request: bytes, patience: float) -> dict[str, Any]:
        rest = memoryview(struct.pack("q", len(request)) + request)
        with contextlib.suppress(BrokenPipeError):  # If it has crashed, it has said why.
            while rest:
                rest = rest[os.write(self._requests, rest) :]
        parts = [b""]
        nudges = [signal.SIGKILL, signal.SIGPROF]
        while not parts[-1].endswith(b"\n"):
            if not self._poll.poll(patience * 1000):
                self._process.send_signal(nudges.pop() if nudges else signal.SIGKILL)
            elif part := os.read(self._replies, 1 << 16):
                parts.append(part)
            else:
                killed = -self._process.wait()
                return {"signal": max(killed, 0) if nudges else signal.SIGPROF, "frames": []}
        reply: dict[str, Any] = json.loads(b"".join(parts).decode(errors="replace"))
        return reply

    def take_log(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        if not size:
            return ""
        start = max(0, size - _LOG_BYTES)
        text = os.pread(self._log.fileno(), _LOG_BYTES, start).decode(errors="replace")
        self._log.truncate(self._log.seek(0))  # The child shares the position.
        return ("..." if start else "") + text.strip()


def _end(process: "subprocess.Popen[bytes]", log: Any, owner: int) -> None:
    if os.getpid() == owner:
        with process:
            process.kill()
        log.close()


def _finding(what: str, path: Path, reply: dict[str, Any], log: str, seconds: float) -> Finding:
    number, kind = reply["signal"], "host-crash"
    if number == signal.SIGPROF:
        kind, deed = "host-hang", f"has not ended, and may compute for {seconds:g} s"
        fix = "see that the loop here advances for every shape"
    elif number:
        other = (f"is stopped by signal {number}", "look for a bad pointer or a missing return")
        deed, fix = _SIGNALS.get(number, other)
    else:
        deed, fix = "ends the process", "return ge::GRAPH_FAILED to refuse a call"
    frames = list(dict.fromkeys(reply["frames"]))
    lines = [
        line
        for found in (lines_of(path, frames).values() if frames else ())
        for line in found
        if not Path(line.file).is_relative_to(FOLDER) and "/include/c++/" not in line.file
    ]
    access = Access(what, tuple(lines[:_MOST_LINES]))
    last = "".join(f"\n{line}" for line in log.splitlines()[-3:])
    return Finding(kind, f"{what} {deed}{last}", fix, (access,))
