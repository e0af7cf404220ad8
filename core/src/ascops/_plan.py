"""Plans: what tiling decides and a back end runs."""

from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ascops._errors import TilingError, shown
from ascops._platforms import HOST, PLATFORMS, Platform
from ascops._tensors import TensorDesc, TensorList

WORKSPACE = "workspace"
MOST_BLOCKS = 65_535
MIXES = VECTOR, CUBE, _, _ = (0, 1), (1, 0), (1, 1), (1, 2)

V = TypeVar("V")


class Frozen(Mapping[str, V]):
    """A mapping that cannot change, since plans are cached and shared."""

    def __init__(self, items: Mapping[str, V] | None = None) -> None:
        self._items = dict(items or {})

    def __getitem__(self, name: str) -> V:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def items(self) -> ItemsView[str, V]:
        return self._items.items()

    def values(self) -> ValuesView[V]:
        return self._items.values()

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


class TilingData(Frozen[Any]):
    """The fields of the tiling struct named `struct`; `bytes()` gives the struct itself."""

    def __init__(
        self,
        struct: str,
        fields: Mapping[str, Any],
        packed: bytes,
        symbols: Sequence[tuple[int, int, Any]] = (),
    ) -> None:
        super().__init__(fields)
        self.struct = struct
        self.symbols = symbols
        """In a recording, the offset, the bytes and the value of each number that may change."""
        self._packed = packed

    def __bytes__(self) -> bytes:
        return self._packed


@dataclass(frozen=True)
class Program:
    """All that a compiler needs to build one kernel."""

    source: Path
    entry: str
    """With its template arguments, as C++ writes it."""
    _: KW_ONLY
    defines: tuple[tuple[str, str], ...] = ()
    """Macros, each with its text."""
    include_dirs: tuple[Path, ...] = ()
    auto_sync: bool = False
    """The vendor compiler's `--cce-auto-sync`."""
    structs: tuple[tuple[str, str], ...] = ()
    """Types to declare ahead of the source unless it has its own: each a name and its C++."""
    pointers: int | None = None
    """How many GM_ADDRs the entry takes, which tells it from other functions of its name."""


class CubeBytes(NamedTuple):
    """An amount of each of a cube core's memories."""

    l1: int = 0
    l0a: int = 0
    l0b: int = 0
    l0c: int = 0
    bias: int = 0

    @classmethod
    def of(cls, platform: Platform) -> "CubeBytes":
        return cls(*(getattr(platform, f"{name}_bytes") for name in cls._fields))


_CUBE_MEMORIES = "L1", "L0A", "L0B", "L0C", "the bias table"


@dataclass(frozen=True)
class Launch:
    """One kernel over some cores. `KernelSource.launch` makes it."""

    program: Program
    args: tuple[str | None, ...]
    """The tensor or scratch tensor behind each GM_ADDR; None for a null pointer."""
    tiling: TilingData | bytes | None
    """The last argument, if any: a struct by value, or bytes that a GM_ADDR points to."""
    cores: int
    ub_bytes: int | None = None
    """The most that the kernel's buffers take; None allows all of the platform's UB."""
    threads: int = 0
    """SIMT threads in a block; 0 for a kernel that uses no SIMT."""
    key: int = 0
    """What the kernel's `TILING_KEY_IS` tests."""
    _: KW_ONLY
    dynamic_ub_bytes: int = 0
    """The size of the kernel's `extern __ubuf__` arrays."""
    takes_turns: bool = False
    """Whether `cores` counts blocks, which may outnumber the platform's cores and wait for one."""
    mix: tuple[int, int] = VECTOR
    """The cube cores and the vector cores of a block, of which `cores` is then the number."""
    cube_bytes: CubeBytes | None = None
    """As `ub_bytes`, for a cube core."""

    @property
    def source(self) -> Path:
        return self.program.source

    @property
    def kernel(self) -> str:
        return self.program.entry

    def bind(self, /, **tensors: str | None) -> "Launch":
        """The same launch, with these tensors behind the kernel's arguments of other names."""
        return replace(self, args=tuple(arg and tensors.get(arg, arg) for arg in self.args))

    def __str__(self) -> str:
        threads = f" of {self.threads} threads" if self.threads else ""
        unit = {VECTOR: "core", CUBE: "cube core"}.get(self.mix, "{}:{} block".format(*self.mix))
        facts = [f"{self.cores} {unit}{'s' * (self.cores > 1)}{threads}"]
        facts += [] if self.ub_bytes is None or self.mix == CUBE else [f"{self.ub_bytes:,} B of UB"]
        sizes = zip(self.cube_bytes or (), _CUBE_MEMORIES, strict=False)
        facts += [f"{size:,} B of {name}" for size, name in sizes if size]
        facts += [f"tiling key {self.key}"] if self.key else []
        text = f"{self.kernel}: {', '.join(facts)}"
        if isinstance(self.tiling, TilingData):
            return f"{text}\n  " + " ".join(f"{k}={v}" for k, v in self.tiling.items())
        return text if self.tiling is None else f"{text}, {len(self.tiling):,} B of tiling"


