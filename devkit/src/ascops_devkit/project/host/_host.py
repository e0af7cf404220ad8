"""The callbacks of a project's host code, as methods."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ascops import (
    ArgumentError,
    AscopsError,
    DTypeError,
    KernelError,
    ShapeError,
    TilingError,
)
from ascops_devkit.project.host import _calls
from ascops_devkit.project.host._build import Sources
from ascops_devkit.project.host._calls import Argument, Call, Tiling, tensors
from ascops_devkit.project.host._definitions import Definition, definition
from ascops_devkit.project.host._process import Process
from ascops_devkit.project.host._structs import Struct, struct
from ascops_devkit.project.host._types import DataType, data_type

T = TypeVar("T")
Shape = tuple[int, ...]

_CHIPS = {2201: ("ascend910b", "ascend910_93"), 3510: ("ascend950",)}


class Host:
    """Host code. It is compiled when it is first used, and runs in a process of its own.

    `spare_sources` are compiled only if they define something that the others need. A callback
    that computes for `seconds` is taken never to end.

    A refusal raises `TilingError`, `ShapeError` or `DTypeError` with what the code logged. A crash
    or an endless loop raises `KernelError` with a finding, and code that does not build raises it
    with none. Inference returns a tuple for each declared output, with an item for each tensor.
    """

    def __init__(
        self,
        sources: Iterable[Path],
        include_dirs: Iterable[Path] = (),
        defines: Mapping[str, str] | None = None,
        *,
        spare_sources: Iterable[Path] = (),
        seconds: float = 5.0,
    ) -> None:
        own, folders, spare = (
            tuple(dict.fromkeys(Path(each).resolve() for each in paths))
            for paths in (sources, include_dirs, spare_sources)
        )
        self._process = Process(Sources(own, folders, dict(defines or {}), spare).build, seconds)
        self._facts: dict[str, Any] = {}
        self._definitions: dict[str, Definition] = {}

    def definitions(self) -> Mapping[str, Definition]:
        """By operator type."""
        if not self._definitions:
            self._definitions = {
                each["name"]: definition(each) for each in self._described()["operators"]
            }
        return self._definitions

    def tiling_structs(self) -> Mapping[str, Struct]:
        """By name, all that `BEGIN_TILING_DATA_DEF` declares, each after those that it holds."""
        every = {each["name"]: struct(each) for each in self._described()["structs"]}

        def depth(outer: Struct) -> int:
            # The high-level library's structs are not among them: kernels have those already.
            inner = (every[f.type] for f in outer.fields if f.is_struct and f.type in every)
            return 1 + max((depth(each) for each in inner if each is not outer), default=0)

        return {each.name: each for each in sorted(every.values(), key=depth)}

    def registered_structs(self) -> Mapping[str, str]:
        """`REGISTER_TILING_DATA_CLASS`: from "Op" or "Op_<key>" to a struct's name."""
        registered: dict[str, str] = self._described()["registered"]
        return registered

    def infer_dtypes(self, call: Call) -> list[tuple[DataType, ...]]:
        """An output that the callback leaves alone keeps its dtype."""
        reply, _ = self._run("InferDataType", call, DTypeError)
        return _grouped(reply["outputs"], call.outputs, lambda each: data_type(*each))

    def infer_shapes(self, call: Call) -> list[tuple[Shape, ...]]:
        """A dimension that only the kernel knows may be negative."""
        declared = self._definition(call)
        (facts,) = (each for each in self._facts["operators"] if each["name"] == call.op)
        if declared.infers_shapes and not facts["infers_shapes"]:
            given = dict(zip((each.name for each in declared.inputs), call.inputs, strict=False))
            followed = (tensors(given.get(each.follows_shape or "")) for each in declared.outputs)
            return [tuple(each.shape for each in argument) for argument in followed]
        reply, _ = self._run("InferShape", call, ShapeError)
        return _grouped(reply["outputs"], call.outputs, tuple)

    def largest_shapes(self, call: Call) -> list[tuple[Shape, ...]]:
        """The upper bounds that `InferShapeRange` gives."""
        reply, _ = self._run("InferShapeRange", call, ShapeError)
        return _grouped(reply["outputs"], call.outputs, tuple)

    def tile(self, call: Call) -> Tiling:
        reply, log = self._run("Tiling", call, TilingError)
        if reply["size"] > reply["capacity"]:
            raise TilingError(
                f"tiling data holds at most {reply['capacity']:,} bytes: "
                f"its size was set to {reply['size']:,}"
            )
        key, blocks, workspace, dynamic_ub, needs_init = reply["launch"]
        data = bytes.fromhex(reply["data"])
        return Tiling(data, key, blocks, workspace, dynamic_ub, needs_init, log)

    def close(self) -> None:
        """End the process. A later call starts another."""
        self._process.close()

    def _described(self) -> Mapping[str, Any]:
        if not self._facts:
            self._facts, _ = self._process.ask("the registrations", _calls.blob(b"Describe"))
        return self._facts

    def _definition(self, call: Call) -> Definition:
        if call.op not in self.definitions():
            known = ", ".join(self.definitions()) or "none"
            raise ArgumentError(f"the host code defines no {call.op}; it defines: {known}")
        return self.definitions()[call.op]

    def _run(self, step: str, call: Call, refusal: type[AscopsError]) -> tuple[Any, str]:
        declared = self._definition(call)
        if call.platform.arch not in _CHIPS:
            raise ArgumentError(f"host code needs a chip: the platform is {call.platform.name}")
        configs = (declared.chips[c] for c in _CHIPS[call.platform.arch] if c in declared.chips)
        inputs = next((each.inputs for each in configs), declared.inputs)
        request = _calls.blob(step.encode()) + _calls.encode(call, declared, inputs)
        reply, log = self._process.ask(f"{call.op}'s {step}", request)
        if "missing" in reply:
            raise KernelError(f"the host code registers no {step} for {call.op}")
        if "refused" in reply:
            why = f":\n{log}" if log else ", and logged no reason"
            raise refusal(f"{call.op}'s {reply['refused']} refused the call{why}")
        return reply, log


def _grouped(
    flat: Sequence[Any], outputs: Sequence[Argument], convert: Callable[[Any], T]
) -> list[tuple[T, ...]]:
    items = map(convert, flat)
    return [tuple(next(items) for _ in tensors(each)) for each in outputs]
