// The registers of one cube core.
#pragma once

#include <optional>

#include "memory/places.h"
#include "model/cube.h"

namespace ascops::checker {

// Stands for 512 bytes of L0C. Mmad waits for it to be down, and Fixpipe for it to be up.
struct UnitFlag {
  bool up = false;
  SiteId changed_at = 0;
  Clock clock = {};
};

struct CubeState {
  std::optional<FeatureMap> map;
  std::optional<uint64_t> padding;
  Repetition repetition;
  int64_t boundary = 0;

  bool hf32 = false;
  AscendC::HF32TransMode hf32_ties = AscendC::HF32TransMode::NEAREST_EVEN;
  std::vector<UnitFlag> unit_flags;

  // For DataCopyCO12DstParams.
  struct Matrices {
    int64_t count, src_stride, dst_stride;
  };
  std::optional<Matrices> matrices;
  std::optional<uint64_t> scale;
  std::optional<LocalView> scales;
};

}  // namespace ascops::checker
