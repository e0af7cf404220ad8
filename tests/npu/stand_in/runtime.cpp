// A stand-in card behind the devkit's own ACL: see README.md.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// The calls that the npu back end makes are renamed, to be wrapped below.
#define aclInit own_aclInit
#define aclFinalize own_aclFinalize
#define aclrtGetDeviceCount own_aclrtGetDeviceCount
#define aclrtSetDevice own_aclrtSetDevice
#define aclrtResetDevice own_aclrtResetDevice
#define aclrtCreateStream own_aclrtCreateStream
#define aclrtSynchronizeStream own_aclrtSynchronizeStream
#define aclrtDestroyStream own_aclrtDestroyStream
#define aclrtMalloc own_aclrtMalloc
#define aclrtFree own_aclrtFree
#define aclrtMemcpy own_aclrtMemcpy
#include "context.cpp"
#include "memory.cpp"
#include "streams.cpp"
#undef aclInit
#undef aclFinalize
#undef aclrtGetDeviceCount
#undef aclrtSetDevice
#undef aclrtResetDevice
#undef aclrtCreateStream
#undef aclrtSynchronizeStream
#undef aclrtDestroyStream
#undef aclrtMalloc
#undef aclrtFree
#undef aclrtMemcpy

#include "stand_in_launch.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr size_t kGuard = 4096;
constexpr int kGarbage = 0xfb;

std::mutex mutex;
StandInLaunch last_launch;
std::string failing, misuse;
int skips = 0;

aclError Fail(const std::string& why) {
  SetError(507000, "stand-in: " + why);
  return 507000;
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
    for (const auto& [address, each] : state.allocations) {
      mprotect(each.data, each.bytes + kGuard, how);
    }
  }
};

bool Execute(const std::vector<Allocation*>& memory, const void* context) {
  const StandInLaunch& launch = *static_cast<const StandInLaunch*>(context);
  for (int i = 0; i < launch.buffer_count; ++i) {
    if (!launch.buffers[i]) continue;
    const auto found = state.allocations.find(uintptr_t(launch.buffers[i]));
    if (found == state.allocations.end()) return false;
    std::memset(found->second.state, kDefined | kWasWritten, found->second.bytes);
  }
  alignas(64) static char ub[kStandInBytes];
  const Access access;
  for (uint32_t core = 0; core < launch.cores; ++core) {
    launch.run(launch.buffers, launch.tiling, core, launch.cores, ub);
  }
  last_launch = launch;
  return std::all_of(memory.begin(), memory.end(), [](const Allocation* each) {
    const uint8_t* const end = each->data + each->bytes;
    return size_t(std::count(end, end + kGuard, kGarbage)) == kGuard;
  });
}

// A call that `ends` something does so even when it is made to fail, so what is left is a leak.
template <typename Own>
aclError Wrapped(const char* name, bool ends, Own own) {
  const std::lock_guard<std::mutex> lock(mutex);
  if (!state.initialised && name != std::string("aclInit")) return Fail("it needs aclInit");
  const bool injected = Injected(name);
  const aclError status = injected && !ends ? ACL_SUCCESS : own();
  if (injected) return Fail("an injected failure");
  return misuse.empty() ? status : Fail(std::exchange(misuse, ""));
}

}  // namespace

namespace ascops::acl {

Chip TheChip() {
  static Chip chip{};  // It stays when a test puts the environment back.
  if (const char* text = std::getenv("STAND_IN_CARD")) {
    std::sscanf(text, "%d,%ld,%ld", &chip.arch, &chip.cores, &chip.ub_bytes);
  }
  return chip;
}

// Kernels run in this process, so the bytes lie at the address that they are known by.
bool Back(Allocation& allocation) {
  void* const wanted = reinterpret_cast<void*>(allocation.address);
  const size_t bytes = allocation.bytes + kGuard;
  if (mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != wanted) {
    return false;
  }
  allocation.data = static_cast<uint8_t*>(std::memset(wanted, kGarbage, bytes));
  allocation.state = new uint8_t[allocation.bytes]();
  return mprotect(wanted, bytes, PROT_NONE) == 0;
}

void Release(Allocation& allocation) {
  munmap(allocation.data, allocation.bytes + kGuard);
  delete[] allocation.state;
}

// Which bytes a kernel wrote is not known here.
void Report(const Note& note) {
  if (note.kind != std::string("unwritten-output")) misuse = note.message;
}

}  // namespace ascops::acl

#define WRAP(ends, name, ...) return Wrapped(#name, ends, [&] { return own_##name(__VA_ARGS__); })

extern "C" {

void stand_in_fail(const char* call, int skip) { failing = call, skips = skip; }
uint32_t stand_in_last_ub_bytes() { return last_launch.ub_bytes; }
uint32_t stand_in_last_cores() { return last_launch.cores; }

int stand_in_live() {
  return state.allocations.size() + state.streams.size() - state.contexts.size();
}

void stand_in_enqueue(void* stream, const StandInLaunch* launch) {
  Wrapped("launch", false, [&] {
    if (launch->arch != TheChip().arch) return Fail("it was built for another architecture");
    Enqueue({"a launch", {}, launch->cores, 1, launch->ub_bytes, Execute, launch}, stream);
    return ACL_SUCCESS;
  });
}

aclError aclInit(const char* config) { WRAP(false, aclInit, config); }
aclError aclrtGetDeviceCount(uint32_t* count) { WRAP(false, aclrtGetDeviceCount, count); }
aclError aclrtSetDevice(int32_t device) { WRAP(false, aclrtSetDevice, device); }
aclError aclrtCreateStream(aclrtStream* stream) { WRAP(false, aclrtCreateStream, stream); }
aclError aclrtSynchronizeStream(aclrtStream stream) { WRAP(true, aclrtSynchronizeStream, stream); }
aclError aclrtDestroyStream(aclrtStream stream) { WRAP(true, aclrtDestroyStream, stream); }
aclError aclrtFree(void* address) { WRAP(true, aclrtFree, address); }

aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy policy) {
  WRAP(false, aclrtMalloc, address, bytes, policy);
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  return Wrapped("aclrtMemcpy", false, [&] {
    const void* const device = kind == ACL_MEMCPY_HOST_TO_DEVICE ? to : from;
    if (!state.allocations.count(uintptr_t(device))) return Fail("the kind is not the copy's");
    const Access access;
    return own_aclrtMemcpy(to, room, from, bytes, kind);
  });
}

aclError aclrtResetDevice(int32_t device) {
  if (stand_in_live()) return Fail("memory or a stream is still live");
  WRAP(false, aclrtResetDevice, device);
}

aclError aclFinalize() {
  std::fprintf(stderr, "stand-in: finalized\n");
  WRAP(false, aclFinalize);
}
}

namespace platform_ascendc {

NpuArch PlatformAscendC::GetCurNpuArch() const {
  const int arch = TheChip().arch;
  return arch == 2201 ? NpuArch::DAV_2201 : (arch == 3510 ? NpuArch::DAV_3510 : NpuArch::DAV_2002);
}

uint32_t PlatformAscendC::GetCoreNumAic() const { return TheChip().cores / 2; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return TheChip().cores; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
  size = type == CoreMemType::UB ? TheChip().ub_bytes : 0;
}

PlatformAscendC* PlatformAscendCManager::GetInstance() {
  static PlatformAscendC platform;
  return &platform;
}

}  // namespace platform_ascendc
