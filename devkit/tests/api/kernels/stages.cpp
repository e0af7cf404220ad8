// Pools of buffers, shapes on tensors, and the scalar unit's accesses that go past its cache.
// `fault` breaks a kernel in one way; 0 leaves it right.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
GlobalTensor<T> At(T* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

template <HardEvent event>
void Order() {
  SetFlag<event>(0);
  WaitFlag<event>(0);
}

// y = x + offset, a stage for each 16,384 elements. Two stages side by side would not fit UB.
void Pools(float* x, float* y, int32_t stages, int32_t fault) {
  constexpr uint32_t kTile = 16384, kBytes = 4 * kTile;
  TPipe pipe;
  TBufPool<TPosition::VECCALC> outer, blank;
  TBufPool<TPosition::VECCALC, 3> pools[2];
  TBuf<> offset, early;
  pipe.InitBufPool(outer, 2 * kBytes + 32);
  (fault == 1 ? blank : outer).InitBuffer(offset, 32);
  if (fault == 2) outer.InitBuffer(early, 0);
  outer.InitBufPool(pools[0], 2 * kBytes);
  outer.InitBufPool(pools[1], 2 * kBytes + 32 * (fault == 3), pools[0]);
  offset.Get<float>().SetValue(0, 3);
  for (int32_t stage = 0; stage < stages; ++stage) {
    auto& pool = pools[stage % 2];
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    // The next stage copies into the bytes that this one copies out of.
    if (stage % 2) pool.InitBuffer(out, 1, kBytes);
    pool.InitBuffer(in, fault == 4 ? 4 : 1, fault == 4 ? 32 : kBytes + (fault == 5));
    if (stage % 2 == 0) pool.InitBuffer(out, 1, kBytes);
    auto tile = in.AllocTensor<float>();
    DataCopy(tile, At(x)[stage % 3 * kTile], kTile + 8 * (fault == 6));
    in.EnQue(tile);
    tile = in.DeQue<float>();
    auto sum = out.AllocTensor<float>();
    Adds(sum, tile, offset.Get<float>()(0), kTile);
    if (fault != 7) in.FreeTensor(tile);
    out.EnQue(sum);
    sum = out.DeQue<float>();
    DataCopy(At(y)[stage % 3 * kTile], sum, kTile);
    out.FreeTensor(sum);
    if (fault != 8) pool.Reset();
  }
  outer.Reset();
  if (fault == 9) *y = offset.Get<float>().GetValue(0);
}

void Shapes(int32_t* y, int32_t fault) {
  const uint32_t sizes[] = {2, 3, 4};
  GlobalTensor<int32_t> tensor = At(y);
  LocalTensor<half> local;
  tensor.SetShapeInfo(ShapeInfo(3, sizes, DataFormat::NHWC));
  if (!fault) local.SetShapeInfo(ShapeInfo(2, sizes + 1));
  const auto copy = tensor;
  tensor.SetShapeInfo(local.GetShapeInfo());
  y[0] = GetShapeSize(copy.GetShapeInfo()), y[1] = int32_t(copy.GetShapeInfo().dataFormat);
  y[2] = GetShapeSize(tensor.GetShapeInfo());
  const int64_t before = GetSystemCycle();
  PipeBarrier<PIPE_V>();
  y[3] = GetSystemCycle() > before;
}

// The size is in bytes, where elements belong.
void Oversized(int32_t* y, int32_t fault) {
  const LocalTensor<int32_t> tensor(TPosition::VECCALC, GetUBSizeInBytes() + 32 * (fault == 2) - 32,
                                    32);
  Duplicate(tensor, 5, fault ? 9 : 8);
  y[0] = tensor(7);
}

// Every core, on words of one cache line.
void Atomics(float* x, int32_t* y, int32_t fault) {
  const int32_t core = GetBlockIdx();
  uint32_t* const words = reinterpret_cast<uint32_t*>(y);
  AtomicAdd(x, 0.5f * core);
  AtomicMax(y, core - 2);
  AtomicMin(y + 1, -core);
  const uint32_t ticket = AtomicAdd(words + 2, 1);
  AtomicCas(words + 3, 0, 7);
  AtomicCas(words + 4, 1, 7);
  WriteGmByPassDCache(y + 8 + ticket, int32_t(AtomicExch(words + 5, ticket + 1)));
  if (fault == 1) WriteGmByPassDCache(y + 6, core);
  if (fault == 2) AtomicAdd(reinterpret_cast<int16_t*>(y), 1);
  if (fault == 3) AtomicAdd(reinterpret_cast<int64_t*>(y + 1), 1);
  if (fault == 4) y[16 + 16 * core] = 1, AtomicAdd(y + 16 + 16 * core, 1);
}

// The cores but the first each write 8 elements, which the first waits for and then moves to y.
void Flag(float* x, float* y, int32_t* flag, int32_t fault) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 1024);
  const auto tile = buffer.Get<float>();
  const int32_t core = GetBlockIdx(), others = GetBlockNum() - 1;
  if (core > 0) {
    for (int i = 0; i < 8; ++i) tile(i) = core;
    if (fault != 1) DataSyncBarrier<MemDsbT::UB>();
    DataCopy(At(x)[8 * core - 8], tile, 8);
    if (fault != 2) Order<HardEvent::MTE3_S>();
    AtomicAdd(flag, 1);
    return;
  }
  while (fault != 3 && ReadGmByPassDCache(flag) < others + (fault == 4)) {
  }
  DataCopy(tile, At(x), 8 * others);
  Order<HardEvent::MTE2_MTE3>();
  DataCopy(At(y), tile, 8 * others);
}

// Auto-sync does not order an atomic against a copy.
void Beside(int32_t* y, int32_t fault) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  Duplicate(buffer.Get<int32_t>(), 5, 8);
  Order<HardEvent::V_MTE3>();
  DataCopy(At(y), buffer.Get<int32_t>(), 8);
  if (!fault) Order<HardEvent::MTE3_S>();
  AtomicAdd(y, 2);
}

__global__ void run(int32_t which, float* x, float* y, int32_t* words, int32_t fault) {
  if (which == 0) Pools(x, y, *words, fault);
  if (which == 1) Shapes(words, fault);
  if (which == 2) Atomics(x, words, fault);
  if (which == 3) Flag(x, y, words, fault);
  if (which == 4) Beside(words, fault);
  if (which == 5) Oversized(words, fault);
}
