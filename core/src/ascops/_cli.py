"""The `ascops` command. Its subcommands come from plugins."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

import ascops
from ascops._errors import AscopsError, KernelError
from ascops._registry import registry


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0 on success, 1 for a failed check, and 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (AscopsError, OSError) as error:
        print(f"ascops: {error}", file=sys.stderr)
        return 1 if isinstance(error, KernelError) else 2
    except KeyboardInterrupt:
        return 130


def _dispatch(argv: Sequence[str]) -> int:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = registry()
    for message in found.failures.values():
        print(f"ascops: warning: {message}", file=sys.stderr)

    commands = {command.name: command for _, command in found.commands.entries()}
    parser = argparse.ArgumentParser(prog="ascops", description=ascops.__doc__)
    parser.add_argument("--version", action="version", version=f"ascops {ascops.__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for command in commands.values():
        choices.add_parser(command.name, help=command.help)
    command = found.commands.get(parser.parse_args(argv[:1]).command)

    module = importlib.import_module(command.module)
    parser = argparse.ArgumentParser(prog=f"ascops {command.name}", description=command.help)
    module.add_arguments(parser)
    return int(module.run(_parse(parser, list(argv[1:]))))


def _parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """A command that has a default for `passed_on` gets in it, unread, all that follows --."""
    if parser.get_default("passed_on") is None or "--" not in words:
        return parser.parse_intermixed_args(words)
    end = words.index("--")
    return parser.parse_intermixed_args(words[:end], argparse.Namespace(passed_on=words[end + 1 :]))
