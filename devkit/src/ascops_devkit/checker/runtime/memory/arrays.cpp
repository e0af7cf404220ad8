// The caller's arrays: the copies that kernels work on.
#include "memory/memory.h"

namespace ascops::checker {
namespace {

// So wide that a stray offset is blamed on the buffer it started from, and enters no other.
constexpr uint64_t kMargin = 1 << 30;
constexpr uint64_t kMostKeptBytes = 64 << 20;

// One for each array. They are kept between runs, since fresh pages are slow.
std::vector<std::unique_ptr<Mapping>>& Mappings() {
  static auto* mappings = new std::vector<std::unique_ptr<Mapping>>;
  return *mappings;
}

}  // namespace

Memory::Memory(Context& context, const std::vector<Array>& arrays)
    : Part(context), reasons_{{"", 0}, {"the bytes between a strided array's elements", 0}} {
  auto& mappings = Mappings();
  mappings.resize(std::max(mappings.size(), arrays.size()));
  for (const Array& array : arrays) {
    const uint64_t needed = (array.role == Role::kInput ? 1 : 2) * array.bytes;
    auto& mapping = mappings[globals_.size()];
    if (!mapping || mapping->bytes() < needed) mapping = std::make_unique<Mapping>(needed, kMargin);

    Global& global = globals_.emplace_back();
    global.array = &array;
    global.mapping = mapping.get();
    global.data = mapping->data();
    if (array.role == Role::kInput || array.role == Role::kUpdated) {
      std::copy_n(array.data, array.bytes, global.data);
    } else {
      global.unwritten = std::min<size_t>(reasons_.size(), UINT8_MAX);
      reasons_.push_back({Text("bytes of ", array.name, " that were never written"), 0});
    }
    if (array.role == Role::kInput) {
      global.origins = const_cast<Origin*>(array.gaps);
      continue;
    }
    global.origins = global.data + array.bytes;
    std::fill_n(global.origins, array.bytes, global.unwritten);
    for (int64_t i = 0; array.gaps && i < array.bytes; ++i) {
      if (array.gaps[i]) global.origins[i] = kGapOrigin;
    }
  }
}

Memory::~Memory() {
  for (auto& mapping : Mappings()) {
    if (mapping && mapping->bytes() > kMostKeptBytes) mapping.reset();
  }
}

void Memory::CopyBack() const {
  for (const Global& global : globals_) {
    const Array& array = *global.array;
    if (!global.written || array.role == Role::kWorkspace) continue;
    if (!array.gaps) std::copy_n(global.data, array.bytes, array.data);
    for (int64_t i = 0; array.gaps && i < array.bytes; ++i) {
      if (!array.gaps[i]) array.data[i] = global.data[i];
    }
  }
}

}  // namespace ascops::checker
