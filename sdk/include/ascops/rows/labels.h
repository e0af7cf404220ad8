// A label for each row: the number of one of its columns.
#pragma once

#include "ascops/rows/tile.h"

namespace ascops {

// The base of a formula that calls At, Put or LookUp.
struct Labelled {
  // A label that is no column is never followed.
  __aicore__ inline static int64_t ColumnOf(int64_t label, int64_t cols) {
    return static_cast<uint64_t>(label) < static_cast<uint64_t>(cols) ? label : 0;
  }

  __aicore__ inline int64_t LabelOf(int64_t row) const {
    if (label_bytes == 8) return Global<int64_t>(labels).GetValue(row);
    return Global<int32_t>(labels).GetValue(row);
  }

  __aicore__ inline float LookUp(GM_ADDR table, int64_t label, int64_t cols) const {
    if (label == ignored) return 0.0f;
    if (ColumnOf(label, cols) != label) return Maximising::Start() * 0.0f;  // NaN.
    return table == nullptr ? 1.0f : Global<float>(table).GetValue(label);
  }

  GM_ADDR labels;
  int32_t label_bytes;  // 4 or 8
  int64_t ignored;      // A row with this label is read as zeros.
};

__aicore__ constexpr bool IsLabelled(const void*) { return false; }
__aicore__ constexpr bool IsLabelled(const Labelled*) { return true; }

template <typename Formula>
constexpr bool kIsLabelled = IsLabelled(static_cast<const Formula*>(nullptr));

// The labels of a tile's rows. Only the scalar unit can write to scattered places on every chip.
//
// Its loops work on copies of the members, which a compiler knows that no store to UB can change.
class TileLabels {
 public:
  __aicore__ inline explicit TileLabels(const RowTile& tile) : tile_(tile) {}

  __aicore__ inline void Init(AscendC::TPipe& pipe, const Labelled& given, const RowsTiling& t) {
    given_ = given;
    pipe.InitBuffer(queue_, Lesser(t.buffers, 2), t.tile_rows * sizeof(int64_t));
    places_ = Scratch<uint32_t>(pipe, t.tile_rows);
  }

  __aicore__ inline void Request(int64_t row, int32_t rows) {
    const auto words = queue_.AllocTensor<int32_t>();
    const int32_t each = given_.label_bytes / sizeof(int32_t);
    CopyIn(words, Global<int32_t>(given_.labels)[row * each], rows * each);
    queue_.EnQue(words);
  }

  __aicore__ inline void Receive() { in_ = queue_.DeQue<int32_t>(); }
  __aicore__ inline void Release() { queue_.FreeTensor(in_); }

  // Finds each row's element, and says whether any row is ignored.
  __aicore__ inline bool Find() const {
    const Labels labels = InHand();
    const RowTile tile = tile_;
    const auto places = places_;
    bool ignores = false;
    Order<HardEvent::V_S>();
    for (int32_t row = 0; row < tile.rows; ++row) {
      const int64_t label = labels.At(row);
      ignores |= label == labels.ignored;
      places.SetValue(row, sizeof(float) * tile.Place(row, labels.ColumnOf(label, tile.cols)));
    }
    Order<HardEvent::S_V>();
    return ignores;
  }

  __aicore__ inline void ClearIgnored(LocalTensor<float> floats) const {
    const Labels labels = InHand();
    const RowTile tile = tile_;
    for (int32_t row = 0; row < tile.rows; ++row) {
      if (labels.At(row) != labels.ignored) continue;
      if (!tile.turned) {
        AscendC::Duplicate(floats[tile.Place(row, 0)], 0.0f, tile.cols);
        continue;
      }
      for (int32_t col = 0; col < tile.cols; ++col) floats.SetValue(tile.Place(row, col), 0.0f);
    }
    Order<HardEvent::S_V>();
  }

  __aicore__ inline void Get(LocalTensor<float> numbers, LocalTensor<float> floats) const {
    InOrder();
    AscendC::Gather(numbers, floats, places_, 0, tile_.rows);
  }

  __aicore__ inline void Put(LocalTensor<float> floats, LocalTensor<float> numbers) const {
    const auto places = places_;
    Order<HardEvent::V_S>();
    for (int32_t row = 0, rows = tile_.rows; row < rows; ++row) {
      floats.SetValue(places.GetValue(row) / sizeof(float), numbers.GetValue(row));
    }
    Order<HardEvent::S_V>();
  }

  __aicore__ inline void LookUp(LocalTensor<float> numbers, GM_ADDR table) const {
    const Labels labels = InHand();
    Order<HardEvent::V_S>();
    for (int32_t row = 0, rows = tile_.rows, cols = tile_.cols; row < rows; ++row) {
      numbers.SetValue(row, labels.LookUp(table, labels.At(row), cols));
    }
    Order<HardEvent::S_V>();
  }

 private:
  struct Labels : Labelled {
    __aicore__ inline int64_t At(int32_t row) const {
      return label_bytes == 8 ? words.ReinterpretCast<int64_t>().GetValue(row)
                              : words.GetValue(row);
    }

    LocalTensor<int32_t> words;
  };

  __aicore__ inline Labels InHand() const { return {given_, in_}; }

  const RowTile& tile_;
  Labelled given_{};
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  LocalTensor<int32_t> in_;
  LocalTensor<uint32_t> places_;  // Of each row's labelled element, in bytes.
};

}  // namespace ascops
