"""The formats of OWNERS and OWNERS_ALIASES, which are those of Kubernetes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascops_gate._names import user_name
from ascops_gate._yaml import Value

Aliases = Mapping[str, frozenset[str]]

_ROLES = ("approvers", "reviewers")
# Kubernetes files may also hold these; they give nobody a vote.
_OTHER_KEYS = (
    "labels",
    "emeritus_approvers",
    "emeritus_reviewers",
    "required_reviewers",
    "security_contacts",
)
_EVERY_FILE = ".*"


@dataclass(frozen=True, eq=False)
class Module:
    """Files that one group of people answers for."""

    name: str
    file: str
    approvers: frozenset[str]
    reviewers: frozenset[str]
    empty_aliases: frozenset[str]
    root_may_lgtm: bool


@dataclass(frozen=True)
class OwnersFile:
    """A folder's own module, if its file names one, and a further module for each filter."""

    module: Module | None
    filters: Sequence[tuple[re.Pattern[str], Module]]


def parse_aliases(file: str, data: bytes) -> Aliases:
    groups = Value.parse(file, data).fields(["aliases"])["aliases"]
    members = {_name(alias): group.items() for alias, group in groups.pairs()}
    for group in members.values():
        for member in group:
            if _name(member) in members:
                raise member.error("must be a user, since aliases do not nest")
    return {alias: frozenset(map(_name, group)) for alias, group in members.items()}


def parse_owners(folder: str, file: str, data: bytes, aliases: Aliases) -> OwnersFile:
    """Read the OWNERS of `folder`, which is empty for the root."""
    top = Value.parse(file, data).fields([*_ROLES, "filters", "options", *_OTHER_KEYS])
    isolated = top["options"].fields(["no_parent_owners"])["no_parent_owners"].flag()

    def module(name: str, sections: Sequence[Mapping[str, Value]]) -> Module | None:
        if all(section[role].node is None for section in sections for role in _ROLES):
            return None
        approvers, reviewers = (
            {_name(entry) for section in sections for entry in section[role].items()}
            for role in _ROLES
        )
        return Module(
            name=name,
            file=file,
            approvers=_users(approvers, aliases),
            reviewers=_users(reviewers, aliases),
            empty_aliases=frozenset(n for n in approvers | reviewers if not aliases.get(n, True)),
            root_may_lgtm=not isolated,
        )

    own, filters = [top], []
    for key, value in top["filters"].pairs(ignore_case=False):
        section = value.fields([*_ROLES, *_OTHER_KEYS])
        if key.text() == _EVERY_FILE:
            own.append(section)
            continue
        title = ", ".join(label.text() for label in section["labels"].items()) or key.text()
        if found := module(f"{folder}: {title}" if folder else title, [section]):
            filters.append((_pattern(key), found))
    return OwnersFile(module(folder or "(root)", own), filters)


def _users(names: set[str], aliases: Aliases) -> frozenset[str]:
    return frozenset(user for name in names for user in aliases.get(name, [name]))


def _name(value: Value) -> str:
    name = user_name(value.text())
    if name is None:
        raise value.error("must be one user name or alias")
    return name


def _pattern(key: Value) -> re.Pattern[str]:
    try:
        return re.compile(key.text(), re.DOTALL)  # A file's name may hold a line break.
    except re.error as error:
        raise key.error(f"must be a regular expression ({error})") from None
