"""The drivers' steps are joined: in the built kernels, a step is one loop through registers.

A step that falls apart gives the same numbers at half the speed, so no other test would notice.
"""

import collections
import functools
import importlib.util
import re
import subprocess

import pytest

_BRANCH = re.compile(r"(j\w+) +([0-9a-f]+)")
_STORE = re.compile(r"(?!cmp|test|prefetch|nop|.*comis)\w+ .*,[^,(]*\(.*\)$")


@functools.cache
def functions(package):
    """For each function's name, its instructions by address."""
    module = importlib.util.find_spec(f"{package}._kernels_avx2")
    if module is None:
        pytest.skip("it reads the code for AVX2")
    command = ["objdump", "--disassemble", "--demangle", "--no-show-raw-insn", module.origin]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {
        part.partition("\n")[0].replace("ascops::", ""): {
            int(address, 16): text.strip()
            for address, text in re.findall(r"^ *(\w+):\t([^#<\n]*)", part, re.MULTILINE)
        }
        for part in listing.split("\n\n")
    }


def shortest_loop(code, start):
    """The fewest instructions that lead from one back to itself without a call, if any do."""
    following = dict(zip(code, list(code)[1:], strict=False))
    paths, seen = collections.deque([[start]]), set()
    while paths:
        path = paths.popleft()
        text = code[path[-1]]
        if text.startswith(("call", "ret")):
            continue
        branch = _BRANCH.match(text)
        successors = [int(branch[2], 16)] if branch else []
        if not text.startswith("jmp"):
            successors.append(following.get(path[-1]))
        for address in successors:
            if address == start:
                return [code[each] for each in path]
            if address in code and address not in seen:
                seen.add(address)
                paths.append([*path, address])
    return None


def stores_for_each(mnemonic, code):
    """In the shortest loop with this instruction on whole vectors, the stores for each of them."""
    anchor = re.compile(rf"{mnemonic}.*ymm")
    loops = (shortest_loop(code, address) for address, text in code.items() if anchor.match(text))
    loop = min(filter(None, loops), key=len, default=None)
    return loop and sum(map(bool, map(_STORE.match, loop))) / sum(
        map(bool, map(anchor.match, loop))
    )


# A function, an instruction that its step has once for each vector, and the stores that one vector
# needs: of results, kept rows and column sums.
STEPS = [
    ("ascops_norm", r"void cast<float, half>.*::Run\(", "vcvtps2ph", 0.5),
    ("ascops_norm", r"void cast<half, float>.*::Run\(", "vcvtph2ps", 1),
    ("ascops_norm", r"JoinedSteps<Both<Storing<Arrays<Array<half, \(Layout\)1", "vfmadd", 1.5),
    ("ascops_norm", r"JoinedSteps<Both<Storing<Arrays<Array<half.*Added", "vfmadd", 2),
    (
        "ascops_norm",
        r"JoinedSteps<Passing<.*Storing<Arrays<Array<half, \(Layout\)1",
        "vcvtps2ph",
        0.5,
    ),
    ("ascops_norm", r"planes::Store<true, Passes<Arrays<Array<half", "vcvtps2ph", 0.5),
    ("ascops_norm", r"columns::StoreRows<true, Passes<Arrays<Array<half", "vcvtps2ph", 0.5),
    ("ascops_optim", r"void inplace_apply_rms_prop<float>.*::Run\(", "vsqrtps", 3),
    ("ascops_optim", r"void inplace_apply_rms_prop<half>.*::Run\(", "vsqrtps", 1.5),
]


@pytest.mark.parametrize(("package", "function", "mnemonic", "needed"), STEPS)
def test_a_step_stores_nothing_between_its_calls(package, function, mnemonic, needed):
    built = [code for name, code in functions(package).items() if re.search(function, name)]
    assert built
    for code in built:
        stores = stores_for_each(mnemonic, code)
        assert stores, "no loop without a call does the step's work"
        # One value that passed through UB would add a whole store; a compiler may spill a little.
        assert stores < needed + 1


def test_a_value_that_passes_through_memory_is_counted():
    loop = ["vsqrtps (%rdi),%ymm0", "vmovups %ymm0,0x20(%rsp)", "vmovups %ymm0,(%rsi,%rax,4)"]
    ends = ["cmp %rax,0x8(%rsp)", "jne 0", "ret"]
    assert stores_for_each("vsqrtps", dict(enumerate(loop + ends))) == 2
    assert stores_for_each("vsqrtps", dict(enumerate([*loop, "call 99", *ends]))) is None
