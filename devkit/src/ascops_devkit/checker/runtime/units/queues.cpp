// Queues of buffers.
#include "units/buffers.h"

namespace ascops::checker {

using State = Buffer::State;

uint32_t Buffers::InitQueue(TPosition from, TPosition to, int32_t depth, int64_t buffers,
                            uint32_t bytes, uint32_t pool) {
  Begin("InitBuffer");
  Require("a queue's number of buffers", buffers, 1, UINT8_MAX);
  const Route route = chip().RouteOf(from, to);
  const TPosition position = AscendC::detail::HomeOf(from, to);
  if (!route.documented) {
    Warn({"queue",
          Text("the vendor lists no queue at TPosition::", chip().PositionOf(position).name,
               "; a chip orders ", PipeName(route.producer), " and ", PipeName(route.consumer),
               " by it, and no other pipe"),
          "use a TBuf for scratch, and a TQueBind<VECIN, VECOUT> from a copy in to a copy out",
          {Here()}});
  }
  const uint32_t handle = core().queues.size() + 1;
  Local& local = LocalAt(position);
  const uint32_t first =
      pool ? MakePooled(pool, buffers, bytes, handle) : MakeBuffers(local, buffers, bytes, handle);
  TakeMutexes(buffers);
  core().queues.push_back(
      {position, route.producer, route.consumer, depth, first, uint32_t(buffers)});
  return handle;
}

Queue& Buffers::QueueOf(uint32_t handle) {
  if (handle == 0 || handle > core().queues.size() ||
      core().queues[handle - 1].first <= core().retired) {
    Fail({"queue",
          Text(call().name, " is called on a queue that has no buffers"),
          "call InitBuffer first, and again after the TPipe is reset",
          {Here()}});
  }
  return core().queues[handle - 1];
}

LocalView Buffers::AllocTensor(uint32_t handle) {
  constexpr int kMostInUse = 8;
  Begin("AllocTensor");
  Queue& queue = QueueOf(handle);
  int in_use = 0;
  for (size_t i = core().retired; i < core().buffers.size(); ++i) {
    const Buffer& other = core().buffers[i];
    in_use += (other.state == State::kHeld || other.state == State::kQueued) &&
              core().queues[other.queue - 1].position == queue.position;
  }
  if (in_use == kMostInUse) {
    Report({"queue",
            Text("more than ", kMostInUse, " tensors of one TPosition are in use at once"),
            "free a tensor first, or cut several from one buffer",
            {Here()}});
  }
  for (uint32_t tried = 0; tried < queue.size; ++tried) {
    const uint32_t taken = queue.first + queue.turn++ % queue.size;
    Buffer& buffer = core().buffers[taken - 1];
    if (buffer.state != State::kFree) continue;
    buffer.state = State::kHeld;
    buffer.changed_at = Here().site;
    ReleaseEvent(buffer);
    if (queue.producer != queue.consumer) order_.Await(queue.producer, buffer.flag);
    memory_.Blank(buffer, buffer.local->rules->unwritten);
    return {buffer.data, uint32_t(buffer.bytes), taken};
  }
  const Buffer& oldest = core().buffers[queue.first + queue.turn % queue.size - 1];
  Fail({"queue",
        Text("AllocTensor finds none of the queue's ", queue.size, " buffers free"),
        "call FreeTensor first, or give the queue more buffers",
        {At(oldest.changed_at), Here()},
        memory_.BytesOf(oldest)});
}

// The buffer behind a tensor that the kernel hands back to its queue.
Buffer& Buffers::HeldBuffer(uint32_t queue, LocalView tensor) {
  Buffer& buffer = memory_.BufferOf(tensor);
  if (buffer.queue != queue) {
    Fail({"queue",
          Text(call().name, " is given a tensor that is not from this queue"),
          "use the queue that allocated it",
          {Here()},
          memory_.BytesOf(buffer)});
  }
  memory_.LocateLocal(buffer, buffer.data, 0, 1);
  buffer.changed_at = Here().site;
  return buffer;
}

void Buffers::EnQue(uint32_t handle, LocalView tensor, TPosition from, TPosition to) {
  Begin("EnQue");
  Queue& queue = QueueOf(handle);
  Buffer& buffer = HeldBuffer(handle, tensor);
  if (queue.depth > 0 && int32_t(queue.queued.size()) == queue.depth) {
    Fail({"queue",
          Text("EnQue finds the queue full: its depth is ", queue.depth),
          "call DeQue first, or declare a deeper queue",
          {Here()},
          memory_.BytesOf(buffer)});
  }
  buffer.state = State::kQueued;
  const Route route = chip().RouteOf(from, to);
  TakeEvent(buffer, route.producer, route.consumer);
  buffer.flag = order_.Raise(route.producer);
  queue.queued.push_back(tensor);
}

LocalView Buffers::DeQue(uint32_t handle, LocalView wanted, TPosition from, TPosition to) {
  Begin("DeQue");
  Queue& queue = QueueOf(handle);
  if (queue.queued.empty()) {
    Fail({"queue",
          "DeQue finds the queue empty",
          "call EnQue first",
          {Here()},
          memory_.BytesOf(core().buffers[queue.first - 1])});
  }
  auto next = std::find_if(queue.queued.begin(), queue.queued.end(),
                           [&](LocalView each) { return each.buffer == wanted.buffer; });
  if (next == queue.queued.end()) next = queue.queued.begin();
  const LocalView tensor = *next;
  queue.queued.erase(next);
  Buffer& buffer = core().buffers[tensor.buffer - 1];
  buffer.state = State::kHeld;
  buffer.changed_at = Here().site;
  ReleaseEvent(buffer);
  const Route route = chip().RouteOf(from, to);
  if (route.producer != route.consumer) order_.Await(route.consumer, buffer.flag);
  return tensor;
}

void Buffers::FreeAllEvent(uint32_t handle) {
  Begin("FreeAllEvent");
  Queue& queue = QueueOf(handle);
  queue.frees_events = true;
  for (uint32_t i = 0; i < queue.size; ++i) {
    Buffer& buffer = core().buffers[queue.first + i - 1];
    if (buffer.state != State::kFree) continue;
    ReleaseEvent(buffer);
    order_.Await(queue.producer, buffer.flag);
  }
}

void Buffers::FreeTensor(uint32_t handle, LocalView tensor) {
  Begin("FreeTensor");
  const Queue& queue = QueueOf(handle);
  Buffer& buffer = HeldBuffer(handle, tensor);
  buffer.state = State::kFree;
  TakeEvent(buffer, queue.consumer, queue.producer);
  buffer.flag = queue.producer == queue.consumer ? Clock{} : order_.Raise(queue.consumer);
}

}  // namespace ascops::checker
