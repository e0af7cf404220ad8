// The recursion that CTC runs forwards for alpha and backwards for beta.
//
// A target of U labels has 2U + 1 states, which are held as U + 1 pairs: a blank, and the label
// that the recursion meets next. Forwards, pair j has label j; backwards, label j - 1. The one pair
// that is left without a label gets the blank's class, and nothing flows from there to a real
// state.
//
// A logarithm is held as high + low, where low is what rounding took from high. Otherwise every
// step would add an error in proportion to the whole loss.
#pragma once

#include "labels.h"

namespace ascops {

struct CtcTiling {
  int64_t steps;
  int64_t batch;
  int64_t step_stride;  // Of log_probs.
  int64_t batch_stride;
  int64_t target_stride;  // From one padded target to the next; 0 if they are concatenated.
  int32_t classes;
  int32_t states;  // The last axis of log_alpha; 0 if it is not wanted.
  int32_t lanes;   // The longest target's pairs, in whole blocks.
  int32_t chunk;   // The steps that UB holds, at least 2.
  int32_t blank;
  int32_t label_bytes;
  int32_t threads_x;
  int32_t threads_y;
  bool zero_infinity;
  bool wide;  // Whether grad_out, the loss and log_alpha are float, whatever log_probs is.
};

namespace ctc {

using namespace AscendC;

// The offset of the pair that each pair draws from.
constexpr int32_t kForwards = -1, kBackwards = 1;

// A step's row in UB is its blanks, its labels, and a margin each side of the labels, so that the
// pairs at the ends have a neighbour.
constexpr int32_t kMargin = 8;

__simt_callee__ inline int32_t RowPitch(int32_t lanes) { return 2 * (lanes + kMargin); }
__simt_callee__ inline int32_t LabelsInRow(int32_t lanes) { return lanes + kMargin; }

// ln(e^a + e^b) is the high part of the larger, plus Excess. `lead` is a - b.
__simt_callee__ inline float Lead(float a_high, float a_low, float b_high, float b_low) {
  return (a_high == b_high ? 0.0f : a_high - b_high) + (a_low - b_low);
}

__simt_callee__ inline float Excess(float lead, float a_low, float b_low) {
  // ln(1 + u) = 2 atanh(s). With u in [0, 1] it needs none of log1pf's range reduction. The
  // coefficients minimise the largest error on that range.
  const float u = expf(-fabsf(lead)), s = u / (2.0f + u);
  const float z = (s + 1e-9f) * (s + 1e-9f);  // No power is subnormal, which many CPUs are slow at.
  const float series =
      (2.0f + 0.66666413f * z) + z * z * (0.40021699f + 0.27999138f * z + 0.28024477f * (z * z));
  return (lead > 0.0f ? a_low : b_low) + s * series;
}

// What rounding took from base + change. It is dropped when that sum is infinite or huge.
__simt_callee__ inline float Remainder(float base, float change) {
  const float lost = change - ((base + change) - base);
  return fabsf(lost) < 1.0f ? lost : 0.0f;
}

// The last row gets the state before the first step: certainty of the outermost blank.
template <int32_t kFrom>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Start(
    __ubuf__ float* __restrict__ high, __ubuf__ float* __restrict__ low,
    __ubuf__ int32_t* __restrict__ labels, GM_ADDR targets, int32_t label_bytes,
    int64_t first_label, int32_t length, int32_t lanes, int32_t chunk, int32_t blank) {
  const int32_t certain = (chunk - 1) * RowPitch(lanes) + (kFrom == kForwards ? 0 : length);
  for (int32_t i = threadIdx.x; i < chunk * RowPitch(lanes); i += int32_t(blockDim.x)) {
    high[i] = i == certain ? 0.0f : -Infinity();
    low[i] = 0.0f;
  }
  for (int32_t j = int32_t(threadIdx.x) - 1; j <= lanes; j += int32_t(blockDim.x)) {
    const int32_t i = kFrom == kForwards ? j : j - 1;
    labels[j] = i >= 0 && i < length ? LabelAt(targets, label_bytes, first_label + i) : blank;
  }
}

// A whole chunk's look-ups go together, so that the recursion never waits for global memory.
template <typename T, typename Offset>
__simt_vf__ __launch_bounds__(kMostThreads) inline void GatherEmissions(
    __ubuf__ float* __restrict__ emissions, __ubuf__ int32_t* __restrict__ labels,
    __gm__ T* __restrict__ log_probs, Offset first, Offset stride, int32_t steps, int32_t lanes) {
  for (int32_t k = threadIdx.y; k < steps; k += int32_t(blockDim.y)) {
    __gm__ T* const row = log_probs + (first + k * stride);
    for (int32_t j = threadIdx.x; j < lanes; j += int32_t(blockDim.x)) {
      emissions[k * lanes + j] = AsFloat(row[labels[j]]);
    }
  }
}

template <int32_t kFrom>
__simt_callee__ inline void Step(__ubuf__ float* __restrict__ high,
                                 __ubuf__ float* __restrict__ low,
                                 __ubuf__ float* __restrict__ last_high,
                                 __ubuf__ float* __restrict__ last_low,
                                 __ubuf__ float* __restrict__ emissions,
                                 __ubuf__ int32_t* __restrict__ labels, float blank_emission,
                                 int32_t lanes) {
  const int32_t label = LabelsInRow(lanes);
  // A blank follows itself or the neighbour's label.
  for (int32_t j = threadIdx.x; j < lanes; j += int32_t(blockDim.x)) {
    const float own_high = last_high[j], own_low = last_low[j];
    const float other_high = last_high[label + j + kFrom], other_low = last_low[label + j + kFrom];
    const float lead = Lead(own_high, own_low, other_high, other_low);
    const float base = lead > 0.0f ? own_high : other_high;
    const float excess = Excess(lead, own_low, other_low);
    high[j] = base + (excess + blank_emission);
    low[j] = Remainder(base, excess + blank_emission);
    // The same two lead to the label, or only the blank does if the label is a repeat.
    const bool repeat = labels[j] == labels[j + kFrom];
    high[label + j] = repeat ? own_high : base;
    low[label + j] = repeat ? own_low : excess;
  }
  // A label also follows itself. One loop for both would be too long a chain for a CPU to overlap.
  for (int32_t j = threadIdx.x; j < lanes; j += int32_t(blockDim.x)) {
    const float own_high = last_high[label + j], own_low = last_low[label + j];
    const float other_high = high[label + j], other_low = low[label + j];
    const float lead = Lead(own_high, own_low, other_high, other_low);
    const float base = lead > 0.0f ? own_high : other_high;
    const float change = Excess(lead, own_low, other_low) + emissions[j];
    high[label + j] = base + change;
    low[label + j] = Remainder(base, change);
  }
}

// Step k fills row k. The first starts from the last row, which the chunk before it left.
template <int32_t kFrom>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Recur(
    __ubuf__ float* high, __ubuf__ float* low, __ubuf__ float* emissions, __ubuf__ int32_t* labels,
    int32_t steps, int32_t length, int32_t lanes, int32_t chunk) {
  for (int32_t k = 0; k < steps; ++k) {
    const int32_t row = k * RowPitch(lanes), last = (k == 0 ? chunk - 1 : k - 1) * RowPitch(lanes);
    const float blank_emission = emissions[k * lanes + (kFrom == kForwards ? length : 0)];
    Step<kFrom>(high + row, low + row, high + last, low + last, emissions + k * lanes, labels,
                blank_emission, lanes);
    asc_syncthreads();
  }
}

// Sets `rows` rows of `cols` elements to the float that has these bits.
template <typename T, typename Offset>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void FillRows(
    __gm__ T* tensor, Offset first, Offset stride, Offset rows, int32_t cols, uint32_t bits) {
  const T value = Rounded<T>(__uint_as_float(bits));
  for (Offset k = threadIdx.y; k < rows; k += Offset(blockDim.y)) {
    __gm__ T* const row = tensor + (first + k * stride);
    for (int32_t i = threadIdx.x; i < cols; i += int32_t(blockDim.x)) row[i] = value;
  }
}

struct Sample {
  int64_t index;
  int64_t steps;
  int64_t first_label;
  int32_t length;
  int32_t lanes;  // Its pairs, in whole blocks, so that a CPU's loops have no scalar tail.
};

// This core's samples, in order.
class Samples {
 public:
  __aicore__ inline Samples(const CtcTiling& t, GM_ADDR input_lengths, GM_ADDR target_lengths)
      : t_(t),
        input_lengths_(input_lengths),
        target_lengths_(target_lengths),
        share_(ShareOf(t.batch)) {
    for (int64_t n = 0; t.target_stride == 0 && n < share_.begin; ++n) {
      earlier_labels_ += At(target_lengths, n);
    }
  }

