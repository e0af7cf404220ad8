// Streams, events and launches, and the order that they give to uses of device memory.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "model/byte_state.h"
#include "state.h"

namespace ascops::acl {
namespace {

using namespace checker;

void Merge(Clock& clock, const Clock& other) {
  for (const auto& [stream, tasks] : other) clock[stream] = std::max(clock[stream], tasks);
}

bool Covers(const Clock& clock, aclrtStream stream, uint64_t task) {
  const auto found = clock.find(stream);
  return found != clock.end() && found->second >= task;
}

aclError Finish(Stream& stream) {
  Wait(stream.clock);
  const aclError error = std::exchange(stream.error, ACL_SUCCESS);
  if (error) SetError(error, "a kernel stopped at a fault");
  return error;
}

aclError NeedEvent(const Call& call, aclrtEvent event) {
  ASCOPS_TRY(call.NeedPointer(event, "event"));
  if (state.events.count(event)) return ACL_SUCCESS;
  return call.Fail(ACL_ERROR_RT_INVALID_HANDLE, "the event is destroyed, or is none",
                   "pass one from aclrtCreateEvent");
}

aclError Admit(const Call& call, const Kernel& kernel, aclrtStream& stream) {
  ASCOPS_TRY(call.NeedStream(stream));
  const Chip chip = TheChip();
  const auto within = [&](const char* what, uint64_t value, uint64_t least, uint64_t most) {
    if (least <= value && value <= most) return ACL_SUCCESS;
    return call.Fail(ACL_ERROR_RT_PARAM_INVALID,
                     Text(what, " must be from ", least, " to ", most, ": it is ", value),
                     "mend what stands between <<< and >>>");
  };
  ASCOPS_TRY(within("the number of blocks", kernel.blocks, 1, UINT16_MAX));
  ASCOPS_TRY(within("a block's threads", kernel.threads, 1, 2048));
  return within("the dynamic UB's size", kernel.ub_bytes, 0, chip.ub_bytes);
}

// Takes the launch's marks off the bytes.
void Collect(Allocation& allocation, aclrtStream stream, const Party& party) {
  // A strided write has very many stretches, and the first ones show a missing wait as well.
  constexpr int kMostStretches = 64;
  constexpr uint8_t kMarks = kWasRead | kWasWritten | kWasUpdated;
  uint8_t *const first = allocation.state, *const last = first + allocation.bytes;
  int stretches = 0;
  for (uint8_t *begin = first, *end; begin < last; begin = end) {
    const uint8_t how = *begin & kMarks;
    end = std::find_if(begin, last, [how](uint8_t each) { return (each & kMarks) != how; });
    if (!how) continue;
    std::for_each(begin, end, [](uint8_t& each) { each &= ~kMarks; });
    if (++stretches > kMostStretches) continue;
    Touch(allocation, begin - first, end - first, how, stream, party);
  }
}

}  // namespace

aclError Call::NeedStream(aclrtStream& stream) const {
  ASCOPS_TRY(NeedContext());
  if (!stream) stream = current_context;
  const auto found = state.streams.find(stream);
  if (found != state.streams.end() && found->second.context == current_context) return ACL_SUCCESS;
  return Fail(ACL_ERROR_RT_STREAM_CONTEXT, "the stream is destroyed, or is not this context's",
              "pass a stream that was created in the thread's current context");
}

void BeginTask(aclrtStream stream) {
  Clock& clock = state.streams.at(stream).clock;
  Merge(clock, state.host);
  ++clock[stream];
}

void Touch(const Allocation& allocation, size_t begin, size_t end, uint8_t how, aclrtStream stream,
           const Party& party) {
  const Clock& clock = stream ? state.streams.at(stream).clock : state.host;
  const char* const verb =
      how == kWasRead ? " reads" : (how == kWasWritten ? " writes" : " updates");
  const Party now{party.action + (party.action == "aclrtFree" ? " frees" : verb), party.site};
  for (auto use = state.uses.lower_bound({allocation.address, 0, 0, 0, nullptr, 0, {}});
       use != state.uses.end() && use->address == allocation.address && use->begin < end; ++use) {
    const bool conflicts = how != use->how || how == kWasWritten;
    if (use->end <= begin || !conflicts || Covers(clock, use->stream, use->task)) continue;
    Report({"stream-race",
            false,
            Text(now.action, " bytes that ", use->party.action, ", and nothing orders them"),
            stream ? "use one stream, or aclrtRecordEvent and aclrtStreamWaitEvent"
                   : "call aclrtSynchronizeStream between the two",
            {use->party, now},
            &allocation,
            std::max(begin, use->begin),
            std::min(end, use->end)});
    break;
  }
  if (!stream) return;
  const Use use{allocation.address, begin, end, how, stream, clock.at(stream), now};
  state.uses.erase(use);
  state.uses.insert(use);
}

void Wait(const Clock& clock) {
  Merge(state.host, clock);
  for (auto use = state.uses.begin(); use != state.uses.end();) {
    use = Covers(state.host, use->stream, use->task) ? state.uses.erase(use) : std::next(use);
  }
  for (Delivery& each : std::exchange(state.deliveries, {})) {
    if (Covers(state.host, each.stream, each.task)) {
      std::memcpy(each.to, each.bytes.data(), each.bytes.size());
    } else {
      state.deliveries.push_back(std::move(each));
    }
  }
}

void Enqueue(const Kernel& kernel, aclrtStream stream) {
  const Call call(kernel.name);
  if (Admit(call, kernel, stream) != ACL_SUCCESS) return;
  BeginTask(stream);
  std::vector<Allocation*> memory;
  for (auto& [address, allocation] : state.allocations) memory.push_back(&allocation);
  const bool finished = kernel.run(memory, kernel.context);
  if (!finished) state.streams.at(stream).error = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
  for (Allocation* allocation : memory) {
    Collect(*allocation, stream, {kernel.name, kernel.site});
    // What it left unwritten is no fault of its own.
    if (!finished) std::memset(allocation->state, kDefined, allocation->bytes);
  }
}

}  // namespace ascops::acl

