"""Write docs/operators.md from the installed packages' declarations and docstrings."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import ascops
from ascops.commands import FrontFunction, front_functions, notes
from members import ROOT, Member, members

PAGE = ROOT / "docs" / "operators.md"

_HEAD = """\
<!-- Written by `python tools/operator_reference.py`. Edit the declarations, and run that. -->

# Operator reference

Call an operator as `ascops.get("Name")(*inputs, **attributes)`, or use its package's functions. See
[calling operators](calling.md) for arguments and errors. `ascops show Name` prints the same facts.

"Floats" are float32, float16 and bfloat16. Where an output "may be" an input, `out=` may pass that
input. Each package's README has its limits, and says how its tiling variants work."""


def page() -> str:
    categories = [each for each in members().values() if each.folder.startswith("ops/")]
    index = _table(
        ("Package", "Operators", "Functions"),
        [
            (
                _links([each.distribution]),
                _links([operator.name for operator in _operators(each)]),
                ", ".join(f"`{function.name}`" for function in _functions(each)),
            )
            for each in categories
        ],
    )
    return "\n\n".join([_HEAD, index, *(p for each in categories for p in _package(each))]) + "\n"


def _operators(member: Member) -> list[ascops.Operator]:
    package = f"{member.package}."
    return [each for each in ascops.operators() if type(each).__module__.startswith(package)]


def _functions(member: Member) -> list[FrontFunction]:
    return [each for each in front_functions() if each.package == member.package]


def _package(member: Member) -> Iterator[str]:
    yield f"## {member.distribution}"
    yield f"`import {member.package}` ([README](../{member.folder}/README.md))"
    for operator in _operators(member):
        yield from _operator(operator)
    yield f"### Functions of {member.package}"
    for function in _functions(member):
        yield f"**`{function.name}{function.signature}`**"
        yield function.doc


def _operator(operator: ascops.Operator) -> Iterator[str]:
    yield f"### {operator.name}"
    yield _doc(type(operator))
    rows = [("input", i.name, _dtypes(i.dtypes), notes(i)) for i in operator.inputs]
    rows += [("output", o.name, "", notes(o)) for o in operator.outputs]
    rows += [("attribute", a.name, a.type.__name__, notes(a)) for a in operator.attrs]
    yield _table(("", "Name", "Type", "Notes"), [(r[0], f"`{r[1]}`", *r[2:]) for r in rows])
    yield f"Tiling variants: {', '.join(f'`{name}`' for name in operator.variants)}."


def _doc(thing: object) -> str:
    if not thing.__doc__:
        raise SystemExit(f"{thing} needs a docstring")
    return inspect.cleandoc(thing.__doc__)


def _dtypes(dtypes: Sequence[Any]) -> str:
    return "floats" if tuple(dtypes) == ascops.FLOATS else ", ".join(map(str, dtypes))


def _links(headings: Sequence[str]) -> str:
    return ", ".join(f"[{heading}](#{heading.lower()})" for heading in headings)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
