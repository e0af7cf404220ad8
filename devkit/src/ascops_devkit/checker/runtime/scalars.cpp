// Loads and stores: GetValue, SetValue and raw pointers, by the scalar unit or by a SIMT thread.
#include "engine/simd.h"
#include "machine.h"

namespace ascops::checker {

constexpr uintptr_t kMethodsBytes = 1024, kIdsBytes = 4 * 3 * sizeof(uint32_t);

void Machine::Element(LocalView tensor, int64_t index, int32_t element_bytes) {
  Begin("a scalar access");
  const int64_t offset = index * element_bytes, size = int32_t(tensor.bytes);
  const Place place = LocateLocal(BufferOf(tensor), tensor.data + offset, element_bytes, 1);
  if (offset + element_bytes > size) {
    Fail({"out-of-tensor",
          Text("element ", index, " is outside a tensor of ",
               std::max<int64_t>(size, 0) / element_bytes),
          "mend the index",
          {Here()},
          BytesOf(place, element_bytes)});
  }
}

void Machine::Load(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kRead);
}

void Machine::Store(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kWrite);
}

void Machine::Update(const void* address, uint64_t bytes) {
  Raw(address, bytes, true, Use::kUpdate);
}

void Machine::Raw(const void* address, int64_t bytes, bool aligned, Use use) {
  const uintptr_t ids = uintptr_t(*launch_->library->entry->thread_ids);
  if (block_.thread < 0 && use == Use::kRead && ids && uintptr_t(address) - ids < kIdsBytes) {
    Refuse("threadIdx, blockDim, blockIdx or gridDim is read outside a SIMT thread",
           "run a pure SIMT kernel with threads=; in an __aicore__ function, use GetBlockIdx()");
  }
  // The kernel's constants, and the arguments that its threads were given.
  if (launch_->library->image.Holds(uintptr_t(address)) || core_->fiber->Holds(address)) return;
  // Each call of a hook loads this model's table of methods.
  const uintptr_t methods = simd::Read<uintptr_t>(this);
  if (address == this || uintptr_t(address) - methods < kMethodsBytes || bytes == 0) return;
  constexpr const char* kActions[] = {"a load", "a store", "an atomic"};
  BeginAccess(kActions[int(use)]);

  Place place;
  if (Buffer* const buffer = BufferAt(address)) {
    place = LocateLocal(*buffer, static_cast<const uint8_t*>(address), bytes, aligned ? bytes : 1);
    if (vector_depth_ > 0) {
      call_.pipe = PIPE_V;
      AccessInVectorFunction(place, bytes, use);
    }
    if (use == Use::kUpdate && bytes == 8) {
      Report(
          {"unsupported", "UB has no 64-bit atomics", "use 32 bits, or global memory", {Here()}});
    }
    if (use != Use::kRead) idle_reads_ = 0;
  } else {
    place = LocateGlobal(address, bytes, aligned ? bytes : 1, use);
    if (use != Use::kRead) CheckGaps(place, bytes);
  }
  Touch(place, bytes, use);

  if (use == Use::kWrite) {
    std::memset(place.origins, 0, bytes);
  } else if (const Origin origin = FirstOrigin(place.origins, bytes)) {
    // What the kernel would do next depends on the value, so it cannot go on.
    Finding finding{"undefined-value",
                    Text(call_.name, " reads an undefined value"),
                    "write it first, or mend the index",
                    {Here("reads")},
                    BytesOf(place, bytes)};
    AddReason(finding, origin);
    Fail(std::move(finding));
  }
}

// A loop that waits for another core's write would spin for ever, since cores take turns here.
void Machine::CheckPolling(const void* address) {
  constexpr int64_t kMostIdleReads = 1 << 21;
  const uintptr_t line = uintptr_t(address) / kLine;
  if (std::exchange(recent_lines_[line % std::size(recent_lines_)], line) != line) idle_reads_ = 0;
  if (++idle_reads_ > kMostIdleReads) {
    Fail({"hang",
          Text("a loop has read the same global memory ", kMostIdleReads,
               " times and written nothing"),
          "to wait for another core use SyncAll; otherwise mend the loop's condition",
          {Here("reads")}});
  }
}

}  // namespace ascops::checker
