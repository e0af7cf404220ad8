// [matrices, rows, columns] into [matrices, columns, rows], on the vector cores.
#pragma once

#include "ascops/kernel.h"

namespace ascops {

struct TranspositionTiling {
  int64_t source_start;
  int64_t target_start;
  int64_t matrices;
  int64_t rows;
  int64_t columns;
  int32_t tile_rows;
  int32_t tile_columns;
  int32_t buffers;
};

template <typename T>
__aicore__ inline void TransposeMatrices(const TranspositionTiling& t, GM_ADDR source,
                                         GM_ADDR target) {
  // Whole rows come in as one run. Parts of rows each begin a block.
  const bool whole = t.tile_columns == t.columns;
  const int32_t pitch = whole ? t.tile_columns : Pitch<T>(t.tile_columns);
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, t.buffers, t.tile_rows * pitch * sizeof(T));
  pipe.InitBuffer(out, t.buffers, t.tile_columns * Pitch<T>(t.tile_rows) * sizeof(T));
  const LocalTensor<uint32_t> column = Scratch<uint32_t>(pipe, t.tile_rows);
  for (int32_t row = 0; row < t.tile_rows; ++row) column.SetValue(row, row * pitch * sizeof(T));
  Order<HardEvent::S_V>();

  const int64_t down = CeilDiv<int64_t>(t.rows, t.tile_rows);
  const int64_t across = CeilDiv<int64_t>(t.columns, t.tile_columns);
  const Range share = ShareOf(t.matrices * down * across);
  for (int64_t i = share.begin; i < share.end; ++i) {
    const int64_t start = i / (down * across) * t.rows * t.columns;
    const int64_t top = i / across % down * t.tile_rows, left = i % across * t.tile_columns;
    const int32_t rows = Lesser<int64_t>(t.tile_rows, t.rows - top);
    const int32_t columns = Lesser<int64_t>(t.tile_columns, t.columns - left);

    LocalTensor<T> tile = in.AllocTensor<T>();
    const int64_t gap = (t.columns - columns) * sizeof(T);
    const int32_t skipped = (pitch - Pitch<T>(columns)) * sizeof(T) / 32;
    AscendC::DataCopyPad(
        tile, Global<T>(source)[t.source_start + start + top * t.columns + left],
        whole ? AscendC::DataCopyExtParams(1, rows * pitch * sizeof(T), 0, 0, 0)
              : AscendC::DataCopyExtParams(rows, columns * sizeof(T), gap, skipped, 0),
        AscendC::DataCopyPadExtParams<T>());
    in.EnQue(tile);
    tile = in.DeQue<T>();

    LocalTensor<T> turned = out.AllocTensor<T>();
    for (int32_t c = 0; c < columns; ++c) {
      AscendC::Gather(turned[c * Pitch<T>(rows)], tile, column, c * sizeof(T), rows);
    }
    in.FreeTensor(tile);
    out.EnQue(turned);
    turned = out.DeQue<T>();
    CopyOut(Global<T>(target)[t.target_start + start + left * t.rows + top], turned, rows, columns,
            t.rows - rows);
    out.FreeTensor(turned);
  }
}

}  // namespace ascops
