// What host code says of a matrix product, for a tiling to be chosen.
#pragma once

#include <cstdint>

#include "ascops_host/platform.h"

namespace matmul_tiling {

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  MAX,
};
enum class CubeFormat : int32_t { ND, NZ, ND_ALIGN, VECTOR, COLUMN_MAJOR };
enum class DataType : int32_t {
  DT_FLOAT,
  DT_FLOAT16,
  DT_INT8,
  DT_INT32,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_INT4 = 29,
  DT_HIFLOAT8 = 34,
  DT_FLOAT8_E5M2,
  DT_FLOAT8_E4M3FN,
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t type = 1, bool cache_ub = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool by_vectors = false)
      : mmConfigType(type),
        enableL1CacheUB(cache_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(by_vectors) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

}  // namespace matmul_tiling

namespace ascops::host::product {

using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::MatrixTraverse,
    matmul_tiling::TPosition;

struct Matrix {
  int64_t Bits() const {
    if (type == DataType::DT_FLOAT || type == DataType::DT_INT32) return 32;
    if (type == DataType::DT_FLOAT16 || type == DataType::DT_BF16) return 16;
    return type == DataType::DT_INT4 ? 4 : 8;
  }
  int64_t Bytes(int64_t elements) const { return elements * Bits() / 8; }
  // The elements of 32 bytes, and never under a fractal's 16 rows.
  int64_t Unit() const { return Bits() < 16 ? 256 / Bits() : 16; }

  TPosition position = TPosition::GM;
  CubeFormat format = CubeFormat::ND;
  DataType type = DataType::DT_FLOAT16;
  bool transposed = false;
};

// M, N or K. A size under 1 has not been given.
struct Extent {
  int64_t whole = -1, shape = -1;
  int64_t single = -1, least = -1, most = -1, multiple = -1;  // Of one core's share.
  int64_t base = -1;

  int64_t Size() const { return shape > 0 ? shape : whole; }
};

struct Room {
  int64_t l1, l0a, l0b, l0c, ub, bias;
};

struct Request {
  Matrix a, b, c{TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT}, bias = c;
  Extent m, n, k;
  int64_t kb = -1, cores = 1;
  bool has_bias = false, splits_k = false, has_scales = false;
  MatrixTraverse traverse = MatrixTraverse::NOSET;
  Room room;
};

}  // namespace ascops::host::product
