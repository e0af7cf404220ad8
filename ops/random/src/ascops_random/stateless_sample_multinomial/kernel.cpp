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
  int32_t threads;
  bool replacement;
};

__simt_callee__ inline uint4 BlockOf(int64_t sample, uint64_t key, uint64_t offset) {
  uint4 block = Counter(sample, offset), unused = block;
  Philox(&block, &unused, key);
  return block;
}

// The first class whose running sum the word is below, or else the first that has the whole sum.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Search(const __gm__ T* x, __gm__ int64_t* y,
                                                               int64_t begin, int64_t end,
                                                               int64_t samples, int32_t classes,
                                                               uint64_t key, uint64_t offset) {
  for (int64_t s = begin + threadIdx.x; s < end; s += blockDim.x) {
    const __gm__ T* row = x + s / samples * classes;
    const uint32_t word = BlockOf(s, key, offset).x;
    const float whole = AsFloat(row[classes - 1]);
    int32_t first = 0;
    for (int32_t left = classes; left > 1; left -= left / 2) {
      const float sum = AsFloat(row[first + left / 2 - 1]);
      first += (IsBelow(word, sum) | (sum >= whole)) ? 0 : left / 2;
    }
    y[s] = first;
  }
}

// Node n has the children 2n and 2n + 1, and the leaves are the nodes from 2^depth on.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void PutLeaves(__gm__ float* __restrict__ leaves,
                                                                  const
                                                                  __gm__ T* __restrict__ weights,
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

// The leaf that the block leads to. Whatever rounding does, it enters no subtree of weight 0.
__simt_callee__ inline int32_t Descend(const __gm__ float* tree, int32_t depth, uint4 block) {
  int32_t node = 1;
  for (; depth > 0; depth -= 6) {
    const float whole = tree[node];
    float u = float(int32_t(block.x >> 8) + 1) * 0x1p-24f;
    block = make_uint4(block.y, block.z, block.w, 0);
    for (int32_t level = min(depth, 6); level > 0; --level) {
      const float left = tree[2 * node], share = left / whole;
      const int32_t turns = (tree[2 * node + 1] > 0.0f) & ((u > share) | (left == 0.0f));
      u -= __uint_as_float(__float_as_uint(share) & -turns);  // A branch would be a coin toss.
      node = 2 * node + turns;
    }
  }
  return node;
}

__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Sample(
    __gm__ float* tree, __gm__ int64_t* y, int64_t begin, int64_t end, int32_t depth,
    bool replacement, uint64_t key, uint64_t offset) {
  for (int32_t count = (1 << depth) / 2; count > 0; count /= 2) {
    SumPairs(tree + count, tree + 2 * count, count);
    asc_syncthreads();
  }
  if (!replacement && threadIdx.x != 0) return;  // Each sample then depends on the last.
  for (int64_t s = begin + threadIdx.x; s < end; s += replacement ? blockDim.x : 1) {
    int32_t node = Descend(tree, depth, BlockOf(s, key, offset));
    y[s] = node - (1 << depth);
    if (replacement) continue;
    float sum = tree[node] = 0.0f;
    for (; node > 1; node /= 2) tree[node / 2] = sum += tree[node ^ 1];
  }
}

template <typename T>
__global__ __vector__ void multinomial_cumulative(GM_ADDR x, GM_ADDR seed, GM_ADDR offset,
                                                  GM_ADDR y, MultinomialTiling t) {
  const Range share = ShareOf(t.rows * t.samples);
  asc_vf_call<Search<T>>(dim3(t.threads), (const __gm__ T*)x, (__gm__ int64_t*)y, share.begin,
                         share.end, t.samples, t.classes, Global<uint64_t>(seed).GetValue(0),
                         Global<uint64_t>(offset).GetValue(0));
}

template <typename T>
__global__ __vector__ void multinomial_weights(GM_ADDR x, GM_ADDR seed, GM_ADDR offset, GM_ADDR y,
                                               GM_ADDR workspace, MultinomialTiling t) {
  const uint64_t key = Global<uint64_t>(seed).GetValue(0);
  const uint64_t high = Global<uint64_t>(offset).GetValue(0);
  __gm__ float* tree = (__gm__ float*)workspace + AscendC::GetBlockIdx() * t.pitch;
  const Range share = ShareOf(t.rows * t.parts);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t row = item / t.parts, first = row * t.samples;
    const Range part = PartOf(t.samples, item % t.parts, t.parts);
    RunThreads<PutLeaves<T>>(dim3(t.threads), tree + (1 << t.depth),
                             (const __gm__ T*)x + row * t.classes, t.classes, 1 << t.depth);
    asc_vf_call<Sample>(dim3(t.threads), tree, (__gm__ int64_t*)y, first + part.begin,
                        first + part.end, t.depth, t.replacement, key, high);
  }
}

}  // namespace ascops
