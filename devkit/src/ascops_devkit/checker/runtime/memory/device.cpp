// A program's device memory, which lasts from one run to the next.
#include "memory/memory.h"
#include "model/byte_state.h"

namespace ascops::checker {

void Memory::LoadState(Global& global) {
  const Array& array = *global.array;
  const uint8_t* const state = array.state;
  const uint8_t* const end = state + array.bytes;
  Origin left = 0;
  for (const uint8_t* run = state; run < end;) {
    const uint8_t* const next = std::find_if(run, end, [&](uint8_t each) { return each != *run; });
    if (!(*run & kDefined)) {
      const bool written = *run & kHoldsUndefined;
      Origin& origin = written ? left : global.unwritten;
      if (!origin) {
        origin = Add({Text("bytes of ", array.name, " that ",
                           written ? "an earlier launch left undefined" : "were never written")});
      }
      std::fill_n(global.origins + (run - state), next - run, origin);
    }
    run = next;
  }
}

void Memory::StoreState(Global& global) {
  const Array& array = *global.array;
  const auto store = [&](const Cell& cell, int64_t offset, int64_t bytes) {
    uint8_t* const state = array.state + offset;
    if (cell.write || cell.update) {
      const uint8_t use = cell.write ? kWasWritten : kWasUpdated;
      std::copy_n(global.data + offset, bytes, array.data + offset);
      for (int64_t i = 0; i < bytes; ++i) {
        state[i] = use | (global.origins[offset + i] ? kHoldsUndefined : kDefined);
      }
    } else if (cell.reads[0] || cell.reads[1] || cell.reads[2]) {
      for (int64_t i = 0; i < bytes; ++i) state[i] |= kWasRead;
    }
  };
  global.shadow.EachTouched(
      array.bytes, [&](int64_t begin, int64_t end) { global.shadow.Each(begin, end, store); });
}

}  // namespace ascops::checker
