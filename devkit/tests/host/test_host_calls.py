import dataclasses
import os
import struct
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit.project.host import DATA_TYPES, Call, Tensor, template_key

FLOAT, INT32, INT64, BF16 = (DATA_TYPES[code] for code in (0, 3, 9, 27))
OLDER, NEWER = ascops.platform("ascend910b"), ascops.platform("ascend950")


def floats(*shape):
    return Tensor(shape, FLOAT, data=bytes(4 * int(np.prod(shape))))


def axes(*values):
    return Tensor((len(values),), INT32, data=np.array(values, np.int32).tobytes())


def blend(bias=None, **attrs):
    inputs = [floats(2, 3), bias, [floats(4), floats(5)], axes(0, -1)]
    return Call("Blend", OLDER, inputs, [floats(6, 7), Tensor((), INT64)], {"mode": "sum"} | attrs)


def unary(op, x=None, platform=OLDER, **attrs):
    return Call(op, platform, [x or floats(1)], [floats(1)], attrs)


def test_a_tiling_returns_all_that_it_set(host):
    tiling = host.tile(blend(scale=2.5, depth=-5, sizes=np.array([7, 8])))
    assert tiling.data == struct.pack("=B3xf3h2xH6xi4x", 1, 2.5, 7, 8, 0, 513, -15)
    assert (tiling.key, tiling.blocks, tiling.workspace) == (1 << 63, 48, 42)
    assert (tiling.dynamic_ub, tiling.needs_init) == (640, True)


def test_indices_count_tensors_or_declarations(host):
    assert host.tile(blend()).log == "[2, 3][4][5][2] bias=0 last=5 x=0 axis=-1 pad=3"
    given = blend(floats(), pads=[[], [1], [8, 9]])
    assert host.tile(given).log == "[2, 3][][4][5][2] bias=1 last=5 x=0 axis=-1 pad=9"


def test_a_refusal_carries_its_errors(host):
    with pytest.raises(ascops.TilingError) as raised:
        host.tile(blend(mode="max"))
    head, first, second, third = str(raised.value).splitlines()
    assert head == "Blend's tiling refused the call:"
    assert first.startswith("callbacks.cpp:")
    assert first.endswith("the value of mode must be sum: it is max")
    assert second.endswith(": 100% wrong")
    assert third.endswith(': "no name"')


@pytest.mark.parametrize(
    "attrs",
    [
        *({"mode": each} for each in (None, 1)),
        *({"depth": each} for each in (1.5, 1 << 63, True, "1")),
        *({"sizes": each} for each in (1, "12", [1.5])),
        {"scale": 1e99},
        {"keep": 2},
        {"unknown": 1},
    ],
)
def test_a_bad_attribute_is_named(host, attrs):
    with pytest.raises(ascops.ArgumentError, match=next(iter(attrs))):
        host.tile(blend(**attrs))


def test_inference(host):
    assert host.infer_dtypes(blend()) == [(FLOAT,), (INT32,)]
    assert host.infer_shapes(blend(floats(4, 1, 1))) == [((4, 2, 3),), ((-1,),)]
    assert host.largest_shapes(blend())[1] == ((6,),)
    with pytest.raises(ascops.ShapeError, match=r"do not broadcast: \[\[2, 3\], \[2\]\]"):
        host.infer_shapes(blend(floats(2)))
    with pytest.raises(ascops.ShapeError, match=r"GetOptionalInputShape\(1\) is null"):
        host.infer_shapes(blend())


def test_an_output_follows_its_input(host):
    assert host.infer_shapes(unary("Faulty", floats(3, 9))) == [((3, 9),)]


