"""The questions that the gate and `affected` put to git."""

import os
import subprocess
from pathlib import Path

from ascops import ArgumentError


class Repository:
    """The checkout that holds the current folder. Paths are relative to its top."""

    def __init__(self) -> None:
        self.top = Path.cwd()
        self.top = Path(self._text("rev-parse", "--show-toplevel"))

    def commit(self, option: str, ref: str) -> str:
        """The full id of the commit that `ref`, the value of `option`, names."""
        return self._text(
            *("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"),
            failure=f"{option} must name a commit in this clone: got {ref!r}",
        )

    def files(self, commit: str) -> set[str]:
        return self._paths("ls-tree", "-r", "-z", "--name-only", commit)

    def read(self, commit: str, path: str) -> bytes:
        return self._run("cat-file", "blob", f"{commit}:{path}")

    def changes(self, base: str, head: str | None) -> list[str]:
        """What `head` changed since it left `base`; with no head, what the working tree did."""
        tip = head or "HEAD"
        forks = self._text(
            *("merge-base", "--all", base, tip),
            failure=f"{base} and {tip} must share history; a shallow clone needs "
            "`git fetch --unshallow`",
        )
        # Without rename detection a rename is a removal and an addition, so both sides show.
        diff = ("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
        paths = set()
        for fork in forks.split():
            paths |= self._paths(*diff, fork, *([head] if head else []), "--")
        if head is None:
            paths |= self._paths("ls-files", "-z", "--others", "--exclude-standard")
        return sorted(paths)

    def _paths(self, *arguments: str) -> set[str]:
        return {os.fsdecode(path) for path in self._run(*arguments).split(b"\0") if path}

    def _text(self, *arguments: str, failure: str = "") -> str:
        return os.fsdecode(self._run(*arguments, failure=failure)).removesuffix("\n")

    def _run(self, *arguments: str, failure: str = "") -> bytes:
        try:
            done = subprocess.run(["git", *arguments], cwd=self.top, capture_output=True)
        except OSError as error:
            raise ArgumentError(f"git must be installed and on PATH: {error}") from None
        if done.returncode:
            said = os.fsdecode(done.stderr).strip()
            raise ArgumentError(failure or f"git {arguments[0]} failed in {self.top}: {said}")
        return done.stdout
