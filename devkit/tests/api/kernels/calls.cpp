// Copies, queues, locks, scalars and printing. x is the second stretch's twin in global memory.
#include "arena.h"

template <typename T>
void Limits(const LocalTensor<T>& d) {
  using Of = NumericLimits<T>;
  constexpr T kLimits[] = {Of::Max(), Of::Lowest(), Of::Min()};
  for (int i = 0; i < 3; ++i) d.SetValue(i, kLimits[i]);
  if constexpr (Std::is_floating_point_v<T>) {
    constexpr T kMore[] = {Of::DeNormMin(), Of::Infinity(), Of::NegativeInfinity(), Of::QuietNaN(),
                           Of::SignalingNaN()};
    for (int i = 0; i < 5; ++i) d.SetValue(3 + i, kMore[i]);
  }
}

void Run(Arena& r) {
  TPipe& pipe = *GetTPipePtr();
  const auto d = r.At<float>(0), a = r.At<float>(1);
  const auto x = r.global[kStretch].ReinterpretCast<float>();
  const DataCopyExtParams rows(r.repeats, r.lanes * 4, r.strides[0], r.strides[1], 0);
  const DataCopyPadExtParams<float> pad(r.mode == 1, r.strides[2], r.strides[3], 7.0f);
  // What a copy to global memory leaves there, which the arena would otherwise overwrite.
  const auto fetch = [&] {
    PipeBarrier<PIPE_ALL>();
    SetAtomicNone();
    DataCopy(d, r.global.ReinterpretCast<float>(), kStretch / 4);
  };
  const auto y = r.global.ReinterpretCast<float>();

  if (r.mode == 2) SetPadValue(9.0f);
  CALL(padded) DataCopyPad(d, x, rows, pad);
  CALL(compact) DataCopyPad<float, PaddingMode::Compact>(d, x, rows, pad);
  CALL(older_padded) {
    DataCopyPad(d, x, {r.repeats, r.lanes * 4, r.strides[0], r.strides[1]},
                {true, r.strides[2], r.strides[3], 0x40e00000});
  }
  CALL(compact_out) DataCopyPad<float, PaddingMode::Compact>(y, a, rows), fetch();
  CALL(older_out) DataCopyPad(y, a, {r.repeats, r.lanes * 4, r.strides[0], r.strides[1]}), fetch();
  CALL(gaps) {
    DataCopyParams params{3, 2, 0, 0};
    params.srcGap = 1;
    params.dstGap = 2;
    DataCopy(d, a, params);
  }
  CALL(atomic) {
    Among<float, half, bfloat16_t, int8_t, int16_t, int32_t>(r.type, [&](auto zero) {
      using T = decltype(zero);
      r.mode == 0 ? SetAtomicAdd<T>() : (r.mode == 1 ? SetAtomicMax<T>() : SetAtomicMin<T>());
      DataCopy(r.global.ReinterpretCast<T>(), r.At<T>(1), 64);
    });
    fetch();
  }

  // Each of these leaves twice x in d. `mode` breaks it.
  CALL(depth_zero) {
    TQue<TPosition::VECIN, 0> queue;
    pipe.InitBuffer(queue, 2, 128);
    LocalTensor<float> tiles[2];
    for (int i = 0; i < 2; ++i) {
      queue.AllocTensor(tiles[i]);
      DataCopy(tiles[i], x[32 * i], 32);
      queue.EnQue(tiles[i]);
    }
    for (int i = 1; i >= 0; --i) {
      if (!r.mode) queue.DeQue(tiles[i]);
      Muls(d[32 * i], tiles[i], 2.0f, 32);
      queue.FreeTensor(tiles[i]);
    }
    queue.FreeAllEvent();
  }
  CALL(named_positions) {
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, 256);
    auto tile = queue.AllocTensor<float>();
    DataCopy(tile, x, 64);
    queue.EnQue<TPosition::GM, TPosition::VECIN>(tile);
    tile = queue.DeQue<TPosition::GM, TPosition::VECIN, float>();
    Muls(tile, tile, 2.0f, 64);
    r.mode ? queue.EnQue(tile) : queue.EnQue<TPosition::VECOUT, TPosition::GM>(tile);
    tile = queue.DeQue<TPosition::VECOUT, TPosition::GM, float>();
    DataCopy(y, tile, 64);
    queue.FreeTensor(tile);
    fetch();
  }
  CALL(mutex) {
    const MutexID id = AllocMutexID(), other = AllocMutexID();
    Mutex::Lock<PIPE_MTE2>(id);
    DataCopy(d, x, 64);
    if (r.mode != 3) Mutex::Unlock<PIPE_MTE2>(id);
    Mutex::Lock<PIPE_V>(r.mode == 1 ? other : id);
    Muls(d, d, 2.0f, 64);
    if (r.mode != 4) Mutex::Unlock<PIPE_V>(r.mode == 1 || r.mode == 5 ? other : id);
    ReleaseMutexID(id);
    ReleaseMutexID(other);
  }
  CALL(older_flags) {
    DataCopy(d, x, 64);
    set_flag(PIPE_MTE2, r.mode ? PIPE_MTE3 : PIPE_V, EVENT_ID1);
    wait_flag(PIPE_MTE2, r.mode ? PIPE_MTE3 : PIPE_V, EVENT_ID1);
    Muls(d, d, 2.0f, 64);
    TQueSync<PIPE_V, PIPE_MTE3> sync;
    sync.SetFlag(0);
    sync.WaitFlag(0);
    DataCopy(y, d, 64);
    pipe_barrier(PIPE_ALL);
  }
  CALL(mixed_layouts) LocalTensor<float>(TPosition::VECCALC, 0, 8);

  CALL(bits) {
    const int64_t results[] = {
        GetBitCount<0>(r.scalar),         ScalarGetCountOfValue<1>(r.scalar),
        GetSFFValue<0>(r.scalar),         ScalarGetSFFValue<1>(r.scalar),
        ScalarCountLeadingZero(r.scalar), CountBitsCntSameAsSignBit(r.scalar)};
    for (int i = 0; i < 6; ++i) r.At<int64_t>(0).SetValue(i, results[i]);
  }
  CALL(scalars) {
    const float s = r.Scalar<float>();
    const half h = s;
    const float results[] = {ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(s),
                             Cast<float, int32_t, RoundMode::CAST_ROUND>(s),
                             Cast<float, half, RoundMode::CAST_ODD>(s / 3),
                             ToFloat(ToBfloat16(s / 3)),
                             Cast(Cast(s / 3)),
                             s < 0 ? -h : h * h,
                             h / half(3),
                             CeilDivision(7, 2),
                             Ceil(8, 2),
                             AlignUp(33, 32),
                             min(s, 1),
                             Std::max(s, 1.0f),
                             sqrt(abs(s)),
                             GetCtrlSpr<59, 60>(),
                             GetSaturationFlag<SaturationMode::CAST>()};
    for (int i = 0; i < 15; ++i) d.SetValue(i, results[i]);
  }
  CALL(limits) {
    Among<float, half, bfloat16_t, int8_t, uint16_t, int32_t, uint64_t>(
        r.type, [&](auto zero) { Limits(r.At<decltype(zero)>(0)); });
  }
  CALL(print) {
    printf("%d %d %u|%5.2f %f|%s %x 100%%\n", int64_t{-5000000000}, int8_t{-1}, UINT64_MAX,
           half(1.5f), 2, "text", 255);
    TBuf<> blank;
    pipe.InitBuffer(blank, 32);
    blank.Get<int32_t>().SetValue(0, -4);
    DumpTensor(blank.Get<int32_t>(), 1, 2);
    DumpAccChkPoint(x, 2, 1, 2);
  }
  CALL(assertion) assert(r.lanes < 3, "lanes is %d\n", r.lanes);
  CALL(Trap) Trap();
}
