"""`ascops check` on projects of our own. zoo/ says what is odd about each of its operators."""

import json
import re
import shutil

import numpy as np
import pytest

from ascops._cli import main


def flawed(check, zoo, flaw, *arguments):
    flaws = re.search(r"enum Flaw {(.*)}", (zoo / "op_kernel/zoo_tiling.h").read_text(), re.DOTALL)[
        1
    ]
    number = re.findall(r"k(\w+)", flaws).index(flaw)
    status, reports = check(zoo, "--name", "flawed", f"--attr=flaw={number}", *arguments)
    return status, reports["Flawed"]


def line(finding, access=-1):
    return finding["accesses"][access]["lines"][0]["text"]


def test_a_right_project_is_clean_on_every_chip_and_row(check, example):
    status, reports = check(example, "--strict", "--reference", example / "reference.py")
    report = reports["ScaleRows"]
    assert (status, report["verdict"], report["findings"]) == (0, "clean", [])
    assert {chip["platform"]: chip["most_cores"] for chip in report["chips"]} == {
        "ascend950": 64,
        "ascend910b": 48,
    }
    for chip in report["chips"]:
        assert (chip["rows"], chip["refused"], chip["several_tiles"]) == (2, 0, True)
        assert chip["notes"] == [
            "drawn so that the main shape has 2 axes; weight has the last axis"
        ]


def test_the_manuals_fault(example, tmp_path, monkeypatch, capsys):
    page = (example.parents[1] / "docs/check.md").read_text()
    right, wrong = re.search(r"Change `(.*?)`\s+to `(.*?)`", page).groups()
    monkeypatch.chdir(tmp_path)
    kernel = shutil.copytree(example, tmp_path / "scale_rows") / "op_kernel/scale_rows.cpp"
    kernel.write_text(kernel.read_text().replace(right, wrong))
    assert main(["check", "scale_rows", "--platform", "ascend910b", "--rows", "1"]) == 1
    shown = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]
    assert shown in capsys.readouterr().out.replace(f"{tmp_path}/", "")


def test_a_run_of_many(check, zoo):
    status, whole_zoo = check(zoo, "--jobs", 2)
    assert status == 1
    assert [(name, each["verdict"]) for name, each in whole_zoo.items()] == [
        ("Flawed", "clean"),
        ("Blend", "clean"),
        ("Flat", "warnings"),
        ("Take", "faults"),
        ("Picky", "clean"),
        ("Count", "clean"),
        ("Uninferred", "faults"),
        ("Broken", "not built"),
    ]
    (chip,) = whole_zoo["Flawed"]["chips"]
    assert (chip["keys"], chip["auto_sync"], chip["several_tiles"]) == ([1, 2], True, True)
    assert "NoSuchCall" in whole_zoo["Broken"]["errors"][0]

    # What is learned from refusals: the output's dtype is the row's, so there are two.
    (chip,) = whole_zoo["Picky"]["chips"]
    assert (chip["rows"], chip["several_tiles"]) == (2, False)
    learned = (
        "drawn so that the main shape has 4 axes; gain has the second axis; "
        "shift has one element; order is the axes' numbers reversed"
    )
    assert chip["notes"][0] == learned
    assert chip["refused"] > 0
    assert any(note.startswith("first refused") and "too large" in note for note in chip["notes"])

    # What only the kernel can show, since the tiling refuses nothing.
    assert (
        "alpha has the main shape; beta has the main shape"
        in whole_zoo["Blend"]["chips"][0]["notes"][0]
    )
    (doubt,) = whole_zoo["Flat"]["findings"]
    assert (doubt["kind"], doubt["is_warning"]) == ("unwritten-output", True)
    assert doubt["drawn"] == []
    assert doubt["guesses"] == ["this goes away with x=float32[4096]"]

    (finding,) = whole_zoo["Uninferred"]["findings"]
    assert (finding["kind"], finding["inferred"]) == ("out-of-buffer", "y is ()")
    assert finding["guesses"] == ["this goes away with x=float32[16,256] y=float32[16,256]"]

    # Drawn indices are valid. The one fault is the table's.
    (finding,) = whole_zoo["Take"]["findings"]
    assert (finding["kind"], finding["origin"]) == ("out-of-buffer", "tests/cases.csv, row 3")
    assert finding["case"] == "x=float32[50] at=int32[3]:0,1,400 y=float32[3]"
    assert "2 run of the 3 cases in its tables" in whole_zoo["Take"]["chips"][0]["notes"]


def test_a_dropped_tail_is_shown_on_one_element_by_a_command_that_survives_a_shell(
    check, repeat, zoo
):
    status, report = flawed(check, zoo, "Tail", "--attr", "label=it's $HOME; [x]")
    (finding,) = report["findings"]
    assert (status, finding["kind"], finding["drawn"]) == (1, "unwritten-output", [])
    assert finding["case"] == "x=float32[1,1] flaw=1 label=it's $HOME; [x]"
    status, again = repeat(finding)
    assert (status, again["chips"][0]["run"]) == (1, 1)


