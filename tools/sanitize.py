"""Run the tests on builds with sanitizers. A first report ends its process, and so fails the run.

The core and the kernels get AddressSanitizer and UndefinedBehaviorSanitizer. The checker switches
stacks, which the first cannot follow, so it has a run of its own, with libstdc++'s bounds checks.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import wheels
from members import ROOT, Member, members

_STRICT = "-Dcpp_args=-g1 -fsanitize=float-cast-overflow -fno-sanitize-recover=all"
# Unoptimised, a build takes a fraction of the time, and no faulty access is optimised away.
_SANITIZED = ("-Db_sanitize=address,undefined", "-Db_lundef=false", "-Doptimization=0", _STRICT)
_CHECKER = ("-Db_sanitize=undefined", "-Db_lundef=false", f"{_STRICT} -D_GLIBCXX_ASSERTIONS")
_ONE_ISA = "-Disas=avx2,neon"  # An architecture has one of the two.
_RUN_TIME = {
    # Python frees little at exit, and some tests ask for absurd sizes.
    "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:abort_on_error=1",
    "UBSAN_OPTIONS": "print_stacktrace=1:abort_on_error=1",
}


def _wheel(member: Member, store: Path) -> Path:
    if member.module in ("devkit", "gate"):
        return wheels.tested_wheel(member, store)
    setup = _SANITIZED if member.module == "core" else (*_SANITIZED, _ONE_ISA)
    return wheels.wheel(member, store / "sanitized", setup)


def _runtimes() -> str:
    """Python is not built with them, so they are loaded ahead of it."""
    compiler = os.environ.get("CXX", "c++").split()
    asks = ([*compiler, f"-print-file-name={name}"] for name in ("libasan.so", "libstdc++.so"))
    return " ".join(subprocess.check_output(ask, text=True).strip() for ask in asks)


def _pytest(paths: str, arguments: list[str], **variables: str) -> int:
    # A report goes to the file descriptor, and would die with pytest's capture of it.
    pytest = ["-m", "pytest", "--capture=sys", "--ignore-glob=*/peers", "-o", f"testpaths={paths}"]
    environment = os.environ | _RUN_TIME | variables
    return subprocess.call([sys.executable, *pytest, *arguments], cwd=ROOT, env=environment)


def _kernels(store: Path, arguments: list[str]) -> int:
    wheels.install([_wheel(member, store) for member in members().values()])
    return _pytest(
        "core/tests ops/*/tests tests/test_new_shapes.py",
        ["-p", "without_checker", *arguments],
        LD_PRELOAD=_runtimes(),
        PYTHONPATH=str(ROOT / "tests/sanitize"),
    )


def _checker(store: Path, arguments: list[str]) -> int:
    core, devkit = wheels.with_foundation([])
    sanitized = wheels.wheel(devkit, store / "sanitized", (*_CHECKER, _ONE_ISA))
    wheels.install([wheels.tested_wheel(core, store), sanitized])
    return _pytest("devkit/tests", arguments)


def main() -> int:
    runs = {"checker": _checker, "kernels": _kernels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("store", type=Path, help="the folder that keeps the wheels")
    parser.add_argument("pytest_arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    return 1 if runs[args.run](args.store, args.pytest_arguments) else 0


if __name__ == "__main__":
    sys.exit(main())
