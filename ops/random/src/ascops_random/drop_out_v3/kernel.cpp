// Draws DropOutV3's mask and works out its scale. DropOutV3Grad's kernel then applies them.
//
// An element is dropped if its uniform of 32 bits is below p. The 32 elements of a word of the mask
// draw their uniforms together, a bit of each from one random word, highest bits first. A uniform
// is settled by the first bit in which it differs from p, so most bits are never drawn.
//
// Build: drop_out_v3_mask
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

// Bits 4k to 4k + 3 of the uniforms of word w come from the counter w + k * 2^61.
__simt_callee__ inline void CompareByte(uint4 counter, uint64_t key, uint32_t byte, uint32_t p,
                                        uint32_t* kept, uint32_t* tied) {
  uint4 first = counter, second = counter;
  first.y += byte << 30;
  second.y += (2 * byte + 1) << 29;
  Philox(&first, &second, key);
  CompareBlock(first, p << 8 * byte, kept, tied);
  CompareBlock(second, p << (8 * byte + 4), kept, tied);
}

// The counter's lowest word must not wrap. Seven words in eight are settled by the first loop.
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void DrawMask(
    __ubuf__ uint32_t* __restrict__ mask, __ubuf__ uint32_t* __restrict__ ties, int32_t count,
    uint32_t p, uint64_t key, uint64_t start, uint64_t offset) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    uint4 counter = Counter(start, offset);
    counter.x += i;
    uint32_t kept = ~0u, tied = ~0u;
    CompareByte(counter, key, 0, p, &kept, &tied);
    mask[i] = kept;
    ties[i] = tied;
  }
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    uint32_t tied = ties[i];
    for (uint32_t byte = 1; tied != 0 && byte < 4; ++byte) {
      uint32_t kept = mask[i];
      CompareByte(Counter(start + i, offset), key, byte, p, &kept, &tied);
      mask[i] = kept;
    }
  }
}

__global__ __vector__ void drop_out_v3_mask(GM_ADDR p, GM_ADDR seed, GM_ADDR offset, GM_ADDR mask,
                                            GM_ADDR scale, MaskTiling t) {
  const uint64_t key = BitsAt(seed, t.seed_bytes), high = Global<uint64_t>(offset).GetValue(1);
  const int64_t chance = FixedPoint(BitsAt(p, t.p_bytes), t.p_bytes, t.p_mantissa_bits);
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, t.buffers, t.tile * sizeof(uint32_t));
  const auto ties = Scratch<uint32_t>(pipe, t.tile);
  if (GetBlockIdx() == 0) {
    const LocalTensor<float> tile = queue.AllocTensor<float>();
    Duplicate(tile, chance < kCertain ? 0x1p62f / float(kCertain - chance) : 0.0f, 1);
    Send(queue, tile, Global<float>(scale), 1);
  }
  const Range share = ShareOf(t.words, t.tile);
  for (int64_t at = share.begin; at < share.end;) {
    const int64_t until_wrap = (int64_t{1} << 32) - uint32_t(at);
    const int32_t count = Lesser(Lesser<int64_t>(t.tile, share.end - at), until_wrap);
    const LocalTensor<uint32_t> tile = queue.AllocTensor<uint32_t>();
    if (chance < kCertain) {
      PipeBarrier<PIPE_V>();
      asc_vf_call<DrawMask>(dim3(t.threads), Pointer(tile), Pointer(ties), count,
                            uint32_t(chance >> 30), key, uint64_t(at), high);
    } else {
      Duplicate(tile, 0u, count);
    }
    Send(queue, tile, Global<uint32_t>(mask)[at], count);
    at += count;
  }
}

}  // namespace ascops
