// The bounds-checked copies of securec. Header only.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#define EOK 0
using errno_t = int;

inline errno_t memset_s(void* to, size_t capacity, int byte, size_t count) {
  if (!to) return EINVAL;
  memset(to, byte, count < capacity ? count : capacity);
  return capacity == 0 || count > capacity ? ERANGE : EOK;
}

inline errno_t memmove_s(void* to, size_t capacity, const void* from, size_t count) {
  if (!to || !from) return EINVAL;
  if (capacity == 0 || count > capacity) return ERANGE;
  memmove(to, from, count);
  return EOK;
}

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count) {
  return memmove_s(to, capacity, from, count);
}

inline errno_t strcpy_s(char* to, size_t capacity, const char* from) {
  return memmove_s(to, capacity, from, from ? strlen(from) + 1 : 0);
}

inline errno_t strcat_s(char* to, size_t capacity, const char* from) {
  const size_t used = to ? strnlen(to, capacity) : 0;
  return strcpy_s(to + used, capacity - used, from);
}

// The length, or -1 if the text does not fit.
inline int sprintf_s(char* to, size_t capacity, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(to, capacity, format, values);
  va_end(values);
  return static_cast<size_t>(length) < capacity ? length : -1;
}
