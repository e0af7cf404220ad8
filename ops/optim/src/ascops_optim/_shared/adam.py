"""What the definitions of the two AdamW operators share."""

from typing import Any

from ascops import FLOAT32, ArgumentError, Array, Attr, DType, DTypeError, ShapeError
from ascops.lists import members

STEP_DTYPES = ("float32", "int64")


def attributes(lr: float, beta1: float, beta2: float, weight_decay: float) -> tuple[Attr, ...]:
    """Upstream's, with these defaults."""
    numbers = {"lr": lr, "beta1": beta1, "beta2": beta2, "weight_decay": weight_decay, "eps": 1e-8}
    return (
        *(Attr(name, float, default=value) for name, value in numbers.items()),
        *(Attr(name, bool, default=False) for name in ("amsgrad", "maximize")),
    )


def fields(step: DType, *, beta1: float, beta2: float, **attrs: Any) -> dict[str, Any]:
    """Of the tiling struct. A float holds 1 - beta far better than it does 0.99999."""
    return {"gain1": 1 - beta1, "gain2": 1 - beta2, "float_step": step == FLOAT32} | attrs


def require_maximum(name: str, given: object, amsgrad: bool) -> None:
    if amsgrad and given is None:
        raise ShapeError(f"amsgrad needs {name}: {name} is absent")


def require_float32_or_same(**dtypes: DType) -> None:
    """The first is that of the state, which may be wider than the second."""
    (name, dtype), (other, narrow) = dtypes.items()
    if dtype not in (FLOAT32, narrow):
        raise DTypeError(
            f"{name} must be float32 or the dtype of {other}: "
            f"{name} is {dtype}, {other} is {narrow}"
        )


def require_counts(name: str, steps: Array | tuple[Array, ...]) -> None:
    for step in members(steps):
        if not (1 <= (count := step.item()) < 1 << 63 and count % 1 == 0):
            raise ArgumentError(f"{name} must count whole steps, from 1: it holds {count}")
