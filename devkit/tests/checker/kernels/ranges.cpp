// The types and ranges on each call's page.
#include "rig.h"

void wide_padding_value(Rig& r) {
  const DataCopyPadExtParams<int64_t> pad(true, 0, 1, !r.mended);
  DataCopyPad(r.Blank<int64_t>(), r.x.ReinterpretCast<int64_t>(), {1, 24, 0, 0, 0}, pad);  // here
}

void gather_past_its_reach(Rig& r) {
  const auto offsets = r.Blank<uint32_t>(8);
  const auto from = r.Ones<half>(65537), to = r.Blank<half>();
  Duplicate(offsets, (1 << 17) - 2 * r.mended, 8);
  Gather(to, from, offsets, 0, 8);  // here
}

void scatter_past_its_reach(Rig& r) {
  const auto offsets = r.Blank<uint32_t>(8);
  const auto from = r.Ones<int8_t>(), to = r.Blank<int8_t>(65537);
  Duplicate(offsets, (1 << 16) - r.mended, 8);
  Scatter(to, from, offsets, 0, 1);  // here
}

void gather_of_bytes_by_repeats(Rig& r) {
  const auto offsets = r.Blank<uint32_t>(8);
  const auto from = r.Ones<int8_t>(), to = r.Blank<int8_t>();
  Duplicate(offsets, 0, 8);
  if (!r.mended) Gather(to, from, offsets, 0, 8, 1, 8);  // here
  if (r.mended) Gather(to, from, offsets, 0, 8);
}

void negation_without_a_sign(Rig& r) {
  if (!r.mended) Neg(r.Blank<uint64_t>(), r.Ones<uint64_t>(), kCount);  // here
  if (r.mended) Neg(r.Blank<int64_t>(), r.Ones<int64_t>(), kCount);
}

void inverted_floats_on_the_910b(Rig& r) {
  if (!r.mended) Not(r.Blank(), r.Ones(), kCount);  // here
}

void transpose_of_bfloat16(Rig& r) {
  if (!r.mended) Transpose(r.Blank<bfloat16_t>(256), r.Ones<bfloat16_t>(256));  // here
  if (r.mended) Transpose(r.Blank<half>(256), r.Ones<half>(256));
}

void doubles_ordered_against_a_scalar(Rig& r) {
  const auto a = r.Ones().ReinterpretCast<double>();
  Compares(r.Blank<uint8_t>(), a, 1.0, r.mended ? CMPMODE::EQ : CMPMODE::LT, 32);  // here
}

void integers_compared_into_the_register(Rig& r) {
  const auto a = r.Ones();
  const auto b = a.ReinterpretCast<int32_t>();
  if (!r.mended) Compare(b, b, CMPMODE::EQ, kCount, {});  // here
  if (r.mended) Compare(a, a, CMPMODE::EQ, kCount, {});
}

void pattern_of_another_width(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  uint64_t kept;
  if (!r.mended) GatherMask(b, a, r.Ones<uint16_t>(), false, 0, {1, 1, 8, 0}, kept);  // here
  if (r.mended) GatherMask(b, a, r.Ones<uint32_t>(), false, 0, {1, 1, 8, 0}, kept);
}

void copy_stride_too_long(Rig& r) {
  Copy(r.Blank(), r.Ones(), kCount, 1, {1, 1, 4095 + !r.mended, 8});  // here
}

void broadcast_onto_one_block(Rig& r) {
  Brcb(r.Blank(), r.Ones(), 1, {r.mended, 8});  // here
}

void mask_of_zero_on_the_950(Rig& r) {
  WholeReduceSum(r.Blank(), r.Ones(), int32_t{r.mended}, 1, 1, 1, 8);  // here
}

void mask_register_of_zero_on_the_950(Rig& r) {
  const auto a = r.Ones(), b = r.Blank();
  SetVectorMask<float>(r.mended);
  Abs<float, false>(b, a, MASK_PLACEHOLDER, 1, {});  // here
  ResetMask();
}

