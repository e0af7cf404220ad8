import csv
import io
import json
import shlex

import numpy as np
import pytest

import ascops
from ascops._registry import registry
from ascops_devkit.testing._table_case import case_of
from ascops_devkit.testing._table_file import Row

ROW = {
    "testcase_name": "première",
    "op_name": "shift",
    "input_shapes": "((1,), (4, 50), None, (2,))",
    "input_dtypes": "('int64', 'float16', 'float32', 'uint8')",
    "input_formats": "('NHWC',)",
    "output_shapes": "[[1], [4, 50]]",
    "output_dtypes": "('int64', 'float16')",
    "attributes": "{'scale': 0.5, 'count': [3, 4]}",
    "input_data_ranges": "((7, 7), (10, 20, -inf, nan), None, None)",
    "is_enabled": "1",
    "manual_input_binaries": "()",
}


def table(*changes, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, ROW, **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerows(ROW | change for change in changes or [{}])
    return text.getvalue()


@pytest.fixture
def run(cli, tmp_path):
    def run(content, *arguments):
        path = tmp_path / "my $cases.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("--table", path, *arguments)

    return run


@pytest.fixture
def calls(inject):
    seen = []
    inject(lambda plan, a: seen.append({**plan.attrs, **{n: np.array(v) for n, v in a.items()}}))
    return seen


def test_a_row_becomes_the_call_that_it_describes(run, calls):
    status, text = run(table())
    assert status == 0, text
    assert "rows: 1 passed, 0 failed, 0 skipped" in text
    (call,) = calls
    assert (call["scale"], call["format"], call["bias"].item()) == (0.5, "NHWC", None)
    assert (call["count"].tolist(), call["count"].dtype, call["total"]) == ([3, 4], np.uint8, 14)
    x = call["x"]
    assert (x.shape, x.dtype, np.isnan(x).sum(), np.isneginf(x).sum()) == ((4, 50), "f2", 1, 1)
    assert 10 <= x[np.isfinite(x)].min() < 11
    assert 19 < x[np.isfinite(x)].max() <= 20


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        ("\ufeff" + table(lineterminator="\r\n"), ()),
        (table(lineterminator="\r"), ()),
        (table(quoting=csv.QUOTE_ALL), ()),
        ("My cases,,\n\n" + table().replace("\n", ",,\n,,,\n \n"), ()),
        (table().replace("op_name,input_shapes", " Op Name , INPUT_SHAPES"), ()),
        (table({"is_enabled": "TRUE", "op_name": " Shift ", "input_formats": "nhwc"}), ()),
        (table({"input_dtypes": "[INT64, fp16, float, uint8]"}), ()),
        (table(delimiter=";"), ()),
        ("Cases, by op name\n" + table(delimiter=";", quoting=csv.QUOTE_ALL), ()),
        (table(delimiter="\t", lineterminator="\r"), ()),
        (table(delimiter="|"), ()),
        (table(delimiter="\t"), ("--delimiter", "tab")),
    ],
    ids=range(12),
)
def test_a_table_as_a_spreadsheet_saves_it(run, calls, content, arguments):
    assert run(content, *arguments) == run(table())
    np.testing.assert_equal(*calls)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table(delimiter="^"), "--delimiter"),
        (table(delimiter=";").replace("input_dtypes", "dtypes"), "the header lacks input_dtypes"),
        (table().encode("utf-16"), "save it as 'CSV UTF-8'"),
        (table().encode("cp1252"), "save it as 'CSV UTF-8'"),
        (table()[:-30], "line 2, is not CSV"),
        (table().replace("input_dtypes", "dtypes"), "the header lacks input_dtypes"),
        (table().replace("is_enabled", "attributes"), "the header repeats 'attributes'"),
        (table().splitlines()[0], "must have a case below its header"),
        ("", "must have a header"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(run, content, message):
    status, text = run(content)
    assert status == 2
    assert message in text


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"is_enabled": "FALSE"}, "is_enabled is off"),
        ({"is_enabled": "maybe"}, "is_enabled must be 1, 0, TRUE or FALSE: it is 'maybe'"),
        ({"op_name": "conv9d"}, "no operator 'conv9d'"),
        ({"input_dtypes": "('int64', 'int8', 'float32', 'uint8')"}, "x is int8"),
        ({"input_dtypes": "('int64', 'float16')"}, "one for each of 4 tensors"),
        ({"input_shapes": "((1,), (-1, 50), None, (2,))"}, "tuples of known sizes"),
        ({"input_shapes": "((1,), (99999, 99999), None, (2,))"}, "at most 2^26 elements"),
        ({"input_shapes": "((1,), (4, 50"}, "input_shapes must be a Python-style literal"),
        ({"attributes": "print('run')"}, "attributes must be a Python-style literal"),
        ({"attributes": "{'count': [1, 2, 3]}"}, "the values of count must fit uint8 (2,)"),
        ({"attributes": "{'count': [1.5, 2]}"}, "the values of count must fit uint8 (2,)"),
        ({"input_data_ranges": "((2, 1),)"}, "each min no more than its max"),
        ({"input_data_ranges": "(0.2, 0.8)"}, "the range of total must hold a value of int64"),
        ({"manual_input_binaries": "('x.bin',)"}, "takes data from files"),
        (
            {"input_dtypes": "int64, bf16, fp32, int32", "attributes": "{'count': -1}"},
            "count must not be negative",
        ),
    ],
)
def test_a_skipped_row_says_why_and_the_others_run(run, change, reason):
    status, text = run(table(change, {}), "--json")
    skipped, passed = json.loads(text)["rows"]
    assert (status, skipped["row"], skipped["status"]) == (0, 2, "skipped")
    assert reason in skipped["reason"]
    assert passed["status"] == "passed"


