// The load that unfolds an image into a matrix: a row for each output pixel, a column for each
// channel under each tap of the filter.
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

int64_t Outputs(int64_t padded, int64_t filter, int64_t dilation, int64_t stride) {
  const int64_t room = padded - dilation * (filter - 1) - 1;
  return room < 0 ? 0 : room / std::max<int64_t>(stride, 1) + 1;
}

// The unfolded matrix. Channels beyond the whole planes form a last, narrower one.
struct Unfolded {
  Unfolded(const FeatureMap& map, const Unfolding& how, int64_t element_bytes)
      : map(map),
        how(how),
        element(element_bytes),
        c0(kBlock / element),
        taps(how.filter_h * how.filter_w),
        width(
            Outputs(map.left + map.width + map.right, how.filter_w, how.dilation_w, how.stride_w)),
        rows(width * Outputs(map.top + map.height + map.bottom, how.filter_h, how.dilation_h,
                             how.stride_h)),
        columns(taps * how.channels) {}

  // Rows [row, row + count) of one tap's `bytes` of channels, from `column` on.
  struct Piece {
    int64_t row, column, count, bytes;
    int64_t from, pitch;  // In the image. `from` is -1 for padding.
  };

  // Visits the pieces of a block, numbered from its corner.
  template <typename Visit>
  void EachPiece(int64_t first_row, int64_t first_column, Visit visit) const {
    const int64_t end_row = std::min(rows, first_row + how.m_size);
    const int64_t end_column = std::min(columns, first_column + how.k_size);
    for (int64_t column = first_column, channels; column < end_column; column += channels) {
      const int64_t plane = column / (taps * c0);
      channels = std::min(c0, how.channels - plane * c0);
      const int64_t tap = column % (taps * c0) / channels, bytes = channels * element;
      const int64_t left = tap % how.filter_w * how.dilation_w - map.left;
      const int64_t top = tap / how.filter_w * how.dilation_h - map.top;
      for (int64_t row = first_row, count; row < end_row; row += count) {
        const int64_t h = row / width * how.stride_h + top, w = row % width * how.stride_w + left;
        const auto until = [&](int64_t edge) {
          return how.stride_w ? PartsOf(edge - w, how.stride_w) : count;
        };
        count = std::min(end_row - row, width - row % width);
        int64_t from = -1;
        if (h >= 0 && h < map.height && w < map.width) {
          count = std::min(count, until(w < 0 ? 0 : map.width));
          if (w >= 0) from = plane * map.height * map.width * kBlock + (h * map.width + w) * bytes;
        }
        visit(Piece{row - first_row, column - first_column, count, bytes, from,
                    how.stride_w * bytes});
      }
    }
  }

  const FeatureMap& map;
  const Unfolding& how;
  int64_t element, c0, taps, width, rows, columns;
};

}  // namespace

void Cube::SetFeatureMap(const FeatureMap& map, bool right) {
  // No load may ask for the right matrix's.
  if (!right) state().map = map;
}

void Cube::SetPadding(uint64_t bits, int32_t bytes) {
  for (; bytes < 8; bytes *= 2) bits |= bits << 8 * bytes;
  state().padding = bits;
}

void Cube::SetRepetition(const Repetition& repetition, bool with_stride) {
  if (!BeginOnCube(with_stride ? "SetLoadDataRepeatWithStride" : "SetLoadDataRepeat", PIPE_S))
    return;
  if (with_stride || repetition.dst_stride)
    context_.Need(&Chip::newer_cube, "dstStride for img2col");
  Require("repeatMode", repetition.mode, 0, 1);
  state().repetition = repetition;
}

void Cube::SetBoundary(int64_t bytes) {
  if (!BeginOnCube("SetLoadDataBoundary", PIPE_S)) return;
  context_.Need(&Chip::older_cube, "SetLoadDataBoundary");
  if (bytes != 0) Require("a boundary that is not 0", bytes, 1024, UINT32_MAX);
  RequireMultiple("the boundary", bytes, kBlock);
  state().boundary = bytes;
}

