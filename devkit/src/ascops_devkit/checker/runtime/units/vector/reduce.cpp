// Reductions, in the order in which each chip adds.
#include <cmath>

#include "numbers.h"
#include "units/vector/vector.h"

namespace ascops::checker {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

template <typename V>
struct Partial {
  V value = 0;
  int64_t index = -1;  // -1 if no lane took part.
  Origin origin = 0;
};

template <typename V>
struct Reducer {
  Partial<V> operator()(const Partial<V>& a, const Partial<V>& b) const {
    if (a.index < 0 || b.index < 0) return a.index < 0 ? b : a;
    const Origin origin = a.origin ? a.origin : b.origin;
    if (type == ReduceType::SUM) {
      V sum = a.value + b.value;
      if constexpr (std::is_same_v<V, float>) {
        if (element == Type::kHalf) {
          sum = engine::RoundToFloat<half>(sum, AscendC::RoundMode::CAST_RINT, saturate);
        }
      }
      return {sum, a.index, origin};
    }
    // The first of equals wins, and so does the first NaN.
    const bool second =
        a.value == a.value && !(type == ReduceType::MAX ? a.value >= b.value : a.value <= b.value);
    return {second ? b.value : a.value, second ? b.index : a.index, origin};
  }

  // Neighbours first. It overwrites the parts.
  Partial<V> Tree(Partial<V>* parts, int64_t count) const {
    for (int64_t step = 1; step < count; step *= 2) {
      for (int64_t i = 0; i + step < count; i += 2 * step)
        parts[i] = (*this)(parts[i], parts[i + step]);
    }
    return parts[0];
  }

  ReduceType type;
  Type element;
  bool saturate;
};

// Every repeat's lanes, whole. An index counts elements from the start of the repeat, or with
// `whole` from the start of the source.
template <typename V>
std::vector<Partial<V>> ReadLanes(const Lanes& lanes, Located& src, bool whole) {
  std::vector<Partial<V>> parts(lanes.repeats * lanes.width);
  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const int64_t first = whole ? src.Offset(repeat, 0) / src.operand.element_bytes : 0;
    lanes.EachRun(repeat, lanes.Together(src.operand), [&](int64_t lane, int64_t count) {
      V values[kRepeat];
      Decode(src.operand.type, src.Data(repeat, lane), count, values);
      const Origin any = src.OriginAt(repeat, lane, count);
      for (int64_t i = lane; i < lane + count; ++i) {
        parts[repeat * lanes.width + i] = {values[i - lane], first + i,
                                           any ? src.OriginAt(repeat, i) : any};
      }
    });
  }
  return parts;
}

// What the trees of whole repeats of defined floats give, without the cost of tracking each lane.
template <typename V>
std::vector<Partial<V>> SumRepeats(const Lanes& lanes, Located& src) {
  constexpr int kWidth = kRepeat / sizeof(float);
  std::vector<Partial<V>> sums(lanes.repeats);
  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    float values[kWidth];
    std::memcpy(values, src.Data(repeat, 0), kRepeat);
#pragma GCC unroll 6
    for (int left = kWidth / 2; left > 0; left /= 2) {
      for (int i = 0; i < left; ++i) values[i] = values[2 * i] + values[2 * i + 1];
    }
    sums[repeat] = {V(values[0]), repeat * kWidth, 0};
  }
  return sums;
}

}  // namespace

// A sum keeps an element for each repeat in the scratch, and the others keep an index too.
void Vector::ClobberScratch(Reduction reduction, const Span& span, const Lanes& lanes,
                            const Operand& scratch) {
  const bool sum = reduction.type == ReduceType::SUM;
  if (sum ? chip().sums_in_turn && span.counted : chip().extremes_in_place) return;
  const int64_t each = scratch.element_bytes * (sum ? 1 : 2);
  int64_t bytes = WholeBlocks(lanes.repeats * each);
  // The index is found by walking back through the rounds, so each keeps its own space.
  for (int64_t kept = lanes.repeats;
       reduction.order == ReduceOrder::ORDER_VALUE_INDEX && kept > 1;) {
    kept = (kept * each + kRepeat - 1) / kRepeat;
    bytes += WholeBlocks(kept * each);
  }
  const Place clobbered = memory_.Locate(scratch.view, bytes);
  order_.Touch(clobbered, bytes, Use::kWrite);
  std::fill_n(clobbered.origins, bytes,
              memory_.OriginOf("a reduction's scratch, which it overwrites"));
}

