"""The mutants that cannot do harm, each with its reason.

A folder's `harmless_mutants.toml` covers the files in and below it. It has a table for each file,
which maps a mutant's name to the reason.
"""

import functools
import json
import tomllib
from pathlib import Path

from ascops import ArgumentError
from ascops_devkit._mutation._mutants import Mutant

LIST = "harmless_mutants.toml"


def reason(mutant: Mutant) -> str | None:
    for folder in mutant.file.parents:
        table = _read(folder / LIST).get(mutant.file.relative_to(folder).as_posix(), {})
        if found := table.get(mutant.name):
            return found
    return None


def entry(mutant: Mutant) -> str:
    """The line to add, but for its reason."""
    return f'{json.dumps(mutant.name, ensure_ascii=False)} = ""'


@functools.cache
def _read(path: Path) -> dict[str, dict[str, str]]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise ArgumentError(f"{path} must be TOML: {error}") from None
