"""For a plugin's subcommands: reading arguments and writing files as the core's own do."""

from ascops._commands import missed_plugins
from ascops._commands._files import check_output, write_files
from ascops._commands._functions import FrontFunction, front_functions
from ascops._commands._inputs import InputFiles, parse_arguments
from ascops._commands._notes import notes
from ascops._names import snake_name

__all__ = [
    "FrontFunction",
    "InputFiles",
    "check_output",
    "front_functions",
    "missed_plugins",
    "notes",
    "parse_arguments",
    "snake_name",
    "write_files",
]
