// Fill, InitGlobalMemory and InitOutput.
#include "rig.h"

void second_value_overwrites_the_first(Rig& r) {
  Fill(r.y, kCount, 1.0f);  // earlier
  if (r.mended) Order<HardEvent::MTE3_V>();
  InitGlobalMemory(r.y[kCount], kCount, 2.0f);  // here
}

// One value may be filled twice with nothing between.
void copy_in_over_the_value(Rig& r) {
  Fill(r.workspace, 8, 3.0f);
  Fill(r.y, kCount + 1, 3.0f);  // earlier
  if (r.mended) Order<HardEvent::MTE3_MTE2>();
  DataCopy(r.Blank(), r.x, kCount);  // here
}

void fill_after_a_buffer(Rig& r) {
  if (!r.mended) r.Blank();  // earlier
  Fill(r.y, kCount, 1.0f);   // here
}

void fill_of_bytes_on_the_910b(Rig& r) {
  if (!r.mended) Fill(r.y.ReinterpretCast<int8_t>(), kCount, 1);  // here
  if (r.mended) Fill(r.y.ReinterpretCast<int16_t>(), kCount, 1);
}

void copy_out_over_an_older_fill(Rig& r) {
  const auto a = r.Ones();
  InitOutput(r.y, kElements);  // earlier
  if (r.mended) PipeBarrier<PIPE_MTE3>();
  DataCopy(r.y, a, kCount);  // here
}

void older_fill_with_no_ub_left(Rig& r) {
  r.Blank<uint8_t>(253952 - 32 * r.mended);
  InitOutput(r.y, kElements, 5.0f);  // here
}

void fill_under_atomics(Rig& r) {
  SetAtomicAdd<float>();  // earlier
  if (r.mended) SetAtomicNone();
  Fill(r.y, kCount, 0.0f);  // here
  SetAtomicNone();
}

void fill_past_the_output(Rig& r) {
  Fill(r.y[3], r.mended ? 5 : kElements, 7.0f);  // here
}

ENTRY
