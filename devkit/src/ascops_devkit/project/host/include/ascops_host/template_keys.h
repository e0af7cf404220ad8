// The host's side of template keys. It follows template_argument.h, which has the constants.
// Selections are left out here: the devkit checks a key against them when it decodes it.
#pragma once

#include "ascops_host/prelude.h"

namespace ascops::host {

struct KeyParameter {
  const char* name;
  int bits;
  // A UINT's values start with their mode, and a key holds the index of one.
  bool is_uint;
  std::initializer_list<int64_t> values;
};

using KeyParameters = std::initializer_list<KeyParameter>;

// All ones if a UINT is given a value that it does not declare.
uint64_t EncodeKey(KeyParameters declared, std::initializer_list<uint64_t> values);

}  // namespace ascops::host

// clang-format off
#define ASCENDC_TPL_DTYPE_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_FORMAT_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_BOOL_DECL(name, ...) {#name, 1, false, {}}
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) {#name, bits, true, {__VA_ARGS__}}

#undef ASCENDC_TPL_ARGS_DECL
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  static const ::ascops::host::KeyParameters ascops_key_declared{__VA_ARGS__}
// clang-format on

#define GET_TPL_TILING_KEY(...) ::ascops::host::EncodeKey(ascops_key_declared, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
