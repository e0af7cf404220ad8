"""For a plugin's subcommands: reading arguments and writing files as the core's own do."""

from ascops._commands import missed_plugins
from ascops._commands._files import check_output, write_files
from ascops._commands._inputs import InputFiles, parse_arguments
from ascops._commands._notes import notes

__all__ = [
    "InputFiles",
    "check_output",
    "missed_plugins",
    "notes",
    "parse_arguments",
    "write_files",
]
