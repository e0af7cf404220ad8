// A stand-in for ACL: see README.md.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "stand_in_launch.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr size_t kGuard = 4096;
constexpr int kGarbage = 0xfb;

std::mutex mutex;
bool initialised = false;
thread_local bool has_device = false;
thread_local std::string message;
thread_local aclError last_error = ACL_SUCCESS;
std::map<const void*, size_t> allocations;
std::map<void*, std::vector<StandInLaunch>> streams;
StandInLaunch last_launch;
std::string failing;
int skips = 0;

struct Card {
  int arch = 0;
  unsigned cores = 0, ub_bytes = 0;
};

Card TheCard() {
  Card card;
  if (const char* text = std::getenv("STAND_IN_CARD")) {
    std::sscanf(text, "%d,%u,%u", &card.arch, &card.cores, &card.ub_bytes);
  }
  return card;
}

aclError Fail(const std::string& why) {
  message = "stand-in: " + why;
  return last_error = 507000;
}

bool Injected(const char* call) {
  if (failing != call || skips-- > 0) return false;
  failing.clear();
  return true;
}

// Device memory is open only while one of these lives.
struct Access {
  Access() { Protect(PROT_READ | PROT_WRITE); }
  ~Access() { Protect(PROT_NONE); }
  static void Protect(int how) {
    for (const auto& [at, bytes] : allocations)
      mprotect(const_cast<void*>(at), bytes + kGuard, how);
  }
};

aclError Admit(const StandInLaunch& launch) {
  if (Injected("launch")) return Fail("an injected failure");
  if (launch.arch != TheCard().arch) return Fail("the kernel was built for another architecture");
  if (launch.cores < 1 || launch.cores > 65535) return Fail("the number of blocks is out of range");
  if (launch.ub_bytes > TheCard().ub_bytes) return Fail("the launch asks for too much UB");
  return ACL_SUCCESS;
}

aclError Execute(const StandInLaunch& launch) {
  for (int i = 0; i < launch.buffer_count; ++i) {
    if (launch.buffers[i] && !allocations.count(launch.buffers[i])) {
      return Fail("an argument is not device memory");
    }
  }
  alignas(64) static char ub[1 << 19];
  const Access access;
  for (uint32_t core = 0; core < launch.cores; ++core) {
    launch.run(launch.buffers, launch.tiling, core, launch.cores, ub);
  }
  for (const auto& [at, bytes] : allocations) {
    for (size_t i = 0; i < kGuard; ++i) {
      if (static_cast<const unsigned char*>(at)[bytes + i] != kGarbage) {
        return Fail("a kernel wrote past the end of an allocation");
      }
    }
  }
  last_launch = launch;
  return ACL_SUCCESS;
}

}  // namespace

#define ENTER(allowed)                               \
  const std::lock_guard<std::mutex> lock(mutex);     \
  if (!(allowed)) return Fail("it needs " #allowed); \
  if (Injected(__func__)) return Fail("an injected failure")

extern "C" {

void stand_in_fail(const char* call, int skip) { failing = call, skips = skip; }
int stand_in_live() { return allocations.size() + streams.size(); }
uint32_t stand_in_last_ub_bytes() { return last_launch.ub_bytes; }
uint32_t stand_in_last_cores() { return last_launch.cores; }

void stand_in_enqueue(void* stream, const StandInLaunch* launch) {
  const std::lock_guard<std::mutex> lock(mutex);
  if (Admit(*launch) == ACL_SUCCESS) streams.at(stream).push_back(*launch);
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  if (level != ACL_RT_THREAD_LEVEL) return Fail("there is no such level");
  return std::exchange(last_error, ACL_SUCCESS);
}

const char* aclGetRecentErrMsg() { return message.empty() ? nullptr : message.c_str(); }

aclError aclInit(const char*) {
  ENTER(true);
  if (initialised) return ACL_ERROR_REPEAT_INITIALIZE;
  initialised = true;
  return ACL_SUCCESS;
}

aclError aclFinalize() {
  ENTER(initialised && !has_device);
  initialised = false;
  std::fprintf(stderr, "stand-in: finalized\n");
  return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  ENTER(initialised);
  *count = TheCard().arch != 0;
  return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t device) {
  ENTER(initialised && device == 0 && TheCard().arch != 0);
  has_device = true;
  return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device) {
  ENTER(initialised && device == 0 && streams.empty());
  has_device = false;
  return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream* stream) {
  ENTER(has_device);
  static uintptr_t next = uintptr_t{1} << 40;  // Wider than an int, as a real handle is.
  streams[*stream = reinterpret_cast<void*>(++next)];
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  ENTER(has_device && streams.count(stream));
  std::vector<StandInLaunch> launches;
  launches.swap(streams[stream]);
  for (const StandInLaunch& launch : launches) {
    if (const aclError status = Execute(launch)) return status;
  }
  return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream) {
  ENTER(has_device && streams.erase(stream));
  return ACL_SUCCESS;
}

aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy policy) {
  ENTER(has_device && bytes > 0 && policy == ACL_MEM_MALLOC_HUGE_FIRST);
  *address =
      mmap(nullptr, bytes + kGuard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*address == MAP_FAILED) return Fail("out of memory");
  std::memset(*address, kGarbage, bytes + kGuard);
  mprotect(*address, bytes + kGuard, PROT_NONE);
  allocations[*address] = bytes;
  return ACL_SUCCESS;
}

// The memory goes even when the call is made to fail, so that what is left counts as a leak.
aclError aclrtFree(void* address) {
  const auto release = [&] {
    const auto found = allocations.extract(address);
    return found && munmap(address, found.mapped() + kGuard) == 0;
  };
  ENTER(has_device && release());
  return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  const bool inward = kind == ACL_MEMCPY_HOST_TO_DEVICE;
  const void *device = inward ? to : from, *host = inward ? from : to;
  ENTER(has_device && (inward || kind == ACL_MEMCPY_DEVICE_TO_HOST) && !allocations.count(host) &&
        allocations.count(device) && bytes <= allocations[device] && bytes <= room);
  const Access access;
  std::memcpy(to, from, bytes);
  return ACL_SUCCESS;
}
}

namespace platform_ascendc {

NpuArch PlatformAscendC::GetCurNpuArch() const {
  const int arch = TheCard().arch;
  return arch == 2201 ? NpuArch::DAV_2201 : (arch == 3510 ? NpuArch::DAV_3510 : NpuArch::DAV_2002);
}

uint32_t PlatformAscendC::GetCoreNumAiv() const { return TheCard().cores; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
  size = type == CoreMemType::UB ? TheCard().ub_bytes : 0;
}

PlatformAscendC* PlatformAscendCManager::GetInstance() {
  static PlatformAscendC platform;
  return &platform;
}

}  // namespace platform_ascendc
