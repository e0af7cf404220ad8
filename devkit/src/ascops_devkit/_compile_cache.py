"""Compiled libraries, kept on disk under the hash of all that they were made from."""

import contextlib
import errno
import fcntl
import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import platformdirs

from ascops import BackendError, KernelError
from ascops.commands import write_files

MOST_BYTES = 512 << 20

_OURS = re.compile(r"[0-9a-f]{32}\.so")  # The folder may be one that holds a user's files too.
_SEAL_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    folder = Path(os.environ.get("ASCOPS_CACHE_DIR") or platformdirs.user_cache_dir("ascops"))
    return folder.expanduser().absolute()


@contextlib.contextmanager
def keeping(what: str, folder: Path) -> Iterator[None]:
    """For writing to a folder of the cache. A failure says how to choose another."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise BackendError(
            f"{what} cannot be kept in {folder}: {error.strerror or error}; "
            f"set ASCOPS_CACHE_DIR to a folder that can be written and has room"
        ) from None


def cached(inputs: Iterable[bytes], build: Callable[[Path], None]) -> Path:
    """The library for `inputs`. If it is missing or damaged, `build` writes it anew.

    `build` is given a path in a folder of its own, which is removed afterwards.
    """
    digest = hashlib.sha256()
    for each in inputs:
        digest.update(hashlib.sha256(each).digest())
    path = cache_folder() / f"{digest.hexdigest()[:32]}.so"
    with keeping("compiled kernels", path.parent):
        if _is_whole(path):
            with contextlib.suppress(OSError):  # A folder that is only read still serves.
                os.utime(path)
        else:
            with _locked(path):
                if not _is_whole(path):
                    write_files({path: _sealed(_built(build, path.name))})
            _prune(path)
        if os.statvfs(path.parent).f_flag & os.ST_NOEXEC:
            raise OSError("its file system is mounted noexec")
    return path


def _sealed(library: bytes) -> bytes:
    """With its hash at the end, which a loader ignores. Loading a short library is a SIGBUS."""
    return library + hashlib.sha256(library).digest()


def _is_whole(path: Path) -> bool:
    try:
        stored = path.read_bytes()
    except OSError:
        return False
    return stored == _sealed(stored[:-_SEAL_BYTES])


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The rename alone makes sharing safe; the lock saves processes from doing the same work."""
    lock_path = path.with_suffix(".lock")
    with lock_path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            lock_path.unlink(missing_ok=True)


def _built(build: Callable[[Path], None], name: str) -> bytes:
    """Built outside the cache, whose faults a compiler would report as the kernel's."""
    try:
        with tempfile.TemporaryDirectory() as scratch:
            build(Path(scratch, name))
            return Path(scratch, name).read_bytes()
    except (KernelError, OSError) as error:
        if isinstance(error, KernelError) and os.strerror(errno.ENOSPC) not in str(error):
            raise
        raise BackendError(
            f"the compiler could not run or write its files; TMPDIR and ASCOPS_CACHE_DIR must "
            f"name folders that have room: {error}"
        ) from None


def _prune(newest: Path) -> None:
    """Remove the libraries that were asked for least recently, until the rest fit."""
    others = []
    for entry in list(os.scandir(newest.parent)):  # Paths for thousands would be slow.
        if _OURS.fullmatch(entry.name) and entry.name != newest.name:
            with contextlib.suppress(FileNotFoundError):  # Another process is pruning too.
                status = entry.stat()
                others.append((status.st_mtime_ns, status.st_size, entry.name))
    total = newest.stat().st_size
    for _, size, name in sorted(others, reverse=True):
        total += size
        if total > MOST_BYTES:
            with contextlib.suppress(OSError):
                newest.with_name(name).unlink()