@pytest.mark.parametrize("keep", [False, True])
def test_reduction_infers_as_numpy_does(host, keep):
    call = Call("Reduce", OLDER, [floats(2, 3, 4), axes(0, -1)], [floats()], {"keep": keep})
    assert host.infer_shapes(call) == [(np.ones((2, 3, 4)).sum((0, -1), keepdims=keep).shape,)]
    with pytest.raises(ascops.ShapeError, match="axis 3 is outside"):
        host.infer_shapes(dataclasses.replace(call, inputs=[floats(2, 3, 4), axes(3)]))
    with pytest.raises(ascops.KernelError, match="registers no Tiling for Reduce"):
        host.tile(call)


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        (OLDER, [196_352, 179_968, 196_608, 24, 0, 0]),
        (NEWER, [253_952, 237_568, 253_952, 32, 256, 1]),
        (dataclasses.replace(NEWER, cores=6, ub_bytes=1024), [1024, 0, 1024, 3, 256, 1]),
        (dataclasses.replace(NEWER, cube_cores=2), [253_952, 237_568, 253_952, 2, 256, 1]),
    ],
)
def test_the_platform_and_the_helpers(host, platform, expected):
    values = np.frombuffer(host.tile(unary("Chip", platform=platform)).data, np.int64).tolist()
    assert values == [*expected, 4, -3, 7, 64, 0, 1004, 2, 1, 0, 0]


@pytest.mark.parametrize(
    ("how", "kind", "words", "mark"),
    [
        pytest.param(
            *(1, "host-crash", "divides an integer by zero", "divide"),
            marks=pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86 traps"),
        ),
        (2, "host-crash", "bad pointer", "null"),
        (3, "host-hang", "has not ended", "loop"),
        (4, "host-crash", "out_of_range", "throw"),
        (5, "host-crash", "ends the process", "exit"),
        (6, "host-crash", "fills its stack", "deep"),
        (7, "host-hang", "has not ended", "wait"),
        (8, "host-crash", "8 bytes for a struct of 32", "short"),
    ],
)
def test_a_crash_is_a_finding_with_its_line(host, how, kind, words, mark):
    with pytest.raises(ascops.KernelError, match=words) as raised:
        host.tile(unary("Faulty", how=how))
    (finding,) = raised.value.findings
    assert finding.kind == kind
    # SaveToBuffer stands at its struct's definition, and its caller comes next.
    assert finding.accesses[0].lines[mark == "short"].text.endswith(f"// {mark}")
    after = host.tile(unary("Faulty"))
    assert (after.blocks, after.log) == (1, "")


def test_more_data_than_the_buffer_holds(host):
    with pytest.raises(ascops.TilingError, match="set to 1,073,741,824"):
        host.tile(unary("Faulty", how=9))


def test_template_keys_round_trip(host):
    keys = template_key(ascops.Program(Path(__file__).parent / "code" / "key.h", ""), 2201)

    def key(dtype, tile, split):
        return host.tile(unary("Keyed", Tensor((tile, 1 + split), dtype))).key

    assert key(BF16, 9, True) == 27 | 4 << 8 | 1 << 11
    wide, plain = keys.decode(key(BF16, 32, True)), keys.decode(key(FLOAT, 5, False))
    assert (wide.arguments, wide.struct) == (("bfloat16_t", "32", "true"), "Wide")
    assert (plain.arguments, plain.struct) == (("float", "5", "false"), None)
    assert (wide.kernel_type, plain.kernel_type) == ("KERNEL_TYPE_MIX_AIV_1_0", None)
    for outside in (key(FLOAT, 5, True), key(FLOAT, 6, False), key(FLOAT, 7, False)):
        with pytest.raises(ascops.TilingError, match="outside every"):
            keys.decode(outside)
    with pytest.raises(ascops.TilingError, match="value number 7 of kTile"):
        keys.decode(7 << 8)


def test_a_forked_child_has_a_process_of_its_own(host):
    expected = host.tile(blend())
    if (child := os.fork()) == 0:
        status = 1
        try:
            same = host.tile(blend()) == expected
            host.close()
            status = not same
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert host.tile(blend()) == expected
