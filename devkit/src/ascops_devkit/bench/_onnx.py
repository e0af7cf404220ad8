"""ONNX Runtime as a peer."""

import ctypes
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import ml_dtypes
import numpy as np

from ascops import Array
from ascops_devkit.bench._benchmark import FRESH, REUSED, Peer, Run, Runs, UnsupportedError, threads

_BFLOAT16_TENSOR = "tensor(bfloat16)"
_OPSET = 23
_IR_VERSION = 11  # The one that came with that opset; `onnx` may be ahead of the runtime.
_LOG_FATAL_ONLY = 4


def onnx_runtime(
    op_type: str,
    attributes: Mapping[str, Any] | None = None,
    *,
    name: str = "onnxruntime",
    opset: int = _OPSET,
    domain: str = "",
    outputs: int = 1,
    constants: Sequence[int] = (),
    **options: Any,
) -> Peer:
    """A model of one node. An input may be None; the options are those of `Peer`.

    `constants` has the positions of the inputs that a real model would hold, such as weights.
    """

    def prepare(*inputs: Array | None) -> Runs:
        import onnx

        names = ["" if array is None else f"input{i}" for i, array in enumerate(inputs)]
        results = [f"output{i}" for i in range(outputs)]
        node = onnx.helper.make_node(op_type, names, results, domain=domain, **(attributes or {}))
        feed = {n: np.asarray(a, order="C") for n, a in zip(names, inputs, strict=True) if n}
        fixed = {names[i]: feed.pop(names[i]) for i in constants}
        session = _session(node, feed, fixed, opset)
        return {
            REUSED: functools.partial(_bound, session, feed, results),
            FRESH: functools.partial(_fresh, session, feed, results),
        }

    return Peer(name, prepare, needs=("onnx", "onnxruntime"), to_array=_to_array, **options)


def _session(node: Any, feed: Mapping[str, Array], fixed: Mapping[str, Array], opset: int) -> Any:
    import onnx
    import onnxruntime
    from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

    helper = onnx.helper
    graph = helper.make_graph(
        [node],
        node.op_type,
        [helper.make_tensor_value_info(n, _onnx_type(a), a.shape) for n, a in feed.items()],
        [helper.make_empty_tensor_value_info(name) for name in node.output],
        [onnx.numpy_helper.from_array(array, name) for name, array in fixed.items()],
    )
    opsets = [helper.make_opsetid(domain, n) for domain, n in {node.domain: 1, "": opset}.items()]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    options.log_severity_level = _LOG_FATAL_ONLY
    try:
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
    except NoKernel:
        dtypes = " and ".join(dict.fromkeys(str(array.dtype) for array in feed.values()))
        raise UnsupportedError(f"it has no {node.op_type} for {dtypes}") from None


def _fresh(session: Any, feed: Mapping[str, Array], results: Sequence[str]) -> Run:
    ports = (*session.get_inputs(), *session.get_outputs())
    if all(port.type != _BFLOAT16_TENSOR for port in ports):
        return functools.partial(session.run, results, feed)
    binding = _bind_inputs(session, feed)  # `run` knows only NumPy's own dtypes.

    def run() -> Any:
        for name in results:
            binding.bind_output(name)
        session.run_with_iobinding(binding)
        return binding.get_outputs()

    return run


def _bound(session: Any, feed: Mapping[str, Array], results: Sequence[str]) -> Run:
    binding = _bind_inputs(session, feed)
    for name in results:
        binding.bind_output(name)
    session.run_with_iobinding(binding)
    outputs = binding.get_outputs()
    for name, value in zip(results, outputs, strict=True):
        binding.bind_ortvalue_output(name, value)

    def run() -> Any:
        session.run_with_iobinding(binding)
        return outputs

    return run


def _bind_inputs(session: Any, feed: Mapping[str, Array]) -> Any:
    binding = session.io_binding()
    for name, array in feed.items():
        binding.bind_input(name, "cpu", 0, _onnx_type(array), array.shape, array.ctypes.data)
    binding.arrays = feed  # It holds only their addresses.
    return binding


def _onnx_type(array: Array) -> int:
    import onnx

    return int(onnx.helper.np_dtype_to_tensor_dtype(array.dtype))


def _to_array(value: Any) -> Array:
    if isinstance(value, np.ndarray):
        return value
    if value.data_type() == _BFLOAT16_TENSOR:
        data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
        return np.frombuffer(data, ml_dtypes.bfloat16).reshape(value.shape())
    return np.asarray(value.numpy())
