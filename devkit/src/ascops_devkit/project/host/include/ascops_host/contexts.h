// What each callback is given. All are views of one call, which the runtime owns.
#pragma once

#include <type_traits>

#include "ascops_host/attributes.h"
#include "ascops_host/platform.h"
#include "ascops_host/tensors.h"

namespace gert {

// The tensors that stand for one declared parameter.
class AnchorInstanceInfo {
 public:
  AnchorInstanceInfo(uint32_t start = 0, uint32_t count = 0) : start_(start), count_(count) {}
  size_t GetInstanceStart() const { return start_; }
  size_t GetInstanceNum() const { return count_; }

 private:
  uint32_t start_, count_;
};

class TilingData {
 public:
  TilingData(void* data, size_t capacity) : data_(static_cast<char*>(data)), capacity_(capacity) {}

  void* GetData() { return data_; }
  const void* GetData() const { return data_; }
  size_t GetCapacity() const { return capacity_; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }

  void* Expand(size_t bytes) {
    if (size_ > capacity_ || bytes > capacity_ - size_) return nullptr;
    size_ += bytes;
    return data_ + size_ - bytes;
  }

  template <typename T>
  ge::graphStatus Append(const T* values, size_t count) {
    void* to = count <= capacity_ ? Expand(count * sizeof(T)) : nullptr;
    if (to) memcpy(to, values, count * sizeof(T));
    return to ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }

  template <typename T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

  template <typename T>
  TilingData& operator<<(const T& value) {
    Append(value);
    return *this;
  }

 private:
  char* data_;
  size_t capacity_, size_ = 0;
};

}  // namespace gert

namespace ascops::host {

// A tensor of a call, in each form that a context hands out.
struct Slot {
  gert::Tensor tensor;
  gert::Shape least, most;
  gert::Range<gert::Shape> shapes;
  gert::TensorRange tensors;
};

// The inputs, or the outputs. A miss is a null pointer.
struct Side {
  Slot* slots = nullptr;
  size_t count = 0;
  const gert::AnchorInstanceInfo* declared = nullptr;
  size_t declared_count = 0;

  const gert::AnchorInstanceInfo* Declared(size_t at) const {
    return at < declared_count ? declared + at : nullptr;
  }
  Slot* At(size_t at) const { return at < count ? slots + at : nullptr; }
  Slot* At(size_t at, size_t nth) const {
    if (at >= declared_count || nth >= declared[at].GetInstanceNum()) return nullptr;
    return slots + declared[at].GetInstanceStart() + nth;
  }
};

// What a tiling decides, besides its data.
struct Launch {
  static constexpr size_t kMostWorkspaces = 16;

  uint64_t key = 0;
  uint32_t blocks = 0, dynamic_ub = 0, schedule_mode = 0;
  int32_t condition = 0;
  bool needs_init = false;
  size_t workspaces[kMostWorkspaces] = {}, workspace_count = 0;
};

}  // namespace ascops::host

namespace gert {

class ComputeNodeInfo {
 public:
  ComputeNodeInfo(const char* type, ascops::host::Side inputs, ascops::host::Side outputs,
                  RuntimeAttrs attrs)
      : type_(type), inputs_(inputs), outputs_(outputs), attrs_(attrs) {}

  const char* GetNodeType() const { return type_; }
  const char* GetNodeName() const { return type_; }
  const RuntimeAttrs* GetAttrs() const { return &attrs_; }
  size_t GetInputsNum() const { return inputs_.count; }
  size_t GetOutputsNum() const { return outputs_.count; }
  size_t GetIrInputsNum() const { return inputs_.declared_count; }
  size_t GetIrOutputsNum() const { return outputs_.declared_count; }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t at) const { return inputs_.Declared(at); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t at) const { return outputs_.Declared(at); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t at) const { return Of(inputs_.At(at)); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t at) const { return Of(outputs_.At(at)); }

 protected:
  static Tensor* Of(ascops::host::Slot* slot) { return slot ? &slot->tensor : nullptr; }

  const char* type_;
  ascops::host::Side inputs_, outputs_;
  RuntimeAttrs attrs_;
};

// The four getters of something that inputs have. The first counts the tensors that are present,
// and the others count declarations. `of` is an expression of `slot`.
#define ASCOPS_INPUT_GETTERS(Type, before, after, of, absent)                                \
  static Type before##after##Of(ascops::host::Slot* slot) { return slot ? (of) : (absent); } \
  Type before##Input##after(size_t at) const { return before##after##Of(inputs_.At(at)); }   \
  Type before##DynamicInput##after(size_t at, size_t nth) const {                            \
    return before##after##Of(inputs_.At(at, nth));                                           \
  }                                                                                          \
  Type before##RequiredInput##after(size_t at) const {                                       \
    return before##DynamicInput##after(at, 0);                                               \
  }                                                                                          \
  Type before##OptionalInput##after(size_t at) const { return before##DynamicInput##after(at, 0); }

class ExtendedKernelContext : public ComputeNodeInfo {
 public:
  explicit ExtendedKernelContext(const ComputeNodeInfo& node) : ComputeNodeInfo(node) {}

