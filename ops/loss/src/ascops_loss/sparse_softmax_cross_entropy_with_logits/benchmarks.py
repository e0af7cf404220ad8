from functools import partial
from typing import Any

from ascops import FLOATS, Array
from ascops_devkit.bench import Benchmark, normal, onnx_runtime, torch_compile, torch_eager
from ascops_loss import cross_entropy, cross_entropy_and_grad
from ascops_loss._operators import CROSS_ENTROPY
from ascops_loss._shared.benchmarks import labels, with_autograd


def _torch_loss(torch: Any, x: Any, target: Any) -> Any:
    return torch.nn.functional.cross_entropy(x, target)


def _torch_formula(torch: Any, x: Any, target: Any) -> Any:
    """The operator's outputs with no autograd, so that the compiler sees both at once."""
    log_p = torch.log_softmax(x.float(), -1)
    loss = -log_p.gather(1, target[:, None])[:, 0]
    backprop = log_p.exp() - (torch.arange(x.shape[1]) == target[:, None]).float()
    return loss.to(x.dtype), backprop.to(x.dtype)


def _operator(x: Array, target: Array, out: Any = None) -> Any:
    return CROSS_ENTROPY(x, target, out=out)


def _benchmark(rows: int, classes: int, dtype: Any, kind: str) -> Benchmark:
    inputs = (normal((rows, classes), dtype), labels(rows, 0, classes))
    if kind == "operator":
        return Benchmark(inputs, _operator, [torch_compile(_torch_formula)])
    if kind == "with gradient":
        compiled = with_autograd(_torch_loss, name="torch.compile", compiled=True)
        return Benchmark(inputs, cross_entropy_and_grad, [with_autograd(_torch_loss), compiled])
    onnx = onnx_runtime("SoftmaxCrossEntropyLoss", opset=13)
    peers = [torch_eager(_torch_loss), torch_compile(_torch_loss), onnx]
    return Benchmark(inputs, cross_entropy, peers)


def _cases(shapes: list[tuple[int, int]], dtypes: Any, kinds: list[str]) -> dict[str, Any]:
    return {
        f"{rows}x{classes} {dtype}, {kind}": partial(_benchmark, rows, classes, dtype, kind)
        for rows, classes in shapes
        for dtype in dtypes
        for kind in kinds
    }


CASES = _cases([(512, 32000)], FLOATS[:1], ["with gradient", "operator", "loss only"])
SWEEP = _cases([(512, 32000)], FLOATS[1:], ["operator"]) | _cases(
    [(65536, 10), (65536, 128), (4096, 1000), (128, 128256)], FLOATS[:1], ["operator"]
)
