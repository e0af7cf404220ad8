// What a window's formula computes with. Each of its statements is one vector call.
#pragma once

#include "ascops/formula/value.h"
#include "ascops/tilings.h"

namespace ascops {

// Floats in UB: the first `lanes` channels of `count` pixels, which lie `step` floats apart.
class Pixels : public Term<Pixels> {
 public:
  __aicore__ inline Pixels(const LocalTensor<float>& floats, int32_t lanes = kWindowLanes,
                           int32_t count = 1, int32_t step = 0)
      : floats_(floats), lanes_(lanes), count_(count), step_(step) {}

  template <typename Op>
  __aicore__ inline void operator=(const Node<Op, Pixels, Pixels>& term) {
    Call<Op>(term.a, term.b);
  }

  __aicore__ inline void operator+=(const Pixels& term) { Call<op::Plus>(*this, term); }

  __aicore__ inline void operator+=(const Node<op::Times, Pixels, Pixels>& product) {
    Call<AddingProduct>(product.a, product.b);
  }

 private:
  struct AddingProduct {
    template <typename... Argument>
    __aicore__ inline static void Run(const Argument&... arguments) {
      AscendC::MulAddDst(arguments...);
    }
  };

  template <typename Op>
  __aicore__ inline void Call(const Pixels& a, const Pixels& b) const {
    InOrder();
    if (step_ == 0) return Op::Run(floats_, a.floats_, b.floats_, lanes_);
    const AscendC::BinaryRepeatParams blocks(1, 1, 1, step_ / 8, a.step_ / 8, b.step_ / 8);
    Op::Run(floats_, a.floats_, b.floats_, lanes_, count_, blocks);
  }

  const LocalTensor<float> floats_;
  const int32_t lanes_, count_, step_;
};

}  // namespace ascops
