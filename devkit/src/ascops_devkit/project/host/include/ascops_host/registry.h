// The callbacks of each operator type, and the macros that register them.
#pragma once

#include "ascops_host/contexts.h"

namespace ascops::host {

// Registrations in any number of files add to one of these.
struct Callbacks {
  ge::graphStatus (*infer_dtypes)(gert::InferDataTypeContext*) = nullptr;
  ge::graphStatus (*infer_shapes)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_ranges)(gert::InferShapeRangeContext*) = nullptr;
  ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  void* (*make_info)() = nullptr;
  void (*drop_info)(void*) = nullptr;
  size_t capacity = 0;
  // A bit for each input whose elements are read, and for each output that the kernel shapes.
  uint64_t read = 0, computed = 0;
};

Callbacks& CallbacksOf(const char* op);

}  // namespace ascops::host

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
  using Indices = std::initializer_list<int32_t>;

  explicit OpImplRegisterV2(const char* op) : op_(op), to_(ascops::host::CallbacksOf(op)) {}

  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc f) { return Set(to_.infer_dtypes, f); }
  OpImplRegisterV2& InferShape(InferShapeKernelFunc f) { return Set(to_.infer_shapes, f); }
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc f) {
    return Set(to_.infer_ranges, f);
  }

  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
      for (size_t at = 0; at < context->GetComputeNodeOutputNum(); ++at) {
        context->SetOutputDataType(at, context->GetInputDataType(0));
      }
      return ge::GRAPH_SUCCESS;
    });
  }

  OpImplRegisterV2& Tiling(TilingKernelFunc f, size_t capacity = 2048) {
    to_.capacity = capacity;
    return Set(to_.tile, f);
  }

  template <typename T>
  OpImplRegisterV2& TilingParse(TilingParseFunc f) {
    to_.make_info = []() -> void* { return new T(); };
    to_.drop_info = [](void* info) { delete static_cast<T*>(info); };
    return Set(to_.parse, f);
  }

  OpImplRegisterV2& InputsDataDependency(Indices inputs) { return Mark(to_.read, inputs); }
  OpImplRegisterV2& TilingInputsDataDependency(Indices inputs,
                                               std::initializer_list<TilingPlacement> = {}) {
    return Mark(to_.read, inputs);
  }
  OpImplRegisterV2& OutputShapeDependOnCompute(Indices outputs) {
    return Mark(to_.computed, outputs);
  }

  // An attribute after the declared ones. Only a graph's passes set one, so it keeps this value.
  OpImplRegisterV2& PrivateAttr(const char* name, int64_t value);
  OpImplRegisterV2& PrivateAttr(const char* name, bool value);
  OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<int64_t>& value);

  // These steer a graph compiler, or the choice among prebuilt kernels. No result depends on them.
  OpImplRegisterV2& HostInputs(Indices) { return *this; }
  OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }

 private:
  template <typename F>
  OpImplRegisterV2& Set(F& callback, F f) {
    if (f) callback = f;
    return *this;
  }

  OpImplRegisterV2& Mark(uint64_t& bits, Indices indices) {
    for (uint32_t at : indices) bits |= at < 64 ? uint64_t{1} << at : 0;
    return *this;
  }

  const char* op_;
  ascops::host::Callbacks& to_;
};

}  // namespace gert

namespace optiling {

// Some structs of compile information derive from it.
struct CompileInfoBase {
  virtual ~CompileInfoBase() = default;
};

}  // namespace optiling

#define ASCOPS_HOST_JOIN(a, b) a##b
#define ASCOPS_HOST_NAME(number) ASCOPS_HOST_JOIN(ascops_registered_, number)
#define ASCOPS_HOST_STATIC static const auto ASCOPS_HOST_NAME(__COUNTER__)

#define IMPL_OP(op) ASCOPS_HOST_STATIC = ::gert::OpImplRegisterV2(#op)
#define IMPL_OP_INFERSHAPE(op) IMPL_OP(op)
#define IMPL_OP_OPTILING(op) IMPL_OP(op)
