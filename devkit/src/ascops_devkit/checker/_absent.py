"""The parts of AscendC that ascops lacks, and words to add when a compiler misses one of them."""

import re

# Declaring these names would clash with the kernels that define their own, so they stay undeclared.
_PARTS = {
    "it is a part of the cube that docs/cube.md does not list": r"""
        Mmad(Mx|WithSparse) \w+BitMode\w* LoadData(WithSparse|Unzip|2DMxParams|3DParamsV1)
        LoadUnzipIndex LoadImageToLocal SetAippFunctions SetFixPipe(ClipRelu|Addr) FixpipeParamsM300
        BroadCastVecToMM Conv[23]D\w* Gemm CubeResGroupHandle CreateCubeResGroup KfcWorkspace
        GroupBarrier
    """,
    "it is a part of Matmul that docs/matmul.md does not list": r"""
        MatmulTypeWithScale MatmulWithScalePolicy SparseMatmulType SetTensorScale[AB] SetSparse\w*
        SetAntiQuant(Scalar|Vector) SetScale[AB]Type MXMODE DT_FLOAT4_\w+ GetOffsetC
    """,
    "it belongs to the high-level library; write it with the basic calls": r"""
        SoftmaxFlash(V3)? SoftMaxParams TransData(Config|Params)?
        ConfusionTranspose\w* Ascend(Anti|De)?[Qq]uant\w* (Anti|De)?[Qq]uantize\w*
        Hccl\w*
    """,
    "it is a call that neither chip has": r"MrgSort4 RpSort16 Proposal(Concat|Extract)",
    "it is one of the rarer basic calls": r"""
        \w+SpmBuffer [GS]etUserTag TensorTrait SyncAllConfig
        AddDeqRelu CastDeq(uant)? Mull BilinearInterpolation VectorPadding
        GetReduceMaxMinCount GetReduceRepeatMaxMinSpr SetAtomicType
        cooperative_groups simt_api/asc_fp8\.h MoveMask DestroyWithoutPipeAll
        GetBaseAddr Init(Start)?BufHandle EXTERN_IMPL_BUFPOOL [GS]etStoreAtomicConfig MarkStamp
        Get(ArchVersion|ProgramCounter|SsbufBaseAddr|ICachePreloadStatus) CheckLocalMemoryIA
        __is(Global|Local|Ubuf) __cvta_\w+ TRACE_(START|STOP) simt_api/cooperative_groups\.h
    """,
    "it belongs to the interface of layouts": r"""
        Layout Make(Layout|Shape|Stride|Coord|Tensor|TensorTrait|MemPtr|\w+Layout) Crd2Idx Te
    """,
    "it is the compiler's or the toolkit's own, and has no page; use the documented call": r"""
        __builtin_cce_\w+ cce clz bcnt[01] sff[01] sbitset[01] get_(para_base|rsvd_cnt|ctrl) dcci
        set_(ctrl|cmpmask|mask_count|mask_norm|vector_mask|mov_pad_val|atomic_\w+) vector_dup
        copy_(gm|ubuf)_to_\w+ vc(onv|mp|mpv|mpvs)_\w+ vlds vsts POST_UPDATE Order_t Barrier
        GetScalarBitcodeValue
    """,
    "it belongs to the vendor's own CPU debugger": r"GmAlloc GmFree ICPU_\w+ SetKernelMode ToFile",
    "it is a header of the graph engine, which only a project's host code has, in part": r"""
        (ge|graph|exe_graph|register)/\S+
    """,
    "it is not in the ACL that docs/programs.md lists": r"acl[a-z]*[A-Z]\w* ACL_\w+ acl/\S+",
    "it is a header of the vendor's libraries": r"""
        (lib|adv_api)/(matmul|matrix|conv|hccl)\S+ (c_api|tensor_api)/\S+
    """,
    "it is a header of opbase, whose checkout must be among the include folders": r"""
        (atvoss|op_kernel)/\S+
    """,
}

# What g++ and clang say of a name that they do not know, in any locale's quotation marks.
_NAME = r"[\u2018'](?:\w+::)*(\w+)[\u2019']"
_MISSING = re.compile(
    rf"error: (?:{_NAME} (?:was not declared|is not a member|has not been|does not name|in names)"
    rf"|.*(?:undeclared identifier|member named|type named?|template named|no arguments to) {_NAME}"
    r"|'?([\w./]+)(?:: No such file|' file not found))"
)


def unknown_names(message: str) -> list[str]:
    """The names and headers that a compiler's message says it does not know."""
    return list(dict.fromkeys("".join(groups) for groups in _MISSING.findall(message)))


def explain(message: str) -> str:
    """A compiler's message, after a line for each absent part that it names."""
    names = unknown_names(message)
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
    notes += [
        f'{name} needs #include "lib/matmul_intf.h".'
        for name in names
        if name in ("Matmul", "matmul", "REGIST_MATMUL_OBJ")
    ]
    if re.search(r"#.i.n.c.l.u.d.e|i.n.t. .m.a.i.n", message):
        notes.append("A file is saved as UTF-16, which a compiler cannot read: save it as UTF-8.")
    return "\n".join([*notes, message])
