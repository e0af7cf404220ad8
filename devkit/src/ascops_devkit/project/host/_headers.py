"""The names under which projects include the host API, each made a header of a line or two."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ascops_devkit._sdk import INCLUDE

FOLDER = Path(__file__).resolve().parent
HEADERS = FOLDER / "include" / "ascops_host"
KEY_CONSTANTS = INCLUDE / "ascendc" / "host_api" / "tiling" / "template_argument.h"

# Each group gives folders, and the stems of the headers that are in every one of them.
# These add nothing to prelude.h, which comes before every source.
_PRELUDE = {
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
_LOG = {"log op_common/log": "log", "base": "err_msg"}
_KEYS = {"ascendc/host_api/tiling tiling": "template_argument", "graph": "c_types"}
_LIBRARY = {
    "tiling": """
        tiling_api broadcast/broadcast_tiling sort/sort_tiling_intf sort/sort_tiling
        reduce/reduce_tiling activation/softmax_tiling
    """,
    "tiling/math lib/math": "cos_tiling sin_tiling log_tiling power_tiling",
    "kernel_tiling": "kernel_tiling",
    "tiling/matmul lib/matmul adv_api/matmul": "matmul_tiling bmm_tiling matmul_tiling_base",
}
# What opbase documents. A checkout of it has more, so its headers are used if it is given.
_OPBASE = {
    "util/math_util": "math.h",
    "util/platform_util": "platform.h",
    "util/shape_util": "shapes.h",
    "infershape_broadcast_util": "inference.h",
    "infershape_elewise_util": "inference.h",
    "infershape_reduce_util": "inference.h",
}
_OPBASE_FOLDERS = ". op_host op_common op_common/op_host"


def write_spellings(folder: Path, include_dirs: Sequence[Path]) -> list[str]:
    """Returns the compiler's options that search them and `include_dirs`."""
    first, last = folder / "first", folder / "last"

    def write(top: Path, group: Mapping[str, str], targets: Iterable[Path]) -> None:
        text = b"".join(b'#include "%s"\n' % bytes(each) for each in targets)
        for folders, stems in group.items():
            for inner, stem in itertools.product(folders.split(), stems.split()):
                path = top / inner / f"{stem}.h"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text)

    # opbase's other headers count on its log.h to bring in these two.
    brought = _in_checkout(include_dirs, "log/error_code.h", "op_host/util/opbase_export.h")
    write(first, _PRELUDE, ())
    write(first, _LOG, (HEADERS / "log.h", *brought))
    write(first, _KEYS, (KEY_CONSTANTS, HEADERS / "template_keys.h"))
    write(first, _LIBRARY, (HEADERS / "tmp_sizes.h", HEADERS / "matmul" / "tiling.h"))
    for stem, ours in _OPBASE.items():
        theirs = _in_checkout(include_dirs, f"op_host/{stem}.h")
        targets = theirs or [HEADERS / "opbase" / ours]
        write(first if theirs else last, {_OPBASE_FOLDERS: stem}, targets)
    folders = (first, *include_dirs, last, HEADERS.parent)
    return [*(f"-I{each}" for each in folders), "-idirafter", str(INCLUDE)]


def _in_checkout(include_dirs: Sequence[Path], *names: str) -> list[Path]:
    """The files of opbase's include/op_common, given that folder or one of the two above it."""
    for each in include_dirs:
        for common in (each / "include" / "op_common", each / "op_common", each):
            found = [common / name for name in names if (common / name).is_file()]
            if found and common.name == "op_common":
                return found
    return []
