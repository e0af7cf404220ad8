"""A whole run: its results and its machine, as the JSON that `--json` writes and `--load` reads."""

import contextlib
import json
import platform
import re
import reprlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ascops
from ascops import ArgumentError
from ascops_devkit.bench._benchmark import FRESH, REUSED
from ascops_devkit.bench._result import LAST_THIRD, OURS, WHOLE, Result, Timing
from ascops_devkit.bench._summary import summary_json


@dataclass(frozen=True)
class Report:
    machine: str
    versions: dict[str, str]
    results: Sequence[Result]

    def json(self) -> dict[str, Any]:
        return {
            "machine": self.machine,
            "versions": self.versions,
            "summary": summary_json(self.results),
            "cases": [result.json() for result in self.results],
        }


def this_machine(isa: str) -> str:
    processor = ""
    with contextlib.suppress(OSError):
        found = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text("latin-1"))
        processor = found[1] if found else ""
    return f"{processor or platform.machine()} ({isa})"


def loaded_versions() -> dict[str, str]:
    peers = [name for name in ("numpy", "torch", "onnxruntime") if name in sys.modules]
    return {"ascops": ascops.__version__} | {name: sys.modules[name].__version__ for name in peers}


def load(paths: Sequence[Path]) -> Report:
    """A later file's case replaces the same case, with the same threads, of an earlier one."""
    reports = list(map(_read, paths))
    results = {result.title: result for report in reports for result in report.results}
    names = dict.fromkeys(name for report in reports for name in report.versions)
    return Report(
        _all_of(report.machine for report in reports),
        {name: _all_of(report.versions.get(name, "") for report in reports) for name in names},
        list(results.values()),
    )


def _all_of(texts: Iterable[str]) -> str:
    return " and ".join(filter(None, dict.fromkeys(texts)))


def _read(path: Path) -> Report:
    try:
        document = json.loads(path.read_bytes())
        results = list(map(_result, _field(document, "cases", list)))
        return Report(_field(document, "machine", str), _texts(document, "versions"), results)
    except OSError as error:
        raise ArgumentError(f"{path}: --load must be a readable file: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ArgumentError(
            f"{path}: --load must be all that one `ascops bench --json` printed: {error}"
        ) from None


def _result(case: object) -> Result:
    result = Result(
        _field(case, "operator", str),
        _field(case, "case", str),
        _field(case, "threads", int),
        _field(case, "streaming", bool),
        _field(case, "bytes_moved", int),
        list(map(_timing, _field(case, "timings", list))),
        _texts(case, "missing"),
        _texts(case, "problems"),
    )
    if isinstance(case, dict) and "over_repeated" in case:  # Release 0.1.0 saved none of these.
        result.through_torch = _field(case, "through_torch", bool)
        parts = (WHOLE, LAST_THIRD) if (ratios := _field(case, "over_repeated", dict)) else ()
        result.over_repeated = {part: _field(ratios, part, float) for part in parts}
        result.inexact = _texts(case, "inexact")
    ours = [timing.outputs for timing in result.timings if timing.contender == OURS]
    if sorted(ours) != sorted({timing.outputs for timing in result.timings}):
        raise ValueError(f"{result.title} needs one timing of {OURS} for each kind of outputs")
    return result


def _timing(timing: object) -> Timing:
    outputs, seconds = _field(timing, "outputs", str), _field(timing, "seconds", int, float)
    if outputs not in (REUSED, FRESH):
        raise ValueError(f'"outputs" is {reprlib.repr(outputs)}')
    if not 1e-12 < seconds < 1e6:
        raise ValueError(f"no call takes {seconds} seconds")
    method = _field(timing, "method", str, type(None))
    return Timing(_field(timing, "contender", str), outputs, seconds, method)


def _texts(parent: object, key: str) -> dict[str, str]:
    texts = _field(parent, key, dict)
    return {name: _field(texts, name, str) for name in texts}


def _field(parent: object, key: str, *types: type) -> Any:
    if not isinstance(parent, dict) or key not in parent:
        raise ValueError(f'there is no "{key}" in {reprlib.repr(parent)}')
    if type(parent[key]) not in types:
        raise ValueError(f'"{key}" is {reprlib.repr(parent[key])}')
    return parent[key]
