// grad[t, c] = grad_out * (p[t, c] - the sum of alpha * beta / (p * likelihood) over the states of
// class c). A core takes whole samples, and one thread sums each class, so nothing is atomic.
//
// Build: ctc_loss_v2_grad<FLOATS, INDICES>
// Build for AVX-512 too.
#include "../_shared/ctc.h"
#include "ascops/formula/arrays.h"

namespace ascops {

using namespace AscendC;

namespace ctc {

// Chains the pairs that have one label: links[j] is the next, or 0, and is complemented unless j is
// the first. Pair 0, which has the blank's class, is alone.
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Link(
    __ubuf__ int32_t* __restrict__ links, __ubuf__ int32_t* __restrict__ labels, int32_t pairs) {
  for (int32_t j = threadIdx.x; j < pairs; j += int32_t(blockDim.x)) {
    int32_t earlier = 0, next = j + 1;
    for (int32_t i = 0; i < j; ++i) earlier += labels[i] == labels[j];
    while (next < pairs && labels[next] != labels[j]) ++next;
    if (next == pairs) next = 0;
    links[j] = earlier == 0 ? next : ~next;
  }
}

// The loss cancels the larger term exactly when it is added first. A class of probability 0 is on
// no path, although the formula gives 0 / 0. No posterior is above 1, although a log_alpha that was
// rounded to 16 bits, or belongs to other inputs, can make the formula overflow.
__simt_callee__ inline float LogPosterior(float alpha, float high, float low, float emission,
                                          float loss) {
  const float most = alpha < high ? alpha : high, rest = alpha < high ? high : alpha;
  const float result = ((loss + most) + rest) + (low - emission);
  const float ceiling = emission == -Infinity() ? emission : 0.0f;
  // With `||`, a CPU would not vectorise the loop that calls this.
  return (emission == -Infinity()) | (result > 0.0f) ? ceiling : result;
}

// Each step's row of `posteriors` is its blanks and then its labels.
template <typename T, typename Offset>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(
    kMostThreads) inline void LogPosteriors(__ubuf__ float* __restrict__ posteriors,
                                            __gm__ T* __restrict__ log_alpha,
                                            __ubuf__ float* __restrict__ high,
                                            __ubuf__ float* __restrict__ low,
                                            __ubuf__ float* __restrict__ emissions, float loss,
                                            Offset first, int32_t states, int32_t steps,
                                            int32_t length, int32_t lanes) {
  for (int32_t k = threadIdx.y; k < steps; k += int32_t(blockDim.y)) {
    __gm__ T* const alpha = log_alpha + (first - Offset(k) * states);
    __ubuf__ float* const row = posteriors + 2 * k * lanes;
    const int32_t blank = k * RowPitch(lanes), label = blank + LabelsInRow(lanes);
    const float blank_emission = emissions[k * lanes];
    if (threadIdx.x == 0) {
      row[0] = LogPosterior(AsFloat(alpha[0]), high[blank], low[blank], blank_emission, loss);
    }
    for (int32_t j = 1 + threadIdx.x; j <= length; j += int32_t(blockDim.x)) {
      row[lanes + j] = LogPosterior(AsFloat(alpha[2 * j - 1]), high[label + j], low[label + j],
                                    emissions[k * lanes + j], loss);
      row[j] = LogPosterior(AsFloat(alpha[2 * j]), high[blank + j], low[blank + j], blank_emission,
                            loss);
    }
  }
}

// Every class first gets the gradient of one that the target lacks.
template <typename T, typename Offset>
__simt_vf__ __launch_bounds__(kMostThreads) inline void StoreProbabilities(
    __gm__ T* __restrict__ grad, __gm__ T* __restrict__ log_probs, float scale, Offset to,
    Offset to_stride, Offset from, Offset from_stride, int32_t steps, int32_t classes) {
  for (int32_t k = threadIdx.y; k < steps; k += int32_t(blockDim.y)) {
    __gm__ T* const dst = grad + (to - k * to_stride);
    __gm__ T* const src = log_probs + (from - k * from_stride);
    for (int32_t c = threadIdx.x; c < classes; c += int32_t(blockDim.x)) {
      dst[c] = Rounded<T>(scale * expf(AsFloat(src[c])));
    }
  }
}

template <typename T, typename Offset>
__simt_vf__ __launch_bounds__(kMostThreads) inline void StoreLabelled(
    __gm__ T* __restrict__ grad, __ubuf__ float* __restrict__ probabilities,
    __ubuf__ float* __restrict__ posteriors, __ubuf__ int32_t* __restrict__ labels,
    __ubuf__ int32_t* __restrict__ links, float scale, Offset first, Offset stride, int32_t steps,
    int32_t pairs, int32_t lanes) {
  for (int32_t k = threadIdx.y; k < steps; k += int32_t(blockDim.y)) {
    __ubuf__ float* const row = posteriors + (2 * k + 1) * lanes;
    for (int32_t j = threadIdx.x; j < pairs; j += int32_t(blockDim.x)) {
      if (links[j] < 0) continue;
      float sum = row[j];
      for (int32_t i = links[j]; i != 0; i = ~links[i]) sum += row[i];
      grad[first - k * stride + labels[j]] =
          Rounded<T>(scale * (probabilities[k * lanes + j] - sum));
    }
  }
}

template <typename T>
__aicore__ inline float OfSample(GM_ADDR tensor, int64_t n, bool wide) {
  return wide ? ScalarAt(tensor + n * sizeof(float)) : ScalarAt<T>(tensor + n * sizeof(T));
}

// Of `count` steps from `step` down. `Saved` is the type of log_alpha.
template <typename Saved, typename T, typename Offset>
__aicore__ inline void FindLogPosteriors(const LocalTensor<float>& posteriors, GM_ADDR log_alpha,
                                         const Recursion<T, Offset, kBackwards>& beta, float loss,
                                         const CtcTiling& t, const Sample& s, int64_t step,
                                         int32_t count) {
  RunThreads<LogPosteriors<Saved, Offset>>(
      dim3(t.threads_x, t.threads_y), Pointer(posteriors), (__gm__ Saved*)log_alpha,
      Pointer(beta.high), Pointer(beta.low), Pointer(beta.emissions), loss,
      Offset((s.index * t.steps + step) * t.states), t.states, count, s.length, s.lanes);
}

}  // namespace ctc

template <typename T, typename Offset>
__global__ __vector__ void ctc_loss_v2_grad(GM_ADDR grad_out, GM_ADDR log_probs, GM_ADDR targets,
                                            GM_ADDR input_lengths, GM_ADDR target_lengths,
                                            GM_ADDR neg_log_likelihood, GM_ADDR log_alpha,
                                            GM_ADDR grad, CtcTiling t) {
  using namespace ctc;
  const dim3 block(t.threads_x, t.threads_y);
  const Offset stride = t.batch * t.classes;
  TPipe pipe;
  const Recursion<T, Offset, kBackwards> beta(pipe, t, log_probs, targets);
  const auto posteriors = Scratch<float>(pipe, t.chunk * 2 * t.lanes);
  const auto links = Scratch<int32_t>(pipe, t.lanes);
  const auto scratch = Scratch<float>(pipe, CeilDiv(t.lanes, kRepeatFloats));

  for (Samples samples(t, input_lengths, target_lengths); !samples.Done();) {
    const Sample s = samples.Next();
    const int32_t pairs = s.length + 1;
    const float loss = OfSample<T>(neg_log_likelihood, s.index, t.wide);
    // An impossible alignment makes all of its gradient NaN, unless it is to be 0.
    const float scale = OfSample<T>(grad_out, s.index, t.wide) + (loss - loss);
    const int64_t steps = t.zero_infinity && loss > kLargest ? 0 : s.steps;

    beta.Begin(s);
    RunThreads<Link>(dim3(t.threads_x), Pointer(links), Pointer(beta.labels), pairs);
    Duplicate(posteriors, 0.0f, t.chunk * 2 * s.lanes);  // Exp reads the lanes past the pairs too.
    for (int64_t step = steps - 1; step >= 0; step -= t.chunk) {
      const int32_t count = Lesser<int64_t>(t.chunk, step + 1);
      const Offset first = step * stride + s.index * t.classes;
      RunThreads<StoreProbabilities<T, Offset>>(
          block, (__gm__ T*)grad, (__gm__ T*)log_probs, scale, first, stride,
          Offset(step * t.step_stride + s.index * t.batch_stride), Offset(t.step_stride), count,
          t.classes);
      beta.Advance(s, step, count);
      if (kIsFloat<T> || t.wide) {
        FindLogPosteriors<float>(posteriors, log_alpha, beta, loss, t, s, step, count);
      } else {
        FindLogPosteriors<T>(posteriors, log_alpha, beta, loss, t, s, step, count);
      }
      Exp(posteriors, posteriors, count * 2 * s.lanes);
      Exp(beta.emissions, beta.emissions, count * s.lanes);
      for (int32_t k = 0; k < count; ++k) {
        PipeBarrier<PIPE_V>();
        const auto blanks = posteriors[2 * k * s.lanes];
        ReduceSum(blanks[s.lanes], blanks, scratch, pairs);  // Into the label of pair 0.
      }
      RunThreads<StoreLabelled<T, Offset>>(
          block, (__gm__ T*)grad, Pointer(beta.emissions), Pointer(posteriors),
          Pointer(beta.labels), Pointer(links), scale, first, stride, count, pairs, s.lanes);
    }
    if (steps < t.steps) {
      RunThreads<FillRows<T, Offset>>(block, (__gm__ T*)grad,
                                      Offset(steps * stride + s.index * t.classes), stride,
                                      Offset(t.steps - steps), t.classes, 0u);
    }
  }
}

}  // namespace ascops
