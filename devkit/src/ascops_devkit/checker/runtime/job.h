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
  int32_t cube_cores;
  int64_t l1_bytes, l0a_bytes, l0b_bytes, l0c_bytes, bias_bytes;
};

// The kinds of core.
enum class Kind : uint8_t { kVector, kCube };
constexpr int kKinds = 2;

// The memories that a core has to itself.
enum class Space : uint8_t { kUb, kL1, kL0a, kL0b, kL0c, kBias, kFixpipe, kNone };
constexpr int kSpaces = int(Space::kNone);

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

  // A core's index counts through the blocks, and in each the cube core comes first.
  int32_t Width() const { return cubes + vectors; }
  int32_t Cores() const { return blocks * Width(); }
  int32_t IndexOf(Kind kind, int32_t number) const {
    return kind == Kind::kCube ? number * Width()
                               : number / vectors * Width() + cubes + number % vectors;
  }
  Kind KindOf(int32_t index) const { return index % Width() < cubes ? Kind::kCube : Kind::kVector; }
  // What GetBlockIdx gives there.
  int32_t NumberOf(int32_t index) const {
    const int32_t block = index / Width();
    return KindOf(index) == Kind::kCube ? block : block * vectors + index % Width() - cubes;
  }
  int32_t Count(Kind kind) const { return blocks * (kind == Kind::kCube ? cubes : vectors); }
  int32_t BlocksAtOnce(const Platform& platform) const {
    return std::min(cubes ? platform.cube_cores : INT32_MAX,
                    vectors ? platform.cores / vectors : INT32_MAX);
  }

  const Library* libraries[kKinds];
  std::vector<Argument> arguments;
  int32_t blocks;
  int32_t cubes, vectors;           // In a block.
  int64_t declared_bytes[kSpaces];  // -1 if not declared.
  uint64_t tiling_key;
  bool auto_sync;
  bool has_barrier;  // Whether its type of task lets cores signal each other.
};

struct Job {
  Platform platform;
  std::vector<Array> arrays;
  std::vector<Launch> launches;
  bool padded;  // Whether each array is an allocation of its own, with what the chip adds to one.
  bool strict;  // Whether a warning, too, keeps the arrays from being written.
};

}  // namespace ascops::checker
