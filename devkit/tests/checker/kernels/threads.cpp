// SIMT.
#include "rig.h"
#include "simt_api/asc_simt.h"

__ubuf__ float* Raw(const LocalTensor<float>& tensor) {
  return reinterpret_cast<__ubuf__ float*>(tensor.GetPhyAddr());
}

__simt_vf__ inline void Paint(float* to, int32_t count) {
  for (int32_t i = threadIdx.x; i < count; i += blockDim.x) to[i] = 1.0f;  // fill
}

__simt_vf__ inline void Reverse(__gm__ float* y, __ubuf__ float* shared, bool barrier) {
  shared[threadIdx.x] = threadIdx.x;  // stage
  if (barrier) asc_syncthreads();
  y[threadIdx.x] = shared[blockDim.x - 1 - threadIdx.x];  // fetch
}

void exchange_without_a_barrier(Rig& r) {
  asc_vf_call<Reverse>(dim3(2), r.y.GetPhyAddr(), Raw(r.Ones()), r.mended);
}

// The last thread's own read must not hide the others'.
__simt_vf__ inline void Overwrite(__gm__ float* y, __ubuf__ float* shared, bool barrier) {
  y[threadIdx.x] = shared[0];  // peek
  if (barrier) asc_syncthreads();
  if (threadIdx.x == blockDim.x - 1) shared[0] = 2.0f;  // poke
}

void write_of_what_all_read(Rig& r) {
  asc_vf_call<Overwrite>(dim3(200), r.y.GetPhyAddr(), Raw(r.Ones()), r.mended);
}

__simt_vf__ inline void Count(__gm__ float* y, bool atomic) {
  if (atomic) asc_atomic_add(y, 1.0f);
  if (!atomic) *y = 1.0f;  // count
}

void count_without_atomics(Rig& r) { asc_vf_call<Count>(dim3(64), r.y.GetPhyAddr(), r.mended); }

void cores_count_without_atomics(Rig& r) {
  asc_vf_call<Count>(dim3(1), r.y.GetPhyAddr(), r.mended);
}

__simt_vf__ inline void Grid(__gm__ float* y, bool use_y) {
  y[threadIdx.x + use_y * threadIdx.y * blockDim.x] = 1.0f;  // grid
}

void second_axis_ignored(Rig& r) { asc_vf_call<Grid>(dim3(16, 16), r.y.GetPhyAddr(), r.mended); }

__simt_vf__ inline void Wait(uint32_t active) {
  if (threadIdx.x >= active) return;
  asc_syncthreads();  // wait
}

void early_return_before_a_barrier(Rig& r) { asc_vf_call<Wait>(dim3(64), 63 + r.mended); }

template <int32_t kBound>
__simt_vf__ __launch_bounds__(2 * kBound) inline void Bounded() {}

void launch_above_its_bound(Rig& r) {
  asc_vf_call<Bounded<128>>(dim3(256 + !r.mended));  // here
}

__simt_vf__ LAUNCH_BOUND(2048) inline void Wide();
__simt_vf__ inline void Wide() {}

void launch_above_the_default_bound(Rig& r) {
  if (r.mended) asc_vf_call<Wide>(dim3(2048));
  if (!r.mended) asc_vf_call<Wait>(dim3(1025), 0);  // here
}

void launch_above_the_chips_limit(Rig& r) {
  asc_vf_call<Wide>(dim3(64, 32 + !r.mended));  // here
}

void simt_on_the_910b(Rig& r) {
  if (!r.mended) asc_vf_call<Wide>(dim3(1));  // here
}

void no_room_for_the_simt_cache(Rig& r) {
  r.Blank<uint8_t>(221184 + !r.mended);
  asc_vf_call<Wide>(dim3(1));  // here
}

void thread_past_the_output(Rig& r) {
  asc_vf_call<Paint>(dim3(100), r.y.GetPhyAddr(), kElements + !r.mended);
}

void thread_past_its_ub_buffer(Rig& r) {
  const auto a = r.Blank(), next = r.Blank();
  asc_vf_call<Paint>(dim3(100), Raw(a), kCount + !r.mended);
}

// The size is in bytes, where elements belong. It fits UB, but not what SIMT leaves of it.
void tensor_claims_the_simt_cache(Rig& r) {
  asc_vf_call<Paint>(dim3(32), r.y.GetPhyAddr(), kCount);
  const LocalTensor<float> a(TPosition::VECCALC, 221184 - 256, r.mended ? 64 : 256);  // here
  Duplicate(a, 1.0f, kCount);
}

void thread_writes_an_input(Rig& r) {
  asc_vf_call<Paint>(dim3(32), (r.mended ? r.y : r.x).GetPhyAddr(), kCount);
}

void thread_reads_blank_workspace(Rig& r) {
  if (r.mended) asc_vf_call<Paint>(dim3(32), r.workspace.GetPhyAddr(), 1);
  asc_vf_call<Overwrite>(dim3(1), r.y.GetPhyAddr(), r.workspace.GetPhyAddr(), true);
}

__simt_vf__ inline void AddWide(int64_t* sum) {
  asc_atomic_add(sum, 1);  // wide
}

void wide_atomic_in_ub(Rig& r) {
  asc_vf_call<AddWide>(dim3(1), (int64_t*)(r.mended ? r.y.GetPhyAddr() : Raw(r.Ones())));
}

void copy_out_before_the_threads(Rig& r) {
  const auto a = r.Blank();
  asc_vf_call<Paint>(dim3(32), Raw(a), kCount);
  if (r.mended) Order<HardEvent::V_MTE3>();
  DataCopy(r.y, a, kCount);  // here
}

ENTRY
