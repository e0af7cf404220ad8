"""How every command writes its files."""

import os
import stat

import pytest

from ascops._commands._files import write_files


def fail_midway(file):
    file.write(b"half")
    raise KeyboardInterrupt


def test_a_failure_in_one_file_leaves_all_as_they_were(tmp_path):
    (old := tmp_path / "old").write_text("before")
    with pytest.raises(KeyboardInterrupt):
        write_files({old: "after", tmp_path / "a/b/new": b"", tmp_path / "last": fail_midway})
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "before")


def test_a_link_and_a_mode_are_kept(tmp_path):
    (real := tmp_path / "real").write_text("before")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    (plain := tmp_path / "plain").touch()
    write_files({link: "é", tmp_path / "new": b""})
    assert (link.is_symlink(), real.read_bytes()) == (True, "é".encode())
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert (tmp_path / "new").stat().st_mode == plain.stat().st_mode


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_files({pipe: "through"})
        assert (reader.read(), pipe.is_fifo()) == ("through", True)
