from functools import partial
from typing import Any

from ascops import FLOATS
from ascops_devkit.bench import Benchmark, normal, onnx_runtime, torch_compile, torch_eager
from ascops_norm import rms_norm

_EPSILON = 1e-6  # Our default.


def _torch(torch: Any, x: Any, gamma: Any) -> Any:
    return torch.rms_norm(x, gamma.shape, gamma, _EPSILON)


def _benchmark(rows: int, cols: int, dtype: Any) -> Benchmark:
    peers = [
        torch_eager(_torch),
        torch_compile(_torch),
        onnx_runtime("RMSNormalization", {"epsilon": _EPSILON}, constants=[1]),
    ]
    return Benchmark((normal((rows, cols), dtype), normal(cols, dtype, seed=1)), rms_norm, peers)


def _cases(shapes: list[tuple[int, int]], dtypes: Any) -> dict[str, Any]:
    return {f"{r}x{c} {t}": partial(_benchmark, r, c, t) for r, c in shapes for t in dtypes}


CASES = _cases([(4096, 4096)], FLOATS) | _cases([(256, 1024), (1, 4096)], FLOATS[:1])
SWEEP = _cases(
    [(1, 4096), (256, 1024), (512, 4099), (8192, 128), (65536, 16), (2, 1 << 21)], FLOATS
)
