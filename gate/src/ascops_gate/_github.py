"""A pull request's review, fetched from GitHub's REST API."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

from ascops import ArgumentError
from ascops_gate._review import Review, parse_review

_PULL_REQUEST = re.compile(r"([\w-]+/[\w.-]+)#(\d+)", re.ASCII)
_NEXT_PAGE = re.compile(r'<([^>]*)>\s*;\s*rel="next"')
_TIMEOUT_SECONDS = 30


class PullRequest:
    def __init__(self, name: str) -> None:
        match = _PULL_REQUEST.fullmatch(name)
        if not match:
            raise ArgumentError(f"--github must have the form OWNER/REPO#N: got {name!r}")
        self._api = (os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        self._url = f"{self._api}/repos/{match[1]}/pulls/{match[2]}"
        self._pull, _ = _get(self._url)
        with _expecting(self._url, "a pull request"):
            self.head: str = self._pull["head"]["sha"]

    def review(self, head: str) -> Review:
        """GitHub may move an old review's commit to a new head, so its time is compared too."""
        with _expecting(self._url, "a pull request"):
            reviews = [
                review
                for review in _listing(self._api, f"{self._url}/reviews?per_page=100", "reviews")
                # A pending review is not submitted yet, and a deleted account has no user.
                if review["state"] != "PENDING" and review["user"]
            ]
            document = {
                "author": self._pull["user"]["login"],
                "draft": self._pull.get("draft"),
                "comments": list(map(_comment, reviews)),
            }
            times = [_time(review["submitted_at"]) for review in reviews]
        review = parse_review(self._url, document)
        try:
            pushed = self._pushed(head)
        except ArgumentError as error:
            raise ArgumentError(
                f"the gate stays shut, because it cannot tell when {head[:12]} was pushed: {error}"
            ) from None
        # Times are whole seconds, so a review of the push's own second may have come first.
        comments = [
            replace(comment, before_push=time <= pushed)
            for comment, time in zip(review.comments, times, strict=True)
        ]
        return replace(review, comments=comments)

    def _pushed(self, head: str) -> datetime:
        """When the branch last moved to `head`. A commit's own dates are its author's to choose."""
        with _expecting(self._url, "a pull request"):
            source, is_open = self._pull["head"], self._pull["state"] == "open"
            if source["repo"] is None:
                raise ArgumentError("the repository that held its branch is gone")
            # Only that repository records the push: for a fork's branch, the fork.
            query = urlencode({"ref": f"refs/heads/{source['ref']}", "direction": "desc"})
            url = f"{self._api}/repos/{quote(source['repo']['full_name'])}/activity?{query}"
        with _expecting(url, "a branch's activity"):
            for activity in _listing(self._api, url, "activity"):
                if activity["after"] == head:
                    return _time(activity["timestamp"])
                if is_open and head == self.head:
                    break  # The record lags, and an earlier push of the same commit will not do.
        raise ArgumentError(f"{url} does not list that push; run the gate again, or push again")


@contextmanager
def _expecting(url: str, what: str) -> Iterator[None]:
    try:
        yield
    except ArgumentError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise ArgumentError(f"{url}: the reply must describe {what}: {error!r}") from None


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    if time.tzinfo is None:
        raise ValueError(f"{text} has no time zone")
    return time


def _comment(review: dict[str, Any]) -> dict[str, Any]:
    # Dismissal takes a review's votes away, but must not revive a vote that it cancelled.
    commit = None if review["state"] == "DISMISSED" else review["commit_id"]
    return {"user": review["user"]["login"], "body": review["body"] or "", "commit": commit}


def _listing(api: str, url: str | None, what: str) -> Iterator[dict[str, Any]]:
    while url:
        if not url.startswith(f"{api}/"):  # The token is for this API alone.
            raise ArgumentError(f"the next page of {what} must be under {api}: got {url!r}")
        page, url = _get(url)
        yield from page


def _get(url: str) -> tuple[Any, str | None]:
    """The JSON at `url`, and the address of the page after it."""
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    try:
        request = Request(url, headers=headers)
        if token:
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as reply:
            following = _NEXT_PAGE.search(reply.headers.get("Link", ""))
            return json.load(reply), following[1] if following else None
    except HTTPError as error:
        with error:
            said = error.read(300).decode(errors="replace")
        hint = "" if token else "; a private repository or a rate limit needs GITHUB_TOKEN"
        raise ArgumentError(f"{url}: GitHub answered {error.code}: {said}{hint}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise ArgumentError(f"{url}: no JSON reply from GitHub: {error}") from None
