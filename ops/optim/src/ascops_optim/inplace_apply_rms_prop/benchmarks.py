from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, normal, small_calls, torch_compile
from ascops_optim import rms_prop_step
from ascops_optim._shared.benchmarks import FLOAT32_ONLY, optimizer
from ascops_optim.rms_prop.definition import RMS_PROP_STEP

# PyTorch adds its epsilon outside the root. One this small lets both take the same steps.
_LR, _RHO, _MOMENTUM, _EPSILON = 0.1, 0.9, 0.9, 1e-30


def _ours(var: Array, grad: Array, ms: Array, mom: Array) -> Array:
    rms_prop_step(var, grad, ms, mom, lr=_LR, rho=_RHO, momentum=_MOMENTUM, epsilon=_EPSILON)
    return var


def _formula(torch: Any, var: Any, grad: Any, ms: Any, mom: Any) -> Any:
    ms.copy_(_RHO * ms + (1 - _RHO) * grad * grad)
    mom.copy_(_MOMENTUM * mom + _LR * grad / torch.sqrt(ms + _EPSILON))
    return var.sub_(mom)


def _rms_prop(torch: Any, params: list[Any]) -> Any:
    return torch.optim.RMSprop(params, lr=_LR, alpha=_RHO, momentum=_MOMENTUM, eps=_EPSILON)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    var, grad = normal(shape, dtype), normal(shape, seed=1)
    grad = (grad + np.copysign(0.125, grad)).astype(dtype)  # PyTorch's float16 squares underflow.
    ms, mom = np.zeros(shape, dtype), np.zeros(shape, dtype)
    peers = [optimizer("torch", _rms_prop), torch_compile(_formula)]
    return Benchmark(
        (var, grad, ms, mom), _ours, peers, state=[var, ms, mom], bytes_moved=7 * var.nbytes
    )


def _pytorchs_rule(shape: Shape, dtype: Any) -> Benchmark:
    """The kernel of `ascops_optim.torch.RMSProp`."""
    param, grad = normal(shape, dtype), normal(shape, dtype, seed=1)
    state = [np.zeros(shape, np.float32) for _ in range(2)]

    def step(*arrays: Array) -> Array:
        return RMS_PROP_STEP(*arrays, None, _LR, _RHO, 1 - _RHO, 1e-8, _MOMENTUM, 0.0, 1.0)[0]

    peer = optimizer(
        "torch", lambda torch, p: torch.optim.RMSprop(p, _LR, _RHO, momentum=_MOMENTUM)
    )
    return Benchmark(
        (param, grad, *state), step, [peer], state=[param, *state], bytes_moved=7 * param.nbytes
    )


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 4_500_000,), "float32")


STREAMING = True
CASES = cases(_benchmark, [(1 << 24,)], FLOAT32_ONLY) | cases(
    _pytorchs_rule, [(1 << 24,)], FLOAT32_ONLY, "PyTorch's rule"
)
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 32))
