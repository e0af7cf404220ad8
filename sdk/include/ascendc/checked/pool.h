// Parts of UB that a kernel cuts buffers from, stage by stage.
//
// Names: TBufPool
#pragma once

#include "ascendc/pipe.h"

namespace AscendC {

struct detail::Pools {
  template <TPosition source, TPosition destination, int32_t depth, auto mask>
  static void Init(TQueBind<source, destination, depth, mask>& queue, int64_t buffers,
                   uint32_t bytes, uint32_t pool) {
    queue = {};
    queue.handle_ = checker::buffers().InitQueue(source, destination, depth, buffers, bytes, pool);
    queue.buffers_ = buffers;
  }

  template <TPosition position>
  static void Init(TBuf<position>& buffer, uint32_t bytes, uint32_t pool) {
    buffer.view_ = checker::buffers().InitBuffer(position, bytes, pool);
  }
};

template <TPosition position, uint32_t most_buffers = 4>
class TBufPool {
  static_assert(most_buffers <= 16, "a TBufPool has at most 16 buffers");

 public:
  template <typename Queue>
  bool InitBuffer(Queue& queue, checker::Field<uint8_t> buffers, checker::Amount<uint32_t> bytes) {
    detail::Pools::Init(queue, buffers, bytes, handle_);
    return true;
  }

  template <TPosition where>
  bool InitBuffer(TBuf<where>& buffer, checker::Amount<uint32_t> bytes) {
    detail::Pools::Init(buffer, bytes, handle_);
    return true;
  }

  template <typename Pool, typename... Shared>
  bool InitBufPool(Pool& pool, checker::Amount<uint32_t> bytes, Shared&... shared) {
    return pool.CutFrom(handle_, bytes, shared.handle_...);
  }

  void Reset() { checker::buffers().ResetPool(handle_); }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  bool CutFrom(uint32_t parent, uint32_t bytes, uint32_t shared = 0) {
    handle_ = checker::buffers().InitPool(position, bytes, most_buffers, parent, shared);
    return true;
  }

  uint32_t handle_ = UINT32_MAX;
};

}  // namespace AscendC
