// Loads of whole fractals.
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

constexpr int64_t kMostFractals = 255;

// A square is as wide as a fractal's longer side.
template <typename Element>
void TransposeSquare(uint8_t* to, Tiling dst, const uint8_t* from, Tiling src) {
  constexpr int64_t kC0 = kBlock / sizeof(Element), kSize = std::max(kSide, kC0);
  const auto at = [](Tiling tiling, int64_t row, int64_t column) {
    return row / kSide * tiling.down + row % kSide * kBlock + column / kC0 * tiling.across +
           column % kC0 * sizeof(Element);
  };
  Element square[kSize][kSize], line[kSize];
  for (int64_t row = 0; row < kSize; ++row) {
    for (int64_t column = 0; column < kSize; column += kC0) {
      std::memcpy(&square[row][column], from + at(src, row, column), kBlock);
    }
  }
  for (int64_t row = 0; row < kSize; ++row) {
    for (int64_t column = 0; column < kSize; ++column) line[column] = square[column][row];
    for (int64_t column = 0; column < kSize; column += kC0) {
      std::memcpy(to + at(dst, row, column), line + column, kBlock);
    }
  }
}

// 64 x 64, as four fractals that lie `from_pitch` bytes apart.
void TransposeNibbles(const Place& to, int64_t to_pitch, const Place& from, int64_t from_pitch) {
  for (int64_t row = 0; row < 2 * kBlock; ++row) {
    const Place line = to + (row / kSide * to_pitch + row % kSide * kBlock);
    const int shift = row % 2 * 4;
    for (int64_t pair = 0; pair < kBlock; ++pair) {
      const Place in = from + (2 * pair / kSide * from_pitch + 2 * pair % kSide * kBlock + row / 2);
      line.data[pair] = (in.data[0] >> shift & 15) | in.data[kBlock] >> shift << 4;
      line.origins[pair] = std::max(in.origins[0], in.origins[kBlock]);
    }
  }
}

// How many fractals a square has, down and across.
Tiling SquareOf(int64_t element_bytes) {
  return {element_bytes == 1 ? 2 : 1, element_bytes == 4 ? 2 : 1};
}

}  // namespace

void Cube::Lay(const Place& to, Tiling dst, const Place& from, Tiling src, int64_t down,
               int64_t across, int64_t element_bytes, bool transpose) {
  const Tiling square = transpose ? SquareOf(element_bytes) : Tiling{1, 1};
  const auto turn = element_bytes == 1   ? TransposeSquare<uint8_t>
                    : element_bytes == 2 ? TransposeSquare<uint16_t>
                                         : TransposeSquare<uint32_t>;
  for (int64_t j = 0; j < across / square.across; ++j) {
    for (int64_t i = 0; i < down / square.down; ++i) {
      const Place in = from + (i * square.down * src.down + j * square.across * src.across);
      if (!transpose) {
        Carry(to + (i * dst.down + j * dst.across), in, kFractal);
        continue;
      }
      const Place out = to + (j * square.down * dst.down + i * square.across * dst.across);
      turn(out.data, dst, in.data, src);
      if (element_bytes == 2 && !FirstOrigin(in.origins, kFractal)) {
        std::memset(out.origins, 0, kFractal);
      } else {
        turn(out.origins, dst, in.origins, src);
      }
    }
  }
}

bool Cube::BeginLoad(const char* name, const Tensor& dst, const Tensor& src) {
  if (!BeginOnCube(name, src.is_global ? PIPE_MTE2 : PIPE_MTE1)) return false;
  if (src.is_global) {
    RequireIn(dst, "destination", {Space::kL1, Space::kL0a, Space::kL0b});
    if (!In(dst, Space::kL1)) context_.Need(&Chip::older_cube, "load from global memory into L0");
  } else {
    RequireIn(dst, "destination", {Space::kL0a, Space::kL0b});
    RequireIn(src, "source", {Space::kL1});
  }
  RequireWidth(dst, name, {0, 1, 2, 4});
  return true;
}

// Those from global memory cost what they touch there.
void Cube::ChargeLoad(const Tensor& dst, int64_t bytes) {
  if (call().pipe != PIPE_MTE1) return;
  context_.Charge(bytes / (In(dst, Space::kL0a) ? 256 : chip().l0b_bytes_a_cycle));
}

