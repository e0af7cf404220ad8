// The logarithm of a softmax's denominator.
#pragma once

#include "ascops/formula/value.h"

namespace ascops {

// The exponentials of x - largest add up to 1 and an excess. Below this, the 1 has cost the excess
// digits, and only one of them can be 1. So the rest are summed again.
constexpr float kSlightExcess = 0.25f;

template <typename A>
__aicore__ inline bool AnyIsSlight(const Term<A>& excess) {
  return TileSum(Where(excess < kSlightExcess, 1, 0)) > 0;
}

template <typename A>
__aicore__ inline auto ExpBelowTop(const Term<A>& lead) {
  return Where(lead == 0, 0, Exp(lead));
}

// ln(1 + excess). The second term is what rounding took from that sum.
__aicore__ inline Value LnOfTotal(const Value& excess) {
  Value total = 1 + excess;
  total = Ln(total) + (excess - (total - 1)) / total;
  return total;
}

}  // namespace ascops
