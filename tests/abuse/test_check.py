"""`ascops check`, given a project or a program that is damaged, or not what it should be."""

import os
import shutil
from pathlib import Path

import pytest

from ascops._cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "scale_rows"
HOST, KERNEL = "op_host/scale_rows.cpp", "op_kernel/scale_rows.cpp"
ONE_CASE = ("--platform=ascend910b", "--input=x=float32[3,40]")


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "scale_rows")


def checked(capfd, *arguments):
    status = main(["check", *map(str, arguments)])
    text = "".join(capfd.readouterr())
    assert "Traceback" not in text
    return status, text


def test_clutter_changes_nothing(project, capfd):
    for folder in (project / "op_host", project / "op_kernel"):
        (folder / "gone.cpp").symlink_to("nowhere")
        (folder / "gone.h").symlink_to("nowhere")
        (folder / "circle").symlink_to("..")
        (folder / "folder.cpp").mkdir()
        (folder / "._scale_rows.cpp").write_bytes(b"\0\5\26\7OP_ADD(Resource)")
        shutil.copy(folder / "scale_rows.cpp", folder / "scale_rows.cpp.orig")
        os.mkfifo(folder / "pipe.h")
    (project / "CMakeLists.txt").write_bytes(bytes(range(256)) * 64)
    (project / "op_host/CMakeLists.txt").mkdir()
    status, text = checked(capfd, project, *ONE_CASE)
    assert (status, "clean" in text) == (0, True), text


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        (HOST, lambda text: b"", "there is no operator"),
        (HOST, lambda text: text.decode().encode("utf-16"), "UTF-16"),
        (KERNEL, lambda text: b"", "scale_rows"),
        (KERNEL, lambda text: text.decode().encode("utf-16"), "UTF-16"),
        (KERNEL, lambda text: text[: len(text) // 2], "scale_rows"),
        ("CMakeLists.txt", lambda text: b"set(A a)\n" + b"set(A ${A}${A})\n" * 64, "1 MiB"),
        ("reference.py", lambda text: b"import sys\nsys.exit(0)\n", "SystemExit"),
        ("reference.py", lambda text: b"\0" + text, "--reference"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_named_and_never_clean(file, spoil, message, project, capfd):
    (project / file).touch()
    (project / file).write_bytes(spoil((project / file).read_bytes()))
    status, text = checked(capfd, project, *ONE_CASE, f"--reference={project}/reference.py")
    assert (status, message in text) == (2, True), text


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--input=x=float32[99999,99999]", "at most"),
        (f"--input=x=float32[{2**70},1]", "x"),
        ("--input=x=float32[1,1,1,1,1,1,1,1,1]", "at most 8 axes"),
        ("--attr=scale=[[]]", "scale"),
    ],
)
def test_absurd_arguments_are_refused(option, message, project, capfd):
    status, text = checked(capfd, project, "--platform=ascend910b", "--rows=1", option)
    assert (status, message in text) == (2, True), text


@pytest.mark.parametrize(
    "content", [b"", bytes(range(256)), "int main() {}".encode("utf-16")], ids=range(3)
)
def test_a_file_that_is_no_program(content, tmp_path, capfd):
    (tmp_path / "main.asc").write_bytes(content)
    status, text = checked(capfd, tmp_path / "main.asc")
    assert (status, "main.asc" in text) == (2, True), text
