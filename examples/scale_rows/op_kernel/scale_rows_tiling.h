#pragma once

#include <cstdint>

struct ScaleRowsTiling {
  uint64_t rows;
  uint64_t columns;
  uint32_t tile;  // The most elements of a row that are in UB at once.
  float scale;
};
