"""The vendor's many headers, each a part of what `kernel_operator.h` declares here.

A file that stands for one is written into the cache when a kernel first asks for it.
"""

import re
from pathlib import Path

from ascops.commands import write_files
from ascops_devkit._compile_cache import cache_folder, keeping
from ascops_devkit.checker._absent import unknown_names

_BASIC = r"(ascendc/)?(basic_api/(interface/|reg_compute/)?|micro_api/|reg_compute/)?"
_LIBRARY = r"(ascendc/)?(lib|adv_api|highlevel_api/lib)/"
_PARTS = "activation|filter|index|math|normalization|pad|quantization|reduce|select|sort|transpose"
# The first that matches holds.
_SPELLINGS = {
    rf"{_LIBRARY}(kernel_api|(matmul/|matrix/matmul/)?matmul(_intf)?)\.h": "lib/matmul_intf.h",
    rf"{_BASIC}kernel_operator_list_tensor_intf\.h": "kernel_operator_list_tensor_intf.h",
    rf"{_BASIC}kernel_(\w+_intf|struct_\w+|common|event|log|macros|tensor|tpipe|type|utils)\.h"
    rf"|{_LIBRARY}({_PARTS})/\w+(?<!_tiling)\.h"
    r"|utils/std/(algorithm|cmath|tuple|type_traits|utility)\.h"
    r"|utils/debug/asc_(assert|dump|printf)\.h": "kernel_operator.h",
    r"utils/debug/asc_time\.h": "time.h",  # Its clock() is the C library's here.
    r"graph/c_types\.h": "ascendc/host_api/tiling/template_argument.h",  # C_DT_FLOAT and its kin.
    r"(utils/)?tiling/template_argument\.h": "ascendc/host_api/tiling/template_argument.h",
}


def folder() -> Path:
    """To be searched last, so that a project's own file of such a name wins."""
    return cache_folder() / "include"


def supply(message: str) -> str | None:
    """Write the header that a compiler's message misses, and name it, if it is such a spelling."""
    for name in unknown_names(message):
        for pattern, ours in _SPELLINGS.items():
            if re.fullmatch(pattern, name):
                with keeping(name, (path := folder() / name).parent):
                    write_files({path: f"#include <{ours}>\n".encode()})
                return name
    return None
