// The call in progress, and findings about it.
#include "machine.h"
#include "traps.h"

namespace ascops::checker {

void Machine::Begin(const char* call, pipe_t pipe) {
  if (interrupted) throw Stop{};
  call_ = {call, pipe, 0};
  if (block_.thread >= 0) {
    Fail({"unsupported",
          Text("a SIMT thread cannot call ", call),
          "call it from the __aicore__ function",
          {Here()}});
  }
  if (vector_depth_ > 0 && pipe != PIPE_S) {
    Fail({"unsupported",
          Text("a vector function cannot call ", call, " on tensors"),
          "call it before or after the function",
          {Here()}});
  }
  if (pipe != PIPE_S) ++core_->tick;
}

void Machine::BeginAccess(const char* action) {
  if (interrupted) throw Stop{};
  call_ = {action, block_.thread < 0 ? PIPE_S : PIPE_V, 0};
}

__attribute__((noinline)) SiteId Machine::Capture(const char* action) {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return sites_.Intern({action, launch_index_, Walk(launch_->library->image, frame)});
}

Party Machine::Here(const char* verb) {
  if (!call_.site) call_.site = Capture(call_.name);
  return {call_.site, core_->index, call_.pipe, block_.thread, verb};
}

Party Machine::At(SiteId site, pipe_t pipe) const { return {site, core_->index, pipe}; }

Party Machine::PartyOf(Stamp stamp) const {
  constexpr const char* kVerbs[] = {"reads", "writes", "updates"};
  const Access& access = accesses_[stamp / 32];
  const int32_t thread = access.warp < 0 ? -1 : access.warp * 32 + stamp % 32;
  return {access.site, access.core, pipe_t(access.pipe), thread, kVerbs[int(access.use)]};
}

void Machine::Report(Finding finding) { findings_.Add(std::move(finding)); }

void Machine::Fail(Finding finding) {
  Report(std::move(finding));
  throw Stop{};
}

void Machine::Require(const char* name, int64_t value, int64_t least, int64_t most) {
  if (least <= value && value <= most) return;
  Fail({"parameter",
        Text(name, " must be from ", least, " to ", most, ": it is ", value),
        value > most ? "split the work into calls that fit" : "skip the call, or mend the value",
        {Here()}});
}

void Machine::Refuse(const char* message, const char* fix) {
  BeginAccess("the call");
  Fail({"unsupported", message, fix, {Here()}});
}

void Machine::Limit(const char* name, int64_t value, int64_t least, int64_t most) {
  Begin("the parameters");
  Require(name, value, least, most);
}

}  // namespace ascops::checker
