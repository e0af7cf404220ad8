"""Neural-network operators written as AscendC kernels, and the interface that they plug into."""

from ascops._backends import Backend
from ascops._cpu import CpuBackend
from ascops._declaration import Attr, Input, Output
from ascops._dtypes import FLOAT32, FLOATS, DType
from ascops._errors import (
    ArgumentError,
    AscopsError,
    BackendError,
    DTypeError,
    KernelError,
    KernelWarning,
    PluginError,
    ShapeError,
    TilingError,
    UnknownOperatorError,
)
from ascops._folders import find_operators
from ascops._hooks import Command, hookimpl
from ascops._native import release_memory
from ascops._operator import Operator
from ascops._plan import CubeBytes, Launch, Plan, Program
from ascops._platforms import Platform, platform
from ascops._registry import get, operators
from ascops._source import KernelSource
from ascops._tensors import Array, Shape, TensorDesc, TensorList
from ascops._using import using

__version__ = "0.1.0"

__all__ = [
    "FLOAT32",
    "FLOATS",
    "ArgumentError",
    "Array",
    "AscopsError",
    "Attr",
    "Backend",
    "BackendError",
    "Command",
    "CpuBackend",
    "CubeBytes",
    "DType",
    "DTypeError",
    "Input",
    "KernelError",
    "KernelSource",
    "KernelWarning",
    "Launch",
    "Operator",
    "Output",
    "Plan",
    "Platform",
    "PluginError",
    "Program",
    "Shape",
    "ShapeError",
    "TensorDesc",
    "TensorList",
    "TilingError",
    "UnknownOperatorError",
    "find_operators",
    "get",
    "hookimpl",
    "operators",
    "platform",
    "release_memory",
    "using",
]
