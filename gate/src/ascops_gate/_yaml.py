"""YAML read as nodes, so that errors carry a line and a user called `no` or `007` stays a name."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ascops import ArgumentError


@dataclass(frozen=True)
class Value:
    """One value of a file. A missing or null value reads as an empty list or mapping."""

    file: str
    what: str
    node: yaml.Node | None

    @classmethod
    def parse(cls, file: str, data: bytes) -> "Value":
        try:
            return cls(file, "the file", yaml.compose(data, yaml.SafeLoader))
        except yaml.reader.ReaderError as error:
            raise ArgumentError(
                f"{file}: must be UTF-8 text: {error.reason} at offset {error.position}"
            ) from None
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            cause = ", ".join(filter(None, [error.context, error.problem]))
            raise ArgumentError(f"{file}{line}: must be valid YAML: {cause}") from None
        except RecursionError:
            raise ArgumentError(f"{file}: must be valid YAML: it is nested too deeply") from None

    def error(self, rule: str) -> ArgumentError:
        assert self.node is not None
        got = repr(self.node.value) if isinstance(self.node, yaml.ScalarNode) else None
        got = got or ("a list" if isinstance(self.node, yaml.SequenceNode) else "a mapping")
        line = self.node.start_mark.line + 1
        return ArgumentError(f"{self.file}, line {line}: {self.what} {rule}: got {got}")

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("must be text")
        return str(self.node.value)

    def flag(self) -> bool:
        if self.node is None:
            return False
        try:
            return yaml.SafeLoader.bool_values[self.text().lower()]
        except KeyError:
            raise self.error("must be true or false") from None

    def items(self) -> list["Value"]:
        """The entries of a list, less any that were left blank."""
        nodes = self._children(yaml.SequenceNode, "must be a list, one `- entry` a line")
        return [Value(self.file, f"an entry of {self.what}", n) for n in nodes if n.value != ""]

    def pairs(self, *, ignore_case: bool = True) -> Iterator[tuple["Value", "Value"]]:
        """The keys and values of a mapping. YAML loaders let a repeated key win in silence."""
        seen = set()
        for key_node, node in self._children(yaml.MappingNode, "must be a mapping of `key: value`"):
            key = Value(self.file, f"a key of {self.what}", key_node)
            name = key.text().lower() if ignore_case else key.text()
            if name in seen:
                raise key.error("must not be repeated")
            seen.add(name)
            yield key, Value(self.file, f"`{key.text()}`", node)

    def fields(self, known: Collection[str]) -> dict[str, "Value"]:
        """A mapping with fixed keys, each of which is in the result."""
        found = {name: Value(self.file, name, None) for name in known}
        for key, value in self.pairs():
            if key.text().lower() not in known:
                raise key.error(f"must be one of {', '.join(known)}")
            found[key.text().lower()] = value
        return found

    def _children(self, kind: type[yaml.Node], rule: str) -> list[Any]:
        if self.node is None or self.node.tag == "tag:yaml.org,2002:null":
            return []
        if not isinstance(self.node, kind):
            raise self.error(rule)
        return list(self.node.value)
