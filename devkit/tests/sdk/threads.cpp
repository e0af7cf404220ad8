// Runs one SIMT kernel on several threads at once, as the launcher does, and prints what it left.
#include <stdio.h>

#include <thread>
#include <vector>

#include "export.h"
#include "kernel_operator.h"
#include "simt_api/asc_bf16.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_simt.h"

struct Totals {
  float count;
  int64_t blocks;
  int32_t highest, lowest;
  uint32_t grid;
  half halves;
  bfloat16_t bfloats;
};

__simt_vf__ __launch_bounds__(256) inline void Count(__gm__ Totals* totals, int32_t steps) {
  for (int32_t i = threadIdx.x; i < steps; i += blockDim.x) asc_atomic_add(&totals->count, 1.0f);
  asc_syncthreads();
  if (threadIdx.x != 0) return;
  asc_atomic_add(&totals->blocks, int64_t{1} << (32 + blockIdx.x));
  asc_atomic_max(&totals->highest, int32_t(blockIdx.x));
  asc_atomic_min(&totals->lowest, -int32_t(blockIdx.x));
  asc_atomic_exch(&totals->grid, gridDim.x);
  asc_atomic_add(&totals->halves, __float2half(0.5f));
  asc_atomic_add(&totals->bfloats, __float2bfloat16(0.25f));
}

__global__ __vector__ void Kernel(GM_ADDR totals, int32_t steps) {
  asc_vf_call<Count>(dim3(256), reinterpret_cast<__gm__ Totals*>(totals), steps);
}

int main() {
  Totals totals{};
  void* const buffers[] = {&totals};
  const int32_t steps = 1000000;
  std::vector<std::thread> threads;
  for (int core = 0; core < 4; ++core) {
    threads.emplace_back(ascops::Entry<&Kernel>::Run, buffers, &steps, core, 4, nullptr);
  }
  for (auto& thread : threads) thread.join();
  printf("%.0f %llx %d %d %u %g %g", totals.count, static_cast<long long>(totals.blocks),
         totals.highest, totals.lowest, totals.grid, __half2float(totals.halves),
         __bfloat162float(totals.bfloats));
}
