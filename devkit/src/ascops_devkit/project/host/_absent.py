"""Words to add when a compiler misses a name in host code."""

import re

_OURS = r"(?:ge|gert|fe|platform_ascendc|matmul_tiling|AscendC|NpuArch|ops::Op[A-Z]\w*)\b"
_NAME = r"'(?:\w+::)*(\w+)'"
# What g++ and clang say, in the C locale.
_IN_OUR_SCOPE = (
    rf"{_NAME} (?:is not a member of|in namespace|in) '(?:class |enum )?{_OURS}",
    rf"'(?:const )?(?:class|struct) {_OURS}[^']*'[^']*(?:'[^']*'}})? has no member named {_NAME}",
    rf"no (?:member|type|template) named {_NAME} in (?:namespace )?'{_OURS}",
    rf"'{_OURS}::(?:\w+::)*(\w+)' has not been declared",
    rf"incomplete type '(?:const )?(?:class )?{_OURS}::(\w+)'",
    r"'(SoftMaxTiling|(?:OP_LOG|IMPL_OP)\w*)' (?:has|was|does) not",
    r"'?((?:register|graph|exe_graph|platform|tiling|adv_api|base|acl|aclnn)/[\w./]+)"
    r"(?:: No such file|' file not found)",
)
_MISSING = re.compile(rf"error: .*?(?:{'|'.join(_IN_OUR_SCOPE)})")
_HEADER = re.compile(r"error: '?([\w./-]+)(?:: No such file|' file not found)")
_OPBASE = re.compile(r"error: .*'Ops::Base'|undefined reference to .Ops::Base::")


def explain(message: str) -> str:
    """A compiler's message, after a line for each absent name that it mentions."""
    names = dict.fromkeys("".join(groups) for groups in _MISSING.findall(message))
    notes = [f"ascops lacks {name}. docs/host.md lists what is supported." for name in names]
    notes += [
        f"{name} is no header of the toolkit's: give the checkout that has it with -I."
        for name in dict.fromkeys(_HEADER.findall(message))
        if name not in names
    ]
    if _OPBASE.search(message):
        notes.append("What opbase does not document comes from a checkout of it, given with -I.")
    return "\n".join([*notes, message])
