#include "units/buffers.h"

namespace ascops::checker {

using State = Buffer::State;

namespace {

Finding MixedLayouts(Party here) {
  return {"unsupported",
          "tensors at addresses and a TPipe's buffers are in use at once",
          "lay out each memory in one way or the other",
          {here}};
}

}  // namespace

void Buffers::OpenPipe() {
  Begin("TPipe");
  if (core().pipe_opened_at) {
    Fail({"queue",
          "a second TPipe is made while the first is alive",
          "share one TPipe, or call Destroy on the first",
          {At(core().pipe_opened_at), Here()}});
  }
  core().pipe_opened_at = Here().site;
  core().ResetModes(chip());
  SetPipeFlags();
}

void Buffers::ResetPipe() {
  Begin("TPipe::Reset");
  if (chip().resets_control) core().control |= kGlobalSaturation;
  RetireBuffers();
}

void Buffers::ClosePipe() {
  Begin("TPipe::Destroy");
  RetireBuffers();
  WaitPipeFlags();
  order_.Drain();
  core().pipe_opened_at = 0;
}

void Buffers::CheckReturned(const Buffer& buffer) {
  if (buffer.state == State::kHeld || buffer.state == State::kQueued) {
    const bool held = buffer.state == State::kHeld;
    Report({"leak",
            held ? "a tensor is never freed" : "a tensor is left in its queue",
            held ? "call FreeTensor" : "call DeQue and FreeTensor",
            {At(buffer.changed_at)},
            memory_.BytesOf(buffer)});
  }
}

void Buffers::RetireBuffers() {
  CheckQueueSizes();
  for (Mutex& mutex : core().mutexes) {
    if (std::exchange(mutex.queue_at, 0)) mutex.taken = false;
  }
  core().staged = {};
  for (; core().retired < core().buffers.size(); ++core().retired) {
    Buffer& buffer = core().buffers[core().retired];
    if (buffer.state == State::kFree)
      order_.Await(core().queues[buffer.queue - 1].producer, buffer.flag);
    CheckReturned(buffer);
    ReleaseEvent(buffer);
    buffer.state = State::kRetired;
    buffer.changed_at = Here().site;
  }
  core().slots.clear();
  for (Local& local : core().locals) {
    // For a timeline: the buffer of tensors at addresses had it all only to make room for them.
    if (local.placed) core().buffers[local.placed - 1].bytes = local.used;
    local.used = 0;
    local.placed = local.scratch_at = 0;
    local.tensors.clear();
  }
  for (auto& flags : core().flags) {
    for (int id = 0; flags && id < kEventIds; ++id) flags[id].taken = flags[id].of_pipe;
  }
}

Local& Buffers::LocalAt(TPosition position) {
  const Position& where = chip().PositionOf(position);
  if (where.space == Space::kNone) {
    Fail({"unsupported",
          Text("a core has no buffers at TPosition::", where.name),
          core().Is(Kind::kCube) ? "use A1, B1, C1, A2, B2, C2 or CO1"
                                 : "use VECIN, VECOUT or VECCALC",
          {Here()}});
  }
  return memory_.LocalOf(core(), where.space);
}

void Buffers::CheckCount(int64_t more) {
  const int64_t count = core().slots.size() + more;
  if (count <= kMostBuffers) return;
  Fail({"ub-exhausted",
        Text("a kernel may have ", kMostBuffers, " buffers: this makes ", count),
        "cut several tensors from one TBuf",
        {Here()}});
}

// Returns the first one's handle.
uint32_t Buffers::MakeBuffers(Local& local, int64_t count, uint32_t bytes, uint32_t queue) {
  if (!core().pipe_opened_at) {
    Fail({"queue", "InitBuffer is called on a destroyed TPipe", "make a new TPipe", {Here()}});
  }
  if (local.placed) Fail(MixedLayouts(Here()));
  CheckCount(count);
  // In every memory: a size that leaves the next buffer off its alignment shows where that is used.
  const int64_t size = WholeBlocks(bytes), start = local.used;
  local.used += count * size;
  local.grown_at = Here().site;
  memory_.CheckFits(local);
  for (int64_t i = 0; i < count; ++i) AddBuffer(local, start + i * size, size, queue);
  return core().buffers.size() - count + 1;
}

void Buffers::AddBuffer(Local& local, int64_t offset, int64_t bytes, uint32_t queue) {
  core().staged = {};
  const Storage& storage = *local.storage;
  const SiteId site = Here().site;
  uint8_t* const data = storage.Slot(core().slots.size());
  const Buffer& buffer = core().buffers.emplace_back(Buffer{
      &local, data, offset, bytes, queue, site, queue ? State::kFree : State::kScratch, site});
  core().slots.push_back(core().buffers.size());
  // Another core may write to a queue's buffer before its first AllocTensor.
  if (!queue || launch().Width() > 1) memory_.Blank(buffer, local.rules->blank);
  if (local.is_visited) std::memcpy(data, storage.Landing() + offset, bytes);
  if (local.is_absent) std::memset(buffer.origins(), 0, bytes);
  if (local.is_absent && local.rules->kind == Kind::kVector) std::memset(data, 0, bytes);
}

// Such tensors may overlap, so they share one buffer.
LocalView Buffers::PlaceTensor(TPosition position, int64_t address, int64_t bytes) {
  Begin("LocalTensor");
  Local& local = LocalAt(position);
  if (!local.placed) {
    const auto& all = core().buffers;
    const auto is_here = [&](const Buffer& each) { return each.local == &local; };
    if (std::any_of(all.begin() + core().retired, all.end(), is_here)) Fail(MixedLayouts(Here()));
    CheckCount(1);
    AddBuffer(local, 0, local.capacity, 0);
    local.placed = core().buffers.size();
  }
  // On a chip GetPhyAddr gives such an address. Here it gives a pointer, which comes cut to 32
  // bits.
  const uint32_t pointed = address - uintptr_t(core().buffers[local.placed - 1].data);
  if (address > local.capacity && pointed < local.capacity) address = pointed;
  // A chip never checks the size, and kernels give a wrong one that SetBufferLen then mends. So
  // only an access past the end is a fault, and such a size does not count as used.
  int64_t end = address + bytes;
  const bool shares_with_simt = &local == &core().ub() && core().used_simt;
  const int64_t room = shares_with_simt
                           ? std::min<int64_t>(platform().simt_ub_bytes, local.capacity)
                           : local.capacity;
  if (address < room && end > room) {
    Warn({&local == &core().ub() ? "ub-exhausted" : "cube-exhausted",
          Text("this tensor ends at byte ", end, ", and ", local.rules->name, " has ", room),
          "give its size in elements, not in bytes, or make it smaller",
          {Here()}});
    bytes = room - address, end = address;
  }
  if (end > local.used) local.used = end, local.grown_at = Here().site;
  memory_.CheckFits(local);
  auto& tensors = local.tensors;
  const auto covered = [&](const auto& old) {
    return address <= old.begin && old.end <= address + bytes;
  };
  tensors.erase(std::remove_if(tensors.begin(), tensors.end(), covered), tensors.end());
  tensors.push_back({address, address + bytes, Here().site, position});
  Buffer& whole = core().buffers[local.placed - 1];
  const Place place = memory_.LocateLocal(whole, whole.data + address, bytes, kBlock);
  memory_.Reblame(place.origins, bytes, local.rules->blank);
  return {place.data, uint32_t(bytes), local.placed};
}

LocalView Buffers::InitBuffer(TPosition position, uint32_t bytes, uint32_t pool) {
  Begin("InitBuffer");
  Local& local = LocalAt(position);
  const uint32_t handle = pool ? MakePooled(pool, 1, bytes, 0) : MakeBuffers(local, 1, bytes, 0);
  Buffer& buffer = core().buffers.back();
  buffer.position = position;
  return {buffer.data, uint32_t(buffer.bytes), handle};
}

LocalView Buffers::Part(LocalView buffer, int64_t offset, int64_t bytes) {
  Begin("TBuf::Get");
  Buffer& whole = memory_.BufferOf(buffer);
  const LocalView part{buffer.data + offset, uint32_t(bytes), buffer.buffer};
  memory_.LocateLocal(whole, part.data, bytes, kBlock);
  return part;
}

TPosition Buffers::PositionOf(LocalView tensor) {
  if (tensor.buffer == 0 || tensor.buffer > core().buffers.size()) return TPosition::MAX;
  const Buffer& buffer = core().buffers[tensor.buffer - 1];
  if (buffer.queue) return core().queues[buffer.queue - 1].position;
  const auto& tensors = buffer.local->tensors;
  if (tensor.buffer != buffer.local->placed || tensors.empty()) return buffer.position;
  const int64_t at = tensor.data - buffer.data;
  const auto holds = [&](const Local::Tensor& each) { return each.begin <= at && at < each.end; };
  const auto found = std::find_if(tensors.rbegin(), tensors.rend(), holds);
  return (found == tensors.rend() ? tensors.back() : *found).position;
}

uint32_t Buffers::KeepShape(const void* shape, uint32_t bytes) {
  const auto [kept, added] =
      shape_handles_.try_emplace({static_cast<const char*>(shape), bytes}, shapes_.size() + 1);
  if (added) shapes_.push_back(&kept->first);
  return kept->second;
}

void Buffers::ReadShape(uint32_t handle, void* shape) {
  Begin("GetShapeInfo");
  if (handle == 0 || handle > shapes_.size()) {
    Fail({"undefined-value",
          "GetShapeInfo is called on a tensor that was given no shape",
          "call SetShapeInfo first",
          {Here()}});
  }
  shapes_[handle - 1]->copy(static_cast<char*>(shape), std::string::npos);
}

// Only a hint to a CPU's compiler: it is no work for any pipe, and orders nothing.
void Buffers::Forget(LocalView tensor) {
  if (!context_.BeginOn(memory_.KindOf(tensor), "Forget")) return;
  std::fill_n(memory_.Locate(tensor, tensor.bytes).origins, tensor.bytes,
              memory_.OriginOf("UB that was not written since it was given up"));
}

}  // namespace ascops::checker
