"""Install members from wheels that are built once and kept until their sources change.

Every wheel is handed to pip as a file, so no index is asked for one of our names.
"""

import argparse
import fcntl
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from members import ROOT, Member, members

_NOT_BUILT_FROM = {"tests", "build", "dist", "__pycache__", "api.json", "OWNERS"}
_COMPILER_SETTINGS = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS")


def wheel(member: Member, store: Path, setup: Sequence[str] = ()) -> Path:
    """The member's wheel in `store`, built now unless it is up to date. `setup` is for meson."""
    store.mkdir(parents=True, exist_ok=True)
    folder = store / member.module / _fingerprint(member, setup)
    with (store / f"{member.module}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Environments may run in parallel.
        if not any(folder.glob("*.whl")):
            shutil.rmtree(folder.parent, ignore_errors=True)
            build(member, folder, setup)
    return next(folder.glob("*.whl"))


def tested_wheel(member: Member, store: Path) -> Path:
    """What a source install builds, and beside it the `portable` kernels of a release."""
    has_kernels = (member.path / "meson.options").exists()
    return wheel(member, store, ["-Disas=native,portable"] if has_kernels else [])


def build(member: Member, folder: Path, setup: Sequence[str], *options: str) -> Path:
    print(f"building {member.distribution}", flush=True)
    options += tuple(f"-Csetup-args={argument}" for argument in setup)
    _pip("wheel", "--no-deps", "--wheel-dir", folder, *options, member.path)
    return next(folder.glob("*.whl"))


def install(wheels: Sequence[Path]) -> None:
    # A rebuilt wheel keeps its version, so pip must be made to replace it.
    _pip("install", "--no-index", "--no-deps", "--force-reinstall", *wheels)
    _pip("install", "--no-compile", *wheels)


def with_foundation(modules: list[str]) -> list[Member]:
    """The named members, with the core and, unless it is the gate alone, the devkit."""
    known = members()
    wanted = dict.fromkeys(["core", *([] if modules == ["gate"] else ["devkit"]), *modules])
    if unknown := [name for name in wanted if name not in known]:
        sys.exit(f"a module must be one of {', '.join(known)}: got {', '.join(unknown)}")
    return [known[name] for name in wanted]


def _fingerprint(member: Member, setup: Sequence[str]) -> str:
    """A digest of what a build reads: the member's folder, and the headers that it links to."""
    settings = [sys.version, platform.machine(), *setup, *map(os.environ.get, _COMPILER_SETTINGS)]
    digest = hashlib.sha256(repr(settings).encode())
    for folder, children, files in os.walk(member.path, followlinks=True):
        children[:] = _built_from(children)
        for file in (Path(folder, name) for name in _built_from(files)):
            digest.update(bytes(file.relative_to(ROOT)) + b"\0" + file.read_bytes())
    return digest.hexdigest()[:16]


def _built_from(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name not in _NOT_BUILT_FROM and name[0] != ".")


def _pip(*arguments: str | Path) -> None:
    if status := subprocess.call([sys.executable, "-m", "pip", "--quiet", *arguments]):
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="the folder that keeps the wheels")
    parser.add_argument("modules", nargs="*", help="besides core and devkit (default: all)")
    args = parser.parse_args()
    install(
        [
            tested_wheel(member, args.store)
            for member in with_foundation(args.modules or [*members()])
        ]
    )


if __name__ == "__main__":
    main()
