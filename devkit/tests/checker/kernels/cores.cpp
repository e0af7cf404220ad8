// Two or more cores.
#include "rig.h"

void Clean(const GlobalTensor<float>& tensor) {
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(tensor);
}

void tails_overlap(Rig& r) {
  const auto a = r.Ones();
  DataCopyPad(r.y[r.core * 7], a, {1, r.mended ? 28 : 32, 0, 0, 0});  // earlier here
}

void read_of_another_cores_result(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  if (r.core == 0) DataCopy(r.workspace, a, kCount);  // earlier
  if (r.mended) SyncAll();
  if (r.core == 1) DataCopy(b, r.workspace, kCount);  // here
}

// The core's own read must not hide the other's.
void write_of_what_both_read(Rig& r) {
  const auto a = r.Blank();
  DataCopy(a, r.y, kCount);  // earlier
  r.mended ? SyncAll() : PipeBarrier<PIPE_ALL>();
  if (r.core == 1) DataCopy(r.y, a, kCount);  // here
}

void sum_without_atomics(Rig& r) {
  const auto a = r.Ones();
  if (r.mended) SetAtomicAdd<float>();
  DataCopy(r.y, a, kCount);  // earlier here
  SetAtomicNone();
}

void read_among_atomics(Rig& r) {
  const auto a = r.Ones();
  SetAtomicAdd<float>();
  DataCopy(r.y, a, kCount);  // earlier
  SetAtomicNone();
  r.mended ? SyncAll() : PipeBarrier<PIPE_ALL>();
  if (r.core == 1) DataCopy(a, r.y, kCount);  // here
}

void barrier_of_only_some_cores(Rig& r) {
  GlobalTensor<int32_t> zeros;
  zeros.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(r.y.GetPhyAddr()));
  const auto a = r.Ones();
  const int32_t cores = r.mended ? 3 : 2;
  if (r.core == 2) DataCopy(r.workspace, a, kCount);  // earlier
  if (r.core < cores) SyncAll(zeros, r.Blank<int32_t>(), cores);
  if (r.core == 0) DataCopy(a, r.workspace, kCount);  // here
}

void scalars_share_a_line(Rig& r) {
  r.y.SetValue(r.core * (r.mended ? 16 : 15), 1.0f);  // earlier here
}

void scalar_and_copy_share_a_line(Rig& r) {
  if (r.core == 0) r.y.SetValue(0, 1.0f);                               // earlier
  if (r.core == 1) DataCopy(r.y[r.mended ? 16 : 8], r.Ones(), kCount);  // here
}

void scalar_store_written_back_too_late(Rig& r) {
  if (r.core == 0) r.workspace.SetValue(0, 1.0f);  // earlier
  if (r.mended) Clean(r.workspace);
  SyncAll();
  Clean(r.workspace);
  if (r.core == 1) r.y.SetValue(0, r.workspace.GetValue(0));  // here
}

void scalar_load_of_a_stale_line(Rig& r) {
  const float before = r.y.GetValue(0);
  SyncAll();
  if (r.core == 0) DataCopy(r.y, r.Ones(), kCount);  // earlier
  SyncAll();
  if (r.mended) Clean(r.y);
  r.workspace.SetValue(16 * r.core, before + r.y.GetValue(0));  // here
}

void line_cached_while_another_core_writes_it(Rig& r) {
  if (r.core == 0) DataCopy(r.y[8], r.Ones(), 8);  // earlier
  const float first = r.core == 1 ? r.y.GetValue(0) : 0.0f;
  SyncAll();
  if (r.mended) Clean(r.y);
  if (r.core == 1) r.workspace.SetValue(0, first + r.y.GetValue(8));  // here
}

void idle_core_skips_the_barrier(Rig& r) {
  if (r.core == 1 && !r.mended) return;
  SyncAll();  // here
}

void barrier_of_more_blocks_than_cores(Rig& r) {
  if (!r.mended) SyncAll();  // here
}

void barrier_in_a_vector_only_task(Rig& r) {
  KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIV_1_0);
  if (r.mended) {
    KERNEL_TASK_TYPE(0, KERNEL_TYPE_MIX_AIV_1_0);
  }
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);  // earlier
  SyncAll();                                       // here
}

void polling_for_another_core(Rig& r) {
  if (r.core == 1) DataCopy(r.y, r.Ones(), kCount);
  if (r.mended) SyncAll();
  while (r.core == 0 && r.y.GetValue(0) == 0.0f) continue;  // here
}

ENTRY
