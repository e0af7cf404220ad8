// alpha[t, s] = p[t, class of s] * (the sum of alpha[t - 1] over the states that lead to s), in log
// space. The loss is -ln of the last two states' sum at the last step. A core takes whole samples.
//
// Build: ctc_loss_v2<FLOATS, INDICES>
// Build for AVX-512 too.
#include "../_shared/ctc.h"

namespace ascops {

using namespace AscendC;

namespace ctc {

constexpr uint32_t kMinusInfinityBits = 0xff800000;

template <typename T, typename Offset>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(
    kMostThreads) inline void StoreAlpha(__gm__ T* __restrict__ log_alpha,
                                         __ubuf__ float* __restrict__ high, Offset first,
                                         int32_t states, int32_t steps, int32_t length,
                                         int32_t lanes) {
  for (int32_t k = threadIdx.y; k < steps; k += int32_t(blockDim.y)) {
    __gm__ T* const row = log_alpha + (first + Offset(k) * states);
    __ubuf__ float* const blanks = high + k * RowPitch(lanes);
    for (int32_t j = threadIdx.x; j < length; j += int32_t(blockDim.x)) {
      row[2 * j] = Rounded<T>(blanks[j]);
      row[2 * j + 1] = Rounded<T>(blanks[LabelsInRow(lanes) + j]);
    }
    const float last = blanks[length];
    for (int32_t s = 2 * length + threadIdx.x; s < states; s += int32_t(blockDim.x)) {
      row[s] = Rounded<T>(s == 2 * length ? last : -Infinity());
    }
  }
}

template <typename T>
__simt_vf__ __launch_bounds__(1) inline void StoreLoss(__gm__ T* loss, __ubuf__ float* high,
                                                       __ubuf__ float* low, int32_t row,
                                                       int32_t length, int32_t lanes) {
  const int32_t blank = row * RowPitch(lanes) + length, label = blank + LabelsInRow(lanes) - 1;
  const float lead = Lead(high[blank], low[blank], high[label], low[label]);
  const float base = lead > 0.0f ? high[blank] : high[label];
  *loss = Rounded<T>(0.0f - (base + Excess(lead, low[blank], low[label])));
}

// What the pass leaves in global memory.
template <typename T, typename Offset>
struct Results {
  // Of `count` steps from `step` on.
  __aicore__ inline void StoreStates(const Sample& s, int64_t step, int32_t count) const {
    RunThreads<StoreAlpha<T, Offset>>(dim3(t.threads_x, t.threads_y), (__gm__ T*)log_alpha,
                                      Pointer(high), Offset((s.index * t.steps + step) * t.states),
                                      t.states, count, s.length, s.lanes);
  }

  __aicore__ inline void Finish(const Sample& s) const {
    const int32_t last_row = (s.steps + t.chunk - 1) % t.chunk;
    RunThreads<StoreLoss<T>>(dim3(1), (__gm__ T*)loss + s.index, Pointer(high), Pointer(low),
                             last_row, s.length, s.lanes);
    RunThreads<FillRows<T, Offset>>(dim3(t.threads_x, t.threads_y), (__gm__ T*)log_alpha,
                                    Offset((s.index * t.steps + s.steps) * t.states),
                                    Offset(t.states), Offset(t.steps - s.steps), t.states,
                                    kMinusInfinityBits);
  }

  const CtcTiling& t;
  LocalTensor<float> high, low;
  GM_ADDR loss;
  GM_ADDR log_alpha;
};

}  // namespace ctc

template <typename T, typename Offset>
__global__ __vector__ void ctc_loss_v2(GM_ADDR log_probs, GM_ADDR targets, GM_ADDR input_lengths,
                                       GM_ADDR target_lengths, GM_ADDR neg_log_likelihood,
                                       GM_ADDR log_alpha, CtcTiling t) {
  using namespace ctc;
  TPipe pipe;
  const Recursion<T, Offset, kForwards> alpha(pipe, t, log_probs, targets);
  const Results<T, Offset> narrow{t, alpha.high, alpha.low, neg_log_likelihood, log_alpha};
  const Results<float, Offset> wide{t, alpha.high, alpha.low, neg_log_likelihood, log_alpha};
  const bool is_wide = kIsFloat<T> || t.wide;

  for (Samples samples(t, input_lengths, target_lengths); !samples.Done();) {
    const Sample s = samples.Next();
    alpha.Begin(s);
    for (int64_t step = 0; step < s.steps; step += t.chunk) {
      const int32_t count = Lesser<int64_t>(t.chunk, s.steps - step);
      alpha.Advance(s, step, count);
      if (t.states == 0) continue;
      is_wide ? wide.StoreStates(s, step, count) : narrow.StoreStates(s, step, count);
    }
    is_wide ? wide.Finish(s) : narrow.Finish(s);
  }
}

}  // namespace ascops
