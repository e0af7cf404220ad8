// totals[i] += xs[i] (+ biases[i]), and ys[i] = 2 * xs[i]. The cores take the tiles in turn.
//
// Build: accumulate
#include "ascops/kernel.h"
#include "kernel_operator_list_tensor_intf.h"

namespace ascops {

struct AccumulateTiling {
  int32_t tile;
  int32_t overrun;
};

__aicore__ inline GlobalTensor<float> Member(GM_ADDR list, uint32_t index) {
  AscendC::ListTensorDesc members(list);
  return Global<float>(reinterpret_cast<GM_ADDR>(members.GetDataPtr<float>(index)));
}

__global__ __vector__ void accumulate(GM_ADDR totals, GM_ADDR xs, GM_ADDR biases, GM_ADDR ys,
                                      AccumulateTiling t) {
  AscendC::TPipe pipe;
  const auto total = Scratch<float>(pipe, t.tile), x = Scratch<float>(pipe, t.tile);
  AscendC::ListTensorDesc list(totals);
  AscendC::TensorDesc<float> desc;
  uint64_t shape[8];
  desc.SetShapeAddr(shape);
  int64_t turn = 0;
  for (uint32_t i = 0; i < list.GetSize(); ++i) {
    list.GetDesc(desc, i);
    int64_t size = 1;
    for (uint32_t axis = 0; axis < desc.GetDim(); ++axis) size *= desc.GetShape(axis);
    size += t.overrun;
    for (int64_t at = 0; at < size; at += t.tile) {
      if (turn++ % AscendC::GetBlockNum() != AscendC::GetBlockIdx()) continue;
      const int32_t count = Lesser<int64_t>(t.tile, size - at);
      CopyIn(total, desc.GetDataObj()[at], count);
      if (biases) {
        CopyIn(x, Member(biases, i)[at], count);
        Order<HardEvent::MTE2_V>();
        AscendC::Add(total, total, x, count);
        Order<HardEvent::V_MTE2>();
      }
      CopyIn(x, Member(xs, desc.GetIndex())[at], count);
      AscendC::PipeBarrier<PIPE_ALL>();
      AscendC::Add(total, total, x, count);
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Add(x, x, x, count);
      Order<HardEvent::V_MTE3>();
      CopyOut(desc.GetDataObj()[at], total, count);
      if (ys) CopyOut(Member(ys, i)[at], x, count);
      Order<HardEvent::MTE3_MTE2>();
    }
  }
}

}  // namespace ascops
