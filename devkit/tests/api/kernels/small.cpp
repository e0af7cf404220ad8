// The types of 8 bits and of 4, and complex numbers. The scalar's bytes are the two types' places
// in checker::Type, whether to saturate, and the RegLayout.
#include "arena.h"

using Reg::RegLayout;

template <RegLayout layout, RoundMode mode>
constexpr Reg::CastTrait kTrait{layout, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING, mode};

template <typename T>
using InRegister = Std::conditional_t<Std::is_same_v<T, int4b_t>, int4x2_t, T>;

// `work` gets the destination and two sources, and the mask that the last stretch holds.
template <typename To, typename From, typename Work>
void OnRegisters(Arena& r, Work work) {
  __VEC_SCOPE__ {
    Reg::RegTensor<To> d;
    Reg::RegTensor<From> a, b;
    Reg::MaskReg mask;
    Reg::LoadAlign(a, (From*)r.At<From>(1).GetPhyAddr());
    Reg::LoadAlign(b, (From*)r.At<From>(2).GetPhyAddr());
    Reg::LoadAlign(mask, (uint8_t*)r.At<uint8_t>(3).GetPhyAddr());
    work(d, a, b, mask);
    Reg::StoreAlign((To*)r.At<To>(0).GetPhyAddr(), d, Reg::CreateMask<uint8_t>());
  }
}

template <typename To, typename From, RoundMode mode = RoundMode::UNKNOWN>
void Convert(Arena& r) {
  const auto* const given = reinterpret_cast<const uint8_t*>(&r.scalar);
  if (given[0] != int(checker::kTypeOf<To>) || given[1] != int(checker::kTypeOf<From>)) return;
  if (given[2]) SetCtrlSpr<48, 48>(0);
  if (given[2] == 2) SetCtrlSpr<50, 50>(1);
  CALL(Cast) {
    if (r.form == kCount) return Cast(r.At<To>(0), r.At<From>(1), RoundMode(r.mode), r.lanes);
    MASKED((Cast<To, From>), (Cast<To, From, false>),
           (r.At<To>(0), r.At<From>(1), RoundMode(r.mode)), (r.repeats, r.Unary()))
  }
  CALL(register_cast) {
    using T = InRegister<To>;
    using U = InRegister<From>;
    OnRegisters<T, U>(r, [](auto& d, auto& a, auto&, auto& mask) {
      Reg::Cast<T, U, kTrait<RegLayout::ONE, mode>>(d, a, mask);
    });
  }
}

template <typename Small, typename Wide, RoundMode mode = RoundMode::CAST_RINT>
void BothWays(Arena& r) {
  Convert<Small, Wide, mode>(r);
  Convert<Wide, Small>(r);
}

template <typename T>
void Arithmetic(Arena& r) {
  const auto d = r.At<T>(0), a = r.At<T>(1), b = r.At<T>(2);
  Add(d, a, b, 32);
  Sub(d[32], a, b, 32);
  Mul(d[64], a, b, 32);
  Div(d[96], a, b, 32);
  Muls(d[128], a, T(2, -1), 32);
  Duplicate(d[160], 3, 32);
}

void Run(Arena& r) {
  BothWays<int4b_t, half>(r);
  BothWays<int4b_t, int16_t>(r);
  BothWays<fp4x2_e2m1_t, bfloat16_t>(r);
  BothWays<fp4x2_e1m2_t, bfloat16_t>(r);
  BothWays<fp8_e4m3fn_t, float>(r);
  BothWays<fp8_e5m2_t, float>(r);
  BothWays<hifloat8_t, float, RoundMode::CAST_ROUND>(r);
  BothWays<hifloat8_t, half, RoundMode::CAST_ROUND>(r);
  BothWays<fp8_e8m0_t, bfloat16_t>(r);
  BothWays<complex32, complex64>(r);
  CALL(arithmetic) r.mode ? Arithmetic<complex64>(r) : Arithmetic<complex32>(r);
  CALL(register_product) {
    OnRegisters<complex64, complex64>(
        r, [](auto& d, auto& a, auto& b, auto& mask) { Reg::Mul(d, a, b, mask); });
  }
  CALL(copies) {
    const auto x = r.global[kStretch].ReinterpretCast<int4b_t>();
    DataCopy(r.At<int4b_t>(0)[64], x[6], 128);
    DataCopyPad(r.At<fp8_e5m2_t>(0), x.ReinterpretCast<fp8_e5m2_t>(), {1, 30, 0, 0, 0},
                {true, 0, 2, 1.5f});
    r.At<uint32_t>(0).SetValue(24, r.At<int4b_t>(3).GetSize());
  }
  CALL(scalars) {
    const float values[] = {Cast(fp8_e4m3fn_t(2.3f)), ToFloat(hifloat8_t(-19.0f)), int4b_t(-3),
                            Cast(r.At<fp8_e5m2_t>(1).GetValue(1))};
    for (int i = 0; i < 4; ++i) r.At<float>(0).SetValue(i, values[i]);
  }
}
