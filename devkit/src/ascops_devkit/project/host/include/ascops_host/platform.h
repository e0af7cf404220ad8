// The chip, as host code asks about it. Header only.
#pragma once

#include <cstdint>
#include <string>

namespace ascops::host {

// An `ascops.Platform`. Whatever runs host code sets it first.
struct Chip {
  uint32_t arch = 3510, cores = 64, cube_cores = 32;
  uint64_t ub_bytes = 253952;

  bool Is950() const { return arch == 3510; }
  // The 910B's platform leaves out the 8 KiB that some calls use as scratch space.
  uint64_t WholeUb() const { return ub_bytes + (Is950() ? 0 : 8192); }
};

inline Chip chip;

}  // namespace ascops::host

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xffff,
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  uint32_t GetCoreNum() const { return ascops::host::chip.cores; }

  uint32_t GetCoreNumByType(const std::string& type) const {
    if (type.compare("AiCore") != 0) return GetCoreNum();
    const uint32_t pairs = (GetCoreNum() + 1) / 2, cubes = ascops::host::chip.cube_cores;
    return cubes < pairs ? cubes : pairs;
  }

  void GetLocalMemSize(LocalMemType type, uint64_t& size) const {
    const bool newer = ascops::host::chip.Is950();
    size = 0;
    if (type == LocalMemType::L0_A || type == LocalMemType::L0_B) size = 64 << 10;
    if (type == LocalMemType::L0_C) size = (newer ? 256 : 128) << 10;
    if (type == LocalMemType::L1) size = 512 << 10;
    if (type == LocalMemType::UB) size = ascops::host::chip.WholeUb();
    // These two differ among the models of a chip.
    if (type == LocalMemType::L2) size = (newer ? 128 : 192) << 20;
    if (type == LocalMemType::HBM) size = uint64_t{64} << 30;
  }

  // It knows the chip's names alone, and is false for any other key.
  bool GetPlatformRes(const std::string& section, const std::string& key,
                      std::string& value) const {
    const bool newer = ascops::host::chip.Is950();
    const char* const known[][2] = {{"SoC_version", newer ? "Ascend950PR_9589" : "Ascend910B1"},
                                    {"Short_SoC_version", newer ? "Ascend950" : "Ascend910B"},
                                    {"NpuArch", newer ? "3510" : "2201"}};
    for (const auto& each : known) {
      if (section.compare("version") == 0 && key.compare(each[0]) == 0) {
        value = each[1];
        return true;
      }
    }
    return false;
  }

  bool GetPlatformResWithLock(const std::string& section, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(section, key, value);
  }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_55,
  ASCEND910_93,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION = 99999,
};

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos*) {}

  uint32_t GetCoreNum() const { return infos_.GetCoreNum(); }
  uint32_t GetCoreNumAiv() const { return infos_.GetCoreNum(); }
  uint32_t GetCoreNumAic() const { return infos_.GetCoreNumByType("AiCore"); }
  uint32_t GetCoreNumVector() const { return 0; }
  uint32_t GetVecRegLen() const { return ascops::host::chip.Is950() ? 256 : 0; }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
  NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(ascops::host::chip.arch); }

  SocVersion GetSocVersion() const {
    return ascops::host::chip.Is950() ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
  }

  void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
    infos_.GetLocalMemSize(static_cast<fe::LocalMemType>(type), size);
    if (type == CoreMemType::FB) size = ascops::host::chip.Is950() ? 4096 : 2048;
    if (type == CoreMemType::BT) size = ascops::host::chip.Is950() ? 4096 : 1024;
    if (type != CoreMemType::UB) return;
    const uint64_t kept = reserved_ + (ascops::host::chip.Is950() ? 0 : 256);
    size = size > kept ? size - kept : 0;
  }

  void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << static_cast<int>(size); }

  // A block of a mixed kernel is a cube core with its vector cores.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    if (cubes == 0 || vectors < cubes) return slices;
    return (slices + vectors / cubes - 1) / (vectors / cubes);
  }
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    return CalcTschNumBlocks(slices, cubes, vectors);
  }

 private:
  fe::PlatFormInfos infos_;
  uint64_t reserved_ = 0;
};

struct PlatformAscendCManager {
  // The chip is the one that the code is run for, whatever name is given.
  static PlatformAscendC* GetInstance(const char* = nullptr) {
    static PlatformAscendC platform(nullptr);
    return &platform;
  }
};

}  // namespace platform_ascendc
