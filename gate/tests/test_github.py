"""`--github` against a local server that answers as GitHub's REST documentation describes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.tokens.append(self.headers["Authorization"])
        if url.path == "/api/v3/repos/org/ascops/pulls/7":
            self.answer(200, server.pull)
        elif url.path in (
            "/api/v3/repos/org/ascops/pulls/7/reviews",
            "/api/v3/repositories/1/pulls/7/reviews",
        ):
            self.answer_page(dict(parse_qsl(url.query)))
        elif url.path == "/api/v3/repos/author/fork/activity" and server.pushes is not None:
            self.answer_activity(dict(parse_qsl(url.query)))
        else:
            self.answer(404, {"message": "Not Found"})

    def answer_page(self, query):
        reviews = self.server.reviews
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        last = -(-len(reviews) // size)
        pages = {"prev": page - 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        address = f"{self.server.links}/repositories/1/pulls/7/reviews?per_page={size}"
        link = ", ".join(f'<{address}&page={n}>; rel="{rel}"' for rel, n in pages.items())
        self.answer(200, reviews[(page - 1) * size : page * size], link)

    def answer_activity(self, query):
        """One to a page, by cursor."""
        pushes = [each for each in self.server.pushes if each["ref"] == query["ref"]]
        pushes = pushes[:: 1 if query.get("direction") == "asc" else -1]
        at = int(query.get("after", 0))
        following = urlencode(query | {"after": at + 1})
        link = f'<{self.server.links}/repos/author/fork/activity?{following}>; rel="next"'
        self.answer(200, pushes[at : at + 1], link * (at + 1 < len(pushes)))

    def answer(self, status, document, link=""):
        self.send_response(status)
        if link:
            self.send_header("link", link)
        self.end_headers()
        self.wfile.write(document if isinstance(document, bytes) else json.dumps(document).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def github(checkout, cli, monkeypatch):
    head = checkout.change("ops/norm/kernel.h")
    checkout.git("switch", "main")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.links = f"http://127.0.0.1:{server.server_port}/api/v3"
        source = {"sha": head, "ref": "fix/a&b", "repo": {"full_name": "author/fork"}}
        server.pull = {"user": {"login": "Author"}, "state": "open", "draft": False, "head": source}
        server.reviews, server.pushes, server.tokens, server.second = [], [], [], 0

        def now():
            server.second += 1
            return f"2026-01-01T00:{server.second // 60:02}:{server.second % 60:02}Z"

        def push(commit=head, branch="fix/a&b"):
            server.pushes.append(
                {"after": commit, "ref": f"refs/heads/{branch}", "timestamp": now()}
            )

        def review(user, body, state="COMMENTED", commit=head):
            user = user and {"login": user}
            server.reviews.append({"user": user, "body": body, "state": state, "commit_id": commit})
            if state != "PENDING":
                server.reviews[-1]["submitted_at"] = now()

        def gate(name="org/ascops#7", *options):
            return cli("gate", "--base", "main", "--github", name, *options)

        push()
        server.review, server.push, server.gate = review, push, gate
        monkeypatch.setenv("GITHUB_API_URL", server.links)
        monkeypatch.setenv("GITHUB_TOKEN", "test-token")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_votes_come_from_every_page(github):
    github.review("norm-approver", "/approve", "APPROVED")
    for _ in range(230):
        github.review("norm-reviewer", "")
    github.review("norm-reviewer", "Thanks.\r\n/lgtm")
    assert github.gate().status == 0
    assert github.tokens == ["Bearer test-token"] * 5


@pytest.mark.parametrize(
    "review",
    [
        ("norm-reviewer", "/lgtm", "PENDING"),
        ("norm-reviewer", "/lgtm", "DISMISSED"),
        ("norm-reviewer", "", "APPROVED"),
        ("norm-reviewer", "/lgtm", "COMMENTED", "0" * 40),
        ("norm-reviewer", "/lgtm", "COMMENTED", None),
        (None, "/lgtm"),
    ],
)
def test_reviews_that_are_no_vote(github, review):
    github.review("norm-approver", "/approve")
    github.review(*review)
    result = github.gate()
    assert result.status == 1
    assert "| 1/2 `norm-approver` |" in result.out


@pytest.fixture
def agreed(github):
    github.review("norm-approver", "/approve")
    github.review("norm-reviewer", "/lgtm")
    assert github.gate().status == 0
    return github


@pytest.mark.parametrize("seconds_later", [0, 1])
def test_a_review_from_before_the_push_is_no_vote_whatever_commit_it_names(agreed, seconds_later):
    agreed.pushes.clear()
    agreed.second += seconds_later - 1
    agreed.push()
    result = agreed.gate()
    assert result.status == 1
    assert result.out.count("it was cast before the head was pushed") == 2
    agreed.review("norm-approver", "/approve")
    agreed.review("norm-reviewer", "/lgtm")
    assert agreed.gate().status == 0


def test_only_the_branchs_last_push_of_the_head_counts(agreed):
    agreed.push(branch="other")
    assert agreed.gate().status == 0
    agreed.push("1" * 40)
    assert agreed.gate().status == 2  # The record does not show the head's return yet.
    agreed.push()
    assert agreed.gate().status == 1


def test_an_earlier_head_is_judged_by_its_own_push(agreed):
    head, agreed.pull["head"]["sha"] = agreed.pull["head"]["sha"], "1" * 40
    agreed.push("1" * 40)
    assert agreed.gate("org/ascops#7", "--head", head).status == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda github: setattr(github, "pushes", None), "GitHub answered 404"),
        (lambda github: github.pushes.clear(), "does not list that push"),
        (lambda github: github.pushes[0].update(timestamp="today"), "a branch's activity"),
        (lambda github: github.pull["head"].update(repo=None), "its branch is gone"),
    ],
)
def test_without_the_record_of_the_push_the_gate_says_so_and_stays_shut(agreed, spoil, message):
    spoil(agreed)
    result = agreed.gate()
    assert (result.status, result.out) == (2, "")
    assert "the gate stays shut" in result.err
    assert message in result.err


def test_dismissing_a_cancel_revives_nothing(github):
    github.review("norm-approver", "/approve")
    github.review("norm-reviewer", "/lgtm")
    github.review("norm-reviewer", "/lgtm cancel", "DISMISSED")
    assert github.gate().status == 1


@pytest.mark.parametrize("change", [{"draft": True}, {"user": {"login": "Norm-Reviewer"}}])
def test_the_draft_flag_and_the_author_are_read(github, change):
    github.review("norm-approver", "/approve")
    github.review("norm-reviewer", "/lgtm")
    github.pull |= change
    assert github.gate().status == 1


def test_a_page_outside_the_api_is_not_fetched(github):
    github.links = github.links.replace("/api/v3", "/elsewhere")
    for _ in range(101):
        github.review("norm-reviewer", "")
    assert "the next page of reviews must be under" in github.gate().err
    assert len(github.tokens) == 2


def test_a_missing_pull_request_suggests_a_token(github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.delenv("GH_TOKEN", raising=False)
    result = github.gate("org/ascops#8")
    assert result.status == 2
    assert all(part in result.err for part in ["pulls/8", "404", "Not Found", "GITHUB_TOKEN"])
    assert github.tokens == [None]


@pytest.mark.parametrize(
    ("reply", "message"), [(b"<html>", "no JSON reply"), ([], "must describe a pull request")]
)
def test_a_strange_reply_is_bad_input(github, reply, message):
    github.pull = reply
    result = github.gate()
    assert result.status == 2
    assert message in result.err


def test_a_bad_name_is_refused(github):
    assert "OWNER/REPO#N: got 'ascops#7'" in github.gate("ascops#7").err
    assert github.tokens == []
