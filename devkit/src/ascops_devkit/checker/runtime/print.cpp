// What a kernel prints.
#include <cstdio>

#include "machine.h"
#include "numbers.h"

namespace ascops::checker {
namespace {

template <typename Value>
std::string Formatted(const std::string& specification, Value value) {
  char text[1024];
  std::snprintf(text, sizeof(text), specification.c_str(), value);
  return text;
}

// `head` is the percent sign with its flags, width and precision.
std::string Formatted(const std::string& head, char conversion, const Operand& argument) {
  const bool number = argument.type != Type::kOther;
  const long double value = number ? ValueOf(argument.type, &argument.bits) : argument.bits;
  if (conversion == 's' && !number && argument.element_bytes == sizeof(char*) && argument.bits) {
    return Formatted(head + 's', reinterpret_cast<const char*>(argument.bits));
  }
  if (conversion == 'c') return Formatted(head + 'c', int(argument.bits));
  if (std::strchr("aAeEfFgG", conversion)) return Formatted(head + 'L' + conversion, value);
  if (std::strchr("oxXp", conversion)) {
    return Formatted(head + (conversion == 'p' ? "#llx" : std::string("ll") + conversion),
                     static_cast<unsigned long long>(argument.bits));
  }
  if (IsFloat(argument.type)) return Formatted(head + "Lg", value);
  return value < 0 ? Formatted(head + "lld", static_cast<long long>(value))
                   : Formatted(head + "llu", static_cast<unsigned long long>(value));
}

// The arguments end with an absent one.
std::string Formatted(const char* format, const Operand* arguments) {
  std::string text;
  while (*format) {
    if (*format != '%' || format[1] == '%' || arguments->kind == Operand::kAbsent) {
      text += *format;
      format += 1 + (format[0] == '%' && format[1] == '%');
      continue;
    }
    const std::string head(format, 1 + std::strspn(format + 1, "-+ #.0123456789"));
    format += head.size();
    format += std::strspn(format, "hlLjzt");
    if (*format) text += Formatted(head, *format++, *arguments++);
  }
  return text;
}

void Emit(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void Machine::Print(const char* format, const Operand* arguments) {
  Emit(Formatted(format, arguments));
}

void Machine::Abort(const char* what, const char* format, const Operand* arguments) {
  BeginAccess("the kernel");
  std::string reason = Formatted(format, arguments);
  reason.erase(reason.find_last_not_of(" \n") + 1);
  Fail({"crash",
        Text(what, reason.empty() ? "" : ": ", reason),
        "mend the kernel or its arguments",
        {Here("stops")}});
}

// It orders nothing and touches nothing, so that adding a dump changes no finding.
void Machine::Dump(const Operand& local, const GlobalView* global, uint32_t label, int64_t count) {
  Begin("DumpTensor");
  const int64_t size = local.element_bytes;
  const Place place = global ? LocateGlobal(global->data, count * size, 1, Use::kRead)
                             : Locate(local.view, count * size, 1);
  std::string text = Text("DumpTensor ", label, " on core ", core_->index, ": [");
  for (int64_t i = 0; i < count; ++i) {
    Operand element = local;
    std::memcpy(&element.bits, place.data + i * size, std::min<int64_t>(size, 8));
    const bool defined = !FirstOrigin((place + i * size).origins, size);
    text += Text(i ? ", " : "", defined ? Formatted("%", 'd', element) : "?");
  }
  Emit(text + "]\n");
}

}  // namespace ascops::checker
