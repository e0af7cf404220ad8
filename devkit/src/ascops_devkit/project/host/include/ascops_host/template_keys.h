// The host's side of template keys. It follows template_argument.h, which has the constants.
#pragma once

#include "ascops_host/prelude.h"

namespace ascops::host {

struct KeyParameter {
  // Null for what only describes a selection, and is no template argument.
  const char* name = nullptr;
  int bits = 0;
  // A UINT's values start with their mode, and a key holds the index of one.
  bool is_uint = false;
  std::initializer_list<int64_t> values;
};

using KeyParameters = std::initializer_list<KeyParameter>;

// All ones, unless a selection allows the values.
uint64_t EncodeKey(KeyParameters declared, std::initializer_list<KeyParameters> selections,
                   const uint64_t* values, size_t count);

template <typename... T>
uint64_t KeyOf(KeyParameters declared, std::initializer_list<KeyParameters> selections,
               const T&... given) {
  const uint64_t values[] = {static_cast<uint64_t>(given)...};
  return EncodeKey(declared, selections, values, sizeof...(T));
}

}  // namespace ascops::host

#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
  {                                       \
    #name, 8, false, { __VA_ARGS__ }      \
  }
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) \
  {                                          \
    #name, 8, false, { __VA_ARGS__ }         \
  }
#define ASCENDC_TPL_FORMAT_DECL(name, ...) \
  {                                        \
    #name, 8, false, { __VA_ARGS__ }       \
  }
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) \
  {                                             \
    #name, 8, false, { __VA_ARGS__ }            \
  }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
  {                                      \
    #name, 1, false, { __VA_ARGS__ }     \
  }
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
  {                                            \
    #name, bits, true, { __VA_ARGS__ }         \
  }

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) \
  {                                     \
    #name, 0, true, { __VA_ARGS__ }     \
  }

// These are for the kernel's build, and take no part in a key.
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ::ascops::host::KeyParameter()
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ::ascops::host::KeyParameter()
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ::ascops::host::KeyParameter()

#undef ASCENDC_TPL_ARGS_DECL
#undef ASCENDC_TPL_SEL
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  static const ::ascops::host::KeyParameters ascops_key_declared { __VA_ARGS__ }
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
#define ASCENDC_TPL_SEL(...)                                                              \
  static const std::initializer_list<::ascops::host::KeyParameters> ascops_key_selected { \
    __VA_ARGS__                                                                           \
  }

#define GET_TPL_TILING_KEY(...) \
  ::ascops::host::KeyOf(ascops_key_declared, ascops_key_selected, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
