"""Break the kernels of the named operators, or of all, and expect every break to be noticed."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

import ascops
from ascops_devkit._mutation import _harmless
from ascops_devkit._mutation._hunt import Fate, Hunt

_HARMLESS = "harmless, for a listed reason"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m ascops_devkit._mutation", description=__doc__)
    parser.add_argument("operators", nargs="*", metavar="OPERATOR")
    parser.add_argument("--cases", type=int, default=100, help="for each operator (default: 100)")
    options = parser.parse_args(arguments)
    if options.cases < 1:
        parser.error(f"--cases must be 1 or more: it is {options.cases}")
    try:
        operators = [ascops.get(name) for name in options.operators] or ascops.operators()
        if not operators:
            parser.error("no operator is installed")
        hunt = Hunt()
        for operator in tqdm(operators, unit="operator", disable=None, leave=False):
            hunt.run(operator, options.cases)
        return _report(hunt, everything=not options.operators)
    except ascops.AscopsError as error:
        parser.exit(2, f"{error}\n")


def _report(hunt: Hunt, *, everything: bool) -> int:
    counts: Counter[str] = Counter()
    for mutant, fate in sorted(hunt.fates.items()):
        if fate in (Fate.SURVIVED, Fate.UNREACHED):
            if _harmless.reason(mutant):
                counts[_HARMLESS] += 1
                continue
            if not everything and mutant.file.suffix == ".h" and fate is Fate.UNREACHED:
                continue  # Another operator may use it.
            runs = f" {hunt.runs[mutant]} cases" if fate is Fate.SURVIVED else ""
            print(f"{mutant.file}:{mutant.line}: {fate.value}{runs}\n  {_harmless.entry(mutant)}")
        counts[fate.value] += 1
    print(f"{counts.total()} mutants")
    for name in (*(fate.value for fate in Fate), _HARMLESS):
        print(f"{counts[name]:6} {name}")
    failed = counts[Fate.SURVIVED.value] + counts[Fate.UNREACHED.value]
    if failed:
        print(
            f"For each one left: draw a case that catches it, remove the needless code, or give a "
            f"reason in the package's {_harmless.LIST}."
        )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
