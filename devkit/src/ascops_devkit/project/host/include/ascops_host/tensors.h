// Shapes, formats and tensors, as inference and tiling see them.
#pragma once

#include <initializer_list>

#include "ascops_host/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {
    for (int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  int64_t GetDim(size_t at) const { return at < kMaxDimNum ? dims_[at] : kInvalidDimValue; }
  const int64_t& operator[](size_t at) const { return dims_[at]; }
  int64_t& operator[](size_t at) { return dims_[at]; }

  void SetDim(size_t at, int64_t value) {
    if (at >= kMaxDimNum) return;
    dims_[at] = value;
    if (rank_ <= at) rank_ = at + 1;
  }

  Shape& AppendDim(int64_t value) {
    SetDim(rank_, value);
    return *this;
  }

  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t at = 0; at < rank_; ++at) {
      if (__builtin_mul_overflow(size, dims_[at], &size)) return kInvalidDimValue;
    }
    return size;
  }

  bool operator==(const Shape& other) const {
    return rank_ == other.rank_ && memcmp(dims_, other.dims_, rank_ * sizeof *dims_) == 0;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

class Stride {
 public:
  static constexpr size_t kMaxDimNum = Shape::kMaxDimNum;

  Stride() = default;
  Stride(const std::initializer_list<int64_t>& steps) : steps_(steps) {}

  size_t GetDimNum() const { return steps_.GetDimNum(); }
  void SetDimNum(size_t rank) { steps_.SetDimNum(rank); }
  int64_t GetStride(size_t at) const { return steps_.GetDim(at); }
  void SetStride(size_t at, int64_t step) { steps_.SetDim(at, step); }
  const int64_t& operator[](size_t at) const { return steps_[at]; }
  int64_t& operator[](size_t at) { return steps_[at]; }
  bool operator==(const Stride& other) const { return steps_ == other.steps_; }
  bool operator!=(const Stride& other) const { return steps_ != other.steps_; }

  Stride& AppendStride(int64_t step) {
    steps_.AppendDim(step);
    return *this;
  }

 private:
  Shape steps_;
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin,
               const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_, storage_;
};

// No tensor here has axes added to its origin shape, so there is only the empty rule.
struct ExpandDimsType {
  uint64_t GetFullSize() const { return 0; }
};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType&)
      : origin_(origin), storage_(storage) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }
  ExpandDimsType GetExpandDimsType() const { return {}; }
  void SetOriginFormat(ge::Format format) { origin_ = format; }
  void SetStorageFormat(ge::Format format) { storage_ = format; }

  bool operator==(const StorageFormat& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageFormat& other) const { return !(*this == other); }

 private:
  ge::Format origin_ = ge::FORMAT_ND, storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return type_; }
  const StorageFormat& GetFormat() const { return format_; }
  StorageFormat& MutableFormat() { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  ExpandDimsType GetExpandDimsType() const { return {}; }
  void SetDataType(ge::DataType type) { type_ = type; }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

 private:
  ge::DataType type_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
using TensorAddress = void*;

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
      : Tensor(shape, format, kTensorPlacementEnd, type, nullptr) {}
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement,
         ge::DataType type, TensorAddress address)
      : shape_(shape), placement_(placement), address_(address) {
    MutableFormat() = format;
    SetDataType(type);
  }

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }
  TensorPlacement GetPlacement() const { return placement_; }
  const void* GetAddr() const { return address_; }
  void* GetAddr() { return address_; }

  template <typename T>
  const T* GetData() const {
    return static_cast<const T*>(address_);
  }
  template <typename T>
  T* GetData() {
    return static_cast<T*>(address_);
  }

 private:
  StorageShape shape_;
  TensorPlacement placement_ = kTensorPlacementEnd;
  void* address_ = nullptr;
};

template <typename T>
class Range {
 public:
  Range() = default;
  Range(T* min, T* max) : min_(min), max_(max) {}
  explicit Range(T* both) : min_(both), max_(both) {}

  const T* GetMin() const { return min_; }
  const T* GetMax() const { return max_; }
  T* GetMin() { return min_; }
  T* GetMax() { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }

 private:
  T *min_ = nullptr, *max_ = nullptr;
};

using TensorRange = Range<Tensor>;

}  // namespace gert
