"""A small monorepo in a temporary folder, and the real command line run inside it."""

import json
import os
import subprocess
import sys
from importlib.metadata import entry_points
from types import SimpleNamespace

import pytest

BASE = {
    "OWNERS": r"""
filters:
  ".*":
    approvers: [root-approver]
    reviewers: [root-reviewer]
  '/README\.md$':
    labels: [READMEs]
    approvers: [docs-approver]
  '/definition\.py$':
    approvers: [api-approver]
""",
    "OWNERS_ALIASES": "aliases:\n  Norm-Team: [Norm-Reviewer, second-reviewer]\n  loss-team: []\n",
    "ops/norm/OWNERS": "approvers:\n  - norm-approver\nreviewers:\n  - norm-team\n",
    "ops/norm/kernel.h": "// kernel\n",
    "ops/loss/OWNERS": "approvers: [loss-team]\n",
    "core/OWNERS": "approvers: [core-approver]\n",
    "tox.ini": "[tox]\nenv_list =\n  lint,core,devkit\n  gate\n  norm, loss, api, install, torch\n",
}


class Checkout:
    def __init__(self, top):
        self.top = top

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.top, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def write(self, files):
        for name, content in files.items():
            path = self.top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "change")
        return self.git("rev-parse", "HEAD")

    def change(self, *paths, base=None):
        """Commit `base` to main, then a change to `paths` on a branch; returns its head."""
        if base:
            self.commit(base)
        self.git("switch", "--quiet", "--create", "topic")
        return self.commit(dict.fromkeys(paths, "changed\n"))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    checkout = Checkout(tmp_path / "checkout")
    checkout.top.mkdir()
    monkeypatch.chdir(checkout.top)
    checkout.git("init", "--quiet", "--initial-branch", "main")
    checkout.commit(BASE)
    return checkout


@pytest.fixture
def cli(monkeypatch, capsys):
    main = entry_points(group="console_scripts")["ascops"].load()

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ascops", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            sys.exit(main())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def gate(checkout, cli, tmp_path):
    """Run the gate on comments given as (user, body) or (user, body, commit)."""

    def run(*comments, options=(), markdown=False, **fields):
        head = checkout.git("rev-parse", "HEAD")
        keys = ("user", "body", "commit")
        review = {
            "author": "author",
            "draft": False,
            "comments": [dict(zip(keys, (*comment, head), strict=False)) for comment in comments],
        }
        file = tmp_path / "review.json"
        file.write_text(json.dumps(review | fields))
        flags = [*options] if markdown else [*options, "--json"]
        result = cli("gate", "--base", "main", "--head", "HEAD", "--review", file, *flags)
        if result.status != 2 and not markdown:
            result.report = json.loads(result.out)
            result.modules = {row["module"]: row for row in result.report["modules"]}
        return result

    return run
