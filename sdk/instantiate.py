"""Build step: write the C++ file that exports a kernel source's instantiations.

Usage: instantiate.py KERNEL OUTPUT PATTERN...
A pattern offers choices in braces: ``cast<{float|half}, float>`` names two kernels.
"""

import itertools
import json
import re
import sys
from pathlib import Path


def expand(pattern: str) -> list[str]:
    parts = [part.split("|") for part in re.split(r"[{}]", pattern)]
    return ["".join(choice) for choice in itertools.product(*parts)]


def main(kernel: str, output: str, *patterns: str) -> None:
    names = [name for pattern in patterns for name in expand(pattern)]
    source = json.dumps(str(Path(kernel).resolve()), ensure_ascii=False)
    rows = "".join(f'    {{"{name}", ascops::Entry<&{name}>()}},\n' for name in names)
    Path(output).write_text(
        f'#include "export.h"\n#include {source}\n\n'
        # From here an entry is found whether it stands in that namespace or in none.
        f"namespace ascops {{\nstatic const Exported exported[] = {{\n{rows}}};\n}}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
