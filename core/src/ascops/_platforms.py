"""Platforms: all that tiling may know about a processor."""

from dataclasses import dataclass

from ascops._errors import ArgumentError, shown, suggestion

HOST_ARCH = 0

_RANGES = {
    "cores": (1, 65_535),
    "ub_bytes": (0, 1 << 26),
    "vector_bytes": (256, 256),
    "max_threads": (0, 2048),
    "simt_ub_bytes": (0, 1 << 26),
    "tile_elements": (64, 1 << 20),
    "step_elements": (64, 1 << 20),
    "buffers": (1, 4),
    "core_bytes": (1, 1 << 62),
    "stream_bytes": (0, 1 << 62),
    "cube_cores": (0, 65_535),
    **dict.fromkeys(
        ("l1_bytes", "l0a_bytes", "l0b_bytes", "l0c_bytes", "bias_bytes"), (0, 1 << 26)
    ),
}


@dataclass(frozen=True, kw_only=True)
class Platform:
    """A processor, as data. Derive your own with `dataclasses.replace`."""

    name: str
    arch: int
    """Whose rules apply: `__NPU_ARCH__` (2201 or 3510), or 0 for a CPU."""
    cores: int
    ub_bytes: int
    """The unified buffer that a kernel may use on each core."""
    vector_bytes: int = 256
    """One repeat of a vector call."""
    max_threads: int = 0
    """SIMT threads in a block; 0 without SIMT."""
    simt_ub_bytes: int = 0
    """The unified buffer left to a kernel that uses SIMT."""
    tile_elements: int = 8192
    """The tile beyond which a streaming kernel gains nothing."""
    step_elements: int = 8192
    """The same for a kernel that walks its tiles with ForEachTile (ascops/kernel.h)."""
    buffers: int = 2
    """Buffers for each queue; 2 where copies can overlap computing."""
    core_bytes: int = 8192
    """The least traffic that is worth another core."""
    stream_bytes: int = 1 << 62
    """Outputs of this size or more are written past the cache."""
    cube_cores: int = 0
    """The cores that multiply matrices; `cores` counts vector cores. Their memories follow."""
    l1_bytes: int = 0
    l0a_bytes: int = 0
    l0b_bytes: int = 0
    l0c_bytes: int = 0
    bias_bytes: int = 0

    @property
    def is_host(self) -> bool:
        """Whether it is a CPU, where a copy and a vector call cannot run side by side."""
        return self.arch == HOST_ARCH

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise ArgumentError(f"a platform's name must be a str: name is {shown(self.name)}")
        if type(self.arch) is not int or self.arch not in (HOST_ARCH, 2201, 3510):
            raise ArgumentError(
                f"a platform's arch must be 0, 2201 or 3510: arch is {shown(self.arch)}"
            )
        for field, (least, most) in _RANGES.items():
            value = getattr(self, field)
            if type(value) is not int or not least <= value <= most:
                raise ArgumentError(
                    f"a platform's {field} must be an int from {least:,} to {most:,}: "
                    f"{field} is {shown(value)}"
                )


# The cores are logical and fixed, so results do not depend on the number of threads. UB is what
# stays in an L2 cache; tiles are so small that copies and computing overlap in the CPU's pipeline.
HOST = Platform(
    name="host",
    arch=HOST_ARCH,
    cores=64,
    ub_bytes=262_144,
    max_threads=1,
    simt_ub_bytes=262_144,
    tile_elements=256,
    step_elements=64,
    buffers=1,
    core_bytes=131_072,
    stream_bytes=12 << 20,
    cube_cores=64,
    l1_bytes=2 << 20,
    l0a_bytes=256 << 10,
    l0b_bytes=512 << 10,
    l0c_bytes=256 << 10,
    bias_bytes=16 << 10,
)

PLATFORMS = {
    each.name: each
    for each in (
        HOST,
        Platform(
            name="ascend910b",
            arch=2201,
            cores=48,
            ub_bytes=188_416,
            cube_cores=24,
            l1_bytes=(512 << 10) - 128,
            l0a_bytes=64 << 10,
            l0b_bytes=64 << 10,
            l0c_bytes=128 << 10,
            bias_bytes=1 << 10,
        ),
        Platform(
            name="ascend950",
            arch=3510,
            cores=64,
            ub_bytes=253_952,
            max_threads=2048,
            simt_ub_bytes=221_184,
            cube_cores=32,
            l1_bytes=512 << 10,
            l0a_bytes=64 << 10,
            l0b_bytes=64 << 10,
            l0c_bytes=256 << 10,
            bias_bytes=4 << 10,
        ),
    )
}


def platform(name: str | Platform) -> Platform:
    """The platform of that name, in any letter case. A `Platform` stands for itself."""
    if isinstance(name, Platform):
        return name
    if isinstance(name, str) and name.lower() in PLATFORMS:
        return PLATFORMS[name.lower()]
    raise ArgumentError(f"there is no platform {shown(name)}; {suggestion(name, PLATFORMS)}")
