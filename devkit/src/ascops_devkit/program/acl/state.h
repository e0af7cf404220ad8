// All that ACL knows, and what its calls share.
//
// Work on a stream is done as it is issued. What the program may rely on is kept apart, in clocks,
// so a missing wait is a finding and not a matter of timing.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "card.h"

namespace ascops::acl {

// For each stream, how many of its tasks are known to be complete.
using Clock = std::map<aclrtStream, uint64_t>;

struct Stream {
  aclrtContext context;
  Clock clock = {};
  aclError error = ACL_SUCCESS;  // For the next wait to return.
};

struct Event {
  Clock clock;
  double milliseconds = -1;  // Until it is recorded.
};

// A task that the host has not waited for, as far as one stretch of an allocation goes.
struct Use {
  auto Key() const { return std::tie(address, begin, end, how, stream); }
  bool operator<(const Use& other) const { return Key() < other.Key(); }

  uintptr_t address;
  size_t begin, end;
  uint8_t how;  // kWasRead, kWasWritten or kWasUpdated.
  aclrtStream stream;
  uint64_t task;
  Party party;
};

// A copy to page-locked memory, which the host sees only once it has waited.
struct Delivery {
  aclrtStream stream;
  uint64_t task;
  void* to;
  std::string bytes;
};

struct State {
  std::mutex mutex;
  bool initialised = false, finalised = false, warned = false;
  uintptr_t last_handle = uintptr_t{1} << 40;

  int device_users = 0;
  aclrtContext default_context = nullptr;
  std::set<aclrtContext> contexts;
  std::map<aclrtStream, Stream> streams;  // A context's default stream has the context's handle.
  std::map<aclrtEvent, Event> events;

  std::map<uintptr_t, Allocation> allocations;
  uintptr_t next_address = 0;
  std::map<uintptr_t, size_t> locked;  // The host's page-locked memory.

  Clock host;
  std::set<Use> uses;
  std::vector<Delivery> deliveries;
};

// Never destroyed, since a program's own destructors may call ACL.
inline State& state = *new State;
inline thread_local aclrtContext current_context = nullptr;

// One call of ACL, from its start to its return.
class Call {
 public:
  explicit Call(const char* name) : name_(name), lock_(state.mutex) {}

  const char* name() const { return name_; }
  // The program goes wrong if it goes on.
  aclError Fail(aclError code, const std::string& why, const char* fix) const;
  // The program loses nothing by the failure, or may be asking in order to find out.
  aclError Decline(aclError code, const std::string& why, const char* fix) const;

  // These return 0 if all is well.
  aclError NeedPointer(const void* pointer, const char* parameter) const;
  aclError NeedContext(bool harmless = false) const;
  // Turns a null handle into the default stream's.
  aclError NeedStream(aclrtStream& stream) const;

 private:
  aclError Error(aclError code, bool warning, const std::string& why, const char* fix) const;

  const char* name_;
  std::lock_guard<std::mutex> lock_;
};

#define ASCOPS_TRY(...) \
  if (const aclError status = (__VA_ARGS__)) return status

inline void* NewHandle() { return reinterpret_cast<void*>(++state.last_handle); }

template <typename... Part>
std::string Text(const Part&... parts) {
  const auto text = [](const auto& part) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(part)>>) {
      return std::to_string(part);
    } else {
      return std::string(part);
    }
  };
  return (text(parts) + ...);
}

// context.cpp
void SetError(aclError code, const std::string& message);

// streams.cpp
void BeginTask(aclrtStream stream);
// The stream's latest task, or with a null stream the host, uses those bytes.
void Touch(const Allocation& allocation, size_t begin, size_t end, uint8_t how, aclrtStream stream,
           const Party& party);
void Wait(const Clock& clock);

}  // namespace ascops::acl
