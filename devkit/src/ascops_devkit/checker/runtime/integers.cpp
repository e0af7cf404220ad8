// What the undefined-behaviour sanitizer and model/narrow.h see of a kernel's integers.
#include <cstring>

#include "context.h"

namespace ascops::checker {
namespace {

// These two structs are the ones that g++ and clang++ both pass.
struct SanitizedType {
  int bits() const { return 1 << (info >> 1); }
  bool is_signed() const { return info & 1; }
  // Of 128 bits, which no chip has, only the low half is shown.
  int64_t Value(uintptr_t passed) const {
    if (bits() > 64) return *reinterpret_cast<const int64_t*>(passed);
    const int unused = 64 - bits();
    return is_signed() ? int64_t(passed << unused) >> unused : passed << unused >> unused;
  }
  const char* name() const { return reinterpret_cast<const char*>(this + 1); }

  uint16_t kind, info;
};

struct SanitizedOperation {
  // What implements AscendC may wrap on purpose, as an atomic add does. The kernel library, in the
  // folder ascops, is a kernel's own code.
  bool InKernel(const char* header) const {
    const size_t folder = std::strlen(header) - std::strlen("checker/undefined.h");
    return std::strncmp(file, header, folder) != 0 ||
           std::strncmp(file + folder, "ascops/", 7) == 0;
  }

  const char* file;
  uint32_t line, column;
  const SanitizedType *first, *second;  // Arithmetic has only the first.
};

Operand Number(int64_t value, Type type = Type::kInt64) {
  return {Operand::kScalar, type, sizeof(value), {}, 1, 8, uint64_t(value)};
}

Operand Words(const char* text) { return Number(intptr_t(text), Type::kOther); }

void Overflow(Model& model, int64_t a, const char* sign, int64_t b, int bits) {
  const Operand values[] = {Number(a), Words(sign), Number(b), Number(bits), {}};
  model.Report({Grade::kWarning, "overflow", "an operation",
                "%d %s %d overflows a signed integer of %d bits",
                "widen an operand first, or use an unsigned type if it is meant to wrap"},
               values);
}

void BadShift(Model& model, int64_t value, int64_t places, int bits) {
  if (places < 0 || places >= bits) {
    const Operand values[] = {Number(bits), Number(bits - 1), Number(places), {}};
    model.Report({Grade::kWarning, "shift", "a shift",
                  "an integer of %d bits must be shifted by 0 to %d: it is shifted by %d",
                  "widen the integer first, or treat that count apart"},
                 values);
  } else if (value >= 0 || (bits <= 64 && value >> (bits - 1 - places) != -1)) {
    // A negative value that keeps its bits is doubled by every compiler, and by C++20.
    Overflow(model, value, "<<", places, bits);
  }
}

}  // namespace

void Context::Sanitized(Sanitizer check, const void* data, uintptr_t a, uintptr_t b,
                        const char* header) {
  const auto& operation = *static_cast<const SanitizedOperation*>(data);
  const SanitizedType& type = *operation.first;
  // Unsigned sums wrap and wrap back in correct code, as in a - b + c.
  const bool wraps_around = check <= Sanitizer::kNegate && !type.is_signed();
  if (wraps_around && (check != Sanitizer::kMultiply || type.bits() != 32)) return;
  if (!operation.InKernel(header)) return;
  switch (check) {
    case Sanitizer::kNegate:
      return Overflow(*this, 0, "-", type.Value(a), type.bits());
    case Sanitizer::kShift:
      return BadShift(*this, type.Value(a), operation.second->Value(b), type.bits());
    case Sanitizer::kIndex: {
      const Operand values[] = {Number(operation.second->Value(a)), Words(type.name()), {}};
      return Report(
          {Grade::kStop, "out-of-array", "an index", "index %d is outside an array of type %s",
           "mend the index, or make the array larger"},
          values);
    }
    case Sanitizer::kConvert: {
      const int64_t exact = type.Value(a);
      const int bits = operation.second->bits();
      // A size that outgrew its type. A seed or a float's bits, cut into parts, is far larger.
      if (bits > 16 || exact <= 0 || exact >> bits >= 256) return;
      return Wrapped(data, exact, operation.second->Value(b), bits);
    }
    default: {
      constexpr const char* kSigns[] = {"+", "-", "*", "/"};
      const uint64_t left = type.Value(a), right = type.Value(b);
      if (wraps_around) return Wrapped(data, left * right, uint32_t(left * right), 32);
      return Overflow(*this, left, kSigns[int(check)], right, type.bits());
    }
  }
}

void Context::Narrowed(int64_t given, Type type, int64_t kept, int32_t bits) {
  const Operand values[] = {Number(given, type), Number(kept), Number(bits), {}};
  Report({Grade::kWarning, "narrowed", "a call", "%d is cut to %d by a parameter of %d bits",
          "split the work into calls that fit"},
         values);
}

void Context::Wrapped(const void* operation, uint64_t exact, int64_t result, int32_t bits) {
  wraps.Add(operation, exact, result, bits, [&] {
    BeginAccess(bits == 32 ? "a product" : "a conversion");
    return Here();
  });
}

void Context::Uses(int64_t amount) {
  wraps.UseAsCount(amount, [&] {
    BeginAccess("a call");
    return Here();
  });
}

}  // namespace ascops::checker
