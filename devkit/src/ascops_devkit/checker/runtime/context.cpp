#include "context.h"

#include "format.h"

namespace ascops::checker {

void Context::Begin(const char* name, pipe_t pipe) {
  if (held) Settle();
  call = within.name ? within : Call{alias ? alias : name, pipe, 0};
  if (within.name) return;
  if (thread >= 0) {
    Fail({"unsupported",
          Text("a SIMT thread cannot call ", name),
          "call it from the __aicore__ function",
          {Here()}});
  }
  if (pipe == PIPE_S) return;
  if (vector_depth > 0) {
    Fail({"unsupported",
          Text("a vector function cannot call ", name, " on tensors"),
          "call it before or after the function",
          {Here()}});
  }
  core->issued[pipe] = ++core->tick;
}

// Both sides of a mixed kernel run the same code, and each passes over the other's calls.
bool Context::Skip(Kind kind, const char* name, pipe_t pipe) {
  // A Matmul's client may copy into L1. That is a request too, and follows its copies out.
  if (kind == Kind::kCube && pipe == PIPE_MTE2 && launch->cubes && Partner(kind)->serves) {
    core->clocks[PIPE_MTE2][PIPE_MTE3] = core->tick++;
    return Begin(name, pipe), true;
  }
  Begin(name);
  if (launch->Count(kind) > 0) return false;
  const bool cube = kind == Kind::kCube;
  Warn({"core-kind",
        Text(name, " does nothing here: it is a ", chip.kinds[int(kind)].name,
             " core's call, and the kernel runs on none"),
        Text("mark the entry ", cube ? "__cube__" : "__vector__",
             " or __mix__(1, 2), or declare that type of task"),
        {Here()}});
  return false;
}

Core* Context::Partner(Kind kind, int32_t sub_block) const {
  const int32_t each = kind == Kind::kCube ? launch->cubes : launch->vectors;
  if (sub_block < 0 || sub_block >= each) return nullptr;
  return cores[launch->IndexOf(kind, core->index / launch->Width() * each + sub_block)].get();
}

std::string Context::NameOf(int32_t index) const {
  if (launch->cubes == 0) return Text("core ", index);
  return Text(chip.kinds[int(launch->KindOf(index))].name, " core ", launch->NumberOf(index));
}

void Context::BeginAccess(const char* action) {
  if (held) Settle();
  call = {action, thread < 0 ? PIPE_S : PIPE_V, 0};
}

void Context::Settle() {
  Held last = *std::exchange(held, std::nullopt);
  if (last.stored && std::memcmp(last.stored, Held::kMark, last.bytes) == 0) return;
  Fail(std::move(last.finding));
}

__attribute__((noinline)) SiteId Context::Capture(const char* action) {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return sites.Find(action, library_index, library->image, frame);
}

void Context::Warn(Finding finding) {
  finding.warning = true;
  Report(std::move(finding));
}

void Context::Fail(Finding finding) {
  if (held) Settle();
  Report(std::move(finding));
  throw Stop{};
}

void Context::Require(const char* name, int64_t value, int64_t least, int64_t most) {
  // Nearly every call has a stride or a padding of 0.
  if (value != 0 || least > 0) wraps.UseAsCount(value, [&] { return Here(); });
  if (least <= value && value <= most) return;
  Fail({"parameter",
        Text(name, " must be from ", least, " to ", most, ": it is ", value),
        value > most ? "split the work into calls that fit" : "skip the call, or mend the value",
        {Here()}});
}

void Context::RequireAmount(const char* name, int64_t value, int64_t most, bool may_be_zero) {
  wraps.UseAsCount(value, [&] { return Here(); });
  Require(name, value, 0, most);
  if (value == 0 && !may_be_zero && !chip.promises_empty_calls) {
    Report({"parameter",
            Text(call.name, " has a ", name, " of 0, and ", platform.name,
                 " does not promise that it then does nothing"),
            "skip the call when it has nothing to do",
            {Here()}});
  }
}

void Context::Need(bool Chip::* feature, const char* what) {
  if (chip.*feature) return;
  Lack(what, *std::find_if(Chips().begin(), Chips().end(),
                           [&](const Chip& other) { return other.*feature; }));
}

void Context::Lack(const char* what, const Chip& instead) {
  Fail({"unsupported",
        Text(platform.name, " has no ", what),
        Text("do without it, or run on ", instead.name),
        {Here()}});
}

void Context::Watch(const Fiber& fiber) {
  Link& link = *library->entry->link;
  link.private_begin = fiber.stack_begin();
  link.private_bytes = fiber.stack_bytes();
  idle_reads = 0;
}

void Context::Limit(const char* name, int64_t value, int64_t least, int64_t most) {
  Begin("the parameters");
  Require(name, value, least, most);
}

int64_t Context::RuntimeUbBytes(bool simt) {
  BeginAccess("GetRuntimeUBSize");
  Need(&Chip::registers, "GetRuntimeUBSize");
  return simt ? platform.simt_ub_bytes : platform.ub_bytes;
}

void Context::Refuse(const char* message, const char* fix) {
  BeginAccess("the call");
  Fail({"unsupported", message, fix, {Here()}});
}

uint32_t Context::Mark(const char* action) {
  BeginAccess(action);
  return Here().site;
}

void Context::Report(const Note& note, const Operand* values) {
  BeginAccess(note.action);
  std::vector<Party> parties{Here()};
  if (note.earlier) parties.insert(parties.begin(), {note.earlier, -1, PIPE_ALL});
  const bool warning = note.grade == Grade::kWarning;
  if (note.grade != Grade::kStop && findings.Repeats(note.kind, parties, warning)) return;
  Finding finding{note.kind, Formatted(note.message, values), note.fix, parties};
  finding.warning = warning;
  Report(std::move(finding));
  if (note.grade == Grade::kStop) throw Stop{};
}

}  // namespace ascops::checker
