// What the entry of an operator project's kernel uses: its kind of core, tiling and workspace.
#pragma once

#include "ascendc/language.h"
#include "checker/hooks.h"

enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
};

#define KERNEL_TASK_TYPE_DEFAULT(type) \
  static_assert(type <= KERNEL_TYPE_MIX_AIV_1_0, "kernels that use cube cores are not supported");
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE_DEFAULT(type)

#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)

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
  GET_TILING_DATA_WITH_STRUCT(GET_TILING_DATA_needs_REGISTER_TILING_DEFAULT_first, name, tiling)

#define TILING_KEY_IS(key) (AscendC::detail::TilingKeyIs(key))

namespace AscendC {

constexpr int32_t AIC = 1, AIV = 2;

// The system's part of the workspace holds nothing here, so the user's part comes first.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace; }
inline void SetSysWorkspace(GM_ADDR) {}

namespace detail {

template <typename Key>
inline bool TilingKeyIs(Key key) {
  static_assert(checker::kCanRun<sizeof(Key)>,
                "the cpu back end has no tiling key: give each variant an entry of its own");
  return checker::model().TilingKey() == uint64_t(key);
}

}  // namespace detail
}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;
