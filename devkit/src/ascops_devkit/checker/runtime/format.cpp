#include "format.h"

#include <cstdio>
#include <cstring>

#include "numbers.h"

namespace ascops::checker {
namespace {

template <typename Value>
std::string Printed(const std::string& specification, Value value) {
  char text[1024];
  std::snprintf(text, sizeof(text), specification.c_str(), value);
  return text;
}

// `head` is the percent sign with its flags, width and precision.
std::string Formatted(const std::string& head, char conversion, const Operand& argument) {
  const bool number = argument.type != Type::kOther;
  const long double value = number ? ValueOf(argument.type, &argument.bits) : argument.bits;
  if (conversion == 's' && !number && argument.element_bytes == sizeof(char*) && argument.bits) {
    return Printed(head + 's', reinterpret_cast<const char*>(argument.bits));
  }
  if (conversion == 'c') return Printed(head + 'c', int(argument.bits));
  if (std::strchr("aAeEfFgG", conversion)) return Printed(head + 'L' + conversion, value);
  if (std::strchr("oxXp", conversion)) {
    return Printed(head + (conversion == 'p' ? "#llx" : std::string("ll") + conversion),
                   static_cast<unsigned long long>(argument.bits));
  }
  if (IsFloat(argument.type)) return Printed(head + "Lg", value);
  return value < 0 ? Printed(head + "lld", static_cast<long long>(value))
                   : Printed(head + "llu", static_cast<unsigned long long>(value));
}

}  // namespace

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

}  // namespace ascops::checker