using namespace ascops::acl;

aclError aclrtCreateStream(aclrtStream* stream) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedPointer(stream, "stream"));
  ASCOPS_TRY(call.NeedContext());
  state.streams.emplace(*stream = NewHandle(), Stream{current_context});
  return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedContext(true));
  if (!stream) return call.Decline(ACL_ERROR_INVALID_PARAM, "stream is null", "skip the call");
  ASCOPS_TRY(call.NeedStream(stream));
  Wait(state.streams.at(stream).clock);
  state.streams.erase(stream);
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedStream(stream));
  return Finish(state.streams.at(stream));
}

// The work is already done, so no time runs out.
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice() {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedContext());
  aclError error = ACL_SUCCESS;
  for (auto& [handle, stream] : state.streams) error = std::max(error, Finish(stream));
  return error;
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedPointer(event, "event"));
  ASCOPS_TRY(call.NeedContext());
  state.events[*event = NewHandle()];
  return ACL_SUCCESS;
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  const Call call(__func__);
  ASCOPS_TRY(NeedEvent(call, event));
  state.events.erase(event);
  return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  const Call call(__func__);
  ASCOPS_TRY(NeedEvent(call, event));
  ASCOPS_TRY(call.NeedStream(stream));
  BeginTask(stream);
  const std::chrono::duration<double, std::milli> now =
      std::chrono::steady_clock::now().time_since_epoch();
  state.events.at(event) = {state.streams.at(stream).clock, now.count()};
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  const Call call(__func__);
  ASCOPS_TRY(NeedEvent(call, event));
  Wait(state.events.at(event).clock);
  return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  const Call call(__func__);
  ASCOPS_TRY(NeedEvent(call, event));
  ASCOPS_TRY(call.NeedStream(stream));
  Merge(state.streams.at(stream).clock, state.events.at(event).clock);
  return ACL_SUCCESS;
}

// It is the checker's time, and says nothing of a chip's.
aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedPointer(ms, "ms"));
  for (const aclrtEvent event : {startEvent, endEvent}) {
    ASCOPS_TRY(NeedEvent(call, event));
    if (state.events.at(event).milliseconds < 0) {
      return call.Fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "an event was never recorded",
                       "call aclrtRecordEvent on both");
    }
  }
  *ms = state.events.at(endEvent).milliseconds - state.events.at(startEvent).milliseconds;
  return ACL_SUCCESS;
}