void Cube::CheckRanges(const Unfolding& how, const Tensor& dst) {
  if (how.with_stride) context_.Need(&Chip::newer_cube, "LoadDataWithStride");
  const auto require_set = [&](bool set, const char* what, const char* setter) {
    if (set) return;
    Fail({"parameter",
          Text(call().name, " reads ", what, ", which nothing has set"),
          Text("call ", setter, " first"),
          {Here()}});
  };
  require_set(state().map.has_value(), "the feature map's sizes", "SetFmatrix");
  const FeatureMap& map = *state().map;
  require_set(state().padding || map.left + map.right + map.top + map.bottom == 0,
              "the padding's value", "SetLoadDataPaddingValue");
  require_set(!how.with_stride || state().repetition.dst_stride, "dstStride",
              "SetLoadDataRepeatWithStride");
  Require("fMatrixCtrl", how.right_map, 0, 0);
  Require("l1H", map.height, 0, INT16_MAX);
  Require("l1W", map.width, 0, INT16_MAX);
  Require("mStartPt", how.m_start, 0, INT16_MAX);
  Require("strideW", how.stride_w, 0, 63);
  Require("strideH", how.stride_h, 0, 63);
  if (!chip().newer_cube && (how.transpose || In(dst, Space::kL0b))) {
    RequireWidth(dst, "a transposing img2col", {2, 4});
  }

  const int64_t c0 = kBlock / dst.element_bytes, rest = how.channels % c0;
  if (rest != 4 && rest != 8 && rest != 16) RequireMultiple("channelSize", how.channels, c0);
  RequireMultiple("kStartPt", how.k_start, c0);
  const Unfolded matrix(map, how, dst.element_bytes);
  if (how.k_start + how.k_size < matrix.columns) {
    RequireMultiple("kExtension", how.k_size, c0, " unless it reaches the last column");
  }
  if (how.m_start + how.m_size < matrix.rows && dst.element_bytes != 4) {
    RequireMultiple("mExtension", how.m_size, kSide, " unless it reaches the last row");
  }
}

// The block and its repeats, as strips of `rows` rows each.
Place Cube::Gather(const Tensor& src, const Unfolding& how, int64_t rows, int64_t columns) {
  const Unfolded matrix(*state().map, how, src.element_bytes);
  const Repetition& repetition = state().repetition;
  const bool along_k = repetition.mode == 1;
  std::vector<Unfolded::Piece> pieces;
  for (int64_t repeat = 0; repeat < repetition.times; ++repeat) {
    const int64_t shift = repeat * repetition.stride;
    matrix.EachPiece(how.m_start + (along_k ? 0 : shift * kSide),
                     how.k_start + (along_k ? shift * matrix.c0 : 0), [&](Unfolded::Piece piece) {
                       piece.row += along_k ? 0 : repeat * Whole(how.m_size, kSide);
                       piece.column += along_k ? repeat * Whole(how.k_size, matrix.c0) : 0;
                       pieces.push_back(piece);
                     });
  }

  // Beyond a boundary, reads go on from the start of L1.
  const int64_t address = Find(src, 0, 0, kBlock, Use::kRead).offset;
  const int64_t edge = state().boundary ? state().boundary - address : INT64_MAX;
  if (state().boundary) Require("the source's address", address, 0, state().boundary - 1);
  Footprint near, wrapped;
  for (const auto& [row, column, count, bytes, from, pitch] : pieces) {
    const int64_t end = from + (count - 1) * pitch + bytes, cut = std::clamp(edge, from, end);
    if (from >= 0 && from < cut) near.Add(from, cut - from);
    if (from >= 0 && cut < end) wrapped.Add(cut - edge, end - cut);
  }
  const Place image = near.empty() ? Place{} : Source(src, std::move(near), kBlock, kFractal);
  const Place start = wrapped.empty() ? Place{} : memory_.LocateAt(Space::kL1, 0, wrapped.end());
  Touch(start, wrapped, Use::kRead);

  const Place block =
      block_.Take(rows * columns * matrix.element,
                  memory_.OriginOf("the rows or columns that img2col pads a fractal with"));
  uint64_t values[kBlock / 8];
  std::fill(std::begin(values), std::end(values), state().padding.value_or(0));
  const Place padding{nullptr, nullptr, 0, reinterpret_cast<uint8_t*>(values), nullptr};
  for (const auto& [row, column, count, bytes, from, pitch] : pieces) {
    const Place to =
        block + ((column / matrix.c0 * rows + row) * kBlock + column % matrix.c0 * matrix.element);
    if (from >= 0 && pitch == kBlock && bytes == kBlock && from + count * kBlock <= edge) {
      Carry(to, image + from, count * kBlock);
      continue;
    }
    for (int64_t i = 0, at = from; i < count; ++i, at += pitch) {
      Carry(to + i * kBlock,
            from < 0    ? padding
            : at < edge ? image + at
                        : start + (at - edge),
            bytes);
    }
  }
  return block;
}

