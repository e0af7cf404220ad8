// Keywords, variables and constants of the vendor's compiler that only outside kernels use.
#pragma once

#include "ascendc/language.h"
#include "ascendc/state.h"

// What GET_TILING_DATA_PTR_WITH_STRUCT points to.
#define __tiling_data_ptr__ const
// Only decides when a launch starts among those of other streams.
#define __schedmode__(mode)

#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 1

// Macros alone depend on the chip, so that chips share the library of a kernel that uses none.
#if __NPU_ARCH__ == 2201
#define ASC_UB_SIZE uint64_t(192 << 10)
#define ASC_L0C_SIZE uint64_t(128 << 10)
#define ASC_BT_SIZE uint64_t(1 << 10)
#elif __NPU_ARCH__ == 3510
#define __DAV_C310__ 1
#define ASC_UB_SIZE uint64_t(248 << 10)
#define ASC_L0C_SIZE uint64_t(256 << 10)
#define ASC_BT_SIZE uint64_t(4 << 10)
#endif
#define ASC_L1_SIZE uint64_t(512 << 10)
#define ASC_L0A_SIZE uint64_t(64 << 10)
#define ASC_L0B_SIZE uint64_t(64 << 10)

#ifdef ASCOPS_CUBE_SIDE
#define __DAV_CUBE__ 1
#if __NPU_ARCH__ == 2201
#define __DAV_C220_CUBE__ 1
#elif __NPU_ARCH__ == 3510
#define __DAV_C310_CUBE__ 1
#endif
#else
#define __DAV_VEC__ 1
#if __NPU_ARCH__ == 2201
#define __DAV_C220_VEC__ 1
#elif __NPU_ARCH__ == 3510
#define __DAV_C310_VEC__ 1
#endif
#endif

inline constexpr const int64_t& block_idx = ascops::engine::core.block;
inline constexpr const int64_t& block_num = ascops::engine::core.count;

namespace AscendC {

// Stands for a type that the call deduces.
struct BinaryDefaultType {};

struct AscendCUtils {
  template <typename T>
  static void SetMask(uint64_t high, uint64_t low) {
    SetVectorMask<T>(high, low);
  }

  template <typename T>
  static void SetMask(int32_t lanes) {
    SetVectorMask<T>(lanes);
  }

  static void ResetMask() { AscendC::ResetMask(); }

  // How many elements the last GatherMask kept.
  static uint64_t GetRsvdCnt() { return checker::vector().LastKept(); }

  // With 0, 16-bit floats saturate.
  static void SetOverflow(uint64_t ieee) { SetCtrlSpr<48, 48>(ieee); }
};

// It only waits for that many cycles.
template <int cycles = 1>
inline void Nop() {}

enum class EngineType : int32_t { AIC = 1, AIV };

template <EngineType engine, auto function, typename... Argument>
inline void Async(Argument... arguments) {
  if constexpr (int32_t(engine) == g_coreType) function(arguments...);
}

}  // namespace AscendC
