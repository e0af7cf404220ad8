// Buffers and queues. Their state is a few integers that the compiler folds away.
#pragma once

#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "model/narrow.h"

namespace AscendC {
namespace detail {
struct Pools;
}

template <TPosition source, TPosition destination, int32_t depth, auto mask = 0>
class TQueBind {
  static_assert(checker::kOn || depth > 0, "the cpu back end has no queues of depth 0");

 public:
  // The first free buffer, not the next in rotation: it is the one still in the cache.
  template <typename T>
  LocalTensor<T> AllocTensor() {
    if constexpr (checker::kOn) {
      ++taken_;
      return LocalTensor<T>(checker::buffers().AllocTensor(handle_));
    }
    const uint32_t buffer = __builtin_ctzll(~taken_);
    taken_ |= uint64_t{1} << buffer;
    return LocalTensor<T>({data_ + buffer * pitch_, bytes_, buffer | kPositionBits});
  }

  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    if constexpr (checker::kOn) {
      --taken_;
      checker::buffers().FreeTensor(handle_, tensor.View());
    } else {
      const uint32_t buffer = tensor.View().buffer ^ kPositionBits;
      taken_ &= ~(uint64_t{1} << buffer);
      ascops::engine::Discard(data_ + buffer * pitch_);
    }
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<source, destination>(tensor);
  }

  template <TPosition from, TPosition to, typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    if constexpr (checker::kOn) {
      ++length_;
      checker::buffers().EnQue(handle_, tensor.View(), from, to);
      return true;
    }
    if (!VacantInQue()) return false;
    queued_[(head_ + length_++) % depth] = tensor.View();
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue() {
    return DeQue<source, destination, T>();
  }

  template <typename T>
  void DeQue(LocalTensor<T>& tensor) {
    static_assert(depth == 0, "this form of DeQue is for a queue of depth 0");
    --length_;
    tensor = LocalTensor<T>(checker::buffers().DeQue(handle_, tensor.View(), source, destination));
  }

  template <TPosition from, TPosition to, typename T>
  LocalTensor<T> DeQue() {
    if constexpr (checker::kOn) {
      --length_;
      return LocalTensor<T>(checker::buffers().DeQue(handle_, {}, from, to));
    }
    const LocalTensor<T> tensor(queued_[head_ % depth]);
    head_ = (head_ + 1) % depth;
    --length_;
    return tensor;
  }

  void FreeAllEvent() {
    if constexpr (checker::kOn) checker::buffers().FreeAllEvent(handle_);
  }

  bool HasTensorInQue() const { return length_ > 0; }
  bool VacantInQue() const { return length_ < depth; }
  bool HasIdleBuffer() const {
    return (checker::kOn ? int32_t(taken_) : __builtin_popcountll(taken_)) < buffers_;
  }
  int32_t GetTensorCountInQue() const { return length_; }

 private:
  friend class TPipe;
  friend struct detail::Pools;

  static constexpr uint32_t kPositionBits =
      detail::PositionBits(detail::HomeOf(source, destination));

  uint8_t* data_ = nullptr;
  uint32_t bytes_ = 0;
  uint32_t pitch_ = 0;
  int32_t buffers_ = 0;
  uint64_t taken_ = 0;  // A bit for each buffer. The checker knows which, so there it is a count.
  uint32_t head_ = 0;
  uint32_t length_ = 0;
  uint32_t handle_ = 0;  // The checker's.
  detail::LocalView queued_[depth > 0 ? depth : 1];
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<detail::SourceOf(position), detail::DestinationOf(position), depth, mask> {};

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
    if constexpr (checker::kOn) {
      return LocalTensor<T>(
          checker::buffers().Part(view_, byte_offset, size * sizeof(T) / detail::kPacked<T>));
    }
    LocalTensor<T> part = Get<uint8_t>()[byte_offset].template ReinterpretCast<T>();
    part.SetSize(size);
    return part;
  }

  // The vendor's TBuf inherits a queue's calls, though its documents deny them. Its one buffer is
  // always the kernel's, so there is nothing to take or to free, and no pipe is ordered.
  template <typename T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>&) const {}

  template <typename T>
  bool EnQue(const LocalTensor<T>&) const {
    if constexpr (checker::kOn) {
      checker::Report({checker::Grade::kWarning, "queue", "EnQue",
                       "a TBuf is no queue, and its EnQue orders no pipe",
                       "use a TQue, or SetFlag and WaitFlag"});
    }
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue() const {
    return Get<T>();
  }

 private:
  friend class TPipe;
  friend struct detail::Pools;

  detail::LocalView view_;
};

