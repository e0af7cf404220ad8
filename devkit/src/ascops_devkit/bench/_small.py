"""The cases in which a call's own cost shows: streams of new shapes, and calls through PyTorch."""

import dataclasses
import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ascops import FLOAT32, Shape
from ascops_devkit.bench._benchmark import Benchmark, Peer, Stream
from ascops_devkit.bench._torch import torch_eager

_TINY = 4


def small_calls(
    benchmark: Callable[[Shape, Any], Benchmark],
    shape: Sequence[int | None],
    layer: Callable[..., Any] | None = None,
    *,
    peer: Callable[..., Peer] = torch_eager,
    note: str = "",
) -> dict[str, Callable[[], Any]]:
    """Float32 cases for `SWEEP`, in which each None of `shape` stands for a size from 1 to 699.

    `layer(f, *tensors)` is the same work through PyTorch. `f` is the `torch` module of the package
    that defines it and then, as the peer, `torch.nn.functional` together with `torch`.
    """

    def alone(size: int) -> Benchmark:
        made = benchmark(tuple(size if each is None else each for each in shape), FLOAT32)
        return dataclasses.replace(made, peers=())

    def name(size: object, words: str) -> str:
        sizes = "x".join(str(size if each is None else each) for each in shape)
        return " ".join(filter(None, (sizes, "float32", note, words)))

    named: dict[str, Callable[[], Any]] = {name("N", "stream"): partial(Stream, alone)}
    if layer is None:
        return named
    module = f"{layer.__module__.partition('.')[0]}.torch"
    ours = peer(_through(layer, lambda torch: importlib.import_module(module)))
    theirs = peer(_through(layer, _PyTorch))

    def through_torch(size: int) -> Benchmark:
        return dataclasses.replace(alone(size), layer=ours, peers=[theirs])

    named[name("N", "stream pytorch")] = partial(Stream, through_torch)
    named[name(_TINY, "pytorch")] = partial(through_torch, _TINY)
    return named


class _PyTorch:
    """Its functions, found as quickly as a module's."""

    def __init__(self, torch: Any) -> None:
        vars(self).update(vars(torch) | vars(torch.nn.functional))


def _through(layer: Callable[..., Any], load: Callable[[Any], Any]) -> Callable[..., Any]:
    loaded: dict[Any, Any] = {}

    def run(torch: Any, *tensors: Any) -> Any:
        if torch not in loaded:
            loaded[torch] = load(torch)
        return layer(loaded[torch], *tensors)

    return run
