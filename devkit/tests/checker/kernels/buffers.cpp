// UB, queues, bounds and parameters.
#include "rig.h"

void more_ub_than_the_910b_has(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 196608 + !r.mended);  // here
}

void select_with_ub_full_on_the_910b(Rig& r) {
  const auto a = r.Ones();
  const auto bits = a.ReinterpretCast<uint8_t>();
  r.Blank<uint8_t>(188416 - kCount * 4 + 1);  // earlier
  const auto mode = r.mended ? SELMODE::VSEL_CMPMASK_SPR : SELMODE::VSEL_TENSOR_TENSOR_MODE;
  Select(a, bits, a, a, mode, kCount);  // here
}

void ub_filled_after_a_select(Rig& r) {
  const auto a = r.Ones();
  Select(a, a.ReinterpretCast<uint8_t>(), a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);  // earlier
  r.Blank<uint8_t>(188416 - kCount * 4 + !r.mended);                                      // here
}

// Neither has a race.
void queue_for_scratch(Rig& r) {
  const auto pass_through = [&](auto& queue) {
    for (int32_t at = 0; at < kElements; at += kCount) {
      auto a = queue.template AllocTensor<float>();
      DataCopy(a, r.x[at], kCount);
      queue.EnQue(a);
      DataCopy(r.y[at], queue.template DeQue<float>(), kCount);
      queue.FreeTensor(a);
    }
  };
  TQue<TPosition::VECCALC, 1> odd;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> listed;
  if (!r.mended) r.pipe.InitBuffer(odd, 1, kCount * 4);  // here
  if (r.mended) r.pipe.InitBuffer(listed, 1, kCount * 4);
  r.mended ? pass_through(listed) : pass_through(odd);
}

void too_many_buffers(Rig& r) {
  for (int i = 0; i < 64 + !r.mended; ++i) r.Blank(8);  // here
}

void vector_past_its_buffer(Rig& r) {
  const auto a = r.Blank(), next = r.Blank();
  Duplicate(a, 1.0f, kCount + !r.mended);  // here
}

void vector_past_its_tensor(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 1024);
  Duplicate(buffer.Get<float>(r.mended ? 16 : 8), 1.0f, 16);  // here
}

void part_outside_its_buffer(Rig& r) {
  TBuf<> buffer;
  r.pipe.InitBuffer(buffer, 64);
  buffer.GetWithOffset<float>(8, r.mended ? 32 : 64);  // here
}

void repeat_stride_past_the_buffer(Rig& r) {
  const auto a = r.Ones(2 * kCount), b = r.Blank(2 * kCount);
  Add(b, a, a, kCount, 2, {1, 1, 1, 8, 8, r.mended ? 8 : 9});  // here
}

void padding_past_the_buffer(Rig& r) {
  const DataCopyPadExtParams<float> pad(true, 0, r.mended ? 1 : 2, 0.0f);
  DataCopyPad(r.Blank(8), r.x, {1, 7 * 4, 0, 0, 0}, pad);  // here
}

void scalar_index_below_zero(Rig& r) {
  r.Blank().SetValue(r.mended - 1, 1.0f);  // here
}

void reduction_scratch_too_small(Rig& r) {
  const auto a = r.Ones(9 * kCount), sum = r.Blank();
  ReduceSum(sum, a, r.Blank(r.mended ? 9 : 8), 9 * kCount);  // here
}

void misaligned_operand(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  Adds(b, a[r.mended ? 8 : 4], 1.0f, 8);  // here
}

void misaligned_copy(Rig& r) {
  DataCopyPad(r.y, r.Ones()[r.mended ? 0 : 1], {1, 4, 0, 0, 0});  // here
}

void repeats_that_wrap(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  Add(b, a, a, kCount, 255 + !r.mended, {1, 1, 1, 0, 0, 0});  // here
}

void stride_that_wraps(Rig& r) {
  const BinaryRepeatParams params(1, 1, 1, 255 + !r.mended, 8, 8);  // here
}

void mask_too_wide(Rig& r) {
  const auto a = r.Ones(2 * kCount);
  Add(a, a, a, 64 + !r.mended, 1, {});  // here
}

void too_many_rows(Rig& r) {
  const DataCopyExtParams same_row(r.mended ? 4095 : 4096, 4, -4, 0, 0);
  DataCopyPad(r.Blank(8 * 4096), r.x, same_row, {});  // here
}

void length_in_elements(Rig& r) {
  DataCopyPad(r.y, r.Ones(), {1, r.mended ? 7 * 4 : 7, 0, 0, 0});  // here
}

void negative_stride_on_the_910b(Rig& r) {
  DataCopyPad(r.Blank(), r.x, {2, 32, r.mended ? 0 : -32, 0, 0}, {});  // here
}

void count_of_zero_on_the_950(Rig& r) {
  Duplicate(r.Blank(), 1.0f, r.mended);  // here
}

