// The shape that a kernel may note on a tensor. No call but GetShapeInfo reads it.
#pragma once

#include "model/hooks.h"

namespace AscendC {

constexpr uint8_t K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, sizes, rank, sizes, format) {}
  ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t original_rank,
            const uint32_t original_sizes[], DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    checker::model().Limit("a shape's rank", rank > original_rank ? rank : original_rank, 0,
                           K_MAX_DIM);
    for (int i = 0; i < rank; ++i) shape[i] = sizes[i];
    for (int i = 0; i < original_rank; ++i) originalShape[i] = original_sizes[i];
  }

  uint8_t shapeDim = 0, originalShapeDim = 0;
  DataFormat dataFormat = DataFormat::ND;
  uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
};

inline int GetShapeSize(const ShapeInfo& info) {
  int size = 1;
  for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
  return size;
}

// Not `detail`: a call on a tensor looks in its base's namespace too.
namespace shapes {

// The checker keeps the shape, so that a tensor stays quick to copy.
class Shaped {
 public:
  void SetShapeInfo(const ShapeInfo& info) {
    shape_ = checker::buffers().KeepShape(&info, sizeof(info));
  }

  ShapeInfo GetShapeInfo() const {
    ShapeInfo info;
    checker::buffers().ReadShape(shape_, &info);
    return info;
  }

  // Not part of AscendC.
  bool HasShape() const { return shape_ != 0; }

 private:
  uint32_t shape_ = 0;
};

}  // namespace shapes
}  // namespace AscendC
