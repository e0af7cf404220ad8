"""Runs the host code in a process of its own, and serves its launches until it ends."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from ascops_devkit._time_limit import TimeUp, time_limit
from ascops_devkit.checker._compiler import debug_flags
from ascops_devkit.checker._findings import Finding
from ascops_devkit.checker._room import free_bytes
from ascops_devkit.program._build import Built
from ascops_devkit.program._card import Card, Message

# Each device byte has a state beside it, the checker's copy of both, and a record of its uses.
_BYTES_FOR_EACH = 5
_LAST_WORDS_SECONDS = 5


def run_process(
    built: Built, command: Sequence[str], timeout: float | None, output: int
) -> tuple[int, tuple[str, ...], list[Finding]]:
    """The exit status, the kernel of each launch, and the findings."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(_output_to(output))
        ours, theirs = map(stack.enter_context, socket.socketpair())
        stack.callback(os.close, memory := os.memfd_create("device memory"))
        chip = built.platform
        facts = (chip.arch, chip.cores, chip.ub_bytes, chip.max_threads)
        words = (theirs.fileno(), memory, *facts, free_bytes() // _BYTES_FOR_EACH)
        process = subprocess.Popen(
            command,
            executable=built.host,
            env=os.environ | {"ASCOPS_CARD": " ".join(map(str, words))},
            pass_fds=(theirs.fileno(), memory),
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        theirs.close()
        card = Card(built, memory)
        # Time stands still in a debugger.
        limit = None if debug_flags() else timeout
        _serve(process, ours, stack.enter_context(ours.makefile("rb")), card, limit)
    return process.returncode, tuple(card.launches), card.findings


def _serve(
    process: subprocess.Popen[bytes],
    link: socket.socket,
    lines: BinaryIO,
    card: Card,
    limit: float | None,
) -> None:
    running: Message | None = None
    last_words: Message = {"site": (), "device": False}
    try:
        with time_limit(limit or 0, wall=True):
            for message in _messages(lines):
                if "kernel" in message:
                    running = message
                    finished = card.launch(message)
                    running = None
                    with contextlib.suppress(ConnectionError):  # Another thread has ended it.
                        link.sendall(bytes([finished]))
                elif "kind" in message:
                    card.note(message)
                else:
                    last_words = message
            process.wait()
    except TimeUp:
        assert limit
        if not running:
            process.send_signal(signal.SIGVTALRM)
            link.settimeout(_LAST_WORDS_SECONDS)
            with contextlib.suppress(TimeoutError):
                last_words = next((m for m in _messages(lines) if "signal" in m), last_words)
        card.hang(limit, (running or last_words)["site"], in_kernel=bool(running))
        return
    if process.returncode < 0:
        card.crash(-process.returncode, last_words["site"], on_device=last_words["device"])


def _messages(lines: BinaryIO) -> Iterator[Message]:
    with contextlib.suppress(ConnectionError):
        for line in lines:
            # A signal may cut into a message.
            with contextlib.suppress(json.JSONDecodeError):
                yield json.loads(line.decode(errors="replace"))


@contextlib.contextmanager
def _output_to(descriptor: int) -> Iterator[None]:
    """Kernels print in this process."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(descriptor, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
