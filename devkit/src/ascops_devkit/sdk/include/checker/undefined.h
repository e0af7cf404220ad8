// The compiler calls these in place of the undefined-behaviour sanitizer's library. The structs
// are the ones that g++ and clang++ both pass.
#pragma once

#include "checker/entry.h"

// Or a handler's own arithmetic would call a handler.
#ifdef __clang__
#define ASCOPS_UNCHECKED __attribute__((no_sanitize("thread", "undefined", "integer"), cold))
#else
#define ASCOPS_UNCHECKED __attribute__((no_sanitize("thread", "undefined"), cold))
#endif

namespace ascops::checker::undefined {

struct Location {
  // What implements AscendC may wrap on purpose, as an atomic add does. The kernel library, in the
  // folder ascops, is a kernel's own code.
  ASCOPS_UNCHECKED bool InKernel() const {
    constexpr size_t kFolder = sizeof(__FILE__) - sizeof("checker/undefined.h");
    return __builtin_strncmp(file, __FILE__, kFolder) != 0 ||
           __builtin_strncmp(file + kFolder, "ascops/", 7) == 0;
  }

  const char* file;
  uint32_t line, column;
};

struct Described {
  ASCOPS_UNCHECKED int bits() const { return 1 << (info >> 1); }
  ASCOPS_UNCHECKED bool is_signed() const { return info & 1; }
  // Of 128 bits, which no chip has, only the low half is shown.
  ASCOPS_UNCHECKED int64_t Value(uintptr_t passed) const {
    if (bits() > 64) return *reinterpret_cast<const int64_t*>(passed);
    const int unused = 64 - bits();
    return is_signed() ? int64_t(passed << unused) >> unused : passed << unused >> unused;
  }
  const char* name() const { return reinterpret_cast<const char*>(this + 1); }

  uint16_t kind, info;
};

struct Operation {
  Location at;
  const Described* type;
};

struct TwoTypes {
  Location at;
  const Described *first, *second;
};

ASCOPS_UNCHECKED inline Operand Number(int64_t value) {
  return {Operand::kScalar, Type::kInt64, sizeof(value), {}, 1, 8, uint64_t(value)};
}

ASCOPS_UNCHECKED inline Operand Words(const char* text) {
  return {
      Operand::kScalar, Type::kOther, sizeof(text), {}, 1, 8, reinterpret_cast<uintptr_t>(text)};
}

// A static variable's initialiser runs before any model is linked.
ASCOPS_UNCHECKED inline bool Counts(const Location& at) { return link.model && at.InKernel(); }

ASCOPS_UNCHECKED __attribute__((noinline)) inline void Overflow(const Operation& operation,
                                                                int64_t a, const char* sign,
                                                                int64_t b) {
  const Operand values[] = {Number(a), Words(sign), Number(b), Number(operation.type->bits()), {}};
  link.model->Report({Grade::kWarning, "overflow", "an operation",
                      "%d %s %d overflows a signed integer of %d bits",
                      "widen an operand first, or use an unsigned type if it is meant to wrap"},
                     values);
}

ASCOPS_UNCHECKED __attribute__((noinline)) inline void Arithmetic(const Operation& operation,
                                                                  uintptr_t left, const char* sign,
                                                                  uintptr_t right) {
  const Described& type = *operation.type;
  // Unsigned sums wrap and wrap back in correct code, as in a - b + c.
  if (!type.is_signed() && (*sign != '*' || type.bits() != 32)) return;
  if (!Counts(operation.at)) return;
  const uint64_t a = type.Value(left), b = type.Value(right);
  if (type.is_signed()) return Overflow(operation, a, sign, b);
  link.model->Wrapped(&operation, a * b, uint32_t(a * b), type.bits());
}

}  // namespace ascops::checker::undefined

#define ASCOPS_HANDLER(name) \
  extern "C"                 \
      __attribute__((visibility("hidden"), noinline)) ASCOPS_UNCHECKED void __ubsan_handle_##name

namespace ascops::checker::undefined {

#define ASCOPS_ARITHMETIC(name, sign)                                                    \
  ASCOPS_HANDLER(name##_overflow)(void* data, void* left, void* right) {                 \
    Arithmetic(*static_cast<Operation*>(data), uintptr_t(left), sign, uintptr_t(right)); \
  }
ASCOPS_ARITHMETIC(add, "+")
ASCOPS_ARITHMETIC(sub, "-")
ASCOPS_ARITHMETIC(mul, "*")
ASCOPS_ARITHMETIC(divrem, "/")
#undef ASCOPS_ARITHMETIC

ASCOPS_HANDLER(negate_overflow)(void* data, void* value) {
  const auto& operation = *static_cast<Operation*>(data);
  if (operation.type->is_signed() && Counts(operation.at)) {
    Overflow(operation, 0, "-", operation.type->Value(uintptr_t(value)));
  }
}

ASCOPS_HANDLER(shift_out_of_bounds)(void* data, void* left, void* right) {
  const auto& shift = *static_cast<TwoTypes*>(data);
  if (!Counts(shift.at)) return;
  const int64_t value = shift.first->Value(uintptr_t(left)), bits = shift.first->bits();
  const int64_t places = shift.second->Value(uintptr_t(right));
  if (places < 0 || places >= bits) {
    const Operand values[] = {Number(bits), Number(bits - 1), Number(places), {}};
    link.model->Report({Grade::kWarning, "shift", "a shift",
                        "an integer of %d bits must be shifted by 0 to %d: it is shifted by %d",
                        "widen the integer first, or treat that count apart"},
                       values);
  } else if (value >= 0 || (bits <= 64 && value >> (bits - 1 - places) != -1)) {
    // A negative value that keeps its bits is doubled by every compiler, and by C++20.
    Overflow({shift.at, shift.first}, value, "<<", places);
  }
}

ASCOPS_HANDLER(out_of_bounds)(void* data, void* index) {
  const auto& access = *static_cast<TwoTypes*>(data);
  if (!Counts(access.at)) return;
  const Operand values[] = {
      Number(access.second->Value(uintptr_t(index))), Words(access.first->name()), {}};
  link.model->Report(
      {Grade::kStop, "out-of-array", "an index", "index %d is outside an array of type %s",
       "mend the index, or make the array larger"},
      values);
}

#ifdef __clang__
ASCOPS_HANDLER(implicit_conversion)(void* data, void* from, void* to) {
  const auto& conversion = *static_cast<TwoTypes*>(data);
  const int64_t exact = conversion.first->Value(uintptr_t(from));
  const int bits = conversion.second->bits();
  // A size that outgrew its type. A seed or a float's bits, cut into parts, is far larger.
  if (bits <= 16 && exact > 0 && exact >> bits < 256 && Counts(conversion.at)) {
    link.model->Wrapped(data, exact, conversion.second->Value(uintptr_t(to)), bits);
  }
}
#endif

}  // namespace ascops::checker::undefined

#undef ASCOPS_HANDLER
#undef ASCOPS_UNCHECKED
