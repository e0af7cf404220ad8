// Calls that keep some of a matrix's elements, and put a number in place of the others.
//
// Calls: DropOut SelectWithBytesMask (Un)?Pad
// Names: (DropOut|SelectWithBytesMask)ShapeInfo (Un)?PadParams
#pragma once

#include "highlevel/folds.h"
#include "highlevel/map.h"
#include "highlevel/tilings.h"

namespace AscendC {

struct DropOutShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct PadParams {
  uint16_t leftPad = 0, rightPad = 0;
  int32_t padValue = 0;
};

struct UnPadParams {
  uint16_t leftPad = 0, rightPad = 0;  // The page says that the first has no effect.
};

}  // namespace AscendC

namespace ascops::highlevel {

// Modes 1 and 2 have a byte for each element, and 3 and 4 a bit. In 1 and 4 the mask's rows are
// padded, and the call may spoil it. 0 goes by the shape.
template <uint32_t mode, typename T, typename Byte, typename Index = int32_t>
void Drop(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<Byte>& mask,
          const Temporary& temporary, float keep, const AscendC::DropOutShapeInfo& info) {
  static_assert(mode <= 4, "dropOutMode must be from 0 to 4");
  const Matrix matrix{info.firstAxis, info.srcLastAxis, info.srcLastAxis};
  const bool bits = mode ? mode > 2 : info.maskLastAxis < matrix.columns;
  const uint32_t pitch =
      mode == 2 || mode == 3 ? matrix.columns : info.maskLastAxis * (bits ? 8 : 1);
  RequireWithin("srcLastAxis", matrix.columns, 0, pitch);
  const int64_t extent = Matrix{matrix.rows, matrix.columns, pitch}.Extent();
  Call<T> call(
      kDropOut, temporary, bits ? 0 : kFewElements,
      {Result("destination", dst, matrix.Size(), true), Source("source", src, matrix.Size()),
       Source("mask", mask, bits ? (extent + 7) / 8 : extent, pitch > matrix.columns)});
  if constexpr (Takes<kDropOut, T>()) {
    const auto kept = [&](uint32_t first, uint32_t lanes) {
      if (!bits) return As<uint32_t>(Load(call, mask, first, lanes));
      const auto place = Counting<Index>(call, first, lanes);
      auto byte = As<uint32_t>(Picked(mask, place >> 3));
      for (Index shift = 1; shift < 8; shift *= 2)
        byte = If((place & shift) != 0, byte >> shift, byte);
      return byte & 1;
    };
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, src, matrix, row};
      x.Fill(dst, x.columns, [&](uint32_t at, uint32_t lanes) {
        const auto truths = kept(row * pitch + at, lanes);
        const auto y = If(truths != 0, x(at, lanes) / keep, 0);
        Inherit(y, truths);
        return y;
      });
    }
  }
}

// The number is chosen where the mask's truth is `number_if`.
template <bool number_if, typename T, typename U>
void SelectByBytes(const LocalTensor<T>& dst, const LocalTensor<T>& src, T number,
                   const LocalTensor<U>& mask, const Temporary& temporary,
                   const AscendC::SelectWithBytesMaskShapeInfo& info, bool may_spoil) {
  const Matrix matrix{info.firstAxis, info.srcLastAxis, info.srcLastAxis},
      truths{info.firstAxis, info.srcLastAxis, info.maskLastAxis};
  RequireBlocks<T>("srcLastAxis", matrix.columns);
  RequireBlocks<U>("maskLastAxis", truths.pitch);
  RequireWithin("srcLastAxis", matrix.columns, 0, truths.pitch);
  Call<T> call(
      kSelect, temporary, kFewElements,
      {Result("destination", dst, matrix.Size(), true), Source("source", src, matrix.Size()),
       Source("mask", mask, truths.Extent(), may_spoil && truths.pitch > matrix.columns)});
  if constexpr (Takes<kSelect, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, src, matrix, row};
      x.Fill(dst, x.columns, [&](uint32_t at, uint32_t lanes) {
        const auto truth = Row<U>{call, mask, truths, row}(at, lanes);
        const auto y = If(number_if ? truth != 0 : truth == 0, number, x(at, lanes));
        Inherit(y, truth);
        return y;
      });
    }
  }
}

