"""Run one module's tests on an instrumented build, and write its line coverage as lcov."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

import wheels
from members import ROOT, Member

# Unoptimised, so that counts map to lines; atomic, because kernels run on many threads.
_INSTRUMENTED = ("-Db_coverage=true", "-Doptimization=0", "-Dcpp_args=-fprofile-update=atomic")


def _install(member: Member, store: Path, scratch: Path) -> None:
    instrumented = wheels.build(member, scratch, _INSTRUMENTED, f"-Cbuild-dir={scratch / 'build'}")
    foundation = wheels.with_foundation([member.module])
    others = [wheels.tested_wheel(other, store) for other in foundation if other != member]
    wheels.install([*others, instrumented])


def _test(member: Member, scratch: Path, report: Path, pytest_arguments: list[str]) -> int:
    settings = scratch / "coverage.ini"
    settings.write_text(
        f"[run]\nsource_pkgs = {member.package}\ndata_file = {scratch / 'python'}\n"
        "patch = subprocess\ndisable_warnings = module-not-imported, no-data-collected\n"
        f"[paths]\nsource =\n  {member.folder}/src\n  */site-packages\n"
    )
    tests = f"{member.folder}/tests"
    pytest = ["-m", "pytest", tests, f"--ignore={tests}/peers", *pytest_arguments]
    status = _run("coverage", "run", f"--rcfile={settings}", *pytest)
    for step in (["combine", "--quiet"], ["report"], ["lcov", "-o", str(report)]):
        status |= _run("coverage", *step, f"--rcfile={settings}")
    return status


def _report_cpp(member: Member, build: Path, output: Path) -> int:
    counts = build / "counts.json"
    # An inner loop can pass the count at which gcovr suspects corruption.
    if status := _run(
        "gcovr", str(build), "--gcov-suspicious-hits-threshold=0", f"--json={counts}"
    ):
        return status
    document = json.loads(counts.read_bytes())
    for source in document["files"]:  # A category reaches the headers through a link.
        source["file"] = (ROOT / source["file"]).resolve().relative_to(ROOT).as_posix()
    counts.write_text(json.dumps(document))
    reports = {"cpp": member.folder}
    if member.folder.startswith("ops/"):  # The kernels are what exercises the headers.
        reports["headers"] = "sdk"
    for name, folder in reports.items():
        source = [f"--add-tracefile={counts}", f"--filter={folder}/"]
        # A template's line counts once, however many times it was instantiated.
        status |= _run("gcovr", *source, "--merge-lines", f"--lcov={output / name}.lcov", "--txt")
    return status


def _run(module: str, *arguments: str) -> int:
    return subprocess.call([sys.executable, "-m", module, *arguments], cwd=ROOT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="the folder that keeps the plain wheels")
    parser.add_argument("module")
    parser.add_argument("pytest_arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    (member,) = [m for m in wheels.with_foundation([args.module]) if m.module == args.module]
    output = ROOT / "build" / "coverage" / member.module
    scratch = output / "work"
    shutil.rmtree(output, ignore_errors=True)
    scratch.mkdir(parents=True)
    _install(member, args.store, scratch)
    status = _test(member, scratch, output / "python.lcov", args.pytest_arguments)
    if not (member.path / "meson.build").exists():
        return status
    return status | _report_cpp(member, scratch / "build", output)


if __name__ == "__main__":
    sys.exit(main())
