// The cube's calls on a CPU, by the 950's rules: their parameters become the engine's shapes.
#pragma once

#include "ascendc/copy.h"
#include "ascendc/cores.h"
#include "ascendc/cube/params.h"
#include "engine/cube/copy_in.h"
#include "engine/cube/copy_out.h"
#include "engine/cube/halves.h"
#include "engine/cube/img2col.h"

namespace AscendC::detail::cpu {

namespace cube = ascops::engine::cube;

template <typename T>
constexpr void NeedFloats() {
  static_assert(Std::is_same_v<T, float> || ascops::engine::kIsFloat16<T>,
                "the cpu back end has only float, half and bfloat16_t on the cube");
}

template <typename T, typename Params>
inline void CopyToNz(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p) {
  NeedFloats<T>();
  using Bits = ascops::simd::Unsigned<sizeof(T)>;
  Bits* const to = reinterpret_cast<Bits*>(dst.Data());
  const Bits* const from = reinterpret_cast<const Bits*>(src.GetPhyAddr());
  const auto shape = [&](int64_t count, int64_t from_matrix) {
    return cube::Matrices{count,
                          p.nValue,
                          p.dValue,
                          from_matrix,
                          int64_t(p.srcDValue),
                          p.dstNzMatrixStride,
                          p.dstNzC0Stride * cube::kC0<T>,
                          p.dstNzNStride * cube::kC0<T>};
  };
  if (p.nValue == 0 || p.dValue == 0) return;
  if constexpr (Std::is_same_v<Params, Nd2NzParams>) {
    cube::RowsToStrips(to, from, shape(p.ndNum, p.srcNdMatrixStride));
  } else {
    cube::ColumnsToStrips(to, from, shape(p.dnNum, p.srcDnMatrixStride));
  }
}

// A length counts the source's blocks.
template <typename T, typename U>
inline void WidenBias(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                      const DataCopyParams& p) {
  NeedFloats<U>();
  for (int64_t row = 0; row < p.blockCount; ++row) {
    float* const to = dst.Data() + row * (2 * p.blockLen + p.dstGap) * cube::kC0<float>;
    const U* const from = src.Data() + row * (p.blockLen + p.srcGap) * cube::kC0<U>;
    for (int64_t i = 0; i < p.blockLen * cube::kC0<U>; i += cube::kC0<U>) {
      cube::Widen(to + i, cube::kDepth, from + i);
    }
  }
}

template <typename T>
inline void Fill(const LocalTensor<T>& dst, const InitConstValueParams<T>& p) {
  using Bits = ascops::simd::Unsigned<sizeof(T)>;
  cube::FillBlocks(reinterpret_cast<Bits*>(dst.Data()), p.repeatTimes, p.blockNum, p.dstGap,
                   ascops::simd::BitCast<Bits>(p.initValue));
}

template <typename T>
inline cube::Operand OperandOf(const LocalTensor<T>& tensor) {
  NeedFloats<T>();
  return {reinterpret_cast<float*>(tensor.Data()),
          int64_t(ascops::engine::budget->twin / sizeof(float))};
}

template <typename T>
inline bool IsLeft(const LocalTensor<T>& tensor) {
  return CubePosition(tensor.View()) == TPosition::A2;
}

template <typename T>
inline auto Loader(const LocalTensor<T>& dst, bool turned) {
  if (turned) return IsLeft(dst) ? cube::LoadTurnedA<T> : cube::LoadTurnedB<T>;
  return IsLeft(dst) ? cube::LoadA<T> : cube::LoadB<T>;
}

template <typename T>
constexpr int64_t kFractal = cube::kSide * cube::kC0<T>;

template <typename T>
inline void Load(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& p) {
  const T* const from = src.Data() + p.startIndex * kFractal<T>;
  const int64_t from_pitch = p.srcStride * kFractal<T>, pitch = (p.dstGap + 1) * cube::kFractal;
  const auto load = Loader(dst, sizeof(T) == 2 && p.ifTranspose);
  if (!p.ifTranspose)
    return load(OperandOf(dst), pitch, {from, from_pitch, cube::kSide, p.repeatTimes});
  for (int64_t i = 0; i < p.repeatTimes; ++i) {
    load(OperandOf(dst) + i * pitch, 0, {from + i * from_pitch, 0, cube::kSide, 1});
  }
}

template <typename T>
inline void Load(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                 const LoadData2DParamsV2& p) {
  const int64_t from_pitch = p.srcStride * kFractal<T>;
  // A negative stride walks backwards from the same start as a positive one.
  const int64_t start =
      p.kStartPosition * __builtin_llabs(from_pitch) + p.mStartPosition * kFractal<T>;
  const T* const from = src.Data() + start;
  Loader(dst, p.ifTranspose)(OperandOf(dst), p.dstStride * cube::kFractal,
                             {from, from_pitch, p.mStep * cube::kSide, p.kStep});
}

template <typename T>
inline void Load(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                 const LoadData3DParamsV2<T>& p) {
  const auto& pads = p.padList;
  const cube::Windows<T> windows{
      src.Data(),
      {p.l1H, pads[2], pads[3], p.filterH + 256 * p.filterSizeH, p.strideH, p.dilationFilterH},
      {p.l1W, pads[0], pads[1], p.filterW + 256 * p.filterSizeW, p.strideW, p.dilationFilterW},
      p.padValue};
  const cube::Extent part{p.mStartPt, p.mExtension, int32_t(p.kStartPt / cube::kC0<T>),
                          int32_t(cube::CeilDiv(p.kExtension, cube::kC0<T>))};
  if (part.rows == 0 || part.strips == 0 || p.channelSize == 0) return;
  if (windows.down.IsEmpty() || windows.across.IsEmpty()) return;
  if (p.channelSize % cube::kC0<T> != 0 || p.strideW == 0 || p.strideH == 0) {
    ascops::engine::budget->lacks("img2col with a stride of 0, or of a part of C0 channels");
  }
  if (IsLeft(dst) && !p.enTranspose) {
    cube::LoadWindows(OperandOf(dst), cube::StripPitch(p.mExtension), windows, part);
  } else {
    cube::LoadTurnedWindows(OperandOf(dst), cube::StripPitch(p.kExtension), windows, part,
                            Loader(dst, true));
  }
}

template <typename T, typename U, typename S>
inline void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
                 const T* bias, Start start, const MmadParams& p) {
  static_assert(Std::is_same_v<T, float> && Std::is_same_v<U, S>,
                "the cpu back end has only Mmad of two tensors of one type into float");
  if (p.m == 0 || p.n == 0 || p.k == 0) return;
  const int64_t c_pitch = 2 * cube::StripPitch(p.m);
  const int64_t a_pitch = p.m == 1 && !p.disableGemv ? cube::kDepth : cube::StripPitch(p.m);
  cube::Strips first{cube::kZeros, 0, 0};
  if (start == Start::kSums) first = {c.Data(), cube::kSide, c_pitch};
  if (start == Start::kBias) {
    if (!bias) ascops::engine::budget->lacks("cmatrixSource without a bias tensor");
    first = {bias, 0, cube::kSide};
  }
  constexpr auto multiply = sizeof(U) == 2 ? cube::MultiplyHalves : cube::OwnTiles::Multiply;
  multiply({c.Data(), c_pitch, first, cube::Walk::Of<U>(OperandOf(a), a_pitch),
            cube::Walk::Of<U>(OperandOf(b), cube::StripPitch(p.n)), p.m, p.n, p.k});
}

