"""Compiled libraries, kept on disk under the hash of all that they were made from."""

import contextlib
import fcntl
import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

MOST_BYTES = 512 << 20

_OURS = re.compile(r"[0-9a-f]{32}\.so")  # The folder may be one that holds a user's files too.


def cached(inputs: Iterable[bytes], build: Callable[[Path], None]) -> Path:
    """The library for `inputs`. If it is missing, `build` writes it at the path that it is given.

    That path lies in a folder of its own, which is removed afterwards.
    """
    digest = hashlib.sha256()
    for each in inputs:
        digest.update(hashlib.sha256(each).digest())
    folder = Path(os.environ.get("ASCOPS_CACHE_DIR") or platformdirs.user_cache_dir("ascops"))
    path = folder.expanduser().absolute() / f"{digest.hexdigest()[:32]}.so"
    if path.exists():
        with contextlib.suppress(OSError):  # A folder that is only read still serves.
            os.utime(path)
        return path
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    # The rename alone makes it safe; the lock saves processes from doing the same work.
    lock_path = path.with_suffix(".lock")
    with lock_path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            if not path.exists():
                with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                    built = Path(scratch, path.name)
                    build(built)
                    built.replace(path)
        finally:
            lock_path.unlink(missing_ok=True)
    _prune(path)
    return path


def _prune(newest: Path) -> None:
    """Remove the libraries that were asked for least recently, until the rest fit."""
    others = []
    for path in newest.parent.iterdir():
        if _OURS.fullmatch(path.name) and path != newest:
            with contextlib.suppress(FileNotFoundError):  # Another process is pruning too.
                status = path.stat()
                others.append((status.st_mtime_ns, status.st_size, path))
    total = newest.stat().st_size
    for _, size, path in sorted(others, reverse=True):
        total += size
        if total > MOST_BYTES:
            with contextlib.suppress(OSError):
                path.unlink()
