"""Tensors and arrays on the same memory."""

import numpy as np
import torch
from torch.autograd import forward_ad

from ascops._dtypes import FLOATS, DType
from ascops._errors import ArgumentError, DTypeError, shown
from ascops._native import borrow, borrow_plain
from ascops._tensors import Array

_BFLOAT16 = FLOATS[2]
_NAMES = (
    *("bool", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)
TO_NUMPY: dict[torch.dtype, DType] = {getattr(torch, name): np.dtype(name) for name in _NAMES}
_TO_TORCH = {ours: theirs for theirs, ours in TO_NUMPY.items()}


def numpy_dtype(dtype: torch.dtype, name: str = "dtype") -> DType:
    """The NumPy dtype with the same bits. `name` is for the error."""
    if dtype not in TO_NUMPY:
        raise DTypeError(f"{name} must have a NumPy counterpart: {name} is {dtype}")
    return TO_NUMPY[dtype]


def torch_dtype(dtype: DType, name: str) -> torch.dtype:
    if dtype not in _TO_TORCH:
        raise DTypeError(f"{name} must have a PyTorch counterpart: {name} is {dtype}")
    return _TO_TORCH[dtype]


def require_tensors(function: str, /, optional: tuple[str, ...] = (), **tensors: object) -> None:
    """Refuse, in that function's name, any other value. The `optional` ones may be None."""
    for name, value in tensors.items():
        if not (isinstance(value, torch.Tensor) or (value is None and name in optional)):
            error = ArgumentError(f"{name} must be a tensor: {name} is {shown(value)}")
            error.operator = function
            raise error


def as_array(tensor: torch.Tensor, name: str = "tensor") -> Array:
    """A CPU tensor's own elements as an array, unseen by autograd. `name` is for errors.

    As after `Tensor.numpy`, which refuses bfloat16, the tensor's storage can no longer be resized.
    """
    array = _view(tensor, name)
    if array.size:
        torch.empty(0, dtype=torch.uint8, device="cpu").set_(tensor.untyped_storage()).numpy()
    return array


def borrow_array(tensor: torch.Tensor, name: str = "tensor") -> Array:
    """`as_array` for the length of one call: the tensor stays resizable, so keep no such array."""
    # Every kernel's data passes through here, and PyTorch would take its tangents to be zero.
    if forward_ad._current_level >= 0:
        raise ArgumentError("forward-mode differentiation is not supported: it is on")
    array = borrow_plain(tensor)
    return _view(tensor, name) if array is None else array


def _view(tensor: torch.Tensor, name: str) -> Array:
    if not isinstance(tensor, torch.Tensor):
        raise ArgumentError(f"{name} must be a tensor: {name} is {shown(tensor)}")
    if not tensor.is_cpu or tensor.layout is not torch.strided:
        raise ArgumentError(
            f"{name} must be a dense tensor on the CPU: it is {tensor.layout} on {tensor.device}"
        )
    if tensor.is_neg() or tensor.is_conj():
        raise ArgumentError(
            f"{name} must hold its own values: it is a negated or conjugated view, so clone it"
        )
    dtype = numpy_dtype(tensor.dtype, name)
    try:
        storage = tensor.untyped_storage()  # The tensor itself may be given another.
        memory = storage.data_ptr(), storage.nbytes(), tensor.storage_offset()
        return borrow(storage, *memory, tensor.shape, tensor.stride(), dtype)
    except (ValueError, RuntimeError) as error:
        raise ArgumentError(f"{name} must have elements that can be read: {error}") from None


def as_tensor(array: Array) -> torch.Tensor:
    """An array's own elements as a tensor."""
    if array.size == 0:  # NumPy would give it strides of 0.
        return torch.empty(array.shape, dtype=torch_dtype(array.dtype, "array"), device="cpu")
    if array.dtype.type is _BFLOAT16.type and array.dtype.isnative:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)
