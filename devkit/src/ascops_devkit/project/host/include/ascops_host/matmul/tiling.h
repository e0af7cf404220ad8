// The classes that give a Matmul object its tiling. A setter gives 0, or -1 for a bad value.
#pragma once

#include <cstdio>

#include "ascops_host/library_tilings.h"
#include "ascops_host/matmul/choice.h"

namespace matmul_tiling {

class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() : MatmulApiTilingBase(platform_ascendc::PlatformAscendC(nullptr)) {}

  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform) {
    using Memory = platform_ascendc::CoreMemType;
    const auto size = [&](Memory memory) {
      uint64_t bytes;
      platform.GetCoreMemSize(memory, bytes);
      return int64_t(bytes);
    };
    request_.room = chip_ = {size(Memory::L1),   size(Memory::L0_A), size(Memory::L0_B),
                             size(Memory::L0_C), size(Memory::UB),   size(Memory::BT)};
  }

  explicit MatmulApiTilingBase(const PlatformInfo& info) {
    const int64_t bias = info.socVersion == platform_ascendc::SocVersion::ASCEND950 ? 4096 : 1024;
    request_.room = chip_ = {int64_t(info.l1Size),  int64_t(info.l0ASize), int64_t(info.l0BSize),
                             int64_t(info.l0CSize), int64_t(info.ubSize),  bias};
  }

  int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    request_.a = {position, format, type, transposed != (format == CubeFormat::COLUMN_MAJOR)};
    return 0;
  }
  int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    request_.b = {position, format, type, transposed != (format == CubeFormat::COLUMN_MAJOR)};
    return 0;
  }
  int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
    request_.c = {position, format, type};
    return 0;
  }
  int32_t SetBiasType(TPosition position, CubeFormat format, DataType type) {
    request_.bias = {position, format, type};
    return 0;
  }

  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    if (m < 1 || n < 1 || ka < 1 || kb < 1) return -1;
    request_.m.whole = m, request_.n.whole = n, request_.k.whole = ka, request_.kb = kb;
    return 0;
  }
  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(&Extent::shape, m, n, k); }
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    if ((m > 0 && m % 16) || (n > 0 && n % 16)) return -1;
    // The documents take no baseK, and do not say that one is refused.
    return Set(&Extent::base, m, n, k == 0 ? 0 : -1);
  }

  int32_t EnableBias(bool on = false) {
    request_.has_bias = on;
    return 0;
  }
  int32_t SetBias(bool on = false) { return EnableBias(on); }
  int32_t SetDequantType(DequantType type) {
    request_.has_scales = type == DequantType::TENSOR;
    return 0;
  }
  int32_t SetTraverse(MatrixTraverse traverse) {
    request_.traverse = traverse;
    return 0;
  }
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias = -1) {
    if (l1 < -1 || l0c < -1 || ub < -1 || bias < -1) return -1;
    const auto within = [](int64_t given, int64_t all) {
      return given < 0 || given > all ? all : given;
    };
    request_.room.l1 = within(l1, chip_.l1), request_.room.l0c = within(l0c, chip_.l0c);
    request_.room.ub = within(ub, chip_.ub), request_.room.bias = within(bias, chip_.bias);
    return 0;
  }

  // Only the order matters here: the rest says how the vendor's library loads its operands.
  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    if (params.traverse != MatrixTraverse::NOSET) request_.traverse = params.traverse;
  }
  void SetMatmulConfigParams(int32_t type = 1, bool cache_ub = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverse = MatrixTraverse::NOSET,
                             bool by_vectors = false) {
    SetMatmulConfigParams({type, cache_ub, schedule, traverse, by_vectors});
  }

  // The documents reserve these three, which have no effect yet.
  int32_t SetMadType(MatrixMadType) { return 0; }
  int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
  int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1,
                        int32_t = -1) {
    return 0;
  }

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    tiling_.ALayoutInfoB = b, tiling_.ALayoutInfoS = s, tiling_.ALayoutInfoN = n;
    tiling_.ALayoutInfoG = g, tiling_.ALayoutInfoD = d;
    return std::min({b, s, n, g, d}) > 0 ? 0 : -1;
  }
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    tiling_.BLayoutInfoB = b, tiling_.BLayoutInfoS = s, tiling_.BLayoutInfoN = n;
    tiling_.BLayoutInfoG = g, tiling_.BLayoutInfoD = d;
    return std::min({b, s, n, g, d}) > 0 ? 0 : -1;
  }
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    tiling_.CLayoutInfoB = b, tiling_.CLayoutInfoS1 = s, tiling_.CLayoutInfoN = n;
    tiling_.CLayoutInfoG = g, tiling_.CLayoutInfoS2 = d;
    return std::min({b, s, n, g, d}) > 0 ? 0 : -1;
  }
  int32_t SetBatchInfoForNormal(int32_t batch_a, int32_t batch_b, int32_t m, int32_t n, int32_t k) {
    return SetALayout(batch_a, m, 1, 1, k) | SetBLayout(batch_b, n, 1, 1, k) |
           SetCLayout(std::max(batch_a, batch_b), m, 1, 1, n);
  }
  int32_t SetBatchNum(int32_t batch) {
    tiling_.BatchNum = batch;
    return batch > 0 ? 0 : -1;
  }

  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    const char* const why = ascops::host::product::Choose(request_, tiling_);
    chosen_ = !why;
    if (why) std::fprintf(stderr, "MatmulApi Tiling: %s\n", why);
    if (chosen_) tiling = tiling_;
    return chosen_ ? 0 : -1;
  }

  int32_t GetBaseM() const { return chosen_ ? tiling_.baseM : -1; }
  int32_t GetBaseN() const { return chosen_ ? tiling_.baseN : -1; }
  int32_t GetBaseK() const { return chosen_ ? tiling_.baseK : -1; }
  // No tiling of ours is laid out for it.
  bool EnableL1BankConflictOptimise() const { return false; }

 protected:
  using Extent = ascops::host::product::Extent;

  // -1 leaves a size to be chosen.
  int32_t Set(int64_t Extent::* size, int32_t m, int32_t n, int32_t k) {
    if (!m || !n || !k || std::min({m, n, k}) < -1) return -1;
    request_.m.*size = m, request_.n.*size = n, request_.k.*size = k;
    return 0;
  }

  int32_t CountCores(int32_t& all, int32_t& along_m, int32_t& along_n) const {
    if (!chosen_) return -1;
    all = tiling_.usedCoreNum;
    along_m = ascops::host::product::Parts(request_.m.Size(), tiling_.singleCoreM);
    along_n = ascops::host::product::Parts(request_.n.Size(), tiling_.singleCoreN);
    return 0;
  }

  ascops::host::product::Request request_;
  ascops::host::product::Room chip_;
  AscendC::tiling::TCubeTiling tiling_;
  bool chosen_ = false;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores) {
    if (cores < 1 || cores > UINT16_MAX) return -1;
    request_.cores = cores;
    return 0;
  }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return Set(&Extent::single, m, n, k);
  }
  int32_t SetSingleRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1,
                         int32_t least_m = -1, int32_t least_n = -1, int32_t least_k = -1) {
    return Set(&Extent::most, most_m, most_n, most_k) |
           Set(&Extent::least, least_m, least_n, least_k);
  }
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) {
    return Set(&Extent::multiple, m ? m : -1, n ? n : -1, k ? k : -1);
  }
  void EnableMultiCoreSplitK(bool on) { request_.splits_k = on; }
  void SetSplitK(bool on) { EnableMultiCoreSplitK(on); }

  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    if (!chosen_) return -1;
    m = tiling_.singleCoreM, n = tiling_.singleCoreN, k = tiling_.singleCoreK;
    return 0;
  }
  int32_t GetCoreNum(int32_t& all, int32_t& along_m, int32_t& along_n) const {
    return CountCores(all, along_m, along_n);
  }
};

// One core does the whole batch.
class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return Set(&Extent::single, m, n, k);
  }
  int32_t GetCoreNum(int32_t& all, int32_t& along_m, int32_t& along_n, int32_t& batch_m,
                     int32_t& batch_n) const {
    batch_m = batch_n = 1;
    return CountCores(all, along_m, along_n);
  }
};

}  // namespace matmul_tiling

#define ASCOPS_SPACE(Name)                                                \
  inline int32_t Name(AscendC::tiling::TCubeTiling& tiling,               \
                      matmul_tiling::SysTilingTempBufSize& size) {        \
    size = {tiling.transLength, tiling.shareL1Size, tiling.shareL0CSize}; \
    return tiling.baseM > 0 ? 0 : -1;                                     \
  }
ASCOPS_SPACE(MatmulGetTmpBufSize)
ASCOPS_SPACE(MatmulGetTmpBufSizeV2)
ASCOPS_SPACE(MultiCoreMatmulGetTmpBufSize)
ASCOPS_SPACE(MultiCoreMatmulGetTmpBufSizeV2)
ASCOPS_SPACE(BatchMatmulGetTmpBufSize)
ASCOPS_SPACE(BatchMatmulGetTmpBufSizeV2)
#undef ASCOPS_SPACE
