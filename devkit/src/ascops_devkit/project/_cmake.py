"""The commands in a CMakeLists.txt, with the variables that it sets. Every branch counts."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ascops import ArgumentError
from ascops_devkit.project._text import text_of

_QUOTED = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"({_QUOTED})|#\[(=*)\[.*?\]\2\]|#[^\n]*", re.DOTALL)
_COMMAND = re.compile(rf'^[ \t]*(\w+)\s*\(((?:{_QUOTED}|[^()"])*)\)', re.MULTILINE)
_WORD = re.compile(rf'(?:{_QUOTED}|[^\s"])+')
_MOST_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Command:
    name: str
    """In lower case."""
    words: tuple[str, ...]

    def sections(self, keywords: Collection[str]) -> dict[str, list[str]]:
        """The words after each of those keywords that it has; under "", those before any."""
        sections: dict[str, list[str]] = {"": []}
        current = sections[""]
        for word in self.words:
            if word in keywords:
                current = sections.setdefault(word, [])
            else:
                current.append(word)
        return sections


def commands_in(folders: Iterable[Path]) -> Iterator[Command]:
    """Each folder's file sees the variables of those before it."""
    variables: dict[str, str] = {}
    for folder in dict.fromkeys(folders):
        if not (file := folder / "CMakeLists.txt").is_file():
            continue
        variables["CMAKE_CURRENT_SOURCE_DIR"] = variables["CMAKE_CURRENT_LIST_DIR"] = str(folder)
        for top in ("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"):
            variables.setdefault(top, str(folder))
        text = _COMMENT.sub(lambda found: found[1] or " ", text_of(file))
        for name, arguments in _COMMAND.findall(text):
            command = Command(name.lower(), tuple(_words(arguments, variables)))
            if command.name == "set" and command.words:
                _, *values = command.sections(("CACHE", "PARENT_SCOPE"))[""] or [""]
                variables[command.words[0]] = ";".join(values)
            elif command.name == "list" and len(command.words) > 2 and command.words[0] == "APPEND":
                _, target, *items = command.words
                variables[target] = ";".join(filter(None, [variables.get(target), *items]))
            if len(";".join(command.words)) > _MOST_CHARACTERS:
                raise ArgumentError(
                    f"a command's arguments must expand to at most 1 MiB: those of a {name} in "
                    f"{file} are longer"
                )
            yield command


def _words(arguments: str, variables: dict[str, str]) -> Iterator[str]:
    for word in _WORD.findall(arguments):
        plain = re.sub(r'\\(.)|"', lambda found: found[1] or "", word)
        value = re.sub(r"\$\{(\w+)\}", lambda found: variables.get(found[1], ""), plain)
        yield from value.split(";")
