// Objects that run on the cube core. Each mistake is made only if the case is `faulty`.
#define ASCENDC_CUBE_ONLY
#include "plain.h"

using Usual = Matmul<Halves, Halves, Floats>;

__aicore__ void int8(const Rig& r) { Plain<int8_t, int32_t, int32_t>(r); }

// With `atomic` as its way of rounding.
__aicore__ void hf32(const Rig& r) {
  Matmul<Floats, Floats, Floats> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.SetHF32(true, r.atomic);
  mm.IterateAll(r.Share<float, float, float>(mm));
  mm.SetHF32(false);
  mm.IterateAll(At<float>(r.extra));
}

__aicore__ void dequantised(const Rig& r) {
  Matmul<InGm<int8_t>, InGm<int8_t>, Halves, InGm<int32_t>> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  if (!r.faulty) r.scale ? mm.SetQuantScalar(r.scale) : mm.SetQuantVector(At<uint64_t>(r.extra));
  mm.IterateAll(r.Share<int8_t, int32_t, half>(mm));  // dequantised
}

// Each tile, or each step of one, goes packed to a place of its own.
template <const MatmulConfig& config>
__aicore__ void Packed(const Rig& r) {
  Matmul<Halves, Halves, Floats, Floats, config> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  const auto c = r.Share<half, float, float>(mm);
  for (int32_t at = 0; mm.Iterate(); at += r.tiling.baseM * r.tiling.baseN) {
    mm.GetTensorC(c[at], 0, true);
  }
}

constexpr MatmulConfig kPartial = [] {
  MatmulFuncParams params;
  params.isPartialOutput = true;
  return GetMMConfig<MatmulConfigMode::CONFIG_MDL>(params);
}();
__aicore__ void tiles(const Rig& r) { Packed<CFG_NORM>(r); }
__aicore__ void steps(const Rig& r) { Packed<kPartial>(r); }

// The two halves of k, added in L0C.
__aicore__ void partial_sums(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  const int32_t k = r.tiling.Ka / 2;
  mm.SetTail(-1, -1, k);
  for (int32_t part = 0; part < 2; ++part) {
    mm.SetTensorA(At<half>(r.a, part * k));
    mm.SetTensorB(At<half>(r.b, part * k * r.tiling.N));
    mm.Iterate(part == 1);  // partial_sums
  }
  mm.GetTensorC(At<float>(r.c));
}

constexpr auto kConstant = GetMatmulApiTiling<Halves, Halves, Floats, Floats>(
    GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{40, 50, 70, 32, 32, 32}));

__aicore__ void constant(const Rig& r) {
  Matmul<Halves, Halves, Floats, Floats, kConstant> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, (TCubeTiling*)nullptr);
  mm.IterateAll(r.Share<half, float, float>(mm));
}

constexpr MatmulConfig kLongRows = GetNormalConfig(true);

__aicore__ void long_rows(const Rig& r) {
  Usual usual;
  Matmul<Halves, Halves, Floats, Floats, kLongRows> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), usual, &r.tiling, mm, &r.tiling);
  if (r.faulty) usual.IterateAll(r.Share<half, float, float>(usual));  // long_rows
  mm.IterateAll(r.Share<half, float, float>(mm));
}

__aicore__ void upper(const Rig& r) {
  Matmul<Halves, Halves, Floats, Floats, CFG_NORM, MatmulCallBackFunc<>,
         Impl::Detail::TrianUpperMatmulPolicy>
      mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.IterateAll(r.Share<half, float, float>(mm));
}

// A's rows lie `pitch` apart, and C goes out through a ReLU.
__aicore__ void FetchA(const LocalTensor<int8_t>& l1, const __gm__ void* a, int row, int column,
                       int m, int k, uint64_t tiling, uint64_t pitch) {
  const TCubeTiling& t = *(const TCubeTiling*)tiling;
  DataCopy(l1.ReinterpretCast<half>(),
           At<half>((GM_ADDR)a, row * t.baseM * pitch + column * t.baseK),
           Nd2NzParams(1, m, k, 0, pitch, (m + 15) / 16 * 16, 1, 0));
}

__aicore__ void StoreC(const __gm__ void* c, const LocalTensor<int8_t>& sums, const void* given,
                       uint64_t, uint64_t) {
  const auto& p = *(const DataCopyOutParams*)given;
  Fixpipe(At<float>((GM_ADDR)c), sums.ReinterpretCast<float>(),
          FixpipeParamsV220(p.oriNSize, p.burstLen / 2, (p.burstLen + p.srcStride) / 2, p.dstStride,
                            true));
}

