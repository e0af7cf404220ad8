// opbase's documented facts about the chip. Each takes a context, and all contexts share a chip.
#pragma once

#include "ascops_host/log.h"

namespace Ops::Base {

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }
inline uint32_t GetSectorCacheLineSize(const void*) { return 128; }
inline uint32_t GetNddmaDcacheSize(const void*) { return 8192; }
inline uint32_t GetSimtMaxThreadNum(const void*) { return 2048; }
inline uint32_t GetSimtMaxDCacheSize(const void*) { return 128 << 10; }

inline uint32_t GetAivCoreNum(const void*) {
  return platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAiv();
}

inline uint32_t GetAicCoreNum(const void*) {
  return platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAic();
}

inline uint32_t GetWorkspaceSize(const void*) {
  return platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize();
}

inline uint32_t GetUbSize(const void*) {
  uint64_t size = 0;
  platform_ascendc::PlatformAscendC(nullptr).GetCoreMemSize(platform_ascendc::CoreMemType::UB,
                                                            size);
  return size;
}

}  // namespace Ops::Base