void Cube::LoadRun(const Tensor& dst, const Tensor& src, const FractalRun& run) {
  if (!BeginLoad("LoadData", dst, src)) return;
  if (run.transpose) {
    RequireIn(src, "source, for ifTranspose,", {Space::kL1});
    RequireWidth(src, "LoadData2DParams with ifTranspose", {2});
  }
  if (run.backwards) RequireIn(dst, "destination, for addrMode 1,", {Space::kL1});
  if (run.repeats == 0) return;

  const Tiling out{(run.dst_gap + 1) * kFractal, 0};
  const Tiling in{(run.backwards ? -kFractal : kFractal) * run.src_stride, 0};
  const int64_t start = run.start * kFractal;
  const Place to = Target(dst, {0, kFractal, {{run.repeats, out.down}}},
                          In(dst, Space::kL1) ? kBlock : kFractal);
  const Place from = Source(src, {start, kFractal, {{run.repeats, in.down}}},
                            src.is_global ? 1 : kBlock, kFractal);
  ChargeLoad(dst, run.repeats * kFractal);
  Lay(to, run.transpose ? Tiling{0, out.down} : out, from + start, in, run.repeats, 1,
      src.element_bytes, run.transpose);
}

void Cube::LoadBlock(const Tensor& dst, const Tensor& src, const FractalBlock& block) {
  if (!BeginLoad("LoadData", dst, src)) return;
  context_.Need(&Chip::newer_cube, "LoadData2DParamsV2");
  Require("mStep", block.m_step, 0, kMostFractals);
  Require("kStep", block.k_step, 0, kMostFractals);
  int64_t down = block.m_step, across = block.k_step;
  if (block.transpose) {
    RequireIn(src, "source, for ifTranspose,", {Space::kL1});
    RequireWidth(src, "ascops' LoadData2DParamsV2 with ifTranspose", {1, 2, 4});
    const Tiling square = SquareOf(src.element_bytes);
    RequireMultiple("mStep", block.m_step, square.down, " to transpose 8-bit elements");
    RequireMultiple("kStep", block.k_step, square.across, " to transpose 32-bit elements");
    down = block.k_step / square.across * square.down;
    across = block.m_step / square.down * square.across;
  }
  if (down == 0 || across == 0) return;

  const Tiling out{kFractal, block.dst_stride * kFractal},
      in{kFractal, block.src_stride * kFractal};
  const int64_t start = block.k_start * std::abs(in.across) + block.m_start * kFractal;
  const Place to = Target(dst, {0, down * kFractal, {{across, out.across}}},
                          In(dst, Space::kL1) ? kBlock : kFractal);
  // A transposing load is made to take whole squares, and so up to a strip more than there is.
  const int64_t slack = !block.transpose || src.element_bytes == 2 ? kFractal
                        : src.element_bytes == 1                   ? 2 * kFractal
                                                                   : std::abs(in.across) + kFractal;
  const Place from = Source(src, {start, block.m_step * kFractal, {{block.k_step, in.across}}},
                            src.is_global ? 1 : kBlock, slack);
  ChargeLoad(dst, down * across * kFractal);
  Lay(to, out, from + start, in, block.m_step, block.k_step, src.element_bytes, block.transpose);
}

void Cube::LoadSquares(const Tensor& dst, const Tensor& src, const Squares& squares) {
  if (!BeginLoad("LoadDataWithTranspose", dst, src)) return;
  if (In(dst, Space::kL0a)) context_.Need(&Chip::older_cube, "LoadDataWithTranspose into L0A");
  if (squares.v2) context_.Need(&Chip::newer_cube, "LoadData2dTransposeParamsV2");
  if (squares.v2 && src.element_bytes == 4) {
    Fail({"unsupported",
          "ascops lacks LoadData2dTransposeParamsV2 for 32-bit elements, whose order no page gives",
          "use LoadData2DParamsV2 with ifTranspose",
          {Here()}});
  }
  const bool packed = IsPacked(src.type);
  if (packed) RequireIn(dst, "destination, for 4-bit elements,", {Space::kL0b});
  if (squares.repeats == 0) return;

  const Tiling square = SquareOf(src.element_bytes);
  const int64_t fractals = packed ? 4 : square.down * square.across;
  const int64_t unit = squares.v2 ? kFractal : fractals * kFractal, start = squares.start * unit;
  const int64_t step = (squares.backwards ? -unit : unit) * squares.src_stride;
  const int64_t dst_step = (squares.dst_gap + 1) * kFractal;
  const int64_t out = (squares.dst_fractal_gap + 1) * kFractal;
  const int64_t in = (squares.src_fractal_gap + 1) * kFractal;
  const Place to =
      Target(dst, {0, kFractal, {{fractals, out}, {squares.repeats, dst_step}}}, kFractal);
  const Place from = Source(src, {start, kFractal, {{fractals, in}, {squares.repeats, step}}},
                            kBlock, fractals * kFractal);
  ChargeLoad(dst, squares.repeats * fractals * kFractal);
  for (int64_t i = 0; i < squares.repeats; ++i) {
    const Place there = to + i * dst_step, here = from + (start + i * step);
    if (packed) {
      TransposeNibbles(there, out, here, in);
    } else {
      Lay(there, {out, out}, here, {in, in}, square.down, square.across, src.element_bytes, true);
    }
  }
}

}  // namespace ascops::checker
