// Plain values that lie on the stack, unless lists of tensors make them many.
#pragma once

#include <algorithm>
#include <cstdlib>

template <typename T, size_t kFew>
class Pile {
 public:
  Pile() {}
  Pile(const Pile&) = delete;
  ~Pile() {
    if (data_ != few_) std::free(data_);
  }

  T* data() const { return data_; }
  size_t size() const { return size_; }

  // Room for `count` more, or null.
  T* Append(size_t count) {
    if (count > room_ - size_ && !Grow(size_ + count)) return nullptr;
    size_ += count;
    return data_ + size_ - count;
  }

 private:
  static constexpr size_t kMostBytes = 4 << 20;

  __attribute__((noinline)) bool Grow(size_t needed) {
    if (needed > kMostBytes / sizeof(T)) return false;
    T* const larger = static_cast<T*>(std::malloc(4 * needed * sizeof(T)));
    if (!larger) return false;
    std::copy_n(data_, size_, larger);
    if (data_ != few_) std::free(data_);
    data_ = larger;
    room_ = 4 * needed;
    return true;
  }

  T* data_ = few_;
  size_t size_ = 0, room_ = kFew;
  T few_[kFew];
};
