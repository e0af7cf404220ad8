"""Follows docs/tutorial.md to the letter, from an installed ascops outside the checkout."""

import re
import shlex
import subprocess
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def apply(diff, folder):
    for name, hunk in re.findall(r"^--- (.+)\n((?:(?!--- ).*\n)+)", diff, re.MULTILINE):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = (folder / name).read_text()
        assert text.count(old) == 1, f"{name} must hold once:\n{old}"
        (folder / name).write_text(text.replace(old, new))


def expect_failure(environment, transcript, folder):
    command, *shown = transcript.splitlines()
    done = subprocess.run(
        shlex.split(command.removeprefix("$ ")),
        cwd=folder,
        env=environment.variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    for part in re.split(r"\.\.\.|\n", "\n".join(shown)):
        assert part.strip() in done.stdout


def test_the_tutorial(built_wheels, environment, tmp_path):
    environment.install(*built_wheels[:2])
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text(), re.MULTILINE | re.DOTALL)
    assert {kind for kind, _ in blocks} == {"sh", "diff", "console"}
    for kind, text in blocks:
        if kind == "diff":
            apply(text, tmp_path)
        elif kind == "console":
            expect_failure(environment, text, tmp_path)
        else:
            for line in text.splitlines():
                environment.run(*shlex.split(line), cwd=tmp_path)

    environment.run("ascops", "new", "SecondOp", "--in", "signals", cwd=tmp_path)
    environment.run("pytest", "signals/tests/test_second_op.py", "-k", "not checked", cwd=tmp_path)
    assert "20 of 20" in environment.run("ascops", "verify", "second_op", "--cases", "20")
    for command in ("verify --cases 5 --backend checked --strict", "bench --seconds 0.02"):
        environment.run("ascops", *command.split(), "SecondOp")

    with (tmp_path / "signals/src/ascops_signals/second_op/kernel.cpp").open("a") as kernel:
        kernel.write("int slip = undeclared_name;\n")
    command = ["ascops", "verify", "--cases", "1"]
    done = subprocess.run(command, env=environment.variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search(r"kernel\.cpp:\d+:\d+: error: .*undeclared_name", done.stderr), done.stderr
