"""The cache of compiled kernels, which the checker and the npu back end share."""

import errno
import os
import subprocess
import sys

import pytest

import ascops
from ascops_devkit import _compile_cache

RUN = (
    "import numpy, ascops_devkit; out = numpy.zeros(1, 'i4');"
    "ascops_devkit.Kernel('run.cpp').run(out); assert out[0] == 5"
)


def no_room(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_damaged_library_is_rebuilt(write_kernel, tmp_path):
    write_kernel("void run(int* out) { *out = 5; }")
    subprocess.run([sys.executable, "-c", RUN], cwd=tmp_path, check=True)
    (library,) = (tmp_path / "cache").iterdir()
    whole = library.read_bytes()
    for damaged in (b"", whole[:5000], whole[:5000].ljust(len(whole), b"\0")):
        library.write_bytes(damaged)
        subprocess.run([sys.executable, "-c", RUN], cwd=tmp_path, check=True)


def test_a_folder_that_cannot_be_written_is_named(write_kernel, tmp_path):
    (tmp_path / "cache").touch()  # Permissions would not stop the superuser.
    with pytest.raises(ascops.BackendError, match=r"kept in .*cache: .*set ASCOPS_CACHE_DIR"):
        write_kernel("void run() {}").run()


def test_a_full_folder_is_named_and_left_clean(write_kernel, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(ascops.BackendError, match=r"No space left on device; set ASCOPS_CACHE_DIR"):
        write_kernel("void run() {}").run()
    assert not list((tmp_path / "cache").iterdir())


def test_a_compiler_with_no_room_is_not_the_kernels_fault(write_kernel, tmp_path, monkeypatch):
    compiler = tmp_path / "cramped-c++"
    compiler.write_text(
        '#!/bin/sh\ncase "$*" in *" -c "*) echo "No space left on device" >&2; exit 1;; esac\n'
        'exec c++ "$@"\n'
    )
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    with pytest.raises(ascops.BackendError, match="TMPDIR and ASCOPS_CACHE_DIR"):
        write_kernel("void run() {}").run()


def test_the_cache_drops_what_was_asked_for_least_recently(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCOPS_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(_compile_cache, "MOST_BYTES", 400)
    (mine := tmp_path / "mine.so").write_bytes(bytes(1000))

    def ask(key, size=100):
        return _compile_cache.cached([key], lambda path: path.write_bytes(bytes(size)))

    a, b, c = map(ask, (b"a", b"b", b"c"))
    for seconds, path in enumerate((mine, a, b, c)):
        os.utime(path, (seconds, seconds))
    ask(b"a")
    d = ask(b"d")
    assert set(tmp_path.iterdir()) == {mine, a, c, d}
    assert {ask(b"large", 400), mine} == set(tmp_path.iterdir())
