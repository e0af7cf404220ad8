// The caller's arrays: the copies that kernels work on.
#include "memory/memory.h"

namespace ascops::checker {
namespace {

// So wide that a stray offset is blamed on the buffer it started from, and enters no other.
constexpr uint64_t kMargin = 1 << 30;
constexpr uint64_t kMostKeptBytes = 128 << 20;

// One for each array. They are kept between runs, since fresh pages are slow.
std::vector<std::unique_ptr<Mapping>>& Mappings() {
  static auto* mappings = new std::vector<std::unique_ptr<Mapping>>;
  return *mappings;
}

}  // namespace

Memory::Memory(Context& context, const Job& job)
    : Part(context), reasons_{{""}, {"the bytes between a strided array's elements"}} {
  auto& mappings = Mappings();
  mappings.resize(std::max(mappings.size(), job.arrays.size()));
  for (const Array& array : job.arrays) {
    const int64_t unit = chip().allocation_unit;
    const int64_t padding =
        job.padded ? (unit - array.bytes % unit) % unit + chip().allocation_extra : 0;
    // The data, then the origins. An input has those only once its padding is read.
    const uint64_t needed = 2 * (array.bytes + padding);
    auto& mapping = array.address ? placed_.emplace_back() : mappings[globals_.size()];
    if (!mapping || mapping->bytes() < needed) {
      mapping = std::make_unique<Mapping>(needed, kMargin, array.address);
    }

    Global& global = globals_.emplace_back();
    global.array = &array;
    global.mapping = mapping.get();
    global.data = mapping->data();
    global.padding = padding;
    std::fill_n(global.data + array.bytes, padding, 0);
    if (array.role == Role::kInput || array.role == Role::kUpdated) {
      std::copy_n(array.data, array.bytes, global.data);
    } else {
      global.unwritten = Add({Text("bytes of ", array.name, " that were never written")});
    }
    auto* pointer = reinterpret_cast<uint8_t**>(global.data + array.bytes) - array.members.size();
    for (const int32_t member : array.members) *pointer++ = globals_[member].data;
    if (array.role == Role::kInput) {
      global.origins = const_cast<Origin*>(array.gaps);
      continue;
    }
    global.origins = global.data + array.bytes + padding;
    std::fill_n(global.origins, array.bytes, global.unwritten);
    for (int64_t i = 0; array.gaps && i < array.bytes; ++i) {
      if (array.gaps[i]) global.origins[i] = kGapOrigin;
    }
    if (array.state) LoadState(global);
  }
}

Memory::~Memory() {
  for (auto& mapping : Mappings()) {
    if (mapping && mapping->bytes() > kMostKeptBytes) mapping.reset();
  }
}

// The call in progress reaches [begin, end) of the padding.
void Memory::UsePadding(Global& global, int64_t begin, int64_t end, Use use) {
  const Array& array = *global.array;
  if (global.padding_name.empty()) {
    global.padding_name = Text("the padding after the ", array.bytes, " bytes of ", array.name);
  }
  // Until now an input's origins were its gaps, if it has any, and those end with the array.
  if (global.origins == array.gaps) {
    global.origins = global.data + array.bytes + global.padding;
    for (int64_t i = 0; i < array.bytes; ++i) global.origins[i] = array.gaps ? array.gaps[i] : 0;
  }
  for (int64_t i = begin; i < end; ++i) {
    if (global.padding_written >> i & 1) continue;
    const Origin origin = OriginOf(global.padding_name.c_str());
    global.origins[array.bytes + i] = origin;
    if (use != Use::kRead) global.padding_written |= uint64_t{1} << i;
  }
  if (use == Use::kRead) return;
  Warn({"padding",
        Text(call().name, " writes ", global.padding_name,
             ", where a view of a larger array has its neighbour's elements"),
        "write only the array's own bytes; DataCopyPad copies any length",
        {Here("writes")},
        {array.name, 0, array.bytes + begin, array.bytes + end}});
}

void Memory::CopyBack() const {
  for (const Global& global : globals_) {
    const Array& array = *global.array;
    if (!global.written || array.role == Role::kWorkspace || array.state) continue;
    if (!array.gaps) std::copy_n(global.data, array.bytes, array.data);
    for (int64_t i = 0; array.gaps && i < array.bytes; ++i) {
      if (!array.gaps[i]) array.data[i] = global.data[i];
    }
  }
}

}  // namespace ascops::checker
