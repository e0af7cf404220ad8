"""The packages of this repository."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Member:
    folder: str  # Relative to the root: `ops/norm`.

    @property
    def path(self) -> Path:
        return ROOT / self.folder

    @property
    def module(self) -> str:
        """The name of its tox environment: `norm`."""
        return self.path.name

    @property
    def distribution(self) -> str:
        return str(pyproject(self.path)["project"]["name"])

    @property
    def package(self) -> str:
        """The name it is imported by."""
        (marker,) = self.path.glob("src/*/__init__.py")
        return marker.parent.name


def members() -> dict[str, Member]:
    """Every member, by its module's name, with the core first."""
    patterns = ("core", "devkit", "gate", "ops/*")
    files = [file for each in patterns for file in sorted(ROOT.glob(f"{each}/pyproject.toml"))]
    return {file.parent.name: Member(file.parent.relative_to(ROOT).as_posix()) for file in files}


def pyproject(folder: Path) -> dict[str, Any]:
    with (folder / "pyproject.toml").open("rb") as file:
        return tomllib.load(file)
