// Ordering within a core.
#include "rig.h"

void compute_before_copy_in(Rig& r) {
  const auto a = r.Blank();
  DataCopy(a, r.x, kCount);  // earlier
  if (r.mended) Order<HardEvent::MTE2_V>();
  Adds(a, a, 1.0f, kCount);  // here
}

void copy_out_before_compute(Rig& r) {
  const auto a = r.Ones();
  Adds(a, a, 1.0f, kCount);  // earlier
  if (r.mended) Order<HardEvent::V_MTE3>();
  DataCopy(r.y, a, kCount);  // here
}

void event_of_the_wrong_pipes(Rig& r) {
  const auto a = r.Ones();
  Adds(a, a, 1.0f, kCount);  // earlier
  r.mended ? Order<HardEvent::V_MTE3>() : Order<HardEvent::MTE3_V>();
  DataCopy(r.y, a, kCount);  // here
}

void flag_set_too_early(Rig& r) {
  const auto a = r.Ones();
  if (!r.mended) SetFlag<HardEvent::V_MTE3>(0);
  Adds(a, a, 1.0f, kCount);  // earlier
  if (r.mended) SetFlag<HardEvent::V_MTE3>(0);
  WaitFlag<HardEvent::V_MTE3>(0);
  DataCopy(r.y, a, kCount);  // here
}

void buffer_reused_while_copied_out(Rig& r) {
  const auto a = r.Blank();
  for (int32_t at = 0; at < kElements; at += kCount) {
    DataCopy(a, r.x[at], kCount);  // here
    Order<HardEvent::MTE2_MTE3>();
    DataCopy(r.y[at], a, kCount);  // earlier
    if (r.mended) Order<HardEvent::MTE3_MTE2>();
  }
}

// The twin's order runs through a third pipe.
void copy_out_of_an_input_queue(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, kCount * 4);
  auto a = queue.AllocTensor<float>();
  DataCopy(a, r.x, kCount);  // earlier
  queue.EnQue(a);
  a = queue.DeQue<float>();
  if (r.mended) Order<HardEvent::V_MTE3>();
  DataCopy(r.y, a, kCount);  // here
  queue.FreeTensor(a);
}

// With two buffers, the queue no longer orders one tile's vector work after the last's.
void scratch_shared_by_double_buffers(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, r.mended ? 1 : 2, kCount * 4);
  const auto sum = r.Ones();
  for (int32_t at = 0; at < kElements; at += kCount) {
    auto a = queue.AllocTensor<float>();
    DataCopy(a, r.x[at], kCount);
    queue.EnQue(a);
    a = queue.DeQue<float>();
    Add(sum, sum, a, kCount);  // earlier here
    queue.FreeTensor(a);
  }
}

void vector_after_vector(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  Adds(b, a, 1.0f, kCount);  // earlier
  if (r.mended) PipeBarrier<PIPE_V>();
  Adds(a, a, 2.0f, kCount);  // here
}

void scalar_read_after_vector(Rig& r) {
  const auto a = r.Ones();
  Adds(a, a, 1.0f, kCount);  // earlier
  if (r.mended) Order<HardEvent::V_S>();
  r.y.SetValue(0, a.GetValue(3));  // here
}

void copy_out_after_scalar_write(Rig& r) {
  const auto a = r.Ones();
  a(5) = 2.0f;  // earlier
  if (r.mended) Order<HardEvent::S_MTE3>();
  DataCopy(r.y, a, kCount);  // here
}

// A wait of the scalar unit holds back all that it issues later.
void order_through_the_scalar_unit(Rig& r) {
  const auto a = r.Ones();
  Adds(a, a, 1.0f, kCount);  // earlier
  if (r.mended) Order<HardEvent::V_S>();
  DataCopy(r.y, a, kCount);  // here
}

void overlapping_copies_out(Rig& r) {
  const auto a = r.Ones();
  DataCopy(r.y, a, kCount);  // earlier
  if (r.mended) PipeBarrier<PIPE_MTE3>();
  DataCopy(r.y[kCount - 1], a, kCount);  // here
}

void workspace_read_back_early(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  DataCopy(r.workspace, a, kCount);  // earlier
  if (r.mended) Order<HardEvent::MTE3_MTE2>();
  DataCopy(b, r.workspace, kCount);  // here
}

void buffer_reused_after_reset(Rig& r) {
  DataCopy(r.y, r.Ones(), kCount);  // earlier
  if (r.mended) PipeBarrier<PIPE_ALL>();
  r.pipe.Reset();
  Duplicate(r.Blank(), 2.0f, kCount);  // here
}

void set_never_waited_for(Rig& r) {
  SetFlag<HardEvent::V_MTE2>(1);  // here
  if (r.mended) WaitFlag<HardEvent::V_MTE2>(1);
}

void wait_never_set(Rig& r) {
  SetFlag<HardEvent::V_MTE2>(r.mended ? 1 : 0);
  WaitFlag<HardEvent::V_MTE2>(1);  // here
}

void fetched_id_used_twice(Rig& r) {
  constexpr HardEvent kEvent = HardEvent::MTE2_V;
  const TEventID first = r.mended ? r.pipe.AllocEventID<kEvent>() : r.pipe.FetchEventID(kEvent);
  const TEventID second = r.pipe.FetchEventID(kEvent);
  SetFlag<kEvent>(first);   // earlier
  SetFlag<kEvent>(second);  // here
  WaitFlag<kEvent>(first);
  WaitFlag<kEvent>(second);
}

void ids_never_released(Rig& r) {
  for (int i = 0; i < 9; ++i) {
    const TEventID id = r.pipe.AllocEventID<HardEvent::V_S>();  // here
    if (r.mended) r.pipe.ReleaseEventID<HardEvent::V_S>(id);
  }
}

void id_released_twice(Rig& r) {
  const TEventID id = r.pipe.AllocEventID<HardEvent::V_S>();
  if (!r.mended) r.pipe.ReleaseEventID<HardEvent::V_S>(id);
  r.pipe.ReleaseEventID<HardEvent::V_S>(id);  // here
}

void event_id_too_large(Rig& r) {
  SetFlag<HardEvent::V_S>(r.mended ? 7 : 8);  // here
  WaitFlag<HardEvent::V_S>(7);
}

ENTRY
