// How pieces are reduced: across their lanes, along a row, and down columns.
#pragma once

#include "highlevel/piece.h"

namespace ascops::highlevel {

enum class Fold { kSum, kMax, kMin, kProduct };

template <Fold fold, typename V>
V Joined(const V& a, const V& b) {
  if constexpr (fold == Fold::kSum) return a + b;
  if constexpr (fold == Fold::kMax) return Max(a, b);
  if constexpr (fold == Fold::kMin) return Min(a, b);
  if constexpr (fold == Fold::kProduct) return a * b;
}

// To a piece of one lane.
template <Fold fold, typename T>
ASCOPS_STEP Piece<T> Across(const Piece<T>& x) {
  if constexpr (kIsFloat<T> && fold != Fold::kProduct) {
    const Piece<T> y(x.slots(), 1), scratch(x.slots(), kLanes);
    if constexpr (fold == Fold::kSum) AscendC::ReduceSum(*y, *x, *scratch, x.lanes());
    if constexpr (fold == Fold::kMax) AscendC::ReduceMax(*y, *x, *scratch, x.lanes());
    if constexpr (fold == Fold::kMin) AscendC::ReduceMin(*y, *x, *scratch, x.lanes());
    return y;
  } else {
    const uint32_t half = x.lanes() / 2;
    if (half == 0) return x;
    const Piece<T> y =
        Across<fold>(Joined<fold>(Piece<T>(x, half), Load(x.slots(), *x, half, half)));
    return x.lanes() % 2 ? Joined<fold>(y, Load(x.slots(), *x, 2 * half, 1)) : y;
  }
}

// Joins term(i) for i from `first` up to `end`, as a tree.
template <Fold fold, typename Term>
auto Down(uint32_t first, uint32_t end, const Term& term) -> decltype(term(first)) {
  if (end - first == 1) return term(first);
  const uint32_t middle = first + (end - first) / 2;
  return Joined<fold>(Down<fold>(first, middle, term), Down<fold>(middle, end, term));
}

// Joins all lanes of term(at, lanes), for the pieces of a row of `count` > 0 elements.
template <Fold fold, typename Term>
auto Along(uint32_t count, const Term& term) {
  return Down<fold>(0, (count + kLanes - 1) / kLanes, [&](uint32_t piece) {
    const uint32_t at = piece * kLanes;
    return Across<fold>(term(at, count - at < kLanes ? count - at : kLanes));
  });
}

// The rows of a matrix, and the elements from the start of one to that of the next.
struct Matrix {
  // From its first element to its last.
  int64_t Extent() const { return rows && columns ? int64_t{rows - 1} * pitch + columns : 0; }
  int64_t Size() const { return int64_t{rows} * pitch; }

  uint32_t rows, columns, pitch;
};

template <typename T>
struct Row {
  Row(Slots& slots, const LocalTensor<T>& tensor, Matrix matrix, uint32_t row)
      : slots(slots), tensor(tensor), start(row * matrix.pitch), columns(matrix.columns) {}

  auto operator()(uint32_t at, uint32_t lanes) const {
    return Load(slots, tensor, start + at, lanes);
  }

  // Stores term(at, lanes) in the first `width` elements of the same row of `dst`.
  template <typename Term>
  void Fill(const LocalTensor<T>& dst, uint32_t width, const Term& term) const {
    EachPiece(width, [&](uint32_t at, uint32_t lanes) { Store(dst, start + at, term(at, lanes)); });
  }

  Slots& slots;
  LocalTensor<T> tensor;
  uint32_t start, columns;
};

template <typename T>
constexpr uint32_t Padded(uint32_t elements) {
  return AscendC::detail::RoundUp(elements, 32 / sizeof(T));
}

}  // namespace ascops::highlevel
