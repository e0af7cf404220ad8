"""The cube's findings. Each faulty kernel has a twin that is mended in one place."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal as equal

import ascops

from .script import (
    BF16,
    BIAS,
    CHIPS,
    EVENTS,
    F16,
    F32,
    GM,
    I8,
    L0A,
    L0B,
    L0C,
    L1,
    NEW,
    NOWHERE,
    OLD,
    QF322F16,
    U64,
    UB,
    VQF322B8,
    At,
    Script,
    draw,
    times,
)

A, B = draw(F16, 16, 32), draw(F16, 32, 16)
STAGED, LEFT, RIGHT = At(L1, F16), At(L0A, F16), At(L0B, F16)
TABLE, SUMS, OUT = At(BIAS, F32), At(L0C, F32), At(GM, F32)


def loaded(chip, a=A, b=B):
    """From here on, only what a test adds orders the calls."""
    s = Script(chip)
    s.left(a)
    s.right(b)
    s.ordered = False
    return s


@CHIPS
@pytest.mark.parametrize("dropped", [None, *EVENTS])
def test_each_event_of_a_loop_is_needed(chip, dropped):
    # A loop's other events would order a call that waits two stages back, so each is met alone.
    s = loaded(chip)
    stages = [
        lambda: s("Nd2Nz", STAGED, s.put(A), 1, 16, 32, 0, 32, 16, 1),
        lambda: s("Load", LEFT, STAGED, 0, 2, 1),
        lambda: s.mmad(F16, 16, 16, 32),
        lambda: s.store(F32, 16, 16),
    ]
    pairs = [(0, 1), (1, 2), (2, 3), (1, 0), (2, 1), (3, 2)]
    for event, (first, second) in zip(EVENTS, pairs, strict=True):
        stages[first]()
        if event != dropped:
            s.event(event)
        stages[second]()
        s.set("Barrier")
    if dropped:
        s.fault("missing-sync", f"HardEvent::{dropped}>", F32, 16, 16)
    else:
        equal(s.run(F32, 16, 16), times(A, B))


@CHIPS
@pytest.mark.parametrize(("m", "n", "small"), [(48, 48, True), (47, 79, True), (32, 80, False)])
@pytest.mark.parametrize("barrier", [False, True])
def test_small_products_need_a_barrier(chip, m, n, small, barrier):
    a, b = draw(F16, m, 16), draw(F16, 16, n)
    s = loaded(chip, a, b)
    s.mmad(F16, m, n, 16)
    if barrier:
        s.set("BarrierM")
    s.mmad(F16, m, n, 16, start="sums")
    s.event("M_FIX")
    s.store(F32, m, n)
    if small and not barrier:
        s.fault("missing-sync", "PipeBarrier<PIPE_M>", F32, m, n)
    else:
        equal(s.run(F32, m, n), 2 * times(a, b))


@CHIPS
def test_sums_must_be_started(chip):
    s = loaded(chip)
    s.mmad(F16, 16, 16, 32, start="sums")
    s.fault("undefined-value", "nothing has started.*L0C that was never written.*cmatrixInitVal")


def flagged(chip, flags):
    """Two rounds of two Mmads and two copies, with no event."""
    s = loaded(chip)
    for _ in range(2):
        s.mmad(F16, 16, 16, 32, flag=flags[0])
        s.set("BarrierM")
        s.mmad(F16, 16, 16, 32, flag=flags[1], start="sums")
        s.store(F32, 16, 16, flag=flags[2])
        s.store(F32, 16, 16, flag=flags[3])
    return s


@CHIPS
def test_unit_flags_order_mmad_and_fixpipe(chip):
    equal(flagged(chip, (2, 3, 2, 3)).run(F32, 16, 16), 2 * times(A, B))


@CHIPS
@pytest.mark.parametrize(
    ("flags", "kind", "message"),
    [
        ((2, 2, 2, 3), "hang", "Fixpipe waits for a unit flag that no Mmad has raised"),
        ((0, 0, 2, 3), "hang", "Fixpipe waits"),
        ((2, 3, 3, 3), "hang", "Fixpipe waits"),
        ((3, 3, 2, 3), "hang", "Mmad waits for a unit flag that no Fixpipe has lowered"),
        ((2, 3, 2, 2), "hang", "Mmad waits"),
        ((1, 3, 2, 3), "parameter", "unitFlag"),
    ],
)
def test_unit_flags_that_do_not_pair(chip, flags, kind, message):
    flagged(chip, flags).fault(kind, message, F32, 16, 16)


@CHIPS
def test_a_unit_flag_must_not_outlive_the_kernel(chip):
    b = draw(F16, 32, 32)
    s = loaded(chip, A, b)
    s.mmad(F16, 16, 32, 32, flag=3)
    s.store(F32, 16, 16, flag=3)
    s.fault("event", "still up", F32, 16, 16)
    s("SetScales", At(L0C, U64), NOWHERE, True)
    equal(s.run(F32, 16, 16), times(A, b)[:, :16])


@CHIPS
@pytest.mark.parametrize("side", [L0A, L0B])
@pytest.mark.parametrize("size", [None, 10 * 32])
def test_rows_that_nothing_wrote_matter_only_if_they_are_stored(chip, side, size):
    def script(stored):
        s = Script(chip)
        s.left(x)
        s.right(x.T)
        s("Nd2Nz", STAGED, s.put(x), 1, 10, 16, 0, 16, 10, 1)
        s("Load", At(side, F16), At(L1, F16, 0, size), 0, 1, 1)
        s.mmad(F16, 16, 16, 16)
        s.mmad(F16, 16, 16, 16, start="sums")
        s.store(F32, *((stored, 16) if side == L0A else (16, stored)))
        return s

    x = draw(F16, 16, 16)
    expected = 2 * times(x, x.T)[:10]
    equal(script(10).run(F32, 160), (expected if side == L0A else expected.T).ravel())
    origin = "past the end of a tensor" if size else "L1 that was never written"
    finding = script(11).fault("undefined-value", origin, F32, 176)
    assert [each.action.split()[0] for each in finding.accesses[1:]] == ["Mmad", "Fixpipe"]
    assert finding.bytes == (range(640, 704) if side == L0A else range(40, 44))


@CHIPS
def test_terms_that_nothing_wrote_matter_only_below_k(chip):
    def script(k):
        s = Script(chip)
        s.left(A)
        s("Nd2Nz", STAGED, s.put(B), 1, 10, 16, 0, 16, 16, 1)
        s("Load", RIGHT, STAGED, 0, 1, 1, 0, True)
        s.mmad(F16, 16, 16, k)
        s.store(F32, 16, 16)
        return s

    equal(script(10).run(F32, 16, 16), times(A[:, :10], B[:10]))
    script(11).fault("undefined-value", "L1 that was never written", F32, 16, 16)


def image(**changes):
    """The fields of an img2col of 32 x 32."""
    fields = dict.fromkeys(("left", "right", "top", "bottom"), 0)
    fields |= {"h": 4, "w": 8, "channels": 32, "k": 32, "m": 32, "k0": 0, "m0": 0, "stride": 1}
    return *(fields | changes).values(), 1, 1, 1, 1, 1


def fixpipe(dst=OUT, src=SUMS, call="Nd", m=16, n=16, stride=16, **options):
    return lambda s: s.fixpipe(call, dst, src, m, n, stride, **options)


def call(*arguments, **options):
    return lambda s: s(*arguments, **options)


def mmad(c=SUMS, a=LEFT, b=RIGHT, bias=NOWHERE, k=32):
    return call("Mmad", c, a, 16, 16, k, 0, False, bias is NOWHERE, more=[b, bias])


def nd2nz(dst=STAGED, rows=16, stride=32, strips=16, name="Nd2Nz"):
    return call(name, dst, At(GM, F16), 1, rows, 32, 0, stride, strips, 1)


def load(dst=LEFT, src=STAGED, count=2, transpose=False):
    return call("Load", dst, src, 0, count, 1, 0, transpose)


def img2col(src=STAGED, name="Img2col", **changes):
    return call(name, LEFT, src, *image(**changes))


def block(dtype=F32, k=2, stride=1):
    return call("LoadV2", At(L0A, dtype), At(L1, dtype), 0, 0, 2, k, 2, stride, True)


def bias(dst=TABLE, blocks=2):
    return call("Copy", dst, At(L1, F32), 1, blocks)


# A call that is right, what breaks it, and the finding.
TWINS = [
    (nd2nz, {"dst": At(L1, F16, 0, 992)}, "out-of-tensor", "1024 bytes of a tensor that has 992"),
    (nd2nz, {"stride": 1000}, "out-of-buffer", "DataCopy reads outside"),
    (nd2nz, {"dst": At(L1, F16, 16)}, "misaligned", "multiple of 32"),
    (nd2nz, {"strips": 15}, "overlap", "writes some bytes twice"),
    (nd2nz, {"strips": 0}, "parameter", "dstNzC0Stride must be from 1 to 16384"),
    (nd2nz, {"rows": 1 << 16}, "parameter", "nValue must be from 0 to 65535"),
    (nd2nz, {"dst": LEFT}, "position", "destination in L1.*it is in L0A"),
    (load, {"dst": At(L0A, F16, 0, 512)}, "out-of-tensor", "LoadData uses 1024"),
    (load, {"dst": At(L0B, F16, 65024)}, "out-of-tensor", "65536 bytes of L0B"),
    (load, {"src": At(L1, F16, 0, 512)}, "out-of-tensor", "LoadData uses 1024"),
    (load, {"dst": At(L0A, F16, 256)}, "misaligned", "multiple of 512"),
    (load, {"count": 256}, "parameter", "repeatTimes must be from 0 to 255"),
    (load, {"src": RIGHT}, "position", "source in L1"),
    (
        load,
        {"dst": At(L0A, F32), "transpose": True},
        "unsupported",
        "ifTranspose does not take float",
    ),
    (img2col, {"k0": 8}, "parameter", "kStartPt must be a multiple of 16"),
    (img2col, {"k": 24}, "parameter", "kExtension must be a multiple of 16 unless"),
    (img2col, {"m": 24}, "parameter", "mExtension must be a multiple of 16 unless"),
    (img2col, {"channels": 19}, "parameter", "channelSize"),
    (img2col, {"stride": 64}, "parameter", "strideW must be from 0 to 63"),
    (img2col, {"src": At(L1, F16, 0, 1024)}, "out-of-tensor", "uses 2048 bytes"),
    (img2col, {"name": "Img2colKept"}, "parameter", "call SetFmatrix first"),
    (bias, {"dst": At(BIAS, F32, 0, 32)}, "out-of-tensor", "tensor that has 32"),
    (bias, {"dst": At(BIAS, F32, 32)}, "misaligned", "multiple of 64"),
    (bias, {"dst": At(L0C, F32)}, "position", "destination in the bias table"),
    (mmad, {"c": At(L0C, F32, 0, 960)}, "out-of-tensor", "Mmad uses 1024"),
    (mmad, {"a": At(L0A, F16, 0, 512)}, "out-of-tensor", "Mmad uses 1024"),
    (mmad, {"c": At(L0C, F32, 512)}, "misaligned", "multiple of 1024"),
    (mmad, {"k": 4096}, "parameter", "k must be from 0 to 4095"),
    (mmad, {"a": RIGHT, "b": LEFT}, "position", "left matrix in L0A"),
    (mmad, {"bias": At(L1, F32)}, "position", "bias in the bias table"),
    (mmad, {"c": At(L0C, F16)}, "unsupported", "makes no half from half and half"),
    (fixpipe, {"dst": At(GM, F32, 4096)}, "out-of-buffer", "Fixpipe writes outside"),
    (fixpipe, {"src": At(L0C, F32, 0, 960)}, "out-of-tensor", "Fixpipe uses 1024"),
    (fixpipe, {"stride": 15}, "overlap", "writes some bytes twice"),
    (fixpipe, {"stride": 0}, "parameter", "dstStride must be from 1"),
    (fixpipe, {"call": "Nz", "dst": At(GM, F32, 4)}, "misaligned", "multiple of 32"),
    (fixpipe, {"src": At(L1, F32)}, "position", "source in L0C"),
    (fixpipe, {"dst": At(GM, F16)}, "parameter", "set it to QuantMode_t::F322F16"),
    (fixpipe, {"dst": At(GM, I8), "mode": VQF322B8}, "parameter", "is given none"),
    (fixpipe, {"split": True}, "parameter", "isChannelSplit needs"),
    (fixpipe, {"call": "Lower"}, "parameter", "SetFixpipeNz2ndFlag"),
]


def after_a_product(chip, step):
    s = Script(chip)
    s.multiply(A, B)
    step(s)
    return s


def findings(s):
    try:
        s.run(start=np.zeros(1024, F32))
    except ascops.KernelError as error:
        return [(each.kind, f"{each.message}; {each.fix}") for each in error.findings]
    return []


def assert_finds(s, kind, message):
    (found, text), *_ = findings(s)
    assert found == kind, text
    assert re.search(message, text), text


@CHIPS
@pytest.mark.parametrize(
    ("make", "change", "kind", "message"), TWINS, ids=[each[3] for each in TWINS]
)
def test_twins(chip, make, change, kind, message):
    assert findings(after_a_product(chip, make())) == []
    assert_finds(after_a_product(chip, make(**change)), kind, message)


@pytest.mark.parametrize(
    ("mended", "faulty", "message"),
    [
        (block(), block(k=3), "kStep must be a multiple of 2 to transpose 32-bit"),
        (bias(), bias(blocks=1), "blockLen must be a multiple of 2"),
        (fixpipe(call="Dn", row_stride=1), fixpipe(call="Dn"), "srcNzC0Stride"),
        (
            fixpipe(At(UB, F32), call="ToUb"),
            fixpipe(At(UB, F32), call="ToUb", stride=17),
            "dstStride",
        ),
        (img2col(), img2col(name="Img2colStrided"), "SetLoadDataRepeatWithStride"),
    ],
)
def test_twins_of_the_950(mended, faulty, message):
    assert findings(after_a_product(NEW, mended)) == []
    assert_finds(after_a_product(NEW, faulty), "parameter", message)


@pytest.mark.parametrize(
    ("owner", "step", "message"),
    [
        (NEW, nd2nz(name="Dn2Nz", stride=16), "has no Dn2NzParams"),
        (NEW, block(), "has no LoadData2DParamsV2"),
        (NEW, fixpipe(call="NdNew"), "has no FixpipeParamsArch3510"),
        (NEW, fixpipe(At(GM, F16), mode=QF322F16), "has no QF322F16_PRE"),
        (NEW, fixpipe(At(L1, F32), call="Nz"), "L0C to L1 does not take float"),
        (NEW, call("Widen", At(BIAS, F32), At(L1, BF16), 1, 2), "takes no float from bfloat16_t"),
        (NEW, call("Img2col", At(L0B, I8), At(L1, I8), *image()), "does not take int8_t"),
        (OLD, load(src=At(GM, F16)), "has no load from global memory into L0"),
        (OLD, call("Fill", RIGHT, NOWHERE, 1, 1), "has no Fill of L0A or L0B"),
        (OLD, call("Transpose", LEFT, STAGED, 0, 1), "into L0A"),
        (OLD, call("SetBoundary", NOWHERE, NOWHERE, 1024), "has no SetLoadDataBoundary"),
        (OLD, call("Copy", At(GM, F16), At(L1, F16, 1 << 17), 1, 1), "from L1 to global memory"),
    ],
)
def test_each_chip_has_only_its_own_forms(owner, step, message):
    assert findings(after_a_product(owner, step)) == []
    assert_finds(after_a_product(OLD if owner == NEW else NEW, step), "unsupported", message)


@CHIPS
@pytest.mark.parametrize(("address", "is_warning"), [(512, False), (1024, True)])
def test_an_overrun_at_an_address_is_a_fault_if_it_reaches_another_tensor(
    chip, address, is_warning
):
    s = Script(chip)
    load(At(L0A, F16, address, 512), count=1)(s)
    load(At(L0A, F16, 0, 512))(s)
    assert s.fault("out-of-tensor", "uses 1024 bytes").is_warning == is_warning


def test_only_the_950_takes_a_row_of_65536_elements():
    def script(chip):
        s = Script(chip)
        s("Nd2Nz", At(L1, I8), s.put(np.zeros(65568, I8)), 1, 2, 32, 0, 65536, 2, 1)
        return s

    assert findings(script(NEW)) == []
    assert_finds(script(OLD), "parameter", "srcDValue must be from 1 to 65535")
