// Places in a kernel's code, as return addresses. Python turns those of a finding into lines.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "system/fiber.h"

namespace ascops::checker {

// Where a compiled kernel lies in memory.
struct Image {
  bool Holds(uintptr_t address) const { return address - begin < bytes; }

  uintptr_t begin = 0;
  uintptr_t bytes = 0;
  uintptr_t code_begin = 0, code_bytes = 0;  // Its pages of instructions.
};

// The loaded library that holds the address.
Image ImageAround(const void* address);

// Offsets into the image, innermost first, then zeros.
using Stack = std::array<uint32_t, 12>;

// Follows the running fiber's frame pointers from `frame`. Calls visit(offset) for each return
// address in the kernel, for as long as that gives true.
template <typename Visit>
void EachCaller(const Image image, uintptr_t frame, Visit visit) {
  constexpr uintptr_t kAddressBits = (uintptr_t{1} << 48) - 1;  // ARM signs the others.
  const Fiber* const fiber = Fiber::running();
  if (!fiber) return;
  const uintptr_t first = fiber->stack_begin(), last = fiber->stack_bytes() - 2 * sizeof(frame);
  while (frame % sizeof(frame) == 0 && frame - first <= last) {
    const auto* const record = reinterpret_cast<const uintptr_t*>(frame);
    const uintptr_t caller = record[1] & kAddressBits;
    if (image.Holds(caller) && !visit(caller - image.begin)) break;
    if (record[0] <= frame) break;
    frame = record[0];
  }
}

inline Stack Walk(const Image& image, uintptr_t frame, uintptr_t innermost) {
  Stack stack{};
  size_t depth = 0;
  if (image.Holds(innermost)) stack[depth++] = innermost - image.begin;
  EachCaller(image, frame, [&](uintptr_t caller) {
    stack[depth++] = caller;
    return depth < stack.size();
  });
  return stack;
}

struct Site {
  auto Key() const { return std::tie(action, library, stack); }
  bool operator<(const Site& other) const { return Key() < other.Key(); }

  const char* action;
  uint32_t library;  // Twice its launch's index, plus the Kind of core that it is built for.
  Stack stack;
};

// 0 is no site.
using SiteId = uint32_t;

class Sites {
 public:
  __attribute__((noinline)) SiteId Intern(const Site& site) {
    const auto [found, added] = ids_.try_emplace(site, sites_.size());
    if (added) sites_.push_back(site);
    return found->second;
  }

  // The site of the calls above `frame`. Every access asks, so a recent one is found with no copy.
  SiteId Find(const char* action, uint32_t library, const Image& image, uintptr_t frame) {
    Stack stack;
    uint32_t hash = 0, depth = 0;
    EachCaller(image, frame, [&](uint32_t caller) {
      stack[depth++] = caller;
      hash = (hash + caller) * 0x9e3779b1u;
      return depth < stack.size();
    });
    SiteId& recent = recent_[hash >> 22];
    const Site& known = sites_[recent];
    bool same = known.action == action && known.library == library &&
                (depth == stack.size() || !known.stack[depth]);
    for (uint32_t i = 0; same && i < depth; ++i) same = known.stack[i] == stack[i];
    if (same) return recent;
    std::fill(stack.begin() + depth, stack.end(), 0);
    return recent = Intern({action, library, stack});
  }

  const Site& operator[](SiteId id) const { return sites_[id]; }
  const std::vector<Site>& all() const { return sites_; }

 private:
  std::vector<Site> sites_{Site{"", 0, {}}};
  std::map<Site, SiteId> ids_;
  SiteId recent_[1024] = {};
};

}  // namespace ascops::checker
