// Cores that pass a running sum along, copies of slices, and the debugging calls on pointers.
#include "kernel_operator.h"

using namespace AscendC;

enum Way : int32_t { kNothing, kFlags, kWrongEvent, kInTurn, kCached, kNeverSet };

// Each core adds 1 to what the one before it in the chain has written, in two rounds.
__aicore__ inline void Chain(GM_ADDR sums, GM_ADDR words, int32_t way) {
  GlobalTensor<int32_t> all, flags;
  all.SetGlobalBuffer((__gm__ int32_t*)sums);
  flags.SetGlobalBuffer((__gm__ int32_t*)words);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 512);
  LocalTensor<int32_t> tile = buffer.Get<int32_t>(), scratch = tile[8];
  const int32_t cores = GetBlockNum(), own = GetBlockIdx();
  // The checker starts core 0 first, so a chain that runs downwards makes it wait.
  const int32_t step = way == kInTurn ? 1 : -1, before = own - step;
  const bool follows = 0 <= before && before < cores, leads = 0 <= own + step && own + step < cores;
  if (way == kInTurn) InitDetermineComputeWorkspace(flags, scratch);
  for (int32_t round = 0; round < 2; ++round) {
    if (way == kInTurn) WaitPreBlock(flags, scratch);
    if (follows && (way == kFlags || way == kWrongEvent)) IBWait(flags, scratch, before, 0);
    while (follows && (way == kCached || way == kNeverSet)) {
      DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags[16 * before]);
      if (flags.GetValue(16 * before) > round) break;
    }
    if (follows) DataCopy(tile, all[8 * (round * cores + before)], 8);
    if (!follows) Duplicate(tile, 10 * round, 8);
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(all[8 * (round * cores + own)], tile, 8);
    if (way == kInTurn) NotifyNextBlock(flags, scratch);
    if (leads && (way == kFlags || way == kWrongEvent)) IBSet(flags, scratch, own, way != kFlags);
    PipeBarrier<PIPE_ALL>();
    if (way == kCached) {
      flags.SetValue(16 * own, round + 1);
      DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags[16 * own]);
    }
  }
}

// Picks slices of x, which is 5 by 40, and puts them back where they were in y.
__aicore__ inline void Slices(GM_ADDR x, GM_ADDR y, uint32_t end) {
  GlobalTensor<int32_t> in, out;
  in.SetGlobalBuffer((__gm__ int32_t*)x);
  out.SetGlobalBuffer((__gm__ int32_t*)y);
  LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 32);
  const SliceInfo wide[] = {{3, end, 5, 1, 40}, {1, 4, 2, 1, 5}};
  const SliceInfo packed[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};
  DataCopy(tile, in, packed, wide, 2);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, tile, wide, packed, 2);
  asc_dump_gm((__gm__ int32_t*)x + 7, 1, 2);
  asc_dump((__ubuf__ int32_t*)tile.GetPhyAddr() + 15, 2, 2);
}

__aicore__ inline void Dumps() {
  printf("%u\n", GetRuntimeUBSize());
  __VEC_SCOPE__ {
    Reg::RegTensor<float> lanes;
    asc_dump<float>(lanes, 3, 1);
    Reg::Duplicate(lanes, 1.5f);
    asc_dump_reg<float>(lanes, 4, 2);
  }
  __trap();
}

extern "C" __global__ __aicore__ void turns(GM_ADDR x, GM_ADDR y, int32_t which, int32_t option) {
  if (which == 0) Chain(x, y, option);
  if (which == 1) Slices(x, y, option);
  if (which == 2) Dumps();
}
