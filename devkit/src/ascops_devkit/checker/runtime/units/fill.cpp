// Fill, InitGlobalMemory and InitOutput: V writes the value into free UB, and MTE3 copies that out.
#include "units/copies.h"

namespace ascops::checker {

void Copies::Fill(const char* name, GlobalView dst, int64_t count, const Operand& value) {
  // The documents leave this older call out. It takes more types, and orders less.
  const bool older = std::strcmp(name, "InitOutput") == 0;
  if (!context_.BeginOn(Kind::kVector, name, PIPE_V)) return;
  CheckType(context_, name, value.type, false);
  Require("the count", count, 0, int64_t{1} << 40);
  if (!older) CheckNoBuffers();
  if (count == 0) return;
  const int64_t element = value.element_bytes, bytes = count * element;

  Local& ub = core().ub();
  const int64_t room = std::min(WholeBlocks(bytes), ub.capacity - ub.used);
  if (room < kBlock) {
    Fail({"ub-exhausted",
          Text(name, " works in free UB, and the buffers leave none"),
          "call it before InitBuffer",
          {Here()}});
  }
  Buffer area{&ub,
              ub.storage->slots.data(),
              WholeBlocks(ub.used),
              room / kBlock * kBlock,
              0,
              0,
              Buffer::State::kScratch,
              0};
  area.name = "the free UB that a fill works in";
  const Place staging{nullptr, &area, area.offset, area.data, area.origins()};
  // To write the same value again changes nothing that an earlier fill is still copying.
  auto& staged = core().staged;
  const bool same = staged.bits == value.bits && staged.element_bytes == element;
  const int64_t ready = same ? std::min(staged.bytes, area.bytes) : 0;
  order_.Touch(staging + ready, area.bytes - ready, Use::kWrite);
  staged = {value.bits, element, std::max(same ? staged.bytes : 0, area.bytes)};
  core().ResetMask();
  order_.Await(PIPE_MTE3, order_.Raise(PIPE_V));

  Begin(name, PIPE_MTE3);
  const bool atomic = core().atomic != Atomic::kNone;
  if (atomic)
    WarnAtomic("combines its value with what is there, since copies out are atomic",
               "call SetAtomicNone first");
  const Use use = atomic ? Use::kUpdate : Use::kWrite;
  const Place to = memory_.LocateGlobal(dst.data, bytes, 1, use);
  memory_.CheckGaps(to, bytes);
  order_.Touch(staging, area.bytes, Use::kRead);
  order_.Touch(to, bytes, use);
  uint64_t bits = value.bits;
  Origin defined[sizeof(bits)] = {};
  Deliver(to, {nullptr, nullptr, 0, reinterpret_cast<uint8_t*>(&bits), defined},
          {count, element, element, 0});
  if (!older) order_.Await(PIPE_MTE3, order_.Raise(PIPE_MTE3));
}

void Copies::CheckNoBuffers() {
  const auto& all = core().buffers;
  const auto of_pipe = [](const Buffer& each) { return !each.name && !each.local->placed; };
  const auto first = std::find_if(all.begin() + core().retired, all.end(), of_pipe);
  if (first == all.end()) return;
  Report({"unsupported",
          Text(call().name, " may be called only before InitBuffer"),
          "move it before the first InitBuffer, or Duplicate the value into a buffer and copy that "
          "out",
          {At(first->made_at), Here()}});
}

}  // namespace ascops::checker
