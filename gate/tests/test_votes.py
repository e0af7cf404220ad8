import pytest

APPROVE = ("norm-approver", "/approve")
LGTM = ("norm-reviewer", "/lgtm")


@pytest.fixture(autouse=True)
def head(checkout):
    return checkout.change("ops/norm/kernel.h")


def voted(result):
    row = result.modules["ops/norm"]
    return row["lgtm"]["voted"], row["approve"]["voted"]


def reasons(result):
    return " ".join(vote["reason"] for vote in result.report["not_counted"])


def test_an_approval_and_one_more_lgtm_pass(gate):
    result = gate(LGTM, APPROVE)
    assert result.status == 0
    assert result.report["passed"]
    assert voted(result) == (["norm-approver", "norm-reviewer"], ["norm-approver"])


def test_one_person_is_one_lgtm(gate):
    result = gate(APPROVE, ("NORM-Approver", "/lgtm\n/lgtm"))
    assert result.status == 1
    assert voted(result) == (["norm-approver"], ["norm-approver"])
    ask = result.modules["ops/norm"]["lgtm"]["ask"]
    assert ask == ["norm-reviewer", "second-reviewer", "root-approver", "root-reviewer"]


def test_an_approvers_lgtm_is_no_approval(gate):
    result = gate(LGTM, ("norm-approver", "/lgtm"))
    assert result.status == 1
    assert result.modules["ops/norm"]["approve"]["ask"] == ["norm-approver"]


@pytest.mark.parametrize("user", ["root-approver", "root-reviewer", "norm-reviewer"])
def test_only_the_modules_approvers_approve(gate, user):
    result = gate((user, "/approve"))
    assert voted(result) == ([user], [])
    assert "only an lgtm" in reasons(result)


@pytest.mark.parametrize("user", ["stranger", "core-approver", "docs-approver", "norm-team"])
def test_others_have_no_vote(gate, user):
    result = gate((user, "/lgtm\n/approve"))
    assert voted(result) == ([], [])
    assert "not an owner" in reasons(result)


def test_the_author_neither_votes_nor_is_asked(gate):
    result = gate(LGTM, APPROVE, author="Norm-Approver")
    assert voted(result) == (["norm-reviewer"], [])
    assert result.modules["ops/norm"]["approve"]["ask"] == []
    assert "author" in reasons(result)


def test_a_draft_never_passes(gate):
    result = gate(LGTM, APPROVE, draft=True)
    assert result.status == 1
    assert result.modules["ops/norm"]["passed"]


def test_the_counts_are_configurable(gate):
    assert gate(APPROVE, options=["--lgtm", "1"]).status == 0
    assert gate(LGTM, APPROVE, options=["--lgtm", "3"]).status == 1
    assert gate(LGTM, APPROVE, options=["--approve", "2"]).status == 1
    assert "--lgtm must be 0 or more: got -1" in gate(options=["--lgtm=-1"]).err


@pytest.mark.parametrize(
    "body",
    [
        "/LGTM",
        "  /lgtm \t",
        "Nice.\r\n/lgtm\r\nThanks.",
        "> why?\n\n/lgtm",
        "```\ncode\n```\n/lgtm",
        "- a nit\n- another\n/lgtm",
        "/lgtm cancel\n/lgtm",
        "/lgtm\n> /lgtm cancel",
        "/lgtm\n```\n/lgtm cancel\n```",
    ],
)
def test_a_whole_line_of_prose_is_a_command(gate, body):
    assert voted(gate(("norm-reviewer", body))) == (["norm-reviewer"], [])


@pytest.mark.parametrize(
    "body",
    [
        "not /lgtm",
        "/lgtm once the tests pass",
        "/lgtms",
        "- /lgtm",
        "`/lgtm`",
        "`\n/lgtm\n`",
        "> /lgtm",
        "> a quote runs on to the next line\n/lgtm",
        "```\n/lgtm\n```",
        "~~~text\n/lgtm",
        "````\n```\n/lgtm\n```\n````",
        "    /lgtm",
        "1. try\n   ```\n   /lgtm\n   ```",
        "<!--\n\n/lgtm\n\n-->",
        "<pre>\n/lgtm\n</pre>",
        "one line\u2028/lgtm",
    ],
)
def test_anything_else_is_not(gate, body):
    assert voted(gate(("norm-reviewer", body))) == ([], [])


@pytest.mark.parametrize(
    ("bodies", "lgtm", "approve"),
    [
        (["/lgtm", "/LGTM  Cancel"], False, False),
        (["/approve", "/approve cancel"], False, False),
        (["/lgtm", "/approve", "/approve cancel"], True, False),
        (["/lgtm", "/approve", "/lgtm cancel"], True, True),
        (["/approve", "/approve cancel", "/approve"], True, True),
    ],
)
def test_a_cancel_withdraws_its_one_command(gate, bodies, lgtm, approve):
    result = gate(*[("norm-approver", body) for body in bodies])
    assert voted(result) == (["norm-approver"] * lgtm, ["norm-approver"] * approve)


def test_nobody_cancels_anothers_vote(gate):
    assert gate(LGTM, APPROVE, ("root-approver", "/lgtm cancel\n/approve cancel")).status == 0


def test_a_new_commit_needs_new_votes(gate, checkout, head):
    checkout.commit({"ops/norm/kernel.h": "again\n"})
    result = gate((*LGTM, head), (*APPROVE, head), APPROVE)
    assert voted(result) == (["norm-approver"], ["norm-approver"])
    assert reasons(result) == f"it was cast on {head[:12]}, not on the head"


def test_a_vote_names_its_commit_in_full(gate, head):
    assert gate((*LGTM, head.upper()), APPROVE).status == 0
    for commit, reason in [(head[:7], "in full"), (None, "no commit"), ("", "no commit")]:
        result = gate((*LGTM, commit), APPROVE)
        assert result.status == 1
        assert reason in reasons(result)


def test_a_cancel_needs_no_commit(gate):
    assert gate(LGTM, APPROVE, ("norm-reviewer", "/lgtm cancel", None)).status == 1
