// Loads and stores at any element of UB.
#pragma once

#include "reg/memory.h"

namespace AscendC::Reg {

template <typename T = DefaultType, typename U>
ASCOPS_CALL operands::IfRegister<U> Load(U& dst, T* src) {
  using namespace operands;
  Transfer("Load", Opcode::kLoadUnaligned, src, Of(dst), {}, {}, true);
}

template <typename T = DefaultType, typename U>
ASCOPS_CALL operands::IfRegister<U> Store(T* dst, U& src,
                                          uint32_t count = U::REG_NUM * GetVecLen() / sizeof(T)) {
  using namespace operands;
  Transfer("Store", Opcode::kStoreUnaligned, dst, Of(src), {}, {}, 0, count);
}

template <typename T>
inline void LoadUnAlignPre(UnalignReg& held, T* src, AddrReg offset = {}) {
  held.block = operands::BlockOf(operands::Past(src, offset.bytes));
}

#define ASCOPS_STREAM_LOADS(Name)                                                              \
  template <typename T = DefaultType, typename U>                                              \
  ASCOPS_CALL operands::IfRegister<U> Name(U& dst, UnalignReg& held, T* src) {                 \
    using namespace operands;                                                                  \
    Transfer(#Name, Opcode::kLoadUnaligned, src, Of(dst), {}, {}, held.block == BlockOf(src)); \
    held.block = BlockOf(Past(src, GetVecLen()));                                              \
  }                                                                                            \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE,        \
            typename U>                                                                        \
  inline operands::IfRegister<U> Name(U& dst, UnalignReg& held, T*& src, uint32_t stride) {    \
    Reg::Name(dst, held, operands::Advance<post>(src, stride * operands::kSize<T>));           \
    held.block = operands::BlockOf(src);                                                       \
  }                                                                                            \
  template <typename T = DefaultType, typename U>                                              \
  inline operands::IfRegister<U> Name(U& dst, UnalignReg& held, T* src, AddrReg offset,        \
                                      uint32_t) {                                              \
    Reg::Name(dst, held, operands::Past(src, offset.bytes));                                   \
  }

#define ASCOPS_STREAM_STORES(Name)                                                                \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE,           \
            typename U>                                                                           \
  ASCOPS_CALL operands::IfRegister<U> Name(T*& dst, U& src, UnalignReg& held, uint32_t count) {   \
    using namespace operands;                                                                     \
    Transfer(#Name, Opcode::kStream, Advance<post>(dst, count * kSize<T>), Of(src), {}, {}, 0,    \
             count, &held);                                                                       \
  }                                                                                               \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE,           \
            typename U>                                                                           \
  ASCOPS_CALL operands::IfRegister<U> Name(T* dst, U& src, UnalignReg& held) {                    \
    using namespace operands;                                                                     \
    static_assert(post == PostLiteral::POST_MODE_UPDATE,                                          \
                  #Name " after Squeeze is supported only with POST_MODE_UPDATE");                \
    Transfer(#Name, Opcode::kStreamSqueezed, dst, Of(src), {}, {}, 0, 0, &held);                  \
  }                                                                                               \
  template <typename T>                                                                           \
  ASCOPS_CALL void Name(T*& dst, const MaskReg& src, UnalignReg& held) {                          \
    using namespace operands;                                                                     \
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, #Name " stores masks of b16 and b32");        \
    Transfer(#Name, Opcode::kStreamMask,                                                          \
             Advance<PostLiteral::POST_MODE_UPDATE>(dst, 32 / sizeof(T)), Of(src, sizeof(T)), {}, \
             {}, 0, 0, &held);                                                                    \
  }                                                                                               \
  template <typename T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, typename U>    \
  inline operands::IfRegister<U> Name(T*, U&, UnalignReg&, AddrReg) {                             \
    static_assert(sizeof(U) == 0, "ascops lacks " #Name " with an AddrReg: pass a count");        \
  }                                                                                               \
  template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                         \
  ASCOPS_CALL void Name##Post(T*& dst, UnalignReg& held, int32_t stride) {                        \
    using namespace operands;                                                                     \
    Transfer(#Name "Post", Opcode::kEndStream, Advance<post>(dst, stride * kSize<T>), {}, {}, {}, \
             false, 0, &held);                                                                    \
  }                                                                                               \
  template <typename T>                                                                           \
  ASCOPS_CALL void Name##Post(T* dst, UnalignReg& held) {                                         \
    using namespace operands;                                                                     \
    Transfer(#Name "Post", Opcode::kEndStream, dst, {}, {}, {}, true, 0, &held);                  \
  }

ASCOPS_STREAM_LOADS(LoadUnAlign)
ASCOPS_STREAM_LOADS(DataCopyUnAlign)
ASCOPS_STREAM_STORES(StoreUnAlign)
ASCOPS_STREAM_STORES(DataCopyUnAlign)
#undef ASCOPS_STREAM_LOADS
#undef ASCOPS_STREAM_STORES

}  // namespace AscendC::Reg
