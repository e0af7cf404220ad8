import os
import sys

import pytest
from markdown_it import MarkdownIt


def cells(markdown):
    """The inline pieces of each body cell, as a renderer sees them."""
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    return [tokens[i + 1].children for i, token in enumerate(tokens) if token.type == "td_open"]


def test_the_table_gives_counts_voters_and_whom_to_ask(checkout, gate):
    head = checkout.change("core/a.py", *(f"ops/norm/{n}.h" for n in range(5)))
    votes = [("norm-approver", "/approve"), ("root-reviewer", "/lgtm"), ("stranger", "/lgtm")]
    assert gate(*votes, markdown=True).out.splitlines() == [
        f"**Not yet** at {head[:12]}: 1/2 modules agree.",
        "",
        "| Module | State | lgtm | approve | Whom to ask | Files |",
        "| --- | --- | --- | --- | --- | --- |",
        "| `core` | waiting | 1/2 `root-reviewer` | 0/1 | lgtm: `core-approver`, `root-approver`; "
        "approve: `core-approver` | `core/a.py` |",
        "| `ops/norm` | pass | 2/2 `norm-approver`, `root-reviewer` | 1/1 `norm-approver` |  | "
        "`ops/norm/0.h`, `ops/norm/1.h`, `ops/norm/2.h` and 2 more |",
        "",
        "- Not counted: `/lgtm` by `stranger`: not an owner of a touched module.",
    ]


@pytest.mark.parametrize("name", ["a|b", r"a\|b", "`a``", "<b>*a*[b](c)&amp@d", "数"])
def test_names_and_paths_stay_text(checkout, gate, name):
    checkout.change(f"{name}/{name}", base={f"{name}/OWNERS": f"approvers: ['{name}']\n"})
    row = cells(gate((name, "/approve"), markdown=True).out)
    code = [[piece.content for piece in cell if piece.type != "text"] for cell in row]
    assert code == [
        [name],
        [],
        [name],
        [name],
        ["root-approver", "root-reviewer"],
        [f"{name}/{name}"],
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_unprintable_characters_are_spelled_out(checkout, gate):
    checkout.change(os.fsdecode(b"a\n\x1b\xff"))
    assert cells(gate(markdown=True).out)[-1][0].content == r"a\n\x1b\udcff"


def test_an_empty_change_says_so(gate):
    result = gate(markdown=True)
    assert result.status == 0
    assert "no file differs" in result.out
    assert "a draft never passes" in gate(markdown=True, draft=True).out
