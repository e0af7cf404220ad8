// Reduces the losses of many positions to one. reduction.py is its tiling.
//
// Build: add_up_losses
// Build: finish_loss<FLOATS>
#include "ascops/elementwise.h"

namespace ascops {

struct AddUp {
  __aicore__ inline void operator()(const Value& loss, const Value& weight, Value& loss_sum,
                                    Value& weight_sum) const {
    loss_sum = loss;
    weight_sum = weight;
  }
};

__global__ __vector__ void add_up_losses(GM_ADDR losses, GM_ADDR weights, GM_ADDR loss_sum,
                                         GM_ADDR weight_sum, GM_ADDR workspace, MapTiling t) {
  Map(t, workspace, AddUp(), In<float>(losses), In<float>(weights), Sum<float>(loss_sum),
      Sum<float>(weight_sum));
}

struct FinishTiling {
  MapTiling map;
  bool mean;
};

struct Finish {
  __aicore__ inline void operator()(const Value& loss_sum, const Value& weight_sum, Value& y,
                                    Value& total_weight) const {
    mean ? y = loss_sum / weight_sum : y = loss_sum;
    total_weight = weight_sum;
  }

  bool mean;
};

template <typename T>
__global__ __vector__ void finish_loss(GM_ADDR loss_sum, GM_ADDR weight_sum, GM_ADDR y,
                                       GM_ADDR total_weight, FinishTiling t) {
  Map(t.map, Finish{t.mean}, In<float>(loss_sum), In<float>(weight_sum), Optional(Out<T>(y)),
      Optional(Out<T>(total_weight)));
}

}  // namespace ascops
