// A stand-in: see README.md.
#pragma once

#include <stdint.h>

enum class NpuArch { DAV_2002 = 5, DAV_2201, DAV_3510 };

namespace platform_ascendc {

enum class CoreMemType { UB = 5 };

class PlatformAscendC {
 public:
  NpuArch GetCurNpuArch() const;
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const;
};

class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance();
};

}  // namespace platform_ascendc
