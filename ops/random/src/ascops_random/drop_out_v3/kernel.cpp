// Draws DropOutV3's mask and works out its scale. DropOutV3Grad's kernel then applies them.
//
// An element is dropped if its uniform of 32 bits is below p. The 32 elements of a word of the mask
// draw their uniforms together, a bit of each from one random word, highest bits first. A uniform
// is settled by the first bit in which it differs from p, so most bits are never drawn.
//
// Build: drop_out_v3_mask
#include "../_shared/philox.h"
#include "../_shared/stream.h"

namespace ascops {

using namespace AscendC;

struct MaskTiling {
  int64_t words;
  int32_t tile;
  int32_t threads;
  int32_t buffers;
  int32_t seed_bytes;
  int32_t p_bytes;
  int32_t p_mantissa_bits;
};

constexpr int64_t kCertain = int64_t{1} << 62;
// Level k of word w is the block w + k * kLevel, which has bits 4k to 4k + 3 of its uniforms.
constexpr uint64_t kLevel = uint64_t{1} << 61;
constexpr int32_t kLevels = 8;
constexpr int32_t kSharedLevels = 3;  // All words draw these, and one in 128 needs more.

__aicore__ inline uint64_t BitsAt(GM_ADDR address, int32_t bytes) {
  if (bytes == 2) return Global<uint16_t>(address).GetValue(0);
  return bytes == 4 ? Global<int32_t>(address).GetValue(0) : Global<int64_t>(address).GetValue(0);
}

// p * kCertain, rounded down. It is made from p's bits, since p may be a float64.
__aicore__ inline int64_t FixedPoint(uint64_t bits, int32_t bytes, int32_t mantissa_bits) {
  const int32_t bias = (1 << (8 * bytes - mantissa_bits - 2)) - 1;
  const int32_t exponent = (bits >> mantissa_bits) & (2 * bias + 1);
  const uint64_t lead = uint64_t{1} << mantissa_bits;
  const uint64_t mantissa = (bits & (lead - 1)) | (exponent > 0 ? lead : 0);
  const int32_t shift = bias - (exponent > 0 ? exponent : 1);
  return shift < 63 ? mantissa << (62 - mantissa_bits) >> shift : 0;
}

// The next bit of each uniform, against that of p. `tied` has those that equal p so far.
__simt_callee__ inline void CompareBit(uint32_t bits, uint32_t p, uint32_t* kept, uint32_t* tied) {
  const uint32_t of_p = int32_t(p) >> 31, differs = *tied & (bits ^ of_p);
  *kept ^= differs & of_p;
  *tied ^= differs;
}

__simt_callee__ inline void CompareBlock(uint4 block, uint32_t p, uint32_t* kept, uint32_t* tied) {
  CompareBit(block.x, p, kept, tied);
  CompareBit(block.y, p << 1, kept, tied);
  CompareBit(block.z, p << 2, kept, tied);
  CompareBit(block.w, p << 3, kept, tied);
}

// `p` has been shifted to this level's bits. The first level starts the words.
template <bool kFirst>
__attribute__((noinline)) __simt_vf__ __launch_bounds__(kMostThreads) inline void CompareLevel(
    __ubuf__ uint32_t* __restrict__ mask, __ubuf__ uint32_t* __restrict__ ties,
    const __ubuf__ uint32_t* __restrict__ words, int32_t count, uint32_t p) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    uint32_t kept = kFirst ? ~0u : mask[i], tied = kFirst ? ~0u : ties[i];
    CompareBlock(make_uint4(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]), p,
                 &kept, &tied);
    mask[i] = kept;
    ties[i] = tied;
  }
}

__attribute__((noinline)) __simt_vf__ __launch_bounds__(kMostThreads) inline void BreakTies(
    __ubuf__ uint32_t* __restrict__ mask, const __ubuf__ uint32_t* __restrict__ ties, int32_t count,
    uint32_t p, uint64_t key, uint64_t start, uint64_t offset) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    uint32_t tied = ties[i];
    for (int32_t level = kSharedLevels; tied != 0 && level < kLevels; ++level) {
      uint32_t kept = mask[i];
      CompareBlock(BlockOf(start + i + level * kLevel, offset, key), p << 4 * level, &kept, &tied);
      mask[i] = kept;
    }
  }
}

__global__ __vector__ void drop_out_v3_mask(GM_ADDR p, GM_ADDR seed, GM_ADDR offset, GM_ADDR mask,
                                            GM_ADDR scale, MaskTiling t) {
  const Stream stream{BitsAt(seed, t.seed_bytes), 0, Global<uint64_t>(offset).GetValue(1)};
  const int64_t chance = FixedPoint(BitsAt(p, t.p_bytes), t.p_bytes, t.p_mantissa_bits);
  const uint32_t bound = chance >> 30;
  const dim3 threads(t.threads);
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, t.buffers, t.tile * sizeof(uint32_t));
  const auto ties = Scratch<uint32_t>(pipe, t.tile), words = Scratch<uint32_t>(pipe, 4 * t.tile);
  if (GetBlockIdx() == 0) {
    const LocalTensor<float> tile = queue.AllocTensor<float>();
    Duplicate(tile, chance < kCertain ? 0x1p62f / float(kCertain - chance) : 0.0f, 1);
    Send(queue, tile, Global<float>(scale), 1);
  }
  const Range share = ShareOf(t.words, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    const LocalTensor<uint32_t> tile = queue.AllocTensor<uint32_t>();
    if (chance < kCertain) {
      stream.Draw(words, at, 4 * count);
      asc_vf_call<CompareLevel<true>>(threads, Pointer(tile), Pointer(ties), Pointer(words), count,
                                      bound);
      for (int32_t level = 1; level < kSharedLevels; ++level) {
        stream.Draw(words, at + level * kLevel, 4 * count);
        asc_vf_call<CompareLevel<false>>(threads, Pointer(tile), Pointer(ties), Pointer(words),
                                         count, bound << 4 * level);
      }
      PipeBarrier<PIPE_V>();
      asc_vf_call<BreakTies>(threads, Pointer(tile), Pointer(ties), count, bound, stream.key,
                             uint64_t(at), stream.high);
    } else {
      Duplicate(tile, 0u, count);
    }
    Send(queue, tile, Global<uint32_t>(mask)[at], count);
  }
}

}  // namespace ascops
