// What the entry of an operator project's kernel uses: its kind of core, tiling and workspace.
#pragma once

#include "ascendc/language.h"
#include "model/hooks.h"

enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
};

namespace ascops {

// A template key's type of task comes before the one that the kernel declares.
template <KernelMetaType chosen>
constexpr KernelMetaType ChosenTask(KernelMetaType) {
  return chosen;
}

}  // namespace ascops

#ifdef ASCOPS_CHECKED
namespace ascops::checker {

// Outside a function it runs when the kernel is loaded, and there is no core to tell.
ASCOPS_UNWATCHED inline bool DeclareTask(KernelMetaType type, bool keyed = false,
                                         uint64_t key = 0) {
  if (link.sync && (!keyed || key == link.model->TilingKey())) {
    const bool cube = type >= KERNEL_TYPE_AIC_ONLY;
    const int32_t vectors =
        type == KERNEL_TYPE_MIX_AIC_1_2 ? 2 : !cube || type == KERNEL_TYPE_MIX_AIC_1_1;
    link.sync->DeclareTask(keyed, type != KERNEL_TYPE_AIV_ONLY && type != KERNEL_TYPE_AIC_ONLY,
                           cube, vectors);
  }
  return true;
}

}  // namespace ascops::checker

#define ASCOPS_PASTE(a, b) a##b
#define ASCOPS_TASK_NAME(number) ASCOPS_PASTE(ascops_task_, number)
#define ASCOPS_DECLARE_TASK(...)                              \
  [[maybe_unused]] const bool ASCOPS_TASK_NAME(__COUNTER__) = \
      ascops::checker::DeclareTask(__VA_ARGS__);
#else
#define ASCOPS_DECLARE_TASK(type, ...) \
  static_assert(type <= KERNEL_TYPE_MIX_AIC_1_0, "the cpu back end has no mixed kernels");
#endif

// A template key may choose a type and a tiling struct. The loader then defines these anew.
#define ASCOPS_TASK_TYPE KernelMetaType
#define ASCOPS_TILING_STRUCT GET_TILING_DATA_needs_REGISTER_TILING_DEFAULT_first
#define KERNEL_TASK_TYPE_DEFAULT(type) ASCOPS_DECLARE_TASK(ASCOPS_TASK_TYPE(type))
#define KERNEL_TASK_TYPE(key, type) ASCOPS_DECLARE_TASK(ASCOPS_TASK_TYPE(type), true, key)

// What ORIG_DTYPE_X and FORMAT_X are compared with, often in an #if. A whole program has neither,
// and its host code says ge::DT_FLOAT.
#ifndef ASCOPS_PROGRAM
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_NCL 47
#endif

// The alias's name is the compiler's message when the registration is missing.
#define REGISTER_TILING_DEFAULT(Struct) \
  using GET_TILING_DATA_needs_REGISTER_TILING_DEFAULT_first [[maybe_unused]] = Struct;
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) \
  const Struct* name = reinterpret_cast<const Struct*>(tiling);
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name = *reinterpret_cast<const Struct*>(tiling);
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
  auto name = reinterpret_cast<const Struct*>(tiling)->member;
#define GET_TILING_DATA(name, tiling) \
  GET_TILING_DATA_WITH_STRUCT(ASCOPS_TILING_STRUCT, name, tiling)

#define COPY_TILING_WITH_STRUCT(Struct, from, name)                  \
  const Struct name##_copy = *reinterpret_cast<const Struct*>(from); \
  const Struct* name = &name##_copy;
#define COPY_TILING_WITH_ARRAY(T, size, from, name)         \
  T name##_copy[size];                                      \
  __builtin_memcpy(name##_copy, from, sizeof(name##_copy)); \
  const T(*name)[size] = &name##_copy;

// In a project it is a literal, and may stand in an #if.
#define TILING_KEY_VAR (AscendC::detail::TilingKey())
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(...) (AscendC::detail::IsAmong(TILING_KEY_VAR, __VA_ARGS__))

namespace AscendC {

// The system's part of the workspace holds nothing here, so the user's part comes first.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace; }
inline void SetSysWorkspace(GM_ADDR) {}

// Kernels test this against null. It has no bytes, so the checker reports any use of them.
template <int unused = 0>
inline GM_ADDR GetSysWorkSpacePtr() {
  ASCOPS_CHECKED_ONLY("system workspace", unused);
  return reinterpret_cast<uint8_t*>(uintptr_t{1} << 60);
}

namespace detail {

template <int unused = 0>
inline uint64_t TilingKey() {
  ASCOPS_CHECKED_ONLY("tiling key: give each variant an entry of its own", unused);
  return checker::model().TilingKey();
}

template <typename... Key>
constexpr bool IsAmong(uint64_t key, Key... listed) {
  return ((key == uint64_t(listed)) || ...);
}

}  // namespace detail
}  // namespace AscendC
