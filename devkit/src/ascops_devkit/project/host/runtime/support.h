// The functions of the host API that a callback calls and that are not inline: logs and keys.
#pragma once

#include <cstdarg>

#include "ascendc/host_api/tiling/template_argument.h"
#include "ascops_host/log.h"
#include "ascops_host/template_keys.h"

int32_t CheckLogLevel(int32_t, int32_t level) {
  static const char* const least = getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return level >= DLOG_ERROR || (least && *least && level >= atoi(least));
}

namespace Ops::Base {

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

std::string ToString(const gert::Shape& shape) {
  std::string text = "[";
  for (size_t at = 0; at < shape.GetDimNum() && at < shape.kMaxDimNum; ++at) {
    text.append(at ? ", " : "").append(std::to_string(shape[at]));
  }
  return text += "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string text = "[";
  for (size_t at = 0; at < shapes.size(); ++at) {
    text.append(at ? ", " : "").append(shapes[at] ? ToString(*shapes[at]) : "null");
  }
  return text += "]";
}

}  // namespace Ops::Base

namespace ascops::host {

void Log(const char* file, int line, const char* format, ...) {
  const char* slash = strrchr(file, '/');
  printf("%s:%d: ", slash ? slash + 1 : file, line);
  va_list values;
  va_start(values, format);
  vprintf(format, values);
  va_end(values);
  if (!*format || format[strlen(format) - 1] != '\n') puts("");
}

Words::Words(const char* text) : text(Ops::Base::GetSafeStr(text)) {}
Words::Words(const std::string& text) : text(text) {}

void Invalid::Expected(const char* what, Words name, Words found, Words expected) const {
  Log(file, line, "the %s of %s must be %s: it is %s", what, name.text.c_str(),
      expected.text.c_str(), found.text.c_str());
}

void Invalid::Because(const char* what, Words name, Words found, Words reason) const {
  Log(file, line, "wrong %s of %s (%s): %s", what, name.text.c_str(), found.text.c_str(),
      reason.text.c_str());
}

void Invalid::Listed(const char* what, Words a, Words b, Words c, Words d) const {
  std::string text = what;
  for (const Words* each : {&a, &b, &c, &d}) {
    if (!each->text.empty()) text.append(": ").append(each->text);
  }
  Log(file, line, "%s", text.c_str());
}

void SaveStruct(void* to, size_t capacity, const void* from, size_t size) {
  if (size <= capacity) {
    memcpy(to, from, size);
    return;
  }
  printf("SaveToBuffer was given %zu bytes for a struct of %zu\n", capacity, size);
  abort();
}

// Among a UINT's values, with their ranges written out; -1 if it is none of them.
int64_t IndexOf(const KeyParameter& parameter, int64_t value) {
  const int64_t *at = parameter.values.begin(), *end = parameter.values.end();
  int64_t index = 0;
  if (at < end && *at++ != ASCENDC_TPL_UI_LIST && at < end) {
    for (int64_t ranges = *at++; ranges > 0 && end - at >= 2; --ranges, at += 2) {
      if (at[0] <= value && value <= at[1]) return index + value - at[0];
      index += at[1] - at[0] + 1;
    }
  }
  for (; at < end; ++at, ++index) {
    if (*at == value) return index;
  }
  return -1;
}

uint64_t EncodeKey(KeyParameters declared, std::initializer_list<uint64_t> values) {
  if (values.size() != declared.size()) {
    printf("the template key has %zu parameters, and was given %zu\n", declared.size(),
           values.size());
    return UINT64_MAX;
  }
  uint64_t key = 0;
  for (size_t at = values.size(); at-- > 0;) {
    const KeyParameter& parameter = declared.begin()[at];
    const uint64_t value = values.begin()[at];
    const int64_t stored = parameter.is_uint ? IndexOf(parameter, value) : value;
    if (stored < 0) {
      printf("%s does not declare the value %" PRIu64 "\n", parameter.name, value);
      return UINT64_MAX;
    }
    key = (parameter.bits < 64 ? key << parameter.bits : 0) + stored;
  }
  return key;
}

}  // namespace ascops::host
