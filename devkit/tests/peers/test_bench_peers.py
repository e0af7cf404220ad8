import dataclasses

import numpy as np
import onnxruntime
import pytest
import torch

import ascops
from ascops_devkit.bench import (
    Benchmark,
    normal,
    onnx_runtime,
    torch_compile,
    torch_eager,
    torch_peer,
)
from ascops_devkit.bench._race import race
from ascops_devkit.bench._stream import follow


def run(*arguments, **options):
    result = race("Op", "case", Benchmark(*arguments, **options), seconds=1e-4)
    assert result.problems == {}
    return result


def peers_timed(result):
    return {
        (t.contender, t.outputs) for t in result.timings if t.contender not in ("ascops", "copy")
    }


def both(*names):
    return {(name, outputs) for name in names for outputs in ("reused", "fresh")}


def add(a, b, out=None):
    return np.add(a, b, out=out)


def test_every_peer_runs_with_reused_and_fresh_outputs():
    peers = [
        torch_eager(lambda torch, a, b, out=None: torch.add(a, b, out=out)),
        torch_compile(lambda torch, a, b: a + b),
        onnx_runtime("Add", constants=[1]),
    ]
    result = run((normal((3, 5)), normal(5, seed=1)), add, peers)
    assert peers_timed(result) == both("torch", "torch.compile", "onnxruntime")


@pytest.mark.parametrize(
    ("source", "target", "code"), [("f4", "bfloat16", 16), ("bfloat16", "f4", 1)]
)
def test_bfloat16_goes_in_and_comes_out(source, target, code):
    def ours(x, out=None):
        return x.astype(target)

    dtype = torch.bfloat16 if target == "bfloat16" else torch.float32
    peers = [torch_eager(lambda torch, x: x.to(dtype)), onnx_runtime("Cast", {"to": code})]
    result = run((normal(33, source),), ours, peers)
    assert peers_timed(result) == {("torch", "fresh"), *both("onnxruntime")}


def test_a_dtype_that_onnx_runtime_lacks_is_named():
    x = normal((2, 2), "bfloat16")
    result = run((x,), lambda x: x, [onnx_runtime("Det", opset=22)])
    assert result.missing == {"onnxruntime": "it has no Det for bfloat16"}


def test_pytorch_gets_our_threads_our_memory_and_inference_mode():
    x, seen, before = normal(4), set(), torch.get_num_threads()

    def peer(torch, tensor):
        seen.add((torch.get_num_threads(), tensor.data_ptr(), torch.is_inference_mode_enabled()))
        return tensor

    with ascops.using(ascops.CpuBackend(threads=3)):
        run((x,), lambda x: x, [torch_eager(peer)])
    torch.set_num_threads(before)
    assert seen == {(3, x.ctypes.data, True)}


def test_onnx_runtime_gets_our_threads(monkeypatch):
    seen, start = [], onnxruntime.InferenceSession

    def watched(*arguments, **options):
        session = start(*arguments, **options)
        seen.append(session.get_session_options().intra_op_num_threads)
        return session

    monkeypatch.setattr(onnxruntime, "InferenceSession", watched)
    for count in (1, 3):
        with ascops.using(ascops.CpuBackend(threads=count)):
            run((normal(4),), lambda x: -x, [onnx_runtime("Neg")])
    assert seen == [1, 3]


def test_autograd_and_an_optimizer_with_state():
    def prepare(torch, weight):
        optimizer = torch.optim.SGD([weight.requires_grad_()], lr=0.25)

        def step():
            optimizer.zero_grad()
            weight.square().sum().backward()
            optimizer.step()
            return weight

        return step

    weight = normal(8)
    peers = [torch_peer("sgd", prepare, grad=True)]
    result = run((weight,), lambda w: np.multiply(w, 0.5, out=w), peers, state=[weight])
    assert peers_timed(result) == {("sgd", "reused")}


@pytest.mark.parametrize("operator", ascops.operators(), ids=lambda each: each.name)
def test_every_operator_has_a_stream_and_its_layers_agree_with_pytorch(operator):
    sweep = operator.companion("benchmarks").SWEEP
    streams = {name: make() for name, make in sweep.items() if "stream" in name.split()}
    assert streams
    for name, stream in streams.items():
        result = follow(operator.name, name, dataclasses.replace(stream, sizes=(5, 6, 7)), bool)
        assert result.problems == {}
        assert result.through_torch == bool(result.ratios()) == name.endswith("pytorch")