class TPipe {
 public:
  TPipe() {
    ascops::engine::core.pipe = this;
    ascops::engine::core.adds = false;
    free_ = ascops::engine::FreshUb();
    if constexpr (checker::kOn) checker::buffers().OpenPipe();
    if constexpr (ascops::engine::kKeepsState) ascops::engine::ResetState();
  }
  ~TPipe() { Destroy(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  template <TPosition source, TPosition destination, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<source, destination, depth, mask>& queue,
                  checker::Field<uint8_t> buffers, checker::Amount<uint32_t> bytes) {
    queue = {};
    if constexpr (checker::kOn) {
      queue.handle_ = checker::buffers().InitQueue(source, destination, depth, buffers, bytes);
      queue.buffers_ = buffers;
      return true;
    }
    Charge(buffers, bytes);
    queue.bytes_ = detail::RoundUp(bytes, detail::kBlockBytes);
    queue.pitch_ = detail::RoundUp(bytes, ascops::engine::kDiscardBytes);
    queue.buffers_ = buffers;
    queue.data_ = Take(buffers * queue.pitch_);
    return true;
  }

  template <TPosition position>
  bool InitBuffer(TBuf<position>& buffer, checker::Amount<uint32_t> bytes) {
    if constexpr (checker::kOn) {
      buffer.view_ = checker::buffers().InitBuffer(position, bytes);
      return true;
    }
    Charge(1, bytes);
    buffer.view_ = {Take(detail::RoundUp(bytes, ascops::engine::kDiscardBytes)),
                    detail::RoundUp(bytes, detail::kBlockBytes), detail::PositionBits(position)};
    return true;
  }

  // Of a TBufPool, which takes the bytes of `shared` if that is given.
  template <typename Pool, typename... Shared>
  bool InitBufPool(Pool& pool, checker::Amount<uint32_t> bytes, Shared&... shared) {
    return pool.CutFrom(0, bytes, shared.handle_...);
  }

  void Init() {}  // The constructor has done it.

  void Reset() {
    if constexpr (checker::kOn) checker::buffers().ResetPipe();
    bytes_ = buffers_ = 0;
    free_ = ascops::engine::FreshUb();
  }

  void Destroy() {
    if constexpr (checker::kOn) {
      // The destructor of a destroyed pipe must leave the next one alone.
      if (ascops::engine::core.pipe != this) return;
      ascops::engine::core.pipe = nullptr;
      checker::buffers().ClosePipe();
    }
  }

  template <HardEvent event>
  TEventID AllocEventID() {
    if constexpr (checker::kOn) return checker::sync().NextEventId(event, true);
    return 0;
  }

  template <HardEvent event>
  void ReleaseEventID([[maybe_unused]] TEventID id) {
    if constexpr (checker::kOn) checker::sync().ReleaseEventId(event, id);
  }

  template <HardEvent event>
  TEventID FetchEventID() {
    return FetchEventID(event);
  }

  TEventID FetchEventID([[maybe_unused]] HardEvent event) {
    if constexpr (checker::kOn) return checker::sync().NextEventId(event, false);
    return 0;
  }

 private:
  // Buffers start on cache lines, not blocks. The launcher's UB has room for the difference.
  static constexpr uint32_t kAlignment = 64;

  // Counts as a chip does. Beyond the budget, a buffer would lie outside the launcher's UB.
  void Charge(uint64_t buffers, uint64_t bytes) {
    const ascops::engine::Budget* const budget = ascops::engine::budget;
    bytes_ += buffers * ((bytes + detail::kBlockBytes - 1) & -uint64_t{detail::kBlockBytes});
    buffers_ += buffers;
    if (budget && (bytes_ > budget->bytes || buffers_ > budget->buffers)) {
      budget->exceeded(bytes_);
      __builtin_unreachable();
    }
  }

  uint8_t* Take(uint32_t bytes) {
    uint8_t* const buffer = free_;
    free_ += bytes + kAlignment;  // A tail rewrites a whole vector, which must not reach the next.
    ascops::engine::Fence(buffer, bytes, kAlignment);
    return ascops::engine::Distinct(buffer);
  }

  uint8_t* free_;
  uint64_t bytes_ = 0, buffers_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(ascops::engine::core.pipe);
}

namespace AscendC {
using ::GetTPipePtr;
}
