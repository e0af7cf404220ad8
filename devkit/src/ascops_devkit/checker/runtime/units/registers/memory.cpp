// Instructions that move bytes between registers and UB.
#include "unit.h"

namespace ascops::checker::registers {
namespace {

using AscendC::Reg::LoadDist;
using AscendC::Reg::MaskDist;
using AscendC::Reg::StoreDist;

// Piece i of the register is `element` bytes at element `i / copies * step`, then zeros to `width`.
struct Spread {
  int element, width, copies, step;
};

// In the order of LoadDist, from its second.
constexpr Spread kSpreads[] = {
    {1, 1, 256, 1}, {2, 2, 128, 1}, {4, 4, 64, 1},                // BRC
    {1, 1, 2, 1},   {2, 2, 2, 1},                                 // US
    {1, 1, 1, 2},   {2, 2, 1, 2},                                 // DS
    {1, 2, 1, 1},   {2, 4, 1, 1},   {4, 8, 1, 1},  {1, 4, 1, 1},  // UNPACK
    {32, 32, 8, 1},                                               // BLK
    {2, 2, 16, 1},  {4, 4, 8, 1},                                 // E2B
    {1, 1, 1, 2},   {2, 2, 1, 2},   {4, 4, 1, 2},                 // DINTLV
};

// A store takes the lowest `kept` bytes of each lane of `width` bytes.
struct Packing {
  int width, kept;
};

// In the order of StoreDist, from its second.
constexpr Packing kPackings[] = {
    {1, 1}, {2, 2}, {4, 4},          // NORM
    {1, 1}, {2, 2}, {4, 4},          // FIRST_ELEMENT
    {2, 1}, {4, 2}, {8, 4}, {4, 1},  // PACK
    {1, 1}, {2, 2}, {4, 4},          // INTLV
};

}  // namespace

Unit::Cursor Unit::Open(const void* address, MemType kind, int64_t alignment) {
  Buffer* const buffer = memory_.BufferAt(address);
  if (!buffer) {
    Fail({"out-of-tensor",
          Text(now_->call, " is given an address that is not in UB"),
          "pass a LocalTensor's GetPhyAddr(); registers cannot reach global memory",
          {Here()}});
  }
  const int64_t offset = static_cast<const uint8_t*>(address) - buffer->data;
  memory_.CheckAlignment({nullptr, buffer, buffer->offset + offset, nullptr, nullptr}, alignment,
                         alignment);
  const uint32_t transfer = Record(kind, *buffer, now_->dst.registers);
  if (kind == MemType::VEC_LOAD) after_ = transfer;
  return {*buffer, offset, transfer};
}

void Unit::Fetch(const Cursor& from, int64_t skip, int bytes, int element, TracedByte* to) {
  for (int done = 0; done < bytes; done += element) {
    const int64_t offset = from.offset + skip + done;
    if (offset < 0 || offset > from.buffer.bytes - element) {
      std::fill_n(to + done, element,
                  Undefined("bytes outside the UB buffer that was loaded from"));
      continue;
    }
    const Place place = memory_.LocateLocal(from.buffer, from.buffer.data + offset, element, 1);
    const uint32_t source = NoteLoad(from.transfer, offset, element);
    for (int i = 0; i < element; ++i) {
      to[done + i] = {place.data[i], memory_.Read(place.origins[i]), source};
    }
  }
}

void Unit::Deposit(const Cursor& to, int64_t skip, int bytes, const TracedByte* from) {
  if (bytes == 0) return;
  const Place place = memory_.LocateLocal(to.buffer, to.buffer.data + to.offset + skip, bytes, 1);
  for (int i = 0; i < bytes; ++i) {
    Need(from[i]);
    place.data[i] = from[i].value;
    place.origins[i] = from[i].origin;
  }
  ReadNeeded();
  order_.Touch(place, bytes, Use::kWrite);
  NoteStore(to.transfer, to.offset + skip, bytes);
}

// Of `count` lanes of `width` bytes from `first`, packs the low `kept` bytes of the active ones.
void Unit::DepositActive(const Cursor& to, int64_t skip, const Lanes& lanes, int width, int first,
                         int count, int kept) {
  const Lanes mask = ReadMask();
  TracedByte packed[2 * kRegisterBytes];
  for (int i = 0, begin = 0; i <= count; ++i) {
    const TracedByte gate = i < count ? mask.Gate(first + i, lanes.size() / width) : TracedByte{};
    // Under an undefined bit the chip may write or not, so what the lane's place holds is unknown.
    if (gate.value || gate.origin) {
      for (int b = 0; b < kept; ++b) {
        packed[i * kept + b] = Join(lanes.bytes[(first + i) * width + b], gate);
      }
    } else {
      Need(gate);
      Deposit(to, skip + begin * kept, (i - begin) * kept, packed + begin * kept);
      begin = i + 1;
    }
  }
  ReadNeeded();
}

void Unit::Load() {
  Lanes result(now_->dst);
  const bool unaligned = now_->opcode == Opcode::kLoadUnaligned;
  if (unaligned || LoadDist(now_->mode) == LoadDist::DIST_NORM) {
    const Cursor from = Open(now_->address, MemType::VEC_LOAD, unaligned ? result.width : kBlock);
    Fetch(from, 0, result.size(), result.width, result.bytes);
    const int64_t lead = (from.buffer.offset + from.offset) % kBlock;
    if (unaligned && !now_->mode && lead > 0) {
      std::fill_n(result.bytes, kBlock - lead,
                  Undefined("a block that LoadUnAlignPre did not fetch"));
    }
    return Write(now_->dst, result);
  }
  const auto [element, width, copies, step] = kSpreads[now_->mode - 1];
  const int pieces = kRegisterBytes / width, bytes = pieces / copies * step * element;
  const Cursor from = Open(now_->address, MemType::VEC_LOAD, std::min<int>(bytes, kBlock));
  TracedByte fetched[2 * kRegisterBytes];
  Fetch(from, 0, bytes, std::min(element, result.width), fetched);
  for (const Slot* slot : {&now_->dst, &now_->a}) {
    if (!slot->width) continue;
    for (int i = 0; i < pieces; ++i) {
      std::copy_n(fetched + (i / copies * step + (slot == &now_->a)) * element, element,
                  result.bytes + i * width);
    }
    Write(*slot, result);
  }
}

// A block is loaded whole if any of its lanes is active.
void Unit::LoadBlocks() {
  const Lanes index = Read(now_->a), mask = ReadMask();
  Lanes result(now_->dst);
  const Cursor from = Open(now_->address, MemType::VEC_LOAD, kBlock);
  for (int block = 0; block < kRegisterBytes / kBlock; ++block) {
    TracedByte gate{};
    for (int bit = 0; bit < kBlock; bit += result.width) {
      gate = Join(gate, mask.bytes[block * kBlock + bit]);
      gate.value |= mask.bytes[block * kBlock + bit].value;
    }
    TracedByte* const to = result.bytes + block * kBlock;
    if (gate.value) {
      const int64_t skip = index.width ? index.Bits(block) : block * now_->amount * kBlock;
      gate = Join(gate, Trace(index, block));
      RequireDefined(Trace(index, block), "index");
      memory_.CheckAlignment(
          {nullptr, &from.buffer, from.buffer.offset + from.offset + skip, nullptr, nullptr},
          kBlock, kBlock);
      Fetch(from, skip, kBlock, result.width, to);
    }
    for (int i = 0; i < kBlock; ++i) to[i] = Join(to[i], gate);
  }
  Write(now_->dst, result);
}

void Unit::LoadMask() {
  const auto dist = MaskDist(now_->mode);
  const int bytes = dist == MaskDist::DIST_US ? 16 : (dist == MaskDist::DIST_DS ? 64 : 32);
  TracedByte fetched[64];
  Fetch(Open(now_->address, MemType::VEC_LOAD, std::min<int>(bytes, kBlock)), 0, bytes, 1, fetched);
  Lanes result(now_->dst);
  for (int i = 0; i < result.count; ++i) {
    const int bit = i * bytes / 32;
    result.Set(i, fetched[bit / 8].value >> bit % 8 & 1, fetched[bit / 8]);
  }
  Write(now_->dst, result);
}

void Unit::Gather() {
  const Lanes index = Read(now_->a), mask = ReadMask();
  Lanes result(now_->dst);
  Require("the number of indices", index.count, result.count, kRegisterBytes);
  const Cursor from = Open(now_->address, MemType::VEC_LOAD, kBlock);
  const int element = now_->amount;
  for (int lane = 0; lane < result.count; ++lane) {
    TracedByte gate = mask.Gate(lane, result.count);
    if (gate.value) {
      const TracedByte trace = Trace(index, lane);
      RequireDefined(trace, "index");
      gate = Join(gate, trace);
      Fetch(from, uint32_t(index.Bits(lane)) * int64_t{element}, element, element, result.at(lane));
    }
    ApplyMask(result, lane, gate, nullptr);
  }
  Write(now_->dst, result);
}

void Unit::Store() {
  const Lanes lanes = Read(now_->dst);
  const auto* const address = static_cast<const uint8_t*>(now_->address);
  if (now_->opcode == Opcode::kStreamSqueezed) {
    int64_t& total = core().squeezed_bytes;
    StoreStream(address + total, lanes.bytes, squeezed_bytes_);
    total += std::exchange(squeezed_bytes_, 0);
  } else if (now_->opcode == Opcode::kStream || now_->opcode == Opcode::kStoreUnaligned) {
    Require("the count", now_->amount, 0, lanes.count);
    const int bytes = now_->amount * lanes.width;
    if (now_->stream) return StoreStream(address, lanes.bytes, bytes);
    Deposit(Open(address, MemType::VEC_STORE, lanes.width), 0, bytes, lanes.bytes);
  } else if (now_->opcode == Opcode::kStoreBlocks) {
    const Cursor to = Open(address, MemType::VEC_STORE, kBlock);
    const int count = kBlock / lanes.width;
    for (int block = 0; block < kRegisterBytes / kBlock; ++block) {
      DepositActive(to, block * now_->amount * kBlock, lanes, lanes.width, block * count, count,
                    lanes.width);
    }
  } else {
    const auto dist = StoreDist(now_->mode);
    const auto [width, kept] =
        now_->mode ? kPackings[now_->mode - 1] : Packing{lanes.width, lanes.width};
    if (dist >= StoreDist::DIST_FIRST_ELEMENT_B8 && dist <= StoreDist::DIST_FIRST_ELEMENT_B32) {
      return Deposit(Open(address, MemType::VEC_STORE, width), 0, width, lanes.bytes);
    }
    const Cursor to = Open(address, MemType::VEC_STORE, kBlock);
    if (dist < StoreDist::DIST_INTLV_B8) {
      return DepositActive(to, 0, lanes, width, 0, lanes.size() / width, kept);
    }
    const Lanes odd = Read(now_->a);
    TracedByte woven[2 * kRegisterBytes];
    for (int i = 0; i < 2 * kRegisterBytes / width; ++i) {
      std::copy_n((i % 2 ? odd : lanes).bytes + i / 2 * width, width, woven + i * width);
    }
    Deposit(to, 0, 2 * kRegisterBytes, woven);
  }
}

void Unit::StoreMask() {
  const Lanes mask = Read(now_->dst);
  const int step = MaskDist(now_->mode) == MaskDist::DIST_PACK ? 2 : mask.width;
  const int bytes = kRegisterBytes / 8 / step;
  TracedByte packed[kRegisterBytes / 8] = {};
  for (int i = 0; i < 8 * bytes; ++i) {
    packed[i / 8] = Join(packed[i / 8], mask.bytes[i * step]);
    packed[i / 8].value |= mask.bytes[i * step].value << i % 8;
  }
  if (now_->stream) return StoreStream(static_cast<const uint8_t*>(now_->address), packed, bytes);
  Deposit(Open(now_->address, MemType::VEC_STORE, bytes), 0, bytes, packed);
}

void Unit::Scatter() {
  const Lanes lanes = Read(now_->dst), index = Read(now_->a), mask = ReadMask();
  const int step = lanes.width == 1 ? 2 : 1, count = lanes.count / step;
  Require("the number of indices", index.count, count, kRegisterBytes);
  const Cursor to = Open(now_->address, MemType::VEC_STORE, kBlock);
  std::map<uint32_t, int> first_lanes;
  for (int lane = 0; lane < count; ++lane) {
    const TracedByte gate = mask.Gate(lane, count);
    const TracedByte trace = gate.value ? Join(gate, Trace(index, lane)) : gate;
    RequireDefined(trace, "index or bit of a mask");
    Need(trace);
    if (!gate.value) continue;
    TracedByte element[8];
    std::copy_n(lanes.at(lane * step), lanes.width, element);
    const auto [first, added] = first_lanes.try_emplace(index.Bits(lane), lane);
    if (!added &&
        (first->second < 0 || lanes.Bits(first->second * step) != lanes.Bits(lane * step))) {
      first->second = -1;
      std::fill_n(element, lanes.width, Undefined("lanes that were scattered to one index"));
    }
    Deposit(to, first->first * int64_t{lanes.width}, lanes.width, element);
  }
  ReadNeeded();
}

// Writes up to the last whole block, and holds the rest back for the next call.
void Unit::StoreStream(const uint8_t* address, const TracedByte* from, int bytes) {
  Stream& stream = streams_[now_->stream];
  if (stream.held.empty() || stream.address + stream.held.size() != address) {
    ReportHeld(stream);
    stream = {address, {}, 0};
  }
  stream.site = Here().site;
  stream.held.insert(stream.held.end(), from, from + bytes);
  const Cursor to = Open(stream.address, MemType::VEC_STORE, 1);
  const int64_t size = stream.held.size();
  const int64_t ready = std::max<int64_t>(size - (to.buffer.offset + to.offset + size) % kBlock, 0);
  Deposit(to, 0, ready, stream.held.data());
  stream.held.erase(stream.held.begin(), stream.held.begin() + ready);
  stream.address += ready;
  stream.through = now_->dst.registers;
  stream.after = after_;
}

void Unit::EndStream() {
  const Stream stream = std::exchange(streams_[now_->stream], {});
  if (stream.held.empty()) return;
  const auto* const end =
      static_cast<const uint8_t*>(now_->address) + (now_->mode ? core().squeezed_bytes : 0);
  if (stream.address + stream.held.size() != end) return ReportHeld(stream);
  const Cursor to = Open(stream.address, MemType::VEC_STORE, 1);
  transfers_.Find(to.transfer)->through = stream.through;
  after_ = stream.after;
  Deposit(to, 0, stream.held.size(), stream.held.data());
}

void Unit::ReportHeld(const Stream& stream) {
  if (stream.held.empty()) return;
  Report({"missing-sync",
          Text("the last ", stream.held.size(), " bytes of an unaligned store never reach UB"),
          "call StoreUnAlignPost after it, with the pointer that it advanced",
          {At(stream.site, PIPE_V)}});
}

}  // namespace ascops::checker::registers
