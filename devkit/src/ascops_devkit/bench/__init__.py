"""What an operator's `benchmarks.py` is written with. No peer is imported until it is timed."""

from ascops_devkit.bench._benchmark import Benchmark, Peer, normal
from ascops_devkit.bench._cases import MATRICES, VECTORS, cases
from ascops_devkit.bench._onnx import onnx_runtime
from ascops_devkit.bench._small import small_calls
from ascops_devkit.bench._torch import torch_autograd, torch_compile, torch_eager, torch_peer

__all__ = [
    "MATRICES",
    "VECTORS",
    "Benchmark",
    "Peer",
    "cases",
    "normal",
    "onnx_runtime",
    "small_calls",
    "torch_autograd",
    "torch_compile",
    "torch_eager",
    "torch_peer",
]
