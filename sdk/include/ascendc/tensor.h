// Views of a core's own memories and of global memory.
#pragma once

#include "ascendc/language.h"
#include "model/hooks.h"

#ifdef ASCOPS_CHECKED
#include "ascendc/checked/shape.h"
#endif

namespace AscendC {

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE = 0,
  CACHE_MODE_NORMAL = 1,
  CACHE_MODE_PERSISTENT = 4,
};
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

#ifndef ASCOPS_CHECKED
namespace shapes {
struct Shaped {};
}  // namespace shapes
#endif

namespace detail {

// An expression of tensors, which runs when it is assigned to one.
template <typename Work>
struct Deferred {
  Work work;
};
template <typename Work>
Deferred(Work) -> Deferred<Work>;

// On the cpu back end, a view's `buffer` has the position of a cube core's tensor above its number.
constexpr uint32_t PositionBits(TPosition position) {
  return OnCube(position) ? uint32_t(position) << 8 : 0;
}

// GM for a tensor in UB.
inline TPosition CubePosition(const LocalView& view) { return TPosition(view.buffer >> 8); }

}  // namespace detail

#define ASCOPS_WHOLE_ELEMENTS            \
  static_assert(detail::kPacked<T> == 1, \
                "ascops lacks scalar access to 4-bit elements: ReinterpretCast to uint8_t")

template <typename T>
class LocalTensor : public shapes::Shaped {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(detail::LocalView view) : view_(view) {}

  // At a byte address, for a kernel that lays the memory out itself.
  LocalTensor(TPosition position, uint32_t address, uint32_t size)
      : view_(checker::buffers().PlaceTensor(position, address,
                                             size * sizeof(T) / detail::kPacked<T>)) {
    ASCOPS_CHECKED_ONLY("tensors at addresses: take them from a TPipe", sizeof(T));
  }

  template <typename Work>
  void operator=(const detail::Deferred<Work>& expression) const {
    expression.work(*this);
  }

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.view_.data += offset * sizeof(T) / detail::kPacked<T>;
    rest.view_.bytes -= offset * sizeof(T) / detail::kPacked<T>;
    return rest;
  }

  T& operator()(uint32_t index) const {
    ASCOPS_WHOLE_ELEMENTS;
    if constexpr (checker::kOn) checker::scalar().Element(view_, index, sizeof(T));
    return Data()[index];
  }

  T GetValue(uint32_t index) const { return (*this)(index); }

  template <typename U>
  void SetValue(uint32_t index, U value) const {
    (*this)(index) = static_cast<T>(value);
  }

  uint32_t GetSize() const { return view_.bytes * detail::kPacked<T> / sizeof(T); }
  void SetSize(uint32_t size) { view_.bytes = size * sizeof(T) / detail::kPacked<T>; }
  uint32_t GetLength() const { return view_.bytes; }
  void SetBufferLen(uint32_t size) { SetSize(size); }  // In elements, unlike GetLength.

  int32_t GetPosition() const {
    ASCOPS_CHECKED_ONLY("GetPosition", sizeof(T));
    return int32_t(checker::buffers().PositionOf(view_));
  }

  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& base, uint32_t offset) {
    view_ = base[offset].View();
  }

  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view_);
  }

  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(Data() + offset / detail::kPacked<T>);
  }

  // Not part of AscendC.
  T* Data() const { return reinterpret_cast<T*>(view_.data); }
  const detail::LocalView& View() const { return view_; }

 private:
  detail::LocalView view_;
};

template <typename T>
class GlobalTensor : public shapes::Shaped {
 public:
  using PrimType = T;

  void SetGlobalBuffer(__gm__ T* buffer, uint64_t size = 0) {
    view_.data = (uint8_t*)buffer;
    view_.bytes = size * sizeof(T) / detail::kPacked<T>;
  }

  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    view_.cached = mode != CacheMode::CACHE_MODE_DISABLE;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    const uint64_t skipped = offset * sizeof(T) / detail::kPacked<T>;
    rest.view_.data += skipped;
    rest.view_.bytes = view_.bytes > skipped ? view_.bytes - skipped : 0;
    return rest;
  }

  __gm__ T& operator()(uint64_t index) const {
    ASCOPS_WHOLE_ELEMENTS;
    return *GetPhyAddr(index);
  }
  T GetValue(uint64_t index) const { return (*this)(index); }
  void SetValue(uint64_t index, T value) const { (*this)(index) = value; }

  uint64_t GetSize() const { return view_.bytes * detail::kPacked<T> / sizeof(T); }

  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.SetGlobalBuffer(reinterpret_cast<U*>(view_.data),
                          view_.bytes * detail::kPacked<U> / sizeof(U));
    return other;
  }

  __gm__ T* GetPhyAddr(uint64_t offset = 0) const {
    return reinterpret_cast<T*>(view_.data) + offset / detail::kPacked<T>;
  }

  // Not part of AscendC.
  const detail::GlobalView& View() const { return view_; }

 private:
  detail::GlobalView view_{nullptr, 0, true, sizeof(T), uint8_t(checker::kTypeOf<T>)};
};

#undef ASCOPS_WHOLE_ELEMENTS

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF };

// Places tensors one after another.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
 public:
  template <TPosition position, typename T>
  LocalTensor<T> Alloc(uint32_t size) {
    const LocalTensor<T> tensor(position, address_, size);
    address_ += detail::RoundUp(tensor.GetLength(), detail::kBlockBytes);
    return tensor;
  }

  template <TPosition position, typename T, uint32_t size>
  LocalTensor<T> Alloc() {
    return Alloc<position, T>(size);
  }

  template <typename T>
  LocalTensor<T> Alloc(uint32_t size) {
    using P = TPosition;
    constexpr P kPositions[] = {P::GM, P::VECCALC, P::A1, P::A2,
                                P::B2, P::CO1,     P::C2, P::C2PIPE2GM};
    return Alloc<kPositions[int(memory)], T>(size);
  }

  template <typename T, uint32_t size>
  LocalTensor<T> Alloc() {
    return Alloc<T>(size);
  }

  uint32_t GetCurAddr() const { return address_; }

 private:
  uint32_t address_ = 0;
};

}  // namespace AscendC
