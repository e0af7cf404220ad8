// Each case is one line, which a finding must name.
#include "rig.h"

constexpr SinConfig kReduced{SinAlgo::RADIAN_REDUCTION};

inline void Leave(uint32_t bytes) {
  TBuf<> rest;
  GetTPipePtr()->InitBuffer(rest, bytes);
}

inline LocalTensor<float> Popped() {
  LocalTensor<float> stack;
  PopStackBuffer<float, TPosition::VECCALC>(stack);
  return stack;
}

// clang-format off
void Run(Rig& r) {
  TENSORS(float);
  CASE(Given) { tmp.SetSize(n[0]); Sin(y, a, tmp, 1000); }
  CASE(Left) { Leave(n[0]); Sin(y, a, 1000); }
  CASE(NoPipe) { GetTPipePtr()->Destroy(); Sin(LocalTensor<float>(TPosition::VECOUT, 0, 8), LocalTensor<float>(TPosition::VECIN, 32, 8), 8); }
  CASE(InPlace) Sin(a, a, 64);
  CASE(FloorInPlace) Floor(a, a, 64);
  CASE(FloorShifted) Floor(a, a[8], 64);
  CASE(TruncInPlace) Trunc(a, a, 64);
  CASE(SpaceOnSource) Sin(y, a, r.At<uint8_t>(0), 64);
  CASE(SpaceAfterwards) Sin(y, a, r.At<uint8_t>(5), 64);
  CASE(Reused) Sin<float, true>(y, a, tmp, 64);
  CASE(ReusedByReduce) ReduceSum<float, Pattern::Reduce::AR, true>(y, a, tmp, n, true);
  CASE(Misaligned) Sin(y, a[1], 64);
  CASE(TooMany) Sin(y, a, 4097);
  CASE(Integers) Sin(r.At<int32_t>(4), r.At<int32_t>(0), 64);
  CASE(Newer) Rint(y, a, 64);
  CASE(Configured) Sin<float, false, kReduced>(y, a, 64);
  CASE(Sign) Sign(y, a, n[0]);
  CASE(Ragged) Sum(y, a, {2, 5, 5});
  CASE(Mismatched) Broadcast<float, 2, 1>(y, a, n, n + 2);
  CASE(Unordered) { Sin(y, a, 64); y.GetValue(0) > 2 ? Trap() : void(); }
  CASE(Chained) { Abs(b, a, 64); Sin(y, b, 64); Sin(z, y, 64); Abs(w, z, 64); }
  CASE(Masked) { SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(5); Sin(y, a, 64); Abs<float, false>(z, a, MASK_PLACEHOLDER, 1, {}); SetMaskNorm(); ResetMask(); }
  CASE(Stack) { Leave(n[0]); Duplicate(Popped(), 3.f, 8); PipeBarrier<PIPE_V>(); Adds(y, Popped(), float(Popped().GetSize()), 8); }
  CASE(StackAcross) { Duplicate(Popped(), 3.f, 8); Sin(z, a, 64); Abs(y, Popped(), 8); }
}
// clang-format on
