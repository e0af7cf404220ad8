// The types and options that a Matmul object is declared with.
#pragma once

#include "highlevel/tilings.h"
#include "kernel_operator.h"

enum class CubeFormat { ND, NZ, ND_ALIGN, VECTOR, COLUMN_MAJOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 15,
};

struct MatmulConfig {
  bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
  uint32_t basicM = 0, basicN = 0, basicK = 0;
  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
  bool intrinsicsCheck = false, isNBatch = false, isBiasBatch = true, isPartialOutput = false;
  bool enableMixDualMaster = false, isEnableChannelSplit = false, enableRelu = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;

  // A call that is switched off has no code on the chip.
  bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
  bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  IterateMode iterateMode = ITERATE_MODE_DEFAULT;

  // The rest tune how the vendor's library loads and overlaps its work, and change no result.
  bool doSpecialBasicBlock = false, doIBShareNorm = false, doSpecialMDL = false;
  bool enVecND2NZ = false, enUnitFlag = true, enableInit = true, enableReuse = true;
  bool enableUBReuse = true, enableL1CacheUB = false, enableDoubleCache = false;
  bool enableStaticPadZeros = false, enableKdimReorderLoad = false;
  bool enableL1BankConflictOptimise = false, isA2B2Shared = false, isCO1Shared = false;
  uint32_t doMTE2Preload = 0, stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
  uint32_t sharedCO1BufferSize = 64 * 1024;
  BatchMode batchMode = BatchMode::NONE;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  // For chips other than these two.
  bool isPerTensor = false, hasAntiQuantOffset = false, intraBlockPartSum = false;
};

constexpr MatmulConfig GetNormalConfig(bool long_rows = false, bool batch_loop = false,
                                       bool by_vectors = false,
                                       BatchMode batch = BatchMode::BATCH_LESS_THAN_L1,
                                       bool reuse = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                                       bool unit_flag = true, bool dual_master = false,
                                       BatchOutMode batch_out = BatchOutMode::SINGLE_BATCH) {
  MatmulConfig c;
  c.doNorm = true, c.intrinsicsCheck = long_rows, c.isNBatch = batch_loop;
  c.enVecND2NZ = by_vectors, c.batchMode = batch, c.enableReuse = reuse, c.iterateOrder = order;
  c.scheduleType = schedule, c.enUnitFlag = unit_flag, c.enableMixDualMaster = dual_master;
  c.bmmOutMode = batch_out;
  return c;
}

constexpr MatmulConfig GetMDLConfig(bool long_rows = false, bool batch_loop = false,
                                    uint32_t preload = 0, bool by_vectors = false,
                                    bool per_tensor = false, bool has_offset = false,
                                    bool unit_flag = false, bool reuse = true, bool reuse_ub = true,
                                    bool cache_ub = false, bool dual_master = false,
                                    bool reorder = false) {
  MatmulConfig c;
  c.doMultiDataLoad = true, c.intrinsicsCheck = long_rows, c.isNBatch = batch_loop;
  c.doMTE2Preload = preload, c.enVecND2NZ = by_vectors, c.isPerTensor = per_tensor;
  c.hasAntiQuantOffset = has_offset, c.enUnitFlag = unit_flag, c.enableReuse = reuse;
  c.enableUBReuse = reuse_ub, c.enableL1CacheUB = cache_ub, c.enableMixDualMaster = dual_master;
  c.enableKdimReorderLoad = reorder;
  return c;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool long_rows = false, bool batch_loop = false,
                                           uint32_t preload = 0, bool by_vectors = false,
                                           bool per_tensor = false, bool has_offset = false) {
  MatmulConfig c = GetMDLConfig(long_rows, batch_loop, preload, by_vectors, per_tensor, has_offset);
  c.doMultiDataLoad = false, c.doSpecialMDL = true;
  return c;
}