// The twin makes the empty calls that the 950 does promise.
void empty_scatter(Rig& r) {
  const auto offsets = r.Ones<uint32_t>();
  const auto a = r.Ones(), b = r.Blank();
  if (!r.mended) Scatter(b, a, offsets, 0, 0);  // here
  Gather(b, a, offsets, 0, 0);
  Gather(b, a, offsets, 0, kCount, 0, 8);
  Gatherb(b, a, offsets, 0, {1, 8});
  Abs(b, a, uint64_t{0}, 1, {});
}

void empty_padded_copy_in(Rig& r) {
  if (!r.mended) DataCopyPad(r.Blank(), r.x, {1, 0, 0, 0, 0}, {});  // here
  if (r.mended) ascops::CopyIn(r.Blank(), r.x, 0);
}

void padded_copy_in_of_no_rows(Rig& r) {
  if (!r.mended) DataCopyPad(r.Blank(), r.x, {0, 4, 0, 0, 0}, {});  // here
  if (r.mended) ascops::CopyIn(r.Blank(), r.x, 1, 0);
}

void empty_padded_copy_out(Rig& r) {
  if (!r.mended) DataCopyPad(r.y, r.Ones(), {1, 0, 0, 0, 0});  // here
  if (r.mended) ascops::CopyOut(r.y, r.Ones(), 0);
}

void padded_copy_out_of_no_rows(Rig& r) {
  if (!r.mended) DataCopyPad(r.y, r.Ones(), {0, 4, 0, 0, 0});  // here
  if (r.mended) ascops::CopyOut(r.y, r.Ones(), 1, 0);
}

void copy_of_empty_rows(Rig& r) {
  if (!r.mended) DataCopy(r.Blank(), r.x, DataCopyParams{1, 0, 0, 0});  // here
  if (r.mended) DataCopy(r.Blank(), r.x, 7);
}

void copy_within_of_no_rows(Rig& r) {
  DataCopy(r.Blank(), r.Ones(), DataCopyParams{r.mended, 1, 0, 0});  // here
}

void copy_of_bools_on_the_910b(Rig& r) {
  if (!r.mended) DataCopy(r.Blank<bool>(), r.x.ReinterpretCast<bool>(), kCount);  // here
  if (r.mended) DataCopy(r.Blank<uint8_t>(), r.x.ReinterpretCast<uint8_t>(), kCount);
}

void padded_copy_of_bools_on_the_910b(Rig& r) {
  const DataCopyExtParams row(1, 5, 0, 0, 0);
  if (!r.mended) DataCopyPad(r.Blank<bool>(), r.x.ReinterpretCast<bool>(), row, {});  // here
  if (r.mended) DataCopyPad(r.Blank<int8_t>(), r.x.ReinterpretCast<int8_t>(), row, {});
}

void little_room_for_the_compare_register(Rig& r) {
  const auto a = r.Ones();
  Compare(a, a, CMPMODE::EQ, kCount, {});
  GetCmpMask(r.Blank<uint8_t>(r.mended ? 128 : 96));  // here
}

void mask_register_too_wide(Rig& r) {
  SetVectorMask<float>(64 + !r.mended);  // here
}

void index_beyond_16_bits(Rig& r) {
  const auto a = r.Ones<half>(65537), result = r.Blank<half>();
  a.SetValue(65536 - r.mended, 2);
  ReduceMax(result, a, a, 65537, true);  // here
}

void scalar_inside_the_destination(Rig& r) {
  const auto a = r.Ones(), b = r.Ones();
  Subs(a, a, (r.mended ? b : a)[3], kCount);  // here
}

void sum_into_the_first_source(Rig& r) {
  const auto sum = r.Ones(), a = r.Ones(2 * kCount);
  if (!r.mended) Add(sum, sum, a, kCount, 2, {1, 1, 1, 0, 0, 8});  // here
  if (r.mended) Add(sum, a, sum, kCount, 2, {1, 1, 1, 0, 8, 0});
}

ENTRY
