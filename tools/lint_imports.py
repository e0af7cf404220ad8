"""Check that no package imports another's private names, and that the core has no import cycle.

An import counts wherever it stands: in a function, or under TYPE_CHECKING. Tests are not checked.
"""

import ast
import graphlib
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

from members import ROOT, members


def imports(file: Path, package: str) -> Iterator[tuple[int, str]]:
    """The line and the dotted name of all that it imports. `package` is its `__package__`."""
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, f"{module}.{each.name}") for each in node.names)


def private_imports(folder: Path, ours: set[str]) -> Iterator[str]:
    """Of the files under a package's src/, or in a folder of scripts."""
    for file in sorted(folder.rglob("*.py")):
        package = _package(file, folder)
        for line, name in imports(file, package):
            top, *parts = name.split(".")
            private = any(part[0] == "_" and not part.endswith("__") for part in parts)
            if private and top in ours and top != package.partition(".")[0]:
                yield f"{file.relative_to(ROOT)}:{line}: {name} is private to {top}"


def cycles(folder: Path) -> Iterator[str]:
    """One of the cycles among the modules under a package's src/, if there is any."""
    files = {_module(file, folder): file for file in sorted(folder.rglob("*.py"))}
    # A compiled module is known by its stub.
    files |= {_module(file, folder): file for file in folder.rglob("*.pyi")}
    graph = {
        module: {
            name if name in files else name.rpartition(".")[0]
            for _, name in imports(file, _package(file, folder))
        }
        for module, file in files.items()
    }
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield f"an import cycle: {' imports '.join(reversed(error.args[1]))}"


def _package(file: Path, folder: Path) -> str:
    return ".".join(file.relative_to(folder).parent.parts)


def _module(file: Path, folder: Path) -> str:
    return ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")


def main() -> int:
    ours = {member.package for member in members().values()}
    folders = [member.path / "src" for member in members().values()]
    folders += [ROOT / name for name in ("examples", "sdk", "tools")]
    findings = [each for folder in folders for each in private_imports(folder, ours)]
    findings += cycles(ROOT / "core/src")
    for finding in findings:
        print(finding)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
