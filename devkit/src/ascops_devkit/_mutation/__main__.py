"""Break the kernels of the named operators, or of all, and expect every break to be noticed."""

import argparse
import itertools
import sys
from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

import ascops
from ascops_devkit._mutation import _harmless
from ascops_devkit._mutation._hunt import Fate, Hunt
from ascops_devkit._mutation._mutants import Mutant
from ascops_devkit._mutation._subjects import Subject, first_cases, packages, subjects

_HARMLESS = "harmless, for a listed reason"
_MORE = 10


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m ascops_devkit._mutation", description=__doc__)
    parser.add_argument("operators", nargs="*", metavar="OPERATOR")
    parser.add_argument("--cases", type=int, default=100, help="for each operator (default: 100)")
    parser.add_argument("--strict", action="store_true", help="count warnings as faults")
    options = parser.parse_args(arguments)
    if options.cases < 1:
        parser.error(f"--cases must be 1 or more: it is {options.cases}")
    try:
        chosen = subjects(options.operators)
        if not chosen:
            parser.error("no operator is installed")
        hunt = _hunt(chosen, options.cases, options.strict)
        return _report(hunt, everything=not options.operators)
    except ascops.AscopsError as error:
        parser.exit(2, f"{error}\n")


def _hunt(chosen: dict[str, Subject], cases: int, strict: bool) -> Hunt:
    hunt, reached = Hunt(strict=strict), {}
    for name in tqdm(chosen, unit="operator", disable=None, leave=False):
        reached[name] = hunt.run(first_cases(chosen[name], cases), lambda _: True)

    def at_large(mutant: Mutant) -> bool:
        return not hunt.fates[mutant].caught and not _harmless.reason(mutant)

    # What is left may need a rare case. It is cheap to look, since so few mutants remain.
    for name, subject in chosen.items():
        files = {mutant.file for mutant in reached[name]}
        unreached = [m for m, fate in hunt.fates.items() if fate is Fate.UNREACHED]
        suspects = [*reached[name], *(m for m in unreached if m.file in files and _is_own(m))]
        more = itertools.islice(first_cases(subject, _MORE * cases), cases, None)
        while any(map(at_large, suspects)) and (case := next(more, None)):
            hunt.run([case], at_large)
    return hunt


def _is_own(mutant: Mutant) -> bool:
    """A header's code may be there for another operator."""
    return mutant.file.suffix != ".h"


def _report(hunt: Hunt, *, everything: bool) -> int:
    counts: Counter[str] = Counter()
    for mutant, fate in sorted(hunt.fates.items()):
        if not everything and not _is_own(mutant) and fate is Fate.UNREACHED:
            continue
        if fate in (Fate.SURVIVED, Fate.UNREACHED):
            if _harmless.reason(mutant):
                counts[_HARMLESS] += 1
                continue
            runs = f" {hunt.runs[mutant]} cases" if fate is Fate.SURVIVED else ""
            print(f"{mutant.file}:{mutant.line}: {fate.value}{runs}\n  {_harmless.entry(mutant)}")
        counts[fate.value] += 1
    excused = {(m.file, m.name) for m, fate in hunt.fates.items() if not fate.caught}
    refuted = [m for m in hunt.fates if _harmless.reason(m) and (m.file, m.name) not in excused]
    for mutant in refuted:
        print(f"{mutant.file}:{mutant.line}: listed as harmless, but caught\n  {mutant.name}")
    kernels = {path.resolve() for each in packages().values() for path in each.rglob("kernel.cpp")}
    missed = sorted(kernels - hunt.launched) if everything else []
    for path in missed:
        print(f"{path}: no case launches it; give its folder a cases.py with a `call`")
    print(f"{counts.total()} mutants")
    for name in (*(fate.value for fate in Fate), _HARMLESS):
        print(f"{counts[name]:6} {name}")
    failed = counts[Fate.SURVIVED.value] + counts[Fate.UNREACHED.value]
    if failed:
        print(
            f"For each one left: draw a case that catches it, remove the needless code, or give a "
            f"reason in the package's {_harmless.LIST}."
        )
    return 1 if failed or missed or refuted else 0


if __name__ == "__main__":
    sys.exit(main())
