// Loads and stores between registers and UB.
#pragma once

#include "reg/types.h"

namespace AscendC::Reg {
namespace operands {

// A load's registers are its destinations, and a store's are its sources.
ASCOPS_UNWATCHED inline void Transfer(const char* call, Opcode opcode, const volatile void* address,
                                      Slot first, Slot second = {}, Slot mask = {},
                                      int64_t mode = 0, int64_t amount = 0,
                                      const void* stream = nullptr) {
  Run({call,
       opcode,
       first,
       second,
       {},
       mask,
       mode,
       amount,
       {},
       {},
       {},
       const_cast<const void*>(address),
       stream});
}

template <typename T>
inline T* Past(T* address, int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address) + bytes);
}

// Returns the address to use now, and moves the pointer on.
template <PostLiteral post, typename T>
inline T* Advance(T*& address, int64_t bytes) {
  static_assert(post == PostLiteral::POST_MODE_UPDATE, "this call takes only POST_MODE_UPDATE");
  address = Past(address, bytes);
  return Past(address, -bytes);
}

template <PostLiteral post, typename T>
inline T* AdvanceBlocks(T*& address, int64_t blocks) {
  if (post == PostLiteral::POST_MODE_NORMAL) return Past(address, 32 * blocks);
  return Advance<PostLiteral::POST_MODE_UPDATE>(address, 32 * blocks);
}

inline uintptr_t BlockOf(const volatile void* address) { return uintptr_t(address) / 32; }

template <typename T>
constexpr int64_t kSize = sizeof(T);

}  // namespace operands

template <typename T>
inline AddrReg CreateAddrReg(uint16_t i0, uint32_t stride0, uint16_t i1 = 0, uint32_t stride1 = 0,
                             uint16_t i2 = 0, uint32_t stride2 = 0, uint16_t i3 = 0,
                             uint32_t stride3 = 0) {
  return {int32_t(i0 * stride0 + i1 * stride1 + i2 * stride2 + i3 * stride3) * operands::kSize<T>};
}

