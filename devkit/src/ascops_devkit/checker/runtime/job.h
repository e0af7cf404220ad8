// What a run is asked to do.
#pragma once

#include <string>
#include <vector>

#include "model/model.h"
#include "sites.h"

namespace ascops::checker {

// The sizes of one processor. Its `arch` picks the Chip whose rules apply.
struct Platform {
  std::string name;
  int32_t arch, cores;
  int64_t ub_bytes, simt_ub_bytes;
  int32_t max_threads;
};

enum class Role : int32_t { kInput, kOutput, kUpdated, kWorkspace };

// One of the caller's arrays. Kernels work on a copy.
struct Array {
  std::string name;
  Role role;
  uint8_t* data;  // Null for workspace.
  int64_t bytes;
  const uint8_t* gaps;  // For a strided array, 1 for each byte between its elements; else null.
  std::vector<int32_t> members =
      {};  // Of a list's table: earlier arrays, which its last words point to.
  // A program's device memory lasts between runs, and may hold pointers to itself. So its copy lies
  // at the address that the program knows, and model/byte_state.h says what each byte holds.
  uintptr_t address = 0;
  uint8_t* state = nullptr;
};

struct Library {
  const Entry* entry;
  Image image;
};

struct Launch {
  struct Argument {
    int32_t array;  // -1 for a value.
    std::string value;
  };

  const Library* library;
  std::vector<Argument> arguments;
  int32_t cores;
  int64_t declared_ub_bytes;  // -1 if not declared.
  uint64_t tiling_key;
  bool auto_sync;
  bool vector_only;  // Whether the entry is marked __vector__.
};

struct Job {
  Platform platform;
  std::vector<Array> arrays;
  std::vector<Launch> launches;
  bool padded;  // Whether each array is an allocation of its own, with what the chip adds to one.
  bool strict;  // Whether a warning, too, keeps the arrays from being written.
};

}  // namespace ascops::checker
