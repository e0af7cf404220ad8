// What the caller's arrays must hold at the end.
#include "machine.h"

namespace ascops::checker {

// Only now is an undefined value in an output a fault: a later write might have replaced it.
void Machine::CheckOutput(Global& global) {
  const Array& array = *global.array;
  if (array.role == Role::kInput || array.role == Role::kWorkspace) return;
  if (array.state && !global.written) return;
  if (!FirstOrigin(global.origins, array.bytes)) return;

  const auto faulty = [&](int64_t i) {
    return array.gaps && array.gaps[i] ? 0 : global.origins[i];
  };
  Finding unwritten{"unwritten-output",
                    "",
                    "cover every element; DataCopy drops a tail of less than 32 bytes",
                    {}};
  int64_t unwritten_bytes = 0;
  for (int64_t begin = 0, end = 0; begin < array.bytes; begin = end) {
    const Origin origin = faulty(begin);
    while (end < array.bytes && faulty(end) == origin) ++end;
    if (!origin) continue;
    Stamp writer = 0;
    global.shadow.Each(begin, begin + 1, [&](Cell& cell, int64_t, int64_t) {
      writer = cell.write ? cell.write : cell.update;
    });
    const Bytes bytes{array.name, 0, begin, end};
    if (writer) {
      Finding finding{"undefined-value",
                      Text("an undefined value reaches ", array.name),
                      "write those elements first, or do not copy them out",
                      {order_.PartyOf(writer)},
                      bytes};
      if (origin == global.unwritten) finding.fix = "zero the output before adding to it";
      memory_.AddReason(finding, origin);
      // Device memory may be scratch. Only a later use of the bytes tells.
      finding.warning = array.state != nullptr;
      context_.Report(std::move(finding));
    } else if (!array.state) {
      if (unwritten_bytes == 0) unwritten.bytes = bytes;
      unwritten_bytes += end - begin;
    }
  }
  if (unwritten_bytes > 0) {
    unwritten.message = Text(unwritten_bytes, " bytes of ", array.name, " are never written");
    context_.Report(std::move(unwritten));
  }
}

}  // namespace ascops::checker
