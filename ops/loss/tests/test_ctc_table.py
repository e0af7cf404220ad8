"""A table's range of labels may hold the blank, which is never drawn."""

from ascops._cli import main

ROW = (
    "ctc_loss_v2;((30, 8, 3), (8, 9), (8,), (8,));(float32, int32, int32, int32);"
    "{};((-3, -1), (0, 2), (30, 30), (9, 9))\n"
)


def test_the_blank_is_not_drawn_as_a_label(tmp_path, capsys):
    header = "op_name;input_shapes;input_dtypes;attributes;input_data_ranges\n"
    rows = [ROW.format(attrs) for attrs in ({}, {"blank": 1}, {"blank": 2})]
    (tmp_path / "cases.csv").write_text(header + "".join(rows))
    assert main(["verify", "--table", str(tmp_path / "cases.csv")]) == 0
    assert "rows: 3 passed, 0 failed, 0 skipped" in capsys.readouterr().out
