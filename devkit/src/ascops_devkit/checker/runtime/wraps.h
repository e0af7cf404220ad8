// Unsigned integers that wrap or are narrowed, and then serve as a count, stride or global offset.
//
// Both are legal, and hashes live on them, so only the use tells. No compiler follows a value to
// its use, so it is known by its bits. To rule out chance, an operation is blamed only if all its
// results are used so, each before the next is made.
#pragma once

#include <algorithm>
#include <optional>

#include "findings.h"

namespace ascops::checker {

class Wraps {
 public:
  // `here` gives the Party. It is not called for an operation that is known to be harmless.
  template <typename Here>
  void Add(const void* operation, uint64_t exact, int64_t result, int32_t bits, Here here) {
    if (std::find(harmless_.begin(), harmless_.end(), operation) != harmless_.end()) return;
    const auto known = std::find_if(suspects_.begin(), suspects_.end(), [&](const Suspect& each) {
      return each.operation == operation;
    });
    if (known == suspects_.end()) {
      suspects_.push_back({operation, bits, exact, result, here(), result});
    } else if (known->unused) {
      harmless_.push_back(operation);
      suspects_.erase(known);
    } else {
      known->unused = result;
    }
  }

  template <typename Here>
  void UseAsCount(int64_t value, Here here) {
    for (Suspect& each : suspects_) {
      if (each.unused == value) each.Use("count or stride", here());
    }
  }

  // A narrowed value is small, and a kernel that walks an array passes every small offset.
  template <typename Here>
  void UseAsOffset(int64_t bytes, Here here) {
    for (Suspect& each : suspects_) {
      for (int64_t element = 1; each.bits == 32 && each.unused && element <= 8; element *= 2) {
        if (*each.unused * element == bytes) each.Use("global offset", here());
      }
    }
  }

  void EndLaunch(Findings& findings);

 private:
  struct Suspect {
    void Use(const char* name, Party party);

    const void* operation;
    int32_t bits;
    // Of its first wrap.
    uint64_t exact;
    int64_t result;
    Party made;

    std::optional<int64_t> unused;  // Its latest result, until that is used.
    const char* used_as = nullptr;
    Party used = {};
    int64_t uses = 0;
  };

  std::vector<Suspect> suspects_;
  std::vector<const void*> harmless_;
};

}  // namespace ascops::checker
