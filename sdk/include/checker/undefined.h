// The compiler calls these in place of the undefined-behaviour sanitizer's library. Every kernel
// compiles them anew, so they only pass their arguments on to the runtime.
#pragma once

#include "model/entry.h"

// A static variable's initialiser runs before any model is linked.
#define ASCOPS_HANDLER(name, check, second, ...)                                            \
  ASCOPS_HOOK void __ubsan_handle_##name(void* data, __VA_ARGS__) {                         \
    using namespace ascops::checker;                                                        \
    if (Model* const linked = ascops::checker::link.model) {                                \
      linked->Sanitized(Sanitizer::check, data, uintptr_t(a), uintptr_t(second), __FILE__); \
    }                                                                                       \
  }

ASCOPS_HANDLER(add_overflow, kAdd, b, void* a, void* b)
ASCOPS_HANDLER(sub_overflow, kSubtract, b, void* a, void* b)
ASCOPS_HANDLER(mul_overflow, kMultiply, b, void* a, void* b)
ASCOPS_HANDLER(divrem_overflow, kDivide, b, void* a, void* b)
ASCOPS_HANDLER(negate_overflow, kNegate, 0, void* a)
ASCOPS_HANDLER(shift_out_of_bounds, kShift, b, void* a, void* b)
ASCOPS_HANDLER(out_of_bounds, kIndex, 0, void* a)
#ifdef __clang__
ASCOPS_HANDLER(implicit_conversion, kConvert, b, void* a, void* b)
#endif

#undef ASCOPS_HANDLER
