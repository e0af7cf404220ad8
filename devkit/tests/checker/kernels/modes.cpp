// Modes that are left on, or that contradict a call.
#include "rig.h"

void atomics_left_on(Rig& r) {
  const auto a = r.Ones();
  SetAtomicMax<float>();  // earlier
  DataCopy(r.y[kCount], a, kCount);
  SetAtomicAdd<float>();  // here
  DataCopy(r.y, a, kCount);
  if (r.mended) SetAtomicNone();
}

void counter_left_on(Rig& r) {
  SetMaskCount();  // here
  if (r.mended) SetMaskNorm();
}

// Only the call that set the bit is named.
void control_bit_left_changed(Rig& r) {
  const int64_t before = GetCtrlSpr<48, 48>();
  SetCtrlSpr<53, 53>(1);
  SetCtrlSpr<48, 48>(!before);  // here
  ResetCtrlSpr<53, 53>();
  if (r.mended) SetCtrlSpr<48, 48>(before);
}

void repeats_in_counter_mode(Rig& r) {
  const auto a = r.Ones(kElements);
  SetMaskCount();                                          // earlier
  Adds(a, a, 1.0f, r.mended ? kElements : kCount, 4, {});  // here
  SetMaskNorm();
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, a, kElements);
}

void count_in_normal_mode(Rig& r) {
  const auto a = r.Ones();
  SetVectorMask<float, MaskMode::COUNTER>(8);  // earlier
  if (r.mended) SetMaskCount();
  Abs<float, false>(a, a, MASK_PLACEHOLDER, 1, {});  // here
  SetMaskNorm();
}

void lanes_in_counter_mode(Rig& r) {
  const auto a = r.Ones();
  SetMaskCount();
  SetVectorMask<float>(4);  // earlier
  if (r.mended) SetVectorMask<float>(0, 4);
  Abs<float, false>(a, a, MASK_PLACEHOLDER, 1, {});  // here
  SetMaskNorm();
}

void atomic_of_another_type(Rig& r) {
  const auto a = r.Ones();
  if (!r.mended) SetAtomicAdd<half>();  // earlier
  if (r.mended) SetAtomicAdd<float>();
  DataCopy(r.y, a, kCount);  // here
  SetAtomicNone();
}

void control_bit_that_the_910b_lacks(Rig& r) {
  if (!r.mended) SetCtrlSpr<59, 59>(0);  // here
  if (r.mended) SetSaturationFlag<SaturationMode::CAST>(true);
}

void saturation_flag_on_the_950(Rig& r) {
  if (!r.mended) SetSaturationFlag<SaturationMode::CAST>(true);  // here
  if (r.mended) SetCtrlSpr<59, 59>(0);
}

void control_value_too_wide(Rig& r) {
  SetCtrlSpr<60, 60>(r.mended ? 1 : 2);  // here
}

ENTRY
