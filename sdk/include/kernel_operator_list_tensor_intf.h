// Reads a list of tensors, which a kernel gets as the address of a table of 64-bit words:
//
//   the bytes from the table's start to its pointers
//   for each tensor: its index << 32 | its rank, and then its sizes
//   for each tensor: a pointer to its elements
//
// All have the first one's rank. A table may instead have no shapes: its one entry is then the
// count << 32, and a word that means nothing.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

class ListTensorDesc;

template <typename T>
class TensorDesc {
 public:
  // Where GetDesc writes the shape.
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }

  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  T* GetDataPtr() const { return data_; }

  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  uint32_t rank_ = 0, index_ = 0;
  T* data_ = nullptr;
};

#ifdef ASCOPS_CHECKED
#define ASCOPS_LIST_REQUIRES(condition) ascendc_assert(condition, "")
#else
#define ASCOPS_LIST_REQUIRES(condition)
#endif

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* table, uint32_t length = kUnstated, uint32_t count = kUnstated) {
    Init(table, length, count);
  }

  // `length` and `count` only serve the checker. The docs give the length no unit, so the looser
  // one, words, is taken.
  void Init(void* table, [[maybe_unused]] uint32_t length = kUnstated,
            [[maybe_unused]] uint32_t count = kUnstated) {
    const uint64_t* const words = static_cast<const uint64_t*>(table);
    entries_ = words + 1;
    pointers_ = words + words[0] / sizeof(uint64_t);
    rank_ = uint32_t(entries_[0]);
    size_ = entries_[0] >> 32;
    if (size_ == 0) size_ = (pointers_ - entries_) / (1 + rank_);
    ASCOPS_LIST_REQUIRES(pointers_ + size_ - words <= length);
    ASCOPS_LIST_REQUIRES(count == kUnstated || count == GetSize());
  }

  uint32_t GetSize() const { return size_; }

  template <typename T>
  T* GetDataPtr(uint32_t index) const {
    ASCOPS_LIST_REQUIRES(index < GetSize());
    return reinterpret_cast<T*>(pointers_[index]);
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    desc.data_ = GetDataPtr<T>(index);
    desc.rank_ = rank_;
    desc.index_ = index;
    const uint64_t first = uint64_t(index) * (1 + rank_) + 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) desc.shape_[axis] = entries_[first + axis];
  }

 private:
  static constexpr uint32_t kUnstated = 0xffffffff;

  const uint64_t* entries_ = nullptr;
  const uint64_t* pointers_ = nullptr;
  uint32_t rank_ = 0, size_ = 0;
};

#undef ASCOPS_LIST_REQUIRES

}  // namespace AscendC
