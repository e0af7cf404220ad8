// What a Matmul object has been told, and where each tile of its matrices lies.
#pragma once

#include "highlevel/matmul/config.h"
#include "model/highlevel.h"
#include "model/product.h"

namespace ascops::highlevel::product {

using namespace AscendC;
using AscendC::detail::LocalView;
using Impl::Detail::Part;

#ifdef ASCOPS_CHECKED
ASCOPS_UNWATCHED inline checker::ProductModel& model() { return *checker::link.product; }
#else
checker::ProductModel& model();
#endif

// `host` and the cpu back end follow the 950.
inline bool On910B() {
  if constexpr (checker::kOn) return checker::high_level().Arch() == 2201;
  return false;
}

constexpr int64_t Parts(int64_t size, int64_t part) { return (size + part - 1) / part; }
constexpr int64_t Up(int64_t size, int64_t unit) { return Parts(size, unit) * unit; }
constexpr int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t Most(int64_t a, int64_t b) { return a > b ? a : b; }

// A MatmulType.
struct Side {
  TPosition position;
  CubeFormat format;
  LayoutMode layout;
  int32_t bytes;
  bool may_transpose, shared;
};

// All of an object's template arguments.
struct Kind {
  Side a, b, c, bias;
  MatmulApiStaticTiling fixed;
  Part part;
  AscendC::detail::StoreTile store;
  AscendC::detail::FetchTile fetch_a, fetch_b;
  bool client;
};

// A tensor that the kernel passed, in global memory or in a core's.
struct Given {
  bool IsSet() const { return data || local.data; }

  uint8_t* data = nullptr;
  LocalView local = {};
  bool transposed = false;
};

// A core's share of A or B as it lies. A transposed A has k rows, and a transposed B has n.
struct Stored {
  // Of an element, from the share's first. A strip of an NZ matrix is 32 bytes wide.
  int64_t Offset(int64_t row, int64_t column) const {
    if (!in_strips) return row * pitch + column;
    const int64_t width = 32 / bytes;
    return (column / width * pitch + row) * width + column % width;
  }
  int64_t Bytes() const {
    return (Offset(rows - 1, (in_strips ? Up(columns, 32 / bytes) : columns) - 1) + 1) * bytes;
  }

  Given at;
  int64_t rows, columns;
  int64_t pitch;  // The elements of a row or, in strips, the rows of a strip.
  int32_t bytes;
  bool in_strips, transposed;
};

// Of C, within the share, with the range of k that it sums over.
struct Tile {
  int64_t row, column, m, n, first_k, k;
};

// Where C's tiles go.
struct Target {
  int64_t Offset(int64_t row, int64_t column) const {
    if (format == CubeFormat::NZ) return column * pitch + row * width;
    return format == CubeFormat::COLUMN_MAJOR ? column * pitch + row : row * pitch + column;
  }
  // The elements that a matrix of that size spans.
  int64_t Span(int64_t m, int64_t n) const {
    if (format != CubeFormat::NZ) return Offset(m - 1, n - 1) + 1;
    return Offset(m, Up(n, width) - width);
  }

  uint8_t* data;
  CubeFormat format;
  int64_t pitch;  // The elements of a row, or the rows of a strip or of a column.
  int64_t width;  // Of a strip.
};

struct Plan {
  const MatmulConfig& config() const { return kind->fixed.cfg; }

  // The constant fields outrank those that are passed.
  void Adopt(const TCubeTiling* passed) {
    const MatmulApiStaticTiling& fixed = kind->fixed;
    tiling = passed ? *passed : TCubeTiling();
    if (!passed) tiling.isBias = config().enableSetBias;
#define ASCOPS_FIELD(Type, name) \
  if (fixed.name != -1) tiling.name = fixed.name;
    ASCOPS_FIELDS_TCubeTiling(, ASCOPS_FIELD);
#undef ASCOPS_FIELD
    m = tiling.singleCoreM, n = tiling.singleCoreN, k = tiling.singleCoreK;
    all_m = tiling.M ? tiling.M : m, all_n = tiling.N ? tiling.N : n;
    all_ka = tiling.Ka ? tiling.Ka : k, all_kb = tiling.Kb ? tiling.Kb : k;
    c_columns = 0;
    batch_a = batch_b = Most(tiling.BatchNum, 1);
    if (kind->a.layout == LayoutMode::NORMAL) {
      batch_a = tiling.ALayoutInfoB, batch_b = tiling.BLayoutInfoB;
    }
    has_tiling = true;
  }

