// Vector functions.
#include "rig.h"

using namespace AscendC::Reg;

using Floats = RegTensor<float>;

__ubuf__ float* At(const LocalTensor<float>& tensor) {
  return reinterpret_cast<__ubuf__ float*>(tensor.GetPhyAddr());
}

MaskReg First(uint32_t count) { return UpdateMask<float>(count); }

void Output(Rig& r, const LocalTensor<float>& tensor) {
  Order<HardEvent::V_MTE3>();
  DataCopy(r.y, tensor, kCount);  // output
}

void load_before_its_copy_ends(Rig& r) {
  const auto x = r.Blank(), y = r.Blank();
  DataCopy(x, r.x, kCount);  // earlier
  if (r.mended) Order<HardEvent::MTE2_V>();
  __VEC_SCOPE__ {
    Floats a;
    LoadAlign(a, At(x));  // here
    StoreAlign(At(y), a, First(kCount));
  }
}

// Only the lanes that are stored count as read.
void copy_over_loaded_lanes(Rig& r) {
  const auto x = r.Ones(), y = r.Blank();
  __VEC_SCOPE__ {
    Floats a;
    LoadAlign(a, At(x));  // earlier
    Exp(a, a, First(kCount));
    StoreAlign(At(y), a, First(r.mended ? 32 : 33));
  }
  DataCopy(x[32], r.x, 32);  // here
}

void copy_before_its_store_ends(Rig& r) {
  const auto y = r.Blank();
  __VEC_SCOPE__ {
    Floats a;
    Duplicate(a, 1);
    StoreAlign(At(y), a, First(kCount));  // earlier
  }
  if (r.mended) Order<HardEvent::V_MTE3>();
  DataCopy(r.y, y, kCount);  // here
}

void load_after_a_store(Rig& r) {
  const auto x = r.Blank(), y = r.Blank();
  __VEC_SCOPE__ {
    Floats a, b;
    Duplicate(a, 1);
    StoreAlign(At(x), a, First(kCount));  // earlier
    LoadAlign(a, At(x));                  // The same register needs no barrier.
    StoreAlign(At(y), a, First(8));
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>();
    if (r.mended) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    LoadAlign(b, At(x));  // here
    StoreAlign(At(y), b, First(kCount));
  }
}

void store_after_a_load(Rig& r) {
  const auto x = r.Ones(), y = r.Blank();
  __VEC_SCOPE__ {
    Floats a, b;
    LoadAlign(a, At(x));  // earlier
    Duplicate(b, 2);
    if (r.mended) Add(b, b, a, First(kCount));  // Now the store has to wait for the load.
    StoreAlign(At(x), b, First(kCount));        // here
    StoreAlign(At(y), a, First(kCount));
  }
}

void store_after_a_store(Rig& r) {
  const auto y = r.Blank();
  __VEC_SCOPE__ {
    Floats a, b;
    Duplicate(a, 1);
    Duplicate(b, 2);
    StoreAlign(At(y), a, First(kCount));  // earlier
    if (r.mended) LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
    StoreAlign(At(y), b, First(1));  // here
  }
}

void scalar_load_after_a_store(Rig& r) {
  __ubuf__ float* y = At(r.Blank());
  __VEC_SCOPE__ {
    Floats a;
    Duplicate(a, 1);
    StoreAlign(y, a, First(1));  // earlier
    if (r.mended) LocalMemBar<MemType::VEC_STORE, MemType::SCALAR_LOAD>();
    Duplicate(a, *y);  // here
  }
}

void tail_reaches_a_sum(Rig& r) {
  const auto x = r.Ones(8), y = r.Blank();
  __VEC_SCOPE__ {
    Floats a;
    LoadAlign(a, At(x));  // tail
    ReduceSum(a, a, First(r.mended ? 8 : 9));
    StoreAlign(At(y), a, First(kCount));
  }
  Output(r, y);
}

void unwritten_ub_decides_a_select(Rig& r) {
  TBuf<TPosition::VECCALC> buffer;
  r.pipe.InitBuffer(buffer, kCount * sizeof(float));  // blank
  const auto x = buffer.Get<float>(), y = r.Blank();
  Duplicate(x, 1.0f, 8);
  __VEC_SCOPE__ {
    Floats a, one;
    MaskReg positive;
    LoadAlign(a, At(x));  // fetch
    Duplicate(one, 1);
    Compares<float, CMPMODE::GT>(positive, a, 0, First(kCount));
    if (r.mended) And(positive, positive, positive, First(8));
    Select(a, one, one, positive);
    StoreAlign(At(y), a, First(kCount));
  }
  Output(r, y);
}

void sum_into_a_fresh_register(Rig& r) {
  const auto y = r.Ones();
  __VEC_SCOPE__ {
    Floats sum;
    if (r.mended) Duplicate(sum, 0);
    Adds(sum, sum, 1, First(kCount));  // fresh
    StoreAlign(At(y), sum, First(kCount));
  }
  Output(r, y);
}

