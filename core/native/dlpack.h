// What we use of DLPack's binary interface, version 1: https://dmlc.github.io/dlpack/latest/
#pragma once

#include <cstdint>

namespace dlpack {

constexpr uint32_t kMajor = 1;
constexpr int32_t kCpu = 1;
constexpr char kExchange[] = "dlpack_exchange_api";  // The name of its capsule.

enum Code : uint8_t { kInt = 0, kUnsigned = 1, kFloat = 2, kBfloat = 4, kBool = 6 };

struct Tensor {
  void* data;
  int32_t device_type, device;
  int32_t rank;
  Code code;
  uint8_t bits;
  uint16_t lanes;
  int64_t *shape, *strides;  // Strides count elements.
  uint64_t byte_offset;
};

struct Managed {
  uint32_t major, minor;
  void* owner;
  void (*release)(Managed*);
  uint64_t flags;
  Tensor tensor;
};

// Each function gives 0, or else sets a Python error.
struct Exchange {
  uint32_t major, minor;
  const void *older, *allocate, *export_managed;
  int (*import_managed)(Managed*, void** object);
  int (*view)(void* object, Tensor*);
};

}  // namespace dlpack
