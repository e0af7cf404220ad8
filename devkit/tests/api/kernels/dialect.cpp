// The compiler's own names, Std's containers, and a queue's calls on a TBuf.
#include "adv_api/math/power.h"
#include "arena.h"
#include "basic_api/kernel_operator_list_tensor_intf.h"
#include "basic_api/kernel_vec_intf.h"

static_assert(sizeof(ListTensorDesc) > 0);

using Triple = Std::tuple<uint32_t, float, LocalTensor<float>>;
static_assert(Std::tuple_size_v<const Triple> == 3 && Std::Int<3>() == 3);
static_assert(Std::IsSame<Std::tuple_element<1, const Triple>::type, const float>::value);
static_assert(Std::is_same_v<TypeFromId<DT_BF16>::type, bfloat16_t>);
static_assert(Std::get<1>(Std::make_tuple(1, 2, 3)) == 2);

template <typename Tuple, size_t... index>
void Store(const LocalTensor<float>& d, Tuple values, Std::index_sequence<index...>) {
  (d.SetValue(index, Std::get<index>(values)), ...);
}

void Spread(LocalTensor<float> d, float value) { Duplicate(d, value, 8); }

// g++ 12 crashes on this as C++17.
template <typename T>
void WithOwnConfig(Arena& r) {
  static constexpr DivConfig kExact{DivAlgo::PRECISION_0ULP_FTZ_FALSE};
  Div<float, kExact>(r.At<float>(0), r.At<float>(1), r.At<float>(2), r.lanes);
}

// These names are the kernel's to take.
using complex64 = uint64_t;
struct TBufPool {};
static_assert(sizeof(complex64) + sizeof(TBufPool) == 9);

void Run(Arena& r) {
  CALL(own_config) WithOwnConfig<int>(r);
  const auto d = r.At<float>(0), a = r.At<float>(1);
  CALL(tuples) {
    Triple triple = Std::make_tuple(7, 2.5, a);
    Std::get<0>(triple) += 1;
    int32_t first;
    float second;
    LocalTensor<float> third;
    Std::tie(first, second, third) = triple;
    Store(d, Std::make_tuple(first, second, third(0)), Std::make_index_sequence<3>());
  }
  CALL(place) {
    __tiling_data_ptr__ Arguments* arguments = &r;
    LocalTensor<int32_t> rest;
    rest.SetAddrWithOffset(a, 8);
    rest.SetBufferLen(16);
    Copy(d.ReinterpretCast<int32_t>(), rest, arguments->lanes);
  }
  CALL(utilities) {
    AscendCUtils::SetOverflow(r.mode);
    AscendCUtils::SetMask<half>(r.lanes);
    Muls<half, false>(r.At<half>(0), r.At<half>(1), 30000, MASK_PLACEHOLDER, 1, {});
    AscendCUtils::ResetMask();
  }
  CALL(volatiles) {
    static_assert(std::is_trivially_copyable_v<half> && std::is_trivial_v<bfloat16_t>);
    volatile half* const x = (half*)r.At<half>(1).GetPhyAddr();
    volatile half* const y = (half*)r.At<half>(0).GetPhyAddr();
    const half first = x[0];
    y[0] = first, y[1] = x[1], y[2] = 2 * static_cast<float>(x[2]);
  }
  CALL(engines) {
    Async<EngineType::AIV, Spread>(d, 3.0f);
    Async<EngineType::AIC, Spread>(d, 4.0f);
  }
  CALL(tbuf) {
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, 256);
    LocalTensor<float> tile = buffer.AllocTensor<float>();
    Muls(tile, a, 2.0f, 64);
    if (r.mode) {
      buffer.EnQue(tile);
      tile = buffer.DeQue<float>();
    }
    if (r.mode == 2) DataCopy(r.global.ReinterpretCast<float>(), tile, 64);
    Adds(d, tile, 0.0f, 64);
    buffer.FreeTensor(tile);
  }
}