  __aicore__ inline bool Done() const { return share_.begin == share_.end; }

  __aicore__ inline Sample Next() {
    const int64_t n = share_.begin++;
    const int64_t first_label = t_.target_stride == 0 ? earlier_labels_ : n * t_.target_stride;
    const int32_t length = At(target_lengths_, n);
    earlier_labels_ += length;
    return {n, At(input_lengths_, n), first_label, length, Pitch<float>(length + 1)};
  }

 private:
  __aicore__ inline int64_t At(GM_ADDR lengths, int64_t n) const {
    if (t_.label_bytes == 8) return Global<int64_t>(lengths).GetValue(n);
    return Global<int32_t>(lengths).GetValue(n);
  }

  const CtcTiling& t_;
  GM_ADDR input_lengths_;
  GM_ADDR target_lengths_;
  Range share_;
  int64_t earlier_labels_ = 0;
};

template <typename T, typename Offset, int32_t kFrom>
class Recursion {
 public:
  __aicore__ inline Recursion(TPipe& pipe, const CtcTiling& t, GM_ADDR log_probs, GM_ADDR targets)
      : high(Scratch<float>(pipe, t.chunk * 2 * (t.lanes + kMargin))),
        low(Scratch<float>(pipe, t.chunk * 2 * (t.lanes + kMargin))),
        emissions(Scratch<float>(pipe, t.chunk * t.lanes)),
        labels(Scratch<int32_t>(pipe, t.lanes + 2 * kMargin)[kMargin]),
        t_(t),
        log_probs_(log_probs),
        targets_(targets) {}