@pytest.mark.parametrize(
    ("dtype", "limits", "least", "most"),
    [("double", "(0.25, 0.5)", 0.25, 0.5), ("double", "(0, inf)", 0, np.inf), ("bool", "", 0, 1)],
)
def test_values_are_drawn_for_float64_and_bool(shift, dtype, limits, least, most):
    class Wide(type(shift)):
        inputs = (ascops.Input("x", (np.float64, np.bool_)),)
        outputs = (ascops.Output("y"),)

    cells = {"input_shapes": "((99,),)", "input_dtypes": dtype, "input_data_ranges": limits}
    (x,) = case_of(Row(2, cells, surplus=False), Wide(), 0)[0].inputs
    assert x.dtype == dtype
    assert least <= x.min() < x.max() <= most


def test_an_attribute_that_the_operator_lacks_is_left_out_and_reported(run, calls):
    extra = {"attributes": "{'scale': 0.5, 'count': 1, 'alpha': false}"}
    content = table(extra, {}, extra)
    status, text = run(content)
    assert (status, [call["scale"] for call in calls]) == (0, [0.5] * 3)
    assert "unused: Shift has no attribute 'alpha', which 2 rows give" in text
    rows = json.loads(run(content, "--json")[1])["rows"]
    assert [row["unused_attributes"] for row in rows] == [["alpha"], [], ["alpha"]]


def test_a_plugin_that_does_not_load_fails_a_run_of_everything(run, cli, monkeypatch):
    monkeypatch.setattr("ascops.operators", lambda: [ascops.get("Shift")])
    monkeypatch.setitem(registry().failures, "mine", "the plugin mine did not load: a slip")
    status, text = cli("--cases", 3)
    assert status == 1
    assert "3 of 3 cases passed" in text
    assert "FAILED: the plugin mine did not load" in text
    content = table({}, {"op_name": "mine"})
    status, text = run(content)
    assert status == 1
    assert "failed row 3 'première': the plugin mine did not load" in text
    assert cli("Shift", "--cases", 3)[0] == run(content, "Shift")[0] == 0


def test_unquoted_commas_skip_the_row(run):
    assert "more cells than the header" in run(table().replace('"', ""))[1]


def test_a_table_in_which_nothing_ran_does_not_pass(run):
    status, text = run(table(), "--platform", "ascend910b")
    assert status == 1
    assert "skipped row 2 'première': [Shift] the kernel needs SIMT" in text


def test_outputs_that_differ_from_the_table_fail(run):
    status, text = run(table({"output_dtypes": "('int64', 'float32')"}))
    assert status == 1
    assert "y: the table says float32 (4, 50), and inference gives float16 (4, 50)" in text


def test_a_failed_row_comes_with_the_command_that_repeats_it(run, cli, inject):
    inject(lambda plan, arrays: plan.attrs["scale"] == 2 and arrays["y"].fill(0))
    content = table({}, {"attributes": "{'scale': 2}"}, delimiter=";")
    status, text = run(content, "--delimiter", ";", "--seed", -3)
    assert status == 1
    assert "rows: 1 passed, 1 failed, 0 skipped" in text
    failure = text[text.index("FAILED row 3") : text.index("\nrows:")]
    status, again = cli(*shlex.split(failure.partition("repeat it with: ")[2])[2:])
    assert status == 1
    assert f"{failure}\nrows: 0 passed, 1 failed" in again