  ASCOPS_INPUT_GETTERS(const CompileTimeTensorDesc*, Get, Desc, &slot->tensor, nullptr)
  const CompileTimeTensorDesc* GetOutputDesc(size_t at) const { return GetOutputTdInfo(at); }
  const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
  size_t GetComputeNodeInputNum() const { return inputs_.count; }
  size_t GetComputeNodeOutputNum() const { return outputs_.count; }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t at) const { return inputs_.Declared(at); }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t at) const {
    return outputs_.Declared(at);
  }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ASCOPS_INPUT_GETTERS(ge::DataType, Get, DataType, slot->tensor.GetDataType(), ge::DT_UNDEFINED)
  ge::DataType GetOutputDataType(size_t at) const { return GetDataTypeOf(outputs_.At(at)); }

  ge::graphStatus SetOutputDataType(size_t at, ge::DataType type) {
    if (at >= outputs_.count) return ge::GRAPH_PARAM_INVALID;
    outputs_.At(at)->tensor.SetDataType(type);
    return ge::GRAPH_SUCCESS;
  }
};

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ASCOPS_INPUT_GETTERS(const Shape*, Get, Shape, &slot->tensor.GetOriginShape(), nullptr)
  ASCOPS_INPUT_GETTERS(const Tensor*, Get, Tensor, &slot->tensor, nullptr)
  Shape* GetOutputShape(size_t at) { return const_cast<Shape*>(GetShapeOf(outputs_.At(at))); }
};

class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ASCOPS_INPUT_GETTERS(const Range<Shape>*, Get, ShapeRange, &slot->shapes, nullptr)
  ASCOPS_INPUT_GETTERS(const TensorRange*, Get, TensorRange, &slot->tensors, nullptr)
  Range<Shape>* GetOutputShapeRange(size_t at) {
    return const_cast<Range<Shape>*>(GetShapeRangeOf(outputs_.At(at)));
  }
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(const ComputeNodeInfo& node, void* info)
      : ExtendedKernelContext(node), info_(info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  const char* GetCompiledJson() const { return "{}"; }  // An AscendC kernel's build adds nothing.

  template <typename T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(info_);
  }

 private:
  void* info_;
  mutable fe::PlatFormInfos platform_;
};

// A setter and a getter of a field of `Launch`.
#define ASCOPS_SETTING(Type, Name, field) \
  ge::graphStatus Set##Name(Type value) { \
    launch_.field = value;                \
    return ge::GRAPH_SUCCESS;             \
  }                                       \
  Type Get##Name() const { return launch_.field; }

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(const ComputeNodeInfo& node, const void* info, TilingData& data,
                ascops::host::Launch& launch)
      : ExtendedKernelContext(node), info_(info), data_(data), launch_(launch) {}

  ASCOPS_INPUT_GETTERS(const StorageShape*, Get, Shape, &slot->tensor.GetShape(), nullptr)
  ASCOPS_INPUT_GETTERS(const Tensor*, Get, Tensor, &slot->tensor, nullptr)
  const StorageShape* GetOutputShape(size_t at) const { return GetShapeOf(outputs_.At(at)); }

  // Every tensor is contiguous, and these are the documented answers for such a one.
  ASCOPS_INPUT_GETTERS(bool, , IsView, false, false)
  ASCOPS_INPUT_GETTERS(const Stride*, Get, Stride, nullptr, nullptr)
  ASCOPS_INPUT_GETTERS(int64_t, Get, Offset, -1, -1)
  bool OutputIsView(size_t) const { return false; }
  const Stride* GetOutputStride(size_t) const { return nullptr; }
  int64_t GetOutputOffset(size_t) const { return -1; }

  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  // The vendor's default: a caller has not asked for deterministic results.
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }

  template <typename T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(info_);
  }

  TilingData* GetRawTilingData() { return &data_; }

  template <typename T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }

  size_t GetWorkspaceNum() const { return launch_.workspace_count; }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > launch_.kMostWorkspaces) return nullptr;
    launch_.workspace_count = count;
    return launch_.workspaces;
  }

  ASCOPS_SETTING(uint64_t, TilingKey, key)
  ASCOPS_SETTING(uint32_t, BlockDim, blocks)
  ASCOPS_SETTING(uint32_t, SimdNumBlocks, blocks)
  ASCOPS_SETTING(uint32_t, LocalMemorySize, dynamic_ub)
  ASCOPS_SETTING(uint32_t, DynUBufSize, dynamic_ub)
  ASCOPS_SETTING(bool, NeedAtomic, needs_init)
  bool NeedAtomic() const { return launch_.needs_init; }
  // These two matter only where several streams, or a graph, are scheduled.
  ASCOPS_SETTING(uint32_t, ScheduleMode, schedule_mode)
  ASCOPS_SETTING(int32_t, TilingCond, condition)

 private:
  const void* info_;
  TilingData& data_;
  ascops::host::Launch& launch_;
  mutable fe::PlatFormInfos platform_;
};

#undef ASCOPS_SETTING
#undef ASCOPS_INPUT_GETTERS

// Only callbacks that are never called get these.
class KernelContext;
class InferFormatContext;
class OpCheckContext;

}  // namespace gert
