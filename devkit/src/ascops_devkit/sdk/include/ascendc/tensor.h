// Views of UB and of global memory.
#pragma once

#include "ascendc/language.h"
#include "checker/hooks.h"

namespace AscendC {

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE = 0,
  CACHE_MODE_NORMAL = 1,
  CACHE_MODE_PERSISTENT = 4,
};
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(detail::LocalView view) : view_(view) {}

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.view_.data += offset * sizeof(T);
    rest.view_.bytes -= offset * sizeof(T);
    return rest;
  }

  T& operator()(uint32_t index) const {
    if constexpr (checker::kOn) checker::model().Element(view_, index, sizeof(T));
    return Data()[index];
  }

  T GetValue(uint32_t index) const { return (*this)(index); }

  template <typename U>
  void SetValue(uint32_t index, U value) const {
    (*this)(index) = static_cast<T>(value);
  }

  uint32_t GetSize() const { return view_.bytes / sizeof(T); }
  void SetSize(uint32_t size) { view_.bytes = size * sizeof(T); }

  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view_);
  }

  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(Data() + offset);
  }

  // Not part of AscendC.
  T* Data() const { return reinterpret_cast<T*>(view_.data); }
  const detail::LocalView& View() const { return view_; }

 private:
  detail::LocalView view_;
};

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  void SetGlobalBuffer(__gm__ T* buffer, uint64_t size = 0) {
    view_.data = (uint8_t*)buffer;
    view_.bytes = size * sizeof(T);
  }

  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    view_.cached = mode != CacheMode::CACHE_MODE_DISABLE;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    const uint64_t skipped = offset * sizeof(T);
    rest.view_.data += skipped;
    rest.view_.bytes = view_.bytes > skipped ? view_.bytes - skipped : 0;
    return rest;
  }

  __gm__ T& operator()(uint64_t index) const { return *GetPhyAddr(index); }
  T GetValue(uint64_t index) const { return *GetPhyAddr(index); }
  void SetValue(uint64_t index, T value) const { *GetPhyAddr(index) = value; }

  uint64_t GetSize() const { return view_.bytes / sizeof(T); }

  __gm__ T* GetPhyAddr(uint64_t offset = 0) const {
    return reinterpret_cast<T*>(view_.data) + offset;
  }

  // Not part of AscendC.
  const detail::GlobalView& View() const { return view_; }

 private:
  detail::GlobalView view_{nullptr, 0, true, sizeof(T)};
};

}  // namespace AscendC
