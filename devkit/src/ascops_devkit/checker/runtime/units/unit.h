// The base of the units. Each carries out one kind of call, which model/model.h declares: it
// locates the call's bytes in the memory, touches them in the ordering, and computes the result.
#pragma once

#include "order/ordering.h"

namespace ascops::checker {

class Unit : protected Part {
 public:
  struct Shared {
    Context& context;
    Memory& memory;
    Ordering& order;
  };

  explicit Unit(Shared shared)
      : Part(shared.context), memory_(shared.memory), order_(shared.order) {}

 protected:
  Memory& memory_;
  Ordering& order_;
};

}  // namespace ascops::checker