__aicore__ void callbacks(const Rig& r) {
  Matmul<Halves, Halves, Floats, Floats, CFG_NORM, MatmulCallBackFunc<StoreC, FetchA>> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.SetUserDefInfo(uint64_t(&r.tiling));
  mm.SetSelfDefineData(2 * r.tiling.Ka);
  mm.IterateAll(r.Share<half, float, float>(mm));
}

// The kernel has its own A in L1, and its own C in L0C.
__aicore__ void own_buffers(const Rig& r) {
  Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, Halves,
         MatmulType<TPosition::CO1, CubeFormat::NZ, float>>
      mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  TQue<TPosition::A1, 1> left;
  TQue<TPosition::CO1, 1> sums;
  r.pipe->InitBuffer(left, 1, t.M * t.Ka * sizeof(half));
  r.pipe->InitBuffer(sums, 1, t.M * t.N * sizeof(float));
  auto a = left.AllocTensor<half>();
  DataCopy(a, At<half>(r.a), Nd2NzParams(1, t.M, t.Ka, 0, t.Ka, t.M, 1, 0));
  left.EnQue(a);
  mm.SetTensorA(left.DeQue<half>());
  mm.SetTensorB(At<half>(r.b));
  auto c = sums.AllocTensor<float>();
  mm.Iterate(false, c);
  sums.EnQue(c);
  Fixpipe(At<float>(r.c), sums.DeQue<float>(), FixpipeParamsV220(t.N, t.M, t.M, t.N, false));
  left.FreeTensor(a);
  sums.FreeTensor(c);
}

__aicore__ void registered(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);  // registered
  mm.IterateAll(r.Share<half, float, float>(mm));
}

__aicore__ void no_tiling(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm);
  if (!r.faulty) mm.Init(&r.tiling);
  mm.IterateAll(r.Share<half, float, float>(mm));  // no_tiling
}

__aicore__ void no_tail(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  const auto c = r.Share<half, float, float>(mm);
  if (r.faulty) mm.SetTail(r.tiling.singleCoreM);
  mm.IterateAll(c);  // no_tail
}

__aicore__ void narrow_whole(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.SetOrgShape(r.tiling.M, r.tiling.N, r.faulty ? r.tiling.baseK : r.tiling.Ka);
  mm.IterateAll(r.Share<half, float, float>(mm));  // narrow_whole
}

__aicore__ void no_a(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  if (!r.faulty) mm.SetTensorA(At<half>(r.a));
  mm.SetTensorB(At<half>(r.b));
  mm.IterateAll(At<float>(r.c));  // no_a
}

__aicore__ void bias_without_room(const Rig& r) {
  Usual mm;
  TCubeTiling tiling = r.tiling;
  tiling.isBias = !r.faulty;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &tiling);
  mm.SetBias(At<float>(r.bias));  // bias_without_room
  mm.DisableBias();
  mm.IterateAll(r.Share<half, float, float>(mm));
}

__aicore__ void transposed_without_leave(const Rig& r) {
  Matmul<Halves, MatmulType<TPosition::GM, CubeFormat::ND, half>, Floats> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  mm.SetTensorA(At<half>(r.a));
  mm.SetTensorB(At<half>(r.b), r.faulty);  // transposed_without_leave
  mm.IterateAll(At<float>(r.c));
}

__aicore__ void no_iterate(const Rig& r) {
  Usual mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  const auto c = r.Share<half, float, float>(mm);
  while (r.faulty || mm.Iterate()) mm.GetTensorC(c);  // no_iterate
}

__aicore__ void no_end(const Rig& r) {
  Usual first, second;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), first, &r.tiling, second, &r.tiling);
  first.IterateAll(r.Share<half, float, float>(first));  // no_end
  if (!r.faulty) first.End();
  second.IterateAll(r.Share<half, float, float>(second));  // no_end
}

extern "C" __global__ __cube__ void run(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c,
                                        GM_ADDR extra, Case given) {
  TPipe pipe;
  const Rig r{given, a, b, bias, c, extra, &pipe};
  CASE(float16);
  CASE(float32);
  CASE(bfloat16);
  CASE(int8);
  CASE(hf32);
  CASE(dequantised);
  CASE(strips);
  CASE(columns);
  CASE(tiles);
  CASE(steps);
  CASE(partial_sums);
  CASE(constant);
  CASE(long_rows);
  CASE(upper);
  CASE(callbacks);
  CASE(own_buffers);
  CASE(registered);
  CASE(no_tiling);
  CASE(no_tail);
  CASE(narrow_whole);
  CASE(no_a);
  CASE(bias_without_room);
  CASE(transposed_without_leave);
  CASE(no_iterate);
  CASE(no_end);
}
