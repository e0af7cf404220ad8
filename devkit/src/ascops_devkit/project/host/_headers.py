"""The names under which projects include the host API, each made a header of a line or two."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ascops_devkit._sdk import INCLUDE

FOLDER = Path(__file__).resolve().parent
HEADERS = FOLDER / "include" / "ascops_host"

# By folders, the headers that add nothing to prelude.h, which comes before every source.
_IN_PRELUDE = {
    "runtime exe_graph/runtime": """
        tiling_context tiling_parse_context infer_shape_context infer_shape_range_context
        infer_datatype_context extended_kernel_context kernel_context kernel_run_context
        compute_node_info shape storage_shape storage_format stride range tensor runtime_tensor
        tensor_data runtime_attrs continuous_vector tiling_data expand_dims_type
    """,
    "register": """
        op_def op_def_registry op_def_factory op_config_registry op_impl_registry
        op_impl_kernel_registry op_compile_info_base tilingdata_base register
    """,
    "graph": "types ge_error_codes ascend_string tensor utils/type_utils operator graph",
    "platform": "platform_ascendc platform_info platform_infos_def soc_spec",
    "tiling/platform utils/tiling/platform": "platform_ascendc",
    "utils": "extern_math_util",
    ".": "securec",
}
_TOOLKIT: dict[str, tuple[Path, ...]] = {
    **{
        f"{folder}/{name}.h": ()
        for folders, names in _IN_PRELUDE.items()
        for folder in folders.split()
        for name in names.split()
    },
    **dict.fromkeys(
        ("log/log.h", "op_common/log/log.h", "base/err_msg.h", "base/err_mgr.h"),
        (HEADERS / "log.h",),
    ),
    **dict.fromkeys(
        ("tiling/tiling_api.h", "adv_api/tiling_api.h", "kernel_tiling/kernel_tiling.h"),
        tuple(HEADERS.glob("tmp_sizes.h")),
    ),
    **dict.fromkeys(
        (
            "ascendc/host_api/tiling/template_argument.h",
            "tiling/template_argument.h",
            "utils/tiling/template_argument.h",
        ),
        (INCLUDE / "ascendc/host_api/tiling/template_argument.h", HEADERS / "template_keys.h"),
    ),
}
# What opbase documents. A checkout of it has more, so its headers are used if it is given.
_OPBASE = {
    "util/math_util.h": "opbase/math.h",
    "util/platform_util.h": "opbase/platform.h",
    "util/shape_util.h": "opbase/shapes.h",
    "infershape_broadcast_util.h": "opbase/inference.h",
    "infershape_elewise_util.h": "opbase/inference.h",
    "infershape_reduce_util.h": "opbase/inference.h",
}
_OPBASE_FOLDER = ("include", "op_common", "op_host")


def write_spellings(folder: Path, include_dirs: Sequence[Path]) -> list[str]:
    """Returns the compiler's options that search them and `include_dirs`."""
    for name, targets in _spellings(include_dirs):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"".join(b'#include "%s"\n' % bytes(each) for each in targets))
    folders = (folder / "toolkit", *include_dirs, folder / "opbase", HEADERS.parent)
    return [f"-I{each}" for each in folders]


def _spellings(include_dirs: Sequence[Path]) -> Iterator[tuple[str, tuple[Path, ...]]]:
    for name, targets in _TOOLKIT.items():
        yield f"toolkit/{name}", targets
    checkouts = [
        place
        for folder in include_dirs
        for start in range(len(_OPBASE_FOLDER) + 1)
        if (place := folder.joinpath(*_OPBASE_FOLDER[start:])).parts[-2:] == _OPBASE_FOLDER[-2:]
    ]
    for name, ours in _OPBASE.items():
        found = (place / name for place in checkouts if (place / name).is_file())
        target = next(found, HEADERS / ours)
        for prefix in ("", "op_host/", "op_common/", "op_common/op_host/"):
            yield f"opbase/{prefix}{name}", (target,)
