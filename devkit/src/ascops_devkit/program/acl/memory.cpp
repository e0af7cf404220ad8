// Device memory, page-locked memory, and copies between them.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "model/byte_state.h"
#include "state.h"

namespace ascops::acl {
namespace {

using namespace checker;

// Linux puts nothing between these unasked, in the program's process or in the checker's.
constexpr uintptr_t kDeviceBegin = uintptr_t{0x10} << 40, kDeviceEnd = uintptr_t{0x50} << 40;
constexpr uintptr_t kGiB = 1 << 30;

// The checker's copy takes twice the bytes, and a margin of 1 GiB on each side.
uintptr_t Reach(size_t bytes) { return (2 * bytes / kGiB + 4) * kGiB; }

// Addresses are used again as late as can be, so that a stale pointer finds nothing. 0 if all are
// taken.
uintptr_t FreeAddress(size_t bytes) {
  for (const uintptr_t start : {std::max(state.next_address, kDeviceBegin), kDeviceBegin}) {
    uintptr_t address = start;
    for (auto each = state.allocations.lower_bound(start);
         each != state.allocations.end() && each->first < address + Reach(bytes); ++each) {
      address = each->first + Reach(each->second.bytes);
    }
    if (address + Reach(bytes) <= kDeviceEnd) return address;
  }
  return 0;
}

// One end of a copy.
struct Stretch {
  Allocation* allocation = nullptr;  // Null on the host.
  bool locked = false;
  uint8_t* data = nullptr;
  size_t offset = 0;
};

// `count` loses the bytes that lie in an allocation's padding.
aclError Locate(const Call& call, const char* parameter, const void* pointer, size_t& count,
                Stretch& stretch) {
  ASCOPS_TRY(call.NeedPointer(pointer, parameter));
  const uintptr_t address = uintptr_t(pointer);
  const auto outside = [&](size_t offset, size_t bytes) {
    return Text(count, " bytes from byte ", offset, " of ", parameter, "'s allocation pass its ",
                bytes);
  };
  if (address < kDeviceBegin - kGiB || address >= kDeviceEnd) {
    stretch.data = static_cast<uint8_t*>(const_cast<void*>(pointer));
    const auto after = state.locked.upper_bound(address);
    if (after == state.locked.begin()) return ACL_SUCCESS;
    const auto [begin, bytes] = *std::prev(after);
    stretch.locked = address - begin < bytes;
    if (!stretch.locked || count <= bytes - (address - begin)) return ACL_SUCCESS;
    return call.Fail(ACL_ERROR_RT_PARAM_INVALID, outside(address - begin, bytes),
                     "mend the count, or the size given to aclrtMallocHost");
  }
  const auto after = state.allocations.upper_bound(address);
  Allocation* const allocation =
      after == state.allocations.begin() ? nullptr : &std::prev(after)->second;
  if (!allocation || address - allocation->address >= allocation->bytes + kGiB) {
    return call.Fail(ACL_ERROR_RT_PARAM_INVALID,
                     Text(parameter, " lies in no device allocation that is live"),
                     "make the call before aclrtFree, or mend the offset");
  }
  const size_t offset = address - allocation->address, bytes = allocation->bytes;
  const size_t padded = (bytes + 31) / 32 * 32 + (TheChip().arch == 2201) * 32;
  if (offset >= bytes || count > padded - offset) {
    return call.Fail(ACL_ERROR_RT_PARAM_INVALID, outside(offset, bytes),
                     "mend the count, or the size given to aclrtMalloc");
  }
  if (count > bytes - offset) {
    Report({"padding",
            true,
            Text(call.name(), " reaches into the padding: ", outside(offset, bytes)),
            "keep to the allocation's own bytes",
            {{call.name(), Here()}},
            allocation,
            bytes,
            offset + count});
    count = bytes - offset;
  }
  stretch = {allocation, false, allocation->data + offset, offset};
  return ACL_SUCCESS;
}

aclError NeedRoom(const Call& call, const char* parameter, size_t room, size_t count) {
  if (count <= room) return ACL_SUCCESS;
  return call.Fail(ACL_ERROR_RT_PARAM_INVALID,
                   Text("count must be at most ", parameter, ", ", room, ": it is ", count),
                   "give the destination's size");
}

void Touch(const Call& call, const Stretch& stretch, size_t count, uint8_t how,
           aclrtStream stream) {
  if (!stretch.allocation) return;
  Touch(*stretch.allocation, stretch.offset, stretch.offset + count, how, stream,
        {call.name(), Here()});
}

// The host may never look at such bytes, so these are warnings.
void CheckDefined(const Call& call, const Stretch& from, size_t count) {
  const uint8_t *const first = from.allocation->state + from.offset, *const last = first + count;
  for (const uint8_t held : {uint8_t{0}, kHoldsUndefined}) {
    const uint8_t* const begin = std::find(first, last, held);
    if (begin == last) continue;
    const uint8_t* const end =
        std::find_if(begin, last, [&](uint8_t each) { return each != held; });
    Report({held ? "undefined-value" : "unwritten-output",
            true,
            Text(call.name(), " brings the host ", std::count(begin, last, held), " bytes that ",
                 held ? "hold undefined values" : "nothing wrote"),
            "have the kernel write every element, or copy only those that it does write",
            {{Text(call.name(), " reads"), Here()}},
            from.allocation,
            from.offset + (begin - first),
            from.offset + (end - first)});
  }
}

// A null stream is the host. As the documents say, the addresses give the direction.
aclError Copy(const Call& call, void* dst, size_t room, const void* src, size_t count,
              aclrtStream stream) {
  if (count == 0) return ACL_SUCCESS;
  Stretch to, from;
  ASCOPS_TRY(NeedRoom(call, "destMax", room, count));
  ASCOPS_TRY(Locate(call, "dst", dst, count, to));
  ASCOPS_TRY(Locate(call, "src", src, count, from));
  if (stream) BeginTask(stream);
  Touch(call, from, count, kWasRead, stream);
  Touch(call, to, count, kWasWritten, stream);
  if (to.allocation && from.allocation) {
    std::memmove(to.allocation->state + to.offset, from.allocation->state + from.offset, count);
  } else if (to.allocation) {
    std::memset(to.allocation->state + to.offset, kDefined, count);
  } else if (from.allocation) {
    CheckDefined(call, from, count);
  }
  // A copy with pageable memory returns when it is complete.
  const bool waits = !(to.allocation || to.locked) || !(from.allocation || from.locked);
  if (stream && waits) Wait(state.streams.at(stream).clock);
  if (stream && !waits && to.locked) {
    const uint64_t task = state.streams.at(stream).clock.at(stream);
    state.deliveries.push_back({stream, task, dst, {from.data, from.data + count}});
    return ACL_SUCCESS;
  }
  std::memmove(to.data, from.data, count);
  // The stream would have made its earlier copies to the host by now.
  for (const Delivery& each : state.deliveries) {
    if (!stream || !from.locked) break;
    const auto* const start = static_cast<const uint8_t*>(each.to);
    const uint8_t* const begin = std::max<const uint8_t*>(start, from.data);
    const uint8_t* const end =
        std::min<const uint8_t*>(start + each.bytes.size(), from.data + count);
    if (begin < end) {
      std::memcpy(to.data + (begin - from.data), each.bytes.data() + (begin - start), end - begin);
    }
  }
  return ACL_SUCCESS;
}

aclError Set(const Call& call, void* pointer, size_t room, int32_t value, size_t count,
             aclrtStream stream) {
  if (count == 0) return ACL_SUCCESS;
  Stretch to;
  ASCOPS_TRY(NeedRoom(call, "maxCount", room, count));
  ASCOPS_TRY(Locate(call, "devPtr", pointer, count, to));
  if (stream) BeginTask(stream);
  Touch(call, to, count, kWasWritten, stream);
  std::memset(to.data, value, count);
  if (to.allocation) std::memset(to.allocation->state + to.offset, kDefined, count);
  return ACL_SUCCESS;
}

aclError NeedSize(const Call& call, void** pointer, const char* parameter, size_t size) {
  ASCOPS_TRY(call.NeedPointer(pointer, parameter));
  ASCOPS_TRY(call.NeedContext());
  if (size > 0) return ACL_SUCCESS;
  return call.Decline(ACL_ERROR_INVALID_PARAM, "size must not be 0", "skip the call");
}

aclError NeedToFree(const Call& call, void* pointer, bool known, const char* maker) {
  if (!pointer)
    return call.Decline(ACL_ERROR_INVALID_PARAM, "the pointer is null", "skip the call");
  if (known) return call.NeedContext(true);
  return call.Fail(ACL_ERROR_RT_PARAM_INVALID,
                   Text("the pointer is already freed, or is not one that ", maker, " gave"),
                   "free each allocation once, by its start, with the call that matches");
}

}  // namespace
}  // namespace ascops::acl