// A scale is a float without its low 13 bits.
inline float ScaleOf(const Results& r) {
  const bool scaled =
      r.conversion != NoQuant && r.conversion != F322F16 && r.conversion != F322BF16;
  return scaled ? ascops::simd::BitCast<float>(uint32_t(r.scale) & ~0x1fffu) : 1.0f;
}

template <>
struct AtomicAdds<float> {
  static constexpr bool kExist = true;

  static void Begin() {
    if (ascops::engine::budget->twin == 0) ascops::engine::budget->lacks("atomic copies out of UB");
    ascops::engine::core.adds = true;
  }
};

template <CO2Layout layout>
__attribute__((noinline)) void AddResults(float* to, cube::Sums sums, Results r) {
  const int64_t width = r.split ? cube::kDepth : cube::kSide;
  for (int64_t matrix = 0; matrix < r.matrices; ++matrix) {
    cube::AddSums(
        sums, r.src_row_stride * cube::kSide, {r.relu, ScaleOf(r)}, [&](int64_t i, int64_t j) {
          if (layout == CO2Layout::NZ) return to + j / width * r.dst_stride + i * width + j % width;
          return to +
                 (layout == CO2Layout::ROW_MAJOR ? i * r.dst_stride + j : j * r.dst_stride + i);
        });
    to += r.dst_matrix_stride;
    sums.data += r.src_matrix_stride * cube::kSide;
  }
}

template <CO2Layout layout, typename T, typename U>
inline void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const Results& r) {
  NeedFloats<T>();
  static_assert(Std::is_same_v<U, float>, "the cpu back end has only float in L0C");
  if (r.rows == 0 || r.columns == 0) return;
  const cube::Finish<T> finish(r.relu, ScaleOf(r));
  cube::Sums sums{src.Data(), r.src_stride * cube::kSide, r.rows, r.columns};
  T* to = dst.GetPhyAddr();
  if (ascops::engine::core.adds) {
    if constexpr (Std::is_same_v<T, float>) return AddResults<layout>(to, sums, r);
    ascops::engine::budget->lacks("atomic Fixpipe but to float");
  }
  if (layout == CO2Layout::COLUMN_MAJOR && r.rows == 1 && r.matrices > 1) {
    sums.rows = r.matrices;
    return cube::ScatterColumns(to, r.dst_matrix_stride, r.dst_stride, sums,
                                r.src_matrix_stride * cube::kSide, finish);
  }
  for (int64_t i = 0; i < r.matrices; ++i) {
    if constexpr (layout == CO2Layout::ROW_MAJOR) {
      cube::WriteRows(to, r.dst_stride, sums, finish);
    } else if constexpr (layout == CO2Layout::COLUMN_MAJOR) {
      cube::WriteColumns(to, r.dst_stride, sums, r.src_row_stride * cube::kSide, finish);
    } else {
      const int64_t width = r.split ? cube::kDepth : cube::kSide;
      for (int64_t j = 0; j < r.columns; j += width) {
        cube::WriteRows(to + j / width * r.dst_stride, width, sums.Columns(j, width), finish);
      }
    }
    to += r.dst_matrix_stride;
    sums.data += r.src_matrix_stride * cube::kSide;
  }
}

}  // namespace AscendC::detail::cpu
