"""Run the kernels' tests on a build with AddressSanitizer and UndefinedBehaviorSanitizer.

A sanitizer's first report ends the process that made it, and so fails the run. The checker is
left out: it switches stacks, which AddressSanitizer cannot follow.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import wheels
from members import ROOT, Member, members

# Unoptimised, a build takes a fraction of the time, and no faulty access is optimised away.
_SANITIZED = (
    "-Db_sanitize=address,undefined",
    "-Db_lundef=false",
    "-Doptimization=0",
    "-Dcpp_args=-g1 -fsanitize=float-cast-overflow -fno-sanitize-recover=all",
)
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="the folder that keeps the wheels")
    parser.add_argument("pytest_arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    wheels.install([_wheel(member, args.store) for member in members().values()])
    # A report goes to the file descriptor, and would die with pytest's capture of it.
    pytest = ["-m", "pytest", "--capture=sys", "--ignore-glob=*/peers", "-p", "without_checker"]
    pytest += ["-o", "testpaths=core/tests ops/*/tests", *args.pytest_arguments]
    variables = {"LD_PRELOAD": _runtimes(), "PYTHONPATH": str(ROOT / "tests/sanitize")}
    environment = os.environ | _RUN_TIME | variables
    return 1 if subprocess.call([sys.executable, *pytest], cwd=ROOT, env=environment) else 0


if __name__ == "__main__":
    sys.exit(main())
