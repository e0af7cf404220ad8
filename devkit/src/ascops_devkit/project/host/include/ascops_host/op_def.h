// OpDef and its builders. They only record what they are told: the devkit works out its meaning.
#pragma once

#include "ascops_host/registry.h"

namespace ascops::host {

// The members of a JSON object, where the last of one key counts. They are not inline, since
// every source would then compile the templates that they use.
class Facts {
 public:
  void Json(const char* key, const std::string& json);
  void Text(const char* key, const char* text);
  void Value(const char* key, bool value);
  void Value(const char* key, int64_t value);
  void Value(const char* key, float value);
  template <typename T>
  void List(const char* key, const std::vector<T>& values);
  std::string Object() const;

 private:
  std::string members_;
};

// The parameters or attributes of an operator, in order. A name gives the same one each time.
// They are made once, and last as long as the process.
template <typename Builder>
class Entries {
 public:
  Entries() = default;
  Entries(const Entries& other) { *this = other; }
  Entries& operator=(const Entries&);

  Builder& operator[](const char* name);
  std::string Json() const;

 private:
  struct Entry;
  Entry* first_ = nullptr;
};

}  // namespace ascops::host

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
}

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  template <typename T>
  ScalarVar(ScalarType type, T value) : type(type), value(value) {}

  ScalarType type;
  long double value;  // It holds any 64-bit integer.
};

// A builder's call that changes no result here: it is for documents, for the generated aclnn
// interface or for a graph compiler.
#define ASCOPS_HINT(Builder, Name, ...) \
  Builder& Name(__VA_ARGS__) { return *this; }

class OpParamDef : public ascops::host::Facts {
 public:
  OpParamDef& ParamType(Option kind);
  OpParamDef& DataType(const std::vector<ge::DataType>& types, bool combine = false);
  OpParamDef& Format(const std::vector<ge::Format>& formats, bool combine = false);
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& types) { return DataType(types, true); }
  OpParamDef& FormatList(const std::vector<ge::Format>& formats) { return Format(formats, true); }
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
  OpParamDef& InitValue(uint64_t value);
  OpParamDef& InitValue(const ScalarVar& value);
  OpParamDef& InitValue(const std::vector<ScalarVar>& values);

  OpParamDef& ValueDepend(Option how, DependScope = DependScope::ALL) {
    Value("value_dependent", how != IGNORE);
    return *this;
  }

  OpParamDef& OutputShapeDependOnCompute() {
    Value("shape_from_compute", true);
    return *this;
  }

  ASCOPS_HINT(OpParamDef, To, ge::DataType)
  ASCOPS_HINT(OpParamDef, To, const char*)
  ASCOPS_HINT(OpParamDef, UnknownShapeFormat, const std::vector<ge::Format>&)
  ASCOPS_HINT(OpParamDef, DataTypeForBinQuery, const std::vector<ge::DataType>&)
  ASCOPS_HINT(OpParamDef, FormatForBinQuery, const std::vector<ge::Format>&)
  ASCOPS_HINT(OpParamDef, AutoContiguous)
  ASCOPS_HINT(OpParamDef, IgnoreContiguous)
  ASCOPS_HINT(OpParamDef, Scalar)
  ASCOPS_HINT(OpParamDef, ScalarList)
  ASCOPS_HINT(OpParamDef, Version, uint32_t)
  ASCOPS_HINT(OpParamDef, Comment, const char*)
};

