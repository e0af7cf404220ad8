import json

import pytest

OWNERS = "approvers:\n  - norm-approver\nreviewers:\n  - norm-team\n"
VOTES = [("norm-approver", "/approve"), ("norm-reviewer", "/lgtm")]


@pytest.mark.parametrize(
    "owners",
    [
        OWNERS.encode("utf-8-sig"),
        OWNERS.encode("utf-16"),
        OWNERS.replace("\n", "\r\n\r\n"),
        OWNERS.upper(),
        "---\napprovers:\n- '@norm-approver'  # lead\n-\nreviewers: [norm-team]\nlabels: [a]\n",
        f"{OWNERS}emeritus_approvers: [gone]\noptions:\nfilters: null\n",
    ],
)
def test_owners_as_people_save_them(checkout, gate, owners):
    checkout.change("ops/norm/kernel.h", base={"ops/norm/OWNERS": owners})
    assert gate(*VOTES).status == 0


def test_names_that_yaml_would_convert_stay_names(checkout, gate):
    checkout.change("core/a.py", base={"core/OWNERS": "approvers: [no, 007, null, 1e3]\n"})
    assert gate().modules["core"]["approve"]["ask"] == ["007", "1e3", "no", "null"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("core/OWNERS", "approvers: a\n", "line 1: `approvers` must be a list"),
        ("core/OWNERS", "\naprovers: [a]\n", "line 2: a key of the file must be one of approvers"),
        (
            "core/OWNERS",
            "approvers: [a]\nApprovers: [b]\n",
            "must not be repeated: got 'Approvers'",
        ),
        ("core/OWNERS", "approvers:\n- a, b\n", "must be one user name or alias: got 'a, b'"),
        ("core/OWNERS", "approvers:\n- {a: b}\n", "must be text: got a mapping"),
        ("core/OWNERS", "approvers:\n\t- a\n", "line 2: must be valid YAML"),
        pytest.param("core/OWNERS", "[" * 1000, "nested too deeply", id="deep"),
        ("core/OWNERS", "a\nb\n", "must be a mapping"),
        ("core/OWNERS", "approvers: [é]\n".encode("cp1252"), "must be UTF-8"),
        ("core/OWNERS", "options: {no_parent_owners: 2}\n", "must be true or false: got '2'"),
        ("OWNERS", "filters:\n  '*.md': {approvers: [a]}\n", "must be a regular expression"),
        ("OWNERS_ALIASES", "team: [a]\n", "must be one of aliases: got 'team'"),
        ("OWNERS_ALIASES", "aliases: {a: [b], b: [c]}\n", "aliases do not nest: got 'b'"),
    ],
)
def test_bad_ownership_names_the_file_and_the_cause(checkout, gate, file, content, message):
    checkout.change("core/a.py", base={file: content})
    result = gate()
    assert (result.status, result.out) == (2, "")
    assert file in result.err
    assert message in result.err


def test_a_broken_file_holds_up_no_other_module(checkout, gate):
    checkout.change("ops/norm/kernel.h", base={"core/OWNERS": "["})
    assert gate(*VOTES).status == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_review_as_people_save_it(checkout, cli, tmp_path, encoding):
    head = checkout.change("ops/norm/kernel.h")
    comments = [{"User": f"@{user} ", "body": body, "commit": head, "é": 1} for user, body in VOTES]
    text = json.dumps({"Author": "a", "comments": comments}, indent=1, ensure_ascii=False)
    (tmp_path / "review.json").write_text(text, encoding=encoding, newline="\r\n")
    assert cli("gate", "--base", "main", "--review", tmp_path / "review.json").status == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "must be a readable file"),
        (b'{"author": "a",}', "must be valid JSON"),
        (b'{"author": "\xe9"}', "must be UTF-8"),
        (b"```json\n{}", "got '```json"),
        (b"\n", "got the end of the file"),
        pytest.param(b"[" * 100_000, "must be valid JSON", id="deep"),
        (b"[]", "the review must be a JSON object: got []"),
        (b'{"comments": []}', '"author" must be a user name: got no such key'),
        (b'{"author": " ", "comments": []}', "\"author\" must be one user name: got ' '"),
        (b'{"author": "a", "draft": "no"}', "\"draft\" must be true or false: got 'no'"),
        (b'{"author": "a", "comments": {}}', '"comments" must be a list'),
        (b'{"author": "a", "comments": [{"user": "b"}]}', 'comment 1: "body" must be text'),
        (b'{"author": "a", "comments": [{"commit": "HEAD"}]}', "in hexadecimal: got 'HEAD'"),
    ],
)
def test_a_bad_review_names_the_file_and_the_cause(checkout, cli, tmp_path, content, message):
    file = tmp_path / "review.json"
    if content:
        file.write_bytes(content)
    result = cli("gate", "--base", "main", "--review", file)
    assert result.status == 2
    assert str(file) in result.err
    assert message in result.err


@pytest.mark.parametrize("option", ["--base", "--head"])
@pytest.mark.parametrize("ref", ["nowhere", "--all", "", "main:OWNERS"])
def test_a_bad_ref_is_named(gate, option, ref):
    result = gate(options=[f"{option}={ref}"])
    assert result.status == 2
    assert f"{option} must name a commit in this clone: got {ref!r}" in result.err


def test_unrelated_histories_are_an_error(checkout, gate):
    checkout.git("switch", "--orphan", "other")
    checkout.commit({"a.txt": ""})
    assert "must share history" in gate().err


def test_outside_a_checkout(checkout, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.chdir(tmp_path)
    result = cli("affected", "--base", "main")
    assert result.status == 2
    assert str(tmp_path) in result.err