void Cube::Unfold(const Tensor& dst, const Tensor& src, Unfolding how) {
  if (!BeginLoad(how.with_stride ? "LoadDataWithStride" : "LoadData", dst, src)) return;
  const Repetition& repetition = state().repetition;
  const auto& map = state().map;
  if ((map && (map->height == 0 || map->width == 0)) || how.channels == 0 || how.k_size == 0 ||
      how.m_size == 0 || how.filter_w == 0 || how.filter_h == 0 || repetition.times == 0) {
    return;
  }
  if (IsPacked(src.type)) {
    context_.Need(&Chip::older_cube, "img2col of 4-bit elements");
    RequireMultiple("channelSize", how.channels, 8);
    RequireMultiple("kStartPt", how.k_start, RowOf(src));
    how.channels /= 2, how.k_start /= 2, how.k_size = PartsOf(how.k_size, 2);
  }
  CheckRanges(how, dst);

  const int64_t element = src.element_bytes, c0 = kBlock / element;
  const bool right = In(dst, Space::kL0b), transpose = right || how.transpose;
  const bool by_strips = right || chip().l0a_by_strips;
  const int64_t m =
      how.m_size + (repetition.mode == 0 ? repetition.times - 1 : 0) * Whole(how.m_size, kSide);
  const int64_t k =
      how.k_size + (repetition.mode == 1 ? repetition.times - 1 : 0) * Whole(how.k_size, c0);
  // In fractals. The rows of a transposed Zz have whole squares, hence kDirectionAlign.
  const int64_t down = PartsOf(transpose ? k : m, kSide), across = PartsOf(transpose ? m : k, c0);
  const int64_t row_fractals = transpose ? PartsOf(Whole(m, kSide), c0) : across;
  const Tiling out =
      by_strips
          ? Tiling{kFractal, (repetition.dst_stride ? repetition.dst_stride : down) * kFractal}
          : Tiling{row_fractals * kFractal, kFractal};
  const Place to = Target(dst, {0, kFractal, {{down, out.down}, {across, out.across}}}, kFractal);
  ChargeLoad(dst, down * across * kFractal);

  const int64_t square = std::max(kSide, c0);
  const int64_t rows = Whole(m, transpose ? square : kSide),
                columns = Whole(k, transpose ? square : c0);
  Place block = Gather(src, how, rows, columns);
  Tiling in{kFractal, rows * kBlock};
  if (transpose) {
    // Whole squares may be more than the destination takes.
    const Place turned = padded_[turn_ ^= 1].Take(rows * columns * element);
    Lay(turned, {kFractal, columns * kBlock}, block, in, rows / kSide, columns / c0, element, true);
    block = turned;
    in.across = columns * kBlock;
  }
  Lay(to, out, block, in, down, across, element, false);
}

}  // namespace ascops::checker