def test_a_fault_between_tiles_is_shrunk(check, zoo):
    status, report = flawed(check, zoo, "Reuse")
    finding = report["findings"][0]
    assert (status, finding["kind"]) == (1, "missing-sync")
    assert line(finding).endswith("// copy in")
    size = np.prod(json.loads(re.search(r"\[.*?\]", finding["case"])[0]))
    assert 8 * 1024 < size <= 2 * 8 * 1024  # Eight cores take one tile of 1,024 each.


def test_a_crash_in_host_code_has_its_line(check, zoo):
    status, report = flawed(check, zoo, "HostCrash")
    (finding,) = report["findings"]
    assert (status, finding["kind"], finding["case"]) == (1, "host-crash", "x=float32[1,1] flaw=3")
    assert line(finding).endswith("// host crash")
    assert report["chips"][0]["several_tiles"]


def test_a_finding_says_that_it_depends_on_values(check, zoo):
    _, report = flawed(check, zoo, "Values", "--input", "x=[40]")
    (finding,) = report["findings"]
    assert (finding["kind"], finding["drawn"]) == ("out-of-buffer", ["x"])
    status, report = flawed(check, zoo, "Assertion", "--input", "x=[40]")
    (finding,) = report["findings"]
    assert (status, finding["is_warning"], finding["drawn"]) == (0, True, ["x"])


def test_a_finding_says_that_it_rests_on_a_guess(check, zoo):
    status, reports = check(zoo, "--name=Take", "--input=at=500..600", "--input=x=[20]")
    (finding,) = reports["Take"]["findings"]
    assert status == 1
    assert finding["guesses"] == ["at has the main shape", "y has the main shape"]
    assert finding["case"] == "x=float32[20] at=int32[20]:500..600 y=float32[20]"


def test_a_guess_that_fails_at_once_blames_no_kernel_and_passes_none(check, zoo):
    status, reports = check(zoo, "--name=Take", "--input=at=[20]", "--input=x=[60]")
    (finding,) = reports["Take"]["findings"]
    assert (status, finding["kind"], finding["is_warning"]) == (2, "unwritten-output", True)
    assert finding["guesses"] == ["y has the main shape"]
    assert "give the right ones with --input, --output" in reports["Take"]["errors"][0]


def test_a_fault_under_a_guessed_size_is_judged_once_the_size_is_given(check, zoo):
    status, reports = check(zoo, "--name=Count", "--input=x=[40]:0..9000")
    (finding,) = reports["Count"]["findings"]
    assert (status, finding["is_warning"], finding["drawn"]) == (2, True, ["x"])
    assert finding["guesses"] == ["bins is 8"]
    status, _ = check(zoo, "--name=Count", "--input=x=[40]:0..9000", "--attr=bins=8")
    assert status == 1


def test_a_hang_is_a_finding_and_a_death_is_survived(check, zoo):
    status, report = flawed(check, zoo, "Hang", "--timeout=1", "--input=x=[8]")
    assert (status, [each["kind"] for each in report["findings"]]) == (1, ["hang"])
    status, report = flawed(check, zoo, "Death")
    assert (status, report["verdict"]) == (2, "not run")
    assert re.match(r"its check ended by a signal .*\n  repeat: ascops check", report["errors"][0])


def test_warnings_fail_only_a_strict_run(check, repeat, zoo):
    status, report = flawed(check, zoo, "Padding", "--input=x=[3]")
    assert (status, report["verdict"]) == (0, "warnings")
    status, report = flawed(check, zoo, "Padding", "--input=x=[3]", "--strict")
    assert (status, report["findings"][0]["kind"]) == (1, "padding")
    assert report["findings"][0]["command"].endswith(" --strict")


def test_no_case_is_no_pass(check, zoo):
    status, report = flawed(check, zoo, "Refusal")
    assert (status, report["verdict"]) == (2, "no case ran")
    assert "nothing will do" in report["chips"][0]["notes"][0]


def test_a_reference_finds_a_wrong_result(check, zoo, tmp_path):
    reference = tmp_path / "my reference.py"
    reference.write_text("def reference(x):\n    return 2 * x\n")
    np.save(tmp_path / "x.npy", np.arange(2000, dtype=np.float32))
    given = ("--reference", reference, f"--input=x={tmp_path}/x.npy")
    status, report = flawed(check, zoo, "Result", *given)
    (finding,) = report["findings"]
    assert (status, finding["kind"]) == (1, "wrong-result")
    assert re.search(r"element \[1\d\d\d\] is \d+, not \d+", finding["message"])

    reference.write_text("def reference(x):\n    return 1 / 0\n")
    status, report = flawed(check, zoo, "None", *given)
    assert status == 2
    assert "reference.py:2: ZeroDivisionError" in report["errors"][0]

    reference.write_text("def reference(x):\n    return [1, 'a']\n")
    status, report = flawed(check, zoo, "None", *given)
    assert (status, report["errors"][0][:31]) == (2, "--reference must return numbers")


