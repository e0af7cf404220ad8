// Objects on the vector cores, which the cube core serves. Each mistake is made only if the case is
// `faulty`.
#include "rig.h"

using InUb = MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>;

template <typename T>
__aicore__ LocalTensor<T> Tile(const Rig& r, int32_t count) {
  TBuf<> buffer;
  r.pipe->InitBuffer(buffer, count * sizeof(T));
  return buffer.Get<T>();
}

// Doubles rows that are padded to 32 bytes, and copies them out.
__aicore__ void DoubleOut(const Rig& r, const GlobalTensor<float>& c,
                          const LocalTensor<float>& rows, int32_t m, int32_t n) {
  Add(rows, rows, rows, m * ((n + 7) / 8 * 8));  // add
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(c, rows, DataCopyExtParams(m, 4 * n, 0, 4 * (r.tiling.N - n), 0));
  PipeBarrier<PIPE_ALL>();
}

__aicore__ void served(const Rig& r) {
  Matmul<Halves, Halves, Floats> mm;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &r.tiling);
  const auto c = r.Share<half, float, float>(mm);
  // Each vector core's tile waits in L0C while the other's is computed.
  while (mm.Iterate()) {
    SyncAll();
    mm.GetTensorC(c);
  }
  mm.End();
}

template <bool sync>
__aicore__ void TilesInUb(const Rig& r) {
  Matmul<Halves, Halves, InUb, Floats> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  const auto tile = Tile<float>(r, t.baseM * t.baseN);
  const auto c = r.Share<half, float, float>(mm);
  if (!(r.faulty && r.Is("no_workspace"))) mm.SetWorkspace(r.extra + GetBlockIdx() * 65536, 65536);
  if (!sync) mm.Iterate<false>();  // no_workspace
  for (int32_t column = 0; column < t.singleCoreN; column += t.baseN) {
    for (int32_t row = 0; row < t.singleCoreM; row += t.baseM) {
      if (sync) mm.Iterate();
      mm.GetTensorC<sync>(tile, 0, true);  // tiles_ahead
      if (!sync && !r.faulty) mm.WaitGetTensorC();
      DoubleOut(r, c[row * t.N + column], tile, Std::min(t.baseM, t.singleCoreM - row),
                Std::min(t.baseN, t.singleCoreN - column));
    }
  }
}

__aicore__ void tiles_in_ub(const Rig& r) { TilesInUb<true>(r); }
__aicore__ void tiles_ahead(const Rig& r) { TilesInUb<false>(r); }
__aicore__ void no_workspace(const Rig& r) { TilesInUb<false>(r); }

__aicore__ void all_in_ub(const Rig& r) {
  Matmul<Halves, Halves, InUb, Floats> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  const auto all = Tile<float>(r, r.faulty ? t.baseM * t.baseN : 4096);
  const auto c = r.Share<half, float, float>(mm);
  mm.IterateAll(all);  // all_in_ub
  DoubleOut(r, c, all, t.singleCoreM, t.singleCoreN);
}

// C is doubled where it lies, once the cube core has written it.
__aicore__ void awaited(const Rig& r) {
  Matmul<Halves, Halves, Floats> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  const auto all = Tile<float>(r, 4096);
  const auto c = r.Share<half, float, float>(mm);
  mm.IterateAll<false>(c, 0, false, !(r.faulty && r.Is("nothing_to_await")));   // awaited
  if (!(r.faulty && r.Is("awaited"))) mm.WaitIterateAll();                      // nothing_to_await
  DataCopyPad(all, c, DataCopyExtParams(t.singleCoreM, 4 * t.N, 0, 0, 0), {});  // awaited
  PipeBarrier<PIPE_ALL>();
  mm.IterateAll(At<float>(r.extra, GetBlockIdx() * 4096));
  DoubleOut(r, c, all, t.singleCoreM, t.N);
}

__aicore__ void nothing_to_await(const Rig& r) { awaited(r); }

// A is doubled in UB first.
__aicore__ void from_ub(const Rig& r) {
  Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, half>, Halves, Floats> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  const int32_t row = GetBlockIdx() * t.singleCoreM, count = t.singleCoreM * t.Ka;
  const auto a = Tile<half>(r, count);
  DataCopy(a, At<half>(r.a, row * t.Ka), count);
  PipeBarrier<PIPE_ALL>();
  Add(a, a, a, count);  // from_ub
  if (!r.faulty) PipeBarrier<PIPE_ALL>();
  mm.SetTensorA(a);
  mm.SetTensorB(At<half>(r.b));
  mm.IterateAll(At<float>(r.c, row * t.N));  // from_ub
}

