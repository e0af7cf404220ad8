"""From comments to the votes that stand on the head commit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from ascops_gate._review import Review

_COMMAND = re.compile(r"/(lgtm|approve)(\s+cancel)?", re.IGNORECASE)
_MARKDOWN = MarkdownIt("commonmark")


@dataclass
class Votes:
    """Who has given each command, and for each one that does not count, why."""

    cast: dict[str, set[str]] = field(default_factory=lambda: {"lgtm": set(), "approve": set()})
    refused: dict[tuple[str, str], str] = field(default_factory=dict)


def count_votes(review: Review, head: str) -> Votes:
    votes = Votes()
    for comment in review.comments:
        user = comment.user
        for command, cancel, in_prose in _commands(comment.body):
            if not in_prose:
                reason = "it is inside a quote, code or HTML"
                votes.refused[user, f"{command} cancel" if cancel else command] = reason
            elif cancel:  # Whichever commit it names: an objection is never out of date.
                votes.cast[command].discard(user)
                votes.refused.pop((user, command), None)
                votes.refused.pop((user, f"{command} cancel"), None)
            elif user == review.author:
                votes.refused[user, command] = "the author has no vote"
            elif comment.commit != head:
                votes.refused[user, command] = _not_on_head(comment.commit, head)
            elif comment.before_push:
                votes.refused[user, command] = "it was cast before the head was pushed"
            else:
                votes.cast[command].add(user)
    for command, users in votes.cast.items():
        for user in users:
            votes.refused.pop((user, command), None)
    return votes


def _not_on_head(commit: str, head: str) -> str:
    if not commit:
        return "it is tied to no commit, or its review was dismissed"
    if head.startswith(commit):  # An author can forge a commit with the same first digits.
        return f"its commit id, {commit}, must be given in full"
    return f"it was cast on {commit[:12]}, not on the head"


def _commands(body: str) -> Iterator[tuple[str, bool, bool]]:
    """For each line that is a command: its name, whether it cancels, whether it is in prose."""
    lines = re.split(r"\r\n?|\n", body)  # Markdown's line ends; `splitlines` knows more.
    prose = _prose(body)
    for number, line in enumerate(map(str.strip, lines)):
        if match := _COMMAND.fullmatch(line):
            yield match[1].lower(), bool(match[2]), line in prose.get(number, ())


def _prose(body: str) -> dict[int, set[str]]:
    """By line number, the plain text of the paragraph there, unless that is in a quote."""
    prose = {}
    quotes = 0
    for token in _MARKDOWN.parse(body):
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.children and token.map and not quotes:
            texts = {child.content.strip() for child in token.children if child.type == "text"}
            prose.update(dict.fromkeys(range(*token.map), texts))
    return prose
