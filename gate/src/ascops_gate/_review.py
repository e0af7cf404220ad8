"""The review of a change, and the JSON form in which any forge can supply it."""

import json
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ascops import ArgumentError
from ascops_gate._names import user_name

_T = TypeVar("_T")
_REQUIRED: Any = object()


@dataclass(frozen=True)
class Comment:
    user: str
    body: str
    commit: str  # Empty when the comment is tied to none.
    before_push: bool = False  # Whatever its commit, it was written before the head arrived.


@dataclass(frozen=True)
class Review:
    author: str
    draft: bool
    comments: Sequence[Comment]  # Oldest first.


def read_review(path: Path) -> Review:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise ArgumentError(f"{path}: --review must be a readable file: {error.strerror}") from None
    except UnicodeError as error:
        raise ArgumentError(f"{path}: must be UTF-8 text: {error}") from None
    except json.JSONDecodeError as error:
        got = repr(error.doc[error.pos :][:20]) if error.doc[error.pos :] else "the end of the file"
        raise ArgumentError(f"{path}: must be valid JSON: {error}: got {got}") from None
    except (RecursionError, ValueError) as error:  # Nested too deeply, or a number too long.
        raise ArgumentError(f"{path}: must be valid JSON: {error}") from None
    return parse_review(str(path), document)


def parse_review(source: str, document: object) -> Review:
    review = _Fields(f"{source}: the review", document)
    author = review.user("author")
    draft = review.get("draft", bool, "true or false", default=False)
    comments = []
    for number, entry in enumerate(review.get("comments", list, "a list"), start=1):
        comment = _Fields(f"{source}: comment {number}", entry)
        commit = comment.get("commit", str, "a commit id", default="").strip().lower()
        if not re.fullmatch("[0-9a-f]*", commit):
            raise comment.error("commit", "a commit id in hexadecimal")
        comments.append(Comment(comment.user("user"), comment.get("body", str, "text"), commit))
    return Review(author, draft, comments)


class _Fields:
    """A JSON object whose errors say where it is. Keys ignore case; unknown ones are let be."""

    def __init__(self, where: str, value: object) -> None:
        if not isinstance(value, dict):
            raise ArgumentError(f"{where} must be a JSON object: got {reprlib.repr(value)}")
        self._where = where
        self._values = {key.strip().lower(): item for key, item in value.items()}

    def get(self, key: str, kind: type[_T], rule: str, default: _T = _REQUIRED) -> _T:
        value = self._values.get(key)
        if value is None and default is not _REQUIRED:
            return default
        if not isinstance(value, kind):
            raise self.error(key, rule)
        return value

    def user(self, key: str) -> str:
        name = user_name(self.get(key, str, "a user name"))
        if name is None:
            raise self.error(key, "one user name")
        return name

    def error(self, key: str, rule: str) -> ArgumentError:
        got = reprlib.repr(self._values[key]) if key in self._values else "no such key"
        return ArgumentError(f'{self._where}: "{key}" must be {rule}: got {got}')
