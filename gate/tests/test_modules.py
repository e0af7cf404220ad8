from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
NORM = [("norm-approver", "/approve"), ("root-reviewer", "/lgtm")]


@pytest.mark.parametrize(
    ("path", "modules"),
    [
        ("setup.cfg", {"(root)"}),
        ("ops/norm/a/b/c.h", {"ops/norm"}),
        ("ops/normal/c.h", {"(root)"}),
        ("ops/norm/README.md", {"ops/norm", "READMEs"}),
        ("ops/norm/a\nb/definition.py", {"ops/norm", r"/definition\.py$"}),
        ('ops/norm/"数" \t*.h', {"ops/norm"}),
    ],
)
def test_a_file_has_its_nearest_owners_and_every_matching_filter(checkout, gate, path, modules):
    checkout.change(path)
    files = {name: row["files"] for name, row in gate().modules.items()}
    assert files == {name: [path] for name in modules}


def test_every_touched_module_must_agree(checkout, gate):
    checkout.change("ops/norm/README.md", "core/a.py")
    assert gate(*NORM, ("core-approver", "/approve")).status == 1
    assert gate(*NORM, ("docs-approver", "/approve")).status == 1
    assert gate(*NORM, ("core-approver", "/approve"), ("docs-approver", "/approve")).status == 0


def test_a_rename_touches_both_sides(checkout, gate):
    checkout.change()
    checkout.commit({"ops/norm/kernel.h": None, "core/kernel.h": "// kernel\n"})
    assert set(gate().modules) == {"ops/norm", "core"}


def test_a_change_cannot_appoint_its_own_approvers(checkout, gate):
    checkout.change()
    checkout.commit(
        {
            "ops/norm/OWNERS": "approvers: [friend, other]\n",
            "ops/norm/new/OWNERS": "approvers: [friend, other]\n",
            "OWNERS_ALIASES": "aliases: {norm-team: [friend, other]}\n",
        }
    )
    result = gate(("friend", "/approve"), ("other", "/approve"))
    assert result.status == 1
    assert set(result.modules) == {"(root)", "ops/norm"}
    assert result.modules["ops/norm"]["lgtm"]["voted"] == []


def test_a_base_that_moved_on_gives_the_owners_but_no_files(checkout, gate):
    checkout.change("ops/norm/kernel.h")
    checkout.git("switch", "main")
    checkout.commit({"core/a.py": "", "ops/norm/OWNERS": "approvers: [successor]\n"})
    checkout.git("switch", "topic")
    result = gate(*NORM)
    assert set(result.modules) == {"ops/norm"}
    assert result.modules["ops/norm"]["approve"]["ask"] == ["successor"]


def test_the_gate_runs_from_any_folder(checkout, gate, monkeypatch):
    checkout.change("ops/norm/kernel.h")
    monkeypatch.chdir(checkout.top / "core")
    assert gate().modules["ops/norm"]["files"] == ["ops/norm/kernel.h"]


def test_a_nested_filter_matches_relative_to_its_folder(checkout, gate):
    owners = "filters:\n  '^gen/':\n    approvers: [generator]\n"
    checkout.change("ops/norm/src/gen/a.h", base={"ops/norm/src/OWNERS": owners})
    assert set(gate().modules) == {"ops/norm", "ops/norm/src: ^gen/"}


def test_no_parent_owners_shuts_the_root_out(checkout, gate):
    owners = "options: {no_parent_owners: true}\napprovers: [norm-approver]\n"
    checkout.change("ops/norm/kernel.h", base={"ops/norm/OWNERS": owners})
    result = gate(*NORM, markdown=True)
    assert result.status == 1
    assert "`ops/norm/OWNERS` names too few people" in result.out


def test_an_empty_alias_keeps_the_gate_shut_and_is_named(checkout, gate):
    checkout.change("ops/loss/a.h")
    votes = [(user, "/approve") for user in ("loss-team", "root-approver", "root-reviewer")]
    result = gate(*votes, markdown=True)
    assert result.status == 1
    assert "fill `loss-team` in OWNERS_ALIASES" in result.out


def test_a_file_without_owners_is_an_error(checkout, gate):
    checkout.change("a.txt", base={"OWNERS": None})
    result = gate()
    assert result.status == 2
    assert "'a.txt'" in result.err


def test_the_projects_own_files_give_each_package_its_module(checkout, gate):
    packages = ["core", "devkit", "gate", *(f"ops/{path.name}" for path in PROJECT.glob("ops/*/"))]
    names = ["OWNERS", "OWNERS_ALIASES", *(f"{each}/OWNERS" for each in ["sdk", *packages])]
    readmes = sorted(f"{package}/README.md" for package in packages)
    definition = "ops/norm/src/ascops_norm/rms_norm/definition.py"
    base = {name: (PROJECT / name).read_bytes() for name in names}
    checkout.change("README.md", "core/api.json", "sdk/export.h", definition, *readmes, base=base)
    modules = gate().modules
    filters = {"package READMEs", "operator definitions", "API snapshots"}
    assert set(modules) == {"(root)", "sdk", *packages, *filters}
    assert modules["package READMEs"]["files"] == readmes
    assert modules["operator definitions"]["files"] == [definition]
    # A role that OWNERS_ALIASES lacks would be taken for a user of that name.
    asked = {user for row in modules.values() for user in row["lgtm"]["ask"]}
    assert not {user for user in asked if user.endswith(("-approvers", "-reviewers"))}
