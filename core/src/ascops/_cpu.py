"""The `cpu` back end: the kernels built into each package, on the launcher's threads."""

import functools
import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from ascops import _native
from ascops._backends import Backend, Runner
from ascops._declaration import is_integer
from ascops._errors import ArgumentError, BackendError, PluginError, TilingError, either, shown
from ascops._forks import LOADING, cached
from ascops._plan import CUBE, VECTOR, CubeBytes, Launch, Plan, TilingData
from ascops._symbols import greater

_WIDTHS = {"avx512": 3, "avx2": 2, "neon": 1, "portable": 0}
_BRIEF_BYTES = 1 << 15  # Such a call is over before another thread could take the GIL.
_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, in the flags field of proc_pid_stat(5).


class CpuBackend(Backend):
    """Kernels built into each wheel, as SIMD loops on threads.

    `isa` caps the instruction set and `threads` the threads. They default to ASCOPS_ISA and
    ASCOPS_NUM_THREADS, and then to each kernel's fastest set and all of this process's CPUs.
    """

    name = "cpu"
    platforms = ("host",)

    def __init__(self, *, isa: str | None = None, threads: int | None = None) -> None:
        self._isa, self._threads = isa, threads

    @cached
    def _cap(self) -> str | None:
        name, cap = "isa", self._isa
        if cap is None:
            name, cap = "ASCOPS_ISA", os.environ.get("ASCOPS_ISA", "").strip().lower() or None
        if cap is not None and not (isinstance(cap, str) and cap in _WIDTHS):
            raise ArgumentError(f"{name} must be {either(_WIDTHS)}: it is {shown(cap)}")
        return cap

    @property
    def isas(self) -> tuple[str, ...]:
        """The instruction sets that may be used, widest first."""
        widest = _WIDTHS[self._cap or "avx512"]
        return tuple(isa for isa in _native.isas() if _WIDTHS[isa] <= widest)

    @cached
    def threads(self) -> int:
        name = "threads"
        count: Any = self._threads
        if count is None:
            name, text = "ASCOPS_NUM_THREADS", os.environ.get("ASCOPS_NUM_THREADS", "").strip()
            if not text:
                return _usable_cpus()
            count = (text.isdecimal() and len(text) < 6 and int(text)) or text
        if not (is_integer(count) and 0 < count < 100_000):
            raise ArgumentError(f"{name} must be from 1 to 99,999: it is {shown(count)}")
        return int(count)

    def usable_threads(self) -> int:
        """Those of `threads` that a call would use now. `torch.set_num_threads` caps them."""
        return min(self.threads, _native.most_threads())

    def isa_of(self, operator: Any, folder: str | None = None) -> str:
        """The instruction set that runs the kernels in the operator's folder, or in another.

        It is the widest that was built for them and, unless it was asked for, speeds them up.
        """
        if folder is None:
            folder = type(operator).__module__.partition(".")[2].partition(".")[0]
        built = [isa for isa in self.isas if _is_built(_module_name(operator, isa))]
        if not built:
            raise PluginError(
                f"its package has no kernels built for {either(self.isas)}; "
                f"reinstall it with pip's option -Csetup-args=-Disas=native,{self.isas[0]}"
            )
        if built[0] != "avx512" or len(built) == 1:
            return built[0]
        # A package has its own copy of the build logic, which may list no folders.
        listed = getattr(_load(operator, "avx512"), "folders" if self._cap else "preferred", None)
        return built[0] if listed is None or folder in listed.split() else built[1]

    def prepare(self, operator: Any, plan: Plan) -> Runner:
        scratch: dict[str | None, int] = {None: 0}
        scratch |= plan.scratch_bytes.items()
        index_of = {name: index for index, name in enumerate([*plan.tensors, *scratch])}
        steps = []
        for launch in plan.launches:
            tiling = _prebuilt_tiling(launch)
            module = _load(operator, self.isa_of(operator, launch.source.parent.name))
            function, *built = module.kernels.get(launch.kernel, [None])
            if built != [len(launch.args), len(tiling)]:
                raise PluginError(
                    f"{module.__name__} has no {launch.kernel} that matches {launch.source}; "
                    f"name it in a `// Build:` line there and reinstall the package"
                )
            arguments = bytes(index_of[name] for name in launch.args)
            memory = _local_bytes(plan, launch), launch.mix == CUBE
            steps.append((function, arguments, tiling, launch.cores, *memory))
        sizes = (len(plan.tensors), list(scratch.values()), self.threads)
        refuse = functools.partial(_refuse, plan)
        try:
            return _native.program(steps, *sizes, refuse, bool(_brief(plan)))
        except ValueError as error:
            raise PluginError(f"its kernels were built for another interface: {error}") from None


