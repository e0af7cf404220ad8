// UB allocation and queues. Their state is a few integers that the compiler folds away.
#pragma once

#include "ascendc/sync.h"
#include "ascendc/tensor.h"

namespace AscendC {

template <TPosition source, TPosition destination, int32_t depth, auto mask = 0>
class TQueBind {
  static_assert(depth > 0, "queues of depth 0 (the in-place forms) are not supported");

 public:
  // The first free buffer, not the next in rotation: it is the one still in the cache.
  template <typename T>
  LocalTensor<T> AllocTensor() {
    const uint32_t buffer = __builtin_ctzll(~taken_);
    taken_ |= uint64_t{1} << buffer;
    return LocalTensor<T>({data_ + buffer * pitch_, bytes_, buffer});
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    taken_ &= ~(uint64_t{1} << tensor.View().buffer);
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    if (!VacantInQue()) return false;
    queued_[(head_ + length_++) % depth] = tensor.View();
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue() {
    const LocalTensor<T> tensor(queued_[head_ % depth]);
    head_ = (head_ + 1) % depth;
    --length_;
    return tensor;
  }

  bool HasTensorInQue() const { return length_ > 0; }
  bool VacantInQue() const { return length_ < depth; }
  bool HasIdleBuffer() const { return __builtin_popcountll(taken_) < buffers_; }
  int32_t GetTensorCountInQue() const { return length_; }

 private:
  friend class TPipe;

  uint8_t* data_ = nullptr;
  uint32_t bytes_ = 0;
  uint32_t pitch_ = 0;
  int32_t buffers_ = 0;
  uint64_t taken_ = 0;
  uint32_t head_ = 0;
  uint32_t length_ = 0;
  detail::LocalView queued_[depth];
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                      position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

template <TPosition position = TPosition::VECCALC>
class TBuf {
 public:
  template <typename T>
  LocalTensor<T> Get() const {
    return LocalTensor<T>(view_);
  }

  template <typename T>
  LocalTensor<T> Get(uint32_t size) const {
    return GetWithOffset<T>(size, 0);
  }

  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byte_offset) const {
    LocalTensor<T> part = Get<uint8_t>()[byte_offset].template ReinterpretCast<T>();
    part.SetSize(size);
    return part;
  }

 private:
  friend class TPipe;

  detail::LocalView view_;
};

class TPipe {
 public:
  TPipe() {
    ascops::engine::core.pipe = this;
    Reset();
  }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  template <TPosition source, TPosition destination, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<source, destination, depth, mask>& queue, uint8_t buffers,
                  uint32_t bytes) {
    queue = {};
    queue.bytes_ = detail::RoundUp(bytes, detail::kBlockBytes);
    queue.pitch_ = detail::RoundUp(bytes, kAlignment);
    queue.buffers_ = buffers;
    queue.data_ = Take(buffers * queue.pitch_);
    return true;
  }

  template <TPosition position>
  bool InitBuffer(TBuf<position>& buffer, uint32_t bytes) {
    buffer.view_ = {Take(detail::RoundUp(bytes, kAlignment)),
                    detail::RoundUp(bytes, detail::kBlockBytes)};
    return true;
  }

  void Reset() { free_ = ascops::engine::core.ub; }
  void Destroy() {}

  template <HardEvent>
  TEventID AllocEventID() {
    return 0;
  }

  template <HardEvent>
  void ReleaseEventID(TEventID) {}

  template <HardEvent>
  TEventID FetchEventID() {
    return 0;
  }

  TEventID FetchEventID(HardEvent) { return 0; }

 private:
  // Buffers start on cache lines, not blocks. The launcher's UB has room for the difference.
  static constexpr uint32_t kAlignment = 64;

  uint8_t* Take(uint32_t bytes) {
    free_ += bytes;
    return free_ - bytes;
  }

  uint8_t* free_;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(ascops::engine::core.pipe);
}

namespace AscendC {
using ::GetTPipePtr;
}
