// opbase's logging. What a callback logs at the level of an error is why it refuses a call.
#pragma once

#include "ascops_host/prelude.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3

#ifndef likely
#define likely(x) __builtin_expect(!!(x), 1)
#endif
#ifndef unlikely
#define unlikely(x) __builtin_expect(!!(x), 0)
#endif

constexpr int32_t OP_MODULE_ID = 63;

// 1 from the level that ASCEND_GLOBAL_LOG_LEVEL names, by default that of errors.
int32_t CheckLogLevel(int32_t module, int32_t level);

namespace ascops::host {

void Log(const char* file, int line, const char* format, ...);

// An argument of the OP_LOGE_FOR_ family.
struct Words {
  Words(const char* text);
  Words(const std::string& text);
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
  Words(T number) : text(std::to_string(number)) {}

  std::string text;
};

struct Invalid {
  void Expected(const char* what, Words name, Words found, Words expected) const;
  void Because(const char* what, Words name, Words found, Words reason) const;
  void Listed(const char* what, Words a, Words b = "", Words c = "", Words d = "") const;

  const char* file;
  int line;
};

}  // namespace ascops::host

namespace Ops::Base {

inline const char* GetSafeStr(const char* text) { return text ? text : "nil"; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const char* name) { return GetSafeStr(name); }
inline std::string GetOpInfo(const std::string& name) { return name; }

inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) {
  return GetOpInfo(context ? context->GetNodeType() : nullptr);
}

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

}  // namespace Ops::Base

// The operator's name is left out, as the error that carries the text has it.
#define ASCOPS_LOG(level, ...)                                                           \
  do {                                                                                   \
    if (::CheckLogLevel(0, level)) ::ascops::host::Log(__FILE__, __LINE__, __VA_ARGS__); \
  } while (0)

// Some pass their text in the name's place, and nothing else.
#define ASCOPS_ERROR(op, ...)                                  \
  do {                                                         \
    if constexpr (sizeof #__VA_ARGS__ > 1) {                   \
      ::ascops::host::Log(__FILE__, __LINE__, "" __VA_ARGS__); \
    } else {                                                   \
      ::ascops::host::Log(__FILE__, __LINE__, "%s", #op);      \
    }                                                          \
  } while (0)

#define OP_LOGD(op, ...) ASCOPS_LOG(DLOG_DEBUG, "" __VA_ARGS__)
#define OP_LOGI(op, ...) ASCOPS_LOG(DLOG_INFO, "" __VA_ARGS__)
#define OP_LOGW(op, ...) ASCOPS_LOG(DLOG_WARN, "" __VA_ARGS__)
#define OP_LOGE(op, ...) ASCOPS_ERROR(op, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(op, ...) ASCOPS_ERROR(op, __VA_ARGS__)
#define REPORT_INNER_ERR_MSG(code, ...) ASCOPS_LOG(DLOG_ERROR, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, leave) \
  do {                                     \
    if (condition) {                       \
      log;                                 \
      leave;                               \
    }                                      \
  } while (0)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                   \
  do {                                                                 \
    if ((pointer) == nullptr) {                                        \
      ::ascops::host::Log(__FILE__, __LINE__, "%s is null", #pointer); \
      return ::ge::GRAPH_FAILED;                                       \
    }                                                                  \
  } while (0)

#define ASCOPS_INVALID(Form, ...) (::ascops::host::Invalid{__FILE__, __LINE__}).Form(__VA_ARGS__)

#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) ASCOPS_INVALID(Expected, "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) ASCOPS_INVALID(Expected, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) ASCOPS_INVALID(Expected, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) ASCOPS_INVALID(Expected, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) ASCOPS_INVALID(Expected, "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) ASCOPS_INVALID(Expected, "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) ASCOPS_INVALID(Expected, "stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) ASCOPS_INVALID(Expected, "tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) ASCOPS_INVALID(Expected, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) ASCOPS_INVALID(Because, "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) ASCOPS_INVALID(Because, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) ASCOPS_INVALID(Because, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Because, "values", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) ASCOPS_INVALID(Expected, "value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) ASCOPS_INVALID(Expected, "length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) ASCOPS_INVALID(Expected, "dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) ASCOPS_INVALID(Expected, "format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, ...) ASCOPS_INVALID(Expected, "shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, ...) ASCOPS_INVALID(Expected, "size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, ...) ASCOPS_INVALID(Listed, "missing input", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Listed, "invalid argument", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(op, ...) ASCOPS_INVALID(Listed, "invalid node", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(op, ...) ASCOPS_INVALID(Listed, "invalid setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Listed, "invalid setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(op, ...) \
  ASCOPS_INVALID(Listed, "invalid settings", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN(op, ...) ASCOPS_INVALID(Listed, "cannot open", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(op, ...) ASCOPS_INVALID(Listed, "cannot parse", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(op, ...) ASCOPS_INVALID(Listed, "invalid path", __VA_ARGS__)