#define ASCOPS_ATTRIBUTE(Name, Type, Record) \
  OpAttrDef& Name() {                        \
    Text("type", #Name);                     \
    return *this;                            \
  }                                          \
  OpAttrDef& Name(Type value) {              \
    Record("default", value);                \
    return Name();                           \
  }

class OpAttrDef : public ascops::host::Facts {
 public:
  OpAttrDef& AttrType(Option kind);
  ASCOPS_ATTRIBUTE(Bool, bool, Value)
  ASCOPS_ATTRIBUTE(Int, int64_t, Value)
  ASCOPS_ATTRIBUTE(Float, float, Value)
  ASCOPS_ATTRIBUTE(String, const char*, Text)
  ASCOPS_ATTRIBUTE(ListBool, std::vector<bool>, List)
  ASCOPS_ATTRIBUTE(ListInt, std::vector<int64_t>, List)
  ASCOPS_ATTRIBUTE(ListFloat, std::vector<float>, List)
  ASCOPS_ATTRIBUTE(ListListInt, std::vector<std::vector<int64_t>>, List)
  ASCOPS_HINT(OpAttrDef, Version, uint32_t)
  ASCOPS_HINT(OpAttrDef, Comment, const char*)
};

class OpAICoreConfig {
 public:
  OpAICoreConfig(const char* /*soc*/ = nullptr) {}

  OpParamDef& Input(const char* name) { return inputs_[name]; }
  OpParamDef& Output(const char* name) { return outputs_[name]; }

  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    options_.Text(key, value);
    return *this;
  }

  ASCOPS_HINT(OpAICoreConfig, DynamicCompileStaticFlag, bool)
  ASCOPS_HINT(OpAICoreConfig, DynamicFormatFlag, bool)
  ASCOPS_HINT(OpAICoreConfig, DynamicRankSupportFlag, bool)
  ASCOPS_HINT(OpAICoreConfig, DynamicShapeSupportFlag, bool)
  ASCOPS_HINT(OpAICoreConfig, NeedCheckSupportFlag, bool)
  ASCOPS_HINT(OpAICoreConfig, PrecisionReduceFlag, bool)

  std::string Json() const;

 private:
  ascops::host::Entries<OpParamDef> inputs_, outputs_;
  ascops::host::Facts options_;
};

class OpAICoreDef {
 public:
  explicit OpAICoreDef(const char* op) : registration_(op) {}

  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
    chips_.Json(soc, config.Json());
    return *this;
  }

  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc f) {
    registration_.Tiling(f);
    return *this;
  }

  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) {
    launches_empty_ = launches;
    return *this;
  }

  ASCOPS_HINT(OpAICoreDef, SetCheckSupport, optiling::OP_CHECK_FUNC)
  ASCOPS_HINT(OpAICoreDef, SetOpSelectFormat, optiling::OP_CHECK_FUNC)
  ASCOPS_HINT(OpAICoreDef, SetOpSupportInfo, optiling::OP_CHECK_FUNC)
  ASCOPS_HINT(OpAICoreDef, SetOpSpecInfo, optiling::OP_CHECK_FUNC)

 private:
  friend class OpDef;
  gert::OpImplRegisterV2 registration_;
  ascops::host::Facts chips_;
  bool launches_empty_ = false;
};

class OpDef {
 public:
  explicit OpDef(const char* op) : core_(op) {}

  OpParamDef& Input(const char* name) { return inputs_[name]; }
  OpParamDef& Output(const char* name) { return outputs_[name]; }
  OpAttrDef& Attr(const char* name) { return attributes_[name]; }
  OpAICoreDef& AICore() { return core_; }

  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc f) {
    core_.registration_.InferShape(f);
    return *this;
  }
  OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc f) {
    core_.registration_.InferShapeRange(f);
    return *this;
  }
  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc f) {
    core_.registration_.InferDataType(f);
    return *this;
  }

  ASCOPS_HINT(OpDef, FormatMatchMode, FormatCheckOption)
  ASCOPS_HINT(OpDef, EnableFallBack)
  ASCOPS_HINT(OpDef, Comment, CommentSection, const char*)

  std::string AscopsDescribe(const char* op) const;

 private:
  ascops::host::Entries<OpParamDef> inputs_, outputs_;
  ascops::host::Entries<OpAttrDef> attributes_;
  OpAICoreDef core_;
};

#undef ASCOPS_ATTRIBUTE
#undef ASCOPS_HINT

}  // namespace ops

namespace ascops::host {

// Both are made later, when the constants of every file have been initialised.
bool Define(const char* op, ops::OpDef* (*make)());
bool Configure(const char* op, const char* soc, ops::OpAICoreConfig (*make)());

}  // namespace ascops::host

#define OP_ADD(op, ...) \
  ASCOPS_HOST_STATIC = ::ascops::host::Define(#op, []() -> ::ops::OpDef* { return new op(#op); })
#define REGISTER_OP_AICORE_CONFIG(op, soc, make) \
  ASCOPS_HOST_STATIC = ::ascops::host::Configure(#op, #soc, make)