def test_a_table_closes_the_text_of_many(example, tmp_path, capsys):
    broken = shutil.copytree(example, tmp_path / "broken")
    (broken / "op_host/scale_rows.cpp").write_text("OP_ADD(Dud);")
    options = ["--input=x=float16[4,4]", "--platform=ascend910b"]
    assert main(["check", str(broken), str(example), *options]) == 2
    assert capsys.readouterr().out.splitlines()[-4:] == [
        "operator   run  refused  keys  faults  warnings  verdict",
        "Dud          0        0     0       0         0  not built",
        "ScaleRows    1        0     1       0         0  clean",
        "2 checked: 1 not built, 1 clean",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "there is none at nowhere"),
        ("{zoo}/tests", "there is no operator under"),
        ("{zoo} --name lion", "--name must be one of Flawed, Blend"),
        ("{zoo} --input x", "--input must be NAME=VALUE"),
        ("{zoo} --input x=float16(8)", "--input must be like x=float16[8,33]"),
        ("{zoo} --input x=float17[8]", "float17"),
        ("{zoo} --input x=[3]:1,2", "one value, or one for each element"),
        ("{zoo} --input x=9..0", "a finite range"),
        ("{zoo} --input x=[1] --input x=[2]", "gives x twice"),
        ("{zoo} --output y=[1]:0", "--output takes a dtype and a shape"),
        ("{zoo} --platform host", "--platform must be a chip"),
        ("{zoo} --jobs 0", "--jobs must be from 1"),
        ("{zoo} --rows 0", "--rows must be 1 or more"),
        ("{zoo} --timeout nan", "--timeout must be from 0"),
        ("{zoo} -I nowhere", "-I must name a folder"),
        ("{zoo} -D 1=2", "-D must be NAME or NAME=VALUE"),
        ("{zoo} --reference nowhere.py", "--reference must be a file"),
        ("{zoo} -- 5", "are for a program"),
        ("{zoo}/op_kernel/flat.cpp --attr a=1", "--attr is for a project"),
    ],
)
def test_bad_options(arguments, message, zoo, capsys):
    assert main(["check", *(word.format(zoo=zoo) for word in arguments.split())]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("at=0.2..0.8", "at's range must hold a value of int32: it is 0.2..0.8"),
        ("at=3e9..4e9", "at's range must hold a value of int32"),
        ("x=1e39..1e40", "x's range must hold a value of float32"),
        ("at=0.5", "at's values must fit int32: one is 0.5"),
    ],
)
def test_values_that_a_dtype_lacks(given, message, zoo, capsys):
    assert main(["check", str(zoo), "--name=Take", f"--input={given}"]) == 2
    assert message in capsys.readouterr().out


def test_trace_takes_a_project(example, zoo, tmp_path, capsys):
    def traced(*arguments):
        assert main(["trace", str(example), "--json", f"-o{tmp_path}/t", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    report = traced("float32[96,512]", "float32[512]", "scale=2", "--platform=ascend910b")
    (launch,) = report["launches"]
    assert (launch["cores"], launch["bytes_written"]) == (48, 96 * 512 * 4)
    assert traced("scale=2")["inputs"] == {"x": "float32 (1025, 1024)", "weight": "float32 (1024,)"}
    assert main(["trace", str(zoo)]) == 2
    assert "--name must choose one" in capsys.readouterr().err


def test_a_program_gets_its_arguments_and_answers_for_its_status(check, tmp_path):
    source = tmp_path / "count.asc"
    source.write_text(
        '#include <cstdio>\n#include "acl/acl.h"\n#include "kernel_operator.h"\n'
        "__global__ __vector__ void nothing() {}\n"
        "int main(int count, char**) {\n"
        "  aclInit(nullptr), aclrtSetDevice(0);\n"
        "  nothing<<<1, nullptr, nullptr>>>();\n"
        '  aclrtSynchronizeDevice(), puts("not JSON");\n'
        "  return count - 1;\n}\n"
    )
    status, reports = check(source, "--", "--json", "a b")
    (finding,) = reports["count.asc"]["findings"]
    assert (status, finding["message"]) == (1, "the program ended with status 2")
    assert finding["command"].endswith(" -- --json 'a b'")
    assert reports["count.asc"]["chips"][0]["run"] == 1
