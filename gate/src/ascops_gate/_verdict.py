"""The gate's rule: whose votes count for a module, and whether they are enough."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from ascops_gate._owners_file import Module
from ascops_gate._ownership import Ownership
from ascops_gate._review import Review
from ascops_gate._votes import count_votes


@dataclass(frozen=True)
class Count:
    """The state of one kind of vote in one module."""

    needed: int
    voted: Sequence[str]
    ask: Sequence[str]

    @property
    def missing(self) -> int:
        return max(self.needed - len(self.voted), 0)

    @property
    def reachable(self) -> bool:
        return self.missing <= len(self.ask)


@dataclass(frozen=True)
class Row:
    module: Module
    files: Sequence[str]
    lgtm: Count
    approve: Count

    @property
    def passed(self) -> bool:
        return not (self.lgtm.missing or self.approve.missing)

    @property
    def aliases_to_fill(self) -> list[str]:
        return [] if self.passed else sorted(self.module.empty_aliases)


@dataclass(frozen=True)
class Uncounted:
    user: str
    command: str
    reason: str


@dataclass(frozen=True)
class Verdict:
    head: str
    draft: bool
    rows: Sequence[Row]
    uncounted: Sequence[Uncounted]

    @property
    def passed(self) -> bool:
        return not self.draft and all(row.passed for row in self.rows)


def judge(
    ownership: Ownership, paths: Sequence[str], review: Review, head: str, lgtm: int, approve: int
) -> Verdict:
    """Judge a change to `paths`, of which each module needs `lgtm` and `approve` votes."""
    votes = count_votes(review, head)
    approving = votes.cast["approve"]
    agreeing = votes.cast["lgtm"] | approving
    root = ownership.root

    def count(
        needed: int, voters: Set[str], own: Set[str], others: Set[str] = frozenset()
    ) -> Count:
        voted = sorted(voters & (own | others))
        silent = [user for user in sorted(own) + sorted(others - own) if user not in voters]
        ask = [user for user in silent if user != review.author] if len(voted) < needed else []
        return Count(needed, voted, ask)

    rows = []
    for module, files in ownership.touched(paths).items():
        from_root = root.approvers | root.reviewers if root and module.root_may_lgtm else set()
        lgtms = count(lgtm, agreeing, module.approvers | module.reviewers, from_root)
        rows.append(Row(module, files, lgtms, count(approve, approving, module.approvers)))

    refused = dict(votes.refused)
    for user in approving.difference(*(row.approve.voted for row in rows)):
        refused[user, "approve"] = "not an approver of a touched module, so it is only an lgtm"
    for user in agreeing.difference(*(row.lgtm.voted for row in rows)):
        for command, users in votes.cast.items():
            if user in users:
                refused[user, command] = "not an owner of a touched module"
    return Verdict(
        head=head,
        draft=review.draft,
        rows=sorted(rows, key=lambda row: row.module.name),
        uncounted=[Uncounted(*vote, reason) for vote, reason in sorted(refused.items())],
    )
