// The high-level library's tiling structs in host code, and the functions that fill them in.
#pragma once

#include <cstring>

#include "ascops_host/platform.h"
#include "ascops_host/types.h"
#include "highlevel/configs.h"
#include "highlevel/tiling_names.h"

// As fields of a struct that is declared by macros. A kernel knows each by the same name.
namespace optiling {

#define ASCOPS_FIELD(Type, name)                 \
  Type get_##name() const { return plain.name; } \
  void set_##name(Type value) { plain.name = value; }
#define ASCOPS_COUNT(name) ASCOPS_FIELD(uint32_t, name)
#define ASCOPS_TILING(Name)                                                \
  struct Name {                                                            \
    AscendC::tiling::Name plain;                                           \
    static constexpr const char* kAscopsName = #Name;                      \
    operator AscendC::tiling::Name&() { return plain; }                    \
    size_t GetDataSize() const { return sizeof plain; }                    \
    void SaveToBuffer(void* to, size_t capacity) const {                   \
      if (capacity >= sizeof plain) std::memcpy(to, &plain, sizeof plain); \
    }                                                                      \
    ASCOPS_FIELDS_##Name(ASCOPS_COUNT, ASCOPS_FIELD)                       \
  };
ASCOPS_TILINGS(ASCOPS_TILING)
#undef ASCOPS_FIELD
#undef ASCOPS_COUNT
#undef ASCOPS_TILING

}  // namespace optiling

namespace ascops::highlevel {

// An axis that the shape lacks has one element.
inline uint32_t Axis(const ge::Shape& shape, size_t axis) {
  return axis < shape.GetDimNum() ? shape.GetDim(axis) : 1;
}

inline AscendC::tiling::SoftMaxTiling SoftMaxTilingFor(const ge::Shape& shape, uint32_t bytes) {
  uint32_t rows = 1;
  for (size_t axis = 0; axis + 1 < shape.GetDimNum(); ++axis) rows *= shape.GetDim(axis);
  return SoftMaxTilingFor(rows, Axis(shape, shape.GetDimNum() - 1), bytes);
}

template <typename Tiling>
void SetRows(Tiling& tiling, const ge::Shape& padded, uint32_t columns) {
  tiling = {};
  tiling.bLength = Axis(padded, 0), tiling.sLength = Axis(padded, 1);
  tiling.hLength = Axis(padded, 2), tiling.originalHLength = columns;
}

// From the shape {B, S, H with its padding, H}.
template <typename Tiling>
void SetRows(Tiling& tiling, const ge::Shape& shape) {
  SetRows(tiling, shape, Axis(shape, shape.GetDimNum() > 3 ? 3 : 2));
}

}  // namespace ascops::highlevel

// The parameters with no names decide how the vendor's library cuts its work, and have no effect.
namespace AscendC {

namespace highlevel = ascops::highlevel;

inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t,
                              tiling::SoftMaxTiling& tiling) {
  tiling = highlevel::SoftMaxTilingFor(shape, bytes);
}

inline void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t,
                                  tiling::SoftMaxTiling& tiling, bool = false) {
  tiling = highlevel::SoftMaxTilingFor(shape, bytes);
}

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t, uint32_t bytes, uint32_t,
                                     tiling::SoftMaxTiling& tiling, bool, bool = false,
                                     bool = false) {
  tiling = highlevel::SoftMaxTilingFor(shape, bytes);
}

inline void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t,
                                 tiling::LogSoftMaxTiling& tiling) {
  const tiling::SoftMaxTiling same = highlevel::SoftMaxTilingFor(shape, bytes);
  std::memcpy(static_cast<void*>(&tiling), &same, sizeof tiling);
}

inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t bytes = 2) {
  const uint32_t columns = tiling.splitK;
  return tiling.splitM % 8 == 0 && columns % 64 == 0 && columns < 2048 && columns * bytes >= 256;
}

#define ASCOPS_ROWS(function, Name)                                                              \
  inline void function(const ge::Shape& shape, uint32_t, uint32_t, bool, tiling::Name& tiling) { \
    highlevel::SetRows(tiling, shape);                                                           \
  }
ASCOPS_ROWS(GetLayerNormNDTilingInfo, LayerNormTiling)
ASCOPS_ROWS(GetLayerNormNDTillingInfo, LayerNormTiling)  // The older spelling.
ASCOPS_ROWS(GetLayerNormGradNDTilingInfo, LayerNormGradTiling)
ASCOPS_ROWS(GetLayerNormGradBetaNDTilingInfo, LayerNormGradBetaTiling)
#undef ASCOPS_ROWS

inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool,
                                     tiling::LayerNormSeparateTiling& tiling) {
  tiling = {highlevel::Axis(shape, 0), highlevel::Axis(shape, 1)};
}

inline bool GetRmsNormTilingInfo(const ge::Shape& padded, const ge::Shape& shape, uint32_t,
                                 uint32_t, tiling::RmsNormTiling& tiling, bool = false) {
  highlevel::SetRows(tiling, padded, highlevel::Axis(shape, 2));
  return padded.GetDimNum() == 3 && shape.GetDimNum() == 3;
}

inline bool GetDeepNormTilingInfo(const ge::Shape& padded, const ge::Shape& shape, uint32_t,
                                  uint32_t, bool, bool, tiling::DeepNormTiling& tiling) {
  highlevel::SetRows(tiling, padded, highlevel::Axis(shape, 2));
  return padded.GetDimNum() == 3 && shape.GetDimNum() == 3;
}

inline bool GetBatchNormNDTilingInfo(const ge::Shape& padded, const ge::Shape& shape, uint32_t,
                                     uint32_t, bool, tiling::BatchNormTiling& tiling,
                                     bool = false) {
  tiling = {highlevel::Axis(shape, 0), highlevel::Axis(padded, 1) * highlevel::Axis(padded, 2)};
  return padded.GetDimNum() == 3 && shape.GetDimNum() == 3;
}

inline void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t bytes, bool,
                                     uint32_t groups, tiling::GroupNormTiling& tiling) {
  const uint32_t channels = highlevel::Axis(shape, 1), each = groups ? channels / groups : 0;
  const uint32_t plane = highlevel::Axis(shape, 2) * highlevel::Axis(shape, 3);
  const uint32_t pitch = bytes ? (plane * bytes + 31) / 32 * 32 / bytes : 0;
  tiling = {highlevel::Axis(shape, 0), channels, plane, groups, each, pitch, each * pitch};
}

inline void PadTilingFunc(const ge::Shape& padded, const ge::Shape& shape, uint32_t, uint32_t,
                          tiling::PadTiling& tiling) {
  tiling = {highlevel::Axis(padded, 0), highlevel::Axis(padded, 1), highlevel::Axis(shape, 1)};
}

inline void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t,
                            tiling::UnPadTiling& tiling) {
  tiling = {highlevel::Axis(shape, 0), highlevel::Axis(shape, 1)};
}

// TopK is told its shape by its other arguments, so this only judges it.
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t,
                           int32_t k, uint32_t, bool, TopKMode mode, bool,
                           tiling::TopkTiling& tiling) {
  tiling = {};
  return inner % 32 == 0 && k <= inner && (mode == TOPK_NORMAL || inner == 32);
}

}  // namespace AscendC
