// What is running now, down to the call in progress, and the findings about it.
#pragma once

#include <optional>

#include "core.h"
#include "findings.h"
#include "timeline.h"
#include "wraps.h"

namespace ascops::checker {

// Thrown through the kernel, when it cannot go on.
struct Stop {};

struct Call {
  const char* name;
  pipe_t pipe;
  SiteId site;          // Captured when first needed.
  bool direct = false;  // The scalar unit goes past its cache.
};

// An undefined value that the scalar unit has loaded. That is a fault, unless the very next thing
// that the kernel does is to store it in UB unchanged, where it is still undefined.
struct Held {
  // What the load is given, so that the value can be told from any other.
  static constexpr uint8_t kMark[8] = {0x5b, 0xd3, 0x6e, 0x59, 0xa7, 0x3c, 0xe1, 0x5d};

  Finding finding;
  Origin origin;
  int64_t bytes;
  const uint8_t* stored = nullptr;
};

class Context final : public Model {
 public:
  explicit Context(const Platform& platform) : platform(platform), chip(ChipOf(platform.arch)) {}

  // Begins a call that only an __aicore__ function may make, as new work on that pipe.
  void Begin(const char* name, pipe_t pipe = PIPE_S);
  // The same for a call of one kind of core. On the other kind it does nothing, and this is false.
  bool BeginOn(Kind kind, const char* name, pipe_t pipe = PIPE_S) {
    if (!core->Is(kind) && !within.name) return Skip(kind, name, pipe);
    return Begin(name, pipe), true;
  }
  // Begins something that a SIMT thread may do too.
  void BeginAccess(const char* action);
  Party Here(const char* verb = "") {
    if (!call.site) call.site = Capture(call.name);
    return {call.site, core->index, call.pipe, thread, verb};
  }
  Party At(SiteId site, pipe_t pipe = PIPE_S) const { return {site, core->index, pipe}; }

  // The core of that kind in the running core's block, which may have ended. Null if it has none.
  Core* Partner(Kind kind, int32_t sub_block = 0) const;
  std::string NameOf(int32_t index) const;  // "core 3", or "cube core 1".

  // Fails for a value that is held, unless it has been stored.
  void Settle();
  void Warn(Finding finding);
  void Report(Finding finding) { findings.Add(std::move(finding)); }
  [[noreturn]] void Fail(Finding finding);
  void Require(const char* name, int64_t value, int64_t least, int64_t most);
  // A count, which not every chip lets be 0 unless the call's own page does.
  void RequireAmount(const char* name, int64_t value, int64_t most, bool may_be_zero = false);
  void Need(bool Chip::* feature, const char* what);
  [[noreturn]] void Lack(const char* what, const Chip& instead);

  // From now on, the kernel reports each load and store outside this fiber's stack.
  void Watch(const Fiber& fiber);

  // timeline.cpp
  Work& WorkNow();
  // The call in progress keeps its pipe for that many cycles more.
  void Charge(int64_t cycles) {
    if (timeline) WorkNow().count += cycles;
  }
  void RecordTouch(const Place& place, int64_t bytes, Use use);

  void Limit(const char* name, int64_t value, int64_t least, int64_t most) override;
  void Refuse(const char* message, const char* fix) override;
  uint32_t Mark(const char* action) override;
  void Report(const Note& note, const Operand* values) override;
  uint64_t TilingKey() const override { return launch->tiling_key; }
  int64_t RuntimeUbBytes(bool simt) override;

  // integers.cpp
  void Sanitized(Sanitizer check, const void* data, uintptr_t a, uintptr_t b,
                 const char* header) override;
  void Narrowed(int64_t given, Type type, int64_t kept, int32_t bits) override;
  void Uses(int64_t amount) override;

  const Platform& platform;
  Chip chip;  // The high-level library swaps it for its own calls.
  Sites sites;
  Findings findings;
  Wraps wraps;
  Timeline* timeline = nullptr;

  const Launch* launch = nullptr;
  uint32_t launch_index = 0;
  const Library* library = nullptr;          // Whose code is running.
  uint32_t library_index = 0;                // As a Site has it.
  std::vector<std::unique_ptr<Core>> cores;  // Null before a block starts and after it ends.
  Core* core = nullptr;
  int32_t thread = -1;         // -1 outside SIMT.
  Witness* witness = nullptr;  // That thread's.
  SiteId launched_at = 0;      // The running SIMT block's asc_vf_call.
  int32_t vector_depth = 0;    // 0 outside a vector function.
  Call call{};
  Call within{};  // The call of the high-level library that is in progress, if it has a name.
  const char* alias = nullptr;  // The Matmul call that the basic calls in progress belong to.
  // Reads of global memory, since the last sign of progress, that only revisited lines.
  int64_t idle_reads = 0;
  std::optional<Held> held;

 private:
  SiteId Capture(const char* action);
  bool Skip(Kind kind, const char* name, pipe_t pipe);
  // An operation gave `result`, because `exact` does not fit its bits. That alone is no finding.
  void Wrapped(const void* operation, uint64_t exact, int64_t result, int32_t bits);
};

// The base of the machine's parts, with short names for what they all use.
class Part {
 protected:
  explicit Part(Context& context) : context_(context) {}

  const Platform& platform() const { return context_.platform; }
  const Chip& chip() const { return context_.chip; }
  const Launch& launch() const { return *context_.launch; }
  const Library& library() const { return *context_.library; }
  Core& core() const { return *context_.core; }
  Call& call() const { return context_.call; }

  void Begin(const char* name, pipe_t pipe = PIPE_S) { context_.Begin(name, pipe); }
  void BeginAccess(const char* action) { context_.BeginAccess(action); }
  Party Here(const char* verb = "") { return context_.Here(verb); }
  Party At(SiteId site, pipe_t pipe = PIPE_S) const { return context_.At(site, pipe); }
  void Warn(Finding finding) { context_.Warn(std::move(finding)); }
  void Report(Finding finding) { context_.Report(std::move(finding)); }
  [[noreturn]] void Fail(Finding finding) { context_.Fail(std::move(finding)); }
  void Require(const char* name, int64_t value, int64_t least, int64_t most) {
    context_.Require(name, value, least, most);
  }

  Context& context_;
};

}  // namespace ascops::checker
