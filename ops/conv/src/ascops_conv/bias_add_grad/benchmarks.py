from functools import partial
from typing import Any

from ascops import FLOATS, Array, Shape
from ascops_conv.bias_add_grad.definition import BiasAddGrad
from ascops_devkit.bench import Benchmark, cases, normal, small_calls, torch_eager

_OPERATOR = BiasAddGrad()


def _benchmark(data_format: str, nchw: Shape, dtype: Any) -> Benchmark:
    x = normal(tuple(nchw["NCHW".index(letter)] for letter in data_format), dtype)
    others = tuple(axis for axis, letter in enumerate(data_format) if letter != "C")

    def ours(x: Array, out: Array | None = None) -> Any:
        return _OPERATOR(x, data_format=data_format, out=out)

    def theirs(torch: Any, x: Any, out: Any = None) -> Any:
        return torch.sum(x, others, out=out)

    return Benchmark((x,), ours, [torch_eager(theirs)])


def _cases(shapes: list[Shape], dtypes: Any = FLOATS) -> dict[str, Any]:
    first, last = (cases(partial(_benchmark, f), shapes, dtypes, f) for f in ("NCHW", "NHWC"))
    return first | last


def scaled(times: int) -> Benchmark:
    return _benchmark("NCHW", (96 * times, 64, 56, 56), FLOATS[0])


CASES = _cases([(32, 64, 56, 56)], FLOATS[:1])
SWEEP = _cases([(1, 16, 8, 8), (8, 3, 224, 224), (8, 2048, 7, 7), (32, 64, 56, 56)])
SWEEP |= small_calls(partial(_benchmark, "NCHW"), (1, 32, 3, None), note="NCHW")