template <typename V>
void Vector::ReduceAs(Reduction reduction, const Span& span, const Lanes& lanes, const Operand& dst,
                      const Operand& src, const Operand& scratch) {
  const Reducer<V> reducer{reduction.type, src.type, Saturates(src.type, false)};
  const bool all = reduction.scope == Reduction::kAll, sum = reduction.type == ReduceType::SUM;
  Located from = TouchLanes(src, lanes, Use::kRead);
  const int64_t bytes = lanes.count * src.element_bytes;
  const bool plain = all && sum && span.counted && src.type == Type::kFloat &&
                     bytes > 4 * kRepeat && bytes % kRepeat == 0 &&
                     !FirstOrigin(from.place.origins, bytes);
  std::vector<Partial<V>> parts =
      plain ? SumRepeats<V>(lanes, from) : ReadLanes<V>(lanes, from, all);

  const int64_t width = plain ? 1 : lanes.width;
  if (all && sum && chip().sums_lanes_first && bytes > kRepeat && bytes <= 4 * kRepeat) {
    for (size_t i = width; i < parts.size(); ++i)
      parts[i % width] = reducer(parts[i % width], parts[i]);
    parts.resize(width);
  }
  const int64_t groups = reduction.scope == Reduction::kPair
                             ? width / 2
                             : (reduction.scope == Reduction::kBlock ? 8 : 1);
  const int64_t group = width / groups;
  int64_t results = parts.size() / group;
  for (int64_t i = 0; i < results; ++i) parts[i] = reducer.Tree(&parts[i * group], group);
  if (all) {
    const bool in_turn = chip().sums_in_turn && span.counted;
    for (int64_t i = 1; in_turn && i < results; ++i) parts[0] = reducer(parts[0], parts[i]);
    if (!in_turn) reducer.Tree(parts.data(), results);
    results = 1;
    ClobberScratch(reduction, span, lanes, scratch);
  }
  if (lanes.count >= 0 && !all) results = (lanes.count + group - 1) / group;

  const ReduceOrder order = sum || groups > 1 ? ReduceOrder::ORDER_ONLY_VALUE : reduction.order;
  const int64_t element = dst.element_bytes;
  const int64_t size = order == ReduceOrder::ORDER_ONLY_VALUE   ? element
                       : order == ReduceOrder::ORDER_ONLY_INDEX ? 4
                                                                : 2 * element;
  for (int64_t i = 0; i < results; ++i) {
    Partial<V> result = parts[i];
    if (result.index < 0 && chip().skips_empty_groups) continue;
    if constexpr (std::is_same_v<V, float>) {
      if (result.index < 0 && !sum)
        result.value = reduction.type == ReduceType::MAX ? -INFINITY : INFINITY;
    }
    const int64_t offset = (i / groups * dst.repeat_stride * groups + i % groups) * size;
    const Place to =
        memory_.Locate(dst.view, offset + size, std::min(groups * size, kBlock)) + offset;
    order_.Touch(to, size, Use::kWrite);
    result.origin = memory_.Read(result.origin);
    std::fill_n(to.origins, size, result.origin);
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
      simd::Write(to.data, uint32_t(result.index));
      continue;
    }
    if (size > element && element == 2)
      Require("the index of a 16-bit result", result.index, -1, UINT16_MAX);
    const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
    Encode(dst.type, to.data + index_first * element, 1, &result.value, false);
    if (size > element) std::memcpy(to.data + !index_first * element, &result.index, element);
    if (all && sum) {
      core().last_sum = {0, result.origin};
      std::memcpy(&core().last_sum->first, to.data, element);
    }
  }
}

void Vector::Reduce(const char* call, Reduction reduction, const Span& span, const Operand& dst,
                    const Operand& src, const Operand& scratch) {
  const bool all = reduction.scope == Reduction::kAll;
  const Lanes lanes = BeginVector(call, src, span, all ? platform().ub_bytes : UINT8_MAX);
  Require("dstRepStride", dst.repeat_stride, 0, UINT16_MAX);
  Require("srcBlkStride", src.block_stride, 0, UINT16_MAX);
  Require("srcRepStride", src.repeat_stride, 0, UINT16_MAX);
  if (lanes.empty()) return;
  if (IsFloat(src.type)) {
    ReduceAs<float>(reduction, span, lanes, dst, src, scratch);
  } else {
    ReduceAs<Integer>(reduction, span, lanes, dst, src, scratch);
  }
}

uint64_t Vector::LastSum() {
  Begin("GetReduceRepeatSumSpr");
  context_.Need(&Chip::last_sum, "register of the last sum");
  if (core().last_sum && !core().last_sum->second) return core().last_sum->first;
  Finding finding{"undefined-value",
                  Text(call().name, " reads an undefined value"),
                  "call ReduceSum first, on elements that were written",
                  {Here()}};
  if (core().last_sum) memory_.AddReason(finding, core().last_sum->second);
  Fail(std::move(finding));
}

}  // namespace ascops::checker
