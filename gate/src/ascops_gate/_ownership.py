"""Which modules a file belongs to."""

from collections.abc import Iterable

from ascops import ArgumentError
from ascops_gate._git import Repository
from ascops_gate._owners_file import (
    Aliases,
    Module,
    OwnersFile,
    parse_aliases,
    parse_owners,
)

ALIASES_FILE = "OWNERS_ALIASES"


class Ownership:
    """Ownership as one commit records it.

    An OWNERS file is read only when a change reaches its folder, so a broken one holds up no
    other module.
    """

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._commit = commit
        self._files = repository.files(commit)
        self._folders: dict[str, OwnersFile] = {}
        self._aliases: Aliases = {}
        if ALIASES_FILE in self._files:
            self._aliases = parse_aliases(ALIASES_FILE, repository.read(commit, ALIASES_FILE))

    def touched(self, paths: Iterable[str]) -> dict[Module, list[str]]:
        """The modules that hold any of `paths`, each with its share of them."""
        modules: dict[Module, list[str]] = {}
        for path in paths:
            for module in self._modules_of(path):
                modules.setdefault(module, []).append(path)
        return modules

    @property
    def root(self) -> Module | None:
        return self._owners("").module

    def _modules_of(self, path: str) -> list[Module]:
        parts = path.split("/")
        nearest, matched = None, []
        for depth in range(len(parts)):
            owners = self._owners("/".join(parts[:depth]))
            nearest = owners.module or nearest
            relative = "/".join(parts[depth:])
            matched += [module for pattern, module in owners.filters if pattern.search(relative)]
        if nearest is None:
            raise ArgumentError(
                f"OWNERS: every changed file must have owners in the base, {self._commit[:12]}, "
                f"but no OWNERS file there names approvers or reviewers for {path!r}"
            )
        return [nearest, *matched]

    def _owners(self, folder: str) -> OwnersFile:
        if folder not in self._folders:
            file = f"{folder}/OWNERS" if folder else "OWNERS"
            data = self._repository.read(self._commit, file) if file in self._files else b""
            self._folders[folder] = parse_owners(folder, file, data, self._aliases)
        return self._folders[folder]
