// The rows of a copy.
#pragma once

#include "context.h"

namespace ascops::checker {

constexpr int64_t kMostRows = 4095;

inline void RequireRows(Context& context, const Rows& rows) {
  context.RequireAmount("blockCount", rows.count, kMostRows);
  // A count is rounded down to whole blocks, and no page forbids one that leaves none.
  if (rows.bytes == 0 && !rows.counted) context.RequireAmount("blockLen", 0, 0);
}

inline LocalView Past(LocalView tensor, int64_t bytes) {
  return {tensor.data + bytes, uint32_t(tensor.bytes - bytes), tensor.buffer};
}

inline int64_t Extent(int64_t rows, int64_t pitch, int64_t bytes) {
  return (rows - 1) * pitch + bytes;
}

// Calls visit(offset, bytes) for each row, or once if they adjoin.
template <typename Visit>
void EachRow(int64_t rows, int64_t pitch, int64_t bytes, Visit visit) {
  if (pitch == bytes) return visit(0, rows * bytes);
  for (int64_t row = 0; row < rows; ++row) visit(row * pitch, bytes);
}

}  // namespace ascops::checker
