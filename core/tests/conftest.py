import importlib
import sys
import textwrap

import numpy as np
import pytest

import ascops.shapes
from ascops import _registry

KERNEL = """
struct BlendTiling {
  bool flag;  // padding follows; so does this comment
  int64_t elements;
  float weight; /* and this one */
  uint8_t steps[3];
};
template <typename T>
__global__ __vector__ void blend(GM_ADDR state, GM_ADDR x, GM_ADDR y, BlendTiling t) {}
"""


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blend")
    (folder / "kernel.cpp").write_text(KERNEL)
    return ascops.KernelSource(folder / "definition.py")


@pytest.fixture
def blend(source):
    """An operator with one of everything that can be declared."""

    class Blend(ascops.Operator):
        """y = state = state + x."""

        inputs = (
            ascops.Input("state", ascops.FLOATS, in_place=True),
            ascops.Input("x", ascops.FLOATS, like="state"),
            ascops.Input("rate", ("float32",), scalar=True, optional=True),
            ascops.Input("sizes", ("int32", "int64"), value_dependent=True, optional=True),
        )
        outputs = (ascops.Output("state"), ascops.Output("y", may_be="x"))
        attrs = (
            ascops.Attr("weight", float, default=1.0, minimum=0),
            ascops.Attr("mode", str, default="sum", choices=("sum", "mean")),
            ascops.Attr("steps", tuple, default=(1, 2, 3), length=3),
            ascops.Attr("cores", int, default=1),
            ascops.Attr("ub", int, default=64),
            ascops.Attr("threads", int, default=0),
            ascops.Attr("flag", bool, default=False),
            ascops.Attr("kind", np.dtype, default="float32", choices=ascops.FLOATS),
        )
        variants = ("only",)

        def __init__(self):
            self.tilings = []

        def infer_shape(self, state, x, rate, sizes):
            return (ascops.shapes.same(state=state, x=x),) * 2

        def infer_dtype(self, state, x, rate, sizes):
            return state, x

        def check_values(self, state, x, rate, sizes):
            if rate is not None and rate < 0:
                raise ascops.ArgumentError("rate is negative")

        def tiling(self, state, x, rate, sizes, *, platform, **attrs):
            self.tilings.append((state, x, rate, sizes))
            tiling = {name: attrs[name] for name in ("flag", "weight", "steps")}
            launch = source.launch(
                "blend",
                [x.dtype],
                {"elements": x.size, **tiling},
                cores=attrs["cores"],
                ub_bytes=attrs["ub"],
                threads=attrs["threads"],
            )
            return ascops.Plan("only", (launch,))

    return Blend()


class Recorder(ascops.Backend):
    """Stands in for a back end: keeps the arrays that the core hands it, and writes to them."""

    name = "recorder"
    platforms = ("host", "ascend910b", "ascend950")

    def __init__(self):
        self.runs = []

    def prepare(self, operator, plan):
        def run(arrays):
            self.runs.append(dict(zip(plan.tensors, arrays, strict=True)))
            state, x, _, _, y = arrays
            state += x
            y[...] = state

        return run


@pytest.fixture
def runs():
    recorder = Recorder()
    with ascops.using(recorder):
        yield recorder.runs


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a plugin as pip would, with real entry-point metadata."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(_registry, "_registry", None)
    names = []

    def install(name, code):
        names.append(name)
        (tmp_path / f"{name}.py").write_text("import ascops\n" + textwrap.dedent(code))
        info = tmp_path / f"{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[ascops]\n{name} = {name}\n")
        importlib.invalidate_caches()

    yield install
    for name in names:
        sys.modules.pop(name, None)
