// The names that these calls had under MicroAPI. Those of loads and stores stand beside the new.
#pragma once

#include "reg/arithmetic.h"
#include "reg/lanes.h"
#include "reg/masks.h"
#include "reg/unaligned.h"

namespace AscendC::Reg {

// `template_head` and `call` are in parentheses, since they hold commas.
#define ASCOPS_EXPAND(...) __VA_ARGS__
#define ASCOPS_OLDER(Old, template_head, call)                                                  \
  template <ASCOPS_EXPAND template_head, typename... Argument>                                  \
  inline auto Old(Argument&&... arguments) -> decltype(Reg::ASCOPS_EXPAND call(arguments...)) { \
    Reg::ASCOPS_EXPAND call(arguments...);                                                      \
  }

#define ASCOPS_OLDER_REDUCTIONS(Kind, type)                                             \
  ASCOPS_OLDER(Reduce##Kind,                                                            \
               (typename T = DefaultType, typename U = DefaultType,                     \
                MaskMergeMode mode = MaskMergeMode::ZEROING),                           \
               (Reduce<ReduceType::type, T, U, mode>))                                  \
  ASCOPS_OLDER(Reduce##Kind, (typename T, MaskMergeMode mode),                          \
               (Reduce<ReduceType::type, T, T, mode>))                                  \
  ASCOPS_OLDER(Reduce##Kind##WithDataBlock,                                             \
               (typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING), \
               (ReduceDataBlock<ReduceType::type, T, mode>))

ASCOPS_OLDER_REDUCTIONS(Sum, SUM)
ASCOPS_OLDER_REDUCTIONS(Max, MAX)
ASCOPS_OLDER_REDUCTIONS(Min, MIN)
ASCOPS_OLDER(CompareScalar, (typename T = DefaultType, CMPMODE mode = CMPMODE::EQ),
             (Compares<T, mode>))
ASCOPS_OLDER(FusedMulDstAdd,
             (typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING),
             (MulDstAdd<T, mode>))
ASCOPS_OLDER(Mula, (typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING),
             (MulAddDst<T, mode>))
ASCOPS_OLDER(FusedAbsSub, (typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING),
             (AbsSub<T, mode>))
ASCOPS_OLDER(FusedExpSub,
             (typename T = DefaultType, typename U = DefaultType,
              RegLayout layout = RegLayout::ZERO, MaskMergeMode mode = MaskMergeMode::ZEROING),
             (ExpSub<T, U, layout, mode>))
ASCOPS_OLDER(Copy, (typename T, MaskMergeMode mode), (Move<T, mode>))
ASCOPS_OLDER(Copy, (typename T = DefaultType), (Move<T>))
ASCOPS_OLDER(GatherMask,
             (typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG),
             (Squeeze<T, store>))
ASCOPS_OLDER(DataCopyGather, (typename = void, typename = void, typename = void), (Gather))
ASCOPS_OLDER(DataCopyGatherB, (typename = void), (GatherB))
ASCOPS_OLDER(DataCopyScatter, (typename = void, typename = void), (Scatter))
ASCOPS_OLDER(DataCopyUnAlignPre, (typename = void), (LoadUnAlignPre))
ASCOPS_OLDER(MaskAnd, (typename = void), (And))
ASCOPS_OLDER(MaskOr, (typename = void), (Or))
ASCOPS_OLDER(MaskXor, (typename = void), (Xor))
ASCOPS_OLDER(MaskNot, (typename = void), (Not))
ASCOPS_OLDER(MaskSel, (typename = void), (Select))
ASCOPS_OLDER(MaskMov, (typename = void), (Move))
ASCOPS_OLDER(MaskPack, (HighLowPart part = HighLowPart::LOWEST), (Pack<part>))
ASCOPS_OLDER(MaskUnPack, (HighLowPart part = HighLowPart::LOWEST), (UnPack<part>))
ASCOPS_OLDER(MaskInterleave, (typename T), (Interleave<T>))
ASCOPS_OLDER(MaskDeInterleave, (typename T), (DeInterleave<T>))

#undef ASCOPS_OLDER_REDUCTIONS
#undef ASCOPS_OLDER
#undef ASCOPS_EXPAND

}  // namespace AscendC::Reg
