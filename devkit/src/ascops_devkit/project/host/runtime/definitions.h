// What static initialisers register, and its description for _definitions.py and _structs.py.
#pragma once

#include "json.h"

namespace ascops::host {

// Initialisers run in any order, so the lists start as null pointers, which need none.
struct Operator {
  const char* name;
  Callbacks callbacks;
  ops::OpDef* (*make)() = nullptr;
  std::string description;
  Entries<ops::OpAttrDef> private_attributes;
  Operator* next = nullptr;
};

struct Configuration {
  const char *op, *soc;
  ops::OpAICoreConfig (*make)();
  Configuration* next;
};

struct StructFacts {
  Facts facts;
  Array fields;
  StructFacts* next;
};

Operator* operators;
Configuration* configurations;
StructFacts* structs;

Facts& Registered() {
  static Facts names;
  return names;
}

Operator& OperatorOf(const char* name) {
  Operator** at = &operators;
  while (*at && strcmp((*at)->name, name) != 0) at = &(*at)->next;
  if (!*at) *at = new Operator{strdup(name)};
  return **at;
}

Callbacks& CallbacksOf(const char* op) { return OperatorOf(op).callbacks; }
bool Define(const char* op, ops::OpDef* (*make)()) {
  OperatorOf(op).make = make;
  return true;
}

bool Configure(const char* op, const char* soc, ops::OpAICoreConfig (*make)()) {
  configurations = new Configuration{op, soc, make, configurations};
  return true;
}

void BeginStruct(const char* name, size_t size) {
  structs = new StructFacts{{}, {}, structs};
  structs->facts.Text("name", name);
  structs->facts.Json("size", ToJson(size));
}

void AddField(const char* name, const char* type, size_t offset, int64_t count) {
  Facts field;
  field.Text("name", name);
  field.Text("type", type);
  field.Json("offset", ToJson(offset));
  field.Json("count", count < 0 ? "null" : ToJson(count));
  field.Value("is_struct", count == kStructField);
  structs->fields << field.Object();
}

bool RegisterStruct(const char* op, const char* name) {
  Registered().Text(op, name);
  return true;
}

// An OpDef's constructor registers callbacks too, so this comes before any call.
void MakeDefinitions() {
  for (Operator* each = operators; each; each = each->next) {
    if (each->make) each->description = each->make()->AscopsDescribe(each->name);
  }
}

std::string Describe() {
  Array defined, declared;
  for (Operator* each = operators; each; each = each->next) {
    if (each->make) defined << each->description;
  }
  for (StructFacts* each = structs; each; each = each->next) {
    Facts facts = each->facts;
    facts.Json("fields", each->fields);
    declared << facts.Object();
  }
  Facts all;
  all.Json("operators", defined);
  all.Json("structs", declared);
  all.Json("registered", Registered().Object());
  return all.Object();
}

template <typename Builder>
struct Entries<Builder>::Entry {
  std::string name;
  Builder builder;
  Entry* next = nullptr;
};

template <typename Builder>
Builder& Entries<Builder>::operator[](const char* name) {
  Entry** at = &first_;
  while (*at && (*at)->name.compare(name) != 0) at = &(*at)->next;
  if (!*at) {
    *at = new Entry{name};
    (*at)->builder.Text("name", name);
  }
  return (*at)->builder;
}

template <typename Builder>
Entries<Builder>& Entries<Builder>::operator=(const Entries& other) {
  Entry* from = other.first_;
  first_ = nullptr;
  for (; from; from = from->next) (*this)[from->name.c_str()] = from->builder;
  return *this;
}

template <typename Builder>
std::string Entries<Builder>::Json() const {
  Array items;
  for (Entry* each = first_; each; each = each->next) items << each->builder.Object();
  return items;
}

template class Entries<ops::OpParamDef>;
template class Entries<ops::OpAttrDef>;

const char* KindOf(ops::Option kind) {
  return kind == ops::REQUIRED ? "required" : kind == ops::DYNAMIC ? "dynamic" : "optional";
}

std::string Indices(uint64_t bits) {
  Array indices;
  for (int64_t at = 0; at < 64; ++at) {
    if (bits >> at & 1) indices << ToJson(at);
  }
  return indices;
}

}  // namespace ascops::host

#define ASCOPS_PRIVATE(Type, Kind)                                                            \
  gert::OpImplRegisterV2& gert::OpImplRegisterV2::PrivateAttr(const char* name, Type value) { \
    ascops::host::OperatorOf(op_).private_attributes[name].Kind(value);                       \
    return *this;                                                                             \
  }
ASCOPS_PRIVATE(int64_t, Int)
ASCOPS_PRIVATE(bool, Bool)
ASCOPS_PRIVATE(const std::vector<int64_t>&, ListInt)

namespace ops {

OpParamDef& OpParamDef::ParamType(Option kind) {
  Text("kind", ascops::host::KindOf(kind));
  return *this;
}

OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& types, bool combine) {
  List("dtypes", types);
  Value("dtypes_combine", combine);
  return *this;
}

OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats, bool combine) {
  List("formats", formats);
  Value("formats_combine", combine);
  return *this;
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  const char* const keys[] = {"follows_ALL", "follows_DTYPE", "follows_FORMAT", "follows_SHAPE"};
  Text(keys[static_cast<int>(what)], input);
  return *this;
}

OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue({ScalarType::UINT64, value}); }

OpParamDef& OpParamDef::InitValue(const ScalarVar& value) {
  Json("init_values", ascops::host::Array() << ascops::host::ToJson(value));
  return *this;
}

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) {
  List("init_values", values);
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option kind) {
  Text("kind", ascops::host::KindOf(kind));
  return *this;
}

std::string OpAICoreConfig::Json() const {
  ascops::host::Facts facts;
  facts.Json("inputs", inputs_.Json());
  facts.Json("outputs", outputs_.Json());
  facts.Json("options", options_.Object());
  return facts.Object();
}

std::string OpDef::AscopsDescribe(const char* op) const {
  using namespace ascops::host;
  const Callbacks& callbacks = CallbacksOf(op);
  Facts facts, chips;
  for (Configuration* each = configurations; each; each = each->next) {
    if (strcmp(each->op, op) == 0) chips.Json(each->soc, each->make().Json());
  }
  facts.Text("name", op);
  facts.Json("inputs", inputs_.Json());
  facts.Json("outputs", outputs_.Json());
  facts.Json("attributes", attributes_.Json());
  facts.Json("private_attributes", OperatorOf(op).private_attributes.Json());
  facts.Json("chips_apart", chips.Object());
  facts.Json("chips", core_.chips_.Object());
  facts.Json("read", Indices(callbacks.read));
  facts.Json("computed", Indices(callbacks.computed));
  facts.Value("launches_empty", core_.launches_empty_);
  facts.Value("infers_dtypes", callbacks.infer_dtypes != nullptr);
  facts.Value("infers_shapes", callbacks.infer_shapes != nullptr);
  facts.Value("infers_ranges", callbacks.infer_ranges != nullptr);
  facts.Value("tiles", callbacks.tile != nullptr);
  return facts.Object();
}

}  // namespace ops
