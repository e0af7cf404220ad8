"""A pull request's review, fetched from GitHub's REST API."""

import json
import os
import re
from collections.abc import Iterator
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from ascops import ArgumentError
from ascops_devkit.ownership._review import Review, parse_review

_PULL_REQUEST = re.compile(r"([\w-]+/[\w.-]+)#(\d+)", re.ASCII)
_NEXT_PAGE = re.compile(r'<([^>]*)>\s*;\s*rel="next"')
_TIMEOUT_SECONDS = 30


def fetch_review(pull_request: str) -> tuple[Review, str]:
    """The review of `OWNER/REPO#N`, and the commit at its head."""
    match = _PULL_REQUEST.fullmatch(pull_request)
    if not match:
        raise ArgumentError(f"--github must have the form OWNER/REPO#N: got {pull_request!r}")
    api = (os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
    url = f"{api}/repos/{match[1]}/pulls/{match[2]}"
    try:
        pull, _ = _get(url)
        document = {
            "author": pull["user"]["login"],
            "draft": pull.get("draft"),
            "comments": [
                _comment(review)
                for review in _listing(api, f"{url}/reviews?per_page=100")
                # A pending review is not submitted yet, and a deleted account has no user.
                if review["state"] != "PENDING" and review["user"]
            ],
        }
        return parse_review(url, document), pull["head"]["sha"]
    except (KeyError, TypeError) as error:
        raise ArgumentError(f"{url}: the reply must describe a pull request: {error!r}") from None


def _comment(review: dict[str, Any]) -> dict[str, Any]:
    # Dismissal takes a review's votes away, but must not revive a vote that it cancelled.
    commit = None if review["state"] == "DISMISSED" else review["commit_id"]
    return {"user": review["user"]["login"], "body": review["body"] or "", "commit": commit}


def _listing(api: str, url: str | None) -> Iterator[dict[str, Any]]:
    while url:
        if not url.startswith(f"{api}/"):  # The token is for this API alone.
            raise ArgumentError(f"the next page of reviews must be under {api}: got {url!r}")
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
