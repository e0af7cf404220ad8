// A kernel's static and global variables. Here all cores and all runs share one copy of each, and
// the vendor's documents do not say what a chip does, so no value may pass through one.
#pragma once

#include <set>

#include "units/unit.h"

namespace ascops::checker {

class Statics : Part {
 public:
  explicit Statics(Context& context) : Part(context) {}

  // For any address in the kernel's image.
  void Access(uintptr_t address, int64_t bytes, Use use);

 private:
  struct Variables;

  static Variables& VariablesOf(const Library& library);
  void Touch(uintptr_t first, int64_t bytes, bool writes);

  const Launch* launch_ = nullptr;
  Variables* sides_[kKinds] = {};
  Variables* variables_ = nullptr;
  std::set<uintptr_t> reported_;
};

}  // namespace ascops::checker
