// Undefined values. y is an output here, so each kernel must write all of it.
#include "rig.h"

void Finish(Rig& r, const LocalTensor<float>& tile) {
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, tile, kElements);
}

void blank_read_as_a_scalar(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 64);  // earlier
  const auto a = buffer.Get<float>();
  a.SetValue(8, 1.0f);
  const float value = a.GetValue(r.mended ? 8 : 9);  // here
  const auto tile = r.Blank(kElements);
  Duplicate(tile, value, kElements);
  Finish(r, tile);
}

// Both copy blank elements one by one. The twin drops them.
void blank_copied_by_the_scalar_unit(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 64);  // earlier
  const auto a = buffer.Get<float>(), tile = r.Ones(2 * kElements);
  a.SetValue(0, 1.0f);
  for (int32_t i = 0; i < 8; ++i) {
    tile.SetValue(kElements - 2 + r.mended + i, a.GetValue(i));  // first
  }
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, tile, kElements);  // here
}

void blank_decides_what_is_stored(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 64);  // earlier
  const auto a = buffer.Get<float>(), tile = r.Ones(2 * kElements);
  a.SetValue(0, 1.0f);
  tile.SetValue(kElements, a.GetValue(!r.mended) > 0 ? 0.0f : 2.0f);  // here
  Finish(r, tile);
}

// The twin does it with integers.
void blank_floats_less_themselves(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, kElements * 4);  // earlier
  const auto a = buffer.Get<float>();
  const auto bits = a.ReinterpretCast<int32_t>();
  if (r.mended) Sub(bits, bits, bits, kElements);
  if (!r.mended) Sub(a, a, a, kElements);  // first
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, a, kElements);  // here
}

void blank_workspace_read_as_a_scalar(Rig& r) {
  if (r.mended) r.workspace.SetValue(0, 1.0f);
  const float value = r.workspace.GetValue(0);  // here
  const auto tile = r.Blank(kElements);
  Duplicate(tile, value, kElements);
  Finish(r, tile);
}

// Both compute on the blank lanes, through two casts. The twin drops them.
void one_blank_lane_reaches_the_output(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 2 * kElements * 4);  // earlier
  const auto a = buffer.Get<float>(), b = r.Blank(2 * kElements);
  const auto narrow = r.Blank<half>(2 * kElements);
  Duplicate(a, 1.0f, kElements - !r.mended);
  Cast(narrow, a, RoundMode::CAST_RINT, 2 * kElements);  // first
  Cast(b, narrow, RoundMode::CAST_NONE, 2 * kElements);
  Mul(b, b, b, 64, 8, {});
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, b, kElements);  // here
}

void second_tensor_at_an_address_is_blank(Rig& r) {
  const LocalTensor<float> a(TPosition::VECCALC, 0, kElements);
  const LocalTensor<float> b(TPosition::VECCALC, kElements * 4, kElements);  // earlier
  Duplicate(r.mended ? b : a, 1.0f, kElements);
  Adds(a, b, 1.0f, kElements);  // first
  Muls(b, a, 2.0f, kElements);
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, b, kElements);  // here
}

void blank_lane_enters_a_sum(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, kCount * 4);  // earlier
  const auto a = buffer.Get<float>(), sums = r.Ones(), tile = r.Ones(kElements);
  Duplicate(a, 1.0f, 60);
  WholeReduceSum(sums, a, r.mended ? 60 : 61, 1, 1, 1, 8);  // first
  Brcb(tile, sums, 1, {});
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, tile, kElements);  // here
}

void accumulator_never_zeroed(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, kElements * 4);  // earlier
  const auto sum = buffer.Get<float>(), a = r.Ones(kElements);
  r.mended ? Mul(sum, a, a, kElements) : MulAddDst(sum, a, a, kElements);  // first
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, sum, kElements);  // here
}

void tail_left_from_the_last_tile(Rig& r) {
  OutQueue queue;
  r.pipe.InitBuffer(queue, 1, kCount * 4);
  for (int32_t at = 0; at < kElements; at += kCount) {
    const auto a = queue.AllocTensor<float>();  // earlier
    Duplicate(a, 1.0f, at == 0 || r.mended ? kCount : kCount - 1);
    queue.EnQue(a);
    DataCopy(r.y[at], queue.DeQue<float>(), kCount);  // here
    queue.FreeTensor(a);
  }
}

void temporary_read_after_its_drop(Rig& r) {
  const auto a = r.Ones(kElements);
  if (!r.mended) ascops::Forget(a);  // earlier
  DataCopy(r.y, a, kElements);       // here
}

void padding_without_is_pad(Rig& r) {
  const auto a = r.Blank(kElements);
  DataCopyPad(a, r.x, {1, (kElements - 2) * 4, 0, 0, 0}, {r.mended, 0, 2, 0.0f});  // earlier
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, a, kElements);  // here
}

void blank_workspace_copied_to_the_output(Rig& r) {
  const auto a = r.Ones(kElements);
  DataCopy(r.workspace, a, r.mended ? kElements : kElements - 8);
  PipeBarrier<PIPE_ALL>();
  DataCopy(a, r.workspace, kElements);  // first
  PipeBarrier<PIPE_ALL>();
  DataCopy(r.y, a, kElements);  // here
}

void added_to_a_blank_output(Rig& r) {
  const auto a = r.Ones(kElements);
  if (r.mended) Finish(r, a);
  PipeBarrier<PIPE_MTE3>();
  SetAtomicAdd<float>();
  DataCopy(r.y, a, kElements);  // here
  SetAtomicNone();
}

void tail_rounded_away(Rig& r) {
  const auto a = r.Ones(kElements);
  DataCopyPad(r.y, a, {1, 4, 0, 0, 0});
  if (r.mended) DataCopyPad(r.y[1], a, {1, (kElements - 1) * 4, 0, 0, 0});
  if (!r.mended) DataCopy(r.y[1], a, kElements - 1);
}

ENTRY
