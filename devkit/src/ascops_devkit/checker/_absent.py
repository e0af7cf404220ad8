"""The parts of AscendC that ascops lacks, and words to add when a compiler misses one of them."""

import re

# Declaring these names would clash with the kernels that define their own, so they stay undeclared.
_PARTS = {
    "it belongs to the cube, and only vector cores are modelled": r"""
        [ABC][12] CO[12] TSCM (M|MTE1|FIX)_(M|MTE\d|FIX|V|S) (PIPE|MTE\d|V|S)_(M|MTE1|FIX)
        __cube__ __cbuf__ __c[abc]__ Mmad\w* LoadData\w* Fixpipe\w* Matmul\w* matmul TCubeTiling
        REGIST_MATMUL_OBJ Conv[23]D\w* CrossCore(Set|Wait)Flag Nd2NzParams Nz2NdParams\w*
    """,
    "it belongs to the high-level library; write it with the basic calls": r"""
        (Sin|Cos|Tan)h? A(sin|cos|tan)h? SinCos Log(2|10)? Power Erfc? Digamma Lgamma Floor Round
        Rint Trunc Frac Fmod Fma Hypot Sign Clamp(Max|Min)? Xor Where CumSum Is(Finite|Inf|Nan)
        (Bitwise|Logical)(And|Or|Not|Xor)s? Sigmoid Silu Swish (Faster)?Gelu(V2)? (Ge|Swi)GLU ReGlu
        (Simple|Log)?Soft[Mm]ax\w* (Layer|Rms|Batch|Deep|Group)Norm(Grad|GradBeta)?(Tiling)?
        Normalize Welford(Update|Finalize) Sum Mean Reduce(All|Any|Mean|Prod|XorSum) Pattern
        Broad[Cc]ast (Un)?Pad TransData Arange ArithProgression Sort TopK Concat Extract DropOut
        Ascend(Anti|De)?[Qq]uant (Anti|De)?[Qq]uantize Hccl\w* SelectWithBytesMask
    """,
    "no type of fewer than 8 bits, 8-bit float or complex number is supported": r"""
        int4b_t fp[48]\w*_e\dm\d\w*_t hifloat8_t complex(32|64) simt_api/asc_fp8\.h
    """,
    "it is one of the rarer basic calls": r"""
        TBufPool InitBufPool PopStackBuffer \w+SpmBuffer ShapeInfo [GS]etShapeInfo [GS]etUserTag
        GetPosition TensorTrait NdDma\w+ MultiCopy\w+ SliceInfo
        (Set|Reset)LoopModePara LoopModeParams TransDataTo5HD\w* TransposeParamsExt (De)?Interleave
        Sort32 MrgSort\w* RpSort16 Proposal(Concat|Extract) (Add|Sub)ReluCast Muls?Cast AddDeqRelu
        CastDeq(uant)? ExpSub Mull BilinearInterpolation VectorPadding GetReduceMaxMinCount
        GetReduceRepeatMaxMinSpr Atomic(Add|Max|Min|Cas|Exch) SetAtomicType IB(Set|Wait)
        (Read|Write)GmByPassDCache DataSyncBarrier WaitPreBlock NotifyNextBlock GetSystemCycle
        cooperative_groups
    """,
    "it is a header of the vendor's libraries": r"(lib|adv_api|atvoss|op_kernel)/\S+",
}

# What g++ and clang say of a name that they do not know, in any locale's quotation marks.
_NAME = r"[\u2018'](?:\w+::)*(\w+)[\u2019']"
_MISSING = re.compile(
    rf"error: (?:{_NAME} (?:was not declared|is not a member|has not been|does not name|in names)"
    rf"|.*(?:undeclared identifier|member named|type named?|template named) {_NAME}"
    r"|'?([\w./]+)(?:: No such file|' file not found))"
)


def explain(message: str) -> str:
    """A compiler's message, after a line for each absent part that it names."""
    names = dict.fromkeys("".join(groups) for groups in _MISSING.findall(message))
    notes = [
        f"ascops lacks {name}: {reason}. docs/ascendc.md lists what is supported."
        for name in names
        for reason, patterns in _PARTS.items()
        if re.fullmatch("|".join(patterns.split()), name)
    ]
    notes += [
        f"{name} is the vendor's build's to define: give it in the Kernel's `defines`."
        for name in names
        if re.match("(ORIG_)?DTYPE_|FORMAT_", name)
    ]
    notes += [
        f'{name} needs #include "kernel_operator_list_tensor_intf.h".'
        for name in names
        if name in ("ListTensorDesc", "TensorDesc")
    ]
    return "\n".join([*notes, message])