constexpr MatmulConfig GetIBShareNormConfig(bool long_rows = false, bool batch_loop = false,
                                            bool by_vectors = false,
                                            BatchMode batch = BatchMode::BATCH_LESS_THAN_L1,
                                            bool double_cache = false, bool unit_flag = true) {
  MatmulConfig c = GetNormalConfig(long_rows, batch_loop, by_vectors, batch);
  c.doNorm = false, c.doIBShareNorm = true;
  c.enableDoubleCache = double_cache, c.enUnitFlag = unit_flag;
  return c;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool long_rows = false,
                                      bool batch_loop = false,
                                      BatchMode batch = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig c = GetNormalConfig(long_rows, batch_loop, false, batch);
  c.doNorm = false, c.doBasicBlock = true, c.basicM = m, c.basicN = n, c.basicK = k;
  return c;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(),
                              CFG_IBSHARE_NORM = GetIBShareNormConfig(),
                              MM_CFG_BB = GetBasicConfig(0, 0, 0);

struct MatmulShapeParams {
  constexpr void ApplyTo(MatmulConfig& c) const {
    c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
    c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
  }

  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};

struct MatmulQuantParams {
  constexpr void ApplyTo(MatmulConfig& c) const {
    c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset;
  }

  bool isPerTensor = false, hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  constexpr void ApplyTo(MatmulConfig& c) const {
    c.isNBatch = isNBatch, c.batchMode = batchMode;
    c.isBiasBatch = isBiasBatch, c.bmmOutMode = bmmOutMode;
  }

  bool isNBatch = false;
  BatchMode batchMode = BatchMode::NONE;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
  constexpr void ApplyTo(MatmulConfig& c) const {
    c.intrinsicsCheck = intrinsicsLimit, c.enVecND2NZ = enVecND2NZ;
    c.enableDoubleCache = enableDoubleCache, c.enableL1CacheUB = enableL1CacheUB;
    c.doMTE2Preload = doMTE2Preload, c.iterateOrder = iterateOrder, c.scheduleType = scheduleType;
    c.enableReuse = enableReuse, c.enableUBReuse = enableUBReuse;
    c.isPartialOutput = isPartialOutput, c.isA2B2Shared = isA2B2Shared;
    c.isEnableChannelSplit = isEnableChannelSplit, c.enableKdimReorderLoad = enableKdimReorderLoad;
    c.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
  }

  bool intrinsicsLimit = false, enVecND2NZ = false;
  bool enableDoubleCache = false, enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true, enableUBReuse = true, isPartialOutput = false, isA2B2Shared = false;
  bool isEnableChannelSplit = false, enableKdimReorderLoad = false;
  bool enableL1BankConflictOptimise = false;
};

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
  constexpr MatmulConfig kEach[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
  MatmulConfig config = kEach[int(mode)];
  (params.ApplyTo(config), ...);
  return config;
}

// A field that is -1 comes from the tiling that the kernel passes.
struct MatmulApiStaticTiling {
#define ASCOPS_FIELD(Type, name) Type name = -1;
  ASCOPS_FIELDS_TCubeTiling(, ASCOPS_FIELD)
#undef ASCOPS_FIELD
      MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

template <TPosition position, CubeFormat cube_format, typename Type, bool may_transpose = false,
          LayoutMode layout_mode = LayoutMode::NONE, bool shared = false,
          TPosition source = TPosition::GM>
struct MatmulType {
  using T = Type;
  static constexpr TPosition pos = position, srcPos = source;
  static constexpr CubeFormat format = cube_format;
  static constexpr LayoutMode layout = layout_mode;
  static constexpr bool isTrans = may_transpose, ibShare = shared;
};

inline constexpr int32_t DEFAULT_C0_SIZE = 32;

// What L0C holds, for operands of that type.
template <typename T>
struct GetMmDstType {
  using Type = Std::conditional_t<Std::is_same_v<T, int8_t>, int32_t, float>;
};

// One step of each operand in L1, twice if there is room.
template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1_bytes = 512 * 1024) {
  const auto known = [](uint32_t size) { return size ? int32_t(size) : -1; };
  MatmulApiStaticTiling t;
  t.cfg = config;
  t.singleCoreM = known(config.singleCoreM), t.singleCoreN = known(config.singleCoreN);
  t.singleCoreK = known(config.singleCoreK);
  t.baseM = known(config.basicM), t.baseN = known(config.basicN), t.baseK = known(config.basicK);
  const int64_t a = int64_t{config.basicM} * config.basicK * sizeof(typename A::T);
  const int64_t b = int64_t{config.basicN} * config.basicK * sizeof(typename B::T);
  const int64_t bias = config.enableSetBias * config.basicN * sizeof(typename Bias::T);
  t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0C = 1;
  t.depthA1 = t.depthB1 = 2 * (a + b) + bias <= l1_bytes ? 2 : 1;
  t.dbL0A = a <= 32 * 1024 ? 2 : 1, t.dbL0B = b <= 32 * 1024 ? 2 : 1;
  return t;
}

// Lengths and the gap count 32 bytes of L0C, where a burst is a strip of 16 columns.
struct DataCopyOutParams {
  uint16_t cBurstNum, burstLen, srcStride;
  uint32_t dstStride;
  uint16_t oriNSize;
  bool enUnitFlag;
  uint64_t quantScalar, cbufWorkspaceAddr;
};

namespace detail {
using StoreTile = void (*)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t,
                           uint64_t);
using FetchTile = void (*)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t,
                           uint64_t);
}  // namespace detail

template <detail::StoreTile store = nullptr, detail::FetchTile fetch_a = nullptr,
          detail::FetchTile fetch_b = nullptr>
struct MatmulCallBackFunc {
  static constexpr detail::StoreTile DataCopyOutPtr = store;
  static constexpr detail::FetchTile CopyA1Ptr = fetch_a, CopyB1Ptr = fetch_b;
};

namespace Impl::Detail {

// Which tiles are computed, or which half of each a vector core is given.
enum class Part { kAll, kUpper, kLower, kHalfOfRows, kHalfOfColumns };

#define ASCOPS_POLICY(Name, part)             \
  template <const auto&, typename...>         \
  struct Name {                               \
    static constexpr Part kPart = Part::part; \
  };
ASCOPS_POLICY(MatmulPolicy, kAll)
ASCOPS_POLICY(NBuffer33MatmulPolicy, kAll)  // It changes only the loading.
ASCOPS_POLICY(TrianUpperMatmulPolicy, kUpper)
ASCOPS_POLICY(TrianLowerMatmulPolicy, kLower)
ASCOPS_POLICY(SplitMMatmulPolicy, kHalfOfRows)
ASCOPS_POLICY(SplitNMatmulPolicy, kHalfOfColumns)
#undef ASCOPS_POLICY

}  // namespace Impl::Detail

using ::CubeFormat, ::LayoutMode, ::BatchMode, ::IterateOrder, ::ScheduleType, ::IterateMode;
using ::GetBasicConfig, ::CFG_NORM, ::CFG_MDL, ::CFG_IBSHARE_NORM;
using ::GetNormalConfig, ::GetMDLConfig, ::GetSpecialMDLConfig, ::GetIBShareNormConfig;
using ::MatmulConfig, ::MatmulConfigMode, ::MatmulApiStaticTiling, ::GetMMConfig;
using ::MatmulShapeParams, ::MatmulQuantParams, ::MatmulBatchParams, ::MatmulFuncParams;
using tiling::TCubeTiling;

}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(Default) \
  template <const auto&, typename...>     \
  class MATMUL_POLICY = AscendC::Impl::Detail::Default