// Each row of `to` gets `left` numbers, a row of `from`, and `right` numbers.
template <const Contract& contract, typename T>
void Repitch(const LocalTensor<T>& dst, Matrix to, const LocalTensor<T>& src, Matrix from,
             const Temporary& temporary, uint32_t left, uint32_t right, T number) {
  Call<T> call(
      contract, temporary, kFewElements,
      {Result("destination", dst, to.Extent(), true), Source("source", src, from.Extent())});
  const auto out = RawOf(dst), in = RawOf(src);
  const auto padding = simd::BitCast<Raw<T>>(number);
  for (uint32_t row = 0; row < from.rows; ++row) {
    const uint32_t start = row * to.pitch + left;
    EachPiece(from.columns, [&](uint32_t at, uint32_t lanes) {
      Store(out, start + at, Load(call, in, row * from.pitch + at, lanes));
    });
    if (left) Store(out, start - left, Filled(call, padding, left));
    if (right) Store(out, start + from.columns, Filled(call, padding, right));
  }
}

template <typename T>
void PadRows(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Temporary& temporary,
             const AscendC::PadParams& params, const AscendC::tiling::PadTiling& tiling) {
  const uint32_t pitch = Padded<T>(tiling.srcWidth), columns = tiling.srcOriWidth;
  const uint32_t padding = params.leftPad + params.rightPad;
  RequireWithin("the original width", columns, 0, tiling.srcWidth);
  RequireWithin("leftPad + rightPad", padding, 0, Padded<T>(columns) - columns);
  if (pitch == tiling.srcWidth) RequireWithin("on aligned rows, leftPad", params.leftPad, 0, 0);
  Repitch<kPad, T>(dst, {tiling.srcHeight, columns + padding, pitch}, src,
                   {tiling.srcHeight, columns, tiling.srcWidth}, temporary, params.leftPad,
                   params.rightPad, params.padValue);
}

template <typename T>
void UnPadRows(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Temporary& temporary,
               uint32_t right, const AscendC::tiling::UnPadTiling& tiling) {
  RequireBlocks<T>("a source's row", tiling.srcWidth);
  RequireWithin("rightPad", right, 1, tiling.srcWidth ? 32 / sizeof(T) - 1 : 0);
  const uint32_t columns = tiling.srcWidth - right;
  Repitch<kUnPad, T>(dst, {tiling.srcHeight, columns, columns}, src,
                     {tiling.srcHeight, columns, tiling.srcWidth}, temporary, 0, 0, 0);
}

}  // namespace ascops::highlevel

namespace AscendC {

// isInitBitMode asks the call to prepare registers, which here need nothing.
ASCOPS_FORMS(DropOut, (typename T, bool = false, uint32_t mode = 0),
             (ASCOPS_OF(T, dst), ASCOPS_OF(T, src), ASCOPS_OF(uint8_t, mask)),
             (float keep, const DropOutShapeInfo& info),
             highlevel::Drop<mode>(dst, src, mask, tmp, keep, info))

// SelectWithBytesMask is the older name.
#define ASCOPS_SELECT(Name, number_if, ...)                                                     \
  template <typename T, typename U, bool may_spoil = true>                                      \
  inline void Name(ASCOPS_OF(T, dst), __VA_ARGS__, ASCOPS_OF(U, mask), ASCOPS_OF(uint8_t, tmp), \
                   const SelectWithBytesMaskShapeInfo& info) {                                  \
    highlevel::SelectByBytes<number_if>(dst, src, number, mask, tmp, info, may_spoil);          \
  }
ASCOPS_SELECT(Select, true, ASCOPS_OF(T, src), detail::Same<T> number)
ASCOPS_SELECT(Select, false, detail::Same<T> number, ASCOPS_OF(T, src))
ASCOPS_SELECT(SelectWithBytesMask, true, ASCOPS_OF(T, src), detail::Same<T> number)
ASCOPS_SELECT(SelectWithBytesMask, false, detail::Same<T> number, ASCOPS_OF(T, src))
#undef ASCOPS_SELECT

ASCOPS_FORMS(Pad, (typename T), (ASCOPS_OF(T, dst), ASCOPS_OF(T, src), const PadParams& params),
             (const tiling::PadTiling& tiling), highlevel::PadRows(dst, src, tmp, params, tiling))
ASCOPS_FORMS(UnPad, (typename T), (ASCOPS_OF(T, dst), ASCOPS_OF(T, src), const UnPadParams& params),
             (const tiling::UnPadTiling& tiling),
             highlevel::UnPadRows(dst, src, tmp, params.rightPad, tiling))

}  // namespace AscendC
