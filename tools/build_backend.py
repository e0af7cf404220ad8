"""Hatchling, with the members of this repository as the metapackage's dependencies.

No index holds the members, so each is named in a way that works where the metadata ends up:

- `name @ file://...` while an installer resolves a checkout;
- `name==version` in a wheel or an sdist, which outlives the checkout;
- `name @ git+URL@commit#subdirectory=...` in the clone that pip makes of a git URL. pip caches
  that wheel, so a pin would send the next install to the index.
"""

import re
import subprocess
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from members import ROOT, members, pyproject

_PIP_FOLDER = re.compile(r"pip-(req-build|install|wheel|download|lock)-\w+")


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    requirements = _in_git(keep_login=True) if _cloned_by_pip() else _in_checkout()
    with tempfile.TemporaryDirectory() as scratch:
        name = _build(WheelBuilder, scratch, requirements)
        with zipfile.ZipFile(Path(scratch, name)) as wheel:
            wheel.extractall(metadata_directory)  # It holds metadata and nothing else.
            return wheel.namelist()[0].partition("/")[0]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    requirements = _in_git(keep_login=False) if _cloned_by_pip() else _pinned()
    return _build(WheelBuilder, wheel_directory, requirements)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    return _build(SdistBuilder, sdist_directory, _pinned())


# The metapackage has no code to edit, and a dependency cannot be marked editable.
prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel
build_editable = build_wheel


def _build(builder: type[WheelBuilder | SdistBuilder], folder: str, requirements: list[str]) -> str:
    config = pyproject(ROOT)
    if not (ROOT / "PKG-INFO").exists():  # An sdist has no members; hatchling reads its pins there.
        config["project"]["dynamic"].remove("dependencies")
        config["project"]["dependencies"] = requirements
    built = builder(str(ROOT), config=config).build(directory=folder, versions=["standard"])
    return Path(next(built)).name


def _pinned() -> list[str]:
    version = pyproject(ROOT)["project"]["version"]
    return [f"{member.distribution}=={version}" for member in members().values()]


def _in_checkout() -> list[str]:
    return [f"{member.distribution} @ {member.path.as_uri()}" for member in members().values()]


def _in_git(*, keep_login: bool) -> list[str]:
    """The members at this clone's commit. A token in the URL must not be written into a wheel."""
    url = urlsplit(_git("config", "remote.origin.url"))
    if url.scheme == "file":  # pip 23 refuses a reference that has no host.
        url = url._replace(netloc="localhost", path=url.path.replace(" ", "%20"))
    elif url.scheme.startswith("http") and not keep_login:
        url = url._replace(netloc=url.netloc.rpartition("@")[2])
    commit = f"git+{url.geturl()}@{_git('rev-parse', 'HEAD')}"
    return [f"{m.distribution} @ {commit}#subdirectory={m.folder}" for m in members().values()]


def _cloned_by_pip() -> bool:
    temporary = any(_PIP_FOLDER.fullmatch(folder.name) for folder in (ROOT, ROOT.parent))
    return temporary and (ROOT / ".git").exists()


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()
