// opbase's documented marks for shapes that a graph does not know yet.
#pragma once

#include "ascops_host/prelude.h"

namespace Ops::Base {

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) {
  return shape == gert::Shape{ge::UNKNOWN_DIM_NUM};
}

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t at = 0; at < rank; ++at) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape& shape) {
  for (size_t at = 0; at < shape.GetDimNum(); ++at) {
    if (shape[at] != ge::UNKNOWN_DIM) return false;
  }
  return !shape.IsScalar();
}

}  // namespace Ops::Base