// The same Div first meets an unwritten register, which is not the reason.
void quotient_of_a_division_by_zero(Rig& r) {
  const auto y = r.Blank();
  __VEC_SCOPE__ {
    RegTensor<int32_t> fresh, a, b, quotient;
    Duplicate(a, 6);
    Duplicate(b, int32_t{r.mended});
    for (int32_t lap = 0; lap < 2; ++lap) {
      Div(quotient, lap ? a : fresh, b, First(lap * kCount));  // zero
    }
    StoreAlign((__ubuf__ int32_t*)At(y), quotient, First(kCount));
  }
  Output(r, y);
}

void gather_by_an_unwritten_index(Rig& r) {
  const auto x = r.Ones();
  __VEC_SCOPE__ {
    Floats a;
    RegTensor<uint32_t> index;
    Duplicate<uint32_t, MaskMergeMode::MERGING>(index, 0, First(8));  // earlier
    Gather(a, At(x), index, First(r.mended ? 8 : 9));                 // here
  }
}

void store_past_its_buffer(Rig& r) {
  const auto y = r.Blank(8);
  __VEC_SCOPE__ {
    Floats a;
    Duplicate(a, 1);
    StoreAlign(At(y), a, First(r.mended ? 8 : 9));  // here
  }
}

void misaligned_load(Rig& r) {
  const auto x = r.Ones();
  __VEC_SCOPE__ {
    Floats a;
    LoadAlign(a, At(x) + (r.mended ? 8 : 4));  // here
  }
}

void load_from_global_memory(Rig& r) {
  const auto x = r.Ones();
  __VEC_SCOPE__ {
    Floats a;
    LoadAlign(a, r.mended ? At(x) : r.x.GetPhyAddr());  // here
  }
}

void unaligned_load_not_begun(Rig& r) {
  const auto x = r.Ones(2 * kCount), y = r.Blank();
  __VEC_SCOPE__ {
    Floats a;
    UnalignRegForLoad held;
    if (r.mended) LoadUnAlignPre(held, At(x) + 1);
    LoadUnAlign(a, held, At(x) + 1);  // unbegun
    StoreAlign(At(y), a, First(kCount));
  }
  Output(r, y);
}

void unaligned_store_not_ended(Rig& r) {
  __ubuf__ float* y = At(r.Blank());
  __VEC_SCOPE__ {
    Floats a;
    UnalignRegForStore held;
    Duplicate(a, 1);
    StoreUnAlign(y, a, held, 11);  // here
    if (r.mended) StoreUnAlignPost(y, held, 0);
  }
}

__simd_vf__ inline void Nothing() {}

void registers_on_the_910b(Rig& r) {
  if (r.mended) return;
  asc_vf_call<Nothing>();  // here
}

void registers_outside_a_function(Rig& r) {
  Floats a;
  if (!r.mended) Duplicate(a, 1);  // here
}

void tensor_call_inside_a_function(Rig& r) {
  const auto x = r.Blank();
  __VEC_SCOPE__ {
    if (!r.mended) Duplicate(x, 1.0f, kCount);  // here
  }
}

void bfloat16_times_a_scalar(Rig& r) {
  __VEC_SCOPE__ {
    RegTensor<bfloat16_t> a;
    Duplicate(a, 1);
    if (!r.mended) Muls(a, a, 2, First(1));  // here
  }
}

void cast_that_registers_lack(Rig& r) {
  __VEC_SCOPE__ {
    Floats a;
    RegTensor<int8_t> b;
    Duplicate(a, 1);
    if (!r.mended) Cast(b, a, First(1));  // here
  }
}

void merging_sum_with_a_scalar(Rig& r) {
  __VEC_SCOPE__ {
    Floats a;
    Duplicate(a, 1);
    Add<float, MaskMergeMode::MERGING>(a, a, a, First(1));
    if (!r.mended) Adds<float, float, MaskMergeMode::MERGING>(a, a, 1, First(1));  // here
  }
}

void merging_cast(Rig& r) {
  static constexpr CastTrait kTrait{RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::MERGING,
                                    RoundMode::CAST_RINT};
  __VEC_SCOPE__ {
    Floats a;
    RegTensor<half> b;
    Duplicate(a, 1);
    if (!r.mended) Cast<half, float, kTrait>(b, a, First(1));  // here
  }
}

void zeroing_move(Rig& r) {
  __VEC_SCOPE__ {
    Floats a;
    Duplicate(a, 1);
    if (!r.mended) Move<float, MaskMergeMode::ZEROING>(a, a, First(1));  // here
  }
}

void sums_of_wide_blocks(Rig& r) {
  __VEC_SCOPE__ {
    RegTensor<int64_t> a;
    Duplicate(a, 1);
    if (!r.mended) ReduceDataBlock(a, a, First(2));  // here
  }
}

void merging_product(Rig& r) {
  __VEC_SCOPE__ {
    Floats a;
    Duplicate(a, 1);
    if (!r.mended) Mul<float, MaskMergeMode::MERGING>(a, a, a, First(1));  // here
  }
}

void squeeze_of_wide_lanes(Rig& r) {
  __VEC_SCOPE__ {
    RegTensor<int64_t> a;
    Duplicate(a, 1);
    if (!r.mended) Squeeze(a, a, First(2));  // here
  }
}

ENTRY
