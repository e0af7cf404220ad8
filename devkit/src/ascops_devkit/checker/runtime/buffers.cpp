// TPipe, TBuf and queues.
#include "machine.h"

namespace ascops::checker {

using State = Buffer::State;

namespace {

// The positions fix the pipes, whatever the kernel does with the tensors.
std::pair<pipe_t, pipe_t> PipesBetween(TPosition from, TPosition to) {
  const bool through = from == TPosition::VECIN && to == TPosition::VECOUT;
  return {from == TPosition::GM || through ? PIPE_MTE2 : PIPE_V,
          to == TPosition::GM || through ? PIPE_MTE3 : PIPE_V};
}

Finding MixedLayouts(Party here) {
  return {"unsupported",
          "tensors at addresses and a TPipe's buffers are in use at once",
          "lay out UB in one way or the other",
          {here}};
}

}  // namespace

void Machine::OpenPipe() {
  Begin("TPipe");
  if (core_->pipe_opened_at) {
    Fail({"queue",
          "a second TPipe is made while the first is alive",
          "share one TPipe, or call Destroy on the first",
          {At(core_->pipe_opened_at), Here()}});
  }
  core_->pipe_opened_at = Here().site;
  core_->atomic = Atomic::kNone;
  ResetMask();
}

void Machine::ResetPipe() {
  Begin("TPipe::Reset");
  RetireBuffers();
}

void Machine::ClosePipe() {
  Begin("TPipe::Destroy");
  RetireBuffers();
  Drain();
  core_->pipe_opened_at = 0;
}

void Machine::RetireBuffers() {
  for (; core_->retired < core_->buffers.size(); ++core_->retired) {
    Buffer& buffer = core_->buffers[core_->retired];
    if (buffer.state == State::kFree) Await(core_->queues[buffer.queue - 1].producer, buffer.flag);
    if (buffer.state == State::kHeld || buffer.state == State::kQueued) {
      const bool held = buffer.state == State::kHeld;
      Report({"leak",
              held ? "a tensor is never freed" : "a tensor is left in its queue",
              held ? "call FreeTensor" : "call DeQue and FreeTensor",
              {At(buffer.changed_at)},
              BytesOf(buffer)});
    }
    buffer.state = State::kRetired;
    buffer.changed_at = Here().site;
  }
  // For a timeline: the buffer of tensors at addresses had all of UB only to make room for them.
  if (core_->placed) core_->buffers[core_->placed - 1].bytes = core_->ub_used;
  core_->ub_used = 0;
  core_->placed = 0;
  for (auto& flags : core_->flags) {
    for (Flag& flag : flags) flag.taken = false;
  }
}

void Machine::CheckUbFits() {
  const bool simt = core_->used_simt && platform_.simt_ub_bytes < platform_.ub_bytes;
  const int64_t used = core_->ub_used, most = simt ? platform_.simt_ub_bytes : platform_.ub_bytes;
  if (used > most) {
    Fail({"ub-exhausted",
          Text("the buffers need ", used, " bytes of UB, and ", platform_.name, " has ", most,
               simt ? " for a kernel that uses SIMT" : ""),
          "use smaller tiles or fewer buffers",
          {Here()}});
  }
  if (launch_->declared_ub_bytes >= 0 && used > launch_->declared_ub_bytes) {
    Report({"ub-exhausted",
            Text("the buffers need ", used, " bytes of UB, and the launch declared ",
                 launch_->declared_ub_bytes),
            "count this buffer in the tiling's ub_bytes, rounded up to 32 bytes",
            {Here()}});
  }
}

// Returns the first one's handle.
uint32_t Machine::MakeBuffers(int64_t count, uint32_t bytes, uint32_t queue) {
  if (!core_->pipe_opened_at) {
    Fail({"queue", "InitBuffer is called on a destroyed TPipe", "make a new TPipe", {Here()}});
  }
  if (core_->placed) Fail(MixedLayouts(Here()));
  const int64_t live = core_->buffers.size() - core_->retired;
  if (live + count > kMostBuffers) {
    Fail({"ub-exhausted",
          Text("a kernel may have ", kMostBuffers, " buffers: this makes ", live + count),
          "cut several tensors from one TBuf",
          {Here()}});
  }
  const int64_t size = WholeBlocks(bytes), start = core_->ub_used;
  core_->ub_used += count * size;
  CheckUbFits();
  for (int64_t i = 0; i < count; ++i) AddBuffer(start + i * size, size, queue);
  return core_->buffers.size() - count + 1;
}

void Machine::AddBuffer(int64_t offset, int64_t bytes, uint32_t queue) {
  Ub& ub = *core_->ub;
  const SiteId site = Here().site;
  const int64_t slot = core_->buffers.size() - core_->retired;
  // The slots lie a power of two apart or nearly; the stagger spreads them over the CPU's cache.
  uint8_t* const data = ub.slots.data() + slot * (ub.slot_bytes + 320) + Ub::kMargin;
  core_->buffers.push_back(
      {data, offset, bytes, queue, site, queue ? State::kFree : State::kScratch, site});
  if (!queue) std::fill_n(ub.origins.data() + offset, bytes, OriginOf("UB that was never written"));
}

// Such tensors may overlap, so they share one buffer.
LocalView Machine::PlaceTensor(int64_t address, int64_t bytes) {
  Begin("LocalTensor");
  if (!core_->placed) {
    if (core_->buffers.size() > core_->retired) Fail(MixedLayouts(Here()));
    AddBuffer(0, platform_.ub_bytes, 0);
    core_->placed = core_->buffers.size();
  }
  core_->ub_used = std::max(core_->ub_used, address + bytes);
  CheckUbFits();
  Buffer& whole = core_->buffers[core_->placed - 1];
  return {LocateLocal(whole, whole.data + address, bytes, kBlock).data, uint32_t(bytes),
          core_->placed};
}

LocalView Machine::InitBuffer(uint32_t bytes) {
  Begin("InitBuffer");
  const uint32_t handle = MakeBuffers(1, bytes, 0);
  const Buffer& buffer = core_->buffers.back();
  return {buffer.data, uint32_t(buffer.bytes), handle};
}

LocalView Machine::Part(LocalView buffer, int64_t offset, int64_t bytes) {
  Begin("TBuf::Get");
  Buffer& whole = BufferOf(buffer);
  const LocalView part{buffer.data + offset, uint32_t(bytes), buffer.buffer};
  LocateLocal(whole, part.data, bytes, kBlock);
  return part;
}

uint32_t Machine::InitQueue(TPosition from, TPosition to, int32_t depth, int64_t buffers,
                            uint32_t bytes) {
  Begin("InitBuffer");
  Require("a queue's number of buffers", buffers, 1, UINT8_MAX);
  const auto [producer, consumer] = PipesBetween(from, to);
  const uint32_t handle = core_->queues.size() + 1;
  const uint32_t first = MakeBuffers(buffers, bytes, handle);
  core_->queues.push_back(
      {from == TPosition::GM ? to : from, producer, consumer, depth, first, uint32_t(buffers)});
  return handle;
}

Queue& Machine::QueueOf(uint32_t handle) {
  if (handle == 0 || handle > core_->queues.size() ||
      core_->queues[handle - 1].first <= core_->retired) {
    Fail({"queue",
          Text(call_.name, " is called on a queue that has no buffers"),
          "call InitBuffer first, and again after the TPipe is reset",
          {Here()}});
  }
  return core_->queues[handle - 1];
}

LocalView Machine::AllocTensor(uint32_t handle) {
  constexpr int kMostInUse = 8;
  Begin("AllocTensor");
  Queue& queue = QueueOf(handle);
  int in_use = 0;
  for (size_t i = core_->retired; i < core_->buffers.size(); ++i) {
    const Buffer& other = core_->buffers[i];
    in_use += (other.state == State::kHeld || other.state == State::kQueued) &&
              core_->queues[other.queue - 1].position == queue.position;
  }
  if (in_use == kMostInUse) {
    Report({"queue",
            Text("more than ", kMostInUse, " tensors of one TPosition are in use at once"),
            "free a tensor first, or cut several from one buffer",
            {Here()}});
  }
  for (uint32_t tried = 0; tried < queue.size; ++tried) {
    const uint32_t taken = queue.first + queue.turn++ % queue.size;
    Buffer& buffer = core_->buffers[taken - 1];
    if (buffer.state != State::kFree) continue;
    buffer.state = State::kHeld;
    buffer.changed_at = Here().site;
    if (queue.producer != queue.consumer) Await(queue.producer, buffer.flag);
    std::fill_n(core_->ub->origins.data() + buffer.offset, buffer.bytes,
                OriginOf("UB that was not written since it was allocated"));
    return {buffer.data, uint32_t(buffer.bytes), taken};
  }
  const Buffer& oldest = core_->buffers[queue.first + queue.turn % queue.size - 1];
  Fail({"queue",
        Text("AllocTensor finds none of the queue's ", queue.size, " buffers free"),
        "call FreeTensor first, or give the queue more buffers",
        {At(oldest.changed_at), Here()},
        BytesOf(oldest)});
}

// The buffer behind a tensor that the kernel hands back to its queue.
Buffer& Machine::HeldBuffer(uint32_t queue, LocalView tensor) {
  Buffer& buffer = BufferOf(tensor);
  if (buffer.queue != queue) {
    Fail({"queue",
          Text(call_.name, " is given a tensor that is not from this queue"),
          "use the queue that allocated it",
          {Here()},
          BytesOf(buffer)});
  }
  LocateLocal(buffer, buffer.data, 0, 1);
  buffer.changed_at = Here().site;
  return buffer;
}

void Machine::EnQue(uint32_t handle, LocalView tensor, TPosition from, TPosition to) {
  Begin("EnQue");
  Queue& queue = QueueOf(handle);
  Buffer& buffer = HeldBuffer(handle, tensor);
  if (queue.depth > 0 && int32_t(queue.queued.size()) == queue.depth) {
    Fail({"queue",
          Text("EnQue finds the queue full: its depth is ", queue.depth),
          "call DeQue first, or declare a deeper queue",
          {Here()},
          BytesOf(buffer)});
  }
  buffer.state = State::kQueued;
  buffer.flag = Raise(PipesBetween(from, to).first);
  queue.queued.push_back(tensor);
}

LocalView Machine::DeQue(uint32_t handle, LocalView wanted, TPosition from, TPosition to) {
  Begin("DeQue");
  Queue& queue = QueueOf(handle);
  if (queue.queued.empty()) {
    Fail({"queue",
          "DeQue finds the queue empty",
          "call EnQue first",
          {Here()},
          BytesOf(core_->buffers[queue.first - 1])});
  }
  auto next = std::find_if(queue.queued.begin(), queue.queued.end(),
                           [&](LocalView each) { return each.buffer == wanted.buffer; });
  if (next == queue.queued.end()) next = queue.queued.begin();
  const LocalView tensor = *next;
  queue.queued.erase(next);
  Buffer& buffer = core_->buffers[tensor.buffer - 1];
  buffer.state = State::kHeld;
  buffer.changed_at = Here().site;
  const auto [producer, consumer] = PipesBetween(from, to);
  if (producer != consumer) Await(consumer, buffer.flag);
  return tensor;
}

void Machine::FreeAllEvent(uint32_t handle) {
  Begin("FreeAllEvent");
  const Queue& queue = QueueOf(handle);
  for (uint32_t i = 0; i < queue.size; ++i) {
    const Buffer& buffer = core_->buffers[queue.first + i - 1];
    if (buffer.state == State::kFree) Await(queue.producer, buffer.flag);
  }
}

void Machine::FreeTensor(uint32_t handle, LocalView tensor) {
  Begin("FreeTensor");
  const Queue& queue = QueueOf(handle);
  Buffer& buffer = HeldBuffer(handle, tensor);
  buffer.state = State::kFree;
  buffer.flag = queue.producer == queue.consumer ? Clock{} : Raise(queue.consumer);
}

}  // namespace ascops::checker