__aicore__ void from_l1(const Rig& r) {
  Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, Halves, Floats> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  const int32_t m = t.singleCoreM, row = GetBlockIdx() * m;
  TSCM<TPosition::GM, 1> queue;
  r.pipe->InitBuffer(queue, 1, m * t.Ka * sizeof(half));
  for (int32_t round = 0; round < 2; ++round) {
    auto a = queue.AllocTensor<half>();
    DataCopy(a, At<half>(r.a, row * t.Ka), Nd2NzParams(1, m, t.Ka, 0, t.Ka, m, 1, 0));
    queue.EnQue(a);
    SyncAll();  // Each vector core has a part of L1 to itself.
    mm.SetTensorA(queue.DeQue<half>());
    mm.SetTensorB(At<half>(r.b));
    mm.IterateAll(At<float>(r.c, row * t.N));
    queue.FreeTensor(a);
  }
}

// Both vector cores ask for the one product, and each then doubles half of its rows.
template <const MatmulConfig& config>
__aicore__ void Joint(const Rig& r) {
  using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
  Matmul<Shared, Shared, Floats, Floats, config> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  mm.SetTensorA(At<half>(r.a));
  mm.SetTensorB(At<half>(r.b));
  mm.IterateAll(At<float>(r.c));
  if ASCEND_IS_AIC
    return;
  const auto rows = Tile<float>(r, 4096);
  const auto c = At<float>(r.c, GetSubBlockIdx() * t.M / 2 * t.N);
  DataCopyPad(rows, c, DataCopyExtParams(t.M / 2, 4 * t.N, 0, 0, 0), {});
  PipeBarrier<PIPE_ALL>();
  DoubleOut(r, c, rows, t.M / 2, t.N);
}

constexpr MatmulConfig kTwoMasters = [] {
  MatmulConfig config = CFG_NORM;
  config.enableMixDualMaster = true;
  return config;
}();
__aicore__ void joint(const Rig& r) { Joint<CFG_NORM>(r); }
__aicore__ void two_masters(const Rig& r) { Joint<kTwoMasters>(r); }

// Each vector core gets its half of the one tile in UB.
template <template <const auto&, typename...> class Policy, bool kOfRows>
__aicore__ void Halved(const Rig& r) {
  using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
  Matmul<Shared, Shared, InUb, Floats, CFG_NORM, MatmulCallBackFunc<>, Policy> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  const int32_t m = kOfRows ? t.M / 2 : t.M, n = kOfRows ? t.N : t.N / 2;
  const auto part = Tile<float>(r, m * n);
  mm.SetTensorA(At<half>(r.a));
  mm.SetTensorB(At<half>(r.b));
  mm.Iterate();
  mm.GetTensorC(part, 0, true);
  DoubleOut(r, At<float>(r.c, GetSubBlockIdx() * (kOfRows ? m * n : n)), part, m, n);
}

__aicore__ void half_of_rows(const Rig& r) { Halved<Impl::Detail::SplitMMatmulPolicy, true>(r); }
__aicore__ void half_of_columns(const Rig& r) {
  Halved<Impl::Detail::SplitNMatmulPolicy, false>(r);
}

constexpr MatmulConfig kLoops = GetNormalConfig(false, true);

template <LayoutMode layout>
__aicore__ void Batched(const Rig& r) {
  using Operand = InGm<half, CubeFormat::ND, layout>;
  Matmul<Operand, Operand, InGm<float, CubeFormat::ND, layout>, Floats, kLoops> mm;
  const TCubeTiling& t = r.tiling;
  REGIST_MATMUL_OBJ(r.pipe, GetSysWorkSpacePtr(), mm, &t);
  if (GetBlockIdx() > 0) return;
  const auto c = r.Share<half, float, float>(mm);
  if (layout == LayoutMode::NORMAL)
    return mm.IterateBatch(c, t.ALayoutInfoB, t.BLayoutInfoB, false);
  mm.SetWorkspace(c);
  mm.template IterateNBatch<false, true>(t.ALayoutInfoB, t.ALayoutInfoG, t.BLayoutInfoG, false);
  mm.WaitIterateBatch();
}

__aicore__ void normal(const Rig& r) { Batched<LayoutMode::NORMAL>(r); }
__aicore__ void bsngd(const Rig& r) { Batched<LayoutMode::BSNGD>(r); }
__aicore__ void sbngd(const Rig& r) { Batched<LayoutMode::SBNGD>(r); }

extern "C" __global__ __aicore__ void run(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c,
                                          GM_ADDR extra, Case given) {
  TPipe pipe;
  const Rig r{given, a, b, bias, c, extra, &pipe};
  CASE(served);
  CASE(tiles_in_ub);
  CASE(tiles_ahead);
  CASE(no_workspace);
  CASE(all_in_ub);
  CASE(awaited);
  CASE(nothing_to_await);
  CASE(from_ub);
  CASE(from_l1);
  CASE(joint);
  CASE(two_masters);
  CASE(half_of_rows);
  CASE(half_of_columns);
  CASE(normal);
  CASE(bsngd);
  CASE(sbngd);
}
