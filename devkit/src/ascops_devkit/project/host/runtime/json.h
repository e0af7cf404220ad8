// Values as JSON, in the form that Python reads: with NaN and Infinity.
#pragma once

#include "ascops_host/prelude.h"

namespace ascops::host {

inline std::string Quoted(const char* text) {
  std::string json = "\"";
  for (const char* at = text ? text : ""; *at; ++at) {
    char escaped[8] = {*at};
    if (*at == '"' || *at == '\\' || static_cast<unsigned char>(*at) < ' ') {
      snprintf(escaped, sizeof escaped, "\\u%04x", *at);
    }
    json += escaped;
  }
  return json += '"';
}

inline std::string ToJson(bool value) { return value ? "true" : "false"; }
inline std::string ToJson(int64_t value) { return std::to_string(value); }
inline std::string ToJson(uint64_t value) { return std::to_string(value); }

inline std::string ToJson(float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  char text[32];
  snprintf(text, sizeof text, "%.16e", value);
  return text;
}

class Array {
 public:
  Array& operator<<(const std::string& json) {
    items_.append(items_.empty() ? "" : ",").append(json);
    return *this;
  }
  operator std::string() const { return std::string("[").append(items_).append("]"); }

 private:
  std::string items_;
};

inline std::string ToJson(ge::DataType type) {
  return Array() << ToJson(int64_t{type}) << Quoted(FactsOf(type).name);
}

inline std::string ToJson(ge::Format format) {
  return Quoted(std::string("FORMAT_").append(ge::GetFormatName(format)).c_str());
}

inline std::string ToJson(const gert::Shape& shape) {
  Array dims;
  for (size_t at = 0; at < shape.GetDimNum() && at < shape.kMaxDimNum; ++at) {
    dims << ToJson(shape[at]);
  }
  return dims;
}

inline std::string ToJson(const ops::ScalarVar& scalar) {
  if (scalar.type >= ops::ScalarType::FLOAT32) return ToJson(static_cast<float>(scalar.value));
  if (scalar.value < 0) return ToJson(static_cast<int64_t>(scalar.value));
  return ToJson(static_cast<uint64_t>(scalar.value));
}

template <typename T>
std::string ToJson(const std::vector<T>& values) {
  Array items;
  for (size_t at = 0; at < values.size(); ++at) items << ToJson(values[at]);
  return items;
}

void Facts::Json(const char* key, const std::string& json) {
  members_.append(members_.empty() ? "" : ",").append(Quoted(key)).append(":").append(json);
}

void Facts::Text(const char* key, const char* text) { Json(key, Quoted(text)); }
void Facts::Value(const char* key, bool value) { Json(key, ToJson(value)); }
void Facts::Value(const char* key, int64_t value) { Json(key, ToJson(value)); }
void Facts::Value(const char* key, float value) { Json(key, ToJson(value)); }
std::string Facts::Object() const { return std::string("{").append(members_).append("}"); }

template <typename T>
void Facts::List(const char* key, const std::vector<T>& values) {
  Json(key, ToJson(values));
}

template void Facts::List(const char*, const std::vector<bool>&);
template void Facts::List(const char*, const std::vector<int64_t>&);
template void Facts::List(const char*, const std::vector<float>&);
template void Facts::List(const char*, const std::vector<std::vector<int64_t>>&);

}  // namespace ascops::host
