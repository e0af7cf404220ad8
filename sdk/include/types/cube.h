// The cube's modes, and the one description that every form of copy out of L0C comes down to.
#pragma once

#include <stdint.h>

// A V in front gives each column its own scale.
enum QuantMode_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  // The rest are the 950's.
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE,
  QF322HIF8_PRE_HYBRID,
  VQF322HIF8_PRE_HYBRID,
};

namespace AscendC {

using ::QuantMode_t;

constexpr int32_t BLOCK_CUBE = 16;  // The rows of a fractal.
constexpr uint8_t PAD_SIZE = 4;     // The length of a padList.

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

// Which of its registers an img2col load sets for itself.
struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

namespace detail {

// What Mmad adds its products to.
enum class Start : uint8_t { kZero, kBias, kSums };

// A copy out of L0C. Element (i, j) of matrix t is read at element
//   (t * src_matrix_stride + j / 16 * src_stride + i * src_row_stride) * 16 + j % 16
// and written t * dst_matrix_stride elements beyond
//   i * dst_stride + j                         for ROW_MAJOR,
//   j * dst_stride + i                         for COLUMN_MAJOR,
//   j / w * dst_stride + i * w + j % w         for NZ, with strips of w = 16 columns, or 32 for
//                                              8-bit results, or 8 with `split`.
struct Results {
  int64_t rows, columns, src_stride, dst_stride;
  int64_t matrices = 1, src_matrix_stride = 0, dst_matrix_stride = 0, src_row_stride = 1;
  QuantMode_t conversion = NoQuant;
  uint64_t scale = 0;
  bool relu = false, split = false;
  int32_t unit_flag = 0;
};

}  // namespace detail
}  // namespace AscendC
