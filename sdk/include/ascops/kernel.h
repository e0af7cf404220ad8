// What ascops kernels share. Plain AscendC, correctly ordered with auto-sync off.
#pragma once

#include "ascops/hints.h"
#include "kernel_operator.h"

namespace ascops {

using AscendC::GlobalTensor;
using AscendC::HardEvent;
using AscendC::LocalTensor;

constexpr int32_t kRepeatFloats = 64;        // In one repeat of a vector call.
constexpr float kLargest = 0x1.fffffep127f;  // Of the finite floats.

template <typename T>
constexpr bool kIsFloat = AscendC::IsSameType<T, float>::value;

template <typename T>
constexpr bool kIsHalf = AscendC::IsSameType<T, half>::value;

template <typename T>
__aicore__ inline T Lesser(T a, T b) {
  return a < b ? a : b;
}

template <typename T>
__aicore__ inline T CeilDiv(T a, T b) {
  return (a + b - 1) / b;
}

struct Range {
  int64_t begin;
  int64_t end;
};

// One of the parts of `items`, which differ by one item at most.
__aicore__ inline Range PartOf(int64_t items, int64_t part, int64_t parts) {
  const int64_t each = items / parts, extra = items % parts;
  const int64_t begin = part * each + Lesser(part, extra);
  return {begin, begin + each + (part < extra)};
}

// This core's part of `items`.
__aicore__ inline Range ShareOf(int64_t items) {
  return PartOf(items, AscendC::GetBlockIdx(), AscendC::GetBlockNum());
}

// This core's part of `elements`, cut at multiples of `tile`.
__aicore__ inline Range ShareOf(int64_t elements, int64_t tile) {
  const Range tiles = ShareOf(CeilDiv(elements, tile));
  return {Lesser(tiles.begin * tile, elements), Lesser(tiles.end * tile, elements)};
}

// Calls work.Step(at, count) for each tile of [begin, end).
//
// A tile of one repeat gets a loop of its own, in which its size is a constant. A compiler for a
// CPU then joins the step's vector calls into one pass; see Platform.step_elements.
template <typename Work>
__aicore__ inline void ForEachTile(Work& work, int64_t begin, int64_t end, int32_t tile) {
  int64_t at = begin;
  if (tile == kRepeatFloats) {
    for (; at + kRepeatFloats <= end; at += kRepeatFloats) work.Step(at, kRepeatFloats);
  }
  for (; at < end; at += tile) work.Step(at, Lesser<int64_t>(tile, end - at));
}

// The same for element-wise work that may read as far as `readable`. A short last tile is then
// computed as a whole one, by work.Step(at, count, stored), which stores only the part that counts.
template <typename Work>
__aicore__ inline void ForEachTile(Work& work, int64_t begin, int64_t end, int32_t tile,
                                   int64_t readable) {
  const int32_t rest = (end - begin) & (kRepeatFloats - 1);
  const bool whole = tile == kRepeatFloats && rest != 0 && end - rest + kRepeatFloats <= readable;
  ForEachTile(work, begin, whole ? end - rest : end, tile);
  if (whole) work.Step(end - rest, kRepeatFloats, rest);
}

// Later work on the event's second pipe waits for all earlier work on its first.
template <HardEvent event>
__aicore__ inline void Order() {
  const auto id = GetTPipePtr()->FetchEventID(event);
  AscendC::SetFlag<event>(id);
  AscendC::WaitFlag<event>(id);
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// A buffer of `count` elements that lives as long as the pipe.
template <typename T>
__aicore__ inline LocalTensor<T> Scratch(AscendC::TPipe& pipe, int32_t count) {
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, count * sizeof(T));
  return buffer.template Get<T>();
}

// A buffer of floats whose values matter only from Take to Drop. A CPU then keeps a tile of one
// repeat in registers, and never stores it.
class Temporary {
 public:
  __aicore__ inline void Init(AscendC::TPipe& pipe, int32_t count) {
    pipe.InitBuffer(buffer_, count * sizeof(float));
  }

  __aicore__ inline LocalTensor<float> Take() { return buffer_.Get<float>(); }
  __aicore__ inline void Drop(const LocalTensor<float>&) { Forget(buffer_.Get<float>()); }

 private:
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
};

// Copies `rows` rows of `count` elements, which lie `gap` elements apart in global memory.
// In UB each row starts a new 32-byte block. An empty copy is skipped, since the 950 does not
// promise that it does nothing.
template <typename T>
__aicore__ inline void CopyIn(const LocalTensor<T>& dst, const GlobalTensor<T>& src, int32_t count,
                              int32_t rows = 1, int64_t gap = 0) {
  if (count == 0 || rows == 0) return;
  const AscendC::DataCopyExtParams params(rows, count * sizeof(T), gap * sizeof(T), 0, 0);
  AscendC::DataCopyPad(dst, src, params, AscendC::DataCopyPadExtParams<T>());
}

template <typename T>
__aicore__ inline void CopyOut(const GlobalTensor<T>& dst, const LocalTensor<T>& src, int32_t count,
                               int32_t rows = 1, int64_t gap = 0) {
  if (count == 0 || rows == 0) return;
  const AscendC::DataCopyExtParams params(rows, count * sizeof(T), 0, gap * sizeof(T), 0);
  AscendC::DataCopyPad(dst, src, params);
}

// The elements from the start of one row in UB to the start of the next.
template <typename T>
__aicore__ inline int32_t Pitch(int32_t count) {
  constexpr int32_t kBlock = 32 / sizeof(T);
  return (count + kBlock - 1) & -kBlock;
}

}  // namespace ascops
