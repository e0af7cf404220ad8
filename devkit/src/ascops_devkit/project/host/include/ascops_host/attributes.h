// An operator's attributes. The devkit sends each as the bytes that these classes read.
#pragma once

#include "ascops_host/types.h"

namespace gert {

// Its elements follow it.
class ContinuousVector {
 public:
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return capacity_; }
  const void* GetData() const { return this + 1; }
  void* MutableData() { return this + 1; }

 private:
  size_t capacity_, size_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
  T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

// Each inner vector's distance from it follows it.
class ContinuousVectorVector {
 public:
  size_t GetSize() const { return size_; }

  const ContinuousVector* Get(size_t at) const {
    if (at >= size_) return nullptr;
    const size_t start = reinterpret_cast<const size_t*>(this + 1)[at];
    return reinterpret_cast<const ContinuousVector*>(reinterpret_cast<const char*>(this) + start);
  }

 private:
  size_t size_;
};

class RuntimeAttrs {
 public:
  RuntimeAttrs(const void* const* values, size_t count) : values_(values), count_(count) {}

  template <typename T>
  const T* GetAttrPointer(size_t at) const {
    return at < count_ ? static_cast<const T*>(values_[at]) : nullptr;
  }

  size_t GetAttrNum() const { return count_; }
  const bool* GetBool(size_t at) const { return GetAttrPointer<bool>(at); }
  const int64_t* GetInt(size_t at) const { return GetAttrPointer<int64_t>(at); }
  const float* GetFloat(size_t at) const { return GetAttrPointer<float>(at); }
  const char* GetStr(size_t at) const { return GetAttrPointer<char>(at); }

  const TypedContinuousVector<int64_t>* GetListInt(size_t at) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(at);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t at) const {
    return GetAttrPointer<TypedContinuousVector<float>>(at);
  }
  const ContinuousVectorVector* GetListListInt(size_t at) const {
    return GetAttrPointer<ContinuousVectorVector>(at);
  }

 private:
  const void* const* values_;
  size_t count_;
};

}  // namespace gert
