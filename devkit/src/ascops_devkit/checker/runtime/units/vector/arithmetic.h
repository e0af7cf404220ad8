// The values that element-wise calls compute.
#pragma once

#include "chips/types.h"

namespace ascops::checker {

struct Formula {
  Op op;
  int32_t option;  // As VectorModel::Map takes it.
  bool saturate;
  bool fused;       // A multiply and an add round once.
  bool flush;       // Subnormal operands and results become zero.
  bool keeps_nans;  // In a cast to 8 bits that saturates.
  bool then_casts;  // The result, as AddReluCast does.
  float scale;      // From int32_t to half.
};

// Elements that lie side by side, or one that stands for them all.
struct Elements {
  Type type;
  int32_t bytes;
  uint8_t* data;
  bool scalar;
};

constexpr int64_t kMostElements = 256;

// operands[0] gets the results. `index` is the first element's place in the whole call.
void Evaluate(const Formula& formula, const Elements* operands, int32_t size, int64_t count,
              int64_t index);

}  // namespace ascops::checker
