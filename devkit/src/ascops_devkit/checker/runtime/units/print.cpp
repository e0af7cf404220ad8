#include <cstdio>

#include "format.h"
#include "units/print.h"

namespace ascops::checker {
namespace {

void Emit(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void Printer::Print(const char* format, const Operand* arguments) {
  Emit(Formatted(format, arguments));
}

void Printer::Abort(const char* what, const char* format, const Operand* arguments) {
  BeginAccess("the kernel");
  std::string reason = Formatted(format, arguments);
  reason.erase(reason.find_last_not_of(" \n") + 1);
  Fail({"crash",
        Text(what, reason.empty() ? "" : ": ", reason),
        "mend the kernel or its arguments",
        {Here("stops")}});
}

// It orders nothing and touches nothing, so that adding a dump changes no finding.
void Printer::Dump(const Operand& local, const GlobalView* global, uint32_t label, int64_t count) {
  if (!context_.BeginOn(global ? core().kind : memory_.KindOf(local.view), "DumpTensor")) return;
  const int64_t size = local.element_bytes;
  // asc_dump gives a bare address, in any memory.
  Buffer* buffer = global ? memory_.BufferAt(global->data) : nullptr;
  for (const uint32_t handle : core().slots) {
    Buffer& each = core().buffers[handle - 1];
    if (global && uintptr_t(global->data) - uintptr_t(each.data) < uint64_t(each.bytes))
      buffer = &each;
  }
  const Place place = buffer   ? memory_.LocateLocal(*buffer, global->data, count * size, 1)
                      : global ? memory_.LocateGlobal(global->data, count * size, 1, Use::kRead)
                               : memory_.Locate(local.view, count * size, 1);
  std::string text = Text("DumpTensor ", label, " on ", context_.NameOf(core().index), ": [");
  for (int64_t i = 0; i < count; ++i) {
    Operand element[] = {local, {}};
    std::memcpy(&element[0].bits, place.data + i * size, std::min<int64_t>(size, 8));
    const bool defined = !FirstOrigin((place + i * size).origins, size);
    text += Text(i ? ", " : "", defined ? Formatted("%d", element) : "?");
  }
  Emit(text + "]\n");
}

}  // namespace ascops::checker
