// The event ids and mutexes that queues order their buffers with. They take them from the same few
// as the kernel does.
#include "units/buffers.h"

namespace ascops::checker {

void Buffers::TakeMutexes(int64_t count) {
  if (!chip().queues_hold_mutexes) return;
  for (int id = 0; id < kMutexIds && count > 0; ++id) {
    Mutex& mutex = core().mutexes[id];
    if (std::exchange(mutex.taken, true)) continue;
    mutex.queue_at = Here().site;
    --count;
  }
  if (count == 0) return;
  Report({"event",
          Text("each buffer of a queue takes one of ", kMutexIds, " mutex ids, and this needs ",
               count, " more"),
          "use fewer queues or buffers, or cut several tensors from one buffer",
          {Here()}});
}

void Buffers::TakeEvent(Buffer& buffer, pipe_t from, pipe_t to) {
  if (!chip().queues_hold_events || from == to) return;
  const HardEvent event = AscendC::detail::EventOf(from, to);
  Flag* const flags = core().FlagsOf(event);
  Flag* const flag = std::find_if(flags, flags + kEventIds, [](Flag& each) { return !each.taken; });
  if (flag == flags + kEventIds) {
    out_of_events_ = true;
    Report({"event",
            Text(call().name, " finds all ", kEventIds, " ids of ", EventName(event),
                 " taken: a queue's buffer holds one while it is queued, and while it is free"),
            Text("keep to ", kEventIds,
                 " buffers for each TPosition, or call FreeAllEvent on a queue that is done"),
            {Here()},
            memory_.BytesOf(buffer)});
    return;
  }
  if (flag->set_at) {
    Fail({"event",
          Text(call().name, " takes and sets id ", flag - flags, " of ", EventName(event),
               ", which is already set"),
          "take the id with AllocEventID, so that no queue does",
          {At(flag->set_at, from), Here()}});
  }
  *flag = {Here().site, {}, true, true};
  buffer.event = flag;
}

void Buffers::ReleaseEvent(Buffer& buffer) {
  if (buffer.event) *std::exchange(buffer.event, nullptr) = {};
}

// A cube core's TPipe starts with three flags up, which say that L0A, L0B and the bias table are
// free.
constexpr int kPipeFlags = 3;

void Buffers::SetPipeFlags() {
  for (int id = 0; core().Is(Kind::kCube) && id < kPipeFlags; ++id) {
    Flag& flag = core().FlagsOf(HardEvent::M_MTE1)[id];
    if (flag.set_at) {
      Fail({"event",
            Text("a TPipe sets id ", id, " of HardEvent::M_MTE1, which is already set"),
            "make the TPipe first, and take the id from AllocEventID",
            {At(flag.set_at, PIPE_M), Here()}});
    }
    flag = {Here().site, order_.Raise(PIPE_M), true, false, true};
  }
}

void Buffers::WaitPipeFlags() {
  for (int id = 0; core().Is(Kind::kCube) && id < kPipeFlags; ++id) {
    if (std::exchange(core().FlagsOf(HardEvent::M_MTE1)[id], {}).set_at) continue;
    Fail({"hang",
          Text("a TPipe ends by waiting for id ", id,
               " of HardEvent::M_MTE1, which it set and the kernel has taken down"),
          "take the id from AllocEventID: ids 0 to 2 are the TPipe's",
          {At(core().pipe_opened_at), Here()}});
  }
}

// Queues that had ids enough only because this run did not go round all their buffers.
void Buffers::CheckQueueSizes() {
  if (!chip().queues_hold_events || out_of_events_) return;
  std::map<TPosition, int64_t> sizes;
  for (const Queue& queue : core().queues) {
    if (queue.first <= core().retired || queue.turn == 0 || queue.frees_events) continue;
    const int64_t before = std::exchange(sizes[queue.position], sizes[queue.position] + queue.size);
    if (before > kEventIds || before + queue.size <= kEventIds) continue;
    Warn({"event",
          Text("with this queue, those at TPosition::", chip().PositionOf(queue.position).name,
               " have ", before + queue.size, " buffers, and ", platform().name,
               " has event ids for ", kEventIds),
          "use fewer queues, or give one buffer to a queue that is filled once",
          {At(core().buffers[queue.first - 1].made_at)}});
  }
}

}  // namespace ascops::checker
