"""Compiled files, kept on disk under the hash of all that they were made from."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs


def cached(inputs: Iterable[bytes], suffix: str, build: Callable[[Path], None]) -> Path:
    """The file for `inputs`. If it is missing, `build` writes it at the path that it is given.

    That path lies in a folder of its own, which is removed afterwards.
    """
    digest = hashlib.sha256()
    for each in inputs:
        digest.update(hashlib.sha256(each).digest())
    folder = Path(os.environ.get("ASCOPS_CACHE_DIR") or platformdirs.user_cache_dir("ascops"))
    path = folder.expanduser().absolute() / (digest.hexdigest()[:32] + suffix)
    if path.exists():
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
    return path
