"""How a command writes: never over an input, and each file whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from ascops._errors import ArgumentError

Content = str | bytes | Callable[[BinaryIO], object]


def check_output(option: str, path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """For before the work, which may be long."""
    if path.is_dir() or not path.parent.is_dir():
        raise ArgumentError(f"{option} must name a file in a folder that exists: it is {path}")
    for each in inputs:
        if path.is_file() and Path(each).exists() and path.samefile(each):
            raise ArgumentError(f"{option} must not name an input: {path} is the input {each}")


def write_files(files: Mapping[Path, Content]) -> None:
    """Write each beside its place, and move them there only when all are complete."""
    moves = []
    with contextlib.ExitStack() as undo:
        for path, content in files.items():
            with _naming(path):
                if path.exists() and not path.is_file():  # Such as /dev/null, or a pipe.
                    with path.open("wb") as file:
                        _fill(file, content)
                else:
                    target = Path(os.path.realpath(path))  # A link stays a link.
                    moves.append((_draft(target, content, undo), target))
        for draft, target in moves:
            with _naming(target):
                draft.replace(target)
        undo.pop_all()


def _draft(target: Path, content: Content, undo: contextlib.ExitStack) -> Path:
    if target.exists() and not os.access(target, os.W_OK):  # A rename would not ask.
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(_remove_if_empty, folder)
    draft = target.with_name(f".ascops-{secrets.token_hex(8)}")
    with draft.open("xb") as file:
        undo.callback(draft.unlink, missing_ok=True)
        if target.exists():
            shutil.copymode(target, draft)
        _fill(file, content)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _fill(file: BinaryIO, content: Content) -> None:
    if callable(content):
        content(file)
    else:
        file.write(content.encode() if isinstance(content, str) else content)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The system's error would name the draft, or no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
