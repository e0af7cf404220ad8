#pragma once

#include <cstdint>

struct ZooTiling {
  uint32_t count;
  int32_t number;  // What it means is each operator's own.
};

enum Flaw {
  kNone,
  kTail,
  kReuse,
  kHostCrash,
  kHang,
  kResult,
  kPadding,
  kRefusal,
  kValues,
  kDeath,
  kAssertion
};