void bfloat16_arithmetic_on_the_910b(Rig& r) {
  const auto a = r.Ones<bfloat16_t>();
  if (!r.mended) Add(a, a, a, kCount);  // here
  if (r.mended) Cast(r.Blank(), a, RoundMode::CAST_NONE, kCount);
}

void cast_to_bfloat16_without_rounding(Rig& r) {
  const RoundMode mode = r.mended ? RoundMode::CAST_RINT : RoundMode::CAST_NONE;
  Cast(r.Blank<bfloat16_t>(), r.Ones(), mode, kCount);  // here
}

void destination_ahead_of_source(Rig& r) {
  const auto a = r.Ones(2 * kCount);
  Adds(a[r.mended ? 0 : 8], a, 1.0f, kCount);  // here
}

void widening_in_place(Rig& r) {
  const auto narrow = r.Ones<half>(2 * kCount);
  const auto wide = r.mended ? r.Blank() : narrow.ReinterpretCast<float>();
  Cast(wide, narrow, RoundMode::CAST_NONE, kCount);  // here
}

void repeat_reads_the_last_result(Rig& r) {
  const auto a = r.Ones(3 * kCount);
  // The twin accumulates, which is the exception.
  if (r.mended) Add(a, a[kCount], a, kCount, 2, {1, 1, 1, 0, 8, 0});
  if (!r.mended) Add(a[kCount], a, a, kCount, 2, {});  // here
}

void read_past_the_input(Rig& r) {
  DataCopy(r.Blank(), r.x[kElements - kCount + !r.mended], kCount);  // here
}

void write_before_the_output(Rig& r) {
  DataCopy(r.y[r.mended - 1], r.Ones(), kCount);  // here
}

void offset_that_overflowed(Rig& r) {
  r.y.SetValue(r.mended ? 0 : uint64_t{1} << 44, 1.0f);  // here
}

void raw_pointer_past_the_output(Rig& r) {
  r.y.GetPhyAddr()[kElements - r.mended] = 1.0f;  // here
}

void memset_past_the_output(Rig& r) {
  __builtin_memset(r.y.GetPhyAddr(), 0, 4 * (kElements + !r.mended));  // here
}

void global_tensor_never_set(Rig& r) {
  const GlobalTensor<float> unset;
  DataCopy(r.Blank(), r.mended ? r.x : unset, kCount);  // here
}

void write_to_an_input(Rig& r) {
  DataCopy(r.mended ? r.y : r.x, r.Ones(), kCount);  // here
}

void queue_never_initialised(Rig& r) {
  InQueue queue;
  if (r.mended) r.pipe.InitBuffer(queue, 1, 32);
  queue.FreeTensor(queue.AllocTensor<float>());  // here
}

void buffer_never_initialised(Rig& r) {
  TBuf<> buffer;
  if (r.mended) r.pipe.InitBuffer(buffer, 32);
  Duplicate(buffer.Get<float>(), 1.0f, 8);  // here
}

void no_buffer_free(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1 + r.mended, 32);
  const auto a = queue.AllocTensor<float>();  // earlier
  const auto b = queue.AllocTensor<float>();  // here
  queue.FreeTensor(a);
  queue.FreeTensor(b);
}

void nine_tensors_in_use(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 9, 32);
  LocalTensor<float> held[9];
  for (int i = r.mended; i < 9; ++i) held[i] = queue.AllocTensor<float>();  // here
  for (int i = r.mended; i < 9; ++i) queue.FreeTensor(held[i]);
}

void queue_too_shallow(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 2, 32);
  queue.EnQue(queue.AllocTensor<float>());
  if (r.mended) queue.FreeTensor(queue.DeQue<float>());
  queue.EnQue(queue.AllocTensor<float>());  // here
  queue.FreeTensor(queue.DeQue<float>());
}

void dequeue_of_nothing(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  if (r.mended) queue.EnQue(queue.AllocTensor<float>());
  queue.FreeTensor(queue.DeQue<float>());  // here
}

void use_while_queued(Rig& r) {
  OutQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();
  Duplicate(a, 1.0f, 8);
  queue.EnQue(a);  // earlier
  if (r.mended) queue.DeQue<float>();
  DataCopy(r.y, a, 8);  // here
  queue.FreeTensor(a);
}

void freed_to_another_queue(Rig& r) {
  InQueue queue, other;
  r.pipe.InitBuffer(queue, 1, 32);
  r.pipe.InitBuffer(other, 1, 32);
  (r.mended ? queue : other).FreeTensor(queue.AllocTensor<float>());  // here
}

void never_freed(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();  // here
  if (r.mended) queue.FreeTensor(a);
}

void used_after_free(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();
  if (!r.mended) queue.FreeTensor(a);  // earlier
  Duplicate(a, 1.0f, 8);               // here
  queue.FreeTensor(a);
}

void freed_twice(Rig& r) {
  InQueue queue;
  r.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();
  queue.FreeTensor(a);                 // earlier
  if (!r.mended) queue.FreeTensor(a);  // here
}

void abort_called(Rig& r) {
  if (!r.mended) __builtin_trap();  // here
}

ENTRY
