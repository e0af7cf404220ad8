// What a program's host code asks about the high-level library's calls.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <iostream>  // Programs count on the toolkit's header to bring it in.

#include "ascops_host/matmul/tiling.h"
#include "ascops_host/securec.h"
#include "ascops_host/tiling_data.h"
#include "ascops_host/tmp_sizes.h"
#include "ascops_host/types.h"
#include "tiling/platform/platform_ascendc.h"

// A program's kernels declare their tiling structs themselves, so those of its host code are not
// listed for them, as a project's are.
#undef END_TILING_DATA_DEF
#define END_TILING_DATA_DEF \
  }                         \
  ;
#undef REGISTER_TILING_DATA_CLASS
#define REGISTER_TILING_DATA_CLASS(op, Struct)

inline void ascops::host::SaveStruct(void* to, size_t capacity, const void* from, size_t size) {
  if (size > capacity) {
    std::fprintf(stderr, "SaveToBuffer was given %zu bytes for a struct of %zu\n", capacity, size);
    std::abort();
  }
  std::memcpy(to, from, size);
}
