#include "units/scalars.h"

namespace ascops::checker {

void Scalars::Element(LocalView tensor, int64_t index, int32_t element_bytes) {
  Begin("a scalar access");
  const int64_t offset = index * element_bytes, size = int32_t(tensor.bytes);
  const Place place =
      memory_.LocateLocal(memory_.BufferOf(tensor), tensor.data + offset, element_bytes, 1);
  if (offset + element_bytes > size) {
    Fail({"out-of-tensor",
          Text("element ", index, " is outside a tensor of ",
               std::max<int64_t>(size, 0) / element_bytes),
          "mend the index",
          {Here()},
          memory_.BytesOf(place, element_bytes)});
  }
}

void Scalars::Load(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kRead);
}

void Scalars::LoadUncached(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kRead, true);
}

void Scalars::Store(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kWrite);
}

void Scalars::Update(const void* address, uint64_t bytes) {
  Raw(address, bytes, true, Use::kUpdate);
}

// Most loads end here, so this is kept apart from the rest, which is slow to enter.
inline void Scalars::Raw(const void* address, int64_t bytes, bool aligned, Use use, bool uncached) {
  const uintptr_t at = uintptr_t(address);
  // Each call of a hook loads a unit's table of methods.
  if (machine_.Holds(at) || runtime_.Holds(at) || bytes == 0) return;
  if (core().fiber->Holds(address)) return;  // The arguments that the threads were given.
  const Library& library = *launch().library;
  if (!library.image.Holds(at)) return Access(address, bytes, aligned, use, uncached);
  const uintptr_t ids = uintptr_t(*library.entry->thread_ids);
  if (!ids || at - ids >= kIdsBytes) return statics_.Access(at, bytes, use);
  if (context_.thread < 0 && use == Use::kRead) {
    context_.Refuse(
        "threadIdx, blockDim, blockIdx or gridDim is read outside a SIMT thread",
        "run a pure SIMT kernel with threads=; in an __aicore__ function, use GetBlockIdx()");
  }
}

__attribute__((noinline)) void Scalars::Access(const void* address, int64_t bytes, bool aligned,
                                               Use use, bool uncached) {
  if (uncached) threads_.Poll(address);
  constexpr const char* kActions[] = {"a load", "a store", "an atomic"};
  BeginAccess(kActions[int(use)]);

  Place place;
  if (Buffer* const buffer = memory_.BufferAt(address)) {
    place = memory_.LocateLocal(*buffer, static_cast<const uint8_t*>(address), bytes,
                                aligned ? bytes : 1);
    if (context_.vector_depth > 0) {
      call().pipe = PIPE_V;
      registers_.ScalarAccess(place, bytes, use);
    }
    if (use == Use::kUpdate && bytes == 8) {
      Report(
          {"unsupported", "UB has no 64-bit atomics", "use 32 bits, or global memory", {Here()}});
    }
    if (use != Use::kRead) context_.idle_reads = 0;
  } else {
    place = memory_.LocateGlobal(address, bytes, aligned ? bytes : 1, use);
    if (use != Use::kRead) memory_.CheckGaps(place, bytes);
  }
  if (context_.witness) {
    order_.TouchByThread(place, bytes, use, uncached);
    context_.witness->writes += use != Use::kRead;
  } else {
    order_.Touch(place, bytes, use);
  }

  if (use == Use::kWrite) {
    std::memset(place.origins, 0, bytes);
  } else if (const Origin origin = FirstOrigin(place.origins, bytes)) {
    // What the kernel would do next depends on the value, so it cannot go on.
    Finding finding{"undefined-value",
                    Text(call().name, " reads an undefined value"),
                    "write it first, or mend the index",
                    {Here("reads")},
                    memory_.BytesOf(place, bytes)};
    memory_.AddReason(finding, origin);
    Fail(std::move(finding));
  }
}

void Scalars::CleanCache(const void* line) {
  Begin("DataCacheCleanAndInvalid");
  order_.DropLines(line);
}

}  // namespace ascops::checker
