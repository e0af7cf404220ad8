// Plain loads, in a kernel that takes lines out of the threads' cache.
#include "rig.h"
#include "simt_api/asc_simt.h"

// The flag is y[32]. The data is y[64], whose line the consumer has read before.
__simt_vf__ inline void Refresh(__gm__ float* y, uint32_t producer, bool all) {
  if (threadIdx.x > 0) return;
  if (blockIdx.x == producer) {
    y[64] = 7.0f;  // write
    asc_threadfence();
    y[32] = 1.0f;
    return;
  }
  const float neighbour = y[65];  // early
  while (y[32] != 1.0f) asc_dcci_single(y + 32);
  if (all) asc_dcci_entire(y);
  y[0] = neighbour + y[64];  // late
}

void data_cached_while_the_producer_is_ahead(Rig& r) {
  asc_vf_call<Refresh>(dim3(2), r.y.GetPhyAddr(), 0, r.mended);
}

void data_cached_while_the_consumer_waits(Rig& r) {
  asc_vf_call<Refresh>(dim3(2), r.y.GetPhyAddr(), 1, r.mended);
}

// The lanes of a warp wait for the one that polls.
__simt_vf__ inline void Broadcast(__gm__ float* y, bool fence) {
  float value = 0;
  if (blockIdx.x == 1 && threadIdx.x == 0) {
    y[64] = 7.0f;  // give
    if (fence) asc_threadfence();
    asc_atomic_exch(y + 32, 1.0f);
  } else if (threadIdx.x == 0) {
    while (asc_atomic_add(y + 32, 0.0f) == 0) asc_nop();
    value = y[64];  // take
  }
  value = asc_shfl(value, 0);
  if (blockIdx.x == 0) y[threadIdx.x] = value;
}

void broadcast_of_what_no_fence_covers(Rig& r) {
  asc_vf_call<Broadcast>(dim3(4), r.y.GetPhyAddr(), r.mended);
}

ENTRY
