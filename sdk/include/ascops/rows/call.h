// What both ways of running a row formula share.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

// What the driver knows of a formula's arrays, less their types.
template <int32_t kCount, ArraySet kPerRowSet, ArraySet kWrittenSet>
struct Roles {
  static constexpr ArraySet kPerRow = kPerRowSet, kWritten = kWrittenSet;
  using Each = UpTo<kCount>;

  // Takes the place of each array that was fetched.
  template <typename... Part>
  __aicore__ inline void Note(const Fetched<Part...>& fetched) {
    (NoteOne(static_cast<const Part&>(fetched)), ...);
  }

  template <int32_t kIndex, typename Held>
  __aicore__ inline void NoteOne([[maybe_unused]] const Numbered<kIndex, Held>& part) {
    if constexpr (AscendC::IsSameType<Held, Value>::value) floats[kIndex] = part.held.data;
  }

  LocalTensor<float> floats[kCount];
};

template <typename Arrays>
using RolesOf = Roles<SizeOf(Arrays::kAll), Arrays::template kLaid<Layout::kRow>, Arrays::kWritten>;

template <ArraySet kSet, typename Queues, int32_t kIndex, typename Held>
__aicore__ inline void PutOne([[maybe_unused]] const Queues& queues,
                              [[maybe_unused]] const Numbered<kIndex, Held>& part) {
  if constexpr (Has(kSet, kIndex)) queues.template Put<kIndex>(part.held);
}

template <ArraySet kSet, typename Queues, typename... Part>
__aicore__ inline void PutAll(const Queues& queues, const Fetched<Part...>& fetched) {
  (PutOne<kSet>(queues, static_cast<const Part&>(fetched)), ...);
}

// One call of a formula, on some rows.
class RowCall {
 public:
  // `room` has kRowValues slots.
  __aicore__ inline RowCall(const RowsTiling& t, const LocalTensor<float>& room, int32_t rows)
      : frame(room, kRowValues, rows), t_(t) {}

  template <typename Formula, typename Driver, typename Roles, int32_t... kIndex>
  __aicore__ inline void Run(const Formula& formula, Driver& driver, const Roles& roles,
                             Indices<kIndex...>) {
    Apply(formula, Rows<Driver>(driver, t_.inverse_count), Argument<kIndex>(roles)...);
  }

  // The number of the formula's next reduction.
  __aicore__ inline int32_t CountReduction() {
    ASCOPS_EXPECT(!stored_, "a formula must reduce its rows before it stores them");
    ASCOPS_EXPECT(reductions_ < t_.reductions,
                  "the formula makes more reductions than its tiling says");
    return reductions_++;
  }

  __aicore__ inline void CountStore() {
    ASCOPS_EXPECT(!stored_, "a formula stores its rows once: give one Store all the statements");
    stored_ = true;
  }

  __aicore__ inline void CountPut(bool output) const {
    ASCOPS_EXPECT(
        output ? stored_ : reductions_ > 0 && !stored_,
        "Put changes an input between the first reduction and Store, and an output after");
  }

  __aicore__ inline Value Number(float number) {
    Value value(frame);
    value = number;
    return value;
  }

  Frame frame;

 private:
  template <int32_t kIndex, typename Roles>
  __aicore__ inline auto Argument([[maybe_unused]] const Roles& roles) {
    if constexpr (Has(Roles::kPerRow, kIndex)) {
      return Value(frame, roles.floats[kIndex]);
    } else {
      return Row<kIndex>();
    }
  }

  template <typename Formula, typename... Given>
  __aicore__ inline static void Apply(const Formula& formula, Given&&... given) {
    formula(given...);
  }

  const RowsTiling& t_;
  int32_t reductions_ = 0;
  bool stored_ = false;
};

// dst = term, which may read dst.
template <typename A>
__aicore__ inline void Overwrite(const Tile& dst, const A& term) {
  Slot spare(*dst.frame);
  Compute(dst, term, spare);
}

__aicore__ inline int64_t StridedStart(const RowsTiling& t, int64_t row) {
  if (row < t.inner_rows) return row * t.inner_stride;  // Spares contiguous rows a division.
  return row / t.inner_rows * t.outer_stride + row % t.inner_rows * t.inner_stride;
}

// Sends a group's sums of some columns to their array or, if there are other groups, to the
// workspace. They are the first of totals.Recent().
template <int32_t kIndex, typename Arrays>
__aicore__ inline void SendColumns(const RowsTiling& t, GM_ADDR workspace, const Arrays& arrays,
                                   int64_t group, int64_t column, const Totals& totals,
                                   int32_t count) {
  using T = typename Arrays::template At<kIndex>::Element;
  if (t.groups > 1) {
    const int64_t part = RankIn(Arrays::kSummed, kIndex) * t.groups + group;
    return SendSums(workspace, part * t.cols + column, totals.Recent(), count);
  }
  if (!arrays.template Present<kIndex>()) return;
  const auto sums = (kIsFloat<T> ? totals.Recent() : totals.Spare()).template ReinterpretCast<T>();
  if constexpr (!kIsFloat<T>) {
    InOrder();
    Narrow(sums, totals.Recent(), count);
  }
  SendSums(arrays.address[kIndex], column, sums, count, t.stream);
}

}  // namespace ascops
