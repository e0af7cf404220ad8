// Copies of several dimensions, and loop mode. The last stretch holds their parameters.
#include "arena.h"

constexpr NdDmaConfig kNearest{true};
constexpr MultiCopyConfig kOneEachSide{false, 1, 1};

template <typename T, uint8_t rank>
void Dimensions(Arena& r) {
  const auto given = r.At<int64_t>(3);
  MultiCopyParams<T, rank> params{{}, r.Scalar<T>()};
  NdDmaLoopInfo<rank>& info = params.loopInfo;
  for (int i = 0; i < rank; ++i) {
    info.loopSize[i] = given(5 * i), info.loopSrcStride[i] = given(5 * i + 1);
    info.loopDstStride[i] = given(5 * i + 2);
    info.loopLpSize[i] = given(5 * i + 3), info.loopRpSize[i] = given(5 * i + 4);
  }
  const auto d = r.At<T>(0)[r.lanes];
  const auto x = r.global[kStretch].ReinterpretCast<T>();
  if (r.mode == 1) return DataCopy<T, rank, kNearest>(d, x, params);
  if (r.mode == 2) return DataCopy<T, rank, kOneEachSide>(d, x, params);
  DataCopy(d, x, params);
  if (r.mode == 3) Adds(r.At<float>(0), r.At<float>(0), 1.0f, 1);
}

void Run(Arena& r) {
  const auto d = r.At<float>(0), a = r.At<float>(1);
  const auto y = r.global.ReinterpretCast<float>(), x = y[kStretch / 4];
  CALL(two) {
    Among<int8_t, half, float, int64_t>(r.type,
                                        [&](auto zero) { Dimensions<decltype(zero), 2>(r); });
  }
  CALL(five) Dimensions<float, 5>(r);
  CALL(reread) {
    const NdDmaParams<float, 1> eight{{{1}, {1}, {8}}};
    DataCopy(d, y, eight);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, a, 8);
    PipeBarrier<PIPE_ALL>();
    if (!r.mode) NdDmaDci();
    DataCopy(d, y, eight);
  }

  const auto given = r.At<int64_t>(3);
  const LoopModeParams loops(given(0), given(1), given(2), given(3), given(4), given(5));
  const DataCopyExtParams rows(r.repeats, r.lanes * 4, r.strides[0], r.strides[1], 0);
  CALL(looped_in) {
    SetLoopModePara(loops, DataCopyMVType::OUT_TO_UB);
    if (r.mode == 1) {
      DataCopyPad<float, PaddingMode::Compact>(d, x, rows, {true, 0, 0, 7});
    } else {
      DataCopyPad(d, x, rows, {});
    }
    if (r.mode != 2) ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
  }
  CALL(looped_out) {
    SetLoopModePara(loops, DataCopyMVType::UB_TO_OUT);
    DataCopyPad(y, a, rows);
    PipeBarrier<PIPE_ALL>();
    DataCopy(d, y, kStretch / 4);  // The other direction has no loops.
    ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
  }
}
