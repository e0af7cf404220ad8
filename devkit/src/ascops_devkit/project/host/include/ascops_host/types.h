// The `ge` namespace: statuses, element types, formats and their names. Header only.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// clang-format off
// Each with its code, and its bits if it has a fixed size.
#define ASCOPS_DATA_TYPES(X) \
  X(FLOAT, 0, 32) X(FLOAT16, 1, 16) X(INT8, 2, 8) X(INT32, 3, 32) X(UINT8, 4, 8) X(INT16, 6, 16) \
  X(UINT16, 7, 16) X(UINT32, 8, 32) X(INT64, 9, 64) X(UINT64, 10, 64) X(DOUBLE, 11, 64) \
  X(BOOL, 12, 8) X(STRING, 13, 0) X(DUAL_SUB_INT8, 14, 8) X(DUAL_SUB_UINT8, 15, 8) \
  X(COMPLEX64, 16, 64) X(COMPLEX128, 17, 128) X(QINT8, 18, 8) X(QINT16, 19, 16) \
  X(QINT32, 20, 32) X(QUINT8, 21, 8) X(QUINT16, 22, 16) X(RESOURCE, 23, 0) X(STRING_REF, 24, 0) \
  X(DUAL, 25, 0) X(VARIANT, 26, 0) X(BF16, 27, 16) X(UNDEFINED, 28, 0) X(INT4, 29, 4) \
  X(UINT1, 30, 1) X(INT2, 31, 2) X(UINT2, 32, 2) X(COMPLEX32, 33, 32) X(HIFLOAT8, 34, 8) \
  X(FLOAT8_E5M2, 35, 8) X(FLOAT8_E4M3FN, 36, 8) X(FLOAT8_E8M0, 37, 8) X(FLOAT6_E3M2, 38, 6) \
  X(FLOAT6_E2M3, 39, 6) X(FLOAT4_E2M1, 40, 4) X(FLOAT4_E1M2, 41, 4)

// In the order of their codes.
#define ASCOPS_FORMATS(X) \
  X(NCHW) X(NHWC) X(ND) X(NC1HWC0) X(FRACTAL_Z) X(NC1C0HWPAD) X(NHWC1C0) X(FSR_NCHW) \
  X(FRACTAL_DECONV) X(C1HWNC0) X(FRACTAL_DECONV_TRANSPOSE) X(FRACTAL_DECONV_SP_STRIDE_TRANS) \
  X(NC1HWC0_C04) X(FRACTAL_Z_C04) X(CHWN) X(FRACTAL_DECONV_SP_STRIDE8_TRANS) X(HWCN) \
  X(NC1KHKWHWC0) X(BN_WEIGHT) X(FILTER_HWCK) X(HASHTABLE_LOOKUP_LOOKUPS) \
  X(HASHTABLE_LOOKUP_KEYS) X(HASHTABLE_LOOKUP_VALUE) X(HASHTABLE_LOOKUP_OUTPUT) \
  X(HASHTABLE_LOOKUP_HITS) X(C1HWNCoC0) X(MD) X(NDHWC) X(FRACTAL_ZZ) X(FRACTAL_NZ) X(NCDHW) \
  X(DHWCN) X(NDC1HWC0) X(FRACTAL_Z_3D) X(CN) X(NC) X(DHWNC) X(FRACTAL_Z_3D_TRANSPOSE) \
  X(FRACTAL_ZN_LSTM) X(FRACTAL_Z_G) X(RESERVED) X(ALL) X(NULL) X(ND_RNN_BIAS) X(FRACTAL_ZN_RNN) \
  X(NYUV) X(NYUV_A) X(NCL) X(FRACTAL_Z_WINO) X(C1HWC0) X(FRACTAL_NZ_C0_16) X(FRACTAL_NZ_C0_32) \
  X(FRACTAL_NZ_C0_2) X(FRACTAL_NZ_C0_4) X(FRACTAL_NZ_C0_8)
// clang-format on

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649,
                      GRAPH_NOT_CHANGED = 1343242304, GRAPH_NODE_WITHOUT_CONST_INPUT = 50331648,
                      GRAPH_PARAM_OUT_OF_RANGE = 50331644, GRAPH_MEM_OPERATE_FAILED = 50331539,
                      GRAPH_NULL_PTR = 50331538, GRAPH_MEMCPY_FAILED = 50331537,
                      GRAPH_MEMSET_FAILED = 50331536, GRAPH_MATH_CAL_FAILED = 50331429,
                      GRAPH_ADD_OVERFLOW = 50331428, GRAPH_MUL_OVERFLOW = 50331427;
