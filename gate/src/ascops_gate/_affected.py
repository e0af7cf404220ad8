"""Which tox environments a changed file needs."""

import configparser
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ascops import ArgumentError

# The first pattern that matches a whole path gives its environments, besides `lint`. A path that
# matches none needs them all: the core, the headers, the test kit and the root's settings.
_RULES = [
    (r"(.*/)?OWNERS(_ALIASES)?", ["gate"]),
    (r"(core|devkit|gate|ops/[^/]+)/api\.json", ["api"]),
    (r"(core|devkit|ops/[^/]+)/tests/peers/.*", ["torch"]),
    (r"ops/([^/]+)/tests/.*", [r"\1"]),
    (r"docs/.*|(ops/[^/]+/)?[^/]+\.md", ["install", "torch"]),
    (r"ops/([^/]+)/(pyproject\.toml|meson\.[^/]+)", [r"\1", "api", "install", "torch"]),
    (r"ops/([^/]+)/.*", [r"\1", "api", "torch"]),
    (r"(devkit|gate)/tests/.*", [r"\1"]),
    (r"gate/.*", ["gate", "api", "install"]),
    (r"tests/test_docs\.py", ["install", "torch"]),
    (r"tests/.*", ["install"]),
]


def default_environments(top: Path) -> list[str]:
    """The environments that plain `tox` runs in the checkout at `top`."""
    file = top / "tox.ini"
    settings = configparser.ConfigParser(interpolation=None)
    try:
        settings.read_string(file.read_text(encoding="utf-8-sig"), source=file.name)
        return settings.get("tox", "env_list").replace(",", " ").split()
    except (OSError, UnicodeError, configparser.Error) as error:
        raise ArgumentError(f"{file}: must give `env_list` under [tox]: {error}") from None


def affected(paths: Iterable[str], environments: Sequence[str]) -> list[str]:
    """Those of `environments` that a change to `paths` needs, in their order."""
    needed: set[str] = set()
    for path in paths:
        needed.update(["lint"], _needs(path, environments))
    return [name for name in environments if name in needed]


def _needs(path: str, environments: Sequence[str]) -> Sequence[str]:
    for pattern, templates in _RULES:
        if match := re.fullmatch(pattern, path, re.DOTALL):
            names = [match.expand(template) for template in templates]
            # A folder with no environment of its own must not go untested.
            return names if names[0] in environments else environments
    return environments