@dataclass(frozen=True)
class Plan:
    """Launches to run in order. The core adds `operator` and the fields after it."""

    variant: str
    launches: tuple[Launch, ...] = ()
    workspace_bytes: int = 0
    """The size of the scratch tensor named "workspace"."""
    _: KW_ONLY
    scratch: Mapping[str, TensorDesc] = field(default_factory=Frozen)
    """Tensors that last for one call. One that is named for a present output is that output."""
    fills: Mapping[str, float] = field(default_factory=Frozen)
    """Outputs that start filled with a number, and so need not be written whole."""
    padded: bool = False
    """Whether the kernels may count on the padding that ends each allocation on a chip."""
    operator: str = ""
    platform: Platform = HOST
    inputs: Mapping[str, Any] = field(default_factory=Frozen)
    """As the kernels see them: each a `TensorDesc`, a `TensorList` or None, as is each output."""
    outputs: Mapping[str, Any] = field(default_factory=Frozen)
    attrs: Mapping[str, Any] = field(default_factory=Frozen)

    @classmethod
    def chain(
        cls, variant: str, /, *parts: "Plan | Launch", scratch: Mapping[str, TensorDesc] = Frozen()
    ) -> "Plan":
        """The parts, one after another. They share each scratch tensor, at its largest size."""
        plans = [part.bind() if isinstance(part, Plan) else cls("", (part,)) for part in parts]
        named = [*scratch.items(), *(each for plan in plans for each in plan.scratch.items())]
        return cls(
            variant,
            tuple(launch for plan in plans for launch in plan.launches),
            max((plan.workspace_bytes for plan in plans), default=0),
            scratch=_largest(named),
        )

    def bind(self, /, **tensors: str | None) -> "Plan":
        """This plan as a part of another operator's, where these tensors have other names.

        Its outputs become scratch tensors, and its absent tensors null pointers.
        """
        if self.fills or self.padded:
            raise TilingError(f"{self.variant} needs filled or padded tensors, so it runs alone")
        absent = [name for name, tensor in self.tensors.items() if tensor is None]
        names = {name: None for name in absent if name not in self.scratch} | tensors
        made = {name: each for name, each in self.outputs.items() if name not in self.inputs}
        scratch = [
            (bound, tensor)
            for name, tensor in {**made, **self.scratch}.items()
            if tensor is not None and (bound := names.get(name, name))
        ]
        launches = tuple(launch.bind(**names) for launch in self.launches)
        return Plan(self.variant, launches, self.workspace_bytes, scratch=_largest(scratch))

    @property
    def cores(self) -> int:
        return max((launch.cores for launch in self.launches), default=0)

    @property
    def ub_bytes(self) -> int:
        return max((launch.ub_bytes or 0 for launch in self.launches), default=0)

    @property
    def tensors(self) -> dict[str, TensorDesc | TensorList | None]:
        """The inputs, then the outputs that are not in place: the order of a back end's arrays."""
        return dict([*self.inputs.items(), *self.outputs.items()])

    @property
    def scratch_bytes(self) -> dict[str, int]:
        """What a back end allocates for a run. It comes before an absent tensor of its name."""
        named = {name: tensor.nbytes for name, tensor in self.scratch.items()}
        return {WORKSPACE: self.workspace_bytes, **named}

    def __str__(self) -> str:
        lines = [f"{self.variant} on {self.platform.name}, {self.workspace_bytes:,} B of workspace"]
        lines += [f"scratch {name}: {tensor}" for name, tensor in self.scratch.items()]
        return "\n".join([*lines, *map(str, self.launches)])