def program_sizes(plan: Plan) -> list[int]:
    """What a replay changes in the program that `prepare` gave, beside its tiling data."""
    launches = [size for each in plan.launches for size in (each.cores, _local_bytes(plan, each))]
    return [_brief(plan), 0, *plan.scratch_bytes.values(), *launches]


def _brief(plan: Plan) -> int:
    """0 if it is not. A comparison would take a recording for each answer."""
    tensors = (*plan.tensors.values(), *plan.scratch.values())
    return _BRIEF_BYTES // greater(sum(tensor.nbytes for tensor in tensors if tensor), 1)


def _prebuilt_tiling(launch: Launch) -> bytes:
    """A package's kernels were compiled before the launch could ask for anything."""
    program = launch.program
    is_plain = not (program.defines or program.include_dirs or program.structs or launch.key)
    if not (is_plain and isinstance(launch.tiling, TilingData)):
        raise BackendError(
            f"the cpu back end runs kernels that take a tiling struct and need no defines, include "
            f"folders or tiling key: {launch.kernel} is not one, so use backend='checked'"
        )
    return bytes(launch.tiling)


def _local_bytes(plan: Plan, launch: Launch) -> int:
    """UB, or all of a cube core's memories, whose buffers lie end to end on a CPU."""
    if launch.mix == CUBE:
        return sum(launch.cube_bytes or CubeBytes.of(plan.platform))
    if launch.mix != VECTOR:
        raise BackendError(
            f"the cpu back end runs kernels for vector cores or for cube cores: "
            f"{launch.kernel} needs both, so use backend='checked'"
        )
    return plan.platform.ub_bytes if launch.ub_bytes is None else launch.ub_bytes


def _refuse(plan: Plan, index: int, asked: int | str, declared: int) -> NoReturn:
    launch = plan.launches[index]
    if isinstance(asked, str):
        raise BackendError(f"the cpu back end has no {asked}: run {launch.kernel} on 'checked'")
    kernel = launch.kernel
    field, place = ("cube_bytes", "a cube core") if launch.mix == CUBE else ("ub_bytes", "UB")
    if asked <= declared:
        raise TilingError(f"a kernel may have at most 64 buffers in {place}: {kernel} has more")
    raise TilingError(
        f"a launch's {field} must cover its kernel's buffers: "
        f"{kernel} needs at least {asked:,} bytes, and {field} is {declared:,}"
    )


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _module_name(operator: object, isa: str) -> str:
    return f"{type(operator).__module__.partition('.')[0]}._kernels_{isa}"


@functools.cache
def _is_built(module: str) -> bool:
    """Each new plan asks, and an editable package runs its build to look for a missing module."""
    return importlib.util.find_spec(module) is not None


def _load(operator: object, isa: str) -> ModuleType:
    with LOADING:
        return importlib.import_module(_module_name(operator, isa))


def torch_library() -> tuple[bytes, bool] | None:
    """For native/torch.cpp: PyTorch's library once it is loaded, and whether to use its threads.

    A fork may have left those behind in the parent.
    """
    torch: Any = sys.modules["torch"]
    if not hasattr(torch, "get_num_threads"):
        return None
    stat = Path("/proc/self/stat")
    flags = int(stat.read_bytes().rpartition(b")")[2].split()[6]) if stat.exists() else -1
    library = Path(torch.__file__).with_name("lib") / "libtorch_cpu.so"
    return os.fsencode(library), not flags & _FORKED_WITHOUT_EXEC


CPU = CpuBackend()
