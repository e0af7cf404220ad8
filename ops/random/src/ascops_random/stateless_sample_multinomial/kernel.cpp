// y = classes drawn from each row of x. Element s of y has the block of the counter s to itself.
//
// A float32 running sum cannot tell millions of classes apart, so weights are summed in a binary
// tree instead, and a sample descends it with a new uniform for every six levels. A class that
// may not come again is taken out by summing its path anew, so nothing cancels.
//
// Build: multinomial_{cumulative|weights}<FLOATS>
#include "../_shared/stream.h"

namespace ascops {

struct MultinomialTiling {
  int64_t rows;
  int64_t samples;  // Of a row.
  int64_t parts;    // Of a row's samples. Each builds the tree for itself.
  int64_t pitch;    // From one core's tree to the next.
  int32_t classes;
  int32_t depth;
  int32_t tile;  // Of samples.
  int32_t threads;
  bool replacement;
};

// The first class whose running sum the word is below, or else the first that has the whole sum.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Search(const __gm__ T* x, __gm__ int64_t* y,
                                                               const __ubuf__ uint32_t* words,
                                                               int64_t at, int32_t count,
                                                               int64_t samples, int32_t classes) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    const __gm__ T* row = x + (at + i) / samples * classes;
    const float whole = AsFloat(row[classes - 1]);
    int32_t first = 0;
    for (int32_t left = classes; left > 1; left -= left / 2) {
      const float sum = AsFloat(row[first + left / 2 - 1]);
      first += (IsBelow(words[4 * i], sum) | (sum >= whole)) ? 0 : left / 2;
    }
    y[at + i] = first;
  }
}

// Node n has the children 2n and 2n + 1, and the leaves are the nodes from 2^depth on.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void PutLeaves(__gm__ float* __restrict__ leaves,
                                                                  const __gm__ T* weights,
                                                                  int32_t classes, int32_t count) {
  const int32_t thread = threadIdx.x, threads = blockDim.x;
  for (int32_t i = thread; i < classes; i += threads) leaves[i] = AsFloat(weights[i]);
  for (int32_t i = classes + thread; i < count; i += threads) leaves[i] = 0.0f;
}

__simt_callee__ inline void SumPairs(__gm__ float* __restrict__ sums,
                                     const __gm__ float* __restrict__ pairs, int32_t count) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    sums[i] = pairs[2 * i] + pairs[2 * i + 1];
  }
}

__attribute__((noinline)) __simt_vf__ __launch_bounds__(kMostThreads) inline void SumUp(
    __gm__ float* tree, int32_t leaves) {
  for (int32_t count = leaves / 2; count > 0; count /= 2) {
    SumPairs(tree + count, tree + 2 * count, count);
    asc_syncthreads();
  }
}

// Finds the leaves of some samples, a level at a time, so that none waits for its own loads.
// Whatever rounding does, no sample enters a subtree of weight 0.
__simt_callee__ inline void Descend(const __gm__ float* __restrict__ tree, int32_t depth,
                                    const __ubuf__ uint32_t* __restrict__ words,
                                    __ubuf__ int32_t* __restrict__ nodes,
                                    __ubuf__ float* __restrict__ uniforms,
                                    __ubuf__ float* __restrict__ wholes, int32_t first, int32_t end,
                                    int32_t step) {
  for (int32_t i = first; i < end; i += step) nodes[i] = 1;
  for (int32_t level = 0; level < depth; ++level) {
    for (int32_t i = first; level % 6 == 0 && i < end; i += step) {
      wholes[i] = tree[nodes[i]];
      uniforms[i] = float(int32_t(words[4 * i + level / 6] >> 8) + 1) * 0x1p-24f;
    }
    for (int32_t i = first; i < end; i += step) {
      const int32_t child = 2 * nodes[i];
      const float left = tree[child], share = left / wholes[i];
      const int32_t turns = (tree[child + 1] > 0.0f) & ((uniforms[i] > share) | (left == 0.0f));
      uniforms[i] -= __uint_as_float(__float_as_uint(share) & -turns);  // No branch to guess.
      nodes[i] = child + turns;
    }
  }
}

// `room` has three numbers for each sample.
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Sample(
    __gm__ float* tree, __gm__ int64_t* y, const __ubuf__ uint32_t* words, __ubuf__ float* room,
    int32_t count, int32_t depth, bool replacement) {
  const int32_t thread = threadIdx.x, threads = blockDim.x, leaves = 1 << depth;
  __ubuf__ int32_t* nodes = (__ubuf__ int32_t*)(room + 2 * count);
  if (replacement) {
    Descend(tree, depth, words, nodes, room, room + count, thread, count, threads);
    for (int32_t i = thread; i < count; i += threads) y[i] = nodes[i] - leaves;
  } else if (thread == 0) {  // Each sample depends on the last.
    for (int32_t i = 0; i < count; ++i) {
      Descend(tree, depth, words, nodes, room, room + count, i, i + 1, 1);
      y[i] = nodes[i] - leaves;
      float sum = tree[nodes[i]] = 0.0f;
      for (int32_t node = nodes[i]; node > 1; node /= 2) tree[node / 2] = sum += tree[node ^ 1];
    }
  }
}

template <typename T>
__global__ __vector__ void multinomial_cumulative(GM_ADDR x, GM_ADDR seed, GM_ADDR offset,
                                                  GM_ADDR y, MultinomialTiling t) {
  AscendC::TPipe pipe;
  const auto words = Scratch<uint32_t>(pipe, 4 * t.tile);
  const Stream stream = Seeded(seed, offset);
  const Range share = ShareOf(t.rows * t.samples);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    stream.Draw(words, at, 4 * count);
    asc_vf_call<Search<T>>(dim3(t.threads), (const __gm__ T*)x, (__gm__ int64_t*)y, Pointer(words),
                           at, count, t.samples, t.classes);
  }
}

template <typename T>
__global__ __vector__ void multinomial_weights(GM_ADDR x, GM_ADDR seed, GM_ADDR offset, GM_ADDR y,
                                               GM_ADDR workspace, MultinomialTiling t) {
  AscendC::TPipe pipe;
  const auto words = Scratch<uint32_t>(pipe, 4 * t.tile);
  const auto room = Scratch<float>(pipe, 3 * t.tile);
  const Stream stream = Seeded(seed, offset);
  const int32_t leaves = 1 << t.depth;
  __gm__ float* tree = (__gm__ float*)workspace + AscendC::GetBlockIdx() * t.pitch;
  const Range share = ShareOf(t.rows * t.parts);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t row = item / t.parts;
    RunThreads<PutLeaves<T>>(dim3(t.threads), tree + leaves, (const __gm__ T*)x + row * t.classes,
                             t.classes, leaves);
    asc_vf_call<SumUp>(dim3(t.threads), tree, leaves);
    const Range part = PartOf(t.samples, item % t.parts, t.parts);
    for (int64_t done = part.begin; done < part.end; done += t.tile) {
      const int64_t at = row * t.samples + done;
      const int32_t count = Lesser<int64_t>(t.tile, part.end - done);
      stream.Draw(words, at, 4 * count);
      asc_vf_call<Sample>(dim3(t.threads), tree, (__gm__ int64_t*)y + at, Pointer(words),
                          Pointer(room), count, t.depth, t.replacement);
    }
  }
}

}  // namespace ascops