// The older name of both is DataCopy, with the same arguments.
#define ASCOPS_LOADS(Name)                                                                     \
  template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U>         \
  ASCOPS_CALL operands::IfRegister<U> Name(U& dst, T* src, AddrReg offset = {}) {              \
    using namespace operands;                                                                  \
    static_assert(dist < LoadDist::DIST_DINTLV_B8, "DIST_DINTLV loads two registers");         \
    Transfer(#Name, Opcode::kLoad, Past(src, offset.bytes), Of(dst), {}, {}, int(dist));       \
  }                                                                                            \
  template <typename T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM,   \
            typename U>                                                                        \
  inline operands::IfRegister<U> Name(U& dst, T*& src, int32_t stride) {                       \
    Reg::Name<T, dist>(dst, operands::Advance<post>(src, stride * operands::kSize<T>));        \
  }                                                                                            \
  template <typename T = DefaultType, LoadDist dist, typename U>                               \
  ASCOPS_CALL operands::IfRegister<U> Name(U& even, U& odd, T* src, AddrReg offset = {}) {     \
    using namespace operands;                                                                  \
    static_assert(dist >= LoadDist::DIST_DINTLV_B8, "only DIST_DINTLV loads two registers");   \
    Transfer(#Name, Opcode::kLoad, Past(src, offset.bytes), Of(even), Of(odd), {}, int(dist)); \
  }                                                                                            \
  template <typename T = DefaultType, PostLiteral post, LoadDist dist, typename U>             \
  inline operands::IfRegister<U> Name(U& even, U& odd, T*& src, int32_t stride) {              \
    Reg::Name<T, dist>(even, odd, operands::Advance<post>(src, stride * operands::kSize<T>));  \
  }                                                                                            \
  template <typename T = DefaultType, DataCopyMode, typename U>                                \
  ASCOPS_CALL operands::IfRegister<U> Name(U& dst, T* src, uint32_t block_stride,              \
                                           const MaskReg& mask) {                              \
    using namespace operands;                                                                  \
    Transfer(#Name, Opcode::kLoadBlocks, src, Of(dst), {}, Of(mask), 0, block_stride);         \
  }                                                                                            \
  template <typename T = DefaultType, DataCopyMode mode, PostLiteral post, typename U>         \
  inline operands::IfRegister<U> Name(U& dst, T*& src, uint32_t block_stride,                  \
                                      uint32_t repeat_stride, const MaskReg& mask) {           \
    Reg::Name<T, mode>(dst, operands::AdvanceBlocks<post>(src, repeat_stride), block_stride,   \
                       mask);                                                                  \
  }                                                                                            \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                   \
  ASCOPS_CALL void Name(MaskReg& dst, T* src, AddrReg offset = {}) {                           \
    using namespace operands;                                                                  \
    static_assert(dist != MaskDist::DIST_PACK, "DIST_PACK is for stores");                     \
    Transfer(#Name, Opcode::kLoadMask, Past(src, offset.bytes), Of(dst), {}, {}, int(dist));   \
  }                                                                                            \
  template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                 \
  inline void Name(MaskReg& dst, T*& src, int32_t bytes) {                                     \
    Reg::Name<T, dist>(dst, operands::Advance<post>(src, bytes));                              \
  }

#define ASCOPS_STORES(Name)                                                                    \
  template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>       \
  ASCOPS_CALL operands::IfRegister<U> Name(T* dst, U& src, const MaskReg& mask) {              \
    using namespace operands;                                                                  \
    static_assert(dist < StoreDist::DIST_INTLV_B8, "DIST_INTLV stores two registers");         \
    Transfer(#Name, Opcode::kStore, dst, Of(src), {}, Of(mask), int(dist));                    \
  }                                                                                            \
  template <typename T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, \
            typename U>                                                                        \
  inline operands::IfRegister<U> Name(T*& dst, U& src, int32_t stride, const MaskReg& mask) {  \
    Reg::Name<T, dist>(operands::Advance<post>(dst, stride * operands::kSize<T>), src, mask);  \
  }                                                                                            \
  template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>       \
  inline operands::IfRegister<U> Name(T* dst, U& src, AddrReg offset, const MaskReg& mask) {   \
    Reg::Name<T, dist>(operands::Past(dst, offset.bytes), src, mask);                          \
  }                                                                                            \
  template <typename T = DefaultType, StoreDist dist, typename U>                              \
  ASCOPS_CALL operands::IfRegister<U> Name(T* dst, U& even, U& odd, const MaskReg&) {          \
    using namespace operands;                                                                  \
    static_assert(dist >= StoreDist::DIST_INTLV_B8, "only DIST_INTLV stores two registers");   \
    Transfer(#Name, Opcode::kStore, dst, Of(even), Of(odd), {}, int(dist));                    \
  }                                                                                            \
  template <typename T = DefaultType, StoreDist dist, typename U>                              \
  inline operands::IfRegister<U> Name(T* dst, U& even, U& odd, AddrReg offset,                 \
                                      const MaskReg& mask) {                                   \
    Reg::Name<T, dist>(operands::Past(dst, offset.bytes), even, odd, mask);                    \
  }                                                                                            \
  template <typename T = DefaultType, DataCopyMode, typename U>                                \
  ASCOPS_CALL operands::IfRegister<U> Name(T* dst, U& src, uint32_t block_stride,              \
                                           const MaskReg& mask) {                              \
    using namespace operands;                                                                  \
    Transfer(#Name, Opcode::kStoreBlocks, dst, Of(src), {}, Of(mask), 0, block_stride);        \
  }                                                                                            \
  template <typename T = DefaultType, DataCopyMode mode, PostLiteral post, typename U>         \
  inline operands::IfRegister<U> Name(T*& dst, U& src, uint32_t block_stride,                  \
                                      uint32_t repeat_stride, const MaskReg& mask) {           \
    Reg::Name<T, mode>(operands::AdvanceBlocks<post>(dst, repeat_stride), src, block_stride,   \
                       mask);                                                                  \
  }                                                                                            \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                   \
  ASCOPS_CALL void Name(T* dst, const MaskReg& src, AddrReg offset = {}) {                     \
    using namespace operands;                                                                  \
    static_assert(dist == MaskDist::DIST_NORM || dist == MaskDist::DIST_PACK,                  \
                  "a mask is stored with DIST_NORM or DIST_PACK");                             \
    Transfer(#Name, Opcode::kStoreMask, Past(dst, offset.bytes), Of(src), {}, {}, int(dist));  \
  }                                                                                            \
  template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                 \
  inline void Name(T*& dst, const MaskReg& src, int32_t bytes) {                               \
    Reg::Name<T, dist>(operands::Advance<post>(dst, bytes), src);                              \
  }

ASCOPS_LOADS(LoadAlign)
ASCOPS_LOADS(DataCopy)
ASCOPS_STORES(StoreAlign)
ASCOPS_STORES(DataCopy)
#undef ASCOPS_LOADS
#undef ASCOPS_STORES

template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> Gather(S& dst, T1* base, V& index, const MaskReg& mask) {
  using namespace operands;
  static_assert(sizeof(typename S::ActualT) == (sizeof(T1) == 1 ? 2 : sizeof(T1)),
                "Gather fills lanes as wide as the elements, or 16-bit lanes from bytes");
  Transfer("Gather", Opcode::kGather, base, Of(dst), Of(index), Of(mask), 0, sizeof(T1));
}

template <typename T = DefaultType, typename U, typename S>
ASCOPS_CALL operands::IfRegister<U> GatherB(U& dst, T* base, S& bytes, const MaskReg& mask) {
  using namespace operands;
  Transfer("GatherB", Opcode::kGatherBlocks, base, Of(dst), Of(bytes), Of(mask));
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> Scatter(T* base, S& src, V& index, const MaskReg& mask) {
  using namespace operands;
  Transfer("Scatter", Opcode::kScatter, base, Of(src), Of(index), Of(mask));
}

}  // namespace AscendC::Reg
