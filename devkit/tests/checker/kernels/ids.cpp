// The event ids and mutexes that queues hold.
#include "rig.h"

void Pass(Rig& r, InQueue& queue) {
  auto a = queue.AllocTensor<float>();
  DataCopy(a, r.x, 8);
  queue.EnQue(a);
  queue.FreeTensor(queue.DeQue<float>());  // free
}

void five_double_queues(Rig& r) {
  InQueue queues[5];
  for (InQueue& queue : queues) {
    r.pipe.InitBuffer(queue, 2, 32);
    Pass(r, queue), Pass(r, queue);
    if (r.mended) queue.FreeAllEvent();
  }
}

void five_double_queues_used_once(Rig& r) {
  InQueue queues[5];
  for (InQueue& queue : queues) {
    r.pipe.InitBuffer(queue, r.mended ? 1 : 2, 32);  // here
    Pass(r, queue);
  }
}

void no_id_left_to_fetch(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 8 - r.mended, 32);
  for (int i = 0; i < 16; ++i) Pass(r, queue);
  Order<HardEvent::V_MTE2>();  // here
}

void fixed_id_of_a_queued_buffer(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  queue.EnQue(queue.AllocTensor<float>());  // earlier
  const int32_t id = r.mended ? r.pipe.FetchEventID(HardEvent::MTE2_V) : EVENT_ID0;
  SetFlag<HardEvent::MTE2_V>(id);  // here
  WaitFlag<HardEvent::MTE2_V>(id);
  queue.FreeTensor(queue.DeQue<float>());
}

void fixed_id_of_a_freed_buffer(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  queue.FreeTensor(queue.AllocTensor<float>());  // earlier
  if (r.mended) r.pipe.Reset();
  SetFlag<HardEvent::V_MTE2>(EVENT_ID0);  // here
  WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
}

void queue_takes_an_id_that_is_set(Rig& r) {
  constexpr HardEvent kEvent = HardEvent::MTE2_V;
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  const TEventID id = r.mended ? r.pipe.AllocEventID<kEvent>() : r.pipe.FetchEventID(kEvent);
  SetFlag<kEvent>(id);                      // earlier
  queue.EnQue(queue.AllocTensor<float>());  // here
  WaitFlag<kEvent>(id);
  queue.FreeTensor(queue.DeQue<float>());
}

void more_buffers_than_mutexes(Rig& r) {
  InQueue old, in;
  OutQueue out;
  r.pipe.InitBuffer(old, 28, 32);
  r.pipe.Reset();
  r.pipe.InitBuffer(in, 14, 32);
  r.pipe.InitBuffer(out, 14 + !r.mended, 32);  // here
}

void no_mutex_left_to_take(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 28 - r.mended, 32);
  ReleaseMutexID(AllocMutexID());  // here
}

void fixed_mutex_of_a_queue(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);  // earlier
  const MutexID id = r.mended ? AllocMutexID() : 0;
  Mutex::Lock<PIPE_V>(id);  // here
  Mutex::Unlock<PIPE_V>(id);
}

ENTRY