  __aicore__ inline void Begin(const Sample& s) const {
    RunThreads<Start<kFrom>>(dim3(t_.threads_x), Pointer(high), Pointer(low), Pointer(labels),
                             targets_, t_.label_bytes, s.first_label, s.length, s.lanes, t_.chunk,
                             t_.blank);
  }

  // Runs `count` steps, from `step` on in the recursion's direction.
  __aicore__ inline void Advance(const Sample& s, int64_t step, int32_t count) const {
    const Offset first = step * t_.step_stride + s.index * t_.batch_stride;
    RunThreads<GatherEmissions<T, Offset>>(dim3(t_.threads_x, t_.threads_y), Pointer(emissions),
                                           Pointer(labels), (__gm__ T*)log_probs_, first,
                                           Offset(-kFrom * t_.step_stride), count, s.lanes);
    RunThreads<Recur<kFrom>>(dim3(t_.threads_x), Pointer(high), Pointer(low), Pointer(emissions),
                             Pointer(labels), count, s.length, s.lanes, t_.chunk);
  }

  const LocalTensor<float> high, low, emissions;
  const LocalTensor<int32_t> labels;

 private:
  const CtcTiling& t_;
  GM_ADDR log_probs_;
  GM_ADDR targets_;
};

}  // namespace ctc
}  // namespace ascops
