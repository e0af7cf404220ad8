// Calls that fill, combine or rearrange a register's lanes.
#pragma once

#include "reg/types.h"

namespace AscendC::Reg {

template <typename T = DefaultType, typename U>
inline operands::IfRegister<U> Move(U& dst, U& src) {
  dst = src;
}

template <typename T = DefaultType, typename U, typename S>
ASCOPS_CALL operands::IfRegister<S> Duplicate(S& dst, U value) {
  using namespace operands;
  Run({"Duplicate", Opcode::kBroadcast, Of(dst), Scalar<typename S::ActualT>(value)});
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U,
          typename S>
ASCOPS_CALL auto Duplicate(S& dst, U value, const MaskReg& mask)
    -> decltype(void(static_cast<typename S::ActualT>(value))) {
  using namespace operands;
  Run({"Duplicate",
       Opcode::kBroadcast,
       Of(dst),
       Scalar<typename S::ActualT>(value),
       {},
       Of(mask),
       0,
       0,
       Merge(mode)});
}

template <typename T = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>
ASCOPS_CALL operands::IfRegister<S> Duplicate(S& dst, S& src, const MaskReg& mask) {
  using namespace operands;
  static_assert(part == HighLowPart::LOWEST, "Duplicate broadcasts only the lowest lane");
  Run({"Duplicate", Opcode::kBroadcast, Of(dst), Of(src), {}, Of(mask), 0, 0, Merge(mode)});
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U,
          typename S>
ASCOPS_CALL operands::IfRegister<S> Arange(S& dst, U least) {
  using namespace operands;
  Run({"Arange", Opcode::kArange, Of(dst), Scalar<typename S::ActualT>(least), {}, {}, int(order)});
}

template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> Reduce(S& dst, const V& src, const MaskReg& mask) {
  using namespace operands;
  Run({"Reduce", Opcode::kReduce, Of(dst), Of(src), {}, Of(mask), int(type), 0, Merge(mode)});
}

template <ReduceType type = ReduceType::SUM, typename T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> ReduceDataBlock(S& dst, const V& src, const MaskReg& mask) {
  using namespace operands;
  Run({"ReduceDataBlock",
       Opcode::kReduceBlocks,
       Of(dst),
       Of(src),
       {},
       Of(mask),
       int(type),
       0,
       Merge(mode)});
}

template <PairReduce type = PairReduce::SUM, typename T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename U>
ASCOPS_CALL operands::IfRegister<U> PairReduceElem(U& dst, const U& src, const MaskReg& mask) {
  using namespace operands;
  Run({"PairReduceElem",
       Opcode::kReducePairs,
       Of(dst),
       Of(src),
       {},
       Of(mask),
       int(ReduceType::SUM),
       0,
       Merge(mode)});
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType bins,
          HistogramsType type, typename S, typename V>
ASCOPS_CALL operands::IfRegister<V> Histograms(V& dst, S& src, const MaskReg& mask) {
  using namespace operands;
  static_assert(Std::is_same_v<typename V::ActualT, uint16_t>, "Histograms counts in uint16_t");
  Run({"Histograms", Opcode::kHistogram, Of(dst), Of(src), {}, Of(mask), int(type), int(bins)});
}

#define ASCOPS_WEAVE(Name)                                                            \
  template <typename T = DefaultType, typename U>                                     \
  ASCOPS_CALL operands::IfRegister<U> Name(U& first, U& second, U& a, U& b) {         \
    using namespace operands;                                                         \
    Run({#Name, Opcode::k##Name, Of(first), Of(a), Of(b), {}, 0, 0, {}, Of(second)}); \
  }

#define ASCOPS_RESIZE(Name, Narrow, Wide)                                                 \
  template <typename T = DefaultType, typename U = DefaultType,                           \
            HighLowPart part = HighLowPart::LOWEST, typename S, typename V>               \
  ASCOPS_CALL operands::IfRegister<S> Name(S& dst, V& src) {                              \
    using namespace operands;                                                             \
    static_assert(2 * sizeof(typename Narrow::ActualT) == sizeof(typename Wide::ActualT), \
                  #Name " goes between two types, one twice as wide as the other");       \
    static_assert(Wide::REG_NUM == 1 || part == HighLowPart::LOWEST,                      \
                  #Name " takes a pair of registers only with LOWEST");                   \
    Run({#Name, Opcode::k##Name, Of(dst), Of(src), {}, {}, int(part)});                   \
  }

ASCOPS_WEAVE(Interleave)
ASCOPS_WEAVE(DeInterleave)
ASCOPS_RESIZE(Pack, S, V)
ASCOPS_RESIZE(UnPack, V, S)
#undef ASCOPS_WEAVE
#undef ASCOPS_RESIZE

template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U>
ASCOPS_CALL operands::IfRegister<U> Squeeze(U& dst, U& src, const MaskReg& mask) {
  using namespace operands;
  Run({"Squeeze", Opcode::kSqueeze, Of(dst), Of(src), {}, Of(mask), int(store)});
}

template <typename T = DefaultType, typename U>
ASCOPS_CALL operands::IfRegister<U> Unsqueeze(U& dst, const MaskReg& mask) {
  using namespace operands;
  Run({"Unsqueeze", Opcode::kUnsqueeze, Of(dst), {}, {}, Of(mask)});
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> Gather(S& dst, S& src, V& index) {
  using namespace operands;
  static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT),
                "Gather between registers takes indices as wide as the lanes");
  Run({"Gather", Opcode::kPermute, Of(dst), Of(src), Of(index)});
}

}  // namespace AscendC::Reg
