from functools import partial
from typing import Any

from ascops import FLOATS
from ascops_devkit.bench import Benchmark, onnx_runtime, torch_eager
from ascops_loss import nll_loss
from ascops_loss._shared.benchmarks import labels, log_probabilities


def torch_loss(torch: Any, x: Any, target: Any) -> Any:
    return torch.nn.functional.nll_loss(x, target)


def _benchmark(rows: int, classes: int, dtype: Any) -> Benchmark:
    inputs = (log_probabilities((rows, classes), dtype), labels(rows, 0, classes))
    peers = [torch_eager(torch_loss), onnx_runtime("NegativeLogLikelihoodLoss", opset=13)]
    # A cache line of x and a label for each row.
    return Benchmark(inputs, nll_loss, peers, bytes_moved=rows * (64 + 8))


CASES = {"65536x128 float32": partial(_benchmark, 65536, 128, FLOATS[0])}
SWEEP = {
    f"{rows}x{classes} float32": partial(_benchmark, rows, classes, FLOATS[0])
    for rows, classes in [(64, 10), (512, 32000), (1 << 20, 10)]
}