using namespace ascops::acl;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy) {
  const Call call(__func__);
  ASCOPS_TRY(NeedSize(call, devPtr, "devPtr", size));
  Allocation allocation{size < kDeviceBegin ? FreeAddress(size) : 0, size, Here()};
  if (!allocation.address || !Back(allocation)) {
    return call.Fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
                     Text("this machine has no room to follow ", size, " more bytes"),
                     "use less data");
  }
  *devPtr = reinterpret_cast<void*>(allocation.address);
  state.next_address = allocation.address + Reach(size);
  state.allocations.emplace(allocation.address, allocation);
  return ACL_SUCCESS;
}

aclError aclrtFree(void* devPtr) {
  const Call call(__func__);
  const auto found = state.allocations.find(uintptr_t(devPtr));
  ASCOPS_TRY(NeedToFree(call, devPtr, found != state.allocations.end(), "aclrtMalloc"));
  Touch(call, {&found->second}, found->second.bytes, kWasWritten, nullptr);
  Release(found->second);
  state.allocations.erase(found);
  return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  const Call call(__func__);
  ASCOPS_TRY(NeedSize(call, hostPtr, "hostPtr", size));
  void* const data =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) {
    return call.Fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
                     Text("this machine has no room for ", size, " more bytes"), "use less data");
  }
  state.locked[uintptr_t(*hostPtr = data)] = size;
  return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* hostPtr) {
  const Call call(__func__);
  const auto found = state.locked.find(uintptr_t(hostPtr));
  ASCOPS_TRY(NeedToFree(call, hostPtr, found != state.locked.end(), "aclrtMallocHost"));
  for (const Delivery& each : state.deliveries) {
    if (uintptr_t(each.to) - found->first >= found->second) continue;
    return call.Fail(ACL_ERROR_RT_PARAM_INVALID, "a copy into the memory may not have ended",
                     "call aclrtSynchronizeStream first");
  }
  munmap(hostPtr, found->second);
  state.locked.erase(found);
  return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedContext());
  return Copy(call, dst, destMax, src, count, nullptr);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedStream(stream));
  if (kind == ACL_MEMCPY_HOST_TO_HOST) {
    return call.Fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream cannot copy within the host",
                     "use memcpy");
  }
  return Copy(call, dst, destMax, src, count, stream);
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedContext());
  return Set(call, devPtr, maxCount, value, count, nullptr);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedStream(stream));
  return Set(call, devPtr, maxCount, value, count, stream);
}
