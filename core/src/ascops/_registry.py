"""Finds plugins on first use, and looks up what they supply."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pluggy

from ascops import _hooks
from ascops._backends import Backend
from ascops._errors import (
    ArgumentError,
    AscopsError,
    PluginError,
    UnknownOperatorError,
    shown,
    suggestion,
)
from ascops._forks import LOADING
from ascops._hooks import INTERFACE, Command
from ascops._names import name_key
from ascops._operator import Operator
from ascops._validation import validate

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

T = TypeVar("T", Operator, Backend, Command)

_PREFER = "ASCOPS_PREFER"


def _entry_name(plugin: str) -> str:
    return plugin.partition(" (")[0]


class Table(Generic[T]):
    """Things of one kind by name, each with the plugin that it came from."""

    def __init__(self, kind: str, unknown: type[AscopsError], failures: dict[str, str]) -> None:
        self._kind, self._unknown, self._failures = kind, unknown, failures
        self._claims: dict[str, list[tuple[str, T]]] = defaultdict(list)

    def add(self, plugin: str, item: T) -> None:
        self._claims[name_key(item.name)].append((plugin, item))

    def prefer(self, name: str) -> None:
        """Give that plugin every name that it shares with others."""
        for claims in self._claims.values():
            claims[:] = [each for each in claims if _entry_name(each[0]) == name] or claims

    def entries(self) -> list[tuple[str, T]]:
        return [claim for _, claims in sorted(self._claims.items()) for claim in claims]

    def get(self, name: str) -> T:
        claims = self._claims.get(name_key(name))
        if not claims:
            raise self._missing(name)
        if len(claims) > 1:
            plugins = [plugin for plugin, _ in claims]
            choices = " or ".join(f"{_PREFER}={_entry_name(each)}" for each in plugins)
            raise PluginError(
                f"the {self._kind} {claims[0][1].name} comes from both {' and '.join(plugins)}; "
                f"choose by setting {choices} in the environment"
            )
        return claims[0][1]

    def all(self) -> list[T]:
        return [self.get(item.name) for _, item in self.entries()]

    def _missing(self, name: str) -> AscopsError:
        known = suggestion(name, (item.name for _, item in self.entries()))
        if not self._failures:
            return self._unknown(f"there is no {self._kind} {shown(name)}; {known}")
        failures = [message.partition("\n") for message in self._failures.values()]
        causes = "; ".join(cause for cause, _, _ in failures)
        error = self._unknown(f"{causes}\nThe others have no {self._kind} {shown(name)}; {known}")
        for _, _, details in failures:
            if details:  # As a note, since the command line has printed them already.
                error.add_note(details)
        return error


class Registry:
    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        self.waiting: list[Callable[[], None]] | None = []
        """What to call when every plugin has loaded; None from then on."""
        self.operators = Table[Operator]("operator", UnknownOperatorError, self.failures)
        self.backends = Table[Backend]("back end", ArgumentError, self.failures)
        self.commands = Table[Command]("command", ArgumentError, self.failures)
        self.replacements: dict[str, pluggy.HookCaller] = {}
        """Each plugin's hook, which is not called until PyTorch is wanted."""

    def load(self, entry: "EntryPoint") -> None:
        """Take all that a plugin supplies or, if any of it is wrong, none."""
        plugin = f"{entry.name} ({entry.dist.name})" if entry.dist else entry.name
        try:
            hooks = _hooks_of(entry.load())
            supplied = self._ask(hooks)
        except (Exception, SystemExit) as error:
            reason = error if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
            # An editable package rebuilds on import, and puts the compiler's message in a note.
            lines = [
                f"the plugin {plugin} did not load: {reason}",
                *getattr(error, "__notes__", ()),
            ]
            self.failures[plugin] = "\n".join(lines).rstrip()
            return
        for table, item in supplied:
            table.add(plugin, item)
        self.replacements[plugin] = hooks.ascops_replacements

    def _ask(self, hooks: pluggy.HookRelay) -> list[tuple[Table[Any], Any]]:
        supplied: list[tuple[Table[Any], Any]] = []
        for hook, kind, table in (
            (hooks.ascops_operators, Operator, self.operators),
            (hooks.ascops_backends, Backend, self.backends),
            (hooks.ascops_commands, Command, self.commands),
        ):
            for item in (item for items in hook() for item in items):
                if not isinstance(item, kind) or not name_key(getattr(item, "name", None)):
                    raise PluginError(
                        f"{hook.name} must give named instances of ascops.{kind.__name__}: "
                        f"it gave {item!r}"
                    )
                if isinstance(item, Operator):
                    validate(item)
                supplied.append((table, item))
        return supplied


def _hooks_of(module: object) -> pluggy.HookRelay:
    version = getattr(module, "ASCOPS_INTERFACE", 1)
    if version != INTERFACE:
        raise PluginError(
            f"it was built for version {version} of the interface, and this is {INTERFACE}"
        )
    # A manager for each plugin, since one hook call stops at the first plugin that raises.
    manager = pluggy.PluginManager("ascops")
    manager.add_hookspecs(_hooks)
    manager.register(module, "plugin")
    manager.check_pending()
    return manager.hook


_registry: Registry | None = None


def registry() -> Registry:
    global _registry
    with LOADING:  # It is re-entrant: a plugin may look an operator up while it loads.
        if _registry is None:
            from importlib.metadata import entry_points  # Slow to import.

            _registry = Registry()
            try:
                for entry in sorted(entry_points(group="ascops"), key=lambda entry: entry.name):
                    _registry.load(entry)
            except BaseException:  # Such as Ctrl-C: start again next time.
                _registry = None
                raise
            for name in os.environ.get(_PREFER, "").split(","):
                for table in (_registry.operators, _registry.backends, _registry.commands):
                    table.prefer(name.strip())
            waiting, _registry.waiting = _registry.waiting or [], None
            for message in _registry.failures.values():
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            for action in waiting:
                action()
        return _registry


def when_loaded(action: Callable[[], None]) -> None:
    """Call it now or, from a plugin that is still loading, after the last plugin."""
    waiting = registry().waiting
    if waiting is None:
        action()
    else:
        waiting.append(action)


def get(name: str) -> Operator:
    """The operator of that name, in either form: "RmsNorm" or "rms_norm"."""
    return registry().operators.get(name)


def operators() -> list[Operator]:
    """Every installed operator, by name."""
    return registry().operators.all()


def backend_named(name: str) -> Backend:
    return registry().backends.get(name)
