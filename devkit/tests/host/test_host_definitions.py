import numpy as np

from ascops_devkit.project.host import Attribute, Field


def names(row):
    return " ".join(each.name[3:] for each in (*row.inputs, *row.outputs))


def test_parameters_and_callbacks_merge_across_files(host):
    blend = host.definitions()["Blend"]
    assert [(each.name, each.kind, each.value_dependent) for each in blend.inputs] == [
        ("x", "required", False),
        ("bias", "optional", False),
        ("parts", "dynamic", False),
        ("axes", "required", True),
    ]
    assert [each.shape_from_compute for each in blend.outputs] == [False, True]
    assert (blend.tiles, blend.infers_dtypes, blend.launches_empty) == (True, True, True)
    reduce = host.definitions()["Reduce"]
    assert (reduce.tiles, reduce.infers_dtypes, reduce.launches_empty) == (False, False, False)
    assert [each.value_dependent for each in reduce.inputs] == [False, True]


def test_attributes_have_their_defaults(host):
    assert host.definitions()["Blend"].attributes == (
        Attribute("mode", "String", True, None),
        Attribute("scale", "Float", False, float(np.float32(0.1))),
        Attribute("keep", "Bool", False, True),
        Attribute("sizes", "ListInt", False, [3, -4]),
        Attribute("pads", "ListListInt", False, [[1], [], [2, 3]]),
        Attribute("depth", "Int", False, 0),
    )


def test_rows_combine_lists_and_follow_inputs(host):
    rows = host.definitions()["Blend"].chips["ascend910b"].rows
    assert list(map(names, rows)) == [
        "FLOAT16 FLOAT16 FLOAT16 INT32 FLOAT16 INT64",
        "FLOAT16 FLOAT16 FLOAT16 INT64 FLOAT16 INT64",
        "FLOAT FLOAT FLOAT INT32 FLOAT INT64",
        "FLOAT FLOAT FLOAT INT64 FLOAT INT64",
    ]
    assert rows[2].input_formats == (*["FORMAT_NCHW"] * 3, "FORMAT_ND")
    assert [row.init_values for row in rows[1:3]] == [(1.5, None), (-2, None)]


def test_a_chip_redefines_parameters(host):
    chips = host.definitions()["Blend"].chips
    assert names(chips["ascend950"].rows[0]) == "BF16 BF16 BF16 INT32 BF16 INT64"
    assert {chip: config.options for chip, config in chips.items()} == {
        "ascend910b": {},
        "ascend950": {"opFile.value": 'blend_"apt"'},
        "ascend310p": {"from": "macro"},
    }


def test_structs_are_laid_out_in_eights(host):
    inner, outer = host.tiling_structs().values()
    assert (inner.name, inner.size, outer.size) == ("Inner", 8, 32)
    assert outer.fields == (
        Field("flag", "uint8_t", 0, None, False),
        Field("scale", "float", 4, None, False),
        Field("sizes", "int16_t", 8, 3, False),
        Field("inner", "Inner", 16, None, True),
        Field("last", "int32_t", 24, None, False),
    )
    assert "  int16_t sizes[3];\n  Inner inner;\n" in outer.declaration
    assert host.registered_structs() == {"Blend": "Outer", "Blend_7": "Inner"}
