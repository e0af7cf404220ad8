"""What the core itself supplies, through the hooks that any plugin uses."""

from ascops._backends import Backend
from ascops._cpu import CPU
from ascops._hooks import Command, hookimpl


@hookimpl
def ascops_backends() -> list[Backend]:
    return [CPU]


@hookimpl
def ascops_commands() -> list[Command]:
    return [
        Command("list", "list the operators, functions and back ends", "ascops._commands.list"),
        Command("show", "show an operator or a function", "ascops._commands.show"),
        Command("run", "run an operator on .npy files, or on its example", "ascops._commands.run"),
    ]
