// The card of a program under `ascops check`: the checker, in the process that started it.
//
// Device memory is a file that both processes map. Each message is a line of JSON on a socket, and
// _process.py reads them.
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "state.h"

namespace ascops::acl {
namespace {

constexpr uint64_t kPage = 1 << 16;

Chip chip;
int socket = -1, memory_file = -1;
uint64_t file_bytes = 0, room = 0;

// What the kernel's stub was called with, until its launch.
struct Pending {
  const char* kernel;
  Site site;
  std::string arguments = {};
  std::string shape = {};
};
thread_local Pending* pending = nullptr;

void Send(const char* text, size_t bytes) {
  for (ssize_t sent = 0; bytes > 0; text += sent, bytes -= sent) {
    sent = write(socket, text, bytes);
    if (sent < 0 && errno != EINTR) _exit(EXIT_FAILURE);
    sent = std::max<ssize_t>(sent, 0);
  }
}

void Send(const std::string& text) { Send(text.data(), text.size()); }

std::string Quoted(const std::string& text) {
  std::string quoted;
  for (const unsigned char each : text) {
    char escaped[8];
    std::snprintf(escaped, sizeof(escaped),
                  each < ' ' || each == '"' || each == '\\' ? "\\u%04x" : "%c", each);
    quoted += escaped;
  }
  return '"' + quoted + '"';
}

template <typename Items, typename Show>
std::string List(const Items& items, Show show) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ",") + show(item);
  return '[' + list + ']';
}

std::string Json(const Site& site) {
  return List(site, [](uintptr_t address) { return Text(address); });
}

std::string Json(const Allocation* allocation) {
  if (!allocation) return "null";
  return Text("[", allocation->address, ",", allocation->bytes, ",", allocation->place, ",",
              Json(allocation->made_at), "]");
}

uint64_t FileBytes(const Allocation& allocation) {
  return (2 * allocation.bytes / kPage + 1) * kPage;
}

bool RunInChecker(const std::vector<Allocation*>& memory, const void* context) {
  const Pending& call = *static_cast<const Pending*>(context);
  std::fflush(nullptr);  // The kernel may print too.
  Send(Text("{\"kernel\":", uintptr_t(call.kernel), ",\"site\":", Json(call.site),
            ",\"shape\":", call.shape, ",\"arguments\":[", call.arguments, "],\"memory\":",
            List(memory, [](const Allocation* each) { return Json(each); }), "}\n"));
  char finished;
  while (true) {
    const ssize_t got = read(socket, &finished, 1);
    if (got == 1) return finished;
    if (got == 0 || errno != EINTR) _exit(EXIT_FAILURE);
  }
}

// It takes no lock and no memory, since the signal may have come while either was in use.
void OnSignal(int signal, siginfo_t* info, void*) {
  void* frames[32];
  const int count = backtrace(frames, std::size(frames));
  const auto after = state.allocations.upper_bound(uintptr_t(info->si_addr));
  const bool device =
      signal == SIGSEGV && after != state.allocations.begin() &&
      uintptr_t(info->si_addr) - std::prev(after)->first < std::prev(after)->second.bytes;
  char text[1024];
  int size = std::sprintf(text, "{\"signal\":%d,\"device\":%d,\"site\":[0", signal, device);
  for (int i = 0; i < count; ++i)
    size += std::sprintf(text + size, ",%" PRIuPTR, uintptr_t(frames[i]));
  Send(text, size + std::sprintf(text + size, "]}\n"));
  raise(signal);
}

void CheckLaunched() {
  if (!pending) return;
  Report({"acl",
          false,
          "a kernel is called as a function",
          "launch it with <<<>>>",
          {{"the call", std::exchange(pending, nullptr)->site}}});
}

__attribute__((constructor)) void Connect() {
  const char* const text = std::getenv("ASCOPS_CARD");
  if (!text || std::sscanf(text, "%d %d %d %" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNu64, &socket,
                           &memory_file, &chip.arch, &chip.cores, &chip.ub_bytes, &chip.max_threads,
                           &room) != 7) {
    std::fputs("this program runs only under `ascops check`\n", stderr);
    _exit(EXIT_FAILURE);
  }
  for (const int file : {socket, memory_file}) fcntl(file, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // Or a crash would take the last output with it.
  std::atexit(CheckLaunched);

  Here();  // The first backtrace loads a library, which a handler cannot do.
  static char spare[1 << 17];
  const stack_t stack{spare, 0, sizeof(spare)};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  // The last is how the checker ends a program that is out of time.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGVTALRM}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

Chip TheChip() { return chip; }

bool Back(Allocation& allocation) {
  const uint64_t bytes = FileBytes(allocation);
  if (allocation.bytes > room || ftruncate(memory_file, file_bytes + bytes) != 0) return false;
  void* const data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_file, file_bytes);
  if (data == MAP_FAILED) return false;
  allocation.data = static_cast<uint8_t*>(data);
  allocation.state = allocation.data + allocation.bytes;
  allocation.place = std::exchange(file_bytes, file_bytes + bytes);
  room -= allocation.bytes;
  return true;
}

void Release(Allocation& allocation) {
  madvise(allocation.data, FileBytes(allocation), MADV_REMOVE);
  munmap(allocation.data, FileBytes(allocation));
  room += allocation.bytes;
}

void Report(const Note& note) {
  const auto party = [](const Party& each) {
    return Text("[", Quoted(each.action), ",", Json(each.site), "]");
  };
  Send(Text("{\"kind\":", Quoted(note.kind), ",\"warning\":", note.warning,
            ",\"message\":", Quoted(note.message), ",\"fix\":", Quoted(note.fix),
            ",\"parties\":", List(note.parties, party), ",\"allocation\":", Json(note.allocation),
            ",\"bytes\":[", note.begin, ",", note.end, "]}\n"));
}

}  // namespace ascops::acl

using namespace ascops::acl;

extern "C" {

void ascops_chip(uint32_t* arch, uint32_t* cores, uint64_t* ub_bytes) {
  *arch = chip.arch, *cores = chip.cores, *ub_bytes = chip.ub_bytes;
}

void ascops_call(const char* kernel) {
  CheckLaunched();
  pending = new Pending{kernel, Here()};
  // These are Here, this function, Call and the kernel's stub.
  pending->site.erase(pending->site.begin(), pending->site.begin() + 4);
}

void ascops_pass(const volatile void* argument, size_t bytes) {
  std::string& text = pending->arguments;
  text += text.empty() ? "\"" : ",\"";
  for (size_t i = 0; i < bytes; ++i) {
    const uint8_t byte = static_cast<const volatile uint8_t*>(argument)[i];
    for (const int digit : {byte / 16, byte % 16}) text += "0123456789abcdef"[digit];
  }
  text += '"';
}

void ascops_launch(const uint32_t* grid, const uint32_t* block, uint64_t ub_bytes, void* stream) {
  if (!pending) return;  // In `c ? a<<<>>>() : b<<<>>>()`, the second comes after either.
  Pending* const call = std::exchange(pending, nullptr);
  const auto product = [](const uint32_t* size) {
    return uint64_t(std::min<__uint128_t>(__uint128_t{size[0]} * size[1] * size[2], UINT64_MAX));
  };
  const uint32_t none[3] = {};
  const uint32_t* const threads = block ? block : none;
  call->shape = Json(Site{grid[0], grid[1], grid[2], threads[0], threads[1], threads[2], ub_bytes});
  Enqueue({"a launch", call->site, product(grid), block ? product(block) : 1, ub_bytes,
           RunInChecker, call},
          stream);
  delete call;
}
}
