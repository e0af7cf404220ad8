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

// What a key holds for the value, or -1 if the parameter does not list it.
int64_t Stored(const KeyParameter& parameter, int64_t value) {
  const int64_t *at = parameter.values.begin(), *end = parameter.values.end();
  if (!parameter.is_uint) {
    for (; at < end; ++at) {
      const bool any = *at >= ASCENDC_TPL_INPUT(0) && *at < ASCENDC_TPL_OUTPUT(1000);
      if (*at == value || any) return value;
    }
    return -1;
  }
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

bool Allows(KeyParameters selection, KeyParameters declared, const uint64_t* values) {
  for (const KeyParameter& parameter : declared) {
    for (const KeyParameter& each : selection) {
      if (each.name && !strcmp(each.name, parameter.name) && Stored(each, *values) < 0) {
        return false;
      }
    }
    ++values;
  }
  return true;
}

uint64_t EncodeKey(KeyParameters declared, std::initializer_list<KeyParameters> selections,
                   const uint64_t* values, size_t count) {
  if (count != declared.size()) {
    printf("the template key has %zu parameters, and was given %zu\n", declared.size(), count);
    return UINT64_MAX;
  }
  bool allowed = false;
  for (KeyParameters each : selections) allowed = allowed || Allows(each, declared, values);
  uint64_t key = 0;
  for (size_t at = count; at-- > 0;) {
    const KeyParameter& parameter = declared.begin()[at];
    const int64_t stored = parameter.is_uint ? Stored(parameter, values[at]) : values[at];
    allowed = allowed && stored >= 0;
    key = (parameter.bits < 64 ? key << parameter.bits : 0) + stored;
  }
  if (allowed) return key;
  printf("no ASCENDC_TPL_SEL allows");
  for (const KeyParameter& each : declared) printf(" %s=%" PRIu64, each.name, *values++);
  puts("");
  return UINT64_MAX;
}

}  // namespace ascops::host
