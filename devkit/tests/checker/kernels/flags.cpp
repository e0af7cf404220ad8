// Data handed over by a fence and a flag, and the threads' cache.
#include "rig.h"
#include "simt_api/asc_simt.h"

enum Fence { kNone, kEarly, kBlock, kWide };

// y[0] gets the result. The rest lie in lines of their own.
constexpr int32_t kFlag = 32, kData = 64;

__simt_callee__ inline uint32_t* FlagOf(float* y) { return reinterpret_cast<uint32_t*>(y + kFlag); }

__simt_callee__ inline void Produce(float* y, Fence fence) {
  if (fence == kEarly) asc_threadfence();
  y[kData] = 7.0f;  // produce
  if (fence == kBlock) asc_threadfence_block();
  if (fence == kWide) asc_threadfence();
  asc_atomic_exch(FlagOf(y), 1);
}

__simt_callee__ inline void Consume(float* y) {
  while (asc_atomic_add(FlagOf(y), 0) == 0) asc_nop();  // wait
  y[0] = *static_cast<volatile float*>(y + kData);      // consume
}

// Threads are numbered across the cores.
__simt_vf__ inline void HandOver(__gm__ float* y, uint32_t from, uint32_t to, Fence fence) {
  const uint32_t me = blockIdx.x * blockDim.x + threadIdx.x;
  if (me == from) Produce(y, fence);
  if (me == to) Consume(y);
}

void flag_without_a_fence(Rig& r) {
  asc_vf_call<HandOver>(dim3(64), r.y.GetPhyAddr(), 63, 0, r.mended ? kBlock : kNone);
}

void fence_before_the_data(Rig& r) {
  asc_vf_call<HandOver>(dim3(2), r.y.GetPhyAddr(), 0, 3, r.mended ? kWide : kEarly);
}

void fence_of_the_block_between_cores(Rig& r) {
  asc_vf_call<HandOver>(dim3(2), r.y.GetPhyAddr(), 5, 0, r.mended ? kWide : kBlock);
}

void flag_that_nobody_sets(Rig& r) {
  asc_vf_call<HandOver>(dim3(2), r.y.GetPhyAddr(), r.mended ? 3 : 4, 0, kWide);
}

// The twin's producer starts once an earlier block has ended.
void flag_of_a_block_that_cannot_start(Rig& r) {
  asc_vf_call<HandOver>(dim3(1), r.y.GetPhyAddr(), 64, r.mended ? 0 : r.core, kWide);
}

// The block that counts last sums every thread's part, and resets the count.
__simt_vf__ inline void SumByTheLast(__gm__ float* y, __ubuf__ float* last, bool all_fence) {
  y[kData + blockIdx.x * blockDim.x + threadIdx.x] = 1.0f;  // part
  if (all_fence || threadIdx.x == 1) asc_threadfence();
  asc_syncthreads();
  if (threadIdx.x == 0) *last = asc_atomic_add(FlagOf(y), 1) == gridDim.x - 1;
  asc_syncthreads();
  if (*last == 0 || threadIdx.x != 2) return;
  float sum = 0;
  for (uint32_t i = 0; i < gridDim.x * blockDim.x; ++i) sum += asc_ldcg(y + kData + i);  // sum
  y[0] = sum;
  *FlagOf(y) = 0;
}

void only_one_thread_makes_its_fence(Rig& r) {
  asc_vf_call<SumByTheLast>(dim3(40), r.y.GetPhyAddr(), (__ubuf__ float*)r.Blank().GetPhyAddr(),
                            r.mended);
}

__simt_vf__ inline void AddUnderALock(__gm__ float* y, bool fence) {
  while (asc_atomic_cas(FlagOf(y), 0, 1) != 0) {
  }
  y[0] = asc_ldcg(y) + 1;  // locked
  if (fence) asc_threadfence();
  asc_atomic_exch(FlagOf(y), 0);
}

void lock_given_up_without_a_fence(Rig& r) {
  asc_vf_call<AddUnderALock>(dim3(1), r.y.GetPhyAddr(), r.mended);
}

// Each core adds one to what the next left, so the last to start is the first to finish.
__simt_vf__ inline void PassDown(__gm__ float* y, bool fence) {
  volatile uint32_t* const flags = FlagOf(y);
  const uint32_t me = blockIdx.x;
  while (me + 1 < gridDim.x && flags[me] == 0) {
  }
  y[0] = *static_cast<volatile float*>(y) + 1;  // pass
  if (fence) asc_threadfence();
  if (me > 0) FlagOf(y)[me - 1] = 1;
}

void plain_flags_without_a_fence(Rig& r) {
  asc_vf_call<PassDown>(dim3(1), r.y.GetPhyAddr(), r.mended);
}

__simt_vf__ inline void Signal(__gm__ float* y) {
  if (blockIdx.x == 1) asc_threadfence(), asc_atomic_exch(FlagOf(y), 1);
  while (*static_cast<volatile uint32_t*>(FlagOf(y)) == 0) {
  }
}

// The threads pass on what their cores waited for, and what they learnt.
void copy_in_before_the_flag_is_seen(Rig& r) {
  const auto a = r.Ones();
  if (r.core == 1) DataCopy(r.workspace, a, kCount);  // earlier
  Order<HardEvent::MTE3_V>();
  asc_vf_call<Signal>(dim3(1), r.y.GetPhyAddr());
  if (r.mended) Order<HardEvent::V_MTE2>();
  if (r.core == 0) DataCopy(r.Blank(), r.workspace, kCount);  // here
}

__simt_vf__ inline void Peek(__gm__ float* to, __gm__ float* from, bool uncached) {
  *to = uncached ? asc_ldcg(from) : *from;  // peek
}

void line_cached_before_a_copy_out(Rig& r) {
  const auto a = r.Ones();
  float* const y = r.y.GetPhyAddr();
  asc_vf_call<Peek>(dim3(1), y, y + kData, false);
  Order<HardEvent::V_MTE3>();
  DataCopy(r.y[kData], a, 8);  // write
  Order<HardEvent::MTE3_V>();
  asc_vf_call<Peek>(dim3(1), y, y + kData, r.mended);
}

// The twin's first read is of the next line.
void neighbour_cached_while_another_core_writes(Rig& r) {
  float* const y = r.y.GetPhyAddr();
  if (r.core == 0) DataCopy(r.y[kData], r.Ones(), 8);  // write
  if (r.core == 1) asc_vf_call<Peek>(dim3(1), y, y + kData + 31 + r.mended, false);
  SyncAll();
  if (r.core == 1) asc_vf_call<Peek>(dim3(1), y, y + kData, false);
}

ENTRY