constexpr Status SUCCESS = GRAPH_SUCCESS, FAILED = GRAPH_FAILED;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
// The size of a type of less than a byte is this plus its bits.
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define ASCOPS_EACH(name, code, bits) DT_##name = code,
enum DataType { ASCOPS_DATA_TYPES(ASCOPS_EACH) DT_MAX };
#undef ASCOPS_EACH

#define ASCOPS_EACH(name) FORMAT_##name,
enum Format { ASCOPS_FORMATS(ASCOPS_EACH) FORMAT_END, FORMAT_MAX = 0xff };
#undef ASCOPS_EACH

}  // namespace ge

namespace ascops::host {

struct TypeFacts {
  ge::DataType type;
  const char* name;
  int bits;
};

#define ASCOPS_EACH(name, code, bits) {ge::DT_##name, "DT_" #name, bits},
inline constexpr TypeFacts kTypes[] = {ASCOPS_DATA_TYPES(ASCOPS_EACH)};
#undef ASCOPS_EACH

#define ASCOPS_EACH(name) #name,
inline constexpr const char* kFormats[] = {ASCOPS_FORMATS(ASCOPS_EACH)};
#undef ASCOPS_EACH

inline TypeFacts FactsOf(ge::DataType type) {
  for (const TypeFacts& each : kTypes) {
    if (each.type == type) return each;
  }
  return {type, "DT_UNDEFINED", 0};
}

}  // namespace ascops::host

namespace ge {

inline int GetSizeByDataType(DataType type) {
  const int bits = ascops::host::FactsOf(type).bits;
  return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type) {
  const int bits = ascops::host::FactsOf(type).bits;
  const __int128 bytes = (static_cast<__int128>(count) * bits + 7) / 8;
  return count < 0 || bits == 0 || bytes > INT64_MAX ? -1 : static_cast<int64_t>(bytes);
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }

inline const char* GetFormatName(Format format) {
  const int32_t primary = GetPrimaryFormat(format);
  return ascops::host::kFormats[primary < FORMAT_END ? primary : FORMAT_RESERVED];
}

template <typename A, typename B, typename R>
bool AddOverflow(A a, B b, R& result) {
  return __builtin_add_overflow(a, b, &result);
}

template <typename A, typename B, typename R>
bool MulOverflow(A a, B b, R& result) {
  return __builtin_mul_overflow(a, b, &result);
}

class AscendString {
 public:
  AscendString() = default;
  AscendString(const char* text) { text_.append(text ? text : ""); }
  AscendString(const char* text, size_t length) { text_.append(text, length); }

  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  size_t Find(const AscendString& part) const { return text_.find(part.text_); }
  bool operator==(const AscendString& other) const { return text_.compare(other.text_) == 0; }
  bool operator!=(const AscendString& other) const { return !(*this == other); }
  bool operator<(const AscendString& other) const { return text_.compare(other.text_) < 0; }

 private:
  std::string text_;
};

struct TypeUtils {
  static bool GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) length = size;
    return size > 0;
  }

  static std::string DataTypeToSerialString(DataType type) {
    return ascops::host::FactsOf(type).name;
  }
  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static AscendString DataTypeToAscendString(DataType type) {
    return ascops::host::FactsOf(type).name;
  }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }

  static DataType SerialStringToDataType(const std::string& name) {
    for (const auto& each : ascops::host::kTypes) {
      if (name.compare(each.name) == 0) return each.type;
    }
    return DT_UNDEFINED;
  }

  static Format SerialStringToFormat(const std::string& name) {
    for (int code = 0; code < FORMAT_END; ++code) {
      if (name.compare(ascops::host::kFormats[code]) == 0) return static_cast<Format>(code);
    }
    return FORMAT_RESERVED;
  }
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t at) const { return at < dims_.size() ? dims_[at] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(size_t at, int64_t value) {
    if (at >= dims_.size()) return GRAPH_FAILED;
    dims_[at] = value;
    return GRAPH_SUCCESS;
  }

  // 0 for a scalar and on overflow, and -1 if a dimension is unknown.
  int64_t GetShapeSize() const {
    int64_t size = !dims_.empty();
    for (int64_t dim : dims_) {
      if (dim < 0) return UNKNOWN_DIM;
      if (MulOverflow(size, dim, size)) return 0;
    }
    return size;
  }

 private:
  std::vector<int64_t> dims_;
};

// Only the callbacks of a graph compiler get one, and those are never called.
class Operator;

}  // namespace ge