def _largest(named: list[tuple[str, TensorDesc]]) -> Frozen[TensorDesc]:
    largest: dict[str, TensorDesc] = {}
    for name, tensor in named:
        if name not in largest or tensor.nbytes > largest[name].nbytes:
            largest[name] = tensor
    return Frozen(largest)


def own_scratch(plan: Plan) -> Frozen[TensorDesc]:
    """The scratch tensors that are not outputs, in a plan that knows its tensors."""
    given: Mapping[str, object] = plan.scratch
    for name, tensor in given.items():
        output = plan.outputs.get(name)
        if isinstance(output, TensorList) and output == tensor:
            continue
        if not isinstance(tensor, TensorDesc) or tensor.strides or min((0, *tensor.shape)) < 0:
            raise TilingError(
                f"a scratch tensor must be a contiguous TensorDesc of known sizes: "
                f"{name} is {shown(tensor)}"
            )
        if name == WORKSPACE or (output is None and plan.inputs.get(name) is not None):
            raise TilingError(
                f"a scratch tensor cannot be named for the workspace or an input: it is {name}"
            )
        if output is not None and _extent(output) != _extent(tensor):
            raise TilingError(f"the plan writes {name} as {tensor}, but the output is {output}")
    return Frozen({name: t for name, t in plan.scratch.items() if plan.outputs.get(name) is None})


def _extent(tensor: TensorDesc | TensorList) -> object:
    return type(tensor), tensor.dtype, tensor.size


def require_simt(platform: Platform) -> None:
    """Refuse a platform that has no SIMT."""
    if not platform.max_threads:
        able = " or ".join(name for name, each in PLATFORMS.items() if each.max_threads)
        raise TilingError(f"the kernel needs SIMT, which {platform.name} lacks; use {able}")


def blocks_at_once(platform: Platform, mix: tuple[int, int]) -> int:
    """How many blocks of that mix the platform has cores for."""
    have = platform.cube_cores, platform.cores
    return min(cores // each for cores, each in zip(have, mix, strict=True) if each)


def validate(plan: Plan) -> None:
    """Refuse a plan that its platform cannot run."""
    platform = plan.platform
    if plan.workspace_bytes < 0:
        raise TilingError(f"workspace cannot be negative: it is {plan.workspace_bytes:,} bytes")
    if unknown := [name for name in plan.fills if plan.outputs.get(name) is None]:
        raise TilingError(f"a plan can fill only its outputs: it fills {', '.join(unknown)}")
    for launch in plan.launches:
        ub_bytes = platform.ub_bytes
        if launch.threads:
            require_simt(platform)
            ub_bytes = min(ub_bytes, platform.simt_ub_bytes)
        if launch.mix not in MIXES:
            raise TilingError(
                f"a launch's mix must be among {', '.join(map(str, MIXES))}: "
                f"{launch.kernel}'s is {shown(launch.mix)}"
            )
        blocks = blocks_at_once(platform, launch.mix)
        if blocks and launch.takes_turns:
            blocks = MOST_BLOCKS // sum(launch.mix)
        cube = zip(launch.cube_bytes or (), CubeBytes.of(platform), _CUBE_MEMORIES, strict=False)
        for needed, least, available, unit in (
            (launch.cores, 1, blocks, "cube cores" if launch.mix[0] else "cores"),
            *((size, 0, room, f"bytes of {name}") for size, room, name in cube),
            (launch.threads, 0, platform.max_threads, "threads in a block"),
            (launch.ub_bytes or 0, 0, ub_bytes, "bytes of UB"),
        ):
            if not least <= needed <= available:
                raise TilingError(
                    f"{launch.kernel} ({plan.variant}) needs {needed} {unit}, "
                    f"and {platform.name} has {available} available"
                )
        if not 0 <= launch.key < 1 << 64:
            raise TilingError(f"a tiling key must fit a uint64: {launch.kernel}'s is {launch.key}")
        known = {**plan.tensors, **plan.scratch_bytes}
        if unknown := sorted({name for name in launch.args if name and name not in known}):
            raise TilingError(
                f"{launch.kernel} takes {', '.join(unknown)}; "
                f"its buffers must be among: {', '.join(known)}"
            )
