// Sorting, transposes and interleaving. `lanes` moves the destination, by bytes.
#include "arena.h"

template <typename T>
void Sorting(Arena& r) {
  const auto d = r.ub[r.lanes].ReinterpretCast<T>(), a = r.At<T>(1);
  CALL(Sort32) Sort32(d, a, r.At<uint32_t>(2), r.repeats);
  CALL(blank_score) {
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, 32 * sizeof(T));
    Duplicate(buffer.Get<T>(), 1, 31);
    Sort32(d, buffer.Get<T>(), r.At<uint32_t>(2), 1);
  }
  // The strides are four lengths, validBit, and the items from one list's start to the next's.
  const uint16_t lengths[] = {r.strides[0], r.strides[1], r.strides[2], r.strides[3]};
  const uint32_t step = r.strides[5] * 8 / sizeof(T);
  const MrgSortSrcList<T> lists(a, a[step], a[2 * step], a[3 * step]);
  const auto counts = r.At<uint16_t>(3);
  CALL(MrgSort) {
    MrgSort(d, lists, MrgSort4Info(lengths, r.mode == 1, r.strides[4], r.repeats));
    if (r.mode) GetMrgSortResult(counts(0), counts(1), counts(2), counts(3));
  }
  CALL(library_merge) {
    uint32_t taken[4];
    MrgSort<T, true>(d, lists, lengths, taken, r.strides[4], r.repeats);
    for (int i = 0; i < 4; ++i) counts(i) = taken[i];
  }
}

template <typename T>
void Moving(Arena& r) {
  const auto d = r.ub[r.lanes].ReinterpretCast<T>(), a = r.At<T>(1), b = r.At<T>(2);
  // The strides count blocks: from one row to the next, and from one repeat to the next.
  const TransDataTo5HDParams params(r.mode & 1, r.mode & 2, r.repeats, r.strides[1], r.strides[3]);
  LocalTensor<T> to[16], from[16];
  uint64_t addresses[2][16];
  for (int i = 0; i < 16; ++i) {
    to[i] = d[i * r.strides[0] * 32 / sizeof(T)], from[i] = a[i * r.strides[2] * 32 / sizeof(T)];
    addresses[0][i] = to[i].GetPhyAddr(), addresses[1][i] = from[i].GetPhyAddr();
  }
  CALL(tensors) TransDataTo5HD(to, from, params);
  CALL(addresses) TransDataTo5HD<T>(addresses[0], addresses[1], params);
  CALL(tables) {
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, 256);
    const auto table = buffer.Get<uint64_t>();
    for (int i = 0; i < 32; ++i) table(i) = r.mode == 4 ? 64 : addresses[i / 16][i % 16];
    TransDataTo5HD<T>(table, table[16], params);
  }
  CALL(images) {
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, r.strides[4]);
    Transpose(d, a, buffer.Get<uint8_t>(),
              {r.strides[0], r.strides[1], r.strides[2], r.strides[3], TransposeType(r.mode)});
  }
  const int32_t count = r.strides[0];
  const auto second = d[r.strides[1]];
  CALL(Interleave) Interleave(d, second, a, b, count);
  CALL(DeInterleave) DeInterleave(d, second, a, b, count);
  CALL(split) DeInterleave(d, second, a, count);
}

void Run(Arena& r) {
  Among<half, float>(r.type, [&](auto zero) { Sorting<decltype(zero)>(r); });
  Among<uint8_t, half, float>(r.type, [&](auto zero) { Moving<decltype(zero)>(r); });
}