  // `inner` is k's size in the whole matrix, and `outer` that of its other axis.
  Stored Lay(const Side& side, const Given& given, bool is_a) const {
    const bool transposed = given.transposed != (side.format == CubeFormat::COLUMN_MAJOR);
    const bool k_is_rows = transposed == is_a, in_strips = side.format == CubeFormat::NZ;
    const int64_t size = is_a ? m : n;
    const int64_t outer = is_a ? all_m : all_n, inner = is_a ? all_ka : all_kb;
    Stored x{given,     k_is_rows ? k : size, k_is_rows ? size : k, 0, side.bytes, in_strips,
             transposed};
    // L1 holds just the share, unless the 950's MDL is told of a larger matrix there. So does the
    // 950's UB, which goes to L1 in rows of whole blocks.
    const bool only_share = side.position == TPosition::TSCM
                                ? On910B() || !config().doMultiDataLoad
                                : side.position != TPosition::GM && !On910B();
    if (in_strips) {
      x.pitch = Up(only_share ? x.rows : k_is_rows ? inner : outer, 16);
    } else {
      x.pitch = only_share ? Up(x.columns, 32 / side.bytes) : k_is_rows ? outer : inner;
    }
    return x;
  }
  Stored A() const { return Lay(kind->a, a, true); }
  Stored B() const { return Lay(kind->b, b, false); }

  // For a C of that size, which starts at `data`.
  Target Aim(uint8_t* data, int64_t rows, int64_t columns) const {
    const Side& c = kind->c;
    const int64_t width = config().isEnableChannelSplit ? 8 : c.bytes == 1 ? 32 : 16;
    if (c.format == CubeFormat::NZ) return {data, c.format, Up(rows, 16), width};
    if (c.format == CubeFormat::COLUMN_MAJOR) return {data, c.format, rows, width};
    const bool padded = c.format == CubeFormat::ND_ALIGN;
    return {data, CubeFormat::ND, padded ? Up(columns, 32 / c.bytes) : columns, width};
  }
  Target InWhole(uint8_t* data) const { return Aim(data, all_m, c_columns ? c_columns : all_n); }
  Target InShare(uint8_t* data) const { return Aim(data, m, c_columns ? c_columns : n); }

  // The elements that a tile takes when tiles follow one another.
  int64_t Packed(const Tile& tile) const {
    const Target alone = Aim(nullptr, tile.m, tile.n);
    if (alone.format == CubeFormat::ND) return alone.pitch * tile.m;
    return alone.pitch * (alone.format == CubeFormat::NZ ? Up(tile.n, alone.width) : tile.n);
  }

  int64_t Slices() const { return config().isPartialOutput ? Parts(k, tiling.baseK) : 1; }
  int64_t Tiles() const { return Parts(m, tiling.baseM) * Parts(n, tiling.baseN) * Slices(); }

  Tile TileAt(int64_t index) const {
    const int64_t slice = index % Slices(), at = index / Slices();
    const int64_t down = Parts(m, tiling.baseM), across = Parts(n, tiling.baseN);
    const bool outer = config().scheduleType == ScheduleType::OUTER_PRODUCT;
    const bool along_n =
        outer ? config().iterateOrder == IterateOrder::ORDER_N : tiling.iterateOrder;
    const int64_t row = (along_n ? at / across : at % down) * tiling.baseM;
    const int64_t column = (along_n ? at % across : at / down) * tiling.baseN;
    const int64_t first_k = slice * tiling.baseK;
    return {row,
            column,
            Least(tiling.baseM, m - row),
            Least(tiling.baseN, n - column),
            first_k,
            config().isPartialOutput ? Least(tiling.baseK, k - first_k) : k};
  }

  // A triangular policy goes by a tile's place among the tiles.
  bool Skips(const Tile& tile) const {
    const int64_t down = tile.row / tiling.baseM, across = tile.column / tiling.baseN;
    return kind->part == Part::kUpper ? down > across : kind->part == Part::kLower && down < across;
  }

  const Kind* kind;
  TCubeTiling tiling = {};
  bool has_tiling = false;
  int64_t m = 0, n = 0, k = 0;                           // The share.
  int64_t all_m = 0, all_n = 0, all_ka = 0, all_kb = 0;  // The whole matrices.
  int64_t c_columns = 0;                                 // Unless they are B's.
  int64_t batch_a = 1, batch_b = 1;
  Given a = {}, b = {}, bias = {}, scales = {};
  uint64_t scale = 0, tiling_pointer = 0, data_pointer = 0;
  bool has_scale = false, hf32 = false, hf32_mode = false;
};

}  // namespace ascops::highlevel::product
